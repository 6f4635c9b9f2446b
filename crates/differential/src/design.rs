//! The design matrix over independent units: an intercept, each group against the baseline, and the covariates.

use std::borrow::Cow;
use std::collections::BTreeMap;

use genefill_core::{Matrix, Result};
use genefill_numerics::{SmallCholesky, stats};

use crate::covariate::Covariate;

/// Added to the diagonal of XᵀX where it may be singular. A coefficient that the values do not
/// determine then has a variance near its inverse, and an estimable one changes by about this fraction.
pub(crate) const RIDGE: f64 = 1e-8;

/// A coefficient with a larger variance factor is not estimable.
pub(crate) const MAX_VARIANCE_FACTOR: f64 = 1e5;

/// The linear model that all features share.
#[derive(Debug, Clone)]
pub(crate) struct Design {
    /// The samples of each unit, which are averaged. Most studies have one sample in each.
    pub(crate) units: Vec<Vec<usize>>,
    /// Each unit's group. Group k has the column k, but column 0 is the intercept.
    pub(crate) groups: Vec<usize>,
    pub(crate) group_count: usize,
    pub(crate) column_count: usize,
    /// Each unit's non-zero entries, by ascending column.
    pub(crate) rows: Vec<Vec<(usize, f64)>>,
    /// XᵀX, row by row.
    pub(crate) products: Vec<f64>,
    /// Of a complete feature.
    pub(crate) residual_degrees_of_freedom: usize,
    /// For each group, whether a complete feature determines its difference from the baseline.
    pub(crate) is_estimable: Vec<bool>,
}

impl Design {
    /// The design of these `units`, given each sample's group. A unit's covariates are its samples' means.
    pub(crate) fn new(units: Vec<Vec<usize>>, sample_groups: &[usize], covariates: &[&Covariate]) -> Self {
        let groups: Vec<usize> = units.iter().map(|samples| sample_groups[samples[0]]).collect();
        let group_count = groups.iter().max().map_or(0, |max| max + 1);
        let mut rows: Vec<BTreeMap<usize, f64>> = groups.iter().map(|&group| [(0, 1.0), (group, 1.0)].into()).collect();
        let mut column_count = group_count;
        for covariate in covariates {
            for (row, samples) in rows.iter_mut().zip(&units) {
                for (column, entry) in samples.iter().filter_map(|&sample| covariate.get_entry(sample)) {
                    *row.entry(column_count + column).or_default() += entry / samples.len() as f64;
                }
            }
            column_count += covariate.column_count();
        }
        let rows = rows.into_iter().map(Vec::from_iter).collect();
        let mut design = Self {
            units,
            groups,
            group_count,
            column_count,
            rows,
            products: Vec::new(),
            residual_degrees_of_freedom: 0,
            is_estimable: Vec::new(),
        };
        let mut products = vec![0.0; column_count * column_count];
        (0..design.units.len()).for_each(|unit| design.add_products(unit, 1.0, &mut products));
        let mut variances = vec![0.0; column_count];
        let rank = factor_with_ridge(&mut SmallCholesky::default(), &products, &mut variances);
        design.residual_degrees_of_freedom = design.units.len().saturating_sub(rank);
        design.is_estimable = variances[..group_count].iter().map(|&variance| variance < MAX_VARIANCE_FACTOR).collect();
        Self { products, ..design }
    }

    /// The matrix with a column for each unit: the mean of its samples' observed values.
    pub(crate) fn average_units<'a>(&self, matrix: &'a Matrix) -> Result<Cow<'a, Matrix>> {
        if self.units.iter().enumerate().all(|(unit, samples)| samples[..] == [unit]) {
            return Ok(Cow::Borrowed(matrix));
        }
        let average =
            |row: &[f64], samples: &[usize]| stats::mean(&Vec::from_iter(samples.iter().map(|&sample| row[sample])));
        let values = matrix.rows().flat_map(|row| self.units.iter().map(move |samples| average(row, samples)));
        Ok(Cow::Owned(Matrix::new(matrix.features(), self.units.len(), values.collect())?))
    }

    /// A unit's fitted value.
    #[inline(always)]
    pub(crate) fn compute_fitted(&self, unit: usize, coefficients: &[f64]) -> f64 {
        self.rows[unit].iter().map(|&(column, entry)| entry * coefficients[column]).sum()
    }

    /// Adds a unit's row, times `weight`, to `sums`.
    #[inline(always)]
    pub(crate) fn add_row(&self, unit: usize, weight: f64, sums: &mut [f64]) {
        self.rows[unit].iter().for_each(|&(column, entry)| sums[column] += weight * entry);
    }

    /// Adds the outer product of a unit's row, times `weight`, to `products`.
    #[inline(always)]
    pub(crate) fn add_products(&self, unit: usize, weight: f64, products: &mut [f64]) {
        for &(column, entry) in &self.rows[unit] {
            self.add_row(unit, weight * entry, &mut products[column * self.column_count..]);
        }
    }
}

/// Factors `products` plus the ridge, writes the diagonal of the inverse to `variances`, and returns the rank.
#[inline(always)]
pub(crate) fn factor_with_ridge(cholesky: &mut SmallCholesky, products: &[f64], variances: &mut [f64]) -> usize {
    let size = variances.len();
    cholesky.factor(size, |a, b| products[a * size + b] + if a == b { RIDGE } else { 0.0 });
    cholesky.variances(variances);
    // Each direction without data contributes 1 / RIDGE to the trace.
    size.saturating_sub((RIDGE * variances.iter().sum::<f64>()).round() as usize)
}
