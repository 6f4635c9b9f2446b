use genefill_core::{Context, Matrix, Result};
use genefill_eval::{ErrorScale, Labelled, Score, Scoring};

use crate::{GAP, assert_close};

fn ids(names: &str) -> Vec<String> {
    names.split(' ').map(str::to_owned).collect()
}

/// Scores an output against three features whose hidden cells are 2, 3 and 6.
fn score(names: &str, rows: &[[f64; 2]], features: &str, samples: &str) -> Result<Score> {
    let truth = Matrix::from_rows(&[[1.0, 2.0], [3.0, 4.0], [GAP, 6.0]])?;
    let (gapped, imputed) = (truth.hiding([(0, 1), (1, 0), (2, 1)]), Matrix::from_rows(rows)?);
    let [names, both, features, samples] = [names, "x y", features, samples].map(ids);
    Scoring {
        imputed: Labelled::new("imputed", &imputed, &features, &samples)?,
        truth: Labelled::new("truth", &truth, &names, &both)?,
        gapped: Labelled::new("gapped", &gapped, &names, &both)?,
        clustering: None,
    }
    .run(ErrorScale::Own, &Context::default())
}

#[test]
fn rows_and_columns_match_by_name() {
    let score = score("a b c", &[[8.0, 0.0], [9.0, 9.0], [4.0, 5.0], [4.0, 1.0]], "c extra b a", "y x").unwrap();
    assert_eq!((score.hidden, score.unfilled, score.unknown, score.changed, score.unlike_truth), (3, 0, 1, 0, 0));
    assert_close(score.accuracy.nrmse, 2.0 / (26.0f64 / 9.0).sqrt());
    assert_close(score.accuracy.bias, 2.0);
}

#[test]
fn dropped_rows_and_changed_cells_are_counted() {
    let score = score("a b c", &[[1.5, 3.0], [GAP, 4.0]], "a b", "x y").unwrap();
    assert_eq!((score.unfilled, score.changed, score.accuracy.rmse), (2, 1, 1.0));
    assert!(score.to_string().contains("Not filled"));
}

#[test]
fn repeated_names_need_the_same_order() {
    let rows = [[1.0, 2.0], [3.0, 4.0], [0.0, 6.0]];
    assert_eq!(score("a a c", &rows, "a a c", "x y").unwrap().accuracy.rmse, 0.0);
    assert!(score("a a c", &rows, "c a a", "x y").unwrap_err().to_string().contains("the feature `a` repeats"));
}

#[test]
fn unrelated_names_are_explained() {
    let message = |features, samples| score("a b c", &[[1.0; 2]; 2], features, samples).unwrap_err().to_string();
    assert!(message("1 2", "x y").contains("share no feature name (the first are `1` and `a`)"));
    assert!(message("x y", "a b").contains("orientation"));
}
