//! The default method where gaps have a cause, and what a user may say about it.

use genefill_core::{Context, Holdout, Matrix};
use genefill_framework::{Assumption, Job, SampleSheet};
use genefill_numerics::stats;
use genefill_simulation::Simulation;

use crate::auto::with_uncertainty;
use crate::awkward::noise;
use crate::{bits, build, coverage, plain, rms_difference, run};

/// Log intensities, with the cells hidden for which `is_gap(matrix, row, column)` holds.
fn censored(features: usize, samples: usize, is_gap: impl Fn(&Matrix, usize, usize) -> bool) -> Holdout {
    let (values, levels) = (Simulation::new(features, samples, 4).complete().unwrap(), noise(features, 1, 4));
    let complete = build(features, samples, |row, column| 20.0 + 2.0 * levels.get(row, 0) + values.get(row, column));
    let is_seen = |&row: &usize| (0..samples).any(|column| !is_gap(&complete, row, column));
    let seen: Vec<usize> = (0..features).filter(is_seen).collect();
    let cells = (0..seen.len()).flat_map(|row| (0..samples).map(move |column| (row, column)));
    Holdout::of_cells(&complete.select_rows(&seen), cells.filter(|&(row, column)| is_gap(&complete, seen[row], column)))
}

fn sheet(column: &str, cells: &[&str]) -> Option<SampleSheet> {
    let names = (0..cells.len()).map(|sample| format!("s{sample}")).collect();
    SampleSheet::new(vec![("sample".into(), names), (column.into(), cells.iter().map(|&cell| cell.into()).collect())])
        .ok()
}

#[test]
fn lost_plexes_of_low_features_are_filled_as_the_other_values_predict() {
    let hidden = censored(1200, 24, |matrix, row, column| stats::mean(matrix.row(row)) < 19.0 && column / 6 == row % 4);
    let error = |name| rms_difference(&plain(name, hidden.matrix()), hidden.truth());
    assert!(error("auto") < error("em"), "{} against {}", error("auto"), error("em"));
}

#[test]
fn estimates_and_draws_lie_beyond_a_hard_limit_and_intervals_cover() {
    for (features, samples) in [(900, 16), (60, 160)] {
        let own_limit =
            |matrix: &Matrix, row: usize| stats::quantile(&stats::sorted(matrix.row(row).iter().copied()), 0.3);
        let under_own = censored(features, samples, |matrix, row, column| {
            row % 2 == 0 && matrix.get(row, column) < own_limit(matrix, row)
        });
        let over_shared = censored(features, samples, |matrix, row, column| matrix.get(row, column) > 22.5);
        for (hidden, side) in [(under_own, 1.0), (over_shared, -1.0)] {
            let outcome = run(&with_uncertainty(3), hidden.matrix());
            let extreme =
                |row: usize| hidden.matrix().row(row).iter().map(|value| side * value).fold(f64::INFINITY, f64::min);
            for values in outcome.draws.iter().chain([&outcome.values]) {
                let beyond =
                    values.iter().zip(hidden.cells()).filter(|(value, cell)| side * *value <= extreme(cell.0)).count();
                assert!(
                    beyond as f64 > 0.97 * values.len() as f64,
                    "{features} features, side {side}: {beyond} of {}",
                    values.len()
                );
            }
            let error = rms_difference(&outcome.values, hidden.truth());
            assert!(error < 0.9 * rms_difference(&plain("em", hidden.matrix()), hidden.truth()));
            assert!(coverage(&outcome, &hidden) > 0.88, "{}", coverage(&outcome, &hidden));
            let expected = outcome.summary.model().unwrap().expected.rmse;
            assert!((0.7..1.8).contains(&(expected / error)), "{expected} against {error}");
        }
    }
}

#[test]
fn blanks_leave_the_cause_open_until_it_is_stated() {
    let hidden = censored(40, 8, |_, row, column| column >= 6 && row % 8 > 0);
    let open = run(&with_uncertainty(0), hidden.matrix());
    assert!(open.summary.model().unwrap().findings.missingness.sentence.contains("--missingness"));
    let low = run(&Job { missingness: Assumption::Low, ..with_uncertainty(2) }, hidden.matrix());
    let least = |column| hidden.matrix().column(column).fold(f64::INFINITY, f64::min);
    for values in low.draws.iter().chain([&low.values]) {
        assert!(values.iter().zip(hidden.cells()).all(|(&value, cell)| value <= least(cell.1) + 1e-9));
    }
}

#[test]
fn groups_never_enter_an_estimate() {
    let hidden = censored(400, 6, |matrix, row, column| matrix.get(row, column) < 18.5);
    let grouped = Job { sample_sheet: sheet("Group", &["a", "a", "a", "b", "b", "b"]), ..Job::default() };
    assert_eq!(bits(&run(&grouped, hidden.matrix()).values), bits(&run(&Job::default(), hidden.matrix()).values));
}

