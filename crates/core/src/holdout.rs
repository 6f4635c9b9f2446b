//! Hiding known cells, to measure a method's error and to choose by it.

use rand::RngExt;

use crate::{Context, Donors, GapCopying, Imputer, Matrix, Random, Result};

/// Tuning on fewer hidden cells than this is mostly noise.
const FEWEST_TUNING_CELLS: f64 = 300.0;

/// A matrix with some known cells hidden beside its real gaps, and the truth of those cells.
#[derive(Debug, Clone)]
pub struct Holdout {
    matrix: Matrix,
    cells: Vec<(usize, usize)>,
    positions: Vec<usize>,
    truth: Vec<f64>,
}

impl Holdout {
    /// Hides these `(row, column)` cells, except gaps and the last value of a feature or sample.
    /// Where a last value has to stay, it is the one that comes last in `candidates`.
    pub fn of_cells(source: &Matrix, candidates: impl IntoIterator<Item = (usize, usize)>) -> Self {
        let samples = source.samples();
        let mut in_row: Vec<usize> = (0..source.features()).map(|row| source.observed_in_row(row)).collect();
        let mut in_column = source.observed_by_sample();
        let mut hidden = vec![false; source.values().len()];
        let mut cells = Vec::new();
        for (row, column) in candidates {
            let taken = &mut hidden[row * samples + column];
            if !*taken && in_row[row] > 1 && in_column[column] > 1 && !source.get(row, column).is_nan() {
                *taken = true;
                in_row[row] -= 1;
                in_column[column] -= 1;
                cells.push((row, column));
            }
        }
        cells.sort_unstable();
        let matrix = source.hiding(cells.iter().copied());
        let positions = cells.iter().filter_map(|&(row, column)| matrix.gaps().position(row, column)).collect();
        let truth = cells.iter().map(|&(row, column)| source.get(row, column)).collect();
        Self { matrix, cells, positions, truth }
    }

    /// Hides each observed cell with probability `share`.
    pub fn random(source: &Matrix, share: f64, random: &mut Random) -> Self {
        let (cells, samples) = (source.values().len(), source.samples());
        // The distance to the next hidden cell is geometric: one draw for each hidden cell.
        let rate = -(1.0 - share.clamp(0.0, 1.0)).ln();
        let mut next = 0usize;
        let candidates = std::iter::from_fn(|| {
            let skipped = -(1.0 - random.random::<f64>()).ln() / rate;
            let cell = next.saturating_add(skipped as usize);
            next = cell.saturating_add(1);
            (rate > 0.0 && cell < cells).then(|| (cell / samples, cell % samples))
        });
        Self::of_cells(source, candidates)
    }

    /// Hides `share` of the observed cells to tune on, or more (up to a third) where that would
    /// be under a few hundred cells.
    pub fn at_least(source: &Matrix, share: f64, context: &Context) -> Self {
        let observed = (source.values().len() - source.gaps().len()).max(1) as f64;
        let share = share.max((FEWEST_TUNING_CELLS / observed).min(1.0 / 3.0));
        Self::random(source, share, &mut context.random("holdout"))
    }

    /// Hides cells to tune on, at the matrix's own gap rate kept within 1% to 20%. Where whole groups
    /// of samples go missing together, so do the hidden cells: scattered ones would be far easier.
    pub fn for_tuning(source: &Matrix, context: &Context) -> Self {
        let share = source.gap_rate().clamp(0.01, 0.2);
        if source.gaps().come_in_groups() {
            let cells = (share * source.moments().count as f64).max(FEWEST_TUNING_CELLS) as usize;
            let copying =
                GapCopying { donors: Donors::EachOnce, cells, copies: source.features(), share_of_a_sample: 1.0 };
            let chosen = copying.choose(source, source, &mut context.random("holdout"));
            return Self::of_cells(source, chosen.unwrap_or_default());
        }
        Self::at_least(source, share, context)
    }

    /// The matrix in which the hidden cells are gaps.
    pub fn matrix(&self) -> &Matrix {
        &self.matrix
    }

    /// The hidden cells, row by row. A tiny matrix may have none to spare.
    pub fn cells(&self) -> &[(usize, usize)] {
        &self.cells
    }

    /// The true values of the hidden cells.
    pub fn truth(&self) -> &[f64] {
        &self.truth
    }

    /// The hidden cells' entries of a vector with one entry for each gap of [`Holdout::matrix`].
    pub fn pick<T: Copy>(&self, per_gap: &[T]) -> Vec<T> {
        self.positions.iter().map(|&position| per_gap[position]).collect()
    }

    /// A method's estimates of the hidden cells.
    pub fn estimate(&self, imputer: &dyn Imputer, context: &Context) -> Result<Vec<f64>> {
        Ok(self.pick(&imputer.impute(&self.matrix, &context.quiet())?.values))
    }

    /// The mean squared error of estimates of the hidden cells; 0 if none is hidden.
    pub fn mean_squared_error(&self, estimates: &[f64]) -> f64 {
        let squares: f64 = estimates.iter().zip(&self.truth).map(|(estimate, truth)| (estimate - truth).powi(2)).sum();
        squares / self.truth.len().max(1) as f64
    }

    /// The candidate whose `estimate` of the hidden cells has the least error; the first among
    /// equals. The search ends once `patience` candidates in a row have brought no gain.
    pub fn choose<T>(
        &self,
        candidates: impl IntoIterator<Item = T>,
        patience: usize,
        mut estimate: impl FnMut(&T) -> Result<Vec<f64>>,
    ) -> Result<Option<T>> {
        let (mut best, mut least, mut misses) = (None, f64::INFINITY, 0);
        for candidate in candidates {
            let error = self.mean_squared_error(&estimate(&candidate)?);
            // The margin keeps rounding from deciding between equals.
            if best.is_none() || error < least * (1.0 - 1e-9) {
                (best, least, misses) = (Some(candidate), error.min(f64::INFINITY), 0);
            } else {
                misses += 1;
                if misses >= patience {
                    break;
                }
            }
        }
        Ok(best)
    }
}
