//! Tables that no vendor's row knows.

use genefill_io::OutputFormat::Same;
use genefill_io::{ReadOptions, Zeros};

use crate::{GAP, matrix, read, text, try_read};

/// A column's name, and its cell from the row's log2 intensity and an unrelated number from 0 to 1.
type Column = (&'static str, fn(f64, f64) -> String);

const INTENSITY: fn(f64, f64) -> String = |level, noise| format!("{:.1}", (level + noise).exp2());
const LOGARITHM: fn(f64, f64) -> String = |level, noise| format!("{:.3}", level + noise);
const SHARE: fn(f64, f64) -> String = |_, noise| format!("{noise:.4}");
const COUNT: fn(f64, f64) -> String = |_, noise| format!("{:.0}", 30.0 * noise);
const BLANK: fn(f64, f64) -> String = |_, _| String::new();

fn table(columns: &[Column]) -> String {
    let scattered = |index: usize| ((index as f64 + 1.0).powi(2) * 0.618).sin().mul_add(0.5, 0.5);
    let mut lines = vec![columns.iter().fold("id".to_owned(), |line, column| line + "\t" + column.0)];
    for row in 0..60 {
        let level = 18.0 + 8.0 * scattered(row);
        let cells =
            columns.iter().enumerate().map(|(index, column)| column.1(level, scattered(100 * (index + 1) + row)));
        lines.push(cells.fold(format!("F{row}"), |line, cell| line + "\t" + &cell));
    }
    lines.join("\n") + "\n"
}

fn refusal(file: &str) -> String {
    try_read(file, &ReadOptions::default()).unwrap_err().to_string()
}

#[test]
fn one_block_is_the_data() {
    let file = table(&[
        ("hits", COUNT),
        ("wt_1", INTENSITY),
        ("wt_2", INTENSITY),
        ("wt_3", BLANK),
        ("remark", BLANK),
        ("ko_1", INTENSITY),
        ("confidence", SHARE),
    ]);
    assert_eq!(read(file).sample_names(), ["wt_1", "wt_2", "wt_3", "ko_1"]);
}

#[test]
fn an_annotations_name_counts_only_with_unlike_values() {
    let alike = table(&[("Ann", LOGARITHM), ("Bob", LOGARITHM), ("End", LOGARITHM), ("Patient", LOGARITHM)]);
    assert_eq!(read(alike).sample_names(), ["Ann", "Bob", "End", "Patient"]);
    let unlike = table(&[("Ann", LOGARITHM), ("Bob", LOGARITHM), ("End", COUNT), ("RT", SHARE)]);
    assert_eq!(read(unlike).sample_names(), ["Ann", "Bob"]);
}

#[test]
fn several_blocks_are_offered_as_options_that_work() {
    let file = table(&[("a foo 1", INTENSITY), ("a bar 1", SHARE), ("a foo 2", INTENSITY), ("a bar 2", SHARE)]);
    let message = refusal(&file);
    let followed = |line: &str| {
        let list = line.trim().strip_prefix("--columns ")?.split("    ").next()?.trim_matches('\'');
        let options = ReadOptions { columns: vec![list.to_owned()], ..ReadOptions::default() };
        Some(try_read(file.as_str(), &options).unwrap().sample_names().join("+"))
    };
    let blocks: Vec<String> = message.lines().filter_map(followed).collect();
    assert!(
        ["a foo 1+a foo 2", "a bar 1+a bar 2"].iter().all(|block| blocks.contains(&block.to_string())),
        "{message}"
    );
}

#[test]
fn zeros_that_stand_apart_must_be_explained() {
    for values in [INTENSITY, LOGARITHM] {
        let file = table(&[("a", values), ("b", values)]) + "last\t0\t25.5\n";
        assert!(refusal(&file.replace("25.5\n", "NA\n")).contains("--zeros gap or --zeros value"));
        for (zeros, gaps) in [(Zeros::Gap, 1), (Zeros::Value, 0)] {
            let options = ReadOptions { zeros: Some(zeros), ..ReadOptions::default() };
            assert_eq!(try_read(file.as_str(), &options).unwrap().matrix().gaps().len(), gaps);
        }
    }
    for values in [COUNT, SHARE] {
        assert!(read(table(&[("a", values), ("b", values)]) + "last\t0\t0\n").matrix().gaps().is_empty());
    }
}

#[test]
fn a_long_table_is_pivoted_once_its_columns_are_named() {
    let file = "gene,tube,level\ng1,a,1.50\ng1,b,2.5\ng2,b,4.5\ng3,a,5.5\ng3,b,NA\ng1,c,7.5\n";
    assert!(refusal(file).contains("--long FEATURE,SAMPLE,VALUE"));
    let options = ReadOptions { long: ["gene", "tube", "level"].map(Into::into).into(), ..ReadOptions::default() };
    let table = try_read(file, &options).unwrap();
    assert_eq!(table.matrix(), &matrix(&[[1.5, 2.5, 7.5], [GAP, 4.5, GAP], [5.5, GAP, GAP]]));
    let filled = text(&table.fill(&[3.0, 6.0, 8.0, GAP]).unwrap(), Same);
    assert_eq!(filled, "gene\ta\tb\tc\ng1\t1.50\t2.5\t7.5\ng2\t3\t4.5\t6\ng3\t5.5\t8\tNA\n");

    let repeated = try_read(format!("{file}g2,b,9\n"), &options).unwrap_err();
    assert!(repeated.to_string().contains("`g2` has more than one row for the sample `b`"), "{repeated}");
    assert_eq!(repeated.line(), Some(8));
}

#[test]
fn the_header_can_be_named_by_its_line() {
    let file = "plate,1,2\nrun,3.5,4.5\nid,a,b\ng1,1.5,\ng2,3.5,4.5\n";
    let table = try_read(file, &ReadOptions { header_line: Some(3), ..ReadOptions::default() }).unwrap();
    assert_eq!(table.sample_names(), ["a", "b"]);
    assert_eq!(text(&table.fill(&[2.5]).unwrap(), Same), file.replace("1.5,\n", "1.5,2.5\n"));
}
