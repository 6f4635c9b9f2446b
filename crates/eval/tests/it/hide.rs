use genefill_core::{Context, Holdout, Matrix, Moments};
use genefill_eval::{Pattern, add_noise, copy_gaps, residuals};
use genefill_numerics::stats;
use genefill_simulation::Simulation;
use proptest::prelude::*;

fn complete() -> Matrix {
    Simulation::new(1000, 20, 1).complete().unwrap()
}

fn hide(pattern: Pattern, matrix: &Matrix, share: f64, seed: u64) -> Holdout {
    pattern.hide(matrix, share, &mut Context::new(seed).random("test")).unwrap()
}

/// Every third row lacks the first two samples.
fn with_clustered_gaps() -> Matrix {
    complete().hiding((0..1000).step_by(3).flat_map(|row| [(row, 0), (row, 1)]))
}

#[test]
fn each_pattern_hides_the_share_and_follows_the_seed() {
    let matrix = Simulation::new(1000, 20, 1).with_gaps(0.1).unwrap().matrix().clone();
    for (name, pattern) in Pattern::NAMES {
        assert_eq!((name.parse::<Pattern>().unwrap(), pattern.to_string().as_str()), (pattern, name));
        let holdout = hide(pattern, &matrix, 0.15, 1);
        assert!((holdout.cells().len() as f64 / matrix.moments().count as f64 - 0.15).abs() < 0.01, "{name}");
        assert_eq!(holdout.cells(), hide(pattern, &matrix, 0.15, 1).cells());
        assert_ne!(holdout.cells(), hide(pattern, &matrix, 0.15, 2).cells());
    }
}

#[test]
fn rows_and_columns_lose_equal_shares() {
    let by_row = hide(Pattern::PerRow, &complete(), 0.25, 1);
    assert!((0..1000).all(|row| by_row.matrix().gaps().in_row(row).len() == 5));
    assert_eq!(hide(Pattern::PerColumn, &complete(), 0.25, 1).matrix().observed_by_sample(), [750; 20]);
}

#[test]
fn copies_lie_where_the_gaps_do() {
    let original = with_clustered_gaps();
    assert!(hide(Pattern::Copied, &original, 0.02, 1).cells().iter().all(|cell| cell.1 < 2));
    let random = &mut Context::default().random("test");
    let copy = copy_gaps(&complete(), &original, random).unwrap();
    assert_eq!(copy.matrix().observed_by_sample(), original.observed_by_sample());
    assert_ne!(copy.matrix().gaps(), original.gaps());
    assert!(Pattern::Copied.hide(&complete(), 0.1, random).is_err());
}

#[test]
fn low_hides_mostly_low_values() {
    let matrix = complete();
    let median = stats::median(matrix.values().iter().copied());
    let holdout = hide(Pattern::Low, &matrix, 0.2, 1);
    let under = holdout.truth().iter().filter(|&&value| value < median).count();
    assert!((0.8..0.9).contains(&(under as f64 / holdout.truth().len() as f64)));
}

#[test]
fn auto_follows_the_real_gaps() {
    for pattern in [Pattern::Random, Pattern::Low] {
        let gapped = hide(pattern, &complete(), 0.2, 1);
        let Moments { mean, sd, .. } = gapped.matrix().moments();
        let hidden = Moments::of(hide(Pattern::Auto, gapped.matrix(), 0.1, 2).truth());
        assert_eq!(hidden.mean < mean - 0.4 * sd, pattern == Pattern::Low, "{hidden:?}");
    }
}

#[test]
fn noise_has_the_stated_spread_and_leaves_gaps() {
    let matrix = with_clustered_gaps();
    let noisy = add_noise(&matrix, 0.2, &mut Context::default().random("test")).unwrap();
    let noise = stats::Moments::of(&residuals(noisy.values(), matrix.values()));
    assert!(noisy.gaps() == matrix.gaps() && (noise.sd - 0.2).abs() < 0.005 && noise.mean.abs() < 0.005);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::with_cases(200) })]

    #[test]
    fn no_feature_or_sample_is_emptied(
        rows in prop::collection::vec(prop::array::uniform3(prop::option::weighted(0.7, -2..2i8)), 1..8),
        share in 0.0..=1.0f64,
        pattern in 0..Pattern::NAMES.len(),
    ) {
        let rows = Vec::from_iter(rows.iter().map(|row| row.map(|cell| cell.map_or(f64::NAN, f64::from))));
        let matrix = Matrix::from_rows(&rows).unwrap();
        let empty = |matrix: &Matrix| [matrix.row_means(), matrix.column_means()].concat().iter().filter(|mean| mean.is_nan()).count();
        match Pattern::NAMES[pattern].1.hide(&matrix, share, &mut Context::default().random("test")) {
            Ok(holdout) => prop_assert_eq!(empty(holdout.matrix()), empty(&matrix)),
            Err(_) => prop_assert_eq!(Pattern::NAMES[pattern].1, Pattern::Copied),
        }
    }
}
