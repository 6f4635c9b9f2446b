//! Plots as plain data. Only `draw` knows plotters.

mod axis;
mod data;
mod dense;
mod draw;

pub use axis::Axis;
pub(crate) use axis::shortened;
pub use data::{Chart, Mark, Series, numbered};

use crate::Result;

impl Chart {
    /// The plot as an SVG document.
    pub fn svg(&self) -> Result<String> {
        draw::svg(self)
    }
}
