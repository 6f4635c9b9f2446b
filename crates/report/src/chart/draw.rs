//! Draws a chart with plotters. Nothing here is generic, so plotters is compiled once.

use genefill_numerics::stats;
use plotters::coord::Shift;
use plotters::coord::types::RangedCoordf64;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::axis::{Span, shortened};
use super::data::{Chart, Mark, Point, Series};
use super::dense;
use crate::{Error, Result};

type Root<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type Plot<'a, 'b> = ChartContext<'a, SVGBackend<'b>, Cartesian2d<RangedCoordf64, RangedCoordf64>>;
type Drawn<T = ()> = std::result::Result<T, DrawingAreaErrorKind<std::io::Error>>;

/// Okabe and Ito's colours, which readers with colour blindness tell apart, and four more.
const PALETTE: [u32; 11] =
    [0x0072b2, 0xd55e00, 0x009e73, 0xcc79a7, 0xe69f00, 0x56b4e9, 0x222222, 0x999999, 0x6a3d9a, 0x8c510a, 0xa6b100];
const INK: RGBColor = RGBColor(0x33, 0x3b, 0x45);
const GRID: RGBColor = RGBColor(0xe8, 0xeb, 0xef);

/// In pixels: a letter's width, a line's height, and the room left of the plot.
const LETTER: usize = 7;
const LINE: usize = 17;
const LEFT: usize = 66;

const MOST_DOTTED_POINTS: usize = 45;

/// Where the legend and the names of the x axis go.
struct Layout<'a> {
    legend: Vec<(&'a Series, (i32, i32))>,
    legend_height: usize,
    /// The room that upright names need beyond one line; 0 if the names lie flat.
    upright_height: usize,
    /// Every this many names, one is shown.
    name_step: usize,
}

impl<'a> Layout<'a> {
    fn of(chart: &'a Chart) -> Self {
        let width = chart.size.0 as usize;
        let (mut legend, mut x, mut y) = (Vec::new(), LEFT, LINE / 2);
        for series in chart.series.iter().filter(|series| !series.name.is_empty()) {
            let room = 32 + LETTER * shortened(&series.name).chars().count();
            if x + room > width && x > LEFT {
                (x, y) = (LEFT, y + LINE);
            }
            legend.push((series, (x as i32, y as i32)));
            x += room;
        }
        let names = &chart.x.names;
        let longest = LETTER * names.iter().map(|name| name.chars().count()).max().unwrap_or(0);
        let room = width.saturating_sub(LEFT + 10).max(1);
        let upright = longest > 4 * LETTER && longest * names.len() > room;
        let each = if upright { LINE - 3 } else { longest + 5 };
        Self {
            legend_height: if legend.is_empty() { 0 } else { y + LINE / 2 },
            legend,
            upright_height: if upright { longest - LINE } else { 0 },
            name_step: (each * names.len()).div_ceil(room).max(1),
        }
    }
}

pub(super) fn svg(chart: &Chart) -> Result<String> {
    let layout = Layout::of(chart);
    let size = (chart.size.0, chart.size.1 + (layout.legend_height + layout.upright_height) as u32);
    let mut svg = String::new();
    let root = SVGBackend::with_string(&mut svg, size).into_drawing_area();
    let paths = draw(chart, &layout, &root).map_err(|error| Error::Plot(error.to_string()))?;
    drop(root);
    svg.insert_str(svg.rfind("</svg>").unwrap_or(svg.len()), &paths);
    Ok(svg)
}

/// Draws all but the dense marks, whose paths it returns.
fn draw(chart: &Chart, layout: &Layout<'_>, root: &Root<'_>) -> Drawn<String> {
    let points: Vec<Vec<Point>> = chart.series.iter().map(|series| series.mark.points()).collect();
    let x = chart.x.span(points.iter().flatten().map(|point| point.0));
    let y = chart.y.span(points.iter().flatten().map(|point| point.1));
    root.fill(&WHITE)?;
    let mut plot = ChartBuilder::on(root)
        .margin_top(layout.legend_height as u32 + 8)
        .margin_right(14)
        .x_label_area_size(layout.upright_height as u32 + 42)
        .y_label_area_size(LEFT as u32)
        .build_cartesian_2d(x.range.clone(), y.range.clone())?;
    draw_axes(&mut plot, chart, &x, &y)?;
    draw_names(root, &plot, &chart.x.names, layout)?;
    for (series, (left, middle)) in layout.legend.iter().copied() {
        let pieces: &[(i32, i32)] =
            if matches!(series.mark, Mark::Dashed(_)) { &[(0, 5), (10, 15)] } else { &[(0, 15)] };
        for (from, to) in pieces {
            root.draw(&Rectangle::new([(left + from, middle - 2), (left + to, middle + 2)], color(series).filled()))?;
        }
        root.draw_text(&shortened(&series.name), &font().pos(Pos::new(HPos::Left, VPos::Center)), (left + 20, middle))?;
    }
    let mut paths = String::new();
    for (series, points) in chart.series.iter().zip(points) {
        paths +=
            &draw_series(&mut plot, series, points.iter().map(|point| (x.place(point.0), y.place(point.1))).collect())?;
    }
    root.present()?;
    Ok(paths)
}

