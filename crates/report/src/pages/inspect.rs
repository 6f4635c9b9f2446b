//! The page on a matrix and its gaps.

use genefill_core::Matrix;
use genefill_eval::{Description, Intensity};

use super::{distribution, gaps};
use crate::{Axis, Block, Chart, Mark, Page};

const MOST_BARS: usize = 50;

/// The page for `matrix` and its `description`. `name` is what readers call it, such as a file name.
pub fn inspect_page(name: &str, matrix: &Matrix, description: &Description) -> Page {
    let samples: Vec<&str> = description.gaps_by_sample.iter().map(|sample| sample.sample.as_str()).collect();
    let scaled = description.scale.convert(matrix);
    let mut blocks = vec![Block::Facts(description.facts())];
    if description.gaps > 0 {
        blocks.extend([gaps::map(&scaled, &samples), gaps::by_sample(matrix, &samples), by_feature(description)]);
    }
    let values = distribution::histograms(&[("", scaled.values())], description.scale);
    blocks.push(Block::figure("Observed values", "The outermost 0.1% at each end are not shown.", values));
    blocks.extend(description.intensity.as_ref().map(|intensity| by_intensity(intensity, description)));
    Page { title: format!("Gaps in {name}"), blocks }
}

fn by_feature(description: &Description) -> Block {
    let counts = &description.features_by_gap_count;
    let counts = &counts[..=counts.iter().rposition(|&count| count > 0).unwrap_or(0)];
    let step = counts.len().div_ceil(MOST_BARS);
    let bars = counts.chunks(step).map(|counts| counts.iter().sum::<usize>() as f64).collect();
    let label =
        if step == 1 { "gaps in a feature".to_owned() } else { format!("gaps in a feature, in steps of {step}") };
    let x = Axis::named(label, (0..counts.len()).step_by(step).map(|gaps| gaps.to_string()).collect());
    let chart = Chart::new(x, Axis::from_zero("features")).with("", 0, Mark::Bars(bars));
    Block::figure("Gaps by feature", "The more gaps a feature has, the less certain its estimates are.", chart)
}

fn by_intensity(intensity: &Intensity, description: &Description) -> Block {
    let points = intensity.bands.iter().map(|band| (band.level, 100.0 * band.gap_rate)).collect();
    let chart = Chart::new(Axis::new(format!("a feature's mean {}", description.scale)), Axis::from_zero("gaps (%)"));
    let caption = "A flat line means gaps at any level. A rise to the left points to a detection limit.";
    Block::figure("Gaps by intensity", caption, chart.with("", 0, Mark::Line(points)))
}
