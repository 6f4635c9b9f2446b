//! Figures of how values are distributed.

use genefill_eval::ErrorScale;
use genefill_numerics::stats;

use crate::{Axis, Chart, Mark};

const MOST_BINS: usize = 60;

/// The share of values at each end that the plot leaves out, so that a wild one does not flatten it.
const TAIL: f64 = 0.001;

/// The range is judged on about this many values of each group.
const JUDGED_VALUES: usize = 50_000;

/// Histograms of named groups of values on `scale`, each as a share of its group. NaN is skipped.
pub(super) fn histograms(groups: &[(&str, &[f64])], scale: ErrorScale) -> Chart {
    let (mut low, mut high, mut fewest) = (f64::INFINITY, f64::NEG_INFINITY, usize::MAX);
    for (_, values) in groups {
        let judged = stats::sorted(known(values).step_by((values.len() / JUDGED_VALUES) | 1));
        low = low.min(stats::quantile(&judged, TAIL));
        high = high.max(stats::quantile(&judged, 1.0 - TAIL));
        fewest = fewest.min(judged.len());
    }
    if low == high {
        let margin = if low == 0.0 { 1.0 } else { 0.1 * low.abs() };
        (low, high) = (low - margin, high + margin);
    }
    let bins = fewest.isqrt().clamp(9, MOST_BINS);
    let width = high / bins as f64 - low / bins as f64;
    let outline = |values: &[f64]| {
        let mut counts = vec![0.0; bins];
        for value in known(values).filter(|value| (low..=high).contains(value)) {
            counts[(((value - low) / width) as usize).min(bins - 1)] += 1.0;
        }
        let total = known(values).count() as f64;
        let top =
            |(bin, count): (usize, f64)| [bin, bin + 1].map(|edge| (low + edge as f64 * width, 100.0 * count / total));
        counts.into_iter().enumerate().flat_map(top).collect()
    };
    let chart = Chart::new(Axis::new(scale.to_string()), Axis::from_zero("share of the values (%)"));
    groups
        .iter()
        .enumerate()
        .fold(chart, |chart, (color, (name, values))| chart.with(name, color, Mark::Area(outline(values))))
}

fn known(values: &[f64]) -> impl Iterator<Item = f64> {
    values.iter().copied().filter(|value| !value.is_nan())
}
