//! The routines against hand-worked cases and their definitions.

use genefill_numerics::linalg::{self, Cholesky, Mat};
use genefill_numerics::{Lanes, Real, SmallCholesky, regression, stats};
use proptest::prelude::*;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

const GAP: f64 = f64::NAN;

fn uniform(rows: usize, columns: usize, seed: u64) -> Mat<f64> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    Mat::from_fn(rows, columns, |_, _| random.random_range(-1.0..1.0))
}

#[test]
fn summaries_match_hand_worked_values() {
    for unit in [1.0, 1e300, 1e-300] {
        let moments = stats::Moments::of(&[2.0, 4.0, GAP, 4.0, 4.0, 5.0, 5.0, 7.0, 9.0].map(|value| value * unit));
        assert_eq!(moments.count, 8);
        assert!((moments.mean / unit - 5.0).abs() < 1e-12 && (moments.sd / unit - 2.0).abs() < 1e-12);
    }
    assert_eq!(stats::median([4.0, GAP, 1.0, 2.0, 9.0]), 3.0);
    assert_eq!(stats::quantile(&[1.0, 2.0, 4.0], 0.75), 3.0);
}

#[test]
fn products_and_factors_match_their_definitions() {
    for (rows, columns) in [(5, 3), (3000, 60), (40, 600)] {
        let matrix = uniform(rows, columns, 1);
        let gram = linalg::gram(matrix.as_ref());
        let product = linalg::product(matrix.transpose(), matrix.as_ref());
        for (a, b) in [(0, 0), (1, columns - 1), (columns - 1, columns / 2)] {
            let naive: f64 = (0..rows).map(|row| matrix[(row, a)] * matrix[(row, b)]).sum();
            assert!((gram[(a, b)] - naive).abs() < 1e-8 && (product[(a, b)] - naive).abs() < 1e-8);
        }
    }
    let square = linalg::view(&[2.0, 1.0, 1.0, 2.0], 2);
    let eigen = linalg::symmetric_eigen(square).unwrap();
    assert!((eigen.values[0] - 3.0).abs() < 1e-12 && (eigen.vectors[(0, 0)] - eigen.vectors[(1, 0)]).abs() < 1e-12);
    let factor = Cholesky::new(square).unwrap();
    assert!((factor.inverse()[(0, 1)] + 1.0 / 3.0).abs() < 1e-12);
    assert!((factor.log_determinant() - 3f64.ln()).abs() < 1e-12);
    assert!(Cholesky::new(linalg::view(&[1.0, 2.0, 2.0, 1.0], 2)).is_none());
}

#[test]
fn a_ridge_pulls_toward_the_prior() {
    // (Σ w x t + penalty · prior) / (Σ w x² + penalty) = (3 + 2·2·4 + 3·5) / (1 + 2·4 + 3).
    let design = regression::design([[1.0], [2.0]].into_iter());
    let ridge = regression::Ridge { design: &design, weights: &[1.0, 2.0], prior: &[5.0], penalty: 3.0 };
    let (coefficients, errors) = ridge.fit_leaving_one_out(&[3.0, 4.0]);
    assert!((coefficients[0] - 34.0 / 12.0).abs() < 1e-12);
    // Without the first case the coefficient is 31 / 11, and without the second 18 / 4.
    assert!((errors[0] - (31.0 / 11.0 - 3.0)).abs() < 1e-12 && (errors[1] - 5.0).abs() < 1e-12);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::with_cases(60) })]

    #[test]
    fn the_small_solver_agrees_with_faer(size in 1usize..60, seed: u64) {
        let square = linalg::gram(uniform(3 * size + 5, size, seed).as_ref());
        let factor = Cholesky::new(square.as_ref()).unwrap();
        let inverse = factor.inverse();
        let mut single = SmallCholesky::default();
        single.factor(size, |a, b| square[(a, b)]);
        let mut lanes = SmallCholesky::default();
        lanes.factor(size, |a, b| Lanes::splat(square[(a, b)]));
        let mut last: Vec<f64> = (0..size).map(|index| f64::from(index + 1 == size)).collect();
        single.solve(&mut last);
        prop_assert!((0..size).all(|index| (last[index] - inverse[(index, size - 1)]).abs() < 1e-9));
        let mut variances = vec![0.0; size];
        single.variances(&mut variances);
        prop_assert!((0..size).all(|index| (variances[index] - inverse[(index, index)]).abs() < 1e-9));
        for (cell, (single, lanes)) in single.covariance().iter().zip(lanes.covariance()).enumerate() {
            let expected = inverse[(cell / size, cell % size)];
            prop_assert!((single - expected).abs() < 1e-9 && (f64::from(lanes.0[5]) - expected).abs() < 1e-3);
        }
        prop_assert!((f64::from(lanes.log_determinant().0[0]) - factor.log_determinant()).abs() < 1e-2);
    }
}
