//! Bad input gets a message with its place and cause.

use genefill_core::Context;
use genefill_io::{ErrorKind, OutputFormat, ReadOptions, Target};

use crate::{fixture, gzip, read, try_read};

#[track_caller]
fn assert_refused(bytes: impl Into<Vec<u8>>, phrase: &str) {
    let message = try_read(bytes, &ReadOptions::default()).unwrap_err().to_string();
    assert!(message.contains(phrase), "no `{phrase}` in: {message}");
}

fn edited(name: &str, before: &str, after: &str) -> String {
    String::from_utf8(fixture(name)).unwrap().replace(before, after)
}

#[test]
fn a_stray_word_is_named_with_its_line_and_column() {
    assert_refused("id,a,b\ng1,1,2\n\ng2,3,oops\ng3,5,6\n", "input, line 4, column 3 (b): `oops` is not a number");
    assert_refused("id,a,b\ng1,1,oops\ng2,3,4\n", "line 2, column 3 (b)");
    assert_refused("id,a\ng1,oops\ng2,3\ng3,4\n", "line 2, column 2 (a)");
    assert_refused("id,n,a\ng1,\"x\ny\",1\ng2,z,Inf\n", "line 4, column 3 (a): `Inf` is infinite");
    assert_refused(format!("id,a,b\n{}last,1,2x\n", "g,1,2\n".repeat(200_000)), "line 200002, column 3 (b): `2x`");
}

#[test]
fn a_column_of_measurements_is_never_taken_for_text() {
    assert_refused(format!("id,a,b\n{}g,1,2\n", "g,1,n.d.\n".repeat(50)), "--na 'n.d.'");
    assert_refused("id,a,b\ng1,1,5%\ng2,2,7%\n", "`5%` is not a plain number");
    assert_refused("id\ta\tb\ng1\t1.5\t1,234\ng2\t2.5\t2,000\n", "--decimal");
    assert_refused("id;a;b\ng1;1,5;2.5\ng2;2,5;3,5\n", "another decimal mark");
}

#[test]
fn what_is_ambiguous_names_the_option_that_settles_it() {
    let thousands = "id\ta\tb\ng1\t1,234\t12\ng2\t25,000\t\n";
    assert_refused(thousands, "--decimal comma");
    let table = try_read(thousands, &ReadOptions { decimal_comma: Some(true), ..ReadOptions::default() }).unwrap();
    assert_eq!(table.matrix().get(0, 0), 1.234);
    let table = try_read(thousands, &ReadOptions { decimal_comma: Some(false), ..ReadOptions::default() }).unwrap();
    assert_eq!(table.matrix().get(0, 0), 1234.0);

    let counts = "x,5,3\ng1,1,2\ng2,3,4\n";
    assert_refused(counts, "--header yes");
    assert_refused("hours,0,0.5,1\ng1,1.5,,2\ng2,1,2,3\n", "--header yes");
    let features = |header| {
        try_read(counts, &ReadOptions { header: Some(header), ..ReadOptions::default() }).unwrap().matrix().features()
    };
    assert_eq!((features(true), features(false)), (2, 3));
    assert_refused("id   a  b\ng1   1  2\ng2      4\ng3   5  6\n", "line 3: the row has 2 fields");
}

#[test]
fn damaged_files_are_refused() {
    assert_refused("id,a,b\ng1,1,2\ng2,3", "line 3: the file is cut off");
    assert_refused("id,a,b\ng1,1,2\ng2,3,4,5\ng3,6,7\n", "line 3, column 4: the row has 4 fields");
    assert_refused("id,a,b\ng1,1,2,3\ng2,3,4,5\n", "line 2, column 4");
    assert_refused(edited("version-1.2.gct", "3\t3\n", "4\t3\n"), "declares 4 rows, but has 3");
    assert_refused(edited("version-1.2.gct", "3\t3\n", "3\t2\n"), "declares 2 samples");
    assert_refused(edited("series_matrix.txt", "!series_matrix_table_end\n", ""), "cut off");
    for whole in
        [gzip(&fixture("weights.pcl")), fixture("workbook.xlsx"), fixture("pandas.parquet"), fixture("pandas.arrow")]
    {
        assert_refused(&whole[..whole.len() - 5], "cut off");
    }
}

