//! Simulated studies with missing values, whose true changes are known.

use genefill_differential::{Assumption, Change, Context, Matrix, SampleSheet, Test, Untested};

use crate::simulation::{draw_normal, lose_low_values, simulate_study};
use crate::{compute_rejection_rate, count_discoveries, create_sheet, run_test};

const SHAPE: (usize, usize) = (4000, 10);

fn create_two_groups() -> SampleSheet {
    create_sheet(&[("group", "a a a a a b b b b b")])
}

fn simulate_two_groups(
    get_change: impl Fn(usize) -> f64,
    get_missing_probability: impl Fn(usize, usize, f64) -> f64,
) -> Matrix {
    simulate_study(1, SHAPE, |row, sample| get_change(row) * f64::from(sample >= 5), get_missing_probability)
}

/// The rows that have both a missing value and a test.
fn test_incomplete_rows(matrix: &Matrix, adjust: &[&str], sheet: &SampleSheet) -> Vec<(usize, Change)> {
    let changes = run_test(matrix, sheet, adjust).unwrap().contrasts.remove(0).changes;
    let incomplete = changes.into_iter().enumerate().filter(|(row, _)| !matrix.gaps().in_row(*row).is_empty());
    incomplete.filter_map(|(row, change)| Some((row, change.ok()?))).collect()
}

fn compute_fraction<T>(items: &[T], predicate: impl Fn(&T) -> bool) -> f64 {
    items.iter().filter(|item| predicate(item)).count() as f64 / items.len() as f64
}

#[test]
fn intervals_cover_changes_in_both_directions() {
    let get_change = |row: usize| if row.is_multiple_of(4) { 2.0 * (row as f64).cos() } else { 0.0 };
    let matrices = [
        simulate_two_groups(get_change, lose_low_values),
        simulate_two_groups(get_change, |_, _, value| f64::from(value < 20.5)),
        simulate_two_groups(get_change, |_, _, _| 0.15),
    ];
    let coverages = matrices.map(|matrix| {
        let tested = test_incomplete_rows(&matrix, &[], &create_two_groups());
        compute_fraction(&tested, |(row, change)| (change.ci_low..=change.ci_high).contains(&get_change(*row)))
    });
    assert!(coverages.iter().all(|coverage| (0.9..0.97).contains(coverage)), "{coverages:?}");
}

#[test]
fn unchanged_incomplete_features_keep_the_level_of_the_test() {
    let paired = create_sheet(&[("group", "a a a a a b b b b b"), ("pair", "1 2 3 4 5 1 2 3 4 5")]);
    for adjust in [&[][..], &["pair"]] {
        let tested = test_incomplete_rows(&simulate_two_groups(|_| 0.0, lose_low_values), adjust, &paired);
        let rate = compute_fraction(&tested, |(_, change)| change.p_value < 0.01);
        assert!(rate < 0.02, "{adjust:?}: {rate}");
    }
}

#[test]
fn a_few_absent_features_are_found_against_many_that_rise() {
    let get_change = |row: usize| if row < 5 { -15.0 } else { f64::from(row.is_multiple_of(5)) };
    let tested = test_incomplete_rows(&simulate_two_groups(get_change, lose_low_values), &[], &create_two_groups());
    for (row, change) in &tested[..5] {
        assert!(*row < 5 && change.log2_fold_change < -1.0 && change.q_value < 0.01, "{change:?}");
    }
}

#[test]
fn an_absent_group_is_evidence_even_where_other_values_are_missing_at_random() {
    let matrix = simulate_two_groups(|_| 0.0, |row, sample, _| if row < 5 && sample >= 5 { 1.0 } else { 0.01 });
    let change = run_test(&matrix, &create_two_groups(), &[]).unwrap().contrasts[0].changes[0].unwrap();
    assert!(change.ci_high < 0.0 && change.q_value < 0.05, "{change:?}");

    let test = Test { missingness: Assumption::Random, ..Test::default() };
    let stated = test.run(&matrix, &create_two_groups(), &Context::default()).unwrap();
    assert_eq!(stated.contrasts[0].changes[0], Err(Untested::EmptyGroup));
}

