//! SVDimpute: regression of each feature on the eigengenes.

use genefill_core::{Cause, Context, Estimates, Imputer, Matrix, Result};
use genefill_numerics::linalg::Mat;

use crate::factors::Factors;
use crate::filled::{Filled, Standard};
use crate::rank::{Rank, RankSearch, highest};
use crate::rounds::Rounds;
use crate::subspace::{Components, Subspace};

/// The root mean square change of the estimates, on the working scale, at which the rounds end.
const TOLERANCE: f64 = 0.01;
const ROUNDS: Rounds = Rounds { method: "svd", usual: 4, most: 100 };
/// The range of the ridge, as a share of an eigengene's squared length.
const RIDGE: (f64, f64) = (1e-9, 0.01);

/// SVDimpute (Troyanskaya and others 2001), from row means.
///
/// Each round regresses each feature's observed values on the leading eigengenes of the filled
/// matrix. A ridge of at most 1% keeps a feature with too few values from getting wild estimates.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Svd {
    /// The number of eigengenes.
    pub components: Rank,
}

impl Svd {
    /// With this many eigengenes.
    pub fn new(components: usize) -> Self {
        Self { components: Rank::Fixed(components) }
    }
}

impl Imputer for Svd {
    fn estimate(&self, matrix: &Matrix, context: &Context) -> Result<Estimates> {
        let rank = match self.components {
            Rank::Fixed(rank) => rank.min(highest(matrix)),
            Rank::Holdout => RankSearch::new(matrix, context).among_all(Self::new)?,
        };
        let standard = Standard::of(matrix);
        let mut filled = Filled::starting_from(matrix, &standard, matrix.row_mean_estimates());
        let mut subspace = Subspace::new(matrix.samples(), rank, context);
        let mut estimates = Vec::new();
        let ending = ROUNDS.run(context, |_| {
            let weights = shrunk_axes(&subspace.components(&filled, context)?);
            estimates =
                Factors { weights: weights.as_ref(), centre: &filled.means() }.expect(&filled, false, context)?.0;
            Ok(filled.update(&estimates) < TOLERANCE * TOLERANCE * estimates.len() as f64)
        })?;
        Ok(ending.record(Estimates::new(standard.back(matrix.gaps(), estimates), Cause::Singular), rank))
    }
}

/// The axes, each shortened by its ridge: the share of its variance that is noise, within [`RIDGE`].
fn shrunk_axes(components: &Components) -> Mat<f64> {
    let Components { axes, squares, .. } = components;
    let noise = components.discarded() / (axes.nrows() - axes.ncols()) as f64;
    let lengths: Vec<f64> =
        squares.iter().map(|square| (1.0 - (noise / square).clamp(RIDGE.0, RIDGE.1)).sqrt()).collect();
    Mat::from_fn(axes.nrows(), axes.ncols(), |sample, axis| axes[(sample, axis)] * lengths[axis])
}
