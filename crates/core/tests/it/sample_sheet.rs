//! Matching a sample sheet to a matrix's columns.

use std::assert_matches;

use genefill_core::{Error, Result, SampleSheet, SheetError};

/// A sheet from each column's name and its cells, separated by bars.
fn create_sheet(columns: &[(&str, &str)]) -> SampleSheet {
    SampleSheet::new(columns.iter().map(|&(name, cells)| (name.to_owned(), split_cells(cells))).collect()).unwrap()
}

fn split_cells(cells: &str) -> Vec<String> {
    cells.split('|').map(String::from).collect()
}

/// The groups of the samples with these names.
fn align_groups(columns: &[(&str, &str)], names: &str) -> Result<String> {
    let sheet = create_sheet(columns).for_samples(&split_cells(names))?;
    Ok(sheet.column("group").unwrap().into_iter().flatten().collect())
}

#[test]
fn names_match_as_programs_write_them() {
    for (rows, names) in [
        ("WT_10|WT_1|1", "LFQ.intensity.WT_1|WT_10 Intensity|1"),
        ("run 2|µ-3|data", r"[4] µ-3.PG.Quantity|D:\data\run 2.raw|data"),
        ("1|WT-1|2", "WT.1|X1|X2"),
        ("S_1.raw|S_2.raw|S_3.raw", "S_2|S_1|S_3"),
        ("1|5|2", "[1] 5.raw.PG.Quantity|[2] 1.raw.PG.Quantity|[5] 2.raw.PG.Quantity"),
        ("P6|P6_Post|P7", "P6_post|P6|P7"),
        ("CD4+|CD4-|CD8", "LFQ CD4-|LFQ CD4+|LFQ CD8"),
        ("0101_A_x|0101_B_x|0101_C_x", "Intensity B_x|Intensity A_x|Intensity C_x"),
    ] {
        assert_eq!(align_groups(&[("sample", rows), ("group", "a|b|c")], names).unwrap(), "bac", "{names}");
    }
}

#[test]
fn the_best_column_names_the_samples_and_row_numbers_never_do() {
    let columns = [("No", "1|2|3"), ("group", "a|b|c"), ("file", "S_3|S_1|S_2")];
    assert_eq!(align_groups(&columns, "S_1|S_2|S_3").unwrap(), "bca");
    assert_matches!(align_groups(&columns, "T_1|T_2|T_3"), Err(Error::Sheet(SheetError::Unmatched { .. })));
    let stated = create_sheet(&columns).with_sample_column("No").unwrap();
    assert_eq!(stated.for_samples(&split_cells("T_3|T_2|T_1")).unwrap().samples(), ["3", "2", "1"]);
}

#[test]
fn a_sheet_without_names_matches_by_position() {
    assert_eq!(align_groups(&[("", "1|2|3"), ("group", "a|b|b")], "S_3|S_1|S_2").unwrap(), "abb");
    assert_eq!(align_groups(&[("group", "a|b|b"), ("age", "31|45|52")], "S_3|S_1|S_2").unwrap(), "abb");
    for columns in [&[("group", "a|b")][..], &[("", "2|1|3"), ("group", "a|b|b")]] {
        assert_matches!(align_groups(columns, "S_3|S_1|S_2"), Err(Error::Sheet(SheetError::NoNames { .. })));
    }
}

#[test]
fn ties_and_near_misses_are_errors_that_show_both_sides() {
    for (rows, names, expected) in [
        ("a|WT_1", "a|WT_11", ["matrix: `WT_11`", "sheet: `WT_1`"]),
        ("1|5", "1_5|5_x", ["`1_5`", "`1`, `5`"]),
        ("P6|P6_Post", "P6_psot|P7", ["`P6_psot`", "`P6`, `P6_Post`"]),
        ("a|a", "a|b", ["more than one row", "`a`"]),
        ("a|b", "iBAQ a x|LFQ a y", ["for both", "`a`"]),
    ] {
        let message = align_groups(&[("sample", rows), ("group", "x|x")], names).unwrap_err().to_string();
        assert!(expected.iter().all(|phrase| message.contains(phrase)), "{message}");
    }
    let swapped = align_groups(&[("tumour", "p|q"), ("normal", "q|p"), ("group", "a|b")], "p|q");
    assert_matches!(swapped, Err(Error::Sheet(SheetError::AmbiguousColumn { .. })));
}

#[test]
fn other_programs_name_the_groups_and_samples_in_their_own_columns() {
    let illumina =
        [("Sample_Name", "p|q"), ("Sample_Group", "a|b"), ("Sentrix_ID", "57|57"), ("Sentrix_Position", "R1|R2")];
    assert_eq!(align_groups(&illumina, "57_R2|57_R1").unwrap(), "ba");
    let sdrf = [("source name", "S 1|S 1"), ("comment[data file]", "x.raw|y.raw"), ("factor value[dose]", "a|b")];
    assert_eq!(align_groups(&sdrf, "y|x").unwrap(), "ba");
    assert_eq!(align_groups(&[("Run", "1|2"), ("Condition", "a|b")], "2|1").unwrap(), "ba");
}

#[test]
fn levels_keep_their_declared_order_and_must_be_spelt_alike() {
    let sheet =
        create_sheet(&[("group", "ctl|trt|ctl"), ("dose", "1|1.0|2"), ("case", "Ko|KO|x"), ("locus", "AA|Aa|aa")]);
    let ordered = sheet.clone().with_level_order("group", &split_cells("unused|trt|ctl")).factor("group").unwrap();
    assert_eq!((ordered.levels, ordered.codes), (split_cells("trt|ctl"), vec![Some(1), Some(0), Some(1)]));
    for name in ["dose", "case"] {
        assert_matches!(sheet.require_factor("by", name), Err(Error::Sheet(SheetError::SimilarLevels { .. })));
    }
    assert_eq!(sheet.require_factor("by", "locus").unwrap().levels.len(), 3);
}
