//! A long table as a matrix.

use genefill_schema::{Long, Pivot};

use crate::cell::Cell;
use crate::layout::Role;
use crate::text::{Chunk, Record};
use crate::{Error, Input, Result, pipeline};

/// What a chunk's rows say: each one's line, and its feature, sample, value and annotations. Their
/// texts stand one after another, as millions of strings would take longer than all else.
#[derive(Default)]
struct Rows {
    lines: Vec<u64>,
    texts: String,
    ends: Vec<usize>,
}

impl Rows {
    fn push(&mut self, text: &str) {
        self.texts.push_str(text);
        self.ends.push(self.texts.len());
    }

    fn text(&self, index: usize) -> &str {
        &self.texts[index.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[index]]
    }
}

/// The matrix as TSV with a decimal point, whose values have their own digits, and its number of columns before the samples.
pub(crate) fn matrix_text(input: &Input, long: &Long) -> Result<(Vec<u8>, usize)> {
    let mut pivot = Pivot::default();
    let mut annotations: Vec<Vec<String>> = Vec::new();
    // All values' texts, and for each feature the columns and places of its own.
    let mut values = String::new();
    let mut cells: Vec<Vec<(u32, usize, u8)>> = Vec::new();
    pipeline::run(
        input.options.memory,
        &mut input.chunks()?,
        &|chunk| rows(input, long, &chunk),
        &mut |rows: Rows| {
            let width = 3 + long.annotations.len();
            for (&line, first) in rows.lines.iter().zip((0..).step_by(width)) {
                let [feature, sample, value] = [0, 1, 2].map(|offset| rows.text(first + offset));
                let (row, column) =
                    pivot.place(feature, sample).map_err(|problem| Error::content(problem).at_line(line))?;
                if row == cells.len() {
                    cells.push(Vec::new());
                    annotations.push((first + 3..first + width).map(|index| rows.text(index).to_owned()).collect());
                }
                cells[row].push((column as u32, values.len(), value.len() as u8));
                values.push_str(value);
            }
            Ok(())
        },
    )?;

    let names = &input.layout.names;
    let id_name = if let [column] = long.feature[..] { names[column].as_str() } else { "id" };
    let mut text = csv::WriterBuilder::new().delimiter(b'\t').from_writer(Vec::new());
    let leading = [id_name].into_iter().chain(long.annotations.iter().map(|&column| names[column].as_str()));
    text.write_record(leading.chain(pivot.samples.iter().map(String::as_str))).map_err(std::io::Error::from)?;
    for ((id, annotations), cells) in pivot.features.iter().zip(&annotations).zip(cells) {
        let mut row = vec!["NA"; pivot.samples.len()];
        cells.into_iter().for_each(|(column, start, length)| row[column as usize] = &values[start..][..length.into()]);
        text.write_record([id].into_iter().chain(annotations).map(String::as_str).chain(row))
            .map_err(std::io::Error::from)?;
    }
    Ok((text.into_inner().map_err(csv::IntoInnerError::into_error)?, 1 + long.annotations.len()))
}

fn rows(input: &Input, long: &Long, chunk: &Chunk) -> Result<Rows> {
    let mut rows = Rows::default();
    let mut records = chunk.records();
    while let Some(record) = records.next() {
        if input.layout.role(&record) != Role::Data {
            continue;
        }
        let width = input.layout.names.len();
        let is_cut = record.width() < width && record.ending.is_empty();
        if !chunk.dialect.rendered && (is_cut || (width..record.width()).any(|column| !record.is_blank(column))) {
            let problem = format!(
                "the row has {} fields, but the table has {width} columns; the file is cut off, or has a stray separator",
                record.width()
            );
            return Err(Error::content(problem).at_line(record.line));
        }
        rows.lines.push(record.line);
        for columns in [&long.feature, &long.sample] {
            let cells = Vec::from_iter(columns.iter().map(|&column| record.string(column)));
            rows.push(&Long::key(cells.iter().map(String::as_str)));
        }
        rows.push(&value(input, long.value, &record)?);
        long.annotations.iter().for_each(|&column| rows.push(&record.string(column)));
    }
    Ok(rows)
}

/// A value's text as the matrix is to have it.
fn value(input: &Input, column: usize, record: &Record) -> Result<String> {
    let text = record.string(column);
    let plain = input.cells.notation.plain(text.as_bytes());
    match input.cells.read(text.as_bytes()) {
        Cell::Number(number) => {
            Ok(plain.filter(|plain| plain.len() <= u8::MAX.into()).unwrap_or_else(|| format!("{number:e}")))
        }
        Cell::Gap(_) if genefill_schema::beyond_limit(text.as_bytes()).is_some() => Ok(text),
        Cell::Gap(_) => Ok("NA".to_owned()),
        Cell::Word => Err(crate::batch::not_a_number(text.as_bytes())
            .at_line(record.line)
            .in_column(column, &input.layout.names[column])),
    }
}
