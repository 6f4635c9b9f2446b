//! Converts to TSV, CSV and GCT.

use std::io::Write;

use genefill_core::Context;

use super::blocks::Blocks;
use super::encode::Encoder;
use super::fill::Piece;
use super::plain::{Column, Plain, Value};
use super::target::OutputFormat;
use crate::Result;
use crate::number::NumberStyle;
use crate::source::Encoding;

/// The order of the fields in a line: positions among the table's columns, `None` for a blank.
type Order = Vec<Option<usize>>;

pub(super) fn write(
    plain: &Plain,
    format: OutputFormat,
    gzip: bool,
    out: &mut dyn Write,
    context: &Context,
) -> Result<()> {
    let separator = if format == OutputFormat::Csv { b',' } else { b'\t' };
    let (top, order) = if format == OutputFormat::Gct {
        gct_top(plain)
    } else {
        (String::new(), (0..plain.columns.len()).map(Some).collect())
    };
    let mut header = writer(separator, top.into_bytes());
    let name = |(field, position): (usize, &Option<usize>)| {
        position.map_or(if field == 0 { "Name" } else { "Description" }.as_bytes(), |position| {
            &plain.columns[position].raw_name
        })
    };
    header.write_record(order.iter().enumerate().map(name)).map_err(std::io::Error::from)?;
    let encoder = Encoder { encoding: Encoding::Unmarked, gzip };
    out.write_all(&encoder.first(&finish(header)?)?)?;
    let work = |piece: &Piece| encoder.next(lines(plain, piece, &order, separator)?);
    plain.fill.for_each_piece(context, &work, &mut |bytes| Ok(out.write_all(&bytes)?))
}

/// GCT's two first lines, and its order: the id, the annotations, the samples.
fn gct_top(plain: &Plain) -> (String, Order) {
    let id = plain.fill.document.input.layout.id;
    let those = |wanted: &dyn Fn(&Column) -> bool| -> Order {
        (0..plain.columns.len()).filter(|&position| wanted(&plain.columns[position])).map(Some).collect()
    };
    let ids = vec![plain.columns.iter().position(|column| Some(column.index) == id)];
    let mut annotations = those(&|column| column.data.is_none() && Some(column.index) != id);
    let samples = those(&|column| column.data.is_some());
    annotations.resize(annotations.len().max(1), None);
    let top = match annotations.len() {
        1 => format!("#1.2\n{}\t{}\n", plain.rows(), samples.len()),
        count => format!("#1.3\n{}\t{}\t{count}\t0\n", plain.rows(), samples.len()),
    };
    (top, [ids, annotations, samples].concat())
}

fn lines(plain: &Plain, piece: &Piece, order: &Order, separator: u8) -> Result<Vec<u8>> {
    let style = NumberStyle { decimal_comma: false, ..plain.fill.document.input.number_style() };
    let mut lines = writer(separator, Vec::with_capacity(piece.chunk.text.len()));
    let (mut record, mut number) = (csv::ByteRecord::new(), Vec::new());
    plain.for_each_row(piece, &mut |_, values| {
        record.clear();
        for position in order {
            match position.map(|position| &values[position]) {
                Some(Value::Text(text) | Value::Observed(text)) => record.push_field(text),
                Some(&Value::Estimate(value)) => {
                    number.clear();
                    style.write(value, &mut number);
                    record.push_field(&number);
                }
                Some(Value::Gap) | None => record.push_field(b"NA"),
            }
        }
        Ok(lines.write_byte_record(&record).map_err(std::io::Error::from)?)
    })?;
    finish(lines)
}

pub(super) fn writer(separator: u8, start: Vec<u8>) -> csv::Writer<Vec<u8>> {
    csv::WriterBuilder::new().delimiter(separator).from_writer(start)
}

pub(super) fn finish(writer: csv::Writer<Vec<u8>>) -> Result<Vec<u8>> {
    Ok(writer.into_inner().map_err(csv::IntoInnerError::into_error)?)
}
