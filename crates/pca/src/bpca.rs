//! Bayesian PCA, fitted by variational Bayes.

use genefill_core::{Cause, Context, Estimates, Imputer, Matrix, Result};
use genefill_numerics::linalg::{self, Cholesky, Mat};
use genefill_numerics::simd;

use crate::factors::{Factors, Spread};
use crate::filled::{Filled, Standard};
use crate::parts::fitting_rows;
use crate::rank;
use crate::rounds::{Ending, Rounds};
use crate::subspace::{Components, Subspace};

const STEPS: Rounds = Rounds { method: "bpca", usual: 60, most: 100 };
/// Every tenth step, the fit ends if log₁₀ of the noise precision has moved by less than this.
const TOLERANCE: f64 = 1e-4;
/// Twice the shape of the vague gamma priors.
const PRIOR: f64 = 2e-10;
/// The noise precision stays between this and its inverse.
const HIGHEST_PRECISION: f64 = 1e10;
/// A component whose variance has fallen under this share of the noise is switched off for good.
const FAINTEST_COMPONENT: f64 = 1e-12;
/// Samples times rank stays under this, which leaves the full rank to up to 256 samples,
const MOST_LOADINGS: usize = 256 * 256;
/// but the cap on the rank is never lower than this.
const LOWEST_RANK_CAP: usize = 32;

/// Bayesian principal component analysis (Oba and others 2003).
///
/// The rank is one less than the number of samples, but at most 65,536 / samples or 32, whichever
/// is more. Priors shrink the components that the data does not support. With more samples than
/// features the two swap roles, since a model of that rank would reproduce any fill.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Bpca;

impl Imputer for Bpca {
    fn estimate(&self, matrix: &Matrix, context: &Context) -> Result<Estimates> {
        if matrix.samples() > matrix.features() {
            let estimates = self.estimate(&matrix.transposed(), context)?;
            return Ok(Estimates { values: matrix.from_transposed_order(&estimates.values), ..estimates }
                .with("transposed", true));
        }
        let standard = Standard::of(matrix);
        let rank = rank::highest(matrix).min(LOWEST_RANK_CAP.max(MOST_LOADINGS / matrix.samples()));
        let part = fitting_rows(matrix, &standard, context).map(|rows| matrix.select_rows(&rows));
        let (model, ending) = fit(Filled::new(part.as_ref().unwrap_or(matrix), &standard), rank, context)?;
        let values = match model {
            Some(model) => {
                standard.back(matrix.gaps(), model.expect(&Filled::new(matrix, &standard), false, context)?.0)
            }
            None => vec![f64::NAN; matrix.gaps().len()],
        };
        Ok(ending.record(Estimates::new(values, Cause::Singular), rank))
    }
}

/// The last model that rounding left solvable.
fn fit(mut filled: Filled<'_>, rank: usize, context: &Context) -> Result<(Option<Model>, Ending)> {
    let components = Subspace::new(filled.matrix.samples(), rank, context).components(&filled, context)?;
    let mut model = Model::start(&components, filled.matrix.features());
    let mut checked = f64::INFINITY;
    let ending = STEPS.run(context, |step| {
        let Some(current) = &model else { return Ok(true) };
        let (estimates, spread) = current.expect(&filled, true, context)?;
        filled.update(&estimates);
        let Some(next) = spread.and_then(|spread| current.maximise(&filled, spread)) else { return Ok(true) };
        let level = next.precision.log10();
        model = Some(next);
        Ok(step % 10 == 0 && (level - std::mem::replace(&mut checked, level)).abs() < TOLERANCE)
    })?;
    Ok((model, ending))
}

/// The posterior, in Oba's notation where the comments give a letter.
struct Model {
    /// W: a row for each sample and a column for each component.
    loadings: Mat<f64>,
    /// τ: one over the noise variance.
    precision: f64,
    /// α: the prior precision of each component's loadings.
    shrinkage: Vec<f64>,
    /// The inverse of the Cholesky factor of R = I + τWᵀW + Σ_W.
    whitening: Mat<f64>,
    /// The G of [`Factors`]: √τ W, whitened.
    factors: Mat<f64>,
}

