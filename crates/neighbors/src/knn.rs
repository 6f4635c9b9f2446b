//! KNNimpute.

use genefill_core::{Cause, Context, Estimates, Imputer, Matrix, Result};

use crate::{Metric, Neighbor, Search};

/// How the donors' values are averaged.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Weights {
    /// By the inverse of the distance. Donors at distance 0, if any, share all the weight.
    #[default]
    Distance,
    /// Equally.
    Uniform,
}

impl Weights {
    /// Each choice and its name.
    pub const NAMES: [(&str, Self); 2] = [("distance", Self::Distance), ("uniform", Self::Uniform)];

    /// The weight of `donor`, given the `nearest` donor of the same gap, both by [`Metric::Distance`].
    #[inline]
    pub fn of(self, donor: Neighbor, nearest: Neighbor) -> f64 {
        if self == Self::Uniform || donor.dissimilarity == 0.0 {
            1.0
        } else {
            (nearest.dissimilarity / donor.dissimilarity).sqrt()
        }
    }

    /// The weighted mean of each donor's `value`; NaN without donors, which come nearest first.
    #[inline]
    pub(crate) fn mean(self, donors: impl Iterator<Item = Neighbor> + Clone, value: impl Fn(usize) -> f64) -> f64 {
        let Some(nearest) = donors.clone().next() else { return f64::NAN };
        // Measured from the nearest, equal values average to exactly themselves.
        let origin = value(nearest.row);
        let (sum, total) = donors.fold((0.0, 0.0), |(sum, total), donor| {
            let weight = self.of(donor, nearest);
            (sum + weight * (value(donor.row) - origin), total + weight)
        });
        origin + sum / total
    }

    pub(crate) fn name(self) -> &'static str {
        Self::NAMES[self as usize].0
    }
}

/// KNNimpute: each gap is the weighted mean of the nearest features that have its sample.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Knn {
    /// Donors for each gap.
    pub neighbors: usize,
    /// How they are averaged.
    pub weights: Weights,
}

impl Default for Knn {
    fn default() -> Self {
        Self { neighbors: 10, weights: Weights::Distance }
    }
}

impl Knn {
    /// Estimates the gaps of `rows`, or of all rows.
    pub(crate) fn estimate_rows(
        &self,
        matrix: &Matrix,
        rows: Option<&[usize]>,
        context: &Context,
    ) -> Result<Estimates> {
        let search = Search::new(matrix, Metric::Distance, self.neighbors);
        let found = rows.map_or(search, |rows| search.only(rows)).run(
            context,
            f64::NAN,
            || (),
            |(), row, neighbors, out| {
                for (gap, (out, &sample)) in out.iter_mut().zip(matrix.gaps().in_row(row)).enumerate() {
                    *out = self.weights.mean(neighbors.of_gap(gap), |donor| matrix.get(donor, sample as usize));
                }
            },
        )?;
        Ok(found.into_estimates(Cause::NoDonor).with("neighbors", self.neighbors).with("weights", self.weights.name()))
    }
}

impl Imputer for Knn {
    fn estimate(&self, matrix: &Matrix, context: &Context) -> Result<Estimates> {
        self.estimate_rows(matrix, None, context)
    }
}
