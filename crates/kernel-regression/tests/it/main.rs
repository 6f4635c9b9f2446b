//! The smoother and NPRA against naive versions in double precision.

use genefill_core::{Context, Imputer};
use genefill_kernel_regression::{Npra, Smoother};
use genefill_simulation::Simulation;

fn shared(x: &[f64], y: &[f64]) -> Vec<(f64, f64)> {
    x.iter().zip(y).filter(|&(x, y)| x.is_finite() && y.is_finite()).map(|(&x, &y)| (x, y)).collect()
}

fn nadaraya_watson(points: &[(f64, f64)], factor: f64, query: f64) -> f64 {
    let n = points.len() as f64;
    let centre = points.iter().map(|point| point.0).sum::<f64>() / n;
    let sd = (points.iter().map(|point| (point.0 - centre).powi(2)).sum::<f64>() / (n - 1.0)).sqrt();
    let exponent = |point: &(f64, f64)| -0.5 * ((point.0 - query) / (factor * 1.06 * sd * n.powf(-0.2))).powi(2);
    let largest = points.iter().map(exponent).fold(f64::MIN, f64::max);
    let weight = |point| (exponent(point) - largest).exp();
    points.iter().map(|point| weight(point) * point.1).sum::<f64>() / points.iter().map(weight).sum::<f64>()
}

#[test]
fn the_smoother_matches_the_formula_for_few_and_many_points() {
    for factor in [0.05, 0.5, 3.0] {
        let mut smoother = Smoother::new(factor);
        for samples in [3000, 7, 45] {
            let gapped = Simulation::new(2, samples, 5).with_gaps(0.1).unwrap();
            let (x, y) = (gapped.matrix().row(0), gapped.matrix().row(1));
            let queries: Vec<f64> = (-150..150).map(|step| f64::from(step) / 17.0).collect();
            let mut predictions = queries.clone();
            smoother.predict(x, y, &mut predictions);
            for (query, prediction) in queries.into_iter().zip(predictions) {
                let expected = nadaraya_watson(&shared(x, y), factor, query);
                assert!(
                    (prediction - expected).abs() < 2e-4,
                    "{samples} samples at {query}: {prediction} against {expected}"
                );
            }
        }
    }
}

#[test]
fn degenerate_regressions_have_plain_answers() {
    let predict = |x: &[f64], y: &[f64], query: f64| {
        let mut queries = [query];
        Smoother::new(0.5).predict(x, y, &mut queries);
        queries[0]
    };
    assert_eq!(predict(&[2.0, 2.0], &[1.0, 5.0], 9.0), 3.0);
    assert_eq!(predict(&[2.0], &[7.0], 9.0), 7.0);
    assert!((predict(&[1.0, 2.0, 3.0], &[4.0, 0.0, 8.0], 1e4) - 8.0).abs() < 1e-5);
    assert!(predict(&[1.0, f64::NAN], &[f64::NAN, 1.0], 1.0).is_nan());
}

#[test]
fn npra_matches_a_naive_version() {
    let gapped = Simulation::new(150, 19, 1).with_gaps(0.15).unwrap();
    let matrix = gapped.matrix();
    let values = Npra::default().impute(matrix, &Context::default()).unwrap().values;
    for ((row, sample), value) in matrix.gaps().cells().zip(values) {
        let lend = |donor: &[f64]| {
            let points = shared(donor, matrix.row(row));
            let distance = (points.iter().map(|(x, y)| (x - y).powi(2)).sum::<f64>() / points.len() as f64).sqrt();
            (distance, nadaraya_watson(&points, 0.5, donor[sample]))
        };
        let mut loans: Vec<(f64, f64)> = matrix.rows().filter(|donor| !donor[sample].is_nan()).map(lend).collect();
        loans.sort_by(|a, b| a.0.total_cmp(&b.0));
        let total: f64 = loans[..8].iter().map(|loan| 1.0 / loan.0).sum();
        assert!((value - loans[..8].iter().map(|loan| loan.1 / loan.0 / total).sum::<f64>()).abs() < 1e-5);
    }
}
