//! The accuracy and the uncertainty of the default method.

use genefill_core::{Context, Holdout};
use genefill_framework::Job;
use genefill_numerics::stats;

use crate::awkward::noise;
use crate::{build, coverage, estimators, plain, rms_difference, run, simulated};

pub fn with_uncertainty(draws: usize) -> Job {
    Job { uncertainty: true, draws, ..Job::default() }
}

#[test]
fn no_other_method_is_more_accurate() {
    for hidden in [simulated(1500, 16, 1), simulated(80, 120, 2), simulated(450, 420, 3), simulated(410, 2500, 3)] {
        let error = |name| rms_difference(&plain(name, hidden.matrix()), hidden.truth());
        let own = error("auto");
        let quick =
            |name: &&str| hidden.matrix().values().len() < 100_000 || ["em", "knn", "svd", "ls-gene"].contains(name);
        for name in estimators().filter(quick) {
            assert!(own <= 1.01 * error(name), "{own} against {} of {name}", error(name));
        }
    }
}

#[test]
fn intervals_cover_95_percent_and_the_expected_error_is_met() {
    let hidden = simulated(2500, 16, 4);
    let outcome = run(&with_uncertainty(0), hidden.matrix());
    let covered = coverage(&outcome, &hidden);
    assert!((0.93..0.97).contains(&covered), "{covered}");
    let model = outcome.summary.model().unwrap();
    let ratio = model.expected.rmse / rms_difference(&outcome.values, hidden.truth());
    assert!((0.9..1.15).contains(&ratio), "{ratio}");
    assert!(model.findings.missingness.dependence.is_none());
}

#[test]
fn draws_scatter_by_the_deviation_and_leave_the_estimates_alone() {
    for hidden in [simulated(300, 10, 5), simulated(420, 410, 5), simulated(60, 70, 5), simulated(20, 300, 5)] {
        let outcome = run(&with_uncertainty(10), hidden.matrix());
        assert_eq!(outcome.values, plain("auto", hidden.matrix()));
        let (values, sd) = (&outcome.values, outcome.sd.unwrap());
        let standard: Vec<f64> = outcome
            .draws
            .iter()
            .flat_map(|draw| (0..draw.len()).map(|gap| (draw[gap] - values[gap]) / sd[gap]))
            .collect();
        let moments = stats::Moments::of(&standard);
        assert!(moments.mean.abs() < 0.06 && (moments.sd - 1.0).abs() < 0.03, "{moments:?}");
    }
}

#[test]
fn features_on_different_scales_are_each_estimated_on_their_own() {
    let jitter = noise(40, 25, 1);
    let unit = |row: usize| 10f64.powf((row % 5) as f64 - 2.0);
    let complete = build(40, 25, |row, column| unit(row) * (row as f64 - 5.0 + jitter.get(row, column)));
    let hidden = Holdout::random(&complete, 0.1, &mut Context::default().random("gaps"));
    let error = |name| {
        let standard = |values: &[f64]| {
            Vec::from_iter(values.iter().zip(hidden.cells()).map(|(value, cell)| value / unit(cell.0)))
        };
        rms_difference(&standard(&plain(name, hidden.matrix())), &standard(hidden.truth()))
    };
    assert!(error("auto") < 1.1 * error("row-mean"), "{} against {}", error("auto"), error("row-mean"));
}

#[test]
fn copies_of_features_do_not_narrow_the_intervals() {
    for (features, samples) in [(400, 16), (30, 200)] {
        let once = simulated(features, samples, 2);
        let complete = once.matrix().filled(once.truth());
        let twice =
            build(2 * features, samples, |row, column| complete.get(row % features, column) + (row / features) as f64);
        let hidden = Holdout::of_cells(
            &twice,
            once.cells().iter().flat_map(|&(row, column)| [(row, column), (row + features, column)]),
        );
        let covered = coverage(&run(&with_uncertainty(0), hidden.matrix()), &hidden);
        assert!(covered > 0.9, "{covered}");
    }
}

#[test]
fn percentages_stay_under_100_and_each_moved_estimate_is_counted() {
    let matrix = simulated(300, 10, 3).matrix().map(|value| 100.0 / (1.0 + (-4.0 * value).exp()));
    let outcome = run(&Job::default(), &matrix);
    assert!(outcome.values.iter().all(|value| (0.0..=100.0).contains(value)));
    let at_a_bound = outcome.values.iter().filter(|value| [0.0, 100.0].contains(value)).count();
    assert!(at_a_bound > 0 && at_a_bound == outcome.summary.clamped);
}
