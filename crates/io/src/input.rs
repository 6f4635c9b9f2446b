//! A file whose format and layout are known, before its rows are read.

use std::path::Path;

use genefill_schema::Long;

use crate::batch::Batch;
use crate::cell::CellReader;
#[cfg(feature = "polars")]
use crate::columnar::Frame;
use crate::found::Found;
use crate::layout::Layout;
use crate::number::NumberStyle;
use crate::source::Source;
use crate::text::{ChunkIterator, Dialect, Scanner, Text};
use crate::xlsx::{self, Sheets};
use crate::{Error, Format, ReadOptions, Result, pipeline, pivot};

const CONTAINERS: [(&[u8], Format); 3] =
    [(xlsx::MAGIC, Format::Xlsx), (b"PAR1\x15", Format::Parquet), (b"ARROW1\0", Format::Arrow)];

/// Files that users may take for tables, by their first bytes.
const UNREAD_KINDS: [(&[u8], &str); 9] = [
    (b"\xd0\xcf\x11\xe0", "an old or password-protected Excel workbook; save it as a plain xlsx"),
    (b"BZh9", "compressed with bzip2; decompress it first"),
    (b"\xfd7zXZ", "compressed with xz; decompress it first"),
    (b"\x28\xb5\x2f\xfd", "compressed with zstd; decompress it first"),
    (b"\x1f\x8b", "gzipped twice; decompress it first"),
    (b"\x89HDF", "HDF5; export the matrix as TSV or Parquet"),
    (b"X\n\0\0", "an R object; write the matrix with write.table"),
    (b"FEA1", "Feather 1; save it as Feather 2 or Parquet"),
    (b"\xff\xff\xff\xff", "an Arrow stream; save it as an Arrow IPC file or Parquet"),
];

/// An opened file. Opening is quick and finds the format; [`Input::read`] then reads the rows.
#[derive(Debug)]
pub struct Input {
    pub(crate) name: String,
    pub(crate) source: Source,
    /// The file itself, which `source` is not once it is pivoted.
    stored: Source,
    pub(crate) body: Body,
    pub(crate) layout: Layout,
    pub(crate) cells: CellReader,
    pub(crate) options: ReadOptions,
    /// The columns of the long table that this is the matrix of: the feature's, the sample's and the value's.
    pub(crate) pivoted: Option<[String; 3]>,
}

/// Where the rows come from.
#[derive(Debug)]
pub(crate) enum Body {
    Text(Text),
    Sheet(Text, Sheets),
    #[cfg(feature = "polars")]
    Frame(Frame),
}

impl Input {
    /// Opens the file at `path`; `-` is standard input.
    pub fn open(path: &Path, options: &ReadOptions) -> Result<Self> {
        let name = if path == Path::new("-") { "standard input".to_owned() } else { path.display().to_string() };
        Source::open(path, options.memory)
            .and_then(|source| Self::new(&name, source, options))
            .map_err(|error| error.in_file(&name))
    }

    /// Takes a file's bytes, and a name for messages.
    pub fn from_bytes(name: &str, bytes: Vec<u8>, options: &ReadOptions) -> Result<Self> {
        Self::new(name, Source::from_bytes(bytes), options).map_err(|error| error.in_file(name))
    }

    fn new(name: &str, source: Source, options: &ReadOptions) -> Result<Self> {
        let Found { body, layout, cells } = open_body(&source, options)?;
        let options = ReadOptions { samples_in_rows: layout.samples_in_rows, ..options.clone() };
        let input =
            Self { name: name.to_owned(), stored: source.clone(), source, body, layout, cells, options, pivoted: None };
        match &input.layout.long {
            Some(long) => input.pivot(long).map_err(|error| input.locate(error)),
            None => Ok(input),
        }
    }

    fn pivot(&self, long: &Long) -> Result<Self> {
        let (text, leading) = pivot::matrix_text(self, long)?;
        let options = ReadOptions {
            format: Some(Format::Tsv),
            columns: if self.options.columns.is_empty() {
                vec![format!("{}..", leading + 1)]
            } else {
                self.options.columns.clone()
            },
            header_line: Some(1),
            zeros: self.layout.zeros,
            trusts_zeros: self.options.trusts_zeros,
            decimal_comma: Some(false),
            memory: self.options.memory,
            ..ReadOptions::default()
        };
        let mut matrix = Self::new(&self.name, Source::from_bytes(text), &options).map_err(|error| {
            if self.options.columns.is_empty() { Error::content("the table has no rows of data") } else { error }
        })?;
        matrix.layout.settle_as_pivot();
        let name =
            |columns: &[usize]| Vec::from_iter(columns.iter().map(|&column| self.layout.label(column))).join("+");
        Ok(Self {
            pivoted: Some([name(&long.feature), name(&long.sample), name(&[long.value])]),
            stored: self.stored.clone(),
            ..matrix
        })
    }