fn draw_axes(plot: &mut Plot<'_, '_>, chart: &Chart, x: &Span, y: &Span) -> Drawn {
    plot.configure_mesh()
        .max_light_lines(0)
        .bold_line_style(GRID)
        .axis_style(INK.mix(0.6))
        .label_style(font())
        .axis_desc_style(font())
        .x_labels(if chart.x.names.is_empty() { 8 } else { 0 })
        .y_labels(7)
        .x_label_formatter(&|&place| x.label(place))
        .y_label_formatter(&|&place| y.label(place))
        .x_desc(&chart.x.label)
        .y_desc(&chart.y.label)
        .draw()
}

fn draw_names(root: &Root<'_>, plot: &Plot<'_, '_>, names: &[String], layout: &Layout<'_>) -> Drawn {
    let style = if layout.upright_height > 0 {
        font().transform(FontTransform::Rotate270).pos(Pos::new(HPos::Right, VPos::Center))
    } else {
        font().pos(Pos::new(HPos::Center, VPos::Top))
    };
    for (index, name) in names.iter().enumerate().step_by(layout.name_step) {
        let (x, y) = plot.backend_coord(&(index as f64, plot.y_range().start));
        root.draw_text(name, &style, (x, y + 7))?;
    }
    Ok(())
}

fn draw_series(plot: &mut Plot<'_, '_>, series: &Series, points: Vec<Point>) -> Drawn<String> {
    let color = color(series);
    let hex = format!("#{:06x}", PALETTE[series.color % PALETTE.len()]);
    match &series.mark {
        Mark::Line(_) if points.len() > MOST_DOTTED_POINTS => drop(plot.draw_series(LineSeries::new(points, color))?),
        Mark::Line(_) => {
            plot.draw_series(LineSeries::new(points, color.filled().stroke_width(2)).point_size(2))?;
        }
        Mark::Dashed(_) => drop(plot.draw_series(DashedLineSeries::new(points, 5, 4, color.into()))?),
        Mark::Area(_) => drop(plot.draw_series(AreaSeries::new(points, 0.0, color.mix(0.25)).border_style(color))?),
        Mark::Bars(_) => {
            let bars = points.iter().filter(|bar| bar.1 != 0.0);
            plot.draw_series(bars.map(|&(x, y)| Rectangle::new([(x - 0.4, 0.0), (x + 0.4, y)], color.filled())))?;
        }
        Mark::Points(_) => {
            let pixels = points.iter().map(|point| plot.backend_coord(point));
            return Ok(dense::dots(pixels, &hex, dense::LARGE));
        }
        Mark::Interval(..) => {
            let (&[(x, y), (_, low), (_, high)] | &[(x, y @ low @ high)]) = &points[..] else {
                return Ok(String::new());
            };
            plot.draw_series([ErrorBar::new_vertical(x, low, y, high, color.filled().stroke_width(2), 8)])?;
        }
        Mark::Box(..) => draw_box(plot, &points, color)?,
        Mark::Dots(_) => {
            return Ok(dense::dots(points.iter().map(|point| plot.backend_coord(point)), &hex, dense::SMALL));
        }
        Mark::Shades(rows) => return Ok(dense::shades(rows, plot.plotting_area().get_pixel_range(), &hex)),
    }
    Ok(String::new())
}

fn draw_box(plot: &mut Plot<'_, '_>, points: &[Point], color: RGBColor) -> Drawn {
    let Some(&(x, _)) = points.first() else { return Ok(()) };
    let sorted = stats::sorted(points.iter().map(|point| point.1));
    let [least, lower, median, upper, most] = [0.0, 0.25, 0.5, 0.75, 1.0].map(|share| stats::quantile(&sorted, share));
    let corners = [(x - 0.3, lower), (x + 0.3, upper)];
    plot.draw_series([Rectangle::new(corners, color.mix(0.25).filled()), Rectangle::new(corners, color)])?;
    plot.draw_series([
        PathElement::new(vec![(x, least), (x, lower)], color),
        PathElement::new(vec![(x, upper), (x, most)], color),
        PathElement::new(vec![(x - 0.3, median), (x + 0.3, median)], color.stroke_width(3)),
    ])?;
    Ok(())
}

fn color(series: &Series) -> RGBColor {
    let [_, red, green, blue] = PALETTE[series.color % PALETTE.len()].to_be_bytes();
    RGBColor(red, green, blue)
}

fn font() -> TextStyle<'static> {
    ("sans-serif", 15).into_font().color(&INK)
}
