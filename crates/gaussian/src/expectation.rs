//! EM's expectation: sufficient statistics of completed rows.

use genefill_core::{Context, Matrix, Result};
use genefill_numerics::grown;
use genefill_numerics::linalg::{self, Mat, Write, view};
use genefill_numerics::simd::add_scaled;
use rayon::prelude::*;

use crate::condition::BLOCK;
use crate::{GapCovariance, MOST_FULL_RANK_SAMPLES};

/// The rows are cut into this many pieces, whatever the number of threads.
const PIECES: usize = 8;

/// Where gaps' covariances are sampled, one row stands for this many. A prime keeps out of step with the rows of a design.
const ROWS_PER_GAP_COVARIANCE: usize = 7;

/// The expected sufficient statistics of some rows, around the previous mean.
pub(crate) struct Expectation {
    pub(crate) rows: usize,
    pub(crate) weight: f64,
    pub(crate) sums: Vec<f64>,
    /// At full rank: the lower triangle of the weighted products, gaps' covariances included.
    pub(crate) products: Mat<f64>,
    /// At low rank: the completed rows, each times the root of its weight.
    pub(crate) weighted: Vec<f64>,
    /// Each sample's sum of its gaps' conditional variances.
    pub(crate) gap_variances: Vec<f64>,
    /// The gaps' estimates.
    pub(crate) estimates: Vec<f64>,
    /// The rows that [`Self::sample_row`] has met.
    sampled_rows: usize,
}

impl Expectation {
    fn new(samples: usize) -> Self {
        let size = if samples <= MOST_FULL_RANK_SAMPLES { samples } else { 0 };
        let zeros = vec![0.0; samples];
        Self {
            rows: 0,
            weight: 0.0,
            sums: zeros.clone(),
            products: Mat::zeros(size, size),
            weighted: Vec::new(),
            gap_variances: zeros,
            estimates: Vec::new(),
            sampled_rows: 0,
        }
    }

    /// Counts a completed row, and scales it by the root of its weight.
    #[inline(always)]
    pub(crate) fn add_row(&mut self, centred: &mut [f64], weight: f64) {
        self.rows += 1;
        self.weight += weight;
        add_scaled(&mut self.sums, weight, centred);
        let root = weight.sqrt();
        centred.iter_mut().for_each(|value| *value *= root);
    }

    /// A systematic sample: how many rows the next one stands for, which is 0 but for the middle one of each run.
    #[inline(always)]
    pub(crate) fn sample_row(&mut self) -> usize {
        let is_middle = self.sampled_rows % ROWS_PER_GAP_COVARIANCE == ROWS_PER_GAP_COVARIANCE / 2;
        self.sampled_rows += 1;
        if is_middle { ROWS_PER_GAP_COVARIANCE } else { 0 }
    }

    /// Counts the conditional covariance of these `gaps` for this many `rows`.
    #[inline(always)]
    pub(crate) fn add_gap_covariance(&mut self, gaps: &[u32], covariance: &GapCovariance<'_>, rows: f64) {
        for (a, &gap) in gaps.iter().enumerate() {
            self.gap_variances[gap as usize] += rows * covariance.variance(a);
            if let (GapCovariance::Full { entries, count }, 1..) = (covariance, self.products.nrows()) {
                let column = self.products.col_as_slice_mut(gap as usize);
                for (&other, entry) in gaps.iter().zip(&entries[a * count..]).skip(a) {
                    column[other as usize] += rows * entry;
                }
            }
        }
    }

    fn absorb(mut self, other: Self) -> Self {
        self.rows += other.rows;
        self.weight += other.weight;
        add_scaled(&mut self.sums, 1.0, &other.sums);
        add_scaled(&mut self.gap_variances, 1.0, &other.gap_variances);
        self.products += other.products;
        self.estimates.extend(other.estimates);
        self
    }

    /// Runs `add(sums, rows, scratch)` over blocks of rows in parallel; it leaves the weighted
    /// rows in the scratch.
    pub(crate) fn gather(
        matrix: &Matrix,
        context: &Context,
        add: impl Fn(&mut Self, std::ops::Range<usize>, &mut [f64]) + Sync,
    ) -> Result<Self> {
        let (features, samples) = (matrix.features(), matrix.samples());
        let step = features.div_ceil(PIECES).max(BLOCK / 2);
        let is_full_rank = samples <= MOST_FULL_RANK_SAMPLES;
        // At full rank one block of rows after another passes through a scratch; at low rank all are kept.
        let mut weighted = vec![0.0; if is_full_rank { 0 } else { features * samples }];
        let mut places = weighted.chunks_mut(step * samples.max(1));
        let pieces: Vec<_> = (0..features).step_by(step).map(|first| (first, places.next())).collect();
        let piece = |(first, mut kept): (usize, Option<&mut [f64]>)| {
            let mut sums = Self::new(samples);
            let mut scratch = Vec::new();
            let end = features.min(first + step);
            for start in (first..end).step_by(4 * BLOCK) {
                let rows = start..end.min(start + 4 * BLOCK);
                let cells = rows.len() * samples;
                if let Some(kept) = &mut kept {
                    add(&mut sums, rows, &mut kept[(start - first) * samples..][..cells]);
                } else {
                    let scratch = grown(&mut scratch, cells);
                    add(&mut sums, rows, scratch);
                    linalg::gram_lower(sums.products.as_mut(), Write::Add, view(scratch, samples));
                }
                context.check()?;
            }
            Ok(sums)
        };
        let pieces: Vec<Self> = pieces.into_par_iter().map(piece).collect::<Result<_>>()?;
        Ok(Self { weighted, ..pieces.into_iter().fold(Self::new(samples), Self::absorb) })
    }
}
