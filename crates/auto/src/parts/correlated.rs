//! Regression of each row on the rows most correlated with it, of either sign.
//!
//! This is Bayesian ridge regression whose errors have the global covariance. Each predictor then
//! passes on a share of what the global model gets wrong at the row's gaps.

use genefill_core::{Context, Result};
use genefill_gaussian::GapSolver;
use genefill_neighbors::dense::{self, Near, Nearness, Points};
use genefill_numerics::linalg::{self, Write, view, view_mut};
use genefill_numerics::simd::vectorized;
use genefill_numerics::{LANES, Lanes, Real, SmallCholesky, grown};
use serde::{Deserialize, Serialize};

use super::part::{Correction, Part, Variants, searchable};
use crate::block::{CompletedRows, ConditionedBlock, Coordinates};
use crate::constants::{LEAST_UNEXPLAINED_SHARE, PREDICTOR_VARIANCES, PREDICTORS};

/// Two predictors, and the row that sets the correlation which counts as none.
const FEWEST_FOUND: usize = 3;

/// Floors that keep the prior variances positive for ties, and the sums of squares for flat rows.
const LEAST_ODDS: f32 = 1e-5;
const LEAST_SQUARE: f32 = 1e-3;

/// Regression on correlated rows. The cost for each row is linear in the number of samples.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Correlated {
    points: Points,
    white: Vec<f32>,
    /// The centred rows times the global precision.
    precision_times_rows: Vec<f32>,
}

#[derive(Debug, Default)]
pub(crate) struct Work {
    /// The whitened predictors and, last, the row.
    gathered: Vec<f32>,
    /// Their products over the observed samples, in the metric of the global model.
    products: Vec<f32>,
    /// The predictors times the precision, at the gaps.
    gradients: Vec<f64>,
    /// Each predictor's deviation from the global model at the gaps.
    residuals: Vec<f64>,
    products_within_gaps: Vec<f64>,
    system: SmallCholesky<Lanes>,
    ridges: Vec<Lanes>,
    coefficients: Vec<Lanes>,
}

impl Part for Correlated {
    const NAME: &'static str = "kin";
    const VARIANTS: Variants = Variants { count: LANES, typical: 1 };
    type Scratch = (dense::Scratch, Work);

    fn fit(rows: &CompletedRows<'_>, context: &Context) -> Result<Option<Self>> {
        let normal = rows.normal;
        let Coordinates { white, points } = Coordinates::of(normal, &rows.centred);
        Ok(Some(Self {
            points: searchable(&points, normal.samples(), Nearness::Angle, context),
            white,
            precision_times_rows: normal
                .in_single_precision(&rows.centred, |rows, out| normal.apply_precision(rows, out)),
        }))
    }

    fn correct(&self, block: &mut ConditionedBlock<'_>, (search, work): &mut Self::Scratch) -> Vec<Correction> {
        block.locate();
        let samples = block.normal.samples();
        let gaps = block.matrix.gaps();
        let mut corrections = vec![Correction::default(); gaps.len()];
        let correct_row = |row: usize, found: &mut [Near]| {
            let columns = gaps.in_row(row);
            if columns.is_empty() || found.len() < FEWEST_FOUND {
                return;
            }
            vectorized(
                #[inline(always)]
                || {
                    let white = &block.coordinates.white[row * samples..][..samples];
                    self.gather(white, columns, &found[..found.len() - 1], &mut block.solvers[row], work);
                    let observed = (samples - columns.len()).max(1) as f32;
                    set_ridges(found, observed, work);
                    regress(white, found.len() - 1, observed, work, &mut corrections[gaps.range(row)]);
                },
            );
        };
        self.points.search(&block.coordinates.points, PREDICTORS + 1, |row| block.own_rows[row], search, correct_row);
        corrections
    }
}

