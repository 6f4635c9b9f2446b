use genefill_core::{Cause, Context, Error, Estimates, Imputer, Matrix, Result};
use genefill_eval::{Algorithm, Comparison, ErrorScale, Ranking};
use genefill_simulation::Simulation;

use crate::assert_close;

/// Knows the truth, and changes it.
struct Oracle(Matrix, fn(f64) -> f64);

impl Imputer for Oracle {
    fn estimate(&self, matrix: &Matrix, _: &Context) -> Result<Estimates> {
        Ok(Estimates::new(matrix.gaps().cells().map(|(r, c)| self.1(self.0.get(r, c))).collect(), Cause::NoDonor))
    }

    fn extrapolates(&self) -> bool {
        true
    }
}

struct Failing(fn() -> Error);

impl Imputer for Failing {
    fn estimate(&self, _: &Matrix, _: &Context) -> Result<Estimates> {
        Err(self.0())
    }
}

fn named(name: &str, imputer: impl Imputer + 'static) -> (String, Box<dyn Imputer>) {
    (name.to_owned(), Box::new(imputer))
}

fn run(comparison: &Comparison, matrix: &Matrix, methods: &[(String, Box<dyn Imputer>)]) -> Result<Ranking> {
    comparison.run(matrix, methods, ErrorScale::Own, &Context::default())
}

#[test]
fn methods_are_ranked_and_a_failure_is_a_row() {
    let simulation = Simulation::new(200, 10, 1);
    let truth = simulation.complete().unwrap();
    let methods = [
        named("broken", Failing(|| Error::Unsuitable("too wide".into()))),
        named("high", Oracle(truth.clone(), |value| value + 2.0)),
        named("exact", Oracle(truth, |value| value)),
    ];
    let comparison =
        Comparison { rates: vec![20.0, 10.0, 20.0], clustering: Some(Algorithm::Pam), ..Comparison::default() };
    let ranking = run(&comparison, simulation.with_gaps(0.1).unwrap().matrix(), &methods).unwrap();
    assert_eq!(Vec::from_iter(ranking.by_rate().map(|rows| rows[0].rate)), [10.0, 20.0]);
    let [exact, high, broken] = &ranking.rows[..3] else { unreachable!() };
    assert_eq!((exact.method.as_str(), exact.rank, exact.nrmse, exact.mnhd), ("exact", Some(1), 0.0, 0.0));
    assert_close(high.rmse, 2.0);
    assert_close(high.bias, 2.0);
    assert!(high.p_value < 1e-9 && high.bias_p_value < 1e-9 && high.nrmse_sd > 0.0 && high.mnhd > 0.0);
    assert_eq!((broken.rank, broken.error.as_deref()), (None, Some("too wide")));
    ranking.details[1].r_squared.iter().for_each(|&r_squared| assert_close(r_squared, 1.0));
    assert!(ranking.to_string().contains("broken failed: too wide"));
    assert!(serde_json::to_value(&ranking).unwrap()["rows"][2]["nrmse"].is_null());
}

#[test]
fn intensities_are_measured_on_the_log_scale() {
    let truth = Simulation::new(200, 10, 1).complete().unwrap().map(f64::exp);
    let methods =
        [named("zero", Oracle(truth.clone(), |_| 0.0)), named("double", Oracle(truth.clone(), |value| 2.0 * value))];
    let ranking =
        Comparison::default().run(&truth, &methods, ErrorScale::Log2 { offset: 0.0 }, &Context::default()).unwrap();
    assert_close(ranking.rows[0].rmse, 1.0);
    assert!(ranking.rows[1].method == "zero" && ranking.rows[1].rmse < 20.0);
}

#[test]
fn cancelling_ends_the_run() {
    let matrix = Simulation::new(50, 10, 1).complete().unwrap();
    assert!(matches!(
        run(&Comparison::default(), &matrix, &[named("a", Failing(|| Error::Cancelled))]),
        Err(Error::Cancelled)
    ));
}

#[test]
fn wrong_settings_and_tiny_matrices_are_refused() {
    let matrix = Matrix::from_rows(&[[1.0, 2.0], [3.0, 4.0]]).unwrap();
    let methods = [named("exact", Oracle(matrix.clone(), |value| value))];
    for wrong in [
        Comparison { rates: vec![0.1], ..Comparison::default() },
        Comparison { repeats: Some(0), ..Comparison::default() },
    ] {
        assert!(matches!(run(&wrong, &matrix, &methods), Err(Error::Setting { .. })));
    }
    assert!(matches!(run(&Comparison::default(), &matrix, &methods), Err(Error::Unsuitable(_))));
}
