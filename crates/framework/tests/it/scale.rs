//! Scale handling.

use genefill_core::{Context, Error, Matrix};
use genefill_framework::{Job, Scale, Transform};

use crate::{all_methods, for_each, plain, rms_difference, run, simulated};

fn chosen(matrix: &Matrix) -> Transform {
    Transform::choose(Scale::Auto, matrix).unwrap()
}

#[test]
fn the_values_decide_the_scale() {
    let logs = simulated(400, 10, 1).matrix().clone();
    let log = Transform::Log { offset: 0.0, proportion: false };
    assert_eq!(chosen(&logs), Transform::None);
    assert_eq!(chosen(&logs.map(|value| value + 20.0)), Transform::NonNegative);
    assert_eq!(chosen(&logs.map(|value| (value + 20.0).exp2())), log);
    assert_eq!(chosen(&logs.map(f64::exp)), log);
    assert_eq!(chosen(&logs.map(|value| 1.0 / (1.0 + (2.0 - value).exp()))), Transform::Proportion);
    assert_eq!(chosen(&logs.map(|value| (value - 12.0).exp())), Transform::Log { offset: 0.0, proportion: true });
    assert!(matches!(chosen(&logs.map(|value| (2.0 * value + 2.0).exp().floor())), Transform::Log { offset: 1.0, .. }));
}

#[test]
fn intensities_are_imputed_as_their_logarithms() {
    let logs = simulated(300, 10, 2).matrix().map(|value| value + 12.0);
    for_each(all_methods().filter(|name| !["zero", "row-mean", "half-min"].contains(name)), |name| {
        let back: Vec<f64> = run(&Job::new(name), &logs.map(f64::exp)).values.iter().map(|value| value.ln()).collect();
        assert!(rms_difference(&back, &plain(name, &logs)) < 1e-3, "{name}");
    });
}

#[test]
fn zero_and_the_row_mean_are_as_named() {
    let matrix = simulated(300, 10, 2).matrix().map(|value| (value + 12.0).exp());
    assert!(run(&Job::new("zero"), &matrix).values.iter().all(|&value| value == 0.0));
    assert!(rms_difference(&run(&Job::new("row-mean"), &matrix).values, &matrix.row_mean_estimates()) < 1e-6);
}

#[test]
fn proportions_and_counts_stay_within_bounds() {
    let logs = simulated(300, 10, 3).matrix().clone();
    let (shares, counts) =
        (logs.map(|value| 1.0 / (1.0 + (-6.0 * value).exp())), logs.map(|value| (2.0 * value).exp().floor()));
    for_each(all_methods(), |name| {
        assert!(run(&Job::new(name), &shares).values.iter().all(|value| (0.0..=1.0).contains(value)));
        assert!(run(&Job::new(name), &counts).values.iter().all(|&value| value >= 0.0));
    });
}

#[test]
fn deviations_are_on_the_scale_of_the_file() {
    let logs = simulated(300, 10, 4).matrix().map(|value| value + 12.0);
    let job = Job { uncertainty: true, ..Job::default() };
    let (logged, unlogged) = (run(&job, &logs), run(&job, &logs.map(f64::exp)));
    for ((sd, value), log_sd) in unlogged.sd.unwrap().iter().zip(&unlogged.values).zip(logged.sd.unwrap()) {
        assert!(log_sd > 0.5 || (0.99..1.3).contains(&(sd / value / log_sd)));
    }
}

#[test]
fn a_scale_that_cannot_apply_is_refused() {
    for scale in [Scale::Log, Scale::Proportion] {
        let outcome = Job::default().on_scale(scale).run(simulated(20, 5, 1).matrix(), &Context::default());
        assert!(matches!(outcome, Err(Error::OutsideScale { .. })));
    }
}

#[test]
fn a_stray_negative_does_not_decide_the_scale() {
    let hidden = simulated(300, 10, 5);
    let clean = hidden.matrix().map(|value| (value + 26.0).exp2());
    let column = clean.row(0).iter().position(|value| !value.is_nan()).unwrap();
    let stray = crate::build(300, 10, |row, at| if (row, at) == (0, column) { -1.0 } else { clean.get(row, at) });
    assert_eq!(chosen(&stray), chosen(&clean));
    let error = |matrix| {
        let logs: Vec<f64> = run(&Job::default(), matrix).values.iter().map(|value| value.log2() - 26.0).collect();
        rms_difference(&logs, hidden.truth())
    };
    assert!(error(&stray) < 1.05 * error(&clean));
}

#[test]
fn the_expected_error_is_in_the_units_of_the_file() {
    let hidden = simulated(1500, 12, 6);
    let scales: [fn(f64) -> f64; 3] = [|value| 1e9 * value, |value| 1e-9 * value, |value| (26.0 + 0.6 * value).exp2()];
    for to_file in scales {
        let outcome = run(&Job::default(), &hidden.matrix().map(to_file));
        let error = rms_difference(&outcome.values, &Vec::from_iter(hidden.truth().iter().copied().map(to_file)));
        let ratio = outcome.summary.model().unwrap().expected.rmse / error;
        assert!((0.75..1.35).contains(&ratio), "{ratio}");
    }
}

#[test]
fn estimates_that_are_moved_to_a_bound_are_counted() {
    let shares = simulated(300, 10, 3).matrix().map(|value| 1.0 / (1.0 + (-6.0 * value).exp()));
    let outside = plain("em", &shares).iter().filter(|value| !(0.0..=1.0).contains(*value)).count();
    assert!(outside > 0);
    assert_eq!(run(&Job::new("em"), &shares).summary.clamped, outside);
}
