//! Converts to a new workbook, of which one row is in memory at a time.

use std::io::{self, Write};
use std::sync::mpsc::{self, Receiver, Sender};

use genefill_core::{Context, Values};
use rust_xlsxwriter::{DocProperties, ExcelDateTime, Workbook, Worksheet, XlsxError};

use crate::write::Blocks;
use crate::{Error, Result};

const SHEET_ROWS: usize = 1 << 20;
const SHEET_COLUMNS: usize = 1 << 14;

pub(crate) fn create(table: &dyn Blocks, out: &mut dyn Write, context: &Context) -> Result<()> {
    let headings = table.headings();
    if table.rows() >= SHEET_ROWS || headings.len() > SHEET_COLUMNS {
        let problem =
            format!("a sheet holds {SHEET_ROWS} rows and {SHEET_COLUMNS} columns at most; write .tsv or .parquet");
        return Err(Error::limit(problem));
    }
    let mut workbook = Workbook::new();
    // The clock stays out, so that the same run gives the same bytes.
    workbook.set_properties(
        &DocProperties::new().set_creation_datetime(&ExcelDateTime::from_ymd(1980, 1, 1).map_err(refused)?),
    );
    let (sender, encoded) = mpsc::channel();
    workbook.save_to_writer_start(Relay(sender)).map_err(refused)?;
    let sheet = workbook.add_worksheet_with_streaming().map_err(refused)?;
    let last_column = headings.len().saturating_sub(1) as u16;
    sheet.set_used_range(0, 0, table.rows() as u32, last_column).map_err(refused)?;
    sheet.write_row(0, 0, headings.iter().map(|column| column.name)).map_err(refused)?;
    let mut row = 0;
    table.for_each_block(context, &mut |rows, block| {
        for position in 0..rows {
            row += 1;
            for ((index, values), column) in (0..).zip(&block).zip(&headings) {
                write_cell(sheet, (row, index), values, position, column.holds_numbers)
                    .map_err(|error| refused(error).in_column(column.index, column.name))?;
            }
        }
        pass_on(&encoded, out)
    })?;
    workbook.save_to_writer_finish().map_err(refused)?;
    pass_on(&encoded, out)
}

/// A streaming workbook must own its writer, so it gets this one in place of the borrowed output.
struct Relay(Sender<Vec<u8>>);

impl Write for Relay {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        // After a failure nobody listens, and the rest of the workbook is not wanted.
        let _ = self.0.send(bytes.to_vec());
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Writes what the workbook has encoded so far.
fn pass_on(encoded: &Receiver<Vec<u8>>, out: &mut dyn Write) -> Result<()> {
    Ok(encoded.try_iter().try_for_each(|bytes| out.write_all(&bytes))?)
}

fn write_cell(
    sheet: &mut Worksheet,
    (row, column): (u32, u16),
    values: &Values,
    position: usize,
    holds_numbers: bool,
) -> Result<(), XlsxError> {
    match values {
        Values::Numbers(numbers) if numbers[position].is_nan() => return Ok(()),
        Values::Numbers(numbers) => sheet.write_number(row, column, numbers[position])?,
        Values::Counts(counts) => sheet.write_number(row, column, counts[position])?,
        Values::Texts(texts) => {
            let text = &texts[position];
            // Only a number that reads back as the same text becomes one; `007` and `=1+1` stay text.
            let is_faithful = |number: &f64| holds_numbers && number.is_finite() && number.to_string() == *text;
            match text.parse().ok().filter(is_faithful) {
                Some(number) => sheet.write_number(row, column, number)?,
                None => sheet.write_string(row, column, text)?,
            }
        }
    };
    Ok(())
}

fn refused(error: XlsxError) -> Error {
    Error::content(format!("the table does not fit a workbook ({error}); write .tsv or .parquet"))
}
