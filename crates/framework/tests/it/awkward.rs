//! Matrices that break other tools.

use genefill_core::{Context, Holdout, Matrix};
use genefill_framework::Job;
use genefill_simulation::Simulation;
use rand::RngExt;

use crate::{all_methods, build, estimators, for_each, plain, rms_difference, run, simulated};

const GAP: f64 = f64::NAN;

/// Independent standard normal values.
pub fn noise(features: usize, samples: usize, seed: u64) -> Matrix {
    let mut random = Context::new(seed).random("noise");
    Matrix::new(features, samples, (0..features * samples).map(|_| random.sample(rand_distr::StandardNormal)).collect())
        .unwrap()
}

fn assert_all_near(name: &str, values: &[f64], expected: f64, tolerance: f64) {
    assert!(
        !values.is_empty() && values.iter().all(|value| (value - expected).abs() <= tolerance),
        "{name}: {:?}",
        &values[..values.len().min(8)]
    );
}

#[test]
fn a_row_of_mostly_gaps_is_filled_near_its_values() {
    let matrix = noise(300, 10, 1).map(|value| 10.0 + 0.3 * value).hiding((2..10).map(|column| (7, column)));
    for_each(estimators(), |name| assert_all_near(name, &run(&Job::new(name), &matrix).values, 10.0, 1.5));
}

#[test]
fn a_gap_in_one_of_a_few_high_rows_is_filled_high() {
    let noise = noise(2000, 8, 2);
    for high_rows in [4, 30, 80] {
        let matrix = build(2000, 8, |row, column| noise.get(row, column) + if row < high_rows { 1000.0 } else { 10.0 })
            .hiding([(1, 3)]);
        for_each(estimators(), |name| assert_all_near(name, &run(&Job::new(name), &matrix).values, 1000.0, 50.0));
    }
}

#[test]
fn identical_rows_give_their_value() {
    let matrix =
        build(3000, 6, |row, column| if row % 50 == 0 && column == 2 { GAP } else { 1.0 + (column * column) as f64 });
    for_each(estimators().filter(|&name| name != "row-mean"), |name| {
        assert_all_near(name, &plain(name, &matrix), 5.0, 0.01)
    });
}

#[test]
fn a_constant_matrix_gives_its_value() {
    for value in [0.0, 4.5] {
        let matrix = build(200, 6, |row, column| if row % 7 == column { GAP } else { value });
        for_each(estimators(), |name| assert_all_near(name, &run(&Job::new(name), &matrix).values, value, 1e-6));
    }
}

#[test]
fn constant_rows_give_their_value() {
    let matrix = build(400, 8, |row, column| if row == 100 && column == 3 { GAP } else { (row / 20) as f64 });
    for_each(estimators(), |name| assert_all_near(name, &plain(name, &matrix), 5.0, 0.05));
}

#[test]
fn a_constant_sample_gives_its_value() {
    let complete = Simulation::new(400, 8, 1).complete().unwrap();
    let matrix = build(400, 8, |row, column| {
        if column > 0 {
            complete.get(row, column)
        } else if row % 40 == 0 {
            GAP
        } else {
            2.0
        }
    });
    // The others regress each feature on similar features, and do not model a sample.
    let by_sample = ["auto", "em", "knn", "sknn", "rpca", "bpca", "svd", "lsr"];
    for_each(by_sample.into_iter(), |name| assert_all_near(name, &plain(name, &matrix), 2.0, 0.1));
}

#[test]
fn a_copy_of_a_sample_gives_its_values() {
    let complete = Simulation::new(400, 8, 1).complete().unwrap();
    let hidden = Holdout::of_cells(
        &build(400, 8, |row, column| complete.get(row, column.max(1))),
        (0..400).step_by(40).map(|row| (row, 0)),
    );
    for_each(["auto", "em", "bpca", "lsr", "ls-array"].into_iter(), |name| {
        let error = rms_difference(&plain(name, hidden.matrix()), hidden.truth());
        assert!(error < 0.05, "{name}: {error}");
    });
}

#[test]
fn a_row_with_one_value_gets_modest_estimates_and_wide_deviations() {
    let hidden = simulated(500, 6, 3).matrix().map(|value| value / 10.0);
    let matrix = build(500, 6, |row, column| {
        if row > 0 {
            hidden.get(row, column)
        } else if column == 0 {
            0.05
        } else {
            GAP
        }
    });
    for_each(estimators(), |name| assert_all_near(name, &plain(name, &matrix)[..5], 0.0, 0.3));
    let sd = run(&Job { uncertainty: true, ..Job::default() }, &matrix).sd.unwrap();
    assert!(genefill_numerics::stats::mean(&sd[..5]) > 1.15 * genefill_numerics::stats::median(sd.iter().copied()));
}

fn assert_beats_row_means(name: &str, hidden: &Holdout, factor: f64) {
    let ratio = rms_difference(&plain(name, hidden.matrix()), hidden.truth())
        / rms_difference(&hidden.matrix().row_mean_estimates(), hidden.truth());
    assert!(ratio < factor, "{name}: {ratio}");
}

