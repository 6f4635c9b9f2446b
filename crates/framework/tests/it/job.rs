//! The settings that all methods share.

use genefill_core::{Cause, Error, Matrix};
use genefill_framework::{Empty, Job};

use crate::{bits, run};

const GAP: f64 = f64::NAN;

fn matrix() -> Matrix {
    Matrix::from_rows(&[[1.0, 3.0, GAP, GAP], [GAP, GAP, GAP, GAP], [4.0, 6.0, 8.0, GAP], [GAP, 2.0, GAP, GAP]])
        .unwrap()
}

#[test]
fn empty_features_and_samples_stay_go_or_are_filled() {
    let with = |empty| run(&Job { empty, ..Job::new("row-mean") }, &matrix());
    let (kept, dropped, filled) = (with(Empty::Keep), with(Empty::Drop), with(Empty::Fill));
    assert_eq!(bits(&kept.values), bits(&[2.0, GAP, GAP, GAP, GAP, GAP, GAP, 2.0, 2.0, GAP]));
    assert_eq!((kept.summary.filled, kept.dropped_features.len(), kept.summary.empty_samples), (3, 0, 1));
    assert_eq!((dropped.dropped_features, dropped.dropped_samples), (vec![1], vec![3]));
    // The mean of all cells is 4; the samples deviate from their features' means by -1.5, 1/3, 2 and 0.
    assert_eq!(filled.values[1..6], [2.0, 2.5, 4.0 + 1.0 / 3.0, 6.0, 4.0]);
    assert_eq!(filled.summary.fallbacks[&Cause::Empty], 7);
}

#[test]
fn sparse_features_are_left_alone() {
    let outcome = run(&Job { max_missing: Some(0.5), ..Job::new("row-mean") }, &matrix());
    assert_eq!((outcome.values[0], outcome.summary.filled, outcome.summary.sparse_features), (2.0, 1, 2));
}

#[test]
fn wrong_settings_are_named() {
    let wrong = [
        ("method", Job::new("nearest")),
        ("neighbors", Job::new("em").with("neighbors", 3)),
        ("uncertainty", Job { uncertainty: true, ..Job::new("knn") }),
        ("draws", Job { draws: 2, ..Job::new("knn") }),
        ("max-missing", Job { max_missing: Some(50.0), ..Job::default() }),
    ];
    for (expected, job) in wrong {
        assert!(matches!(job.check(), Err(Error::Setting { name, .. }) if name == expected));
    }
}

#[test]
fn filled_empty_features_have_the_spread_of_the_values() {
    // No other cell is a gap, so no model is fitted.
    let matrix =
        crate::awkward::noise(500, 4, 1).map(|value| 20.0 + 2.0 * value).hiding((0..4).map(|column| (9, column)));
    let outcome = run(&Job { empty: Empty::Fill, uncertainty: true, draws: 200, ..Job::default() }, &matrix);
    assert!(outcome.sd.unwrap().iter().all(|sd| (sd - 2.0).abs() < 0.1));
    assert!((genefill_numerics::stats::Moments::of(&outcome.draws.concat()).sd - 2.0).abs() < 0.2);
}
