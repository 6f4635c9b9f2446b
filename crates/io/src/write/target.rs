//! The format of an output.

use std::path::Path;

use crate::{Error, Format, Input, Result};

/// The formats that are written.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum OutputFormat {
    /// The input's own format, with everything but the gaps as it was.
    Same,
    /// A plain table with tabs.
    Tsv,
    /// A plain table with commas.
    Csv,
    /// GCT 1.2, or 1.3 where there are several annotation columns.
    Gct,
    /// A new workbook with one sheet.
    Xlsx,
    /// Apache Parquet.
    Parquet,
    /// An Arrow IPC file.
    Arrow,
}

impl OutputFormat {
    /// Each format and its name.
    pub const NAMES: [(&str, Self); 7] = [
        ("same", Self::Same),
        ("tsv", Self::Tsv),
        ("csv", Self::Csv),
        ("gct", Self::Gct),
        ("xlsx", Self::Xlsx),
        ("parquet", Self::Parquet),
        ("arrow", Self::Arrow),
    ];

    fn of_extension(extension: &str) -> Option<Self> {
        Some(match extension {
            "tsv" | "tab" | "txt" => Self::Tsv,
            "csv" => Self::Csv,
            "gct" => Self::Gct,
            "xlsx" => Self::Xlsx,
            "parquet" | "pq" => Self::Parquet,
            "arrow" | "feather" | "ipc" => Self::Arrow,
            _ => return None,
        })
    }
}

/// Extensions that promise something that is not written.
const UNWRITTEN: [&str; 17] = [
    "xls", "xlsm", "xlsb", "ods", "zip", "bz2", "xz", "zst", "json", "html", "h5", "h5ad", "gctx", "rds", "rdata",
    "pcl", "cdt",
];

/// An output's format and compression.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Target {
    /// The format.
    pub format: OutputFormat,
    /// Whether text is gzipped.
    pub gzip: bool,
}

/// A name's extension in lower case, and whether `.gz` follows it.
fn extension(path: &Path) -> (String, bool) {
    let last = |path: &Path| path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    if last(path) == "gz" { (last(&path.with_extension("")), true) } else { (last(path), false) }
}

impl Target {
    /// The input's own format, not compressed.
    pub const SAME: Self = Self { format: OutputFormat::Same, gzip: false };

    /// The target that the extension of `path` asks for, given the input.
    pub fn for_path(path: &Path, input: &Input) -> Result<Self> {
        let (wanted, gzip) = extension(path);
        // A long table's matrix is no file of its own, so only the extension counts.
        if input.is_pivoted() && !UNWRITTEN.contains(&wanted.as_str()) {
            return Self::named(OutputFormat::of_extension(&wanted).unwrap_or(OutputFormat::Tsv), path, Format::Tsv);
        }
        let (input_name, input) = (&input.name, input.plain_format());

        let format = match (wanted.as_str(), input) {
            (wanted, _) if wanted == extension(Path::new(input_name)).0 => OutputFormat::Same,
            ("tsv" | "tab", Format::Tsv)
            | ("csv", Format::Csv)
            | ("gct", Format::Gct)
            | ("pcl", Format::Pcl)
            | ("cdt", Format::Cdt)
            | ("xlsx", Format::Xlsx)
            | ("parquet" | "pq", Format::Parquet)
            | ("arrow" | "feather" | "ipc", Format::Arrow) => OutputFormat::Same,
            ("txt", _) if input.is_text() => OutputFormat::Same,
            (wanted, _) if let Some(format) = OutputFormat::of_extension(wanted) => format,
            (wanted, _) if UNWRITTEN.contains(&wanted) => {
                let problem =
                    format!("{input} cannot be written as .{wanted}; use .tsv, .csv, .gct, .xlsx, .parquet or .arrow");
                return Err(Error::option(problem).in_file(&path.display().to_string()));
            }
            _ => OutputFormat::Same,
        };
        Self { format, gzip }.checked(input).map_err(|error| error.in_file(&path.display().to_string()))
    }

    /// The target for [`Results`](crate::Results) at `path`: TSV, unless its extension says otherwise.
    pub fn for_results(path: &Path) -> Result<Self> {
        let (wanted, gzip) = extension(path);
        let format = OutputFormat::of_extension(&wanted).unwrap_or(OutputFormat::Tsv);
        let target = if format == OutputFormat::Gct || UNWRITTEN.contains(&wanted.as_str()) {
            Err(Error::option(format!(
                "results cannot be written as .{wanted}; use .tsv, .csv, .xlsx, .parquet or .arrow"
            )))
        } else {
            Self { format, gzip }.checked(Format::Tsv)
        };
        target.map_err(|error| error.in_file(&path.display().to_string()))
    }

    /// This format, gzipped if `path` ends in `.gz`.
    pub fn named(format: OutputFormat, path: &Path, input: Format) -> Result<Self> {
        Self { format, gzip: extension(path).1 }.checked(input)
    }

    /// With the nearest plain format in place of the input's own.
    pub fn plain(self, input: &Input) -> Self {
        let format = match (self.format, input.plain_format()) {
            (OutputFormat::Same, Format::Csv) => OutputFormat::Csv,
            (OutputFormat::Same, Format::Gct) => OutputFormat::Gct,
            (OutputFormat::Same, Format::Xlsx) => OutputFormat::Xlsx,
            (OutputFormat::Same, Format::Parquet) => OutputFormat::Parquet,
            (OutputFormat::Same, Format::Arrow) => OutputFormat::Arrow,
            (OutputFormat::Same, _) => OutputFormat::Tsv,
            (format, _) => format,
        };
        Self { format, ..self }
    }

    /// Whether the output is text, given the input's format.
    pub fn is_text(self, input: Format) -> bool {
        match self.format {
            OutputFormat::Same => input.is_text(),
            format => matches!(format, OutputFormat::Tsv | OutputFormat::Csv | OutputFormat::Gct),
        }
    }

    pub(super) fn checked(self, input: Format) -> Result<Self> {
        if self.gzip && !self.is_text(input) {
            return Err(Error::option("only text is gzipped; leave out .gz, or write .tsv.gz"));
        }
        Ok(self)
    }
}
