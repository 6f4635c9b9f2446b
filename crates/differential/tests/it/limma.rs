//! On a complete matrix with a pooled variance, the results are those that `fixtures/oracles/limma.R` stored.

use genefill_differential::{Context, Matrix, Test, Variance};

use crate::{create_sheet, create_test};

#[test]
fn complete_pooled_results_are_limmas() {
    let text =
        std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../../fixtures/oracles/limma.tsv")).unwrap();
    let rows: Vec<Vec<f64>> =
        text.lines().skip(1).map(|line| line.split('\t').map(|cell| cell.parse().unwrap()).collect()).collect();
    let matrix = Matrix::new(rows.len(), 12, rows.iter().flat_map(|row| &row[..12]).copied().collect()).unwrap();
    let two = create_sheet(&[
        ("group", "a a a a a a b b b b b b"),
        ("pair", "1 2 3 4 5 6 1 2 3 4 5 6"),
        ("age", "31 45 52 38 61 47 55 36 68 49 58 41"),
    ]);
    let three = create_sheet(&[("group", "a a a a b b b b c c c c")]);
    let designs = [(&two, &[][..]), (&three, &[]), (&two, &["pair"]), (&two, &["age"])];
    for (index, (sheet, adjust)) in designs.into_iter().enumerate() {
        let findings = Test { variance: Variance::Pooled, ..create_test(adjust) }
            .run(&matrix, sheet, &Context::default())
            .unwrap();
        for (row, change) in rows.iter().zip(&findings.contrasts.last().unwrap().changes) {
            let change = change.unwrap();
            let found = [change.log2_fold_change, change.ci_low, change.p_value, change.q_value];
            for (found, expected) in found.into_iter().zip(&row[12 + 4 * index..]) {
                assert!(
                    (found - expected).abs() <= 1e-6 * expected.abs() + 1e-13,
                    "design {index}: {found} for {expected}"
                );
            }
        }
    }
}
