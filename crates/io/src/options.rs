//! How a file is to be read.

use std::sync::LazyLock;

use genefill_schema::{VENDORS, Vendor, Zeros};
use serde::{Serialize, Serializer};

/// The kinds of file that are read.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    /// A plain table with any separator.
    Table,
    /// A plain table with tabs.
    Tsv,
    /// A plain table with commas.
    Csv,
    /// GenePattern's GCT 1.2 or 1.3.
    Gct,
    /// Stanford's pre-clustering file.
    Pcl,
    /// Cluster and TreeView's clustered data table.
    Cdt,
    /// A GEO series matrix.
    Geo,
    /// The table of a known program.
    Vendor(&'static Vendor),
    /// An Excel workbook.
    Xlsx,
    /// Apache Parquet.
    Parquet,
    /// An Arrow IPC (Feather 2) file.
    Arrow,
}

impl Format {
    /// Each format and its name.
    pub fn names() -> &'static [(&'static str, Self)] {
        static NAMES: LazyLock<Vec<(&str, Format)>> = LazyLock::new(|| {
            let texts = [
                ("table", Format::Table),
                ("tsv", Format::Tsv),
                ("csv", Format::Csv),
                ("gct", Format::Gct),
                ("pcl", Format::Pcl),
                ("cdt", Format::Cdt),
                ("geo", Format::Geo),
            ];
            let others = [("xlsx", Format::Xlsx), ("parquet", Format::Parquet), ("arrow", Format::Arrow)];
            texts
                .into_iter()
                .chain(VENDORS.iter().map(|vendor| (vendor.key, Format::Vendor(vendor))))
                .chain(others)
                .collect()
        });
        &NAMES
    }

    /// Whether files of this format are delimited text.
    pub fn is_text(self) -> bool {
        !matches!(self, Self::Xlsx | Self::Parquet | Self::Arrow)
    }
}

impl Serialize for Format {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Self::names().iter().find(|named| named.1 == *self).map(|named| named.0).serialize(serializer)
    }
}

impl std::fmt::Display for Format {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(match self {
            Self::Table => "table",
            Self::Tsv => "TSV",
            Self::Csv => "CSV",
            Self::Gct => "GCT",
            Self::Pcl => "PCL",
            Self::Cdt => "CDT",
            Self::Geo => "GEO series matrix",
            Self::Vendor(vendor) => vendor.name,
            Self::Xlsx => "xlsx",
            Self::Parquet => "Parquet",
            Self::Arrow => "Arrow IPC",
        })
    }
}

/// The settings of a read. The default finds everything out from the file.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct ReadOptions {
    /// The format, where the content does not show it.
    pub format: Option<Format>,
    /// Whether the file has samples in rows and features in columns.
    pub samples_in_rows: bool,
    /// The columns that hold data. Each entry is a comma-separated list of names, positions from 1,
    /// ranges (`5-20`, `M1:M149`) and patterns (`LFQ*`, `^M\d+$`).
    pub columns: Vec<String>,
    /// A workbook's sheet, by name or by position from 1.
    pub sheet: Option<String>,
    /// More tokens that mark a gap. A number matches however it is written.
    pub na: Vec<String>,
    /// Whether the table has a row of column names.
    pub header: Option<bool>,
    /// The line that has them, from 1.
    pub header_line: Option<usize>,
    /// What 0 means.
    pub zeros: Option<Zeros>,
    /// Whether 0 is a value unless the format or `zeros` says otherwise, even if it stands far apart.
    pub trusts_zeros: bool,
    /// The names of a long table's columns for the feature, the sample and the value; else empty.
    pub long: Vec<String>,
    /// Whether numbers have a decimal comma.
    pub decimal_comma: Option<bool>,
    /// The memory that is free, in bytes. A larger matrix is refused, and buffers stay a small part of it.
    pub memory: Option<u64>,
}
