//! The matrix, its statistics, hidden cells and the shared rules, against hand-worked and naive answers.

mod sample_sheet;

use genefill_core::{Cause, Context, Error, Estimates, Holdout, Imputer, Matrix, Result};
use genefill_simulation::Simulation;
use proptest::prelude::*;

const GAP: f64 = f64::NAN;

/// Returns the same estimates whatever it is given.
struct Fixed(Vec<f64>);

impl Imputer for Fixed {
    fn estimate(&self, _: &Matrix, _: &Context) -> Result<Estimates> {
        Ok(Estimates::new(self.0.clone(), Cause::Singular))
    }
}

#[test]
fn missing_and_wild_estimates_get_the_fallback() {
    let matrix = Matrix::from_rows(&[[1.0, GAP, 3.0], [GAP, GAP, GAP], [GAP, 6.0, GAP], [2.0, 4.0, 6.0]]).unwrap();
    let imputation = Fixed(vec![2.5, GAP, 1686.0]).impute(&matrix, &Context::default()).unwrap();
    // Row 2 has mean 6; the samples deviate by -1.5, 0 and 1.5; nothing exceeds the largest value.
    assert_eq!(
        matrix.filled(&imputation.values),
        Matrix::from_rows(&[[1.0, 2.5, 3.0], [GAP; 3], [4.5, 6.0, 6.0], [2.0, 4.0, 6.0]]).unwrap()
    );
    assert_eq!(Vec::from_iter(imputation.diagnostics.fallbacks), [(Cause::Singular, 1), (Cause::OutOfRange, 1)]);
    assert_eq!(imputation.diagnostics.empty_features, 1);
}

#[test]
fn bad_matrices_are_refused() {
    assert!(matches!(Matrix::new(2, 2, vec![1.0]), Err(Error::Shape { .. })));
    assert!(matches!(Matrix::from_rows(&[vec![1.0], vec![]]), Err(Error::Shape { .. })));
    assert!(matches!(
        Matrix::new(2, 2, vec![1.0, 2.0, f64::INFINITY, 0.0]),
        Err(Error::Infinite { feature: 1, sample: 0 })
    ));
}

#[test]
fn the_share_asked_for_is_hidden() {
    let hidden = Simulation::new(2000, 20, 1).with_gaps(0.25).unwrap();
    assert!((hidden.matrix().gap_rate() - 0.25).abs() < 0.01);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::with_cases(100) })]

    #[test]
    fn hidden_cells_are_gaps_and_never_a_last_value(features in 1usize..30, samples in 1usize..20, share in 0.0..=1.0f64, seed: u64) {
        let source = Simulation::new(features, samples, seed).with_gaps(0.3).unwrap().matrix().clone();
        let hidden = Holdout::random(&source, share, &mut Context::new(seed).random("test"));
        prop_assert_eq!(hidden.matrix().gaps().len(), source.gaps().len() + hidden.cells().len());
        prop_assert!(hidden.matrix().observed_by_sample().iter().all(|&count| count > 0));
        prop_assert!(hidden.matrix().row_means().iter().all(|mean| mean.is_finite()));
        let sources: Vec<f64> = hidden.matrix().gaps().cells().map(|(row, column)| source.get(row, column)).collect();
        prop_assert_eq!(hidden.pick(&sources), hidden.truth());
    }

    #[test]
    fn gaps_find_their_way_back_from_the_transpose(features in 1usize..40, samples in 1usize..40, seed: u64) {
        let hidden = Simulation::new(features, samples, seed).with_gaps(0.3).unwrap();
        let swapped: Vec<_> = hidden.matrix().transposed().gaps().cells().map(|(column, row)| (row, column)).collect();
        prop_assert_eq!(hidden.matrix().from_transposed_order(&swapped), hidden.cells());
    }
}

#[test]
fn views_of_any_memory_order_give_the_same_matrix() {
    let matrix = Matrix::from_rows(&[[1.0, GAP, 3.0], [4.0, 5.0, 6.0]]).unwrap();
    let by_column = genefill_core::ndarray::array![[1.0, 4.0], [GAP, 5.0], [3.0, 6.0]];
    assert_eq!(Matrix::try_from(by_column.t()).unwrap(), matrix);
    assert_eq!(Matrix::from_view(matrix.transposed().view().transpose()).unwrap(), matrix);
}

#[test]
fn ids_match_in_any_order_unless_a_shared_one_repeats() {
    let positions = |known: &str, wanted: &str| {
        let [known, wanted] = [known, wanted].map(|ids| Vec::from_iter(ids.split(' ').map(str::to_owned)));
        let labels = |ids| genefill_core::Labels { table: "table", kind: "feature", ids };
        labels(&known).positions_of(&labels(&wanted))
    };
    assert_eq!(positions("a b x x", "b y y a").unwrap(), [Some(1), None, None, Some(0)]);
    assert_eq!(positions("a a", "a a").unwrap(), [Some(0), Some(1)]);
    for (known, wanted) in [("a a b", "b a"), ("b a", "a a b")] {
        assert!(matches!(positions(known, wanted), Err(Error::RepeatedId { id, .. }) if id == "a"));
    }
    assert!(matches!(positions("a", "A"), Err(Error::NoSharedId { .. })));
}
