//! One table, saved in many ways.

use genefill_io::OutputFormat::{Csv, Same};
use genefill_io::{GapKind, ReadOptions};

use crate::{GAP, gzip, matrix, read, text, try_read, written};

const CLEAN: &str = "id\ta\tb\ng1\t1.5\tNA\ng2\t-2.25\t4\ng3\t3\t1e3\n";

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect()
}

fn quoted(text: &str) -> String {
    text.lines().map(|line| format!("\"{}\"\n", line.replace('\t', "\",\""))).collect()
}

#[test]
fn every_way_of_saving_gives_the_same_table() {
    let ways: [fn(&str) -> String; 19] = [
        |text| text.replace('\t', ","),
        |text| text.replace('\t', ", "),
        |text| text.replace('\t', ";"),
        |text| text.replace('\t', "|"),
        |text| text.replace('\t', " "),
        |text| text.lines().map(|line| format!("  {} \n", line.replace('\t', "    "))).collect(),
        |text| text.replace('\t', ";").replace('.', ","),
        |text| text.replace('.', ","),
        |text| text.replace('\n', "\r\n"),
        |text| text.replace('\n', "\r"),
        |text| text.replace('\n', "\r\r\n"),
        |text| text.replace('\n', "\t\n"),
        |text| text.replace('\n', "\n\n \n"),
        |text| text.trim_end().to_owned(),
        |text| format!("\u{feff}{text}"),
        |text| format!("Study 12, second run\n\n# exported 2020\n{text}# end of table\n"),
        |text| format!("sep=;\n{};;\n", text.replace('\t', ";")),
        |text| format!("#{text}"),
        |text| text.replace("-2", "\u{a0}\u{2212}2"),
    ];
    for save in ways {
        let saved = save(CLEAN);
        let table = read(saved.clone());
        assert_eq!(table.matrix(), &matrix(&[[1.5, GAP], [-2.25, 4.0], [3.0, 1000.0]]), "{saved:?}");
        assert_eq!([table.feature_ids(), table.sample_names()].concat(), ["g1", "g2", "g3", "a", "b"], "{saved:?}");
        assert_eq!(text(&table.fill(&[0.75]).unwrap(), Same), save(&CLEAN.replace("NA", "0.75")));
    }
}

#[test]
fn encodings_come_back_as_they_were() {
    let (gapped, filled) = (CLEAN.replace("g2", "β2"), CLEAN.replace("g2", "β2").replace("NA", "7"));
    for bytes in [u16::to_le_bytes, u16::to_be_bytes] {
        let table = read(gzip(&utf16(&gapped, bytes)));
        assert_eq!(table.feature_ids()[1], "β2");
        assert_eq!(written(&table.fill(&[7.0]).unwrap(), Same), utf16(&filled, bytes));
    }
    let latin = read(b"id,a,\xe9\n\xb5g,1,\n");
    assert_eq!(written(&latin.fill(&[7.0]).unwrap().mask(), Csv), b"id,a,\xe9\n\xb5g,0,1\n");
    assert_eq!(written(&latin.fill(&[7.0]).unwrap(), Same), b"id,a,\xe9\n\xb5g,1,7\n");
}

#[test]
fn a_decimal_comma_between_commas_is_quoted() {
    let table = read(quoted(&CLEAN.replace('.', ",")));
    assert_eq!(text(&table.fill(&[0.75]).unwrap(), Same), quoted(&CLEAN.replace("NA", "0.75").replace('.', ",")));
}

#[test]
fn stray_quotes_swallow_no_rows() {
    let table = read("id\tnote\ta\tb\ng1\t\"5' end\t1\t2\ng2\tsay \"x\t3\t4\ng3\tsize 3\"\t5\t6\n");
    assert_eq!(table.matrix(), &matrix(&[[1.0, 2.0], [3.0, 4.0], [5.0, 6.0]]));
}

#[test]
fn gaps_are_counted_by_how_they_were_written() {
    let cells =
        ["", " ", "NA", "na", "NaN", "N/A", "#n/a", "NULL", "None", "filtered", "?", "-Inf", "999.0", "N.D.", "0"];
    let rows: String = cells.iter().map(|cell| format!("g\t1\t{cell}\n")).collect();
    let options = ReadOptions { na: vec!["999".into(), "n.d.".into()], ..ReadOptions::default() };
    let table = try_read(format!("id\ta\tb\n{rows}short\t1\n"), &options).unwrap();
    let counts = [
        (GapKind::Blank, 2),
        (GapKind::Marker, 9),
        (GapKind::NegativeInfinity, 1),
        (GapKind::Trimmed, 1),
        (GapKind::NaOption, 2),
    ];
    assert_eq!(table.description().gaps, counts.into());
    assert_eq!((table.matrix().gaps().len(), table.matrix().get(14, 1)), (15, 0.0));
}

#[test]
fn estimates_are_as_precise_as_the_observed_values() {
    let table = read("id,a,b\ng,1000000000.125,\n");
    assert_eq!(text(&table.fill(&[1e9 + 1.0 / 3.0]).unwrap(), Same), "id,a,b\ng,1000000000.125,1000000000.333\n");
}

#[test]
fn thousands_separators_stay_in_the_file_and_go_in_a_conversion() {
    for file in [
        "id,a,b\ng1,\"1,234.5\",\ng2,\"2,000\",7\n",
        "id;a;b\ng1;1.234,5;\ng2;2.000;7\n",
        "id;a;b\ng1;1 234,5;\ng2;2 000;7\n",
    ] {
        let table = read(file);
        assert_eq!(table.matrix(), &matrix(&[[1234.5, GAP], [2000.0, 7.0]]), "{file}");
        assert_eq!(text(&table.fill(&[GAP]).unwrap(), Same), file);
        assert_eq!(text(&table.fill(&[8.0]).unwrap(), Csv), "id,a,b\ng1,1234.5,8\ng2,2000,7\n");
    }
}
