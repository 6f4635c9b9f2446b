//! A table of results, which owes nothing to the layout of an input.

use std::io::Write;
use std::ops::Range;

use genefill_core::{Context, Values};

use super::blocks::{Blocks, Heading};
use super::delimited::{finish, writer};
use super::encode::Encoder;
use super::outlet::Outlet;
use super::target::{OutputFormat, Target};
use crate::number::NumberStyle;
use crate::source::Encoding;
use crate::{Error, Result, pipeline, xlsx};
#[cfg(feature = "polars")]
use crate::{Format, ReadOptions, columnar};

/// Rows that one thread turns into text at a time.
const BLOCK_ROWS: usize = 2048;

/// Enough digits for any use of a result, and few enough that rounding errors do not show.
const STYLE: NumberStyle = NumberStyle { digits: 10, decimal_comma: false };

/// Excel's limit, in characters.
const LONGEST_CELL: usize = 32_767;

/// Named columns of one length.
#[derive(Debug, Clone, PartialEq)]
pub struct Results {
    columns: Vec<(String, Values)>,
}

impl Results {
    /// From each column's name and cells.
    pub fn new(columns: Vec<(String, Values)>) -> Result<Self> {
        if columns.windows(2).any(|pair| pair[0].1.rows() != pair[1].1.rows()) {
            return Err(Error::option("the columns of the results differ in length"));
        }
        Ok(Self { columns })
    }

    /// Writes to `out`, in a format from [`Target::for_results`].
    pub fn write(&self, target: Target, out: &mut dyn Write, context: &Context) -> Result<()> {
        let mut outlet = Outlet::new(out);
        let written = match target.format {
            OutputFormat::Same | OutputFormat::Tsv | OutputFormat::Gct => {
                self.write_text(b'\t', target.gzip, &mut outlet)
            }
            OutputFormat::Csv => self.write_text(b',', target.gzip, &mut outlet),
            OutputFormat::Xlsx => xlsx::create(&self.fitted_to_cells(), &mut outlet, context),
            #[cfg(feature = "polars")]
            OutputFormat::Parquet => {
                columnar::create(self, Format::Parquet, &ReadOptions::default(), &mut outlet, context)
            }
            #[cfg(feature = "polars")]
            OutputFormat::Arrow => columnar::create(self, Format::Arrow, &ReadOptions::default(), &mut outlet, context),
            #[cfg(not(feature = "polars"))]
            _ => Err(super::needs_polars()),
        };
        outlet.finish()?;
        written.and_then(|()| Ok(out.flush()?))
    }

    fn write_text(&self, separator: u8, gzip: bool, out: &mut dyn Write) -> Result<()> {
        let encoder = Encoder { encoding: Encoding::Unmarked, gzip };
        let mut header = writer(separator, Vec::new());
        header.write_record(self.columns.iter().map(|column| &column.0)).map_err(std::io::Error::from)?;
        out.write_all(&encoder.first(&finish(header)?)?)?;
        let work = |rows| encoder.next(self.lines(rows, separator)?);
        pipeline::run(None, &mut self.runs().map(Ok), &work, &mut |bytes| Ok(out.write_all(&bytes)?))
    }

    fn lines(&self, rows: Range<usize>, separator: u8) -> Result<Vec<u8>> {
        let mut lines = writer(separator, Vec::new());
        let mut record = csv::ByteRecord::new();
        let mut field = Vec::new();
        for row in rows {
            record.clear();
            for (_, values) in &self.columns {
                field.clear();
                match values {
                    Values::Numbers(numbers) if numbers[row].is_nan() => field.extend(b"NA"),
                    Values::Numbers(numbers) => STYLE.write(numbers[row], &mut field),
                    Values::Counts(counts) => write!(field, "{}", counts[row])?,
                    Values::Texts(texts) => field.extend(texts[row].as_bytes()),
                }
                record.push_field(&field);
            }
            lines.write_byte_record(&record).map_err(std::io::Error::from)?;
        }
        finish(lines)
    }

    /// With an ellipsis for the end of any text that a workbook's cell cannot hold, such as a huge protein group's ids.
    fn fitted_to_cells(&self) -> Self {
        let mut fitted = self.clone();
        for (_, values) in &mut fitted.columns {
            let Values::Texts(texts) = values else { continue };
            for text in texts.iter_mut().filter(|text| text.len() > LONGEST_CELL) {
                text.replace_range(text.floor_char_boundary(LONGEST_CELL - 1).., "…");
            }
        }
        fitted
    }

    fn runs(&self) -> impl Iterator<Item = Range<usize>> + use<> {
        let rows = self.rows();
        (0..rows).step_by(BLOCK_ROWS).map(move |first| first..rows.min(first + BLOCK_ROWS))
    }

    fn block(&self, rows: Range<usize>) -> Vec<Values> {
        let part = |(_, values): &(String, Values)| match values {
            Values::Numbers(numbers) => Values::Numbers(numbers[rows.clone()].to_vec()),
            Values::Counts(counts) => Values::Counts(counts[rows.clone()].to_vec()),
            Values::Texts(texts) => Values::Texts(texts[rows.clone()].to_vec()),
        };
        self.columns.iter().map(part).collect()
    }
}

impl Blocks for Results {
    fn headings(&self) -> Vec<Heading<'_>> {
        self.columns
            .iter()
            .enumerate()
            .map(|(index, (name, _))| Heading { index, name, holds_numbers: false })
            .collect()
    }

    fn rows(&self) -> usize {
        self.columns.first().map_or(0, |column| column.1.rows())
    }

    fn empty_block(&self) -> Vec<Values> {
        self.block(0..0)
    }

    fn for_each_block(&self, _: &Context, consume: &mut dyn FnMut(usize, Vec<Values>) -> Result<()>) -> Result<()> {
        self.runs().try_for_each(|rows| consume(rows.len(), self.block(rows)))
    }
}
