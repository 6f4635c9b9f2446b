//! The normal models against naive versions and known truths.

use genefill_core::{Context, Fallback, Holdout, Imputer, Matrix};
use genefill_gaussian::{Curve, Em, EmParams, GapCovariance, GapSolver};
use genefill_numerics::linalg::{Cholesky, Mat};
use genefill_numerics::{normal, stats};
use genefill_simulation::Simulation;
use rand::RngExt;

/// One round of textbook EM, by `μ_m + S_mo S_oo⁻¹ (y_o − μ_o)`; returns the estimates too.
fn naive_round(matrix: &Matrix, mean: &[f64], covariance: &Mat<f64>) -> (Vec<f64>, Vec<f64>, Mat<f64>) {
    let (size, count) = (matrix.samples(), matrix.features() as f64);
    let (mut estimates, mut gap_variances) = (Vec::new(), Mat::<f64>::zeros(size, size));
    for row in matrix.rows() {
        let (gaps, seen): (Vec<usize>, Vec<usize>) = (0..size).partition(|&column| row[column].is_nan());
        let inverse =
            Cholesky::new(Mat::from_fn(seen.len(), seen.len(), |a, b| covariance[(seen[a], seen[b])]).as_ref())
                .unwrap()
                .inverse();
        let through = |gap: usize, other: &dyn Fn(usize) -> f64| -> f64 {
            (0..seen.len())
                .flat_map(|a| (0..seen.len()).map(move |b| (a, b)))
                .map(|(a, b)| covariance[(gap, seen[a])] * inverse[(a, b)] * other(seen[b]))
                .sum()
        };
        for &gap in &gaps {
            estimates.push(mean[gap] + through(gap, &|column| row[column] - mean[column]));
            gaps.iter().for_each(|&other| {
                gap_variances[(gap, other)] +=
                    covariance[(gap, other)] - through(gap, &|column| covariance[(column, other)])
            });
        }
    }
    let filled = matrix.filled(&estimates);
    let mean = filled.column_means();
    let products = |a: usize, b: usize| filled.rows().map(|row| (row[a] - mean[a]) * (row[b] - mean[b])).sum::<f64>();
    let covariance = Mat::from_fn(size, size, |a, b| (products(a, b) + gap_variances[(a, b)]) / count);
    (estimates, mean, covariance)
}

#[test]
fn em_without_a_ridge_is_the_textbooks() {
    let (hidden, context) = (Simulation::new(200, 6, 1).with_gaps(0.2).unwrap(), Context::default());
    let mut state = (Vec::new(), vec![0.0; 6], Mat::identity(6, 6));
    for _ in 0..200 {
        state = naive_round(hidden.matrix(), &state.1, &state.2);
    }
    let fit = EmParams { ridge: 0.0, tolerance: 1e-9, max_iterations: 200, ..EmParams::default() };
    let start = fit.start(hidden.matrix(), &Fallback::estimates(hidden.matrix()), &context).unwrap();
    let exact = fit
        .refine(start, hidden.matrix(), None, &context)
        .unwrap()
        .normal
        .estimate_gaps(hidden.matrix(), &context)
        .unwrap();
    let default = Em.impute(hidden.matrix(), &context).unwrap().values;
    for ((naive, exact), default) in state.0.iter().zip(exact).zip(default) {
        assert!((naive - exact).abs() < 1e-6 && (naive - default).abs() < 0.15, "{naive} {exact} {default}");
    }
}

#[test]
fn at_low_rank_em_comes_near_the_noise() {
    let mut random = Context::default().random("test");
    let mut uniform = |count: usize| (0..count).map(|_| random.random_range(-1.0..1.0)).collect::<Vec<f64>>();
    let (scores, loadings, noise) = (uniform(450 * 3), uniform(500 * 3), uniform(450 * 500));
    let cell = |index: usize| {
        (0..3).map(|axis| scores[index / 500 * 3 + axis] * loadings[index % 500 * 3 + axis]).sum::<f64>()
            + 0.1 * noise[index]
    };
    let hidden = Holdout::random(&Matrix::new(450, 500, (0..450 * 500).map(cell).collect()).unwrap(), 0.3, &mut random);
    let error = hidden.mean_squared_error(&Em.impute(hidden.matrix(), &Context::default()).unwrap().values);
    assert!(error < 1.1 * 0.01 / 3.0, "{error}");
}

