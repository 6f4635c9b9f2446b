//! Each part against its formulas in the manual, written out naively.

mod naive;

use genefill_core::Context;
use genefill_numerics::LANES;
use genefill_numerics::linalg::{Cholesky, Mat};
use genefill_numerics::stats::{self, Moments};
use rand::RngExt;

use self::naive::{Example, FEATURES, SAMPLES, Split, assert_near, difference};
use super::{Correlated, Local, Mixtures, Part, Robust};
use crate::constants::*;

#[test]
fn the_global_model_is_the_conditional_student_t() {
    [Example::new(), Example::mostly_gaps()].iter().for_each(check_global_model);
}

fn check_global_model(example: &Example) {
    let block = example.block();
    for (gap, (row, column)) in example.matrix.gaps().cells().enumerate() {
        let split = Split::of(example.matrix.row(row));
        let distance = split.product(&example.covariance, &example.rows[row], &example.rows[row]);
        let factor = (DEGREES_OF_FREEDOM + distance) / (DEGREES_OF_FREEDOM + split.observed.len() as f64);
        assert!((block.means[gap] - example.normal.mean()[column] - example.rows[row][column]).abs() < 1e-9);
        assert!(
            (block.variances[gap] - factor * split.conditional_covariance(&example.covariance, column, column)).abs()
                < 1e-9
        );
    }
}

#[test]
fn draws_have_unit_spread_and_the_conditional_correlation() {
    [Example::new(), Example::mostly_gaps()].iter().for_each(check_draws);
}

fn check_draws(example: &Example) {
    let row = (0..FEATURES).min_by_key(|&row| example.matrix.observed_in_row(row)).unwrap();
    let split = Split::of(example.matrix.row(row));
    let mut block = example.block();
    let mut random = Context::default().random("test");
    let mut draws = vec![vec![0.0; split.gaps.len()]; 20_000];
    for draw in &mut draws {
        block.draw_standard_errors(row, || random.sample(rand_distr::StandardNormal), draw);
    }
    let covariance =
        |a: usize, b: usize| split.conditional_covariance(&example.covariance, split.gaps[a], split.gaps[b]);
    let mut strongest: f64 = 0.0;
    for (a, b) in (0..split.gaps.len()).flat_map(|a| (0..=a).map(move |b| (a, b))) {
        let expected = covariance(a, b) / (covariance(a, a) * covariance(b, b)).sqrt();
        let found = Moments::of(&Vec::from_iter(draws.iter().map(|draw| draw[a] * draw[b]))).mean;
        assert!((found - expected).abs() < 0.03, "{found}, not {expected}");
        strongest = strongest.max(if a == b { 0.0 } else { expected.abs() });
    }
    assert!(strongest > 0.2, "the example has no correlation to find");
}

/// The Epanechnikov-weighted mean and covariance of the first `count` of the `nearest` rows.
fn neighbourhood(example: &Example, nearest: &[(f64, usize)], count: usize) -> (Vec<f64>, Mat<f64>) {
    let weighted =
        || nearest[..count].iter().map(|&(distance, row)| (1.0 - distance / nearest[count].0, &example.rows[row]));
    let total: f64 = weighted().map(|(weight, _)| weight).sum();
    let average =
        |term: &dyn Fn(&[f64]) -> f64| weighted().map(|(weight, row)| weight * term(row)).sum::<f64>() / total;
    let mean: Vec<f64> = (0..SAMPLES).map(|a| average(&|row| row[a])).collect();
    let covariance = Mat::from_fn(SAMPLES, SAMPLES, |a, b| average(&|row| (row[a] - mean[a]) * (row[b] - mean[b])));
    (mean, covariance)
}

