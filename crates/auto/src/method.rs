//! The method as callers see it, and the choice of which side of the matrix to model.

use genefill_core::{Apply, Context, Error, Estimates, Fit, Imputer, Matrix, Result, Training, sample_rows};
use genefill_gaussian::{Curves, MOST_FULL_RANK_SAMPLES};
use genefill_missingness::{Missingness, Settings};
use serde::{Deserialize, Serialize};

use crate::block::BLOCK_ROWS;
use crate::causes::{self, Causes, borrowed};
use crate::constants::{FEWEST_TRAINING_ROWS, MOST_MIXTURE_SAMPLES, MOST_TRAINING_ROWS, NEAR_SQUARE, TRAINING_CELLS};
use crate::feature_scales::FeatureScales;
use crate::parts::mixture_rows;
use crate::point_model::{PointModel, Request, Trials};
use crate::{Findings, Orientation};

/// The bytes that fitting holds for each training cell, with the mixtures' sums and without; measured.
const BYTES_PER_CELL: [u64; 2] = [220, 80];

/// The default method, which has no setting but what to return.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Auto {
    /// Whether to return a calibrated standard deviation for each estimate.
    pub uncertainty: bool,
    /// How many plausible completions to draw.
    pub draws: usize,
}

/// A fitted [`Auto`]. It can be sent to other processes of the same version; it is not a file format.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct AutoModel {
    settings: Auto,
    findings: Findings,
    missingness: Missingness,
    fitted: Fitted,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
enum Fitted {
    /// A model of the features as points, which serves any feature.
    Features(Box<PointModel>, FeatureScales),
    /// A model of the samples as points serves only its own features, so their estimates are kept.
    Estimates { positions: Vec<usize>, starts: Vec<usize>, estimates: Estimates },
}

impl Auto {
    /// How many rows of a matrix with this many samples it learns from: all of them under an exact
    /// search, or if they are known to be fewer than the samples.
    pub fn training_rows(features: Option<usize>, samples: usize, context: &Context) -> usize {
        if context.exact_search() || features.is_some_and(|features| features < samples) {
            return usize::MAX;
        }
        (TRAINING_CELLS / samples.max(1)).clamp(FEWEST_TRAINING_ROWS, MOST_TRAINING_ROWS)
    }

    /// About how many bytes fitting takes for each training row of this many samples.
    pub fn memory_per_row(samples: usize) -> u64 {
        samples.max(1) as u64 * BYTES_PER_CELL[usize::from(samples > MOST_MIXTURE_SAMPLES)]
    }

    /// About how many bytes fitting takes for a matrix of this shape.
    pub fn memory(features: usize, samples: usize, context: &Context) -> u64 {
        let dimensions = features.min(samples);
        let points = features.max(samples).min(Self::training_rows(None, dimensions, context));
        // Each thread holds about as many distances as from a block of rows to every point.
        let distances = rayon::current_num_threads() * BLOCK_ROWS * size_of::<f32>();
        let in_mixtures = points.min(mixture_rows(context));
        let others = ((points - in_mixtures) as u64).saturating_mul(dimensions as u64 * BYTES_PER_CELL[1]);
        (in_mixtures as u64)
            .saturating_mul(Self::memory_per_row(dimensions))
            .saturating_add(others)
            .saturating_add((points as u64).saturating_mul(distances as u64))
    }

    /// As [`Fit::fit`], with a model of the gaps' causes that was fitted to the same matrix.
    pub fn fit_given(&self, training: Training<'_>, missingness: Missingness, context: &Context) -> Result<AutoModel> {
        let Training { rows, positions, features } = training;
        Error::check_count("positions of training rows", rows.features(), positions.len())?;
        // Only a model of the features can serve rows that it has not seen.
        let modelled = if features == rows.features() { orientation(rows) } else { Orientation::Features };
        let doubt = causes::doubt(&missingness);
        let (fitted, trials) = if modelled == Orientation::Features {
            let scales = FeatureScales::fit(rows);
            let causes = Causes::of(rows, &missingness, scales)?;
            let training = Training { rows: &causes.scaled.matrix, ..training };
            let (model, trials) = PointModel::fit(training, borrowed(&causes.curves()), context)?;
            (Fitted::Features(Box::new(model), scales), trials)
        } else {
            let (estimates, trials) = self.fill(rows, &missingness, context)?;
            let starts = (0..=rows.features()).map(|row| rows.gaps().span(0..row).end).collect();
            (Fitted::Estimates { positions: positions.to_vec(), starts, estimates }, trials)
        };
        let Trials { weights, rmse_per_sd, hidden_cells, fitted_rows } = trials;
        let rmse_per_sd = rmse_per_sd / doubt;
        let findings = Findings {
            weights,
            missingness: missingness.verdict().clone(),
            rmse_per_sd,
            hidden_cells,
            fitted_rows,
            modelled,
        };
        Ok(AutoModel { settings: *self, findings, missingness, fitted })
    }

    /// Models the rows of `matrix` as points, learning from a sample of them, and fills them all.
    fn fill_points(
        &self,
        matrix: &Matrix,
        curves: Option<Curves<'_>>,
        causes: &Causes<'_>,
        context: &Context,
    ) -> Result<(Estimates, Trials)> {
        let all: Vec<usize> = (0..matrix.features()).collect();
        let capacity = Self::training_rows(None, matrix.samples(), context);
        let positions = &sample_rows(&all, |row| matrix.row(row), capacity, context);
        let training = Training { rows: &matrix.select_rows(positions), positions, features: all.len() };
        let sampled = curves.map(|curves| move |row: usize, column: usize| curves(positions[row], column));
        let (model, trials) = PointModel::fit(training, borrowed(&sampled), context)?;
        Ok((model.apply(Request { matrix, positions: &all, curves, causes }, self.draws, context)?, trials))
    }

