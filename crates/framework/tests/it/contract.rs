//! What every method promises.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use genefill_core::{Context, Error, Matrix, Monitor};
use genefill_framework::{Job, METHODS, OPTIONS, Options, Scale, method};
use genefill_simulation::Simulation;
use proptest::prelude::*;

use crate::{all_methods, bits, estimators, for_each, plain, rms_difference, run, simulated};

/// Small matrices with ties, any share of gaps, and magnitudes from tiny to huge.
fn matrices() -> impl Strategy<Value = Matrix> {
    (1usize..40, 1usize..12, 0.0..0.9f64, prop::sample::select(vec![1.0, 1.0, 1e-200, 1e-4, 1e5, 1e200]), 0usize..3)
        .prop_flat_map(|(features, samples, share, unit, kind)| {
            let value = (-3.0..3.0f64).prop_map(move |value| unit * [value, value.round(), (3.0 * value).exp()][kind]);
            let cell = prop::option::weighted(1.0 - share.max(0.01), value).prop_map(|value| value.unwrap_or(f64::NAN));
            prop::collection::vec(cell, features * samples)
                .prop_map(move |values| Matrix::new(features, samples, values).unwrap())
        })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), failure_persistence: None, max_shrink_iters: 50, ..ProptestConfig::with_cases(60) })]

    #[test]
    fn every_gap_is_filled_unless_its_feature_or_sample_is_empty(matrix in matrices()) {
        let observed = matrix.observed_by_sample();
        let is_empty = |row: usize| matrix.row(row).iter().all(|value| value.is_nan());
        for name in all_methods() {
            let outcome = run(&Job::new(name), &matrix);
            prop_assert_eq!(outcome.values.len(), matrix.gaps().len());
            for ((row, column), value) in matrix.gaps().cells().zip(&outcome.values) {
                prop_assert_eq!(value.is_finite(), !is_empty(row) && observed[column] > 0, "{} at {}, {}", name, row, column);
            }
            prop_assert_eq!(outcome.summary.empty_features, (0..matrix.features()).filter(|&row| is_empty(row)).count());
        }
    }

    /// The pipeline would repair a wild estimate, so this asks the methods themselves.
    #[test]
    fn on_ordinary_data_no_method_needs_a_repair(features in 60usize..150, samples in 10usize..20, seed: u64) {
        let hidden = Simulation::new(features, samples, seed).with_gaps(0.05).unwrap();
        let moments = hidden.matrix().moments();
        let margin = 0.5 * (moments.max - moments.min);
        for name in estimators() {
            let values = unrepaired(name, hidden.matrix());
            prop_assert_eq!(values.len(), hidden.truth().len(), "{}", name);
            let wild = values.into_iter().find(|value| !(moments.min - margin..=moments.max + margin).contains(value));
            prop_assert_eq!(wild, None, "{}", name);
        }
    }

    #[test]
    fn deviations_and_draws_are_finite_where_estimates_are(matrix in matrices()) {
        let outcome = run(&Job { uncertainty: true, draws: 2, ..Job::default() }, &matrix);
        for (gap, value) in outcome.values.iter().enumerate() {
            prop_assert_eq!(outcome.sd.as_ref().unwrap()[gap] >= 0.0, value.is_finite());
            prop_assert_eq!(outcome.draws[1][gap].is_finite(), value.is_finite());
        }
    }
}

/// A method's own estimates, without the pipeline.
fn unrepaired(name: &str, matrix: &Matrix) -> Vec<f64> {
    method(name).unwrap().imputer(&Options::default()).unwrap().estimate(matrix, &Context::default()).unwrap().values
}

/// A complete matrix never reaches a method, so the nearest case that does has one gap.
#[test]
fn a_matrix_that_is_complete_but_for_one_gap_is_filled() {
    let complete = Simulation::new(200, 10, 1).complete().unwrap();
    for_each(all_methods(), |name| {
        assert_eq!(run(&Job::new(name), &complete).summary.gaps, 0);
        assert!(matches!(unrepaired(name, &complete.hiding([(7, 3)]))[..], [value] if value.is_finite()));
    });
}

#[test]
fn a_method_that_cannot_estimate_a_cell_says_so() {
    // The two features share no sample, so neither can lend to the other.
    let matrix = Matrix::from_rows(&[[1.0, 3.0, f64::NAN, f64::NAN], [f64::NAN, f64::NAN, 7.0, 9.0]]).unwrap();
    for_each(estimators(), |name| {
        let outcome = run(&Job::new(name).on_scale(Scale::None), &matrix);
        match outcome.summary.fallbacks.values().sum::<usize>() {
            0 => assert!(["auto", "row-mean"].contains(&name), "{name} estimated {:?}", outcome.values),
            cells => assert_eq!((cells, &outcome.values[..]), (4, &[1.0, 3.0, 7.0, 9.0][..]), "{name}"),
        }
    });
}

