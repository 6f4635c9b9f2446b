//! The blends of LSimpute.

use std::ops::Range;
use std::sync::OnceLock;

use genefill_core::{Cause, Context, Estimates, Holdout, Imputation, Imputer, Matrix, Result};
use genefill_linear_regression::LsGene;

use crate::blend::{ErrorProducts, Trial, mix};

const HIDDEN_SHARE: f64 = 0.05;

/// A gap's weight is fitted on the hidden cells whose best |r| is this close to its own...
const WINDOW: f64 = 0.05;
/// ...and on at least this many of the nearest.
const FEWEST_IN_WINDOW: usize = 100;
/// Weights are fitted at this many steps of |r|, not anew for millions of gaps.
const STEPS: usize = 1000;

/// LSimpute's estimates by genes and by arrays, mixed by the weight that is best on hidden cells.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct LsCombined {
    /// The part by genes, from whose fill the part by arrays starts.
    pub gene: LsGene,
}

impl Imputer for LsCombined {
    fn estimate(&self, matrix: &Matrix, context: &Context) -> Result<Estimates> {
        let parts = Parts::new(self.gene, matrix, context)?;
        let weights = try_parts(self.gene, matrix, context)?.0.weights();
        Ok(parts.report(mix(&parts.values, &weights), weights[0]))
    }
}

/// As [`LsCombined`], with a weight that depends on how well the gap's best donor correlates.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct LsAdaptive {
    /// The part by genes, from whose fill the part by arrays starts.
    pub gene: LsGene,
}

impl Imputer for LsAdaptive {
    fn estimate(&self, matrix: &Matrix, context: &Context) -> Result<Estimates> {
        let parts = Parts::new(self.gene, matrix, context)?;
        let (trial, correlations) = try_parts(self.gene, matrix, context)?;
        let by_step = gene_weights(trial.errors(), &correlations);
        let weights =
            parts.correlations.iter().map(|correlation| by_step[(correlation * STEPS as f64).round() as usize]);
        let pairs = parts.values[0].iter().zip(&parts.values[1]);
        let values =
            pairs.zip(weights.clone()).map(|((gene, array), weight)| array + weight * (gene - array)).collect();
        Ok(parts.report(values, weights.sum::<f64>() / matrix.gaps().len() as f64))
    }
}

/// Both estimates of every gap.
struct Parts {
    /// By genes, then by arrays.
    values: Vec<Vec<f64>>,
    /// The best |r| among each gap's donors.
    correlations: Vec<f64>,
    gene: genefill_core::Diagnostics,
}

impl Parts {
    fn new(gene: LsGene, matrix: &Matrix, context: &Context) -> Result<Self> {
        let recorder = Recorder { gene, correlations: OnceLock::new() };
        let Imputation { values, diagnostics, .. } = recorder.impute(matrix, context)?;
        let by_arrays = genefill_gaussian::conditional_means(matrix, &values, context)?;
        let correlations = recorder.correlations.into_inner().unwrap_or_default();
        Ok(Self { values: vec![values, by_arrays], correlations, gene: diagnostics })
    }

    fn report(&self, values: Vec<f64>, gene_weight: f64) -> Estimates {
        let mut estimates = Estimates::new(values, Cause::Singular);
        estimates.diagnostics.parameters.clone_from(&self.gene.parameters);
        estimates.with("gene_weight", gene_weight).with("gene_fallbacks", self.gene.fallbacks.values().sum::<usize>())
    }
}

/// Runs `ls-gene` under the rules of [`Imputer::impute`] and keeps its correlations.
struct Recorder {
    gene: LsGene,
    correlations: OnceLock<Vec<f64>>,
}

impl Imputer for Recorder {
    fn estimate(&self, matrix: &Matrix, context: &Context) -> Result<Estimates> {
        let (estimates, correlations) = self.gene.estimate_with_correlations(matrix, context)?;
        self.correlations.get_or_init(|| correlations);
        Ok(estimates)
    }
}

/// The parts' errors on hidden cells, and those cells' best |r|.
fn try_parts(gene: LsGene, matrix: &Matrix, context: &Context) -> Result<(Trial, Vec<f64>)> {
    let holdout = Holdout::at_least(matrix, HIDDEN_SHARE, context);
    let mut correlations = Vec::new();
    let trial = Trial::run(&holdout, |hidden| {
        let parts = Parts::new(gene, hidden, context)?;
        correlations = holdout.pick(&parts.correlations);
        Ok(parts.values)
    })?;
    Ok((trial, correlations))
}

