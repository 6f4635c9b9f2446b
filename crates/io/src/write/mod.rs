//! The way back: a file with estimates in its gaps.

mod blocks;
mod delimited;
mod encode;
mod fill;
mod outlet;
mod patch;
mod plain;
mod results;
mod splice;
mod target;

use std::io::Write;
use std::path::Path;

pub(crate) use blocks::Blocks;
use fill::Content;
pub use fill::Fill;
pub(crate) use fill::{Action, Piece};
use genefill_core::Context;
use outlet::Outlet;
pub(crate) use patch::Patch;
pub(crate) use plain::Plain;
pub use results::Results;
pub use target::{OutputFormat, Target};

#[cfg(feature = "polars")]
use crate::Format;
#[cfg(feature = "polars")]
use crate::columnar;
use crate::input::Body;
use crate::{AtomicFile, ErrorKind, Result, xlsx};

impl Fill<'_> {
    /// Writes the file at `path`, whole or not at all, in the format of its extension.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let input = &self.document.input;
        let target = Target::for_path(path.as_ref(), input)?;
        let mut file = AtomicFile::create(path.as_ref())?;
        self.write(target, &mut file, &Context::default())?;
        Ok(file.commit()?)
    }

    /// Writes to `out`, which needs no buffer.
    pub fn write(&self, target: Target, out: &mut dyn Write, context: &Context) -> Result<()> {
        let input = &self.document.input;
        let mut outlet = Outlet::new(out);
        let written = self.dispatch(target, &mut outlet, context).and_then(|()| input.source.check_unchanged());
        outlet.finish()?;
        written.map_err(|error| if matches!(error.kind(), ErrorKind::Io(_)) { error } else { input.locate(error) })?;
        Ok(out.flush()?)
    }

    fn dispatch(&self, target: Target, out: &mut dyn Write, context: &Context) -> Result<()> {
        let input = &self.document.input;
        let target = target.checked(input.format())?;
        let Target { format, gzip } = if self.content == Content::Values { target } else { target.plain(input) };
        let plain = || Plain::new(self);
        match (format, &input.body) {
            (OutputFormat::Same, Body::Text(text)) => splice::write(self, text, gzip, out, context),
            (OutputFormat::Same, Body::Sheet(_, sheets)) => xlsx::patch(self, &sheets.chosen, out, context),
            (OutputFormat::Tsv | OutputFormat::Csv | OutputFormat::Gct, _) => {
                delimited::write(&plain()?, format, gzip, out, context)
            }
            (OutputFormat::Xlsx, _) => xlsx::create(&plain()?, out, context),
            #[cfg(feature = "polars")]
            (OutputFormat::Same, Body::Frame(frame)) => columnar::patch(self, frame, out, context),
            #[cfg(feature = "polars")]
            (OutputFormat::Parquet, _) => columnar::create(&plain()?, Format::Parquet, &input.options, out, context),
            #[cfg(feature = "polars")]
            (OutputFormat::Arrow, _) => columnar::create(&plain()?, Format::Arrow, &input.options, out, context),
            #[cfg(not(feature = "polars"))]
            _ => Err(needs_polars()),
        }
    }
}

#[cfg(not(feature = "polars"))]
fn needs_polars() -> crate::Error {
    crate::Error::option("Parquet and Arrow IPC need the feature `polars`")
}