impl Model {
    fn start(components: &Components, features: usize) -> Option<Self> {
        let Components { axes, squares, .. } = components;
        let freedom = (features.max(2) - 1) as f64;
        let loadings = Mat::from_fn(axes.nrows(), axes.ncols(), |sample, axis| {
            axes[(sample, axis)] * (squares[axis] / freedom).sqrt()
        });
        Self::new(&loadings, freedom / components.discarded(), &Mat::identity(axes.ncols(), axes.ncols()), 0.0)
    }

    /// `uncertainty` is Σ_W. `trust` is 0 at the start, where Σ_W is a mere guess and stays out of α.
    fn new(loadings: &Mat<f64>, precision: f64, uncertainty: &Mat<f64>, trust: f64) -> Option<Self> {
        let precision = if precision > 0.0 {
            precision.clamp(HIGHEST_PRECISION.recip(), HIGHEST_PRECISION)
        } else {
            HIGHEST_PRECISION
        };
        let strength = |axis: usize| precision * simd::dot(loadings.col_as_slice(axis), loadings.col_as_slice(axis));
        let kept: Vec<usize> = (0..loadings.ncols()).filter(|&axis| strength(axis) > FAINTEST_COMPONENT).collect();
        let (samples, rank) = (loadings.nrows(), kept.len());
        let shrinkage =
            |&axis: &usize| (PRIOR + samples as f64) / (strength(axis) + trust * uncertainty[(axis, axis)] + PRIOR);
        let shrinkage = kept.iter().map(shrinkage).collect();
        let loadings = Mat::from_fn(samples, rank, |sample, axis| loadings[(sample, kept[axis])]);

        let overlaps = linalg::gram(loadings.as_ref());
        let inner = Mat::from_fn(rank, rank, |a, b| {
            f64::from(a == b) + precision * overlaps[(a, b)] + uncertainty[(kept[a], kept[b])]
        });
        let mut whitening = Mat::identity(rank, rank);
        Cholesky::new(inner.as_ref())?.solve_lower(whitening.as_mut());
        let factors = linalg::product(loadings.as_ref(), whitening.transpose()) * precision.sqrt();
        Some(Self { loadings, precision, shrinkage, whitening, factors })
    }

    fn expect(&self, filled: &Filled<'_>, with_spread: bool, context: &Context) -> Result<(Vec<f64>, Option<Spread>)> {
        let centre = vec![0.0; self.loadings.nrows()];
        Factors { weights: self.factors.as_ref(), centre: &centre }.expect(filled, with_spread, context)
    }

    /// The next posterior. Oba's sums over features all follow from the expected covariance S of
    /// the samples: T = τSWR⁻¹, and s is the trace of S.
    fn maximise(&self, filled: &Filled<'_>, spread: Spread) -> Option<Self> {
        let (features, samples) = (filled.matrix.features() as f64, filled.matrix.samples());
        let products = filled.cross_products_times(&vec![0.0; samples], self.factors.as_ref());
        let moments = (products + spread.times_factors / self.precision) * (self.precision.sqrt() / features);
        let moments = linalg::product(moments.as_ref(), self.whitening.as_ref());
        let variance = (filled.squares() + spread.trace / self.precision) / features;

        // D = (I + τTᵀW) R⁻¹ + diag(α) / N.
        let mut lifted = linalg::product(moments.transpose(), self.loadings.as_ref()) * self.precision;
        (0..lifted.nrows()).for_each(|axis| lifted[(axis, axis)] += 1.0);
        let mut scores = linalg::product(lifted.as_ref(), linalg::gram(self.whitening.as_ref()).as_ref());
        self.shrinkage.iter().enumerate().for_each(|(axis, shrinkage)| scores[(axis, axis)] += shrinkage / features);
        let inverse = Cholesky::new(scores.as_ref())?.inverse();

        let loadings = linalg::product(moments.as_ref(), inverse.as_ref());
        let explained: f64 =
            (0..loadings.ncols()).map(|axis| simd::dot(moments.col_as_slice(axis), loadings.col_as_slice(axis))).sum();
        let precision = (samples as f64 + PRIOR / features) / (variance - explained + PRIOR / features);
        Self::new(&loadings, precision, &(inverse * (samples as f64 / features)), 1.0)
    }
}