    /// Fills a whole matrix.
    fn fill(&self, matrix: &Matrix, missingness: &Missingness, context: &Context) -> Result<(Estimates, Trials)> {
        let causes = &Causes::of(matrix, missingness, FeatureScales::fit(matrix))?;
        let matrix = &*causes.scaled.matrix;
        let curves = causes.curves();
        let by_features = |context: &Context| self.fill_points(matrix, borrowed(&curves), causes, context);
        let by_samples = |context: &Context| -> Result<_> {
            let transposed = curves.as_ref().map(|curves| |sample: usize, feature: usize| curves(feature, sample));
            let (mut estimates, trials) =
                self.fill_points(&matrix.transposed(), borrowed(&transposed), causes, context)?;
            estimates.per_gap_mut().for_each(|per_gap| *per_gap = matrix.from_transposed_order(per_gap));
            Ok((estimates, trials))
        };
        let is_wide = matrix.features() < matrix.samples();
        let by_side =
            |of_samples: bool, context: &Context| if of_samples { by_samples(context) } else { by_features(context) };
        let is_square = orientation(matrix) == Orientation::Both;
        let (longer, shorter) =
            rayon::join(|| by_side(is_wide, context), || is_square.then(|| by_side(!is_wide, &context.quiet())));
        let (mut estimates, trials) = longer?;
        if let Some((other, _)) = shorter.transpose()? {
            average(&mut estimates, &other);
        }
        causes.finish(&mut estimates);
        Ok((estimates, trials))
    }

    fn without_unwanted(&self, estimates: Estimates) -> Estimates {
        Estimates { sd: estimates.sd.filter(|_| self.uncertainty), ..estimates }
    }
}

/// The longer side makes the points: with few points in many dimensions, an axis can be one noisy
/// point and keep its first fill.
fn orientation(matrix: &Matrix) -> Orientation {
    let shorter = matrix.features().min(matrix.samples());
    let longer = matrix.features().max(matrix.samples());
    if longer <= MOST_FULL_RANK_SAMPLES.min(NEAR_SQUARE * shorter) {
        Orientation::Both
    } else if matrix.features() < matrix.samples() {
        Orientation::Samples
    } else {
        Orientation::Features
    }
}

/// Averages the values and the standard deviations. The draws keep their standardised errors.
fn average(estimates: &mut Estimates, other: &Estimates) {
    let (Some(sds), Some(other_sds)) = (&mut estimates.sd, &other.sd) else { return };
    for (gap, (value, sd)) in estimates.values.iter_mut().zip(sds).enumerate() {
        let mean_value = value.midpoint(other.values[gap]);
        let mean_sd = sd.midpoint(other_sds[gap]);
        for draw in &mut estimates.draws {
            draw[gap] = mean_value + (draw[gap] - *value) * (mean_sd / *sd);
        }
        *value = mean_value;
        *sd = mean_sd;
    }
}

impl Imputer for Auto {
    fn estimate(&self, matrix: &Matrix, context: &Context) -> Result<Estimates> {
        let missingness = Missingness::of(matrix, &Settings::default(), context)?;
        Ok(self.without_unwanted(self.fill(matrix, &missingness, context)?.0))
    }

    /// Gaps beyond a limit may lie far from all observed values.
    fn extrapolates(&self) -> bool {
        true
    }
}

impl Fit for Auto {
    type Model = AutoModel;

    fn fit(&self, training: Training<'_>, context: &Context) -> Result<AutoModel> {
        self.fit_given(training, Missingness::fit(training, &Settings::default(), context)?, context)
    }
}

impl AutoModel {
    /// What fitting found.
    pub fn findings(&self) -> &Findings {
        &self.findings
    }

    /// Why the fitted matrix's gaps are gaps.
    pub fn missingness(&self) -> &Missingness {
        &self.missingness
    }
}

impl Apply for AutoModel {
    fn apply(&self, rows: &Matrix, positions: &[usize], context: &Context) -> Result<Estimates> {
        Error::check_count("positions of rows", rows.features(), positions.len())?;
        let estimates = match &self.fitted {
            Fitted::Features(model, scales) => {
                let causes = &Causes::of(rows, &self.missingness, *scales)?;
                let curves = causes.curves();
                let request = Request { matrix: &causes.scaled.matrix, positions, curves: borrowed(&curves), causes };
                let mut estimates = model.apply(request, self.settings.draws, context)?;
                causes.finish(&mut estimates);
                estimates
            }
            Fitted::Estimates { positions: known, starts, estimates } => {
                let span = |(row, &position): (usize, &usize)| {
                    let unknown = Error::NoSuchFeature { row: position, features: known.len() };
                    let index = known.binary_search(&position).or(Err(unknown))?;
                    let span = starts[index]..starts[index + 1];
                    Error::check_count("gaps in a fitted feature", span.len(), rows.gaps().in_row(row).len())?;
                    Ok(span)
                };
                let spans: Vec<_> = positions.iter().enumerate().map(span).collect::<Result<_>>()?;
                let pick = |per_gap: &Vec<f64>| spans.iter().flat_map(|span| &per_gap[span.clone()]).copied().collect();
                Estimates {
                    sd: estimates.sd.as_ref().map(pick),
                    draws: estimates.draws.iter().map(pick).collect(),
                    ..Estimates::new(pick(&estimates.values), estimates.cause)
                }
            }
        };
        Ok(self.settings.without_unwanted(estimates))
    }
}
