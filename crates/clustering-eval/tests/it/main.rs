//! PAM against R's and a naive search, k-means on planted clusters, and MNHD by hand.

use genefill_clustering_eval::{Algorithm, MOST_EXACT_FEATURES, Reference, k_means, mnhd, pam};
use genefill_core::{Context, Matrix};
use genefill_simulation::Simulation;
use proptest::prelude::*;

fn fixture(path: &str) -> String {
    std::fs::read_to_string(format!("{}/../../fixtures/{path}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn cost(matrix: &Matrix, medoids: &[usize]) -> f64 {
    let distance = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| (a - b).powi(2)).sum::<f64>().sqrt();
    matrix.rows().map(|row| medoids.iter().map(|&m| distance(row, matrix.row(m))).fold(f64::MAX, f64::min)).sum()
}

/// Three groups far apart, with each row's group.
fn planted(features: usize) -> (Matrix, Vec<usize>) {
    let noise = Simulation::new(features, 4, 3).complete().unwrap();
    let rows =
        noise.rows().enumerate().map(|(row, values)| values.iter().map(|v| v + 50.0 * (row % 3) as f64).collect());
    (Matrix::from_rows(&rows.collect::<Vec<Vec<f64>>>()).unwrap(), (0..features).map(|row| row % 3).collect())
}

#[test]
fn pam_finds_the_medoids_of_r() {
    let text = fixture("expression.truth.tsv");
    let rows = text.lines().skip(1).map(|line| line.split('\t').skip(1).map(|cell| cell.parse().unwrap()).collect());
    let matrix = Matrix::from_rows(&rows.collect::<Vec<Vec<f64>>>()).unwrap();
    let oracle: Vec<serde_json::Value> = serde_json::from_str(&fixture("oracles/pam.json")).unwrap();
    let found = pam(&matrix, &Vec::from_iter(2..=11), &Context::default()).unwrap();
    assert_eq!(found.len(), oracle.len());
    for (mut found, expected) in found.into_iter().zip(oracle) {
        found.medoids.sort_unstable();
        assert_eq!(serde_json::json!(found.medoids), expected["medoids"]);
        assert!((found.cost / expected["cost"].as_f64().unwrap() - 1.0).abs() < 1e-9);
    }
}

#[test]
fn planted_groups_are_found_exactly_by_sampling_and_by_k_means() {
    let context = Context::default();
    for features in [2500, MOST_EXACT_FEATURES + 1] {
        let (matrix, groups) = planted(features);
        let found = &pam(&matrix, &[3], &context).unwrap()[0];
        assert_eq!(mnhd(&groups, &found.labels), 0.0);
        assert!((found.cost / cost(&matrix, &found.medoids) - 1.0).abs() < 1e-9);
        assert_eq!(mnhd(&groups, &k_means(&matrix, 3, &context).unwrap()), 0.0);
    }
}

#[test]
fn units_do_not_change_the_clusters() {
    let (matrix, context) = (Simulation::new(150, 6, 1).complete().unwrap(), Context::default());
    for algorithm in [Algorithm::Pam, Algorithm::KMeans] {
        let reference = Reference::new(&matrix, algorithm, &context).unwrap();
        for factor in [1e-200, 1e200] {
            assert_eq!(reference.distances(&matrix.map(|value| value * factor), &context).unwrap(), [0.0; 10]);
        }
    }
}

#[test]
fn identical_rows_make_one_cluster() {
    let (matrix, context) = (Matrix::from_rows(&[[1.0, 2.0]; 6]).unwrap(), Context::default());
    for algorithm in [Algorithm::Pam, Algorithm::KMeans] {
        assert_eq!(
            Reference::new(&matrix, algorithm, &context).unwrap().distances(&matrix, &context).unwrap(),
            [0.0; 4]
        );
    }
}

#[test]
fn gaps_and_impossible_counts_are_refused() {
    let context = Context::default();
    assert!(pam(&Matrix::from_rows(&[[1.0], [f64::NAN]]).unwrap(), &[1], &context).is_err());
    let matrix = Matrix::from_rows(&[[1.0], [2.0]]).unwrap();
    assert!(pam(&matrix, &[3], &context).is_err() && k_means(&matrix, 0, &context).is_err());
}

#[test]
fn mnhd_by_hand() {
    // {a b c} meets {a b}: 1/5. {d e} meets {c d e}: 1/5.
    assert!((mnhd(&[0, 0, 0, 1, 1], &[7, 7, 4, 4, 4]) - 0.2).abs() < 1e-15);
    // Both halves meet the one cluster of four: 2/6.
    assert!((mnhd(&[0, 0, 1, 1], &[0, 0, 0, 0]) - 1.0 / 3.0).abs() < 1e-15);
    assert_eq!(mnhd(&[0, 1, 2], &[2, 0, 1]), 0.0);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::with_cases(100) })]

    #[test]
    fn no_swap_improves_pam(rows in prop::collection::vec(prop::array::uniform2(0..6i8), 5..25), count in 1..=5usize) {
        let matrix = Matrix::from_rows(&Vec::from_iter(rows.iter().map(|row| row.map(f64::from)))).unwrap();
        let found = pam(&matrix, &[count], &Context::default()).unwrap().remove(0);
        for (slot, candidate) in (0..count).flat_map(|slot| (0..rows.len()).map(move |candidate| (slot, candidate))) {
            let mut swapped = found.medoids.clone();
            swapped[slot] = candidate;
            prop_assert!(cost(&matrix, &swapped) > found.cost - 1e-5);
        }
    }
}
