//! The page on one test.

use genefill_differential::{Change, Contrast, Findings};
use genefill_eval::text::{self, TextTable};

use super::{capitalised, fact, is_shareable};
use crate::chart::shortened;
use crate::{Axis, Block, Chart, Mark, Page, test_facts};

/// The contrasts that get plots.
const MOST_CONTRASTS: usize = 6;

/// The rows of a top table.
const TOP_FEATURES: usize = 20;

/// Of the features that did not change, about this many are drawn; of those that did, as many at most.
const MOST_DOTS: usize = 4000;

/// The bars of the p-values' histogram.
const BINS: usize = 20;

/// One test, as its page needs it.
#[derive(Debug, Clone)]
pub struct Tested<'a> {
    /// What readers call the matrix, such as a file name.
    pub name: &'a str,
    /// The named columns of the features' ids, and then of their annotations.
    pub features: &'a [(String, Vec<String>)],
    /// What the test found.
    pub findings: &'a Findings,
}

/// A feature that was tested, and its row.
type Row<'a> = (usize, &'a Change);

/// The page for one test.
pub fn test_page(tested: &Tested<'_>) -> Page {
    let Findings { contrasts, summary, .. } = tested.findings;
    let mut facts = vec![fact("Shape", text::shape(summary.features, summary.samples))];
    facts.extend(test_facts(summary).into_iter().filter(is_shareable).map(capitalised));
    let mut blocks = vec![Block::Facts(facts)];
    for (contrast, group) in contrasts.iter().zip(1..=MOST_CONTRASTS) {
        blocks.extend(tested.section(contrast, group));
    }
    if contrasts.len() > MOST_CONTRASTS {
        blocks.push(Block::Text(format!(
            "The table of results also has the other {}.",
            text::counted(contrasts.len() - MOST_CONTRASTS, "contrast")
        )));
    }
    Page { title: format!("Changes in {}", tested.name), blocks }
}

