//! Each format's fixture, which all hold the same matrix.

use std::io::{Cursor, Read};

use calamine::{Data, Reader, Xlsx};
use genefill_io::OutputFormat::{Arrow, Csv, Gct, Parquet, Same, Tsv};
use genefill_io::{Format, OutputFormat, ReadOptions};

use crate::{GAP, fixture, matrix, read, text, try_read, written};

const GAPPED: [[f64; 3]; 3] = [[10.0, GAP, 30.0], [4.5, 5.5, GAP], [7.0, 8.0, 9.0]];
const FILLED: [[f64; 3]; 3] = [[10.0, 21.0, 30.0], [4.5, 5.5, 65.0], [7.0, 8.0, 9.0]];
const ESTIMATES: [f64; 2] = [21.0, 65.0];

/// A text before and after it is filled.
type Change = (&'static str, &'static str);

const TEXTS: [(&str, &str, &str, [Change; 2]); 11] = [
    ("version-1.2.gct", "gct", "p1_at", [("\tNA\t", "\t21\t"), ("5.50\t", "5.50\t65")]),
    ("version-1.3.gct", "gct", "r1", [("NaN\t30", "21\t30"), ("5.50\tNaN", "5.50\t65")]),
    ("weights.pcl", "pcl", "YAA001W", [("\t\t30", "\t21\t30"), ("5.50\t", "5.50\t65")]),
    ("clustered.cdt", "cdt", "YAA001W", [("\t\t30", "\t21\t30"), ("5.50\t", "5.50\t65")]),
    ("series_matrix.txt", "geo", "1", [("null", "21"), ("5.50\t", "5.50\t65")]),
    ("maxquant.txt", "maxquant", "X1;X2", [("\t0\t30.0", "\t21\t30.0"), ("5.50\t0", "5.50\t65")]),
    ("diann.pg_matrix.tsv", "diann", "X1;X2", [("\t\t30", "\t21\t30"), ("5.50", "5.50\t65")]),
    ("fragpipe.tsv", "fragpipe", "sp_X1", [("\t0.0\t30.0", "\t21\t30.0"), ("5.50\t0.0", "5.50\t65")]),
    ("spectronaut.tsv", "spectronaut", "X1;X2", [("Filtered", "21"), ("NaN", "65")]),
    ("r-write-table.txt", "table", "probe one", [("NA 30", "21 30"), ("5.50 NA", "5.50 65")]),
    ("german-excel.csv", "csv", "G1", [("#N/A", "21"), ("5,50;;", "5,50;;65")]),
];

const BINARIES: [&str; 3] = ["workbook.xlsx", "pandas.parquet", "pandas.arrow"];

#[test]
fn text_formats_come_back_with_only_their_gaps_changed() {
    for (name, format, first_id, changes) in TEXTS {
        let table = read(fixture(name));
        let format = Format::names().iter().find(|named| named.0 == format).unwrap().1;
        assert_eq!((table.description().format, table.feature_ids()[0].as_str()), (format, first_id), "{name}");
        assert_eq!(table.matrix(), &matrix(&GAPPED), "{name}");
        let original = String::from_utf8(fixture(name)).unwrap();
        let expected = changes.iter().fold(original.clone(), |text, (before, after)| text.replace(before, after));
        assert_eq!(text(&table.fill(&ESTIMATES).unwrap(), Same), expected, "{name}");
        assert_eq!(text(&table.fill(&[GAP, GAP]).unwrap(), Same), original, "{name}");
    }
}

#[test]
fn every_format_converts_to_every_other() {
    for name in TEXTS.iter().map(|case| case.0).chain(BINARIES) {
        let table = read(fixture(name));
        assert_eq!(table.matrix(), &matrix(&GAPPED), "{name}");
        // A plain table no longer says which of its numbers were annotations.
        let options =
            ReadOptions { columns: table.sample_names().to_vec(), header: Some(true), ..ReadOptions::default() };
        for format in [Same, Tsv, Csv, Gct, OutputFormat::Xlsx, Parquet, Arrow] {
            let again = try_read(written(&table.fill(&ESTIMATES).unwrap(), format), &options).unwrap();
            assert_eq!(again.matrix(), &matrix(&FILLED), "{name} as {format:?}");
            assert_eq!(again.sample_names(), table.sample_names(), "{name} as {format:?}");
        }
    }
}

#[test]
fn a_conversion_keeps_annotations_and_digits() {
    let table = read(fixture("german-excel.csv"));
    assert_eq!(
        text(&table.fill(&[2.0 / 3.0, GAP]).unwrap(), Csv),
        "Gen,Chromosome,a,b,Notiz,c\nG1,1,10.0,0.6666667,\"zwei\nZeilen; mit \"\"Zitat\"\"\",30.0\nG2,X,4.50,5.50,,NA\nG3,7,7,8,geprüft,9\n"
    );
}