#[test]
fn local_conditions_on_the_neighbours_covariance() {
    let example = Example::new();
    let metric = example.metric();
    let precision = Cholesky::new(example.covariance.as_ref()).unwrap().inverse();
    let factors = example.block().variance_factors;
    let stake = |row: usize| factors[row] * example.matrix.gaps().in_row(row).len() as f64;
    let median_stake = stats::median((0..FEATURES).map(stake).filter(|&stake| stake > 0.0));
    example.check(&example.fit::<Local>(), |row, split, corrections| {
        if stake(row) < median_stake {
            return assert!(corrections.iter().all(|correction| *correction == Default::default()));
        }
        let own = &example.rows[row];
        let distance = |other: usize| {
            let offset = difference(&example.rows[other], own);
            (split.product(&metric, &offset, &offset), other)
        };
        let mut nearest: Vec<_> = (0..FEATURES).filter(|&other| other != row).map(distance).collect();
        nearest.sort_by(|a, b| a.0.total_cmp(&b.0));
        let wide = neighbourhood(&example, &nearest, nearest.len() * 2 / 3);
        let narrow = neighbourhood(&example, &nearest, NARROW_NEIGHBOURS);
        for variant in 0..LANES {
            let [ridge, covariance_share, mean_share] =
                [LOCAL_RIDGES, NARROW_COVARIANCE_SHARES, NARROW_MEAN_SHARES].map(|lanes| f64::from(lanes.0[variant]));
            let mean: Vec<f64> =
                (0..SAMPLES).map(|a| (1.0 - mean_share) * wide.0[a] + mean_share * narrow.0[a]).collect();
            let scatter = (1.0 - covariance_share) * &wide.1 + covariance_share * &narrow.1;
            let size = (&precision * &scatter).diagonal().column_vector().sum() / SAMPLES as f64;
            let covariance = scatter + ridge * size * &example.covariance;
            let residual = difference(own, &mean);
            let regressions = split.regress(&covariance, &residual);
            for ((&gap, regression), correction) in split.gaps.iter().zip(regressions).zip(corrections) {
                assert_near(correction.shifts[variant], mean[gap] + regression - own[gap]);
                if variant == Local::VARIANTS.typical {
                    let distance = split.product(&covariance, &residual, &residual);
                    let factor = (DEGREES_OF_FREEDOM + distance) / (DEGREES_OF_FREEDOM + split.observed.len() as f64);
                    let variance = factor * split.conditional_covariance(&covariance, gap, gap);
                    assert_near(correction.variance, variance / (1.0 + ridge));
                }
            }
        }
    });
}

#[test]
fn correlated_features_add_their_outer_products_to_the_covariance() {
    let example = Example::new();
    let metric = example.metric();
    let all = Split::of(&[0.0; SAMPLES]);
    example.check(&example.fit::<Correlated>(), |row, split, corrections| {
        let own = &example.rows[row];
        let odds = |other: usize| {
            let other = &example.rows[other];
            let squared = all.product(&metric, own, other).powi(2)
                / (all.product(&metric, own, own) * all.product(&metric, other, other));
            (squared / (1.0 - squared + f64::from(LEAST_UNEXPLAINED_SHARE)), other)
        };
        let mut closest: Vec<_> = (0..FEATURES).filter(|&other| other != row).map(odds).collect();
        closest.sort_by(|a, b| b.0.total_cmp(&a.0));
        for variant in 0..LANES {
            let share = |odds: f64| (odds - closest[PREDICTORS].0 + 1e-5).powf(if variant < 4 { 0.5 } else { 2.0 });
            let total: f64 = closest[..PREDICTORS].iter().map(|&(odds, _)| share(odds)).sum();
            let mut covariance = example.covariance.clone();
            for &(odds, predictor) in &closest[..PREDICTORS] {
                let mean_square =
                    (split.product(&example.covariance, predictor, predictor) + 1e-3) / split.observed.len() as f64;
                let variance = f64::from(PREDICTOR_VARIANCES.0[variant]) * share(odds) / total / mean_square;
                covariance += Mat::from_fn(SAMPLES, SAMPLES, |a, b| variance * predictor[a] * predictor[b]);
            }
            for ((&gap, estimate), correction) in
                split.gaps.iter().zip(split.regress(&covariance, own)).zip(corrections)
            {
                assert_near(correction.shifts[variant], estimate - own[gap]);
            }
        }
    });
}

