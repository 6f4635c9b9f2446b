//! The one reader of delimited text, on which every text layout and the workbook reader stand.

mod chunks;
mod file;
mod records;
mod scan;
mod sniff;

pub(crate) use chunks::{Chunk, ChunkIterator};
pub(crate) use file::Text;
pub(crate) use records::{Dialect, Record, Records, render_text, unquote};
pub(crate) use scan::Scanner;
pub(crate) use sniff::{Head, sniff_label_dialect};
