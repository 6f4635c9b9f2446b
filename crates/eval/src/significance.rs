//! Significance tests. Each gives what R's function of the same name gives by default.

use genefill_numerics::stats;
use serde::Serialize;
use statrs::distribution::{ContinuousCDF, StudentsT};

use crate::{correlation, sample_sd};

/// From this many differences on, the signed-rank test uses the normal approximation.
const FEWEST_APPROXIMATED: usize = 50;

/// A test's result; both fields are NaN where the data allow no test.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Test {
    /// The test's statistic.
    pub statistic: f64,
    /// The two-sided p-value.
    pub p_value: f64,
}

impl Test {
    /// The one-sided p-value for a statistic above zero, in a test that is symmetric about zero.
    pub fn p_greater(&self) -> f64 {
        if self.statistic > 0.0 { self.p_value / 2.0 } else { 1.0 - self.p_value / 2.0 }
    }
}

/// The paired t-test of `a` against `b`. Identical pairs give t = 0 and p = 1.
pub fn paired_t_test(a: &[f64], b: &[f64]) -> Test {
    let differences = crate::residuals(a, b);
    let (count, mean) = (differences.len() as f64, stats::mean(&differences));
    let statistic = if mean == 0.0 { 0.0 } else { mean / sample_sd(&differences) * count.sqrt() };
    Test { statistic, p_value: student_p(statistic, count - 1.0) }
}

/// The paired t-test on absolute errors: its statistic is above zero if `a` errs more than `b`.
pub fn absolute_error_test(a: &[f64], b: &[f64], truth: &[f64]) -> Test {
    let errors = |estimates: &[f64]| Vec::from_iter(estimates.iter().zip(truth).map(|(e, truth)| (e - truth).abs()));
    paired_t_test(&errors(a), &errors(b))
}

/// The Wilcoxon signed-rank test of whether `differences` centre on zero. Its statistic is the sum
/// of the positive ranks. It is exact under 50 differences without ties or zeros; otherwise it is
/// the normal approximation, corrected for ties and continuity.
pub fn wilcoxon_signed_rank(differences: &[f64]) -> Test {
    let signed: Vec<f64> = differences.iter().copied().filter(|difference| difference.abs() > 0.0).collect();
    let (ranks, ties) = ranks(&Vec::from_iter(signed.iter().map(|difference| difference.abs())));
    let statistic = signed.iter().zip(&ranks).filter(|pair| *pair.0 > 0.0).map(|pair| pair.1).sum::<f64>();
    let count = signed.len() as f64;
    let total = count * (count + 1.0) / 2.0;
    let p_value = if signed.is_empty() {
        f64::NAN
    } else if signed.len() < FEWEST_APPROXIMATED && signed.len() == differences.len() && ties == 0.0 {
        (2.0 * signed_rank_cdf(statistic.min(total - statistic) as usize, signed.len())).min(1.0)
    } else {
        let variance = total * (2.0 * count + 1.0) / 12.0 - ties / 48.0;
        let excess = ((statistic - total / 2.0).abs() - 0.5).max(0.0);
        statrs::function::erf::erfc(excess / (2.0 * variance).sqrt())
    };
    Test { statistic, p_value }
}

/// Spearman's rank correlation, with the p-value of its t approximation (R's `exact = FALSE`).
pub fn spearman(a: &[f64], b: &[f64]) -> Test {
    let statistic = correlation(&ranks(a).0, &ranks(b).0);
    let freedom = a.len() as f64 - 2.0;
    Test { statistic, p_value: student_p(statistic * (freedom / (1.0 - statistic * statistic)).sqrt(), freedom) }
}

fn student_p(t: f64, freedom: f64) -> f64 {
    match StudentsT::new(0.0, 1.0, freedom) {
        Ok(_) if t.is_infinite() => 0.0,
        Ok(student) if !t.is_nan() => 2.0 * student.cdf(-t.abs()),
        _ => f64::NAN,
    }
}

/// Ranks from 1, with ties sharing their mean rank; and Σ(t³ − t) over the groups of t ties.
fn ranks(values: &[f64]) -> (Vec<f64>, f64) {
    let mut order: Vec<(f64, usize)> = values.iter().copied().zip(0..).collect();
    order.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let (mut ranks, mut below, mut ties) = (vec![0.0; values.len()], 0.0, 0.0);
    for group in order.chunk_by(|a, b| a.0 == b.0) {
        let size = group.len() as f64;
        group.iter().for_each(|&(_, index)| ranks[index] = below + (size + 1.0) / 2.0);
        below += size;
        ties += size * size * size - size;
    }
    (ranks, ties)
}

/// The share of the subsets of 1..=`count` whose sum is at most `sum`.
fn signed_rank_cdf(sum: usize, count: usize) -> f64 {
    let mut subsets = vec![0.0; sum + 1];
    subsets[0] = 1.0;
    for rank in 1..=count {
        (rank..=sum).rev().for_each(|total| subsets[total] += subsets[total - rank]);
    }
    subsets.iter().sum::<f64>() / (count as f64).exp2()
}