#[test]
fn no_complete_row_is_needed() {
    let complete = Simulation::new(600, 16, 4).complete().unwrap();
    let hidden = Holdout::of_cells(&complete, (0..600).flat_map(|row| [(row, row % 16), (row, row / 16 % 16)]));
    for_each(estimators().filter(|&name| name != "row-mean"), |name| assert_beats_row_means(name, &hidden, 0.85));
}

#[test]
fn donors_are_chosen_for_each_gap() {
    // The 40 nearest rows all lack the sample; the next ones have 5 there.
    let matrix = build(300, 8, |row, column| match (row, column) {
        (..40, 0) => GAP,
        (..80, 0) => 5.0,
        (..80, _) => 5.0 + 0.1 * column as f64 + 0.001 * row as f64,
        _ => -5.0 + ((row * column) % 7) as f64,
    });
    for_each(["knn", "sknn", "npra", "ls-gene", "auto"].into_iter(), |name| {
        assert_all_near(name, &plain(name, &matrix), 5.0, 0.5)
    });
}

#[test]
fn local_least_squares_has_no_spike_near_the_number_of_samples() {
    let hidden = simulated(500, 12, 5);
    let error =
        |k: usize| rms_difference(&run(&Job::new("lls").with("neighbors", k), hidden.matrix()).values, hidden.truth());
    assert!((8..15).all(|k| error(k) < 1.3 * error(4).max(error(40))));
}

#[test]
fn one_wild_cell_spoils_no_other_row() {
    let hidden = simulated(800, 12, 6);
    let clean = hidden.matrix().map(|value| value + 10.0);
    let truth: Vec<f64> = hidden.truth().iter().map(|value| value + 10.0).collect();
    let others = clean.gaps().span(1..800);
    let column = clean.row(0).iter().position(|value| !value.is_nan()).unwrap();
    for_each(estimators(), |name| {
        let error = |matrix: &Matrix| rms_difference(&plain(name, matrix)[others.clone()], &truth[others.clone()]);
        let bound = if name == "auto" { 1.01 } else { 1.03 } * error(&clean);
        for factor in [0.1, 10.0, 1e4, -1e9] {
            let wild =
                build(800, 12, |row, at| clean.get(row, at) * if (row, at) == (0, column) { factor } else { 1.0 });
            assert!(error(&wild) < bound, "{name} at {factor}: {} against {bound}", error(&wild));
        }
    });
}

#[test]
fn whole_groups_may_be_missing_from_every_feature() {
    let levels = noise(600, 1, 1);
    let effects = noise(600, 4, 2);
    let jitter = noise(600, 12, 3);
    let complete = build(600, 12, |row, column| {
        25.0 + 2.0 * levels.get(row, 0) + 0.3 * (effects.get(row, column / 3) + jitter.get(row, column))
    });
    for groups in [2, 3, 4] {
        let size = 12 / groups;
        let lost = (0..600).flat_map(|row| (0..size).map(move |index| (row, row % groups * size + index)));
        let hidden = Holdout::of_cells(&complete, lost);
        for_each(estimators(), |name| assert_beats_row_means(name, &hidden, 1.5));
    }
}

#[test]
fn the_order_of_the_rows_does_not_matter() {
    let hidden = simulated(500, 12, 7);
    let backwards: Vec<usize> = (0..500).rev().collect();
    let reversed = hidden.matrix().select_rows(&backwards);
    for_each(estimators(), |name| {
        let (straight, restored) =
            (plain(name, hidden.matrix()), reversed.filled(&plain(name, &reversed)).select_rows(&backwards));
        let restored: Vec<f64> = hidden.cells().iter().map(|&(row, column)| restored.get(row, column)).collect();
        if ["knn", "npra", "ls-gene", "ls-array", "em", "bpca", "row-mean"].contains(&name) {
            assert!(rms_difference(&straight, &restored) < 1e-4, "{name}");
        }
        // The rest hide seeded cells or take rows in turn.
        let ratio = rms_difference(&restored, hidden.truth()) / rms_difference(&straight, hidden.truth());
        assert!((0.88..1.12).contains(&ratio), "{name}: {ratio}");
    });
}

#[test]
fn far_more_samples_than_features_are_no_obstacle() {
    for hidden in [simulated(60, 100, 8), simulated(60, 600, 8)] {
        for_each(estimators().filter(|&name| name != "row-mean"), |name| assert_beats_row_means(name, &hidden, 0.85));
    }
}

#[test]
fn one_row_one_sample_and_no_cell_are_no_crash() {
    let row = Matrix::from_rows(&[[1.0, GAP, 3.0]]).unwrap();
    for matrix in [
        row.transposed(),
        row,
        Matrix::new(0, 0, Vec::new()).unwrap(),
        Matrix::new(0, 3, Vec::new()).unwrap(),
        build(2, 2, |_, _| GAP),
    ] {
        for_each(all_methods(), |name| assert_eq!(run(&Job::new(name), &matrix).summary.filled, 0));
    }
}
