//! Decodes runs of rows from either kind of file.

use std::io::BufReader;
use std::ops::Range;
use std::sync::{Arc, PoisonError};

use memmap2::MmapOptions;
use polars_arrow::array::{Array, new_empty_array};
use polars_arrow::datatypes::{ArrowDataType, ArrowSchema, ArrowSchemaRef, Field, TimeUnit};
use polars_arrow::io::ipc::read as ipc;
use polars_buffer::Buffer;
use polars_parquet::read::{self as parquet, BasicDecompressor, Filter, PageReader, RowGroupMetadata};
use polars_utils::mmap::MMapSemaphore;
use rayon::prelude::*;

use super::error::{damaged, guarded};
use crate::source::{Source, Storage};
use crate::{Format, Result};

pub(super) type Arrays = Vec<Box<dyn Array>>;

#[derive(Debug)]
pub(super) enum Metadata {
    Parquet(parquet::FileMetadata),
    Arrow(ipc::FileMetadata),
}

/// Rows within one row group or record batch.
#[derive(Debug, Clone)]
pub(super) struct Run {
    pub group: usize,
    pub rows: Range<usize>,
}

#[derive(Debug)]
pub(super) struct Store {
    source: Source,
    pub metadata: Metadata,
    pub schema: ArrowSchemaRef,
    /// The number of rows in each row group or record batch.
    pub group_rows: Vec<usize>,
}

/// Arrow's types, or Parquet's own where it stores them in other units, so that they are written back alike.
fn parquet_schema(metadata: &parquet::FileMetadata) -> Result<ArrowSchema> {
    use ArrowDataType::{Date64, Time32, Timestamp};
    let mut schema = parquet::infer_schema(metadata).map_err(damaged)?;
    let stored = parquet::schema::parquet_to_arrow_schema(metadata.schema().fields());
    for (field, stored) in schema.iter_values_mut().zip(stored.iter_values()) {
        if matches!(field.dtype, Date64 | Time32(TimeUnit::Second) | Timestamp(TimeUnit::Second, _)) {
            field.dtype = stored.dtype.clone();
        }
    }
    Ok(schema)
}

impl Store {
    pub fn open(source: &Source, format: Format) -> Result<Self> {
        let (source, mut reader) = (source.clone(), BufReader::new(source.raw()));
        if format == Format::Parquet {
            let metadata = parquet::read_metadata(&mut reader).map_err(damaged)?;
            let schema = Arc::new(parquet_schema(&metadata)?);
            let group_rows = metadata.row_groups.iter().map(RowGroupMetadata::num_rows).collect();
            return Ok(Self { source, metadata: Metadata::Parquet(metadata), schema, group_rows });
        }
        let metadata = ipc::read_file_metadata(&mut reader).map_err(damaged)?;
        let count =
            |block| ipc::get_row_count_from_blocks(&mut reader, block).map(|rows| rows as usize).map_err(damaged);
        let group_rows = metadata.blocks.chunks(1).map(count).collect::<Result<_>>()?;
        Ok(Self { source, schema: metadata.schema.clone(), metadata: Metadata::Arrow(metadata), group_rows })
    }

