//! What `lls` and `lad` share: a feature as a mix of its nearest features, and the choice of how many.

use genefill_core::{Cause, Context, Estimates, Holdout, Matrix, Result};
use genefill_neighbors::{Found, Metric, Search};
use rand::RngExt;

use crate::neighborhood::Neighborhood;

/// The number of neighbours is tuned on about this many hidden cells...
const TUNING_CELLS: f64 = 4000.0;
/// ...in at least and at most this many features.
const TUNING_FEATURES: (usize, usize) = (64, 1000);
const TUNING_SHARE: f64 = 0.1;
const MOST_REPEATS: u64 = 7;

/// How many larger candidates are tried after the best so far.
const PATIENCE: usize = 2;

/// A way to fit a feature on its neighbours.
pub(crate) trait Mixer: Sync {
    /// One thread's buffers.
    type Scratch: Default;

    /// Prepares for neighbours from this matrix.
    fn new(filled: &Matrix) -> Self;

    /// The numbers of neighbours to try, ascending.
    fn candidates(features: usize, samples: usize) -> Vec<usize>;

    /// Writes the centred feature's estimates at its gaps, or NaN.
    fn mix(&self, scratch: &mut Self::Scratch, neighborhood: &Neighborhood, out: &mut [f64]);
}

/// Estimates every gap from this many neighbours, or from the number that hidden cells favour.
pub(crate) fn estimate<M: Mixer>(matrix: &Matrix, neighbors: Option<usize>, context: &Context) -> Result<Estimates> {
    let count = neighbors.map_or_else(|| choose_neighbors::<M>(matrix, context), Ok)?;
    let found = Mixing::<M>::new(matrix).run(None, count, context)?;
    let cause = if matrix.features() == 1 { Cause::NoDonor } else { Cause::Singular };
    let rule = if neighbors.is_some() { "given" } else { "holdout" };
    Ok(found.into_estimates(cause).with("neighbors", count).with("neighbors_rule", rule))
}

/// A matrix, and the same with each gap at its feature's mean, which lends the neighbours.
struct Mixing<'a, M> {
    matrix: &'a Matrix,
    filled: Matrix,
    mixer: M,
}

impl<'a, M: Mixer> Mixing<'a, M> {
    fn new(matrix: &'a Matrix) -> Self {
        let filled = matrix.filled(&matrix.row_mean_estimates());
        Self { matrix, mixer: M::new(&filled), filled }
    }

    /// Estimates the gaps of `rows`, or of all rows, from `count` neighbours.
    fn run(&self, rows: Option<&[usize]>, count: usize, context: &Context) -> Result<Found<f64>> {
        let search = Search::new(self.matrix, Metric::Distance, count).among(&self.filled);
        let search = rows.map_or(search, |rows| search.only(rows));
        search.run(
            context,
            f64::NAN,
            <(Neighborhood, M::Scratch)>::default,
            |(neighborhood, scratch), row, neighbors, out| {
                if let Some(value) = crate::constant(self.matrix.row(row)) {
                    out.fill(value);
                } else if !neighbors.chosen(0).is_empty() {
                    let mean = neighborhood.gather(self.matrix, &self.filled, row, neighbors);
                    self.mixer.mix(scratch, neighborhood, out);
                    out.iter_mut().for_each(|value| *value += mean);
                }
            },
        )
    }
}

/// A small matrix has too few cells to hide at once, so it gets the median of several choices.
fn choose_neighbors<M: Mixer>(matrix: &Matrix, context: &Context) -> Result<usize> {
    let repeats = ((TUNING_CELLS / (TUNING_SHARE * matrix.values().len() as f64)) as u64).min(MOST_REPEATS) | 1;
    let choose = |repeat| {
        choose_once::<M>(matrix, &if repeat == 0 { context.clone() } else { context.fork("neighbors", repeat) })
    };
    let mut choices = (0..repeats).map(choose).collect::<Result<Vec<_>>>()?;
    choices.sort_unstable();
    Ok(choices[choices.len() / 2])
}

fn choose_once<M: Mixer>(matrix: &Matrix, context: &Context) -> Result<usize> {
    let holdout = hide_in_some_features(matrix, context);
    let hidden = holdout.matrix();
    let mut rows: Vec<usize> = holdout.cells().iter().map(|cell| cell.0).collect();
    rows.dedup();
    let row_means = hidden.row_mean_estimates();
    let mixing = Mixing::<M>::new(hidden);
    let candidates = M::candidates(matrix.features(), matrix.samples());
    let stage = context.stage("choosing the number of neighbours", candidates.len());
    let best = holdout.choose(candidates, PATIENCE, |&count| {
        let found = mixing.run(Some(&rows), count, &context.quiet())?;
        let mut estimates = row_means.clone();
        let positions = rows.iter().flat_map(|&row| hidden.gaps().range(row));
        positions
            .zip(found.per_gap)
            .filter(|(_, value)| value.is_finite())
            .for_each(|(at, value)| estimates[at] = value);
        stage.advance(1)?;
        Ok(holdout.pick(&estimates))
    })?;
    Ok(best.unwrap_or(1))
}

/// Only features with hidden cells have to be fitted, so the hidden cells keep to a sample of them.
fn hide_in_some_features(matrix: &Matrix, context: &Context) -> Holdout {
    let (features, samples) = (matrix.features(), matrix.samples());
    let wanted = (TUNING_CELLS / (TUNING_SHARE * samples as f64)) as usize;
    let random = &mut context.random("neighbors");
    let rows =
        rand::seq::index::sample(random, features, wanted.clamp(TUNING_FEATURES.0, TUNING_FEATURES.1).min(features));
    let cells = rows.into_iter().flat_map(|row| (0..samples).map(move |sample| (row, sample)));
    Holdout::of_cells(matrix, cells.filter(|_| random.random_bool(TUNING_SHARE)))
}