impl Correlated {
    /// Finds the residuals P_mm⁻¹ (P x)_m, and the products xᵀ Σ_oo⁻¹ x′ = xᵀ P x′ − (P x)_mᵀ P_mm⁻¹ (P x′)_m.
    #[inline(always)]
    fn gather(&self, white: &[f32], gaps: &[u32], predictors: &[Near], solver: &mut GapSolver<'_>, work: &mut Work) {
        let samples = white.len();
        let count = predictors.len();
        work.gathered.clear();
        work.gradients.clear();
        for near in predictors {
            work.gathered.extend_from_slice(&self.white[near.index * samples..][..samples]);
            let gradient = &self.precision_times_rows[near.index * samples..];
            work.gradients.extend(gaps.iter().map(|&gap| f64::from(gradient[gap as usize])));
        }
        work.gathered.extend_from_slice(white);
        let gathered = view(&work.gathered, samples);
        let products = grown(&mut work.products, count * (count + 1));
        linalg::multiply_f32(
            view_mut(products, count),
            Write::Replace,
            gathered,
            gathered.subrows(0, count).transpose(),
            1.0,
        );

        let residuals = grown(&mut work.residuals, work.gradients.len());
        solver.solve_rows(&work.gradients, residuals);
        let within_gaps = grown(&mut work.products_within_gaps, count * count);
        let gradients = view(&work.gradients, gaps.len());
        linalg::multiply(
            view_mut(within_gaps, count),
            Write::Replace,
            gradients,
            view(residuals, gaps.len()).transpose(),
            1.0,
        );
        products.iter_mut().zip(&*within_gaps).for_each(|(product, &within)| *product -= within as f32);
    }
}

/// Each predictor's ridge: its mean square over its share of the prior variance. The share grows
/// with the odds r² / (1 − r²), above those of the last row `found`.
#[inline(always)]
fn set_ridges(found: &[Near], observed: f32, work: &mut Work) {
    let count = found.len() - 1;
    let odds = |near: &Near| (1.0 - near.distance) / (near.distance + LEAST_UNEXPLAINED_SHARE);
    let ridges = grown(&mut work.ridges, count);
    let mut total = Lanes::default();
    for (share, near) in ridges.iter_mut().zip(found) {
        let excess = (odds(near) - odds(&found[count])).max(0.0) + LEAST_ODDS;
        let even = excess.sqrt();
        let sharp = excess * excess;
        *share = Lanes([even, even, even, even, sharp, sharp, sharp, sharp]);
        total += *share;
    }
    for (index, ridge) in ridges.iter_mut().enumerate() {
        let mean_square = (work.products[index * (count + 1)].max(0.0) + LEAST_SQUARE) / observed;
        *ridge = (total * (*ridge * PREDICTOR_VARIANCES).recip()).scaled(mean_square);
    }
}

/// Solves the eight variants for `count` predictors, and adds up their weighted residuals.
#[inline(always)]
fn regress(white: &[f32], count: usize, observed: f32, work: &mut Work, out: &mut [Correction]) {
    let Work { products, residuals, system, ridges, coefficients, .. } = work;
    let typical = Correlated::VARIANTS.typical;
    let ridges = &ridges[..count];
    system.factor_bordered(
        count,
        1,
        #[inline(always)]
        |a, b| Lanes::all(products[a * count + b]) + if a == b { ridges[a] } else { Lanes::default() },
    );
    let coefficients = grown(coefficients, count);
    coefficients.copy_from_slice(system.border(0));

    // The gain in marginal likelihood, with the row's own variance profiled out.
    let square = white.iter().map(|value| value * value).sum::<f32>() + LEAST_SQUARE;
    let unexplained = (square - Lanes::dot(coefficients, coefficients).0[typical]).max(LEAST_SQUARE);
    let complexity = ridges.iter().fold(system.log_determinant(), |sum, ridge| sum - ridge.ln()).0[typical];
    let gain = 0.5 * (observed * (square / unexplained).ln() - complexity);
    system.backward(coefficients);

    out.iter_mut().for_each(|correction| correction.log_likelihood_gain = gain);
    for ((residuals, coefficient), ridge) in residuals.chunks_exact(out.len()).zip(&*coefficients).zip(ridges) {
        let weight = unexplained / (observed * ridge.0[typical] * PREDICTOR_VARIANCES.0[typical]);
        for (correction, &residual) in out.iter_mut().zip(residuals) {
            correction.shifts = (Lanes(correction.shifts) + coefficient.scaled(residual as f32)).0;
            correction.variance += weight * (residual * residual) as f32;
        }
    }
}
