//! The first step: which features and samples a method sees.

use genefill_core::Matrix;
use genefill_core::steps::Selection;
use serde::{Deserialize, Serialize};

use crate::Job;

/// The part that a feature or sample plays.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Role {
    /// The method sees it.
    Modelled,
    /// It has no value.
    Empty,
    /// A feature with too many gaps, which is left alone; or a sample with values only in such features.
    Sparse,
}

impl Role {
    /// The role of each feature of `matrix`.
    pub(crate) fn of_features(job: &Job, matrix: &Matrix) -> Vec<Self> {
        let groups = job.groups().unwrap_or_else(|| vec![(0..matrix.samples()).collect()]);
        let has_enough = |row: usize, fewest: usize| {
            groups
                .iter()
                .any(|group| group.iter().filter(|&&sample| !matrix.get(row, sample).is_nan()).count() >= fewest)
        };
        let role = |row: usize| {
            let gap_share = matrix.gaps().in_row(row).len() as f64 / matrix.samples().max(1) as f64;
            if job.max_missing.is_some_and(|most| gap_share > most)
                || job.min_observed.is_some_and(|fewest| !has_enough(row, fewest))
            {
                Self::Sparse
            } else if matrix.observed_in_row(row) == 0 {
                Self::Empty
            } else {
                Self::Modelled
            }
        };
        (0..matrix.features()).map(role).collect()
    }

    /// The places of the modelled ones.
    pub(crate) fn modelled(roles: &[Self]) -> Vec<usize> {
        (0..roles.len()).filter(|&index| roles[index] == Self::Modelled).collect()
    }
}

/// How many values each sample has. The counts of blocks add up to those of their matrix.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct SampleCounts {
    in_all_features: Vec<usize>,
    in_modelled_features: Vec<usize>,
}

impl SampleCounts {
    /// Counts the values of `matrix`, whose features have these roles.
    pub(crate) fn of(matrix: &Matrix, features: &[Role]) -> Self {
        let in_all_features = matrix.observed_by_sample();
        let mut in_modelled_features = in_all_features.clone();
        for (row, _) in matrix.rows().zip(features).filter(|(_, role)| **role != Role::Modelled) {
            for (count, value) in in_modelled_features.iter_mut().zip(row) {
                *count -= usize::from(!value.is_nan());
            }
        }
        Self { in_all_features, in_modelled_features }
    }

    pub(crate) fn add(&mut self, other: &Self) {
        let own = self.in_all_features.iter_mut().chain(&mut self.in_modelled_features);
        own.zip(other.in_all_features.iter().chain(&other.in_modelled_features)).for_each(|(own, more)| *own += more);
    }

    pub(crate) fn samples(&self) -> usize {
        self.in_all_features.len()
    }

    /// The values in the modelled features.
    pub(crate) fn modelled_values(&self) -> usize {
        self.in_modelled_features.iter().sum()
    }

    /// The role of each sample.
    pub(crate) fn roles(&self) -> Vec<Role> {
        let role = |counts| match counts {
            (0, _) => Role::Empty,
            (_, 0) => Role::Sparse,
            _ => Role::Modelled,
        };
        self.in_all_features.iter().copied().zip(self.in_modelled_features.iter().copied()).map(role).collect()
    }
}

/// The roles in one matrix or block.
#[derive(Debug, Clone)]
pub(crate) struct Roles {
    pub(crate) features: Vec<Role>,
    pub(crate) samples: Vec<Role>,
    /// The features without any value, whether or not they also count as sparse.
    pub(crate) empty_features: Vec<usize>,
}

impl Roles {
    /// The features and samples of `matrix` with these roles.
    pub(crate) fn new(matrix: &Matrix, features: Vec<Role>, samples: Vec<Role>) -> Self {
        let is_empty = |&row: &usize| matrix.samples() > 0 && matrix.observed_in_row(row) == 0;
        Self { empty_features: (0..matrix.features()).filter(is_empty).collect(), features, samples }
    }

    /// The roles in a matrix that is all there is.
    pub(crate) fn of_whole(job: &Job, matrix: &Matrix) -> Self {
        let features = Role::of_features(job, matrix);
        let samples = SampleCounts::of(matrix, &features).roles();
        Self::new(matrix, features, samples)
    }

    pub(crate) fn selection(&self) -> Selection {
        Selection { rows: Role::modelled(&self.features), columns: Role::modelled(&self.samples) }
    }

    pub(crate) fn empty_samples(&self) -> Vec<usize> {
        (0..self.samples.len()).filter(|&column| self.samples[column] == Role::Empty).collect()
    }
}