#[test]
fn dropping_updates_the_size_and_the_metadata() {
    let dropped = |name| text(&read(fixture(name)).fill(&ESTIMATES).unwrap().without(&[0], &[1]), Same);
    assert_eq!(
        dropped("version-1.2.gct"),
        "#1.2\n2\t2\nName\tDescription\twt_1\tko_1\np2_at\t17\t4.50\t65\np3_at\tna\t7\t9\n"
    );
    assert!(
        dropped("version-1.3.gct").contains("\n2\t2\t2\t2\nid\tgene_number\tsymbol\tA01\tA03\ndose\tna\tna\t0.1\t10\n")
    );
    assert!(dropped("series_matrix.txt").contains("!Sample_title\t\"control\"\t\"treated, 2 h\"\n"));
    assert_eq!(dropped("r-write-table.txt"), "\"11\" \"13\"\n\"probe two\" 4.50 65\n\"007\" 7 9\n");
    let frame = read(fixture("pandas.parquet"));
    let again = read(written(&frame.fill(&ESTIMATES).unwrap().without(&[0], &[1]), Same));
    assert_eq!(again.matrix(), &matrix(&[[4.5, 65.0], [7.0, 9.0]]));
}

#[test]
fn columnar_annotations_of_any_type_pass_through() {
    for name in ["pandas.parquet", "pandas.arrow"] {
        let table = read(fixture(name));
        let fill = table.fill(&[21.5, 6.5]).unwrap();
        let again = read(written(&fill, Same));
        assert_eq!(text(&again.fill(&[]).unwrap(), Tsv), text(&fill, Tsv));
        assert_eq!(again.feature_ids(), ["007", "say \"b\"", "c,d"]);
        assert_eq!(
            text(&again.fill(&[]).unwrap(), Tsv).lines().take(3).collect::<Vec<_>>(),
            [
                "a\tb\tc\tkind\tmeasured\taliases\tgene",
                "10.0\t21.5\t30\tx\t2020-03-01\t[p]\t007",
                "4.5\t5.5\t6.5\ty\t2020-03-02\t[q, r]\t\"say \"\"b\"\"\""
            ]
        );
    }
}

fn part(workbook: &[u8], name: &str) -> String {
    let mut xml = String::new();
    zip::ZipArchive::new(Cursor::new(workbook)).unwrap().by_name(name).unwrap().read_to_string(&mut xml).unwrap();
    xml
}

#[test]
fn a_workbook_keeps_its_other_sheets_and_styles() {
    let before = fixture("workbook.xlsx");
    let table = read(before.clone());
    assert_eq!(table.description().sheet.as_deref(), Some("Data & more"));
    assert_eq!(table.feature_ids(), ["007", "1-Mar", "<b>"]);
    let after = written(&table.fill(&ESTIMATES).unwrap(), Same);
    for name in ["xl/worksheets/sheet1.xml", "xl/worksheets/sheet3.xml", "xl/styles.xml"] {
        assert_eq!(part(&after, name), part(&before, name));
    }
    let expected = part(&before, "xl/worksheets/sheet2.xml")
        .replace(r#" t="e"><v>#N/A</v>"#, "><v>21.0</v>")
        .replace(r#"</row><row r="5""#, r#"<c r="F4"><v>65.0</v></c></row><row r="5""#);
    assert_eq!(part(&after, "xl/worksheets/sheet2.xml"), expected);
}

#[test]
fn a_formula_that_gave_a_gap_is_replaced() {
    let mut workbook = rust_xlsxwriter::Workbook::new();
    let sheet = workbook.add_worksheet();
    sheet.write_row(0, 0, ["id", "a", "b"]).unwrap().write(1, 0, "g").unwrap();
    sheet.write(1, 1, rust_xlsxwriter::Formula::new("=NA()").set_result("#N/A")).unwrap();
    sheet.write(1, 2, rust_xlsxwriter::Formula::new("=1+2").set_result("3")).unwrap();
    let after = written(&read(workbook.save_to_buffer().unwrap()).fill(&[1.5]).unwrap(), Same);
    assert!(part(&after, "xl/worksheets/sheet1.xml").contains(r#"<c r="B2"><v>1.5</v></c><c r="C2"><f>1+2</f>"#));
}

#[test]
fn ids_stay_text_in_a_new_workbook() {
    let table = read("id\tnote\ta\n=1+1\t=A1\t1\n007\t<b>\tNA\n12\t@x\t2\n");
    let bytes = written(&table.fill(&[1.5]).unwrap(), OutputFormat::Xlsx);
    assert!(!part(&bytes, "xl/worksheets/sheet1.xml").contains("<f>"));
    let cells = Xlsx::new(Cursor::new(bytes)).unwrap().worksheet_range("Sheet1").unwrap();
    let ids: Vec<Data> = cells.rows().skip(1).map(|row| row[0].clone()).collect();
    assert_eq!(ids, ["=1+1", "007", "12"].map(|id| Data::String(id.into())));
}
