use genefill_core::{Imputer, Matrix};
use genefill_linear_regression::{Lad, Lls, LsGene};
use genefill_neighbors::Knn;
use genefill_simulation::Simulation;

use crate::{covariation, gapped, r_squared, regress, run, where_observed};

#[test]
fn ls_gene_matches_a_naive_version() {
    let matrix = gapped(130, 13);
    for ((row, sample), value) in matrix.gaps().cells().zip(run(&LsGene::default(), &matrix)) {
        let lend = |donor: &[f64]| {
            let (x, y) = (where_observed(donor, matrix.row(row)), where_observed(matrix.row(row), donor));
            (x.len() >= 5 && !donor[sample].is_nan())
                .then(|| (r_squared(&x, &y), regress(&[x], &y, 0.0, &[donor[sample]])))
        };
        let mut loans: Vec<(f64, f64)> = matrix.rows().filter_map(lend).collect();
        loans.sort_by(|a, b| b.0.total_cmp(&a.0));
        let weight = |loan: &(f64, f64)| (loan.0 / (1.0 - loan.0 + 1e-6)).powi(2);
        let sum: f64 = loans[..10].iter().map(|loan| weight(loan) * loan.1).sum();
        assert!((value - sum / loans[..10].iter().map(weight).sum::<f64>()).abs() < 1e-8);
    }
}

/// The `count` rows of the row-mean fill that are nearest to `row`.
fn nearest(matrix: &Matrix, row: usize, count: usize) -> Vec<Vec<f64>> {
    let filled = matrix.filled(&matrix.row_mean_estimates());
    let distance =
        |donor: &[f64]| donor.iter().zip(matrix.row(row)).map(|(a, b)| (a - b).powi(2).max(0.0)).sum::<f64>();
    let mut donors: Vec<&[f64]> =
        (0..matrix.features()).filter(|&donor| donor != row).map(|donor| filled.row(donor)).collect();
    donors.sort_by(|a, b| distance(a).total_cmp(&distance(b)));
    donors[..count].iter().map(|donor| donor.to_vec()).collect()
}

#[test]
fn lls_matches_a_naive_version_with_few_and_many_neighbours() {
    for (matrix, count) in [(gapped(60, 12), 4), (gapped(60, 12), 30), (gapped(12, 260), 6)] {
        for ((row, sample), value) in matrix.gaps().cells().zip(run(&Lls { neighbors: Some(count) }, &matrix)) {
            let (donors, target) = (nearest(&matrix, row, count), matrix.row(row));
            let y = where_observed(target, target);
            let x: Vec<Vec<f64>> = donors.iter().map(|donor| where_observed(donor, target)).collect();
            let noise: Vec<f64> = y.iter().zip(&x[4.min(count - 1)]).map(|(y, x)| y - x).collect();
            let ridge = covariation(&noise, &noise) * (count as f64 / y.len() as f64).min(1.0);
            let at: Vec<f64> = donors.iter().map(|donor| donor[sample]).collect();
            assert!((value - regress(&x, &y, ridge, &at)).abs() < 1e-8);
        }
    }
}

#[test]
fn lls_has_no_spike_and_its_own_choice_beats_knn() {
    let hidden = Simulation::new(500, 20, 1).with_gaps(0.1).unwrap();
    let error = |imputer: &dyn Imputer| hidden.mean_squared_error(&run(imputer, hidden.matrix()));
    let with = |count| error(&Lls { neighbors: Some(count) });
    let few = with(8);
    assert!((14..=24).all(|count| with(count) < few));
    assert!(error(&Lls::default()) < error(&Knn::default()));
}

#[test]
fn lad_is_the_best_line_through_two_points() {
    let matrix = gapped(40, 11);
    for ((row, sample), value) in matrix.gaps().cells().zip(run(&Lad { neighbors: Some(1) }, &matrix)) {
        let (donor, target) = (&nearest(&matrix, row, 1)[0], matrix.row(row));
        let (x, y) = (where_observed(donor, target), where_observed(target, target));
        let line = |(a, b): (usize, usize), at: f64| y[a] + (y[b] - y[a]) / (x[b] - x[a]) * (at - x[a]);
        let loss = |pair| x.iter().zip(&y).map(|(&x, y)| (line(pair, x) - y).abs()).sum::<f64>();
        let pairs = (0..x.len()).flat_map(|a| (0..a).map(move |b| (a, b))).filter(|&(a, b)| x[a] != x[b]);
        let best = pairs.min_by(|&a, &b| loss(a).total_cmp(&loss(b))).unwrap();
        assert!((value - line(best, donor[sample])).abs() < 1e-8);
    }
}

#[test]
fn a_constant_feature_keeps_its_value() {
    let mut values = gapped(50, 10).into_values();
    values[..10].fill(0.3);
    values[0] = f64::NAN;
    let matrix = Matrix::new(50, 10, values).unwrap();
    for imputer in [&LsGene::default() as &dyn Imputer, &Lls::default(), &Lad::default()] {
        assert_eq!(run(imputer, &matrix)[0], 0.3);
    }
}
