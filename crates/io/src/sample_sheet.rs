//! Reading a sample sheet: a small table of text.

use std::io::Read;
use std::path::Path;

use genefill_core::SampleSheet;

use crate::source::Source;
use crate::text::{Dialect, Head, sniff_label_dialect};
use crate::{Error, Result, limits, xlsx};

/// The line after which an Illumina sample sheet has its table.
const ILLUMINA_SECTION: &str = "[Data]";

/// Reads the sample sheet at `path`: delimited text, or the first visible sheet of a workbook.
pub fn read_sample_sheet(path: &Path) -> Result<SampleSheet> {
    Source::open(path, None)
        .and_then(|source| read_sheet(&source))
        .map_err(|error| error.in_file(&path.display().to_string()))
}

fn read_sheet(source: &Source) -> Result<SampleSheet> {
    let is_workbook = source.magic()?.starts_with(xlsx::MAGIC);
    let source = if is_workbook { &xlsx::first_sheet(source)? } else { source };
    let mut text = Vec::new();
    source.text()?.take(limits::SAMPLE_SHEET_BYTES + 1).read_to_end(&mut text)?;
    if text.len() as u64 > limits::SAMPLE_SHEET_BYTES {
        return Err(Error::limit(format!("a sample sheet may have at most {} MiB", limits::SAMPLE_SHEET_BYTES >> 20)));
    }
    let mut rows = Head::parse(if is_workbook { Dialect::RENDERED } else { sniff_label_dialect(&text) }, &text)?.rows;
    rows.retain(|row| row.iter().any(|cell| !cell.is_empty()));
    Ok(SampleSheet::new(build_columns(&rows[find_header(&rows)..])?)?)
}

/// The index of the header: after Illumina's `[Data]`, or else after the titles, comments and
/// Excel's `sep=`, which have one cell each.
fn find_header(rows: &[Vec<String>]) -> usize {
    let has_several_cells = |row: &Vec<String>| row.iter().skip(1).any(|cell| !cell.is_empty());
    let start = rows.iter().position(|row| row[0] == ILLUMINA_SECTION).map_or(0, |index| index + 1);
    let is_table = |index: &usize| {
        // Only the last line that starts with `#` can be the header.
        let is_comment =
            rows[*index][0].starts_with('#') && rows.get(index + 1).is_some_and(|next| next[0].starts_with('#'));
        has_several_cells(&rows[*index]) && !is_comment
    };
    (start..rows.len()).find(is_table).unwrap_or_else(|| rows.iter().take_while(|row| row[0].starts_with('#')).count())
}

fn build_columns(rows: &[Vec<String>]) -> Result<Vec<(String, Vec<String>)>> {
    let Some((header, rows)) = rows.split_first() else { return Ok(Vec::new()) };
    let mut header = header.clone();
    // R's `write.table` gives the row names no heading.
    if rows.iter().all(|row| row.len() == header.len() + 1 && !row[header.len()].is_empty()) {
        header.insert(0, String::new());
    }
    if let Some(row) = rows.iter().find(|row| row.iter().skip(header.len()).any(|cell| !cell.is_empty())) {
        return Err(Error::content(format!(
            "the row of `{}` has more cells than the header",
            crate::error::excerpt(&row[0])
        )));
    }
    if header.len() * rows.len() > limits::SAMPLE_SHEET_BYTES as usize {
        return Err(Error::limit("the sample sheet has too many empty cells"));
    }
    let get_cells = |column: usize| rows.iter().map(|row| row.get(column).cloned().unwrap_or_default()).collect();
    let mut columns: Vec<(String, Vec<String>)> =
        header.into_iter().enumerate().map(|(column, name)| (name, get_cells(column))).collect();
    columns.retain(|(name, cells)| !name.is_empty() || cells.iter().any(|cell| !cell.is_empty()));
    Ok(columns)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sheet_reads_alike_however_it_was_saved() {
        let texts: [&[u8]; 10] = [
            "sample\tgroup\tbatch\nA_1\t5 µM\t1\nB_1\ty\t\n".as_bytes(),
            "\u{feff}# made by hand\r\nsample;Group;BATCH;\r\nA_1; 5 µM ;1;\r\nB_1;y;;\r\n;;;\r\n".as_bytes(),
            "\"\",\"sample\",\"group\",\"batch\"\n\"1\",\"A_1\",\"5 µM\",1\n\"2\",\"B_1\",\"y\",NA\n".as_bytes(),
            "group batch\nA_1   \"5 µM\" 1\nB_1   y NA".as_bytes(),
            "#name,note,group,batch\nA_1,\"cold; wet\",5 µM,1\nB_1,,y\n".as_bytes(),
            "Study of 2 samples\nsample,group,batch\nA_1,5 µM,1\nB_1,y,\n".as_bytes(),
            "Study 2, day 1\nsample\tgroup\tbatch\nA_1\t5 µM\t1\nB_1\ty\t\n".as_bytes(),
            "sep=;\nsample;group;batch\nA_1;5 µM;1\nB_1;y;\n".as_bytes(),
            "[Header],,\nDate,today,\n[Data],,\nSample_Name,Sample_Group,batch\nA_1,5 µM,1\nB_1,y,\n".as_bytes(),
            b"sample,group,batch\nA_1,5 \xb5M,1\nB_1,y,\n",
        ];
        for text in texts {
            let sheet = read_sheet(&Source::from_bytes(text.into())).unwrap();
            let text = text.escape_ascii();
            assert_eq!(sheet.samples(), ["A_1", "B_1"], "{text}");
            assert_eq!(sheet.column("group").unwrap(), [Some("5 µM"), Some("y")], "{text}");
            assert_eq!(sheet.column("batch").unwrap(), [Some("1"), None], "{text}");
        }
        for text in ["", "sample,group\n", "sample,group\nA,x\nB,y,z\n"] {
            assert!(read_sheet(&Source::from_bytes(text.into())).is_err(), "{text}");
        }
    }
}
