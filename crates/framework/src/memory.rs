//! How much memory a job needs.

use genefill_auto::Auto;
use genefill_core::{Context, Result};

use crate::{Job, TrainedModel};

/// Fitting within a memory limit never uses fewer rows than this.
const FEWEST_FITTED_ROWS: usize = 2000;

/// A gap's column, estimate and standard deviation, and a copy of the estimate.
const BYTES_PER_GAP: u64 = 28;

/// What a trained model holds for each feature beside its axes, in columns of the matrix.
const TRAINED_COLUMNS: usize = 16;

/// The size of what is to be filled.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Workload {
    /// Rows of the matrix.
    pub features: usize,
    /// Columns of the matrix.
    pub samples: usize,
    /// Gaps in the matrix.
    pub gaps: usize,
    /// Columns of the reference, if there is one.
    pub reference_samples: Option<usize>,
}

impl Job {
    /// About how many bytes [`Job::run`] or [`Job::run_with_reference`] needs beside the matrices.
    pub fn memory_needed(&self, workload: Workload, context: &Context) -> Result<u64> {
        let Workload { features, samples, gaps, reference_samples } = workload;
        let capabilities = self.capabilities()?;
        let copy = |samples: usize| (features as u64).saturating_mul(samples as u64).saturating_mul(8);
        let method = |samples: usize| {
            let fit = if capabilities.fills_blocks() { Auto::memory(features, samples, context) } else { 0 };
            copy(samples).saturating_mul(capabilities.copies).saturating_add(fit)
        };
        let work = reference_samples.map_or_else(
            || method(samples),
            |known| {
                if capabilities.trains() {
                    // The reference is filled, and each thread holds it without some samples, and their axes.
                    let copies = 5 + 4 * rayon::current_num_threads() as u64;
                    return method(known)
                        .max(copy(known + TRAINED_COLUMNS).saturating_mul(copies))
                        .saturating_add(copy(samples).saturating_mul(3));
                }
                // Each thread joins one sample to the reference. Both matrices are also selected,
                // transformed, and filled or transposed.
                let threads = rayon::current_num_threads().min(samples.max(1)) as u64;
                let joined = method(known + 1).saturating_add(copy(known + 1));
                joined.saturating_mul(threads).saturating_add(copy(known + samples).saturating_mul(3))
            },
        );
        Ok((gaps as u64).saturating_mul(BYTES_PER_GAP + 8 * self.draws as u64).saturating_add(work))
    }

    /// The fewest bytes in which [`Job::fit_within`] can work, however many rows there are.
    pub fn fit_memory(&self, samples: usize) -> u64 {
        FEWEST_FITTED_ROWS as u64 * Auto::memory_per_row(samples)
    }
}

impl TrainedModel {
    /// About how many bytes it takes, with what [`Job::run_with_model`] needs beside the matrix.
    pub fn memory_needed(&self, workload: Workload, draws: usize) -> u64 {
        let (features, samples) = self.shape();
        let own = 8 * features as u64 * (samples.min(features) + 4 * TRAINED_COLUMNS) as u64;
        let copies = (workload.features as u64).saturating_mul(workload.samples as u64).saturating_mul(3 * 8);
        (workload.gaps as u64)
            .saturating_mul(2 * (BYTES_PER_GAP + 8 * draws as u64))
            .saturating_add(own)
            .saturating_add(copies)
    }
}

/// How many rows a model can learn from in this many bytes.
pub(crate) fn rows_to_fit(samples: usize, bytes: u64) -> usize {
    usize::try_from(bytes / Auto::memory_per_row(samples)).unwrap_or(usize::MAX).max(FEWEST_FITTED_ROWS)
}
