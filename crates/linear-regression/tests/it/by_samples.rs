use genefill_core::{Cause, Context, Estimates, Imputer, Matrix, Result};
use genefill_linear_regression::{Criterion, LsArray, LsGene, Lsr};

use crate::{gapped, r_squared, regress, run, where_observed};

struct RowMeans;

impl Imputer for RowMeans {
    fn estimate(&self, matrix: &Matrix, _: &Context) -> Result<Estimates> {
        Ok(Estimates::new(matrix.row_mean_estimates(), Cause::Empty))
    }
}

#[test]
fn ls_array_is_a_regression_on_the_observed_samples() {
    let matrix = gapped(1000, 9);
    let mut squares = 0.0;
    let columns = matrix.filled(&run(&LsGene::default(), &matrix)).transposed();
    for ((row, sample), value) in matrix.gaps().cells().zip(run(&LsArray::default(), &matrix)) {
        let observed = (0..9).filter(|&other| !matrix.get(row, other).is_nan());
        let (predictors, at): (Vec<_>, Vec<_>) =
            observed.map(|other| (columns.row(other).to_vec(), matrix.get(row, other))).unzip();
        squares += (value - regress(&predictors, columns.row(sample), 0.0, &at)).powi(2);
    }
    // The covariance carries a small ridge.
    assert!((squares / matrix.gaps().len() as f64).sqrt() < 0.01 * matrix.unit(), "{squares}");
}

#[test]
fn lsr_equals_the_stepwise_selection_of_r() {
    let [small, aic, bic] = ["small", "oracles/step-aic", "oracles/step-bic"].map(|name| {
        let text =
            std::fs::read_to_string(format!("{}/../../fixtures/{name}.tsv", env!("CARGO_MANIFEST_DIR"))).unwrap();
        let row =
            |line: &str| line.split('\t').skip(1).map(|cell| cell.parse().unwrap_or(f64::NAN)).collect::<Vec<_>>();
        Matrix::from_rows(&text.lines().skip(1).map(row).collect::<Vec<_>>()).unwrap()
    });
    assert_ne!(aic, bic);
    for (criterion, expected) in [(Criterion::Aic, aic), (Criterion::Bic, bic)] {
        let values = run(&Lsr { start: Box::new(RowMeans), criterion, max_predictors: 7 }, &small);
        assert!(
            small
                .gaps()
                .cells()
                .zip(values)
                .all(|((row, sample), value)| (value - expected.get(row, sample)).abs() < 1e-9)
        );
    }
}

#[test]
fn lsr_reports_the_models_that_it_used_on_tall_and_wide_matrices() {
    for matrix in [gapped(90, 37), gapped(25, 70), gapped(25, 275)] {
        let imputation =
            Lsr { max_predictors: 4, ..Lsr::new(Box::new(RowMeans)) }.impute(&matrix, &Context::default()).unwrap();
        let (open, columns) = (matrix.transposed(), matrix.filled(&matrix.row_mean_estimates()).transposed());
        for model in imputation.diagnostics.parameters["models"].as_array().unwrap() {
            let index = |number: &serde_json::Value| number.as_u64().unwrap() as usize - 1;
            let (sample, kept) =
                (index(&model["sample"]), Vec::from_iter(model["predictors"].as_array().unwrap().iter().map(index)));
            let known = |other: usize| where_observed(columns.row(other), open.row(sample));
            let strength = |other: usize| r_squared(&known(other), &known(sample));
            // Only the sample itself and three others may beat a predictor.
            assert!(
                kept.iter()
                    .all(|&kept| (0..matrix.samples()).filter(|&other| strength(other) > strength(kept)).count() <= 4)
            );
            assert!(model["p_values"].as_array().unwrap().iter().map(|value| value.as_f64().unwrap()).is_sorted());
            let predictors: Vec<Vec<f64>> = kept.iter().map(|&other| known(other)).collect();
            for row in open.gaps().in_row(sample).iter().map(|&row| row as usize) {
                let at: Vec<f64> = kept.iter().map(|&other| columns.get(other, row)).collect();
                let value = imputation.values[matrix.gaps().position(row, sample).unwrap()];
                assert!((value - regress(&predictors, &known(sample), 0.0, &at)).abs() < 1e-8);
            }
        }
    }
}

#[test]
fn lsr_copies_an_identical_sample() {
    let complete = genefill_simulation::Simulation::new(80, 6, 1).complete().unwrap();
    let twins = complete.select(&Vec::from_iter(0..80), &[0, 0, 0, 1, 2, 3]);
    let values = run(&Lsr::new(Box::new(RowMeans)), &twins.hiding([(7, 0)]));
    assert!((values[0] - twins.get(7, 0)).abs() < 1e-9);
}
