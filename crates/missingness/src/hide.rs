//! Hiding known cells as the fitted causes would, to compare methods on.

use genefill_core::{Holdout, Matrix, Random, Result};
use rand::RngExt;
use rand::seq::{IndexedRandom, SliceRandom};
use rand_distr::StandardNormal;

use crate::{Explanation, Limit, Missingness};

type Cell = (usize, usize);

impl Missingness {
    /// Hides about `share` (from 0 to 1) of the observed cells beside the real gaps: whole batches,
    /// the values nearest to the limit and random cells, in the verdict's shares.
    pub fn hide(&self, matrix: &Matrix, share: f64, random: &mut Random) -> Result<Holdout> {
        let shares = self.verdict().shares;
        let wanted = |part: f64| (part * share * matrix.moments().count as f64).round() as usize;
        let explanation = self.explain(matrix)?;
        let mut cells = self.whole_batches(matrix, wanted(shares.batches), random);
        if let Some(explanation) = explanation {
            let rest = matrix.hiding(cells.iter().copied());
            cells.extend(self.nearest_to_the_limit(&rest, &explanation, wanted(shares.values), random));
        }
        let rest = observed_cells(&matrix.hiding(cells.iter().copied()));
        cells.extend(rest.sample(random, wanted(1.0).saturating_sub(cells.len())));
        // Where a last value has to stay, chance decides which.
        cells.shuffle(random);
        Ok(Holdout::of_cells(matrix, cells))
    }

    /// One more batch of each of some random features, which keep a value elsewhere.
    fn whole_batches(&self, matrix: &Matrix, wanted: usize, random: &mut Random) -> Vec<Cell> {
        let mut rows: Vec<usize> = (0..matrix.features()).collect();
        rows.shuffle(random);
        let mut left = matrix.values().to_vec();
        let mut cells = Vec::new();
        // With many batches, one for each feature is too few.
        for &row in rows.iter().cycle().take(rows.len() * self.batches().members().len()) {
            if cells.len() >= wanted {
                break;
            }
            let values = &mut left[row * matrix.samples()..][..matrix.samples()];
            let members = self.batches().members().choose(random).map_or(&[][..], Vec::as_slice);
            let observed: Vec<usize> = members.iter().copied().filter(|&sample| !values[sample].is_nan()).collect();
            if observed.len() < values.iter().filter(|value| !value.is_nan()).count() {
                observed.iter().for_each(|&sample| values[sample] = f64::NAN);
                cells.extend(observed.into_iter().map(|sample| (row, sample)));
            }
        }
        cells
    }

    /// The cells that would go first if every limit moved further into the values.
    fn nearest_to_the_limit(
        &self,
        matrix: &Matrix,
        explanation: &Explanation<'_>,
        wanted: usize,
        random: &mut Random,
    ) -> Vec<Cell> {
        let is_by_feature = self.mechanism().is_some_and(|mechanism| mechanism.limit == Limit::ByFeature);
        let mut margins: Vec<(f64, Cell)> = Vec::new();
        for (row, values) in matrix.rows().enumerate() {
            let first = margins.len();
            for (column, value) in values.iter().enumerate().filter(|(_, value)| !value.is_nan()) {
                let curve = explanation.curve(row, column);
                let noise: f64 = random.sample(StandardNormal);
                margins.push((curve.offset + curve.slope * value + curve.noise * noise, (row, column)));
            }
            margins[first..].sort_by(|a, b| a.0.total_cmp(&b.0));
            // A feature keeps its safest value.
            margins.truncate(margins.len().saturating_sub(1).max(first));
            if is_by_feature {
                // Features have their own units, so each loses values in proportion to its gaps.
                let gaps = matrix.gaps().in_row(row).len() as f64;
                let start: f64 = random.random();
                (0..)
                    .zip(&mut margins[first..])
                    .for_each(|(rank, margin)| margin.0 = (start + f64::from(rank)) / (gaps + 0.01));
            }
        }
        margins.sort_by(|a, b| a.0.total_cmp(&b.0));
        margins.into_iter().take(wanted).map(|(_, cell)| cell).collect()
    }
}

fn observed_cells(matrix: &Matrix) -> Vec<Cell> {
    let observed = (0..matrix.values().len()).filter(|&cell| !matrix.values()[cell].is_nan());
    observed.map(|cell| (cell / matrix.samples(), cell % matrix.samples())).collect()
}
