//! The predictors, made orthonormal once for all responses.

use crate::panels::{self, LANES, Panels, Strip};
use crate::{Error, Result};

/// A predictor of which the earlier ones leave less than this share unexplained is dropped.
const SMALLEST_NEW_SHARE: f64 = 1e-8;

/// The predictors of a regression. Add a column of ones for an intercept.
///
/// A predictor that is a combination of earlier ones gets the coefficient 0.
#[derive(Debug, Clone)]
pub struct Design {
    rows: usize,
    /// Orthonormal columns that span the predictors. In these coordinates the loss is about equally
    /// curved in all directions, and tolerances need no scale.
    pub(crate) axes: Panels,
    /// The inverse length of each row of `axes`: a long row's residual moves far in a step.
    pub(crate) steadiness: Vec<f64>,
    /// For each axis, the predictor that it came from.
    sources: Vec<usize>,
    /// For each axis, how much of it each scaled predictor holds.
    loadings: Vec<f64>,
    /// What each predictor was divided by.
    scales: Vec<f64>,
}

impl Design {
    /// A design whose cells are `value(row, predictor)`.
    pub fn from_fn(rows: usize, predictors: usize, value: impl Fn(usize, usize) -> f64) -> Result<Self> {
        let mut axes = Panels::default();
        axes.reset(rows, predictors);
        let mut scales = vec![f64::MIN_POSITIVE; predictors];
        let mut finite = true;
        for (first, panel) in (0..rows).step_by(LANES).zip(axes.iter_mut()) {
            for (predictor, (strip, scale)) in panel.iter_mut().zip(&mut scales).enumerate() {
                let mut largest = *scale;
                for (row, cell) in (first..rows).zip(&mut strip.0) {
                    *cell = value(row, predictor);
                    finite &= cell.is_finite();
                    largest = if cell.abs() > largest { cell.abs() } else { largest };
                }
                *scale = largest;
            }
        }
        if !finite {
            return Err(Error::NotFinite);
        }
        let mut design = Self { rows, axes, steadiness: Vec::new(), sources: Vec::new(), loadings: Vec::new(), scales };
        panels::vectorized(
            #[inline(always)]
            || design.orthonormalise(),
        );
        Ok(design)
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The number of independent predictors.
    pub fn rank(&self) -> usize {
        self.sources.len()
    }

    /// The predictors' coefficients for a point given along the axes.
    pub(crate) fn coefficients(&self, point: &[f64]) -> Vec<f64> {
        let predictors = self.scales.len();
        let mut coefficients = vec![0.0; predictors];
        for (axis, &source) in self.sources.iter().enumerate().rev() {
            let loadings = &self.loadings[axis * predictors..][..predictors];
            let later: f64 = (source + 1..predictors).map(|other| loadings[other] * coefficients[other]).sum();
            coefficients[source] = (point[axis] - later) / loadings[source];
        }
        coefficients.iter_mut().zip(&self.scales).for_each(|(coefficient, scale)| *coefficient /= scale);
        coefficients
    }

    /// Modified Gram–Schmidt.
    #[inline(always)]
    fn orthonormalise(&mut self) {
        let predictors = self.scales.len();
        for panel in self.axes.iter_mut() {
            for (strip, scale) in panel.iter_mut().zip(&self.scales) {
                let shrink = scale.recip();
                strip.0 = panels::lanes(|lane| strip.0[lane] * shrink);
            }
        }
        let mut sums = vec![Strip([0.0; LANES]); predictors];
        for source in 0..predictors {
            sums.fill(Strip([0.0; LANES]));
            for panel in self.axes.iter() {
                panels::accumulate(&mut sums[source..], &panel[source..], &panel[source].0);
            }
            let new = panels::total(&sums[source].0).sqrt();
            let explained: f64 = self.loadings.iter().skip(source).step_by(predictors).map(|part| part * part).sum();
            if new <= SMALLEST_NEW_SHARE * explained.sqrt() || self.sources.len() == self.rows {
                continue;
            }
            let (first, shrink) = (self.loadings.len(), new.recip());
            self.loadings.extend(sums.iter().map(|sums| panels::total(&sums.0) * shrink));
            self.sources.push(source);
            for panel in self.axes.iter_mut() {
                let axis = panels::lanes(|lane| panel[source].0[lane] * shrink);
                panel[source].0 = axis;
                panels::subtract_outer(&mut panel[source + 1..], &axis, &self.loadings[first + source + 1..]);
            }
        }
        self.axes.keep_columns(&self.sources);
        for panel in self.axes.iter() {
            let squares = panels::squared_lengths(panel);
            self.steadiness.extend(panels::lanes(|lane| (squares[lane] + f64::EPSILON).sqrt().recip()));
        }
    }
}
