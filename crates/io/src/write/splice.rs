//! Writes a text file again with estimates spliced into its lines, so that all else keeps its bytes.

use std::io::Write;

use genefill_core::Context;

use super::encode::Encoder;
use super::fill::{Action, Fill, Piece};
use super::patch::Entry;
use crate::layout::{Role, resize_gct};
use crate::text::{Chunk, Dialect, Record, Records, Text};
use crate::{Format, Result};

pub(super) fn write(fill: &Fill, text: &Text, gzip: bool, out: &mut dyn Write, context: &Context) -> Result<()> {
    let input = &fill.document.input;
    let encoder = Encoder { encoding: input.source.encoding()?, gzip };
    out.write_all(&encoder.first(&preamble(fill, &text.chunks(&input.layout)?.0))?)?;
    fill.for_each_piece(context, &|piece| encoder.next(body(fill, piece)?), &mut |bytes| Ok(out.write_all(&bytes)?))
}

fn preamble(fill: &Fill, chunk: &Chunk) -> Vec<u8> {
    let layout = &fill.document.input.layout;
    let (mut out, mut records) = (Vec::new(), chunk.records());
    for index in 0..chunk.record_count {
        let Some(record) = records.next() else { break };
        let has_a_field_for_each_column = layout.header.is_some_and(|header| index >= header)
            || (record.width() == layout.names.len() && !record.text.starts_with(b"!Series"));
        if layout.format == Format::Gct && index == 1 {
            out.extend(resize_gct(record.text, fill.dropped_rows.len(), fill.dropped_columns.len()));
        } else if has_a_field_for_each_column {
            let first_column = usize::from(layout.short_header && layout.header == Some(index));
            copy_without(&record, &fill.dropped_columns, first_column, chunk.dialect, &mut out);
        } else {
            out.extend(record.text);
        }
        out.extend(record.ending);
    }
    out
}

fn body(fill: &Fill, piece: &Piece) -> Result<Vec<u8>> {
    let Chunk { text, dialect, .. } = &piece.chunk;
    let mut out = Vec::with_capacity(text.len() + text.len() / 4);
    fill.for_each_record(piece, &mut |record, action| {
        let start = out.len();
        match action {
            Action::Drop => return Ok(()),
            Action::Fill(entries) => splice(fill, record, entries, *dialect, &mut out),
            Action::Pass(_) => out.extend_from_slice(record.text),
        }
        if !fill.dropped_columns.is_empty() && matches!(action, Action::Fill(_) | Action::Pass(Role::Margin)) {
            let whole = out.split_off(start);
            if let Some(filled) = Records::new(*dialect, &whole, record.line).next() {
                copy_without(&filled, &fill.dropped_columns, 0, *dialect, &mut out);
            }
        }
        out.extend_from_slice(record.ending);
        Ok(())
    })?;
    Ok(out)
}

fn splice(fill: &Fill, record: &Record, entries: &[Entry], dialect: Dialect, out: &mut Vec<u8>) {
    let style = fill.document.input.number_style();
    let quote: &[u8] = if style.decimal_comma && dialect.separator == b',' { b"\"" } else { b"" };
    let (mut copied, mut width) = (0, record.width());
    for &(position, value) in entries.iter().filter(|entry| entry.1.is_finite()) {
        let column = fill.document.columns[position as usize];
        let span = record.span(column).unwrap_or(record.text.len()..record.text.len());
        // The padding around the gap's marker stays.
        let field = &record.text[span.clone()];
        let start = span.end - field.trim_ascii_start().len();
        out.extend_from_slice(&record.text[copied..start]);
        // A line whose trailing blanks were trimmed gets its separators back.
        out.extend(std::iter::repeat_n(dialect.separator, (column + 1).saturating_sub(width)));
        out.extend_from_slice(quote);
        style.write(value, out);
        out.extend_from_slice(quote);
        (copied, width) = (start + field.trim_ascii().len(), width.max(column + 1));
    }
    out.extend_from_slice(&record.text[copied..]);
}

/// Copies a record without the `dropped` columns. Its first field is in `first_column`.
fn copy_without(record: &Record, dropped: &[usize], first_column: usize, dialect: Dialect, out: &mut Vec<u8>) {
    let kept = (0..record.width()).filter(|field| dropped.binary_search(&(field + first_column)).is_err());
    for (count, field) in kept.enumerate() {
        out.extend((count > 0).then_some(dialect.separator));
        out.extend_from_slice(record.raw(field));
    }
}
