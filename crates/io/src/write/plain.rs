//! Any file as a plain table of a header and rows, which every conversion starts from.

use std::borrow::Cow;

use genefill_core::{Context, Values};

use super::blocks::{Blocks, Heading};
use super::fill::{Action, Content, Fill, Piece};
use crate::input::Body;
use crate::number::{Notation, parse_number};
use crate::text::{Record, unquote};
use crate::{Error, Input, Result};

/// A cell of a plain table.
pub(crate) enum Value<'a> {
    Text(Cow<'a, [u8]>),
    /// A number as the file has it, but with a decimal point.
    Observed(Cow<'a, [u8]>),
    Estimate(f64),
    Gap,
}

fn push(values: &mut Values, value: &Value) -> Result<()> {
    match (values, value) {
        (Values::Texts(texts), Value::Text(text)) => {
            texts.push(str::from_utf8(text).map_err(|_| not_utf8())?.to_owned())
        }
        (Values::Texts(texts), _) => texts.push(String::new()),
        (Values::Numbers(numbers), Value::Observed(text)) => {
            numbers.push(parse_number(text, false).unwrap_or(f64::NAN))
        }
        (Values::Numbers(numbers), &Value::Estimate(value)) => numbers.push(value),
        (Values::Numbers(numbers), _) => numbers.push(f64::NAN),
        (Values::Counts(_), _) => {}
    }
    Ok(())
}

/// A column of a plain table.
pub(crate) struct Column {
    /// Its place in the file.
    pub index: usize,
    pub name: String,
    pub raw_name: Vec<u8>,
    /// Its place among the data columns.
    pub data: Option<u32>,
}

pub(crate) struct Plain<'a> {
    pub fill: &'a Fill<'a>,
    pub columns: Vec<Column>,
}

impl<'a> Plain<'a> {
    pub fn new(fill: &'a Fill<'a>) -> Result<Self> {
        let layout = &fill.document.input.layout;
        let raw_names = raw_names(&fill.document.input)?;
        let column = |index: usize| {
            let data = fill.document.columns.binary_search(&index).ok().map(|position| position as u32);
            let is_id = Some(index) == layout.id;
            let is_padding = layout.names[index].is_empty() && layout.blank[index];
            let is_wanted = data.is_some() || is_id || (fill.content == Content::Values && !is_padding);
            let name = if is_id && layout.names[index].is_empty() { "id".to_owned() } else { layout.label(index) };
            let raw_name =
                raw_names.get(index).filter(|raw| !raw.is_empty()).cloned().unwrap_or_else(|| name.clone().into());
            (is_wanted && fill.dropped_columns.binary_search(&index).is_err()).then_some(Column {
                index,
                name,
                raw_name,
                data,
            })
        };
        Ok(Self { fill, columns: (0..layout.names.len()).filter_map(column).collect() })
    }

    /// Calls `visit` with the line number and the cells of each row of a piece.
    pub fn for_each_row(&self, piece: &Piece, visit: &mut dyn FnMut(u64, &[Value]) -> Result<()>) -> Result<()> {
        let mut estimates = vec![None; self.fill.document.columns.len()];
        self.fill.for_each_record(piece, &mut |record, action| {
            let Action::Fill(entries) = action else { return Ok(()) };
            entries.iter().for_each(|&(position, value)| estimates[position as usize] = Some(value));
            let value = |column: &Column| match column.data {
                Some(position) => self.number(record, column.index, estimates[position as usize].take()),
                None if piece.chunk.dialect.aligned => Value::Text(unquote(record.raw(column.index).trim_ascii())),
                None => Value::Text(unquote(record.raw(column.index))),
            };
            visit(record.line, &self.columns.iter().map(value).collect::<Vec<_>>())
        })
    }

    fn number<'r>(&self, record: &Record<'r, '_>, column: usize, estimate: Option<f64>) -> Value<'r> {
        let digit = |text: &'static str| Value::Observed(Cow::Borrowed(text.as_bytes()));
        match (self.fill.content, estimate) {
            (Content::Mask, Some(value)) if value.is_finite() => digit("1"),
            (Content::Mask, _) | (Content::Deviations, None) => digit("0"),
            (_, Some(value)) if value.is_finite() => Value::Estimate(value),
            (_, Some(_)) => Value::Gap,
            (Content::Values, None) => {
                Value::Observed(observed(record.raw(column), self.fill.document.input.cells.notation))
            }
        }
    }
}

impl Blocks for Plain<'_> {
    fn headings(&self) -> Vec<Heading<'_>> {
        let layout = &self.fill.document.input.layout;
        let holds_numbers = |column: &Column| layout.is_numeric_annotation(column.index);
        self.columns
            .iter()
            .map(|column| Heading { index: column.index, name: &column.name, holds_numbers: holds_numbers(column) })
            .collect()
    }

    fn rows(&self) -> usize {
        self.fill.document.rows - self.fill.dropped_rows.len()
    }

    fn empty_block(&self) -> Vec<Values> {
        let empty = |column: &Column| {
            if column.data.is_some() { Values::Numbers(Vec::new()) } else { Values::Texts(Vec::new()) }
        };
        self.columns.iter().map(empty).collect()
    }

    fn for_each_block(
        &self,
        context: &Context,
        consume: &mut dyn FnMut(usize, Vec<Values>) -> Result<()>,
    ) -> Result<()> {
        if let Some(column) = self.columns.iter().find(|column| str::from_utf8(&column.raw_name).is_err()) {
            return Err(not_utf8().in_column(column.index, &column.name));
        }
        let of_piece = |piece: &Piece| {
            let (mut rows, mut block) = (0, self.empty_block());
            self.for_each_row(piece, &mut |line, cells| {
                rows += 1;
                for ((values, cell), column) in block.iter_mut().zip(cells).zip(&self.columns) {
                    push(values, cell).map_err(|error| error.at_line(line).in_column(column.index, &column.name))?;
                }
                Ok(())
            })?;
            Ok((rows, block))
        };
        self.fill.for_each_piece(context, &of_piece, &mut |(rows, block)| consume(rows, block))
    }
}

fn observed(field: &[u8], notation: Notation) -> Cow<'_, [u8]> {
    if !notation.decimal_comma && field.iter().all(|byte| (b'-'..=b'e').contains(byte)) {
        return Cow::Borrowed(field);
    }
    notation.plain(&unquote(field)).map_or(Cow::Borrowed(field), |plain| Cow::Owned(plain.into_bytes()))
}

/// The column names in the file's own bytes, which differ from the layout's if they are not UTF-8.
fn raw_names(input: &Input) -> Result<Vec<Vec<u8>>> {
    let (Body::Text(text), Some(header)) = (&input.body, input.layout.header) else { return Ok(Vec::new()) };
    let preamble = text.chunks(&input.layout)?.0;
    let mut records = preamble.records();
    (0..header).for_each(|_| _ = records.next());
    let mut names = vec![Vec::new(); usize::from(input.layout.short_header)];
    if let Some(record) = records.next() {
        names.extend((0..record.width()).map(|field| unquote(record.raw(field)).trim_ascii().to_vec()));
    }
    Ok(names)
}

fn not_utf8() -> Error {
    Error::content("this text is not UTF-8, so it cannot be converted; save the file as UTF-8, or keep its format")
}