impl Tested<'_> {
    fn section(&self, contrast: &Contrast, group: usize) -> Vec<Block> {
        let mut rows: Vec<Row<'_>> = contrast
            .changes
            .iter()
            .enumerate()
            .filter_map(|(row, change)| Some((row, change.as_ref().ok()?)))
            .collect();
        rows.sort_by(|a, b| a.1.p_value.total_cmp(&b.1.p_value));
        let (called, others) = rows.split_at(rows.partition_point(|row| row.1.q_value <= Contrast::CALLED_Q));
        let drawn: Vec<Row<'_>> = [called, others]
            .iter()
            .flat_map(|rows| rows.iter().step_by(rows.len().div_ceil(MOST_DOTS).max(1)))
            .copied()
            .collect();
        let share = if drawn.len() < rows.len() {
            format!(" The plots draw {} of {} features.", text::count(drawn.len()), text::count(rows.len()))
        } else {
            String::new()
        };
        vec![
            Block::Heading(contrast.name.clone()),
            Block::figure(
                "Volcano plot",
                format!("With gaps, a vague change is estimated nearer to zero.{share}"),
                self.volcano(&drawn, called.last(), group),
            ),
            Block::figure("MA plot", "The cloud should lie along 0 at every level.", self.levels(&drawn, group)),
            Block::figure(
                "P-values",
                "Features that did not change spread evenly; those that did add a peak at the left.",
                histogram(&rows),
            ),
            Block::Table(self.top_table(&rows, group)),
        ]
    }

    fn volcano(&self, rows: &[Row<'_>], last_called: Option<&Row<'_>>, group: usize) -> Chart {
        let height = |change: &Change| -change.p_value.max(f64::MIN_POSITIVE).log10();
        let chart = Chart::new(Axis::new("log2 fold change"), Axis::from_zero("−log10 p"));
        let chart = self.with_dots(chart, rows, group, |(_, change)| (change.log2_fold_change, height(change)));
        match last_called {
            Some((_, change)) => chart.with(
                &format!("q = {}", Contrast::CALLED_Q),
                6,
                across(rows.iter().map(|row| row.1.log2_fold_change), height(change)),
            ),
            None => chart,
        }
    }

    fn levels(&self, rows: &[Row<'_>], group: usize) -> Chart {
        let levels = &self.findings.levels;
        let chart = Chart::new(Axis::new("mean of the observed values"), Axis::new("log2 fold change"));
        self.with_dots(chart, rows, group, |(row, change)| (levels[*row], change.log2_fold_change)).with(
            "",
            6,
            across(rows.iter().map(|row| levels[row.0]), 0.0),
        )
    }

    /// Adds the features, by how many values they lack in the two groups.
    fn with_dots(
        &self,
        mut chart: Chart,
        rows: &[Row<'_>],
        group: usize,
        place: impl Fn(&Row<'_>) -> (f64, f64),
    ) -> Chart {
        let Findings { observed, summary, .. } = self.findings;
        let mut kinds = [("complete", Vec::new()), ("with gaps", Vec::new()), ("none in a group", Vec::new())];
        for row in rows {
            let counts = [0, group].map(|group| observed[group][row.0] as usize);
            let is_complete = counts == [0, group].map(|group| summary.groups[group].samples);
            let kind = if counts.contains(&0) { 2 } else { usize::from(!is_complete) };
            kinds[kind].1.push(place(row));
        }
        for (color, (name, dots)) in kinds.into_iter().enumerate().filter(|(_, kind)| !kind.1.is_empty()) {
            chart = chart.with(name, color, Mark::Dots(dots));
        }
        chart
    }

    fn top_table(&self, rows: &[Row<'_>], group: usize) -> TextTable {
        let Findings { observed, summary, .. } = self.findings;
        let genes = self.features.iter().skip(1).find(|column| column.0.to_lowercase().contains("gene"));
        let names: Vec<_> = self.features.first().into_iter().chain(genes).collect();
        let mut header: Vec<String> = names.iter().map(|column| shortened(&column.0)).collect();
        header.extend(["log2 fold change", "95% interval", "p", "q", "values"].map(String::from));
        let mut table = TextTable::new("The most significant features", &header);
        for &(row, change) in rows.iter().take(TOP_FEATURES) {
            let mut cells: Vec<String> =
                names.iter().map(|column| column.1.get(row).map_or(String::new(), |name| shortened(name))).collect();
            let [estimate, low, high] =
                [change.log2_fold_change, change.ci_low, change.ci_high].map(|value| text::fixed(value, 2));
            let probability = |value: f64| if value < 0.01 { format!("{value:.1e}") } else { text::fixed(value, 3) };
            let [p, q] = [change.p_value, change.q_value].map(probability);
            cells.extend([
                estimate,
                format!("{low} to {high}"),
                p,
                q,
                format!("{} vs {}", observed[group][row], observed[0][row]),
            ]);
            table.rows.push(cells);
        }
        let sizes = [group, 0].map(|group| summary.groups[group].samples);
        table.notes.push(format!(
            "q is the false discovery rate at which a feature is called. The groups have {} and {} samples.",
            sizes[0], sizes[1]
        ));
        table
    }
}

/// A dashed line at the height `y`, over the range of `xs`.
fn across(xs: impl Iterator<Item = f64>, y: f64) -> Mark {
    let (least, most) = xs.fold((f64::INFINITY, f64::NEG_INFINITY), |(least, most), x| (least.min(x), most.max(x)));
    Mark::Dashed(vec![(least, y), (most, y)])
}

fn histogram(rows: &[Row<'_>]) -> Chart {
    let mut counts = [0.0; BINS];
    rows.iter().for_each(|row| counts[((row.1.p_value * BINS as f64) as usize).min(BINS - 1)] += 1.0);
    let steps = counts
        .iter()
        .enumerate()
        .flat_map(|(bin, &count)| [bin, bin + 1].map(|edge| (edge as f64 / BINS as f64, count)));
    Chart::new(Axis::over("p", 0.0..1.0), Axis::from_zero("features"))
        .with("", 0, Mark::Area(steps.collect()))
        .sized((Chart::WIDE.0, 200))
}
