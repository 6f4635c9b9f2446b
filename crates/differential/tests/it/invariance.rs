//! Results depend on no order, seed or thread count, and not materially on one cell or feature.

use genefill_differential::{Change, Context, Findings, Matrix, Test};
use proptest::prelude::*;

use crate::create_sheet;
use crate::simulation::{lose_low_values, simulate_study};

const FEATURE_COUNT: usize = 600;
const GROUPS: [&str; 12] = ["a", "a", "a", "a", "b", "b", "b", "b", "c", "c", "c", "c"];

fn simulate_three_groups(seed: u64) -> Matrix {
    let get_change = |row: usize, sample: usize| {
        f64::from(row.is_multiple_of(6) && GROUPS[sample] == "b") * 3.0 * (row as f64).cos()
    };
    simulate_study(seed, (FEATURE_COUNT, GROUPS.len()), get_change, lose_low_values)
}

/// The default test of the `columns` of `matrix`.
fn run_columns(matrix: &Matrix, columns: &[usize], baseline: &str, seed: u64) -> Findings {
    let groups = Vec::from_iter(columns.iter().map(|&column| GROUPS[column])).join(" ");
    let matrix = matrix.select(&Vec::from_iter(0..matrix.features()), columns);
    let test = Test { baseline: Some(baseline.into()), ..Test::default() };
    test.run(&matrix, &create_sheet(&[("group", &groups)]), &Context::new(seed)).unwrap()
}

fn get_changes(findings: &Findings, name: &str) -> Vec<Option<Change>> {
    let contrast = findings.contrasts.iter().find(|contrast| contrast.name == name).unwrap();
    contrast.changes.iter().map(|change| change.ok()).collect()
}

fn list_all_columns() -> Vec<usize> {
    (0..GROUPS.len()).collect()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 12, rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn order_baseline_and_seed_change_nothing(
        seed in 0..1000u64,
        rows in Just(Vec::from_iter(0..FEATURE_COUNT)).prop_shuffle(),
        columns in Just(list_all_columns()).prop_shuffle(),
    ) {
        let matrix = simulate_three_groups(seed);
        let expected = get_changes(&run_columns(&matrix, &list_all_columns(), "a", 1), "b vs a");
        let actual = get_changes(&run_columns(&matrix.select_rows(&rows), &columns, "b", seed), "a vs b");
        for (&row, actual) in rows.iter().zip(actual) {
            prop_assert_eq!(expected[row].is_some(), actual.is_some());
            if let Some((expected, actual)) = expected[row].zip(actual) {
                let differences = [
                    expected.log2_fold_change + actual.log2_fold_change,
                    expected.ci_low + actual.ci_high,
                    expected.p_value - actual.p_value,
                ];
                prop_assert!(differences.iter().all(|difference| difference.abs() < 1e-3), "{expected:?} {actual:?}");
            }
        }
    }

    #[test]
    fn one_cell_or_feature_hardly_changes_the_others(
        seed in 0..1000u64,
        columns in prop_oneof![(0..12usize).prop_map(|column| column..column + 1), Just(0..12), Just(3..6)],
        value in prop::sample::select(vec![-999.0, 0.0, 250.0, 1e5, f64::NAN]),
    ) {
        let matrix = simulate_three_groups(seed);
        let mut values = matrix.values().to_vec();
        columns.for_each(|column| values[column] = value * (1.0 + 0.01 * column as f64));
        let corrupted = Matrix::new(FEATURE_COUNT, GROUPS.len(), values).unwrap();
        let [expected, actual] = [matrix, corrupted].map(|matrix| get_changes(&run_columns(&matrix, &list_all_columns(), "a", 1), "b vs a"));
        for (expected, actual) in expected.into_iter().zip(actual).skip(1).filter_map(|(expected, actual)| expected.zip(actual)) {
            let shift = (expected.log2_fold_change - actual.log2_fold_change).abs() / (expected.ci_high - expected.ci_low);
            let log_p_change = (expected.p_value.ln() - actual.p_value.ln()).abs() / (2.0 - expected.p_value.ln());
            prop_assert!(shift < 0.05 && log_p_change < 0.25, "{expected:?} {actual:?}");
        }
    }
}

#[test]
fn threads_change_nothing() {
    let matrix = simulate_three_groups(1);
    let run_on = |thread_count| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(thread_count).build().unwrap();
        pool.install(|| run_columns(&matrix, &list_all_columns(), "a", 1).contrasts)
    };
    assert_eq!(run_on(1), run_on(3));
}