#[test]
fn a_feature_seen_once_is_no_discovery_among_many_groups() {
    let is_sporadic = |row: usize| row.is_multiple_of(5);
    let get_missing_probability = |row: usize, sample: usize, value| {
        if is_sporadic(row) { f64::from(sample != row / 5 % 15) } else { lose_low_values(row, sample, value) }
    };
    let matrix = simulate_study(1, (1000, 15), |_, _| 0.0, get_missing_probability);
    let findings = run_test(&matrix, &create_sheet(&[("group", "a a a b b b c c c d d d e e e")]), &[]).unwrap();
    let sporadic = findings.contrasts.iter().flat_map(|contrast| contrast.changes.iter().step_by(5)).flatten();
    let min_p_value = sporadic.map(|change| change.p_value).reduce(f64::min).unwrap();
    assert!(min_p_value > 0.05, "{min_p_value}");
}

#[test]
fn a_lost_plex_is_no_evidence() {
    let sheet = create_sheet(&[("group", "a a a a a b b b b b"), ("batch", "1 1 1 2 2 2 3 3 3 3")]);
    let is_lost = |row: usize, sample: usize| (row.is_multiple_of(10) && sample >= 6) || (row == 1 && sample >= 3);
    let matrix = simulate_two_groups(
        |_| 0.0,
        |row, sample, value| if is_lost(row, sample) { 1.0 } else { lose_low_values(row, sample, value) },
    );
    let mut tested = test_incomplete_rows(&matrix, &[], &sheet);
    assert!(tested.iter().all(|(row, _)| *row != 1));
    tested.retain(|(row, _)| row.is_multiple_of(10));
    assert!(compute_fraction(&tested, |(_, change)| change.p_value < 0.01) < 0.025);
    assert!((compute_fraction(&tested, |(_, change)| change.log2_fold_change < 0.0) - 0.5).abs() < 0.1);
}

#[test]
fn merged_studies_are_found_without_a_batch_column_even_across_stronger_structure() {
    // Each group has four fifths of its samples from one study, and half of the features are on or off by genotype.
    let get_study = |sample: usize| (sample / 20 + usize::from(sample.is_multiple_of(5))) % 2;
    let get_missing_probability = |row: usize, sample: usize, value| match row % 14 {
        study @ (0 | 1) if study == get_study(sample) => 1.0,
        7.. if draw_normal(row % 3, sample) > 0.0 => 0.9,
        _ => lose_low_values(row, sample, value),
    };
    let matrix = simulate_study(1, (1500, 40), |_, _| 0.0, get_missing_probability);
    let groups = [["a"; 20], ["b"; 20]].concat().join(" ");
    let findings = run_test(&matrix, &create_sheet(&[("group", &groups)]), &[]).unwrap();
    let first_study: Vec<String> =
        (0..40).filter(|&sample| get_study(sample) == 0).map(|sample| format!("s{sample}")).collect();
    assert!(findings.summary.inferred_batches.contains(&first_study));
    assert!(count_discoveries(&findings) <= 1 && compute_rejection_rate(&findings, 0) < 0.02);
}

#[test]
fn groups_that_are_plexes_are_named_as_confounded() {
    let matrix = simulate_two_groups(|_| 0.0, |row, sample, _| f64::from(row % 20 == sample / 5));
    let findings = run_test(&matrix, &create_two_groups(), &[]).unwrap();
    assert_eq!(findings.summary.confounded_contrasts, ["b vs a"]);
    assert_eq!(findings.contrasts[0].changes[0], Err(Untested::EmptyGroup));
    assert!(count_discoveries(&findings) <= 1);
}
