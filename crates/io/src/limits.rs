//! The largest inputs that are read. Anything larger is refused with [`ErrorKind::Limit`](crate::ErrorKind).

/// Rows of a table.
pub const ROWS: usize = 500_000_000;

/// Columns of a table.
pub const COLUMNS: usize = 5_000_000;

/// Bytes in one line, and in all the lines above a table.
pub const LINE_BYTES: usize = 256 << 20;

/// Bytes of a file, and of its text once decompressed.
pub const FILE_BYTES: u64 = 1 << 40;

/// How many times its own size a gzipped file or a workbook may expand to, beyond [`FREE_EXPANSION_BYTES`].
pub const EXPANSION: u64 = 500;

/// Bytes that any gzipped file or workbook may expand to.
pub const FREE_EXPANSION_BYTES: u64 = 64 << 20;

/// Bytes of a workbook once decompressed.
pub const WORKBOOK_BYTES: u64 = 4 << 30;

/// The most bytes of text in a sample sheet.
pub const SAMPLE_SHEET_BYTES: u64 = 32 << 20;
