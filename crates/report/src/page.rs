//! A page as a list of blocks, and its HTML.

use genefill_eval::text::TextTable;
use minijinja::{Environment, Value, context};

use crate::{Chart, Result};

/// One part of a [`Page`]. Figures that follow each other share a row where they fit.
#[derive(Debug, Clone, PartialEq)]
pub enum Block {
    /// The title of a section.
    Heading(String),
    /// A paragraph.
    Text(String),
    /// Labels and their values.
    Facts(Vec<(String, String)>),
    /// A table.
    Table(TextTable),
    /// A plot.
    Figure {
        /// The line above it.
        title: String,
        /// The line below it.
        caption: String,
        /// The plot.
        chart: Chart,
    },
}

impl Block {
    /// A [`Block::Figure`].
    pub fn figure(title: impl Into<String>, caption: impl Into<String>, chart: Chart) -> Self {
        Self::Figure { title: title.into(), caption: caption.into(), chart }
    }

    fn value(&self) -> Result<Value> {
        Ok(match self.clone() {
            Self::Heading(heading) => context! { heading },
            Self::Text(text) => context! { text },
            Self::Facts(facts) => context! { facts => Value::from_iter(facts) },
            Self::Table(TextTable { title, header, rows, notes }) => {
                context! { title, header, rows => Value::from_iter(rows), notes }
            }
            Self::Figure { title, caption, chart } => {
                context! { title, caption, width => chart.size.0, svg => Value::from_safe_string(chart.svg()?) }
            }
        })
    }
}

/// A report.
#[derive(Debug, Clone, PartialEq)]
pub struct Page {
    /// Its title.
    pub title: String,
    /// Its contents.
    pub blocks: Vec<Block>,
}

impl Page {
    /// One HTML file that loads nothing else. All text is escaped.
    pub fn html(&self) -> Result<String> {
        let blocks = self.blocks.iter().map(Block::value).collect::<Result<Value>>()?;
        let page = context! { title => self.title.as_str(), version => env!("CARGO_PKG_VERSION"), blocks };
        Ok(Environment::new().render_named_str("page.html", include_str!("page.html"), page)?)
    }
}