    /// The SHA-256 checksum of the file's bytes, in hexadecimal.
    pub fn sha256(&self) -> Result<String> {
        self.stored.sha256().map_err(|error| self.locate(error))
    }

    /// Whether the file is a long table, whose outputs are its matrix.
    pub fn is_pivoted(&self) -> bool {
        self.pivoted.is_some()
    }

    /// Whether its rows are the features, one each, as streaming needs.
    pub fn has_features_in_rows(&self) -> bool {
        !self.layout.samples_in_rows && self.layout.parts.is_empty()
    }

    /// The format that was found.
    pub fn format(&self) -> Format {
        if self.layout.format == Format::Table || !matches!(self.body, Body::Text(_)) {
            self.plain_format()
        } else {
            self.layout.format
        }
    }

    /// The format as an extension names it: a proteomics table is TSV or CSV.
    pub(crate) fn plain_format(&self) -> Format {
        match (&self.body, self.layout.format) {
            (Body::Text(_), format @ (Format::Gct | Format::Pcl | Format::Cdt | Format::Geo)) => format,
            (Body::Text(text), _) if text.dialect.separator == b'\t' => Format::Tsv,
            (Body::Text(text), _) if b",;".contains(&text.dialect.separator) => Format::Csv,
            (Body::Text(_), _) => Format::Table,
            (Body::Sheet(..), _) => Format::Xlsx,
            #[cfg(feature = "polars")]
            (Body::Frame(frame), _) => frame.format,
        }
    }

    /// Roughly how many features and samples the file holds, from its start and its size.
    pub fn expected_shape(&self) -> (usize, usize) {
        let rows = match &self.body {
            Body::Text(text) | Body::Sheet(text, _) => text.expected_rows,
            #[cfg(feature = "polars")]
            Body::Frame(frame) => frame.rows(),
        };
        let columns = self.layout.likely_columns();
        if self.options.samples_in_rows { (columns, rows) } else { (rows, columns) }
    }

    /// Names the file in an error.
    pub(crate) fn locate(&self, error: Error) -> Error {
        error.counting_rows(!matches!(self.body, Body::Text(_))).in_file(&self.name)
    }

    pub(crate) fn number_style(&self) -> NumberStyle {
        NumberStyle { digits: self.layout.digits, decimal_comma: self.cells.notation.decimal_comma }
    }

    /// The data rows as text, in the same runs as [`Input::for_each_batch`] gives them.
    pub(crate) fn chunks(&self) -> Result<ChunkIterator<'_>> {
        match &self.body {
            Body::Text(text) | Body::Sheet(text, _) => Ok(Box::new(text.chunks(&self.layout)?.1)),
            #[cfg(feature = "polars")]
            Body::Frame(frame) => Ok(frame.chunks()),
        }
    }

    pub(crate) fn for_each_batch(&self, columns: &[usize], consume: &mut dyn FnMut(Batch) -> Result<()>) -> Result<()> {
        #[cfg(feature = "polars")]
        if let Body::Frame(frame) = &self.body {
            return frame.for_each_batch(&self.layout, &self.cells, columns, consume);
        }
        let scanner = Scanner::new(&self.layout, &self.cells, columns);
        pipeline::run(self.options.memory, &mut self.chunks()?, &|chunk| scanner.scan(&chunk), consume)
    }
}

fn open_body(source: &Source, options: &ReadOptions) -> Result<Found<Body>> {
    let magic = source.magic()?;
    if let Some((_, kind)) = UNREAD_KINDS.iter().find(|kind| magic.starts_with(kind.0)) {
        return Err(Error::content(format!("the file is {kind}")));
    }
    let container = CONTAINERS.iter().find(|kind| magic.starts_with(kind.0)).map(|kind| kind.1);
    match (container, options.format) {
        (Some(found), _) if source.is_gzip()? => {
            Err(Error::content(format!("the file is gzipped {found}; decompress it first")))
        }
        (_, Some(named)) if !named.is_text() && container != Some(named) => {
            Err(Error::option(format!("the file is not {named}; leave out --format")))
        }
        (Some(Format::Xlsx), _) => {
            let (found, sheets) = xlsx::open(source, options)?;
            Ok(found.map(|text| Body::Sheet(text, sheets)))
        }
        #[cfg(feature = "polars")]
        (Some(format), _) => Ok(Frame::open(source, format, options)?.map(Body::Frame)),
        #[cfg(not(feature = "polars"))]
        (Some(format), _) => Err(Error::content(format!("{format} needs the feature `polars`"))),
        (None, format) => {
            let separator = format.and_then(|format| {
                [(Format::Tsv, b'\t'), (Format::Csv, b',')].into_iter().find(|pair| pair.0 == format)
            });
            Ok(Text::open(source.clone(), separator.map(|pair| Dialect::with_separator(pair.1)), options)?
                .map(Body::Text))
        }
    }
}
