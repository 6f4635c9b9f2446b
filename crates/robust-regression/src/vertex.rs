//! A corner of the linear program: a fit that passes through some rows exactly.

use crate::panels::{self, LANES, Panels};

/// An edge must fall more steeply than this to be worth a step.
const FLATTEST_DESCENT: f64 = 1e-9;
/// A restart skips a row that is this close to a combination of the rows before it.
const SMALLEST_ADMITTED_PIVOT: f64 = 1e-7;

/// The point and its basis. Each slot holds a row or, until it has one, fixes a direction.
#[derive(Debug, Clone, Default)]
pub(crate) struct Vertex {
    /// The coefficients along the design's axes.
    pub(crate) point: Vec<f64>,
    /// The row that each slot holds.
    pub(crate) slots: Vec<Option<usize>>,
    /// The inverse of the basis: row `k` moves the fit by 1 at slot `k` and by 0 at the others.
    pub(crate) edges: Panels,
    per_slot: Vec<f64>,
    per_axis: Vec<f64>,
}

impl Vertex {
    /// Empties every slot and keeps the point.
    pub(crate) fn release(&mut self) {
        let rank = self.point.len();
        self.slots.clear();
        self.slots.resize(rank, None);
        self.edges.reset(rank, rank);
        (0..rank).for_each(|slot| self.edges.set_row(slot, (0..rank).map(|axis| f64::from(axis == slot))));
        self.per_slot.resize(rank.next_multiple_of(LANES), 0.0);
        self.per_axis.resize(rank, 0.0);
    }

    /// Puts a row of `axes` into the empty slot that suits it best, if there is one.
    #[inline(always)]
    pub(crate) fn admit(&mut self, axes: &Panels, row: usize) {
        self.express(axes, row);
        let size = |&slot: &usize| self.per_slot[slot].abs();
        let empty = (0..self.slots.len()).filter(|&slot| self.slots[slot].is_none());
        let best = empty.max_by(|a, b| size(a).total_cmp(&size(b)));
        let floor = SMALLEST_ADMITTED_PIVOT * panels::length(&self.per_slot).max(panels::length(&self.per_axis));
        if let Some(slot) = best.filter(|slot| size(slot) > floor) {
            self.pivot(slot, row);
        }
    }

    /// Gives `slot` to the design's row `row`, whose values are row `place` of `source`.
    #[inline(always)]
    pub(crate) fn exchange(&mut self, slot: usize, row: usize, source: &Panels, place: usize) {
        self.express(source, place);
        self.pivot(slot, row);
    }

    /// Moves the point onto the rows in the slots.
    #[inline(always)]
    pub(crate) fn settle(&mut self, axes: &Panels, response: &[f64]) {
        for (miss, row) in self.per_slot.iter_mut().zip(&self.slots) {
            let fitted = |row| axes.row(row).zip(&self.point).map(|(value, weight)| value * weight).sum::<f64>();
            *miss = row.map_or(0.0, |row| response[row] - fitted(row));
        }
        for slot in 0..self.slots.len() {
            self.edges.add_row_to(&mut self.point, self.per_slot[slot], slot);
        }
    }

    /// The slot to change next and the pull along its edge: an empty slot that is not `idle` if
    /// there is one, else the steepest way down. `None` at the optimum.
    ///
    /// `pull` is the sum of the rows outside the basis, each times the sign of its residual.
    #[inline(always)]
    pub(crate) fn steepest(&mut self, pull: &[f64], idle: &[usize]) -> Option<(usize, f64)> {
        self.edges.times(pull, &mut self.per_slot);
        let (mut best, mut steepest) = (None, (false, 0.0));
        for (index, panel) in self.edges.iter().enumerate() {
            let squares = panels::squared_lengths(panel);
            for (slot, square) in (index * LANES..self.slots.len()).zip(squares) {
                let empty = self.slots[slot].is_none();
                let descent = self.per_slot[slot].abs() - f64::from(!empty);
                let wanted = if empty { !idle.contains(&slot) } else { descent > FLATTEST_DESCENT };
                if wanted && (empty, descent * descent / square) > steepest {
                    (best, steepest) = (Some(slot), (empty, descent * descent / square));
                }
            }
        }
        best.map(|slot| (slot, self.per_slot[slot]))
    }

    /// Finds how far each edge moves the fit at one row.
    #[inline(always)]
    fn express(&mut self, source: &Panels, row: usize) {
        self.per_axis.iter_mut().zip(source.row(row)).for_each(|(target, value)| *target = value);
        self.edges.times(&self.per_axis, &mut self.per_slot);
    }

    /// Updates the inverse for the row that was expressed last.
    #[inline(always)]
    fn pivot(&mut self, slot: usize, row: usize) {
        let shrink = self.per_slot[slot].recip();
        self.per_axis.iter_mut().zip(self.edges.row(slot)).for_each(|(target, value)| *target = value * shrink);
        for (panel, &moves) in self.edges.iter_mut().zip(self.per_slot.as_chunks().0) {
            panels::subtract_outer(panel, &moves, &self.per_axis);
        }
        self.edges.set_row(slot, self.per_axis.iter().copied());
        self.slots[slot] = Some(row);
    }
}