    /// All rows, in runs of at most `most_rows`. A record batch can only be decoded whole.
    pub fn runs(&self, most_rows: usize) -> impl Iterator<Item = Run> + Send + '_ {
        let step = if matches!(self.metadata, Metadata::Parquet(_)) { most_rows } else { usize::MAX };
        self.group_rows.iter().enumerate().flat_map(move |(group, &rows)| {
            (0..rows).step_by(step).map(move |start| Run { group, rows: start..start.saturating_add(step).min(rows) })
        })
    }

    /// One array for each column. In an Arrow file the run starts at its batch's first row.
    pub fn decode(&self, run: &Run) -> Result<Arrays> {
        let arrays: Arrays = guarded(|| match &self.metadata {
            Metadata::Parquet(metadata) => {
                let fields: Vec<&Field> = self.schema.iter_values().collect();
                let group = &metadata.row_groups[run.group];
                let decode_some = |fields: &[&Field]| {
                    // Mapping only these columns keeps the file from filling the memory or the address space.
                    let span = span_of(group, fields);
                    let bytes = self.bytes(span.clone())?;
                    fields.iter().map(|field| decode_column(&bytes, span.start, group, field, run)).collect()
                };
                let parts: Result<Vec<Arrays>> =
                    fields.par_chunks(fields.len().div_ceil(64).max(1)).map(decode_some).collect();
                Ok(parts?.into_iter().flatten().collect())
            }
            Metadata::Arrow(metadata) => {
                let mut reader = ipc::FileReader::new(BufReader::new(self.source.raw()), metadata.clone(), None, None);
                reader.set_current_block(run.group);
                let batch = reader.next().ok_or_else(|| damaged("a batch is missing"))?.map_err(damaged)?;
                Ok(batch.arrays().iter().map(|array| array.sliced(0, run.rows.len())).collect())
            }
        })?;
        let is_whole = arrays.len() == self.schema.len() && arrays.iter().all(|array| array.len() == run.rows.len());
        if is_whole { Ok(arrays) } else { Err(damaged("its columns differ in length")) }
    }

    fn bytes(&self, span: Range<u64>) -> Result<Buffer<u8>> {
        struct Shared(Arc<Vec<u8>>);
        impl AsRef<[u8]> for Shared {
            fn as_ref(&self) -> &[u8] {
                &self.0
            }
        }
        if span.end > self.source.len {
            return Err(damaged("a column ends after the file"));
        }
        Ok(match &self.source.storage {
            Storage::Memory(bytes) => {
                Buffer::from_owner(Shared(bytes.clone())).sliced(span.start as usize..span.end as usize)
            }
            Storage::File(file, _) => {
                let file = file.lock().unwrap_or_else(PoisonError::into_inner);
                let mut options = MmapOptions::new();
                options.offset(span.start).len((span.end - span.start) as usize);
                Buffer::from_owner(MMapSemaphore::new_from_file_with_options(&file, options)?)
            }
        })
    }
}

/// The bytes of the file that hold these columns of a row group.
fn span_of(group: &RowGroupMetadata, fields: &[&Field]) -> Range<u64> {
    let leaves = fields.iter().filter_map(|field| group.columns_under_root_iter(&field.name)).flatten();
    let ranges = leaves.map(|leaf| leaf.byte_range());
    ranges.reduce(|span, range| span.start.min(range.start)..span.end.max(range.end)).unwrap_or_default()
}

/// Decodes a column from `span`, which starts at `offset` in the file.
fn decode_column(
    span: &Buffer<u8>,
    offset: u64,
    group: &RowGroupMetadata,
    field: &Field,
    run: &Run,
) -> Result<Box<dyn Array>> {
    let (mut pages, mut types) = (Vec::new(), Vec::new());
    for leaf in group.columns_under_root_iter(&field.name).ok_or_else(|| damaged("a column is missing"))? {
        let range = leaf.byte_range();
        let within = (range.start - offset) as usize..(range.end - offset) as usize;
        let bytes = std::io::Cursor::new(span.clone().sliced(within));
        pages.push(BasicDecompressor::new(PageReader::new(bytes, leaf, Vec::new(), usize::MAX), Vec::new()));
        types.push(&leaf.descriptor().descriptor.primitive_type);
    }
    let filter = Some(Filter::Range(run.rows.clone()));
    let (mut parts, _) = parquet::column_iter_to_arrays(pages, types, field.clone(), filter).map_err(damaged)?;
    if parts.len() > 1 {
        return polars_arrow::compute::concatenate::concatenate_unchecked(&parts).map_err(damaged);
    }
    Ok(parts.pop().unwrap_or_else(|| new_empty_array(field.dtype.clone())))
}