fn with_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(work)
}

#[test]
fn the_thread_count_changes_nothing() {
    for hidden in [simulated(700, 14, 2), simulated(40, 450, 3)] {
        let matrix = hidden.matrix();
        for_each(all_methods(), |name| {
            assert!(bits(&with_threads(1, || plain(name, matrix))) == bits(&with_threads(3, || plain(name, matrix))))
        });
    }
}

/// A method whose tuning saw the hidden values would trust flexible settings that fit noise.
#[test]
fn tuning_finds_no_structure_in_noise() {
    let noise = crate::awkward::noise(300, 16, 4);
    let hidden = genefill_core::Holdout::random(&noise, 0.1, &mut Context::default().random("gaps"));
    for_each(estimators(), |name| {
        let error = hidden.mean_squared_error(&plain(name, hidden.matrix()))
            / hidden.mean_squared_error(&vec![0.0; hidden.truth().len()]);
        // A median regression on a dozen samples is noisy however it is tuned.
        let bound = match name {
            "auto" => 1.05,
            "lad" => 2.0,
            _ => 1.6,
        };
        assert!(error < bound, "{name}: {error}");
    });
    let expected = run(&Job::default(), hidden.matrix()).summary.model().unwrap().expected.nrmse;
    assert!(expected > 0.95, "{expected}");
}

thread_local! {
    static LARGEST_ALLOCATION: Cell<usize> = const { Cell::new(0) };
}

struct Watching;

// SAFETY: every call goes to the system allocator unchanged.
unsafe impl GlobalAlloc for Watching {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        LARGEST_ALLOCATION.set(LARGEST_ALLOCATION.get().max(layout.size()));
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Watching = Watching;

#[test]
fn no_array_holds_all_pairs() {
    // All pairs of the long side would take 36 MB even in single precision. faer's own buffer
    // follows the processor's cache, and is set up by the first product.
    for hidden in
        [Simulation::new(3000, 6, 1), Simulation::new(6, 3000, 1)].map(|simulation| simulation.with_gaps(0.01).unwrap())
    {
        let matrix = hidden.matrix();
        for_each(all_methods(), |name| {
            let largest = with_threads(1, || {
                plain("auto", simulated(200, 30, 1).matrix());
                LARGEST_ALLOCATION.set(0);
                plain(name, matrix);
                LARGEST_ALLOCATION.get()
            });
            assert!(largest < 16 << 20, "{name}: {largest} bytes");
        });
    }
}

/// Cancels after the first report of progress.
#[derive(Default)]
struct Impatient(AtomicUsize);

impl Monitor for Impatient {
    fn progress(&self, _: &str, done: u64, total: u64) {
        assert!(done <= total);
        self.0.fetch_add(1, Ordering::Relaxed);
    }

    fn cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed) > 0
    }
}

#[test]
fn long_work_reports_progress_and_can_be_cancelled() {
    let hidden = simulated(300, 12, 5);
    for_each(estimators().filter(|&name| name != "row-mean"), |name| {
        let context = Context::default().with_monitor(Arc::new(Impatient::default()));
        assert!(matches!(Job::new(name).run(hidden.matrix(), &context), Err(Error::Cancelled)));
    });
}

#[test]
fn a_change_of_units_changes_the_estimates_alike() {
    let hidden = simulated(250, 12, 6);
    // Half of an amount is a fixed step in its logarithm.
    for_each(all_methods().filter(|&name| name != "half-min"), |name| {
        let expected = plain(name, hidden.matrix());
        for factor in [1e-12, 1e-4, 7e3, 1e150] {
            let scaled: Vec<f64> =
                plain(name, &hidden.matrix().map(|value| value * factor)).iter().map(|value| value / factor).collect();
            let difference = rms_difference(&scaled, &expected);
            assert!(difference < 1e-3, "{name} at {factor}: {difference}");
        }
    });
}

#[test]
fn the_list_names_only_options_that_exist() {
    for method in METHODS.iter() {
        assert!(method.options.iter().all(|name| OPTIONS.iter().any(|option| option.name == *name)), "{}", method.name);
        for option in OPTIONS {
            // No option takes this value, and a method that ignored it would not notice.
            let checked = Job::new(method.name).with(option.name, "-1").check();
            assert!(matches!(checked, Err(Error::Setting { .. })), "{} {}", method.name, option.name);
        }
    }
}