#[test]
fn a_curve_moves_a_value_as_quadrature_does() {
    let gradual =
        Curve { offset: 0.4, slope: 1.5, noise: 1.0, shared_noise: 0.0, floor: 0.05, ceiling: 0.8, weight: 1.0 };
    let hard = Curve { slope: -2.0, noise: 0.0, floor: 0.0, ceiling: 1.0, ..gradual };
    let (mean, variance) = (0.3, 0.49);
    for curve in [gradual, gradual.complement(), hard] {
        let chance = |y: f64| {
            curve.floor + (curve.ceiling - curve.floor) * normal::cdf(-(curve.offset + curve.slope * y) / curve.noise)
        };
        let grid = (-120_000..120_000).map(|step| (f64::from(step) + 0.5) / 10_000.0);
        let density = |z: f64| {
            [(0.9, 0.7f64), (0.1, 3.7)]
                .map(|(share, variance)| share * normal::density(z / variance.sqrt()) / variance.sqrt())
                .iter()
                .sum::<f64>()
        };
        let moment = |power: i32| {
            grid.clone().map(|z| (0.7 * z).powi(power) * density(z) * chance(mean + 0.7 * z) / 10_000.0).sum::<f64>()
        };
        let shift = moment(1) / moment(0);
        let update = curve.update(mean, variance);
        assert!((variance * update.first - shift).abs() < 1e-4);
        assert!(
            (variance + variance * variance * update.second - (moment(2) / moment(0) - shift * shift)).abs() < 1e-4
        );
    }
    // A hundred standard deviations inside a hard limit, a gap lies just beyond it.
    assert!((hard.update(-99.8, 1.0).first - 100.0).abs() < 0.05);
}

#[test]
fn em_under_a_known_limit_recovers_the_means() {
    let complete = Simulation::new(3000, 8, 3).complete().unwrap();
    let censored = complete.map(|value| if value < -0.8 { f64::NAN } else { value });
    let curve = Curve { offset: 0.8, slope: 1.0, noise: 0.0, shared_noise: 0.0, floor: 0.0, ceiling: 1.0, weight: 1.0 };
    let context = Context::default();
    let plain = EmParams::default().fit(&censored, &context).unwrap().normal;
    let aware = EmParams::default().refine(plain.clone(), &censored, Some(&|_, _| curve), &context).unwrap().normal;
    let bias = |means: &[f64]| stats::mean(means) - complete.moments().mean;
    assert!(
        bias(aware.mean()).abs() < 0.2 * bias(plain.mean()),
        "{} against {}",
        bias(aware.mean()),
        bias(plain.mean())
    );
}

#[test]
fn a_sample_of_the_gaps_covariances_gives_the_estimates_of_all() {
    let hidden = Simulation::new(2100, 40, 2).with_gaps(0.5).unwrap();
    let context = Context::default();
    let estimates = |samples_gap_covariances: bool| {
        let params = EmParams { samples_gap_covariances, max_iterations: 10, ..EmParams::default() };
        params.fit(hidden.matrix(), &context).unwrap().normal.estimate_gaps(hidden.matrix(), &context).unwrap()
    };
    let (sampled, all) = (estimates(true), estimates(false));
    let moved = stats::mean(&Vec::from_iter(sampled.iter().zip(&all).map(|(a, b)| (a - b).powi(2))));
    assert!(moved > 0.0 && moved < 0.003 * hidden.mean_squared_error(&all), "{moved}");
}

#[test]
fn a_row_of_mostly_gaps_has_the_covariance_of_the_definition() {
    let matrix = Simulation::new(400, 130, 4).complete().unwrap();
    let normal = EmParams::default().fit(&matrix, &Context::default()).unwrap().normal;
    let gaps: Vec<u32> = (0..130).filter(|sample| sample % 5 != 0).collect();
    let precision = |a: usize, b: usize| normal.precision().unwrap()[gaps[a] as usize * 130 + gaps[b] as usize];
    let expected = Cholesky::new(Mat::from_fn(104, 104, precision).as_ref()).unwrap().inverse();
    let mut solver = GapSolver::new(&normal);
    solver.set_gaps(&gaps);

    let mut seventh = Vec::from_iter((0..104).map(|gap| f64::from(gap == 7)));
    solver.solve(&mut seventh);
    assert!((0..104).all(|gap| (seventh[gap] - expected[(gap, 7)]).abs() < 1e-9));
    let diagonal = solver.covariance_to_censor();
    assert!((0..104).all(|gap| (diagonal.variance(gap) - expected[(gap, gap)]).abs() < 1e-9));
    let GapCovariance::Full { entries, .. } = solver.covariance() else { panic!("the rank is full") };
    assert!(entries.iter().enumerate().all(|(cell, entry)| (entry - expected[(cell / 104, cell % 104)]).abs() < 1e-9));
}
