//! Stacking and calibration on cases whose true weights and variances are known.

use genefill_core::{Context, Random};
use rand::RngExt;
use rand_distr::{StandardNormal, StudentT};

use crate::calibration::Calibration;
use crate::parts::Correction;
use crate::pilot::{local_pays_everywhere, worthwhile_parts};
use crate::predictions::{BasePredictions, HoldoutCase, typical_shift};
use crate::stacking::Stacking;

/// Predictions with independent shifts, and log-variances that differ by source.
fn predictions(random: &mut Random) -> BasePredictions {
    let mut correction = || Correction {
        shifts: std::array::from_fn(|_| random.sample(StandardNormal)),
        variance: random.random_range(-1.0..1.0f32).exp(),
        log_likelihood_gain: random.random(),
    };
    let corrections = [correction(), correction(), correction(), correction()];
    BasePredictions::new(0.0, random.random_range(-1.0..1.0f64).exp(), 1.0, corrections.each_ref())
}

fn cases(count: usize, mut residual: impl FnMut(&BasePredictions, &mut Random) -> f64) -> Vec<HoldoutCase> {
    let random = &mut Context::default().random("cases");
    let case = |_| {
        let predictions = predictions(random);
        HoldoutCase { predictions, residual: residual(&predictions, random), variance_ratio: 1.0 }
    };
    (0..count).map(case).collect()
}

#[test]
fn stacking_finds_the_weights_despite_wild_cells() {
    let cases = cases(20_000, |predictions, random| {
        let wild = if random.random_bool(0.001) { 1e3 } else { 0.0 };
        let noise: f64 = random.sample(StandardNormal);
        0.7 * f64::from(predictions.shifts[0]) - 0.2 * f64::from(predictions.shifts[16]) + 0.3 * noise + wild
    });
    let (stacking, _) = Stacking::fit(&cases);
    for (part, expected) in [0.7, 0.0, -0.2, 0.0].into_iter().enumerate() {
        assert!((stacking.weight(part) - expected).abs() < 0.05, "{}, not {expected}", stacking.weight(part));
    }
}

#[test]
fn stacking_does_not_flatter_itself_on_noise() {
    let mean_square = |values: &[f64]| values.iter().map(|value| value * value).sum::<f64>() / values.len() as f64;
    let cases = cases(100, |_, random| random.sample(StandardNormal));
    let (stacking, errors) = Stacking::fit(&cases);
    let noise = mean_square(&Vec::from_iter(cases.iter().map(|case| case.residual)));
    let fitted =
        mean_square(&Vec::from_iter(cases.iter().map(|case| stacking.correction(&case.predictions) - case.residual)));
    assert!(fitted < noise && noise < mean_square(&errors), "{fitted}, {noise}, {}", mean_square(&errors));
}

#[test]
fn the_pilot_keeps_only_the_parts_that_lower_the_error() {
    let with_parts = |parts: &[usize]| {
        cases(5000, |predictions, random| {
            let signal: f32 = parts.iter().map(|&part| 0.3 * predictions.shifts[typical_shift(part)]).sum();
            f64::from(signal) + random.sample::<f64, _>(StandardNormal)
        })
    };
    assert_eq!(worthwhile_parts(with_parts(&[])), [false, false, false, true]);
    assert_eq!(worthwhile_parts(with_parts(&[1])), [false, true, false, true]);
    assert_eq!(worthwhile_parts(with_parts(&[0, 2])), [true, false, true, true]);
    assert!(local_pays_everywhere(&with_parts(&[0])) && !local_pays_everywhere(&with_parts(&[1])));
}

#[test]
fn calibration_finds_the_source_that_knows_the_variance() {
    let scale = |predictions: &BasePredictions| 3.0 * f64::from(0.5 * predictions.log_variances.correlated).exp();
    let cases = cases(20_000, |predictions, random| scale(predictions) * random.sample(StudentT::new(6.0).unwrap()));
    let errors: Vec<f64> = cases.iter().map(|case| case.residual).collect();
    let spreads = Vec::from_iter(cases.iter().map(HoldoutCase::spread));
    let calibration = Calibration::fit(&spreads, &errors);
    for case in &cases[..50] {
        let half_width = 1.96 * calibration.variance(&case.spread()).sqrt();
        assert!((half_width / (2.447 * scale(&case.predictions)) - 1.0).abs() < 0.08);
    }
    // That t has the variance 6 / 4.
    assert!((calibration.rmse_per_sd(&spreads, &errors) - 1.5f64.sqrt() * 1.96 / 2.447).abs() < 0.03);
}

#[test]
fn a_sample_with_few_values_keeps_most_of_them() {
    let complete = genefill_simulation::Simulation::new(1000, 8, 1).complete().unwrap();
    let matrix = complete.hiding((50..1000).map(|row| (row, 0)));
    let twins = crate::twins::Twins::of(&matrix);
    assert!(crate::holdout::hide(&matrix, &twins, &Context::default()).unwrap().matrix().observed_by_sample()[0] >= 35);
}
