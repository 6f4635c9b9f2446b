//! Hiding cells in the pattern of real gaps.

use rand::RngExt;
use rand::seq::SliceRandom;

use crate::{Error, Matrix, Random, Result};

/// Whose gaps a feature takes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Donors {
    /// All the gaps of a different random feature, which keeps the donors' gap rate (Cao 2008,
    /// section 4.4.2).
    EachOnce,
    /// Gaps of the feature of a random gap: enough to have as many as that feature, and `fewest` at
    /// least. Hidden cells then have as many gaps beside them as real gaps do.
    OfRandomGap {
        /// The fewest cells that a feature takes, where the pattern has them.
        fewest: usize,
    },
}

/// How to copy gap patterns from feature to feature.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct GapCopying {
    /// Whose gaps a feature takes.
    pub donors: Donors,
    /// Copying stops once this many cells are chosen,
    pub cells: usize,
    /// or after this many copies. If they outnumber the features, features take several.
    pub copies: usize,
    /// No sample loses more than this share of its values.
    pub share_of_a_sample: f64,
}

impl GapCopying {
    /// Observed `(row, column)` cells of `matrix`, chosen where features of `source` have gaps.
    pub fn choose(&self, matrix: &Matrix, source: &Matrix, random: &mut Random) -> Result<Vec<(usize, usize)>> {
        Error::check_count("samples with gaps to copy", matrix.samples(), source.samples())?;
        let gaps = source.gaps();
        if gaps.is_empty() {
            return Ok(Vec::new());
        }
        let mut turns = Vec::new();
        if self.donors == Donors::EachOnce {
            turns = rand::seq::index::sample(random, source.features(), self.copies.min(source.features())).into_vec();
        }
        let mut rows: Vec<usize> = (0..matrix.features()).collect();
        // The order matters only if some features go without.
        if self.cells < usize::MAX || self.copies < rows.len() {
            rows.shuffle(random);
        }
        let allowance = |&observed: &usize| (self.share_of_a_sample * observed as f64).ceil() as usize;
        let mut room: Vec<usize> = matrix.observed_by_sample().iter().map(allowance).collect();
        let mut is_open: Vec<bool> = matrix.values().iter().map(|value| !value.is_nan()).collect();

        let mut cells = Vec::new();
        for (copy, &row) in rows.iter().cycle().take(self.copies).enumerate() {
            if cells.len() >= self.cells {
                break;
            }
            let (pattern, wanted) = match self.donors {
                Donors::EachOnce => (gaps.in_row(turns[copy % turns.len()]), matrix.samples()),
                Donors::OfRandomGap { fewest } => {
                    let pattern = gaps.in_row(gaps.row_of(random.random_range(0..gaps.len())));
                    (pattern, pattern.len().saturating_sub(matrix.gaps().in_row(row).len()).max(fewest))
                }
            };
            let is_open = &mut is_open[row * matrix.samples()..];
            let columns = pattern.iter().map(|&column| column as usize);
            let mut columns: Vec<usize> = columns.filter(|&column| room[column] > 0 && is_open[column]).collect();
            for &mut column in columns.partial_shuffle(random, wanted).0 {
                room[column] -= 1;
                is_open[column] = false;
                cells.push((row, column));
            }
        }
        Ok(cells)
    }
}
