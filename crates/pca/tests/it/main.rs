//! The three methods against stored outputs of R, a naive version and matrices with a known answer.

use genefill_core::{Cause, Context, Holdout, Imputer, Matrix};
use genefill_numerics::linalg::{self, Cholesky, Mat};
use genefill_numerics::stats;
use genefill_pca::{Bpca, Rpca, Svd, tuning_part};
use genefill_simulation::Simulation;
use rand::RngExt;

fn fixture(name: &str) -> Matrix {
    let text = std::fs::read_to_string(format!("{}/../../fixtures/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap();
    let numbers = |line: &str| line.split('\t').skip(1).map(|cell| cell.parse().unwrap_or(f64::NAN)).collect();
    Matrix::from_rows(&text.lines().skip(1).map(numbers).collect::<Vec<Vec<f64>>>()).unwrap()
}

/// The largest difference between the method's fill of `small.tsv` and `expected`.
fn largest_difference(imputer: &dyn Imputer, expected: &Matrix) -> f64 {
    let matrix = fixture("small.tsv");
    let values = imputer.impute(&matrix, &Context::default()).unwrap().values;
    let difference = |((row, column), value): ((usize, usize), f64)| (value - expected.get(row, column)).abs();
    matrix.gaps().cells().zip(values).map(difference).max_by(f64::total_cmp).unwrap()
}

/// Three factors, an offset for each sample and uniform noise of this width, with a tenth hidden.
fn three_factors(features: usize, samples: usize, noise: f64) -> Holdout {
    let scatter = |seed: usize| Context::new(seed as u64).random("scatter").random_range(-1.0..1.0);
    let cell = |index: usize| {
        let (row, column) = (index / samples, index % samples);
        let signal: f64 = (0..3).map(|factor| scatter(7 * row + factor) * scatter(7 * column + factor + 3)).sum();
        10.0 + 0.2 * scatter(7 * column + 6) + signal + noise * scatter(1_000_000 + index)
    };
    let complete = Matrix::new(features, samples, (0..features * samples).map(cell).collect()).unwrap();
    Holdout::random(&complete, 0.1, &mut Context::default().random("gaps"))
}

#[test]
fn rpca_equals_the_same_steps_in_r() {
    let difference = largest_difference(&Rpca::new(3), &fixture("oracles/rpca.tsv"));
    assert!(difference < 1e-4, "{difference}");
}

#[test]
fn bpca_equals_pca_methods() {
    let difference = largest_difference(&Bpca, &fixture("oracles/bpca.tsv"));
    assert!(difference < 1e-3, "{difference}");
}

#[test]
fn svd_equals_one_ridge_regression_for_each_feature() {
    let (matrix, rank) = (fixture("small.tsv"), 3);
    let (features, samples) = matrix.view().shape();
    let mut filled = matrix.filled(&matrix.row_mean_estimates());
    let imputation = Svd::new(rank).impute(&matrix, &Context::default()).unwrap();
    for _ in 0..imputation.diagnostics.parameters["rounds"].as_u64().unwrap() {
        let means = filled.column_means();
        let centred = Mat::from_fn(features, samples, |row, column| filled.get(row, column) - means[column]);
        let eigen = linalg::symmetric_eigen(linalg::gram(centred.as_ref()).as_ref()).unwrap();
        let noise = stats::mean(&eigen.values[rank..]);
        let estimate = |(row, gap): (usize, usize)| {
            let seen = |column: usize| f64::from(!matrix.get(row, column).is_nan());
            let design = Mat::from_fn(samples, rank, |column, axis| seen(column) * eigen.vectors[(column, axis)]);
            let mut normal = linalg::gram(design.as_ref());
            (0..rank).for_each(|axis| normal[(axis, axis)] += (noise / (eigen.values[axis] - noise)).min(1.0 / 99.0));
            let mut scores = linalg::product(design.transpose(), centred.subrows(row, 1).transpose());
            Cholesky::new(normal.as_ref()).unwrap().solve(scores.as_mut());
            means[gap] + (0..rank).map(|axis| eigen.vectors[(gap, axis)] * scores[(axis, 0)]).sum::<f64>()
        };
        filled = matrix.filled(&matrix.gaps().cells().map(estimate).collect::<Vec<_>>());
    }
    assert!(largest_difference(&Svd::new(rank), &filled) < 1e-9);
}

#[test]
fn exact_low_rank_is_recovered_at_every_shape() {
    for (features, samples) in [(300, 20), (150, 150), (40, 700)] {
        let hidden = three_factors(features, samples, 0.0);
        for (index, imputer) in [&Rpca::new(3) as &dyn Imputer, &Svd::new(3), &Bpca].into_iter().enumerate() {
            let error = hidden.mean_squared_error(&hidden.estimate(imputer, &Context::default()).unwrap()).sqrt();
            // Bayesian PCA fixes the centre at the observed means, which costs it a little with few rows.
            assert!(error < [1e-5, 0.01, 0.05][index], "method {index} at {features} x {samples}: {error}");
        }
    }
}

#[test]
fn hidden_values_find_the_rank() {
    let hidden = three_factors(400, 24, 0.3);
    for imputer in [&Rpca::default() as &dyn Imputer, &Svd::default()] {
        let imputation = imputer.impute(hidden.matrix(), &Context::default()).unwrap();
        assert_eq!(imputation.diagnostics.parameters["components"], 3);
    }
}

#[test]
fn a_sample_with_fewer_values_than_predictors_goes_to_the_fallback() {
    let matrix = Simulation::new(50, 8, 1).complete().unwrap().hiding((2..50).map(|row| (row, 0)).chain([(0, 1)]));
    let imputation = Rpca::new(3).impute(&matrix, &Context::default()).unwrap();
    assert_eq!(imputation.diagnostics.fallbacks[&Cause::TooLittleOverlap], 48);
}

#[test]
fn the_rank_of_a_large_matrix_is_chosen_on_a_million_cells() {
    for (shape, expected) in [((100, 20_000), (100, 10_000)), ((1500, 1500), (1500, 666)), ((30_000, 50), (20_000, 50))]
    {
        let matrix = Matrix::new(shape.0, shape.1, vec![0.0; shape.0 * shape.1]).unwrap();
        assert_eq!(tuning_part(&matrix, &Context::default()).view().shape(), expected);
    }
}

#[test]
fn a_component_made_by_the_starting_fill_alone_is_left_out() {
    let matrix = Matrix::from_rows(&[[1.0, 5.0, 20.0]; 100]).unwrap().hiding([(3, 1), (50, 1)]);
    let values = Rpca::new(1).impute(&matrix, &Context::default()).unwrap().values;
    assert!(values.iter().all(|value| (value - 5.0).abs() < 1e-9), "{values:?}");
}

#[test]
fn a_model_from_a_sample_of_rows_serves_all_rows() {
    let complete = Simulation::new(150_000, 6, 2).complete().unwrap();
    let hidden = Holdout::of_cells(&complete, (0..40_000).step_by(4).map(|row| (row, row % 6)));
    let top = hidden.matrix().select_rows(&Vec::from_iter(0..40_000));
    for imputer in [&Rpca::new(1) as &dyn Imputer, &Bpca] {
        let error = |matrix| hidden.mean_squared_error(&imputer.impute(matrix, &Context::default()).unwrap().values);
        assert!((error(hidden.matrix()) / error(&top) - 1.0).abs() < 0.01);
    }
}

#[test]
fn a_few_high_rows_are_not_lost_in_the_sample() {
    let mut random = Context::default().random("noise");
    let cell = |index| random.random::<f64>() + if index < 2 * 4 { 1000.0 } else { 10.0 };
    let matrix = Matrix::new(400_000, 4, (0..1_600_000).map(cell).collect()).unwrap().hiding([(1, 2)]);
    for imputer in [&Rpca::new(1) as &dyn Imputer, &Bpca] {
        let estimate = imputer.impute(&matrix, &Context::default()).unwrap().values[0];
        assert!((estimate - 1000.0).abs() < 50.0, "{estimate}");
    }
}

#[test]
fn loadings_and_scores_rebuild_a_matrix_of_low_rank() {
    let hidden = three_factors(200, 12, 0.0);
    let matrix = hidden.matrix().filled(hidden.truth());
    let components = genefill_pca::PrincipalComponents::of(&matrix, 5, &Context::default()).unwrap();
    assert_eq!(components.variance_shares.len(), 3);
    assert!((components.variance_shares.iter().sum::<f64>() - 1.0).abs() < 1e-9);
    let rebuilt = linalg::product(components.scores.as_ref(), components.loadings.transpose());
    for (row, column) in (0..200).flat_map(|row| (0..12).map(move |column| (row, column))) {
        assert!((components.centre[column] + rebuilt[(row, column)] - matrix.get(row, column)).abs() < 1e-9);
    }
}
