//! The simplex against a general LP solver and quantreg's stored fits.

use genefill_robust_regression::{Design, Error, Fit, Solver};
use microlp::{ComparisonOp, OptimizationDirection, Problem};
use proptest::prelude::*;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

#[derive(Debug, Clone, Copy)]
enum Kind {
    Continuous,
    /// Small whole numbers: many rows are equal, and many lie on the fit.
    Tied,
    /// Whole numbers, with a repeated predictor and one that is 0 wherever there is a response.
    RankDeficient,
    /// Most rows lie exactly on one plane.
    MostlyExact,
}

const KINDS: [Kind; 4] = [Kind::Continuous, Kind::Tied, Kind::RankDeficient, Kind::MostlyExact];

#[derive(Debug, Clone)]
struct Regression {
    rows: Vec<Vec<f64>>,
    response: Vec<f64>,
}

impl Regression {
    fn simulate(kind: Kind, rows: usize, predictors: usize, seed: u64) -> Self {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        let whole = matches!(kind, Kind::Tied | Kind::RankDeficient);
        let mut draw = move || random.random_range(-1.0..1.0f64);
        let one_row = |_| {
            let mut value = || if whole { (2.0 * draw()).round() } else { draw() / (1.1 + draw()) };
            let mut row: Vec<f64> = (0..predictors).map(|index| if index == 0 { 1.0 } else { value() }).collect();
            let (noise, gap) = (value(), draw() > 0.8);
            let noise = if matches!(kind, Kind::MostlyExact) && draw() > -0.6 { 0.0 } else { noise };
            let response = if gap { f64::NAN } else { row.iter().step_by(2).sum::<f64>() + noise };
            if matches!(kind, Kind::RankDeficient) {
                row.extend([row[0] - 2.0 * row[predictors - 1], f64::from(gap)]);
            }
            (row, response)
        };
        let (rows, response) = (0..rows).map(one_row).unzip();
        Self { rows, response }
    }

    fn design(&self) -> Design {
        Design::from_fn(self.rows.len(), self.rows[0].len(), |row, predictor| self.rows[row][predictor]).unwrap()
    }

    fn refit(&self, basis: &[usize]) -> Fit {
        Solver::default().refit(&self.design(), &self.response, basis).unwrap()
    }

    fn observed(&self) -> impl Iterator<Item = (&Vec<f64>, f64)> {
        self.rows.iter().zip(self.response.iter().copied()).filter(|(_, response)| !response.is_nan())
    }

    fn loss(&self, fit: &Fit) -> f64 {
        self.observed().map(|(row, response)| (response - fit.predict(row.iter().copied())).abs()).sum()
    }

    /// The optimum of the linear program, in which each residual is a difference of two costs.
    fn least_loss(&self) -> f64 {
        let mut program = Problem::new(OptimizationDirection::Minimize);
        let mut signed = |cost| [1.0, -1.0].map(|sign| (program.add_var(cost, (0.0, f64::INFINITY)), sign));
        let coefficients: Vec<_> = self.rows[0].iter().map(|_| signed(0.0)).collect();
        let residuals: Vec<_> = self.observed().map(|_| signed(1.0)).collect();
        for ((row, response), residual) in self.observed().zip(residuals) {
            let fit =
                coefficients.iter().zip(row).flat_map(|(parts, value)| parts.map(|(part, sign)| (part, sign * value)));
            program.add_constraint(fit.chain(residual).filter(|term| term.1 != 0.0), ComparisonOp::Eq, response);
        }
        program.solve().unwrap().objective()
    }

    fn assert_optimal(&self, starts: &[&[usize]]) {
        let least = self.least_loss();
        for start in starts {
            let loss = self.loss(&self.refit(start));
            assert!((loss - least).abs() <= 1e-8 * (1.0 + least), "{loss} against {least} from {start:?}");
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::with_cases(1500) })]

    #[test]
    fn small_problems_reach_the_optimum_from_any_start(
        kind in prop::sample::select(&KINDS),
        rows in 1..70usize,
        predictors in 1..20usize,
        seed: u64,
        start in prop::collection::vec(0..80usize, 1..25),
    ) {
        Regression::simulate(kind, rows, predictors, seed).assert_optimal(&[&[], &start]);
    }
}

