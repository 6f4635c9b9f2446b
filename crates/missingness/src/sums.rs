//! EM's expectation step: the sums over features that the parameters are estimated from.

use crate::latent::{DETECTABILITY, LATENTS, LEVEL, Vector, plus};
use crate::row::{Row, RowState, Scores};

/// In the regression of a sample's noise on the latent variables, the constant takes this place.
pub(crate) const CONSTANT: usize = DETECTABILITY;

pub(crate) type Information = [Scores; 6];

/// The sums for one sample.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct SampleSums {
    /// The noise times each regressor, and squared, over the feature's variance.
    pub(crate) noise_products: Vector,
    pub(crate) noise_squares: f64,
    /// The score of the sample's offset, and its products with all scores.
    pub(crate) offset_score: f64,
    pub(crate) offset_information: Scores,
}

/// The sums over some features.
#[derive(Debug, Clone, Default)]
pub(crate) struct Sums {
    pub(crate) samples: Vec<SampleSums>,
    pub(crate) rows: f64,
    pub(crate) observed: f64,
    /// The gaps that are evidence: all but those of missing batches.
    pub(crate) evident_gaps: f64,
    pub(crate) log_likelihood: f64,
    /// The products of the regressors over the feature's variance.
    pub(crate) regressor_products: [Vector; LATENTS],
    /// The products of 1, the level, the detectability and the log-variance.
    pub(crate) trait_products: [[f64; 4]; 4],
    pub(crate) scores: Scores,
    /// The outer products of the scores of cells, and of whole features.
    pub(crate) cell_information: Information,
    pub(crate) row_information: Information,
    /// For each feature, how many of its gaps the curve accounts for.
    pub(crate) curve_gaps: Vec<f64>,
}

impl Sums {
    pub(crate) fn new(samples: usize) -> Self {
        Self { samples: vec![SampleSums::default(); samples], ..Self::default() }
    }

    /// Counts a feature that is absent from a condition, whose `gaps` the limit accounts for. It says
    /// nothing of the parameters.
    pub(crate) fn add_absent(&mut self, gaps: usize, log_likelihood: f64) {
        self.evident_gaps += gaps as f64;
        self.curve_gaps.push(gaps as f64);
        self.log_likelihood += log_likelihood;
    }

    /// Makes one pass over a feature, adds it, and updates its variance.
    #[inline(always)]
    pub(crate) fn add(&mut self, row: Row<'_>, state: &mut RowState) {
        let mut row_scores = Scores::default();
        let posterior = row.pass(
            state,
            #[inline(always)]
            |sample, scores| {
                add_scaled(&mut row_scores, 1.0, scores);
                add_outer(&mut self.cell_information, scores);
                self.samples[sample].offset_score += scores[0];
                add_scaled(&mut self.samples[sample].offset_information, scores[0], scores);
            },
        );
        add_scaled(&mut self.scores, 1.0, &row_scores);
        add_outer(&mut self.row_information, &row_scores);
        self.rows += 1.0;
        self.log_likelihood += posterior.log_likelihood;
        let gaps = row.gaps().count() as f64;
        self.observed += row.observed().count() as f64;
        self.evident_gaps += gaps;
        self.curve_gaps.push(gaps - posterior.chance_gaps);

        let weight = posterior.variance.recip();
        let latent = &posterior.latent;
        let mut regressors = latent.mean;
        regressors[CONSTANT] = 1.0;
        let mut squares = 0.0;
        for (sample, sums) in self.samples.iter_mut().enumerate() {
            let mut noise = row.noise(&posterior, state.sites[sample], sample).0;
            noise.covariances[CONSTANT] = 0.0;
            let square = noise.mean.powi(2) + noise.variance;
            sums.noise_products =
                plus(&sums.noise_products, weight, &plus(&noise.covariances, noise.mean, &regressors));
            sums.noise_squares += weight * square;
            squares += square / row.model.noise[sample];
        }
        for index in 0..LATENTS {
            let mut covariances = if index == CONSTANT { [0.0; LATENTS] } else { latent.covariance[index] };
            covariances[CONSTANT] = 0.0;
            let products = plus(&covariances, regressors[index], &regressors);
            add_scaled(&mut self.regressor_products[index], weight, &products);
        }

        let log_variance_variance = row.update_variance(state, &posterior, squares);
        let products = &mut self.trait_products;
        add_outer(products, &[1.0, latent.mean[LEVEL], latent.mean[DETECTABILITY], state.log_variance]);
        for (a, first) in [(1, LEVEL), (2, DETECTABILITY)] {
            for (b, second) in [(1, LEVEL), (2, DETECTABILITY)] {
                products[a][b] += latent.covariance[first][second];
            }
        }
        products[3][3] += log_variance_variance;
    }

    pub(crate) fn absorb(mut self, other: Self) -> Self {
        for (own, more) in self.samples.iter_mut().zip(&other.samples) {
            add_scaled(&mut own.noise_products, 1.0, &more.noise_products);
            own.noise_squares += more.noise_squares;
            own.offset_score += more.offset_score;
            add_scaled(&mut own.offset_information, 1.0, &more.offset_information);
        }
        self.rows += other.rows;
        self.observed += other.observed;
        self.evident_gaps += other.evident_gaps;
        self.log_likelihood += other.log_likelihood;
        add_scaled(&mut self.scores, 1.0, &other.scores);
        add_square(&mut self.regressor_products, &other.regressor_products);
        add_square(&mut self.trait_products, &other.trait_products);
        add_square(&mut self.cell_information, &other.cell_information);
        add_square(&mut self.row_information, &other.row_information);
        self.curve_gaps.extend(other.curve_gaps);
        self
    }

    /// The share of the evident gaps that the curve accounts for.
    pub(crate) fn curve_share(&self) -> f64 {
        self.curve_gaps.iter().sum::<f64>() / self.evident_gaps.max(1.0)
    }

    /// The mean of trait `a` of [`Self::trait_products`].
    pub(crate) fn trait_mean(&self, a: usize) -> f64 {
        self.trait_products[0][a] / self.rows
    }

    pub(crate) fn trait_covariance(&self, a: usize, b: usize) -> f64 {
        self.trait_products[a][b] / self.rows - self.trait_mean(a) * self.trait_mean(b)
    }
}

#[inline(always)]
fn add_scaled<const N: usize>(target: &mut [f64; N], factor: f64, source: &[f64; N]) {
    genefill_numerics::simd::add_scaled(target, factor, source);
}

#[inline(always)]
fn add_outer<const N: usize>(target: &mut [[f64; N]; N], vector: &[f64; N]) {
    target.iter_mut().zip(vector).for_each(|(row, &factor)| add_scaled(row, factor, vector));
}

fn add_square<const N: usize>(target: &mut [[f64; N]; N], source: &[[f64; N]; N]) {
    target.iter_mut().zip(source).for_each(|(target, source)| add_scaled(target, 1.0, source));
}
