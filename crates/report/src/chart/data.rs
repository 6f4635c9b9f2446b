//! What a plot shows.

use super::axis::Axis;

pub(super) type Point = (f64, f64);

/// How a [`Series`] is drawn. Points that are not finite are left out.
#[derive(Debug, Clone, PartialEq)]
pub enum Mark {
    /// A line through the points, with a dot on each if they are few.
    Line(Vec<Point>),
    /// A dashed line, for figures to compare with.
    Dashed(Vec<Point>),
    /// A translucent area between the points and zero.
    Area(Vec<Point>),
    /// A cloud of small dots.
    Dots(Vec<Point>),
    /// Large dots, one for each of a few things.
    Points(Vec<Point>),
    /// A dot, with an error bar that reaches this far up and down.
    Interval(Point, f64),
    /// Bars from zero, at x = 0, 1, 2, ….
    Bars(Vec<f64>),
    /// A box plot of these values at this x: quartiles, median and range.
    Box(f64, Vec<f64>),
    /// Rows of shades from 0 to 1 that fill the plot, the first at the bottom.
    Shades(Vec<Vec<f64>>),
}

/// One mark in one colour.
#[derive(Debug, Clone, PartialEq)]
pub struct Series {
    /// Its entry in the legend; none if empty.
    pub name: String,
    /// Its colour, as an index into the palette.
    pub color: usize,
    /// What to draw.
    pub mark: Mark,
}

/// A plot.
#[derive(Debug, Clone, PartialEq)]
pub struct Chart {
    /// The horizontal axis.
    pub x: Axis,
    /// The vertical axis.
    pub y: Axis,
    /// What to draw, from back to front.
    pub series: Vec<Series>,
    /// Width and height in pixels, without the legend and upright labels.
    pub size: (u32, u32),
}

impl Chart {
    /// The size of a plot that fills a page's width.
    pub const WIDE: (u32, u32) = (960, 300);

    /// The size of a plot that shares the width with another.
    pub const HALF: (u32, u32) = (470, 300);

    /// An empty plot, half a page wide.
    pub fn new(x: Axis, y: Axis) -> Self {
        Self { x, y, series: Vec::new(), size: Self::HALF }
    }

    /// Box plots side by side, each with a name, a colour and its values.
    pub fn boxes(y: Axis, groups: Vec<(String, usize, Vec<f64>)>) -> Self {
        let chart = Self::new(Axis::named("", groups.iter().map(|group| group.0.clone()).collect()), y);
        groups
            .into_iter()
            .zip(0..)
            .fold(chart, |chart, ((_, color, values), x)| chart.with("", color, Mark::Box(x.into(), values)))
    }

    /// Adds a series.
    pub fn with(mut self, name: &str, color: usize, mark: Mark) -> Self {
        self.series.push(Series { name: name.to_owned(), color, mark });
        self
    }

    /// Sets the size.
    pub fn sized(self, size: (u32, u32)) -> Self {
        Self { size, ..self }
    }
}

impl Mark {
    /// The finite points that the axes must cover.
    pub(super) fn points(&self) -> Vec<Point> {
        let mut points = match self {
            Self::Line(points)
            | Self::Dashed(points)
            | Self::Area(points)
            | Self::Dots(points)
            | Self::Points(points) => points.clone(),
            Self::Interval((x, y), reach) => vec![(*x, *y), (*x, y - reach), (*x, y + reach)],
            Self::Bars(heights) => numbered(heights),
            Self::Box(x, values) => values.iter().map(|&value| (*x, value)).collect(),
            Self::Shades(_) => Vec::new(),
        };
        points.retain(|point| point.0.is_finite() && point.1.is_finite());
        points
    }
}

/// The values as points at x = 0, 1, 2, ….
pub fn numbered(values: &[f64]) -> Vec<(f64, f64)> {
    (0..).map(f64::from).zip(values.iter().copied()).collect()
}
