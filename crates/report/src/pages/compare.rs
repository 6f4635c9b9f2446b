//! The page on a comparison of methods.

use genefill_eval::{Detail, Ranking, Row, text};

use super::{by_group, fact, sample_axis, truth_chart};
use crate::{Axis, Block, Chart, Mark, Page, numbered};

/// The figures by rate, by sample and by cell show only the best methods.
const MOST_DETAILED_METHODS: usize = 6;

/// A method that gave a result at one rate.
struct Entry<'a> {
    row: &'a Row,
    detail: &'a Detail,
    color: usize,
}

/// The page for a comparison on the matrix `name`, whose columns are named `samples`.
pub fn compare_page(name: &str, samples: &[&str], ranking: &Ranking) -> Page {
    let entries = entries(ranking);
    let by_rate: Vec<&[Entry<'_>]> = entries.chunk_by(|a, b| a.row.rate == b.row.rate).collect();
    let best = by_rate.iter().map(|entries| format!("{} at {}%", entries[0].row.method, entries[0].row.rate));
    let mut blocks = vec![Block::Facts(vec![
        fact(
            "Matrix",
            format!("{}, with {}", text::shape(ranking.features, ranking.samples), text::counted(ranking.gaps, "gap")),
        ),
        fact(
            "Test",
            format!(
                "known values hidden in the pattern “{}” and estimated again, seed {}",
                ranking.pattern, ranking.seed
            ),
        ),
        fact(
            "Least error",
            if by_rate.is_empty() { "every method failed".to_owned() } else { Vec::from_iter(best).join(", ") },
        ),
    ])];
    if let Some(first) = by_rate.first() {
        blocks.extend([error_by_method(first), error_by_rate(first, &entries), r_squared(first, samples)]);
    }
    blocks.push(Block::Heading("Ranking".into()));
    blocks.extend(ranking.tables().into_iter().map(Block::Table));
    blocks.push(Block::Text(ranking.legend().join("\n")));
    if let Some(first) = by_rate.first() {
        blocks.push(Block::Heading(format!("True against estimated values, {}% hidden", first[0].row.rate)));
        blocks.extend(scatters(first, ranking));
    }
    if entries.iter().any(|entry| !entry.detail.mnhd.is_empty()) {
        blocks.push(Block::Heading("Effect on clusters of features".into()));
        blocks.extend(by_rate.iter().map(|entries| mnhd(entries)));
    }
    Page { title: format!("Methods compared on {name}"), blocks }
}

/// A method keeps its colour in all figures.
fn entries(ranking: &Ranking) -> Vec<Entry<'_>> {
    let color = |row: &Row| ranking.rows.iter().position(|first| first.method == row.method).unwrap_or(0);
    let results = ranking.rows.iter().zip(&ranking.details).filter(|(row, _)| row.error.is_none());
    results.map(|(row, detail)| Entry { row, detail, color: color(row) }).collect()
}

fn error_by_method(entries: &[Entry<'_>]) -> Block {
    let methods = Axis::named("", entries.iter().map(|entry| entry.row.method.clone()).collect());
    let mut chart = Chart::new(methods, Axis::new("NRMSE")).sized(Chart::WIDE);
    for (entry, place) in entries.iter().zip(0..) {
        let standard_error = entry.detail.nrmse_se;
        chart = chart.with("", entry.color, Mark::Interval((place.into(), entry.row.nrmse), 2.0 * standard_error));
    }
    let caption = "NRMSE is the root mean squared error over the true values' standard deviation. The bars reach two \
                   standard errors.";
    Block::figure(format!("Error of each method, {}% hidden", entries[0].row.rate), caption, chart)
}

/// For the best methods at the `first` rate.
fn error_by_rate(first: &[Entry<'_>], entries: &[Entry<'_>]) -> Block {
    let mut chart = Chart::new(Axis::new("hidden (%)"), Axis::new("NRMSE"));
    for entry in first.iter().take(MOST_DETAILED_METHODS) {
        let own = entries.iter().filter(|other| other.color == entry.color);
        let line = Mark::Line(own.map(|own| (own.row.rate, own.row.nrmse)).collect());
        chart = chart.with(&entry.row.method, entry.color, line);
    }
    Block::figure("Error against missing rate", "The best methods. Lower is better.", chart)
}

fn r_squared(entries: &[Entry<'_>], samples: &[&str]) -> Block {
    let line = |chart: Chart, entry: &Entry<'_>| {
        chart.with(&entry.row.method, entry.color, Mark::Line(numbered(&by_group(&entry.detail.r_squared))))
    };
    let chart =
        entries.iter().take(MOST_DETAILED_METHODS).fold(Chart::new(sample_axis(samples), Axis::new("R²")), line);
    let caption = format!("The best methods, with {}% hidden. Higher is better.", entries[0].row.rate);
    Block::figure("R² for each sample", caption, chart)
}

fn scatters(entries: &[Entry<'_>], ranking: &Ranking) -> Vec<Block> {
    let entries = &entries[..entries.len().min(MOST_DETAILED_METHODS)];
    let all = Vec::from_iter(entries.iter().flat_map(|entry| entry.detail.pairs.iter().copied()));
    let scatter = |entry: &Entry<'_>| {
        let chart = truth_chart(&all, ranking.scale).with("", entry.color, Mark::Dots(entry.detail.pairs.clone()));
        let caption = format!(
            "NRMSE {}; {} shown.",
            text::fixed(entry.row.nrmse, 4),
            text::counted(entry.detail.pairs.len(), "cell")
        );
        Block::figure(&entry.row.method, caption, chart.sized((306, 280)))
    };
    entries.iter().map(scatter).collect()
}

fn mnhd(entries: &[Entry<'_>]) -> Block {
    let boxes =
        entries.iter().map(|entry| (entry.row.method.clone(), entry.color, entry.detail.mnhd.clone())).collect();
    let caption = format!(
        "Each box covers 2 to {} clusters; 0 means the clusters of the true values.",
        entries[0].detail.mnhd.len() + 1
    );
    Block::figure(
        format!("MNHD, {}% hidden", entries[0].row.rate),
        caption,
        Chart::boxes(Axis::from_zero("MNHD"), boxes),
    )
}
