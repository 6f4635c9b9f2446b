//! The Nadaraya–Watson estimator with a Gaussian kernel.

use genefill_neighbors::SharedMoments;
use pulp::{Simd, WithSimd};

use crate::gauss::{self, ABSENT};
use crate::grid::Grid;

/// Silverman's rule is this times `sd · n^(-1/5)`.
const SILVERMAN: f64 = 1.06;

/// Positions are kept within this many kernel widths, well short of [`ABSENT`].
const FARTHEST: f64 = 1e15;

/// Nadaraya–Watson regression with a Gaussian kernel. One value serves many regressions and
/// keeps its buffers between them.
///
/// Weights are computed in single precision: a prediction is good to about five digits of the
/// response's spread.
#[derive(Debug, Clone)]
pub struct Smoother {
    bandwidth: f64,
    /// `n^(1/5)` for each count `n` met so far, else 0.
    fifth_roots: Vec<f64>,
    x: Vec<f32>,
    y: Vec<f32>,
    grid: Grid,
}

impl Smoother {
    /// A smoother whose bandwidth is this multiple of Silverman's rule, `1.06 · sd · n^(-1/5)`.
    pub fn new(bandwidth: f64) -> Self {
        Self { bandwidth, fifth_roots: Vec::new(), x: Vec::new(), y: Vec::new(), grid: Grid::default() }
    }

    /// Regresses `response` on `predictor` where both have a value, and replaces each of
    /// `queries`, a value of the predictor, with the response expected there.
    ///
    /// A constant predictor gives the response's mean, and no shared value gives NaN.
    pub fn predict(&mut self, predictor: &[f64], response: &[f64], queries: &mut [f64]) {
        let shared = predictor.len().min(response.len());
        pulp::Arch::new().dispatch(Regression {
            smoother: self,
            predictor: &predictor[..shared],
            response: &response[..shared],
            queries,
        });
    }

    /// The factor that turns an offset into `u`, such that its weight is `2^-u²`.
    #[inline(always)]
    fn sharpness(&mut self, count: usize, variance: f64) -> f64 {
        self.fifth_roots.resize(self.fifth_roots.len().max(count + 1), 0.0);
        let root = &mut self.fifth_roots[count];
        if *root == 0.0 {
            *root = (count as f64).powf(0.2);
        }
        let sharpness = *root * (0.5 * std::f64::consts::LOG2_E / variance).sqrt() / SILVERMAN;
        if sharpness.is_finite() {
            (sharpness / self.bandwidth).min(FARTHEST / (variance * count as f64).sqrt())
        } else {
            0.0
        }
    }
}

struct Regression<'a> {
    smoother: &'a mut Smoother,
    predictor: &'a [f64],
    response: &'a [f64],
    queries: &'a mut [f64],
}

impl WithSimd for Regression<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { smoother, predictor, response, queries } = self;
        let Some(SharedMoments { count, means: [x_mean, y_mean], squares, .. }) =
            SharedMoments::of(predictor, response)
        else {
            return queries.fill(f64::NAN);
        };
        let (sharpness, y_unit) = (smoother.sharpness(count, squares[0] / (count as f64 - 1.0)), squares[1].sqrt());
        if sharpness == 0.0 || y_unit == 0.0 {
            return queries.fill(y_mean);
        }
        let padded = predictor.len().next_multiple_of(S::F32_LANES);
        smoother.x.resize(padded, ABSENT);
        smoother.y.resize(padded, 0.0);
        smoother.x[predictor.len()..].fill(ABSENT);
        let y_factor = y_unit.recip();
        for (((x, y), predictor), response) in smoother.x.iter_mut().zip(&mut smoother.y).zip(predictor).zip(response) {
            let (position, height) =
                (((predictor - x_mean) * sharpness) as f32, ((response - y_mean) * y_factor) as f32);
            (*x, *y) = if position.is_nan() | height.is_nan() { (ABSENT, 0.0) } else { (position, height) };
        }
        let gridded = Grid::pays(predictor.len(), queries.len());
        if gridded {
            smoother.grid.fill(&smoother.x, &smoother.y);
        }
        for query in queries {
            let position = ((*query - x_mean) * sharpness).clamp(-FARTHEST, FARTHEST) as f32;
            let height = match if gridded { smoother.grid.weighted_mean(simd, position) } else { None } {
                Some(height) => height,
                None => gauss::weighted_mean(simd, &smoother.x, &smoother.y, position),
            };
            *query = y_mean + y_unit * f64::from(height);
        }
    }
}