#[test]
fn robust_shifts_are_those_of_winsorised_values() {
    let example = Example::new();
    let precision = Cholesky::new(example.covariance.as_ref()).unwrap().inverse();
    let factors = example.block().variance_factors;
    example.check(&example.fit::<Robust>(), |row, split, corrections| {
        let own = &example.rows[row];
        for variant in 0..Robust::VARIANTS.count {
            let mut cleaned = own.clone();
            for (&column, gradient) in split.observed.iter().zip(split.solve(&example.covariance, own)) {
                let residual = gradient / precision[(column, column)];
                let sd = (factors[row] / precision[(column, column)]).sqrt();
                cleaned[column] -= match HUBER_THRESHOLDS.get(variant) {
                    Some(threshold) => residual.signum() * (residual.abs() - threshold * sd).max(0.0),
                    None => RESIDUAL_SHRINKAGE * residual,
                };
            }
            for ((&gap, estimate), correction) in
                split.gaps.iter().zip(split.regress(&example.covariance, &cleaned)).zip(corrections)
            {
                assert_near(correction.shifts[variant], estimate - own[gap]);
            }
        }
    });
}

#[test]
fn mixtures_average_their_components_by_tempered_likelihood() {
    for (example, variant) in [(Example::new(), 0), (Example::new(), 1), (Example::mostly_gaps(), 0)] {
        let mixtures = example.fit::<Mixtures>();
        let components = mixtures.components();
        example.check(&mixtures, |row, split, corrections| {
            let own = &example.rows[row];
            let observed = split.observed.len() as f64;
            let mut estimates = vec![0.0; split.gaps.len()];
            let mut squares = vec![0.0; split.gaps.len()];
            for mixture in &components {
                let predict = |mean: &[f64], covariance: &Mat<f64>, log_size: f64| {
                    let residual = difference(own, mean);
                    let tail = DEGREES_OF_FREEDOM + split.product(covariance, &residual, &residual);
                    let deviance =
                        split.factor(covariance).log_determinant() + (DEGREES_OF_FREEDOM + observed) * tail.ln();
                    let weight = (f64::from(LIKELIHOOD_POWERS[variant]) * (log_size - 0.5 * deviance)).exp();
                    let moments = |(&gap, shift): (&usize, f64)| {
                        let factor = tail / (DEGREES_OF_FREEDOM + observed);
                        (mean[gap] + shift - own[gap], factor * split.conditional_covariance(covariance, gap, gap))
                    };
                    (weight, Vec::from_iter(split.gaps.iter().zip(split.regress(covariance, &residual)).map(moments)))
                };
                let predictions: Vec<_> =
                    mixture.iter().map(|one| predict(&one.mean, &one.covariance, one.log_size)).collect();
                let total: f64 = predictions.iter().map(|(weight, _)| weight).sum();
                for (weight, moments) in predictions {
                    let share = weight / total / components.len() as f64;
                    for (gap, (shift, variance)) in moments.into_iter().enumerate() {
                        estimates[gap] += share * shift;
                        squares[gap] += share * (shift * shift + variance);
                    }
                }
            }
            // The weights use a rough exponential.
            for ((estimate, square), correction) in estimates.into_iter().zip(squares).zip(corrections) {
                assert!((f64::from(correction.shifts[variant]) - estimate).abs() < 0.02);
                let variance = square - estimate * estimate;
                assert!(variant > 0 || (f64::from(correction.variance) / variance - 1.0).abs() < 0.1);
            }
        });
    }
}

#[test]
fn each_part_improves_on_the_global_model() {
    fn error_ratio<P: Part>() -> f64 {
        let hidden = genefill_simulation::Simulation::new(2000, 16, 2).with_gaps(0.1).unwrap();
        let context = Context::default();
        let normal = genefill_gaussian::EmParams::default().fit(hidden.matrix(), &context).unwrap().normal;
        let part =
            P::fit(&crate::block::CompletedRows::new(&normal, None, hidden.matrix(), 2000), &context).unwrap().unwrap();
        let mut block = crate::block::ConditionedBlock::new(&normal, hidden.matrix(), (0..2000).map(Some).collect());
        let corrections = part.correct(&mut block, &mut P::Scratch::default());
        let shifts = corrections.iter().map(|correction| f64::from(correction.shifts[P::VARIANTS.typical]));
        let estimates: Vec<f64> = block.means.iter().zip(shifts).map(|(mean, shift)| mean + shift).collect();
        hidden.mean_squared_error(&estimates) / hidden.mean_squared_error(&block.means)
    }
    assert!(error_ratio::<Mixtures>() < 0.85);
    assert!(error_ratio::<Local>() < 0.95);
    assert!(error_ratio::<Correlated>() < 0.97);
}
