//! One table or figure: our numbers, with the paper's beside them where it prints any.

use anyhow::Result;
use genefill_eval::text::{self, TextTable};
use genefill_report::{Axis, Chart, Mark};
use serde::Serialize;

/// A figure with more columns than this gets no table beside it.
const MOST_COLUMNS: usize = 12;

/// How the rows of an exhibit are plotted.
pub enum Plot {
    /// One line for each row, over the columns' numbers.
    Lines { x: &'static str, y: &'static str },
    /// One box for each row.
    Boxes { y: &'static str },
}

#[derive(Serialize)]
pub struct Row {
    name: String,
    ours: Vec<f64>,
    paper: Vec<f64>,
}

#[derive(Serialize)]
pub struct Exhibit {
    pub title: String,
    columns: Vec<String>,
    rows: Vec<Row>,
    #[serde(skip)]
    plot: Option<Plot>,
    #[serde(skip)]
    format: fn(f64) -> String,
}

impl Exhibit {
    pub fn new(title: impl Into<String>, columns: impl IntoIterator<Item = impl ToString>) -> Self {
        let columns = columns.into_iter().map(|column| column.to_string()).collect();
        Self { title: title.into(), columns, rows: Vec::new(), plot: None, format: |value| text::fixed(value, 4) }
    }

    pub fn plotted(self, plot: Plot) -> Self {
        Self { plot: Some(plot), ..self }
    }

    pub fn formatted(self, format: fn(f64) -> String) -> Self {
        Self { format, ..self }
    }

    /// Adds a row. NaN marks a cell that was not run or that the paper leaves blank.
    pub fn row(&mut self, name: impl ToString, ours: Vec<f64>, paper: &[f64]) {
        self.rows.push(Row { name: name.to_string(), ours, paper: paper.to_vec() });
    }

    pub fn table(&self) -> Option<TextTable> {
        let cell = |row: &Row, column: usize| {
            let ours = (self.format)(row.ours[column]);
            row.paper
                .get(column)
                .filter(|paper| !paper.is_nan())
                .map_or(ours.clone(), |&paper| format!("{ours} ({})", (self.format)(paper)))
        };
        let corner = if let Some(Plot::Lines { x, .. }) = self.plot { x } else { "" };
        let mut table = TextTable::new(&self.title, &[&[corner.to_owned()], &self.columns[..]].concat());
        let cells = |row: &Row| {
            [row.name.clone()].into_iter().chain((0..row.ours.len()).map(|column| cell(row, column))).collect()
        };
        table.rows = self.rows.iter().map(cells).collect();
        (self.columns.len() <= MOST_COLUMNS).then_some(table)
    }

    pub fn chart(&self) -> Option<Chart> {
        let rows = self.rows.iter().enumerate();
        Some(match *self.plot.as_ref()? {
            Plot::Lines { x, y } => {
                let places: Vec<f64> = self.columns.iter().map(|column| column.parse().unwrap_or(f64::NAN)).collect();
                let line = |row: &Row| Mark::Line(places.iter().copied().zip(row.ours.iter().copied()).collect());
                rows.fold(Chart::new(Axis::new(x), Axis::new(y)), |chart, (color, row)| {
                    chart.with(&row.name, color, line(row))
                })
            }
            Plot::Boxes { y } => Chart::boxes(
                Axis::from_zero(y),
                rows.map(|(color, row)| (row.name.clone(), color, row.ours.clone())).collect(),
            ),
        })
    }
}

/// The result of `compute` for each of `items`.
pub fn each<T, U>(items: impl IntoIterator<Item = T>, compute: impl FnMut(T) -> Result<U>) -> Result<Vec<U>> {
    items.into_iter().map(compute).collect()
}

/// A number in powers of ten, for p-values and variances.
pub fn scientific(value: f64) -> String {
    if value.is_nan() { text::number(value) } else { format!("{value:.1e}") }
}

pub fn markdown(table: &TextTable) -> String {
    let line = |cells: &[String]| format!("| {} |\n", cells.join(" | "));
    let rows: String = table.rows.iter().map(|row| line(row)).collect();
    format!("{}\n\n{}|{}\n{rows}\n", table.title, line(&table.header), "---|".repeat(table.header.len()))
}
