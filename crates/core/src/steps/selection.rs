//! The rows and columns that a method sees.

use std::borrow::Cow;

use crate::{Estimates, Matrix};

/// Some rows and columns of a matrix, each ascending.
#[derive(Debug, Clone)]
pub struct Selection {
    /// The rows.
    pub rows: Vec<usize>,
    /// The columns.
    pub columns: Vec<usize>,
}

impl Selection {
    /// The rows and columns that have a value.
    pub fn with_values(matrix: &Matrix) -> Self {
        let observed = matrix.observed_by_sample();
        Self {
            rows: (0..matrix.features()).filter(|&row| matrix.observed_in_row(row) > 0).collect(),
            columns: (0..matrix.samples()).filter(|&column| observed[column] > 0).collect(),
        }
    }

    /// The selected part of `whole`.
    pub fn of<'a>(&self, whole: &'a Matrix) -> Cow<'a, Matrix> {
        if self.covers(whole) { Cow::Borrowed(whole) } else { Cow::Owned(whole.select(&self.rows, &self.columns)) }
    }

    /// Lays the estimates for the selected part over the gaps of `whole`. The other gaps get NaN.
    pub fn spread(&self, estimates: &mut Estimates, whole: &Matrix) {
        if self.covers(whole) {
            return;
        }
        let gaps = whole.gaps();
        let mut is_selected = vec![false; whole.samples()];
        self.columns.iter().for_each(|&column| is_selected[column] = true);
        for per_gap in estimates.per_gap_mut() {
            let cells = self.rows.iter().flat_map(|&row| gaps.range(row).zip(gaps.in_row(row)));
            let selected = cells.filter(|&(_, &column)| is_selected[column as usize]);
            let mut spread = vec![f64::NAN; gaps.len()];
            selected.zip(&*per_gap).for_each(|((position, _), &value)| spread[position] = value);
            *per_gap = spread;
        }
    }

    fn covers(&self, whole: &Matrix) -> bool {
        self.rows.len() == whole.features() && self.columns.len() == whole.samples()
    }
}
