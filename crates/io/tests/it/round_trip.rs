//! Random tables in each format: what is read is what was saved, and only the gaps change.

use genefill_core::Matrix;
use genefill_io::OutputFormat;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::{GAP, read, text, written};

/// A row's id, its description, and its cells in quarters, which print exactly.
type Row = (String, String, Vec<Option<i32>>);

/// How a format surrounds the table.
#[derive(Debug, Clone, Copy)]
struct Style {
    separator: &'static str,
    /// ROWS and SAMPLES stand for the sizes.
    above: &'static str,
    names: [&'static str; 2],
    /// N stands for the sample's number.
    sample: &'static str,
    /// The description of every row, where the format has a number there.
    description: Option<&'static str>,
    gap: &'static str,
    below: &'static str,
}

const TSV: Style =
    Style { separator: "\t", above: "", names: ["id", "about"], sample: "sN", description: None, gap: "NA", below: "" };

const STYLES: [Style; 13] = [
    TSV,
    Style { separator: ",", gap: "", ..TSV },
    Style { separator: ";", above: "A title\n\n", gap: "#N/A", ..TSV },
    Style { separator: " ", ..TSV },
    Style { above: "#1.2\nROWS\tSAMPLES\n", gap: "", ..TSV },
    Style { above: "#1.3\nROWS\tSAMPLES\t1\t0\n", description: Some("12"), gap: "NaN", ..TSV },
    Style { names: ["YORF", "GWEIGHT"], description: Some("1"), gap: "", ..TSV },
    Style {
        above: "!Series_title\t\"x\"\n!series_matrix_table_begin\n",
        names: ["ID_REF", ""],
        gap: "null",
        below: "!series_matrix_table_end\n",
        ..TSV
    },
    Style { names: ["Protein IDs", "Score"], sample: "LFQ intensity N", description: Some("3.5"), gap: "0", ..TSV },
    Style { names: ["Protein.Group", "N.Proteotypic.Sequences"], description: Some("4"), gap: "", ..TSV },
    Style {
        names: ["Protein", "Protein Probability"],
        sample: "sN Intensity",
        description: Some("0.9"),
        gap: "0.0",
        ..TSV
    },
    Style {
        names: ["PG.ProteinGroups", "PG.Cscore"],
        sample: "[N] run.PG.Quantity",
        description: Some("1.5"),
        gap: "Filtered",
        ..TSV
    },
    Style { names: ["GID", "YORF\tGWEIGHT"], description: Some("YAA001W\t1"), gap: "", ..TSV },
];

fn value(quarters: i32) -> f64 {
    f64::from(quarters) / 4.0
}

/// The file, with `estimate` in every gap if there is one.
fn save(style: Style, rows: &[Row], line_end: &str, estimate: Option<&str>) -> String {
    let samples = rows[0].2.len();
    let quote = |text: &str| format!("\"{}\"", text.replace('"', "\"\""));
    let described = !style.names[1].is_empty();
    let names = style.names.iter().filter(|name| !name.is_empty()).map(ToString::to_string);
    let mut lines =
        vec![names.chain((1..=samples).map(|n| style.sample.replace('N', &n.to_string()))).collect::<Vec<_>>()];
    for (id, description, cells) in rows {
        let description = described.then(|| style.description.map_or_else(|| quote(description), str::to_owned));
        let cell = |cell: &Option<i32>| {
            cell.map_or(estimate.unwrap_or(style.gap).to_owned(), |cell| format!("{:.3}", value(cell)))
        };
        lines.push([quote(id)].into_iter().chain(description).chain(cells.iter().map(cell)).collect());
    }
    let table: String = lines.iter().map(|fields| fields.join(style.separator) + line_end).collect();
    style.above.replace("ROWS", &rows.len().to_string()).replace("SAMPLES", &samples.to_string()) + &table + style.below
}

fn rows() -> impl Strategy<Value = Vec<Row>> {
    let words = || {
        let letters = prop::sample::select("abé,;\"' \t\n=<".chars().collect::<Vec<_>>());
        prop::collection::vec(letters, 0..8).prop_map(|letters| format!("g{}x", String::from_iter(letters)))
    };
    let cell = || prop::option::weighted(0.7, prop_oneof![-4000..0, 1..4000]);
    let table = (1..6usize).prop_flat_map(move |samples| {
        prop::collection::vec((words(), words(), prop::collection::vec(cell(), samples)), 1..12)
    });
    table.prop_filter("a table has a value", |rows| rows.iter().any(|row| row.2.iter().any(Option::is_some)))
}

fn matrix_of(rows: &[Row], gap: f64) -> Matrix {
    Matrix::from_rows(
        &rows.iter().map(|row| row.2.iter().map(|cell| cell.map_or(gap, value)).collect()).collect::<Vec<Vec<_>>>(),
    )
    .unwrap()
}

fn config(cases: u32) -> ProptestConfig {
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() }
}

proptest! {
    #![proptest_config(config(1500))]

    #[test]
    fn text_changes_only_in_its_gaps(rows in rows(), style in prop::sample::select(&STYLES[..]), crlf: bool) {
        let line_end = if crlf { "\r\n" } else { "\n" };
        let mut rows = rows;
        if style.gap.starts_with('0') {
            // Among negative values, 0 is no gap.
            rows.iter_mut().flat_map(|row| row.2.iter_mut().flatten()).for_each(|cell| *cell = cell.abs());
        }
        let table = read(save(style, &rows, line_end, None));
        prop_assert_eq!(table.matrix(), &matrix_of(&rows, GAP));
        let estimates = vec![0.125; table.matrix().gaps().len()];
        prop_assert_eq!(text(&table.fill(&estimates).unwrap(), OutputFormat::Same), save(style, &rows, line_end, Some("0.125")));
    }
}

proptest! {
    #![proptest_config(config(150))]

    #[test]
    fn binary_formats_change_only_in_their_gaps(
        rows in rows(),
        format in prop::sample::select(&[OutputFormat::Xlsx, OutputFormat::Parquet, OutputFormat::Arrow][..]),
    ) {
        let source = read(save(TSV, &rows, "\n", None));
        let gaps = source.matrix().gaps().len();
        let table = read(written(&source.fill(&vec![GAP; gaps]).unwrap(), format));
        prop_assert_eq!(table.matrix(), &matrix_of(&rows, GAP));
        let filled = read(written(&table.fill(&vec![1.0 / 3.0; gaps]).unwrap(), OutputFormat::Same));
        prop_assert_eq!(filled.matrix(), &matrix_of(&rows, 1.0 / 3.0));
        prop_assert_eq!(filled.feature_ids(), rows.iter().map(|row| row.0.clone()).collect::<Vec<_>>());
    }
}