#[test]
fn files_without_a_table_are_refused() {
    assert_refused("", "the file is empty");
    assert_refused("\n \n", "the file is empty");
    assert_refused("id,a,b\n", "no rows of data");
    assert_refused("id,name\ng1,kinase\n", "no column of measurements");
    assert_refused("!series_matrix_table_begin\n\"ID_REF\"\t\"S1\"\n!series_matrix_table_end\n", "empty table");
    assert_refused(vec![0; 5000], "not text");
    assert_refused(b"\xd0\xcf\x11\xe0\xa1\xb1", "Excel workbook");
}

#[test]
fn inputs_past_the_limits_are_refused() {
    let kind =
        |bytes: Vec<u8>, memory| try_read(bytes, &ReadOptions { memory, ..ReadOptions::default() }).unwrap_err().kind();
    let padding = gzip(format!("#{}\n", " ".repeat(1 << 20)).as_bytes());
    let bomb = [gzip(format!("id,a\n{}", "g,1\n".repeat(200)).as_bytes()), padding.repeat(400)].concat();
    assert_eq!(kind(bomb, None), ErrorKind::Limit);
    let mut workbook = rust_xlsxwriter::Workbook::new();
    workbook.add_worksheet().write_column(0, 0, std::iter::repeat_n(&"a".repeat(30_000), 4000)).unwrap();
    assert_eq!(kind(workbook.save_to_buffer().unwrap(), None), ErrorKind::Limit);
    assert_eq!(kind(format!("id{}\n", "\ta".repeat(5_000_001)).into(), None), ErrorKind::Limit);
    assert_eq!(kind("id,a,b\ng1,1,2\ng2,3,4\n".into(), Some(31)), ErrorKind::Limit);
}

#[test]
fn a_conversion_that_would_lose_something_is_refused() {
    let refusal = |bytes: &[u8], format| {
        let error =
            read(bytes).fill(&[]).unwrap().write(Target { format, gzip: false }, &mut Vec::new(), &Context::default());
        error.unwrap_err().to_string()
    };
    assert!(refusal(b"id,a,a\ng,1,2\n", OutputFormat::Parquet).contains("two columns of one name"));
    assert!(refusal(b"id,a\n\xb5g,1\n", OutputFormat::Xlsx).contains("line 2, column 1 (id): this text is not UTF-8"));
}

#[test]
fn a_file_that_changes_before_it_is_written_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let (input, output) = (folder.path().join("in.csv"), folder.path().join("out.csv"));
    std::fs::write(&input, "id,a,b\ng,1,\n").unwrap();
    let table = genefill_io::read(&input, &ReadOptions::default()).unwrap();
    std::fs::write(&input, "id,a,b\ng,1,25\n").unwrap();
    assert!(table.fill(&[1.0]).unwrap().save(&output).unwrap_err().to_string().contains("changed"));
    assert!(!output.exists());
}

#[test]
fn a_workbook_whose_strings_outgrow_the_memory_is_refused() {
    let mut workbook = rust_xlsxwriter::Workbook::new();
    let sheet = workbook.add_worksheet();
    sheet.write_column(0, 0, (0..20_000).map(|row| format!("gene {row}"))).unwrap();
    sheet.write_column(1, 1, 1..20_000).unwrap().write(0, 1, "a").unwrap();
    let bytes = workbook.save_to_buffer().unwrap();
    let within = |memory| try_read(bytes.clone(), &ReadOptions { memory: Some(memory), ..ReadOptions::default() });
    assert_eq!(within(1 << 20).unwrap_err().kind(), ErrorKind::Limit);
    // Here the sheet's text goes to a temporary file.
    assert_eq!(within(4 << 20).unwrap().matrix(), read(bytes).matrix());
}
