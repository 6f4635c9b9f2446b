//! Stepwise selection of predictors, by sweeps of one cross-product matrix.

use genefill_numerics::linalg::{Mat, MatRef};
use genefill_numerics::simd::{add_scaled, vectorized};

/// A predictor with less than this share of its variance left is a mix of those in the model.
const COLLINEAR: f64 = 1e-9;
/// Less than this share of the response's variance is rounding, and decides nothing.
const PERFECT_FIT: f64 = 1e-11;
/// A step has to improve the criterion by this much.
const LEAST_GAIN: f64 = 1e-7;

/// What a predictor has to earn to stay in a model.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Criterion {
    /// Akaike's criterion: `n ln(SSE) + 2p`.
    #[default]
    Aic,
    /// Schwarz's criterion: `n ln(SSE) + p ln(n)`.
    Bic,
}

impl Criterion {
    /// Each choice and its name.
    pub const NAMES: [(&str, Self); 2] = [("aic", Self::Aic), ("bic", Self::Bic)];
}

/// Starts from all predictors, and drops or adds one at a time while that improves the criterion.
///
/// `products` holds the centred cross products of `rows` observations, the response last. Returns
/// the predictors kept, each with its coefficient.
pub(crate) fn select(products: MatRef<'_, f64>, rows: usize, criterion: Criterion) -> Vec<(usize, f64)> {
    let response = products.ncols() - 1;
    let lengths: Vec<f64> = (0..=response).map(|at| products[(at, at)].sqrt()).collect();
    let correlations = Mat::from_fn(response + 1, response + 1, |a, b| products[(a, b)] / (lengths[a] * lengths[b]));
    let mut model = Model { swept: correlations, included: vec![false; response], pivot: Vec::new() };
    for predictor in 0..response {
        if model.can_toggle(predictor) {
            model.toggle(predictor);
        }
    }
    let penalty = match criterion {
        Criterion::Aic => 2.0,
        Criterion::Bic => (rows as f64).ln(),
    };
    // Every step lowers the criterion; the limit only guards against rounding.
    for _ in 0..10 * response {
        let Some(predictor) = model.best_step(rows as f64, penalty) else { break };
        model.toggle(predictor);
    }
    let kept = (0..response).filter(|&predictor| model.included[predictor]);
    kept.map(|predictor| (predictor, model.swept[(predictor, response)] * lengths[response] / lengths[predictor]))
        .collect()
}

/// The correlations, swept on the included predictors. The last column then holds their
/// coefficients, and the corner the residual sum of squares.
struct Model {
    swept: Mat<f64>,
    included: Vec<bool>,
    pivot: Vec<f64>,
}

impl Model {
    fn can_toggle(&self, predictor: usize) -> bool {
        self.included[predictor] || self.swept[(predictor, predictor)] > COLLINEAR
    }

    fn best_step(&self, rows: f64, penalty: f64) -> Option<usize> {
        let response = self.included.len();
        let residual = self.swept[(response, response)];
        // The factor on the residual sum that is worth one predictor, which spares the logarithms.
        let worth = (penalty / rows).exp();
        let score = |predictor: usize| {
            let after = residual - self.swept[(predictor, response)].powi(2) / self.swept[(predictor, predictor)];
            after.max(PERFECT_FIT) * if self.included[predictor] { worth.recip() } else { worth }
        };
        let steps = (0..response)
            .filter(|&predictor| self.can_toggle(predictor))
            .map(|predictor| (predictor, score(predictor)));
        let (predictor, best) = steps.min_by(|a, b| a.1.total_cmp(&b.1))?;
        (best < residual.max(PERFECT_FIT) * (1.0 - LEAST_GAIN / rows)).then_some(predictor)
    }

    /// The symmetric sweep, or its reverse for an included predictor.
    fn toggle(&mut self, predictor: usize) {
        let Self { swept, included, pivot } = self;
        pivot.clear();
        pivot.extend(swept.col_as_slice(predictor));
        let inverse = pivot[predictor].recip();
        let edge = if included[predictor] { -inverse } else { inverse };
        vectorized(
            #[inline(always)]
            || {
                for (column, &entry) in pivot.iter().enumerate() {
                    add_scaled(swept.col_as_slice_mut(column), -entry * inverse, pivot);
                }
            },
        );
        for (other, &entry) in pivot.iter().enumerate() {
            (swept[(other, predictor)], swept[(predictor, other)]) = (entry * edge, entry * edge);
        }
        swept[(predictor, predictor)] = -inverse;
        included[predictor] ^= true;
    }
}
