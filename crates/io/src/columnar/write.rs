//! Writes Parquet and Arrow IPC: a columnar input with its gaps filled, or any table converted.

use std::io::Write;

use genefill_core::{Context, Values};
use polars_arrow::array::{Array, DictionaryArray, Float64Array, Int64Array, ListArray, MapArray, Utf8Array};
use polars_arrow::bitmap::Bitmap;
use polars_arrow::bitmap::utils::SlicesIterator;
use polars_arrow::compute::concatenate::concatenate_unchecked;
use polars_arrow::datatypes::{ArrowDataType, ArrowSchema, Field};
use polars_arrow::match_integer_type;
use polars_compute::cast::cast_default;
use polars_error::PolarsResult;
use rayon::prelude::*;

use super::column::Column;
use super::error::guarded;
use super::frame::{Frame, run_rows};
use super::sink::Sink;
use super::store::Arrays;
use crate::cell::{Cell, CellReader};
use crate::write::Blocks;
use crate::{Error, Fill, Format, ReadOptions, Result};

/// Writes a columnar input with all but its gaps as it was.
pub(crate) fn patch(fill: &Fill, frame: &Frame, out: &mut dyn Write, context: &Context) -> Result<()> {
    let document = fill.document;
    let mut fields: Vec<Field> = frame.store.schema.iter_values().cloned().collect();
    for (&column, _) in document.columns.iter().zip(&document.has_gaps).filter(|(_, has_gaps)| **has_gaps) {
        if fields[column].dtype != ArrowDataType::Float32 {
            fields[column].dtype = ArrowDataType::Float64;
        }
    }
    let is_kept = |column: &usize| fill.dropped_columns.binary_search(column).is_err();
    let kept: Vec<usize> = (0..fields.len()).filter(is_kept).collect();
    let schema = kept.iter().map(|&column| fields[column].clone()).collect();
    let mut sink = Sink::new(frame.format, schema, Some(&frame.store), out)?;

    let (stage, mut first_row) = (context.stage("writing", document.rows), 0);
    for run in frame.runs() {
        let rows = first_row..first_row + run.rows.len();
        first_row = rows.end;
        let (arrays, by_column) =
            (frame.store.decode(&run)?, (fill.patches)(rows.clone())?.transposed(document.columns.len()));
        let kept_rows: Bitmap = rows.clone().map(|row| fill.dropped_rows.binary_search(&row).is_err()).collect();
        let finish = |&column: &usize| {
            let array = match document.columns.binary_search(&column) {
                Ok(position) if document.has_gaps[position] => {
                    let filled = filled(arrays[column].as_ref(), by_column.row(position), &document.input.cells);
                    cast_default(&filled, &fields[column].dtype)?
                }
                _ => arrays[column].clone(),
            };
            Ok(rows_of(array.as_ref(), &kept_rows)?)
        };
        sink.write(kept_rows.set_bits(), guarded(|| kept.par_iter().map(finish).collect())?)?;
        stage.advance(rows.len())?;
    }
    sink.finish()
}

/// The `kept` rows. polars' own filter loses types such as dates, and knows no categories or maps.
fn rows_of(array: &dyn Array, kept: &Bitmap) -> PolarsResult<Box<dyn Array>> {
    if let ArrowDataType::Dictionary(key, ..) = array.dtype() {
        return match_integer_type!(key, |$T| {
            let categories = array.as_any().downcast_ref::<DictionaryArray<$T>>().expect("the type says so");
            let keys = rows_of(categories.keys(), kept)?.as_any().downcast_ref().cloned().expect("the type is kept");
            Ok(DictionaryArray::<$T>::try_new(array.dtype().clone(), keys, categories.values().clone())?.boxed())
        });
    }
    if let (Some(map), ArrowDataType::Map(entry, _)) = (array.as_any().downcast_ref::<MapArray>(), array.dtype()) {
        // A map is laid out as a list of its entries.
        let as_list = ArrowDataType::List(entry.clone());
        let list = ListArray::try_new(as_list, map.offsets().clone(), map.field().clone(), map.validity().cloned())?;
        let list: ListArray<i32> = rows_of(&list, kept)?.as_any().downcast_ref().cloned().expect("the type is kept");
        let (offsets, entries) = (list.offsets().clone(), list.values().clone());
        return Ok(MapArray::try_new(array.dtype().clone(), offsets, entries, list.validity().cloned())?.boxed());
    }
    let runs = SlicesIterator::new(kept).chain([(0, 0)]);
    concatenate_unchecked(&Vec::from_iter(runs.map(|(start, length)| array.sliced(start, length))))
}

/// A column as numbers, with the estimates in their rows.
fn filled(array: &dyn Array, estimates: &[(u32, f64)], cells: &CellReader) -> Float64Array {
    let column = Column::new(array);
    let mut values: Vec<Option<f64>> = match &column {
        Column::Numbers(numbers, _) => numbers.iter().map(Option::<&f64>::copied).collect(),
        _ => {
            let number = |row| {
                if let Cell::Number(number) = column.cell(row, cells) { Some(number) } else { None }
            };
            (0..array.len()).map(number).collect()
        }
    };
    estimates.iter().filter(|entry| entry.1.is_finite()).for_each(|&(row, value)| values[row as usize] = Some(value));
    values.into()
}

/// Converts any table: data columns become doubles, and all others text.
pub(crate) fn create(
    table: &dyn Blocks,
    format: Format,
    options: &ReadOptions,
    out: &mut dyn Write,
    context: &Context,
) -> Result<()> {
    let mut schema = ArrowSchema::default();
    for (column, values) in table.headings().into_iter().zip(table.empty_block()) {
        let field = Field::new(column.name.into(), to_array(values).dtype().clone(), true);
        if schema.insert(field.name.clone(), field).is_some() {
            let problem = format!("{format} cannot hold two columns of one name; rename one, or write .tsv");
            return Err(Error::content(problem).in_column(column.index, column.name));
        }
    }
    let mut sink = Sink::new(format, schema, None, out)?;
    let (mut group, mut group_rows) = (table.empty_block(), 0);
    let mut flush =
        |group: Vec<Values>, rows| sink.write(rows, group.into_par_iter().map(to_array).collect::<Arrays>());
    table.for_each_block(context, &mut |rows, block| {
        group.iter_mut().zip(block).for_each(|(column, more)| append(column, more));
        group_rows += rows;
        if group_rows < run_rows(group.len(), options) {
            return Ok(());
        }
        flush(std::mem::replace(&mut group, table.empty_block()), std::mem::take(&mut group_rows))
    })?;
    flush(group, group_rows)?;
    sink.finish()
}

fn append(values: &mut Values, more: Values) {
    match (values, more) {
        (Values::Numbers(numbers), Values::Numbers(more)) => numbers.extend(more),
        (Values::Counts(counts), Values::Counts(more)) => counts.extend(more),
        (Values::Texts(texts), Values::Texts(more)) => texts.extend(more),
        _ => {}
    }
}

fn to_array(values: Values) -> Box<dyn Array> {
    match values {
        Values::Numbers(numbers) => {
            let present: Bitmap = numbers.iter().map(|number| !number.is_nan()).collect();
            Float64Array::from_vec(numbers).with_validity(Some(present)).boxed()
        }
        Values::Counts(counts) => Int64Array::from_values(counts.into_iter().map(i64::from)).boxed(),
        Values::Texts(texts) => Utf8Array::<i64>::from_slice(texts).boxed(),
    }
}