#[test]
fn working_sets_reach_the_optimum_of_all_rows() {
    for kind in KINDS {
        for (seed, (rows, predictors)) in [(400, 1), (900, 3), (700, 6), (1500, 2), (500, 18)].into_iter().enumerate() {
            Regression::simulate(kind, rows, predictors, seed as u64).assert_optimal(&[&[], &[5, 1, 9, 200, 17, 3]]);
        }
    }
}

#[test]
fn a_restart_takes_few_steps_or_none() {
    let mut regression = Regression::simulate(Kind::Continuous, 2000, 8, 1);
    let cold = regression.refit(&[]);
    assert_eq!(regression.refit(&cold.basis).steps, 0);
    regression.rows.iter_mut().enumerate().for_each(|(index, row)| row[3] += 1e-3 * (index as f64).sin());
    assert!(2 * regression.refit(&cold.basis).steps < regression.refit(&[]).steps);
    regression.assert_optimal(&[&cold.basis]);
}

#[test]
fn units_do_not_matter() {
    let plain = Regression::simulate(Kind::Continuous, 300, 4, 2);
    for factor in [1e-150, 1e150] {
        let mut scaled = plain.clone();
        scaled.rows.iter_mut().for_each(|row| row[2] *= factor);
        scaled.response.iter_mut().for_each(|response| *response *= factor);
        let ratio = scaled.loss(&scaled.refit(&[])) / factor / plain.loss(&plain.refit(&[]));
        assert!((ratio - 1.0).abs() < 1e-12);
    }
}

#[test]
fn an_intercept_alone_is_the_median() {
    let design = Design::from_fn(5, 1, |_, _| 1.0).unwrap();
    let fit = Solver::default().fit(&design, &[9.0, -4.0, 1e12, 2.5, 0.0]).unwrap();
    assert!((fit.coefficients[0] - 2.5).abs() < 1e-12 && fit.basis == [3], "{fit:?}");
}

#[test]
fn empty_problems_give_zeros() {
    let fit = |rows, predictors, response: &[f64]| {
        let design = Design::from_fn(rows, predictors, |_, _| 1.0).unwrap();
        Solver::default().fit(&design, response).unwrap().coefficients
    };
    assert_eq!(fit(0, 2, &[]), [0.0, 0.0]);
    assert_eq!(fit(2, 1, &[f64::NAN; 2]), [0.0]);
    assert_eq!(fit(3, 1, &[0.0; 3]), [0.0]);
    assert!(fit(2, 0, &[1.0, 2.0]).is_empty());
}

#[test]
fn bad_input_is_an_error() {
    assert_eq!(Design::from_fn(2, 1, |_, _| f64::NAN).err(), Some(Error::NotFinite));
    let design = Design::from_fn(2, 1, |_, _| 1.0).unwrap();
    assert_eq!(Solver::default().fit(&design, &[1.0, f64::INFINITY]), Err(Error::NotFinite));
    assert_eq!(Solver::default().fit(&design, &[1.0]), Err(Error::Length { rows: 2, responses: 1 }));
}

#[test]
fn coefficients_equal_those_of_quantreg() {
    let table = |name: &str| -> Vec<Vec<f64>> {
        let text = std::fs::read_to_string(format!("{}/../../fixtures/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap();
        let numbers = |line: &str| line.split('\t').skip(1).map(|cell| cell.parse().unwrap_or(f64::NAN)).collect();
        text.lines().skip(1).map(numbers).collect()
    };
    let (gapped, truth, fits) = (table("expression.tsv"), table("expression.truth.tsv"), table("oracles/lad.tsv"));
    let design =
        Design::from_fn(truth.len(), 9, |row, index| if index == 0 { 1.0 } else { truth[row][7 + index] }).unwrap();
    assert_eq!(fits.len(), 8);
    for (sample, expected) in fits.iter().enumerate() {
        let response: Vec<f64> = gapped.iter().map(|row| row[sample]).collect();
        let fit = Solver::default().fit(&design, &response).unwrap();
        assert!(fit.coefficients.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-9), "{fit:?} {expected:?}");
    }
}