#[test]
fn a_feature_needs_enough_values_in_one_group() {
    const GAP: f64 = f64::NAN;
    let matrix =
        Matrix::from_rows(&[[1.0, 3.0, GAP, GAP], [1.0, GAP, 2.0, GAP], [GAP, GAP, GAP, 5.0], [1.0, 2.0, 3.0, 4.0]])
            .unwrap();
    let job = Job { min_observed: Some(2), ..Job::new("row-mean") };
    let is_filled = |job: &Job| Vec::from_iter(run(job, &matrix).values.iter().map(|value| !value.is_nan()));
    assert_eq!(is_filled(&job), [true, true, true, true, false, false, false]);
    let job = Job { sample_sheet: sheet("group", &["a", "a", "b", "b"]), ..job };
    assert_eq!(is_filled(&job), [true, true, false, false, false, false, false]);
    assert!(Job { min_observed: Some(3), ..job }.run(&matrix, &Context::default()).is_err());
}

#[test]
fn a_detection_limit_is_found_and_removes_most_of_the_bias() {
    let (complete, jitter) = (Simulation::new(1500, 12, 6).complete().unwrap(), noise(1500, 12, 6));
    let cells = (0..1500).flat_map(|row| (0..12).map(move |column| (row, column)));
    let hidden = Holdout::of_cells(
        &complete,
        cells.filter(|&(row, column)| complete.get(row, column) < -0.8 + 0.3 * jitter.get(row, column)),
    );
    let bias = |values: &[f64]| stats::mean(values) - stats::mean(hidden.truth());
    let outcome = run(&Job::default(), hidden.matrix());
    assert!(bias(&outcome.values).abs() < 0.4 * bias(&plain("em", hidden.matrix())));
    let limit = outcome.summary.model().unwrap().findings.missingness.limit.unwrap();
    assert!((limit + 0.8).abs() < 0.2, "{limit}");
}

#[test]
fn a_protein_absent_from_one_group_is_estimated_low() {
    let (jitter, levels) = (noise(1200, 8, 7), noise(1200, 2, 8));
    let truth = |row: usize, column: usize| {
        let change = if row.is_multiple_of(20) && column < 4 { -4.0 } else { 0.0 };
        25.0 + 2.0 * levels.get(row, 0)
            + 0.4 * jitter.get(row, column)
            + change
            + if column < 4 { 0.3 * levels.get(row, 1) } else { 0.0 }
    };
    let matrix = build(1200, 8, |row, column| if truth(row, column) < 22.5 { f64::NAN } else { truth(row, column) });
    let filled = matrix.filled(&Job::default().run(&matrix, &Context::default()).unwrap().values);
    let absent = |&row: &usize| matrix.gaps().in_row(row) == [0, 1, 2, 3] && stats::mean(matrix.row(row)) > 24.0;
    let estimates: Vec<f64> = (0..1200).filter(absent).map(|row| stats::mean(&filled.row(row)[..4])).collect();
    assert!(estimates.len() > 10 && estimates.iter().all(|&estimate| estimate < 23.0), "{estimates:?}");
}

#[test]
fn failed_spots_that_lie_a_little_low_are_no_detection_limit() {
    let (complete, luck) = (Simulation::new(4000, 12, 9).complete().unwrap(), noise(4000, 13, 9));
    let poor = |row: usize| luck.get(row, 12) - 0.6 * stats::mean(complete.row(row)) > 1.3;
    let cells = (0..4000).flat_map(|row| (0..12).map(move |column| (row, column)));
    let hidden = Holdout::of_cells(
        &complete,
        cells.filter(|&(row, column)| luck.get(row, column) > if poor(row) { 0.2 } else { 2.2 }),
    );
    let error = |name| rms_difference(&plain(name, hidden.matrix()), hidden.truth());
    assert!(error("auto") < 1.05 * error("em"), "{} against {}", error("auto"), error("em"));
}

#[test]
fn an_assumption_reaches_only_the_compared_methods_that_model_missingness() {
    let matrix =
        build(40, 6, |row, column| if (row + column) % 9 == 0 { f64::NAN } else { (row * column % 7) as f64 - 3.0 });
    let job = Job { missingness: Assumption::High, ..Job::default() };
    let imputers = job.imputers(&["auto", "row-mean"]).unwrap();
    for ((_, imputer), expected) in imputers.iter().zip([job, Job::new("row-mean")]) {
        assert_eq!(
            bits(&imputer.impute(&matrix, &Context::default()).unwrap().values),
            bits(&run(&expected, &matrix).values)
        );
    }
}
