//! Figures of where the gaps lie.

use genefill_core::Matrix;
use genefill_eval::text;

use super::{by_group, group_size, sample_axis};
use crate::{Axis, Block, Chart, Mark};

const MOST_BANDS: usize = 120;

/// The share of gaps in each sample, for bands of features from the lowest mean to the highest.
pub(super) fn map(matrix: &Matrix, samples: &[&str]) -> Block {
    let mut order: Vec<(f64, usize)> = matrix.row_means().into_iter().map(|mean| mean.max(f64::MIN)).zip(0..).collect();
    order.sort_by(|a, b| a.0.total_cmp(&b.0));
    let bands = order.len().min(MOST_BANDS);
    let band = |index: usize| {
        let rows = &order[index * order.len() / bands..(index + 1) * order.len() / bands];
        let mut shares = vec![0.0; matrix.samples()];
        for &column in rows.iter().flat_map(|&(_, row)| matrix.gaps().in_row(row)) {
            shares[column as usize] += 1.0 / rows.len() as f64;
        }
        by_group(&shares)
    };
    let mut shares: Vec<Vec<f64>> = (0..bands).map(band).collect();
    let darkest = shares.iter().flatten().copied().fold(f64::MIN_POSITIVE, f64::max);
    shares.iter_mut().flatten().for_each(|share| *share /= darkest);
    let caption = if bands == order.len() && group_size(samples.len()) == 1 {
        "Each dark cell is a gap.".to_owned()
    } else {
        format!(
            "Each stripe pools features of similar mean. White has no gap; the darkest has {} gaps.",
            text::percent(darkest)
        )
    };
    let chart = Chart::new(sample_axis(samples), Axis::over("features, from low to high mean (%)", 0.0..100.0));
    Block::figure("Map of gaps", caption, chart.with("", 0, Mark::Shades(shares)).sized(Chart::WIDE))
}

/// The share of gaps in each sample.
pub(super) fn by_sample(matrix: &Matrix, samples: &[&str]) -> Block {
    let percent = |observed: usize| 100.0 * (1.0 - observed as f64 / matrix.features() as f64);
    let shares = by_group(&Vec::from_iter(matrix.observed_by_sample().into_iter().map(percent)));
    let chart = Chart::new(sample_axis(samples), Axis::from_zero("gaps (%)")).with("", 0, Mark::Bars(shares));
    Block::figure("Gaps by sample", "A sample far above the others may have failed.", chart)
}
