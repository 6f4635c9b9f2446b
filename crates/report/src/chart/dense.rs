//! Marks with thousands of parts, as SVG paths: a tenth of the size of one element for each part.

use std::ops::Range;

const SHADES: usize = 12;

/// The width of dots in pixels, and their opacity.
pub(super) const SMALL: (u8, f64) = (4, 0.35);
pub(super) const LARGE: (u8, f64) = (8, 0.75);

/// Dots at these pixels.
pub(super) fn dots(pixels: impl Iterator<Item = (i32, i32)>, color: &str, (width, opacity): (u8, f64)) -> String {
    let dots: Vec<String> = pixels.map(|(x, y)| format!("M{x} {y}h0")).collect();
    // Dots of one path do not darken each other, so a few paths let the density show.
    let layer = |first| dots.iter().skip(first).step_by(8).map(String::as_str).collect::<String>();
    let paths: String = (0..8).map(|first| format!(r#"<path d="{}"/>"#, layer(first))).collect();
    format!(
        r#"<g stroke="{color}" stroke-opacity="{opacity}" stroke-width="{width}" stroke-linecap="round">{paths}</g>"#
    )
}

/// A grid of shades over these pixels. Any value above zero shows.
pub(super) fn shades(rows: &[Vec<f64>], (x, y): (Range<i32>, Range<i32>), color: &str) -> String {
    let mut paths = vec![String::new(); SHADES + 1];
    for (row, values) in rows.iter().rev().enumerate() {
        let levels: Vec<usize> =
            values.iter().map(|value| ((value * SHADES as f64).ceil() as usize).min(SHADES)).collect();
        let mut column = 0;
        for run in levels.chunk_by(|a, b| a == b) {
            paths[run[0]] += &format!("M{column} {row}h{}", run.len());
            column += run.len();
        }
    }
    let path = |(level, path): (usize, &String)| {
        format!(r#"<path opacity="{:.2}" d="{path}"/>"#, level as f64 / SHADES as f64)
    };
    let paths: String = paths.iter().enumerate().skip(1).map(path).collect();
    let (width, height) =
        (x.len() as f64 / rows.first().map_or(1, Vec::len).max(1) as f64, y.len() as f64 / rows.len().max(1) as f64);
    let place = format!("translate({} {}) scale({width:.4} {height:.4}) translate(0 0.5)", x.start, y.start);
    format!(r#"<g transform="{place}" stroke="{color}" shape-rendering="crispEdges">{paths}</g>"#)
}
