//! Encodes arrays as either kind of file.

use std::io::{BufWriter, Write};
use std::sync::Arc;

use polars_arrow::array::Array;
use polars_arrow::datatypes::{ArrowSchema, ArrowSchemaRef};
use polars_arrow::io::ipc::write as ipc;
use polars_arrow::record_batch::RecordBatch;
use polars_error::{PolarsError, PolarsResult};
use polars_parquet::parquet::error::ParquetError;
use polars_parquet::read::FallibleStreamingIterator;
use polars_parquet::write::{
    self as parquet, CompressedPage, CompressionOptions, DynIter, DynStreamingIterator, Encoding, KeyValue,
    ParquetType, StatisticsOptions, Version,
};
use rayon::prelude::*;

use super::error::guarded;
use super::store::{Arrays, Store};
use crate::{Error, Format, Result};

const PARQUET_OPTIONS: parquet::WriteOptions = parquet::WriteOptions {
    statistics: StatisticsOptions {
        min_value: true,
        max_value: true,
        distinct_count: false,
        null_count: true,
        binary_statistics_truncate_length: None,
    },
    version: Version::V1,
    compression: CompressionOptions::Snappy,
    data_page_size: None,
};

pub(super) struct Sink<'a> {
    writer: Writer<'a>,
    schema: ArrowSchemaRef,
}

enum Writer<'a> {
    Parquet(Box<parquet::FileWriter<BufWriter<&'a mut dyn Write>>>, Vec<KeyValue>),
    Arrow(Box<ipc::FileWriter<BufWriter<&'a mut dyn Write>>>),
}

impl<'a> Sink<'a> {
    /// Starts a file. It takes over the metadata of an `original` of its own kind, such as pandas' index.
    pub fn new(format: Format, schema: ArrowSchema, original: Option<&Store>, out: &'a mut dyn Write) -> Result<Self> {
        let (schema, out) = (Arc::new(schema), BufWriter::with_capacity(1 << 16, out));
        let pairs = original.map(|store| store.pairs_for(&schema)).unwrap_or_default();
        let writer = guarded(|| {
            if format == Format::Arrow {
                let mut writer =
                    ipc::FileWriter::new(out, schema.clone(), None, ipc::WriteOptions { compression: None });
                if !pairs.is_empty() {
                    writer.set_custom_schema_metadata(Arc::new(
                        pairs.into_iter().map(|(key, value)| (key.into(), value.into())).collect(),
                    ));
                }
                writer.start()?;
                return Ok(Writer::Arrow(Box::new(writer)));
            }
            let pairs = pairs.into_iter().map(|(key, value)| KeyValue { key, value: Some(value) }).collect();
            Ok(Writer::Parquet(Box::new(parquet::FileWriter::try_new(out, (*schema).clone(), PARQUET_OPTIONS)?), pairs))
        })?;
        Ok(Self { writer, schema })
    }

    /// Adds a row group or record batch.
    pub fn write(&mut self, rows: usize, arrays: Arrays) -> Result<()> {
        guarded(|| match &mut self.writer {
            _ if rows == 0 => Ok(()),
            Writer::Arrow(writer) => Ok(writer.write(&RecordBatch::try_new(rows, self.schema.clone(), arrays)?, None)?),
            Writer::Parquet(writer, _) => {
                let types = writer.parquet_schema().fields();
                let encodings: Vec<_> =
                    self.schema.iter_values().map(|field| parquet::get_dtype_encoding(&field.dtype)).collect();
                let encode = |column: usize| pages(arrays[column].as_ref(), &types[column], &encodings[column]);
                let columns: Vec<_> = (0..arrays.len()).into_par_iter().map(encode).collect::<PolarsResult<_>>()?;
                let leaves =
                    columns.into_iter().flatten().map(|pages| Ok(DynStreamingIterator::new(Pages::new(pages))));
                Ok(writer.write(rows as u64, DynIter::new(leaves))?)
            }
        })
    }

    pub fn finish(self) -> Result<()> {
        let mut out = match self.writer {
            Writer::Parquet(mut writer, pairs) => writer.end(Some(pairs)).map(|_| writer.into_inner()),
            Writer::Arrow(mut writer) => writer.finish().map(|()| writer.into_inner()),
        }?;
        Ok(out.flush()?)
    }
}

/// The compressed pages of each leaf of a column.
fn pages(array: &dyn Array, kind: &ParquetType, encodings: &[Encoding]) -> PolarsResult<Vec<Vec<CompressedPage>>> {
    // Looking for repeats among measurements takes most of the time and finds none.
    let is_flat =
        encodings.len() == 1 && !matches!(array.dtype(), polars_arrow::datatypes::ArrowDataType::Dictionary(..));
    let encodings = if is_flat { &[Encoding::Plain] } else { encodings };
    let compress = |page: PolarsResult<_>| {
        parquet::compress(page?, Vec::new(), PARQUET_OPTIONS.compression).map_err(|error: ParquetError| error.into())
    };
    let leaves = parquet::array_to_columns(array, kind.clone(), PARQUET_OPTIONS, encodings)?;
    leaves.into_iter().map(|leaf| leaf.map(compress).collect()).collect()
}

/// Finished pages in the form that the writer takes.
struct Pages {
    rest: std::vec::IntoIter<CompressedPage>,
    current: Option<CompressedPage>,
}

impl Pages {
    fn new(pages: Vec<CompressedPage>) -> Self {
        Self { rest: pages.into_iter(), current: None }
    }
}

impl FallibleStreamingIterator for Pages {
    type Item = CompressedPage;
    type Error = PolarsError;

    fn advance(&mut self) -> PolarsResult<()> {
        self.current = self.rest.next();
        Ok(())
    }

    fn get(&self) -> Option<&CompressedPage> {
        self.current.as_ref()
    }
}

impl From<PolarsError> for Error {
    fn from(error: PolarsError) -> Self {
        match error {
            PolarsError::IO { error, .. } => std::io::Error::new(error.kind(), error.to_string()).into(),
            error => Self::content(format!("the table could not be encoded ({error})")),
        }
    }
}