/// The weight of the part by genes at each step of |r| from 0 to 1.
fn gene_weights(errors: &[Vec<f64>], correlations: &[f64]) -> Vec<f64> {
    let mut cells: Vec<usize> = (0..correlations.len()).collect();
    cells.sort_by(|&a, &b| correlations[a].total_cmp(&correlations[b]));
    let sorted: Vec<f64> = cells.iter().map(|&cell| correlations[cell]).collect();
    let mut sums = ErrorProducts::new(2);
    let (mut current, mut weight) = (0..0, 0.5);
    let slide = |step: usize| {
        let next = window(&sorted, step as f64 / STEPS as f64);
        if next != current {
            let mut count = |range: Range<usize>, times: f64| {
                cells[range].iter().for_each(|&cell| sums.add(|part| errors[part][cell], times))
            };
            count(current.end..next.end, 1.0);
            count(current.start..next.start, -1.0);
            (current, weight) = (next, sums.weights()[0]);
        }
        weight
    };
    (0..=STEPS).map(slide).collect()
}

/// The ascending correlations that count as near `centre`. Both ends rise with `centre`.
fn window(sorted: &[f64], centre: f64) -> Range<usize> {
    let count = FEWEST_IN_WINDOW.min(sorted.len());
    let above = sorted.partition_point(|&correlation| correlation < centre);
    let last = above.min(sorted.len() - count);
    let first = (above.saturating_sub(count)..last)
        .find(|&first| centre - sorted[first] <= sorted[first + count] - centre)
        .unwrap_or(last);
    let start = sorted.partition_point(|&correlation| correlation < centre - WINDOW);
    let end = sorted.partition_point(|&correlation| correlation <= centre + WINDOW);
    start.min(first)..end.max(first + count)
}

#[cfg(test)]
mod tests {
    use genefill_linear_regression::LsArray;
    use genefill_simulation::Simulation;

    use super::*;

    /// The least-squares weight of the first part, clipped to [0, 1].
    fn naive_weight(errors: impl Iterator<Item = (f64, f64)> + Clone) -> f64 {
        let numerator: f64 = errors.clone().map(|(gene, array)| array * (array - gene)).sum();
        (numerator / errors.map(|(gene, array)| (gene - array).powi(2)).sum::<f64>()).clamp(0.0, 1.0)
    }

    #[test]
    fn both_blends_match_a_naive_version() -> Result<()> {
        let (gapped, context) = (Simulation::new(400, 14, 3).with_gaps(0.1)?, Context::default());
        let matrix = gapped.matrix();
        let holdout = Holdout::at_least(matrix, 0.05, &context);
        let (gene, array) =
            (holdout.estimate(&LsGene::default(), &context)?, holdout.estimate(&LsArray::default(), &context)?);
        let errors: Vec<_> =
            holdout.truth().iter().enumerate().map(|(cell, truth)| (gene[cell] - truth, array[cell] - truth)).collect();
        let best_r = |matrix| LsGene::default().estimate_with_correlations(matrix, &context).map(|result| result.1);
        let hidden_r = holdout.pick(&best_r(holdout.matrix())?);

        let run = |imputer: &dyn Imputer| imputer.impute(matrix, &context).map(|imputation| imputation.values);
        let (gene, array) = (run(&LsGene::default())?, run(&LsArray::default())?);
        let (combined, adaptive) = (run(&LsCombined::default())?, run(&LsAdaptive::default())?);
        for (gap, r) in best_r(matrix)?.into_iter().enumerate() {
            let blend = |weight: f64| weight * gene[gap] + (1.0 - weight) * array[gap];
            assert!((combined[gap] - blend(naive_weight(errors.iter().copied()))).abs() < 1e-6);

            let distance = |cell: usize| (hidden_r[cell] - (r * 1000.0).round() / 1000.0).abs();
            let mut cells: Vec<usize> = (0..errors.len()).collect();
            cells.sort_by(|&a, &b| distance(a).total_cmp(&distance(b)));
            cells.truncate(cells.partition_point(|&cell| distance(cell) <= 0.05).max(100));
            // Gaps of one feature often share their best donor, and a window may cut through such a tie.
            let last = distance(cells[cells.len() - 1]);
            if (0..errors.len()).filter(|&cell| distance(cell) <= last).count() == cells.len() {
                assert!((adaptive[gap] - blend(naive_weight(cells.iter().map(|&cell| errors[cell])))).abs() < 1e-6);
            }
        }
        Ok(())
    }
}
