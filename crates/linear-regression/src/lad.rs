//! Local least absolute deviations.

use genefill_core::{Context, Estimates, Imputer, Matrix, Result};
use genefill_robust_regression::{Design, Solver};

use crate::mixing::{self, Mixer};
use crate::neighborhood::Neighborhood;

/// A feature has at least this many observed samples for each neighbour in its fit.
const SAMPLES_PER_NEIGHBOR: usize = 3;

/// An estimate this many times further from the mean than any value behind it comes from a
/// neighbour that is nearly constant on the observed samples.
const WILD: f64 = 3.0;

const GRID: [usize; 11] = [1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48];

/// LADimpute (Cao and Poh 2006): as [`Lls`](crate::Lls), with the mix that has the least absolute
/// deviations.
///
/// A feature uses at most one neighbour for every three of its observed samples.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Lad {
    /// How many neighbours to mix; `None` chooses by the error on hidden cells.
    pub neighbors: Option<usize>,
}

impl Imputer for Lad {
    fn estimate(&self, matrix: &Matrix, context: &Context) -> Result<Estimates> {
        mixing::estimate::<LeastDeviations>(matrix, self.neighbors, context)
    }
}

struct LeastDeviations;

impl Mixer for LeastDeviations {
    type Scratch = Solver;

    fn new(_: &Matrix) -> Self {
        Self
    }

    fn candidates(features: usize, samples: usize) -> Vec<usize> {
        GRID.into_iter().filter(|&count| count < features && count * SAMPLES_PER_NEIGHBOR <= samples).collect()
    }

    fn mix(&self, solver: &mut Solver, neighborhood: &Neighborhood, out: &mut [f64]) {
        let observed = neighborhood.target.len();
        let count = neighborhood.count().min(observed / SAMPLES_PER_NEIGHBOR);
        let predictor =
            |sample: usize, term: usize| term.checked_sub(1).map_or(1.0, |donor| neighborhood.donor(donor)[sample]);
        let fit = Design::from_fn(observed, count + 1, predictor)
            .and_then(|design| solver.fit(&design, &neighborhood.target));
        let Ok(fit) = fit else { return };
        let farthest = |size: f64, value: &f64| size.max(value.abs());
        let own_size = neighborhood.target.iter().fold(0.0, farthest);
        for (sample, out) in (observed..).zip(out) {
            let estimate = fit.predict((0..=count).map(|term| predictor(sample, term)));
            let size = (0..count).map(|donor| &neighborhood.donor(donor)[sample]).fold(own_size, farthest);
            *out = if estimate.abs() <= WILD * size { estimate } else { f64::NAN };
        }
    }
}
