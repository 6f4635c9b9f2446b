//! Input scales, outliers, flagged rows and normalisation, as a test sees them.

use std::assert_matches;

use genefill_differential::{
    Context, Error, Findings, InputScale, Matrix, Metadata, Normalization, Result, Test, Untested,
};

use crate::simulation::simulate_study;
use crate::{count_discoveries, create_sheet};

/// Log2 intensities in which the first feature rises by 3, and the others by `get_change`.
fn simulate_log2(get_change: impl Fn(usize) -> f64) -> Matrix {
    simulate_study(
        1,
        (400, 8),
        |row, sample| f64::from(sample >= 4) * if row == 0 { 3.0 } else { get_change(row) },
        |_, _, _| 0.0,
    )
}

fn run_with(test: &Test, matrix: &Matrix, declared_scale: Option<InputScale>) -> Result<Findings> {
    let ids = (0..matrix.features()).map(|row| if row == 7 { "REV__p7".to_owned() } else { format!("p{row}") });
    let metadata = Metadata { feature_columns: &[("id".to_owned(), ids.collect())], declared_scale };
    test.run_with_metadata(matrix, &create_sheet(&[("group", "a a a a b b b b")]), &metadata, &Context::default())
}

fn get_first_change(findings: Result<Findings>) -> f64 {
    findings.unwrap().contrasts[0].changes[0].unwrap().log2_fold_change
}

#[test]
fn every_scale_gives_the_log2_fold_change() {
    let log2 = simulate_log2(|_| 0.0);
    let expected = get_first_change(run_with(&Test::default(), &log2, None));
    let ratios = log2.rows().flat_map(|row| row.iter().map(|value| (value - row[0].midpoint(row[1])).exp2()));
    let ratios = Matrix::new(400, 8, ratios.collect()).unwrap();
    let blank_subtracted = log2.map(|value| if value < 18.0 { -5e4 } else { value.exp2() });
    for (matrix, input_scale, declared_scale) in [
        (log2.map(f64::exp2), None, None),
        (blank_subtracted, None, None),
        (ratios.map(|ratio| 100.0 * ratio), None, None),
        (ratios.clone(), None, Some(InputScale::Linear)),
        (ratios.clone(), Some(InputScale::Linear), None),
        (log2.map(|value| value.exp2().log10()), Some(InputScale::Log10), None),
        (log2.map(|value| value.exp2().ln()), None, Some(InputScale::Ln)),
        (log2.map(|value| 50.0 - value), None, Some(InputScale::Ct)),
        // Perseus keeps the name `LFQ intensity` for logarithms.
        (log2.clone(), None, Some(InputScale::Linear)),
    ] {
        let actual = get_first_change(run_with(&Test { input_scale, ..Test::default() }, &matrix, declared_scale));
        assert!((actual - expected).abs() < 0.03, "{input_scale:?} {declared_scale:?}: {actual} for {expected}");
    }
    let cycles = log2.map(|value| if value < 19.5 { f64::NAN } else { 50.0 - value });
    for ambiguous in [ratios, cycles] {
        assert_matches!(run_with(&Test::default(), &ambiguous, None), Err(Error::Setting { name, .. }) if name == "input-scale");
    }
}

#[test]
fn a_difference_of_proportions_is_named_in_the_notes() {
    let findings = run_with(&Test::default(), &simulate_log2(|_| 0.0).map(|value| value / 32.0), None).unwrap();
    let columns = findings.columns(&[]);
    assert!(format!("{:?}", columns.last().unwrap()).contains("not a log2 fold change"));
}

#[test]
fn counts_are_refused_and_if_stated_linear_depth_is_no_change() {
    let log2 = simulate_study(
        1,
        (2000, 8),
        |row, sample| if row % 2 == 1 { -30.0 } else { -f64::from(sample >= 4) },
        |_, _, _| 0.0,
    );
    let counts = log2.map(|value| (value - 16.0).exp2().round());
    assert_matches!(run_with(&Test::default(), &counts, None), Err(Error::RawCounts));
    let findings = run_with(&Test { input_scale: Some(InputScale::Linear), ..Test::default() }, &counts, None).unwrap();
    assert!((findings.summary.shifts[0].shift - findings.summary.shifts[7].shift - 1.0).abs() < 0.1);
    assert_eq!(findings.contrasts[0].changes[1], Err(Untested::Constant));
    assert!(count_discoveries(&findings) <= 1);
}

#[test]
fn an_outlier_is_named_and_a_decoy_is_not_tested() {
    let mut values = simulate_log2(|_| 0.0).into_values();
    values[3 * 8 + 2] = -999.0;
    let matrix = Matrix::new(400, 8, values).unwrap();
    let findings = run_with(&Test::default(), &matrix, None).unwrap();
    let [outlier] = &findings.summary.outliers[..] else { panic!("{:?}", findings.summary.outliers) };
    assert_eq!(
        (outlier.feature.as_deref(), outlier.sample.as_deref(), outlier.value),
        (Some("p3"), Some("s2"), -999.0)
    );
    assert_eq!(findings.contrasts[0].changes[7], Err(Untested::Flagged));
    assert!(
        run_with(&Test { keep_flagged: true, ..Test::default() }, &matrix, None).unwrap().contrasts[0].changes[7]
            .is_ok()
    );
}

#[test]
fn one_sided_changes_move_the_median_but_not_the_mode_or_reference_features() {
    let matrix = simulate_log2(|row| if row % 5 < 2 { 1.5 } else { 0.0 });
    let compute_bias = |test: Test| {
        let shifts = run_with(&test, &matrix, None).unwrap().summary.shifts;
        shifts[4..].iter().map(|shift| shift.shift).sum::<f64>() / 2.0
    };
    assert!(compute_bias(Test { normalize: Normalization::Median, ..Test::default() }) > 0.25);
    assert!(compute_bias(Test::default()).abs() < 0.06);
    let normalize_on = (0..20).map(|index| format!("p{}", 5 * index + 3)).collect();
    assert!(compute_bias(Test { normalize_on, ..Test::default() }).abs() < 0.15);
    let unknown = run_with(&Test { normalize_on: vec!["GAPDH".into()], ..Test::default() }, &matrix, None);
    assert!(unknown.unwrap_err().to_string().contains("`GAPDH`"));
}

#[test]
fn many_sentinels_are_missing_values() {
    let cells = || (9..400 * 8).step_by(31).map(|cell| (cell / 8, cell % 8));
    let matrix = simulate_log2(|_| 0.0).hiding(cells());
    let expected = run_with(&Test::default(), &matrix, None).unwrap();
    for code in [-999.0, 9999.0] {
        let actual = run_with(&Test::default(), &matrix.filled(&vec![code; cells().count()]), None).unwrap();
        assert!(actual.contrasts == expected.contrasts, "{code}");
    }
}

#[test]
fn one_change_among_three_features_does_not_move_the_mode() {
    let matrix = simulate_log2(|_| 0.0).select_rows(&[0, 1, 2]);
    assert!((get_first_change(run_with(&Test::default(), &matrix, None)) - 3.0).abs() < 0.5);
}
