//! Features in single precision, laid out for the screening kernels.

use genefill_core::Matrix;
use genefill_numerics::stats;
use rayon::prelude::*;

use crate::metric::{FEWEST_SHARED_FOR_CORRELATION, Metric};
use crate::shared::SharedMoments;

/// Donors in a panel. A kernel compares one target with all of them at once.
pub(crate) const WIDTH: usize = 64;

/// About this many cells decide the origin of distances.
const ORIGIN_CELLS: usize = 500;

/// One number for each donor of a panel.
#[derive(Debug, Clone, Copy)]
#[repr(C, align(64))]
pub(crate) struct Lanes(pub(crate) [f32; WIDTH]);

impl Lanes {
    pub(crate) const ZERO: Self = Self([0.0; WIDTH]);
}

/// One sample of a panel. Both numbers are 0 at a gap.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Column {
    pub(crate) values: Lanes,
    pub(crate) present: Lanes,
}

/// Up to [`WIDTH`] donors, sample by sample. An unused lane is all gaps.
#[derive(Debug, Clone)]
pub(crate) struct Panel {
    pub(crate) rows: Vec<u32>,
    pub(crate) columns: Vec<Column>,
    /// How many values each donor has.
    pub(crate) counts: Lanes,
}

impl Panel {
    fn new(samples: usize) -> Self {
        let columns = vec![Column { values: Lanes::ZERO, present: Lanes::ZERO }; samples];
        Self { rows: Vec::with_capacity(WIDTH), columns, counts: Lanes::ZERO }
    }

    fn add(&mut self, rows: &[u32], table: Table<'_>, encoding: Encoding) {
        for &row in rows {
            let (lane, values) = (self.rows.len(), table.row(row as usize));
            self.rows.push(row);
            let Some(frame) = encoding.frame(values) else { continue };
            let mut count = 0u32;
            for (column, &value) in self.columns.iter_mut().zip(values) {
                let present = u32::from(!value.is_nan());
                column.values.0[lane] = f32::from_bits((frame.apply(value) as f32).to_bits() & present.wrapping_neg());
                column.present.0[lane] = present as f32;
                count += present;
            }
            self.counts.0[lane] = count as f32;
        }
    }
}

/// Appends these rows of `table` to a list of panels.
pub(crate) fn append(list: &mut Vec<Panel>, rows: &[u32], table: Table<'_>, encoding: Encoding) {
    let room = list.last().map_or(0, |last| WIDTH - last.rows.len());
    let (head, rest) = rows.split_at(room.min(rows.len()));
    if let Some(last) = list.last_mut() {
        last.add(head, table, encoding);
    }
    list.par_extend(rest.par_chunks(WIDTH).map(|rows| {
        let mut panel = Panel::new(table.samples);
        panel.add(rows, table, encoding);
        panel
    }));
}

/// Borrowed rows of equal length, with NaN for a gap.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Table<'a> {
    pub(crate) values: &'a [f64],
    pub(crate) samples: usize,
}

impl<'a> Table<'a> {
    pub(crate) fn of(matrix: &'a Matrix) -> Self {
        Self { values: matrix.values(), samples: matrix.samples() }
    }

    pub(crate) fn features(&self) -> usize {
        self.values.len() / self.samples.max(1)
    }

    #[inline(always)]
    pub(crate) fn row(&self, row: usize) -> &'a [f64] {
        &self.values[row * self.samples..][..self.samples]
    }
}

/// A change of origin and unit.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Frame {
    origin: f64,
    /// Subtracted after `origin`, so that it keeps its digits beside a large one.
    offset: f64,
    pub(crate) factor: f64,
}

impl Frame {
    #[inline(always)]
    pub(crate) fn apply(self, value: f64) -> f64 {
        (value - self.origin - self.offset) * self.factor
    }
}

/// How features are brought to a size that single precision holds well.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Encoding {
    pub(crate) metric: Metric,
    pub(crate) common: Frame,
}

impl Encoding {
    pub(crate) fn new(metric: Metric, matrix: &Matrix) -> Self {
        // A median, because a wild cell would move the mean far from all the others.
        let origin = stats::median(matrix.values().iter().copied().step_by((matrix.values().len() / ORIGIN_CELLS) | 1));
        let origin = if origin.is_nan() { matrix.moments().mean } else { origin };
        Self { metric, common: Frame { origin, offset: 0.0, factor: matrix.unit().recip() } }
    }

    /// One frame for all distances; for correlations, the one that gives `row` mean 0 and length 1.
    /// `None` if the row can be compared with no other.
    pub(crate) fn frame(&self, row: &[f64]) -> Option<Frame> {
        if self.metric == Metric::Distance {
            return Some(self.common);
        }
        let SharedMoments { count, means: [origin, _], squares: [squares, _], .. } = SharedMoments::of(row, row)?;
        let offset =
            row.iter().map(|value| if value.is_nan() { 0.0 } else { value - origin }).sum::<f64>() / count as f64;
        (count >= FEWEST_SHARED_FOR_CORRELATION && squares > 0.0).then(|| Frame {
            origin,
            offset,
            factor: squares.sqrt().recip(),
        })
    }
}
