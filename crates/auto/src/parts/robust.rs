//! How the estimates move if a row's surprising values are doubted.
//!
//! An observed cell's leave-one-out residual is r_j = (P y)_j / P_jj. Taking a share d_j off each
//! moves the gaps' conditional means by P_mm⁻¹ P_mo d. With d_j the excess of r_j over a threshold,
//! that is one step toward Huber's M-estimate (Huber 1964).

use genefill_core::{Context, Result};
use genefill_numerics::simd::{dot, vectorized};
use serde::{Deserialize, Serialize};

use super::part::{Correction, Part, Variants};
use crate::block::{CompletedRows, ConditionedBlock};
use crate::constants::{HUBER_THRESHOLDS, RESIDUAL_SHRINKAGE};

/// One variant for each threshold, and one that shrinks every residual.
const COUNT: usize = HUBER_THRESHOLDS.len() + 1;

/// With fewer gaps than one cell in this many, single rows of the precision beat a matrix product.
const SPARSE: usize = 5;

/// Corrections for cell-wise outliers.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Robust {
    /// Each sample's standard deviation given all the others: P_jj^(−1/2).
    residual_sds: Vec<f64>,
}

impl Part for Robust {
    const NAME: &'static str = "robust";
    const VARIANTS: Variants = Variants { count: COUNT, typical: 0 };
    type Scratch = ();

    fn fit(rows: &CompletedRows<'_>, _: &Context) -> Result<Option<Self>> {
        let residual_sds = rows.normal.own_precisions().iter().map(|precision| precision.sqrt().recip()).collect();
        Ok(Some(Self { residual_sds }))
    }

    fn correct(&self, block: &mut ConditionedBlock<'_>, (): &mut ()) -> Vec<Correction> {
        let samples = block.normal.samples();
        let gaps = block.matrix.gaps();
        let doubted = self.huber_corrections(block);
        let precision = block.normal.precision().filter(|_| SPARSE * gaps.len() < block.centred.len());
        let mut products = Vec::new();
        if precision.is_none() {
            products.resize(doubted.len(), 0.0);
            block.normal.apply_precision(&doubted, &mut products);
        }
        let mut corrections = vec![Correction::default(); gaps.len()];
        let mut shifts = Vec::new();
        vectorized(
            #[inline(always)]
            || {
                for (index, doubted) in doubted.chunks_exact(samples).enumerate() {
                    let (row, variant) = (index / COUNT, index % COUNT);
                    shifts.clear();
                    for &column in gaps.in_row(row) {
                        shifts.push(match precision {
                            Some(precision) => dot(doubted, &precision[column as usize * samples..]),
                            None => products[index * samples + column as usize],
                        });
                    }
                    block.solvers[row].solve(&mut shifts);
                    for (correction, &shift) in corrections[gaps.range(row)].iter_mut().zip(&shifts) {
                        correction.shifts[variant] = shift as f32;
                    }
                }
            },
        );
        corrections
    }
}

impl Robust {
    /// By row, variant and sample: what to take off each observed cell, and 0 in the gaps.
    fn huber_corrections(&self, block: &ConditionedBlock<'_>) -> Vec<f64> {
        let samples = block.normal.samples();
        let mut precision_times_residual = vec![0.0; block.centred.len()];
        block.normal.apply_precision(&block.centred, &mut precision_times_residual);
        let mut doubted = vec![0.0; COUNT * block.centred.len()];
        for (row, doubted) in doubted.chunks_exact_mut(COUNT * samples).enumerate() {
            let row_scale = block.variance_factors[row].sqrt();
            let products = &precision_times_residual[row * samples..][..samples];
            for (variant, doubted) in doubted.chunks_exact_mut(samples).enumerate() {
                let threshold = HUBER_THRESHOLDS.get(variant).map(|threshold| threshold * row_scale);
                for ((doubted, product), sd) in doubted.iter_mut().zip(products).zip(&self.residual_sds) {
                    let residual = product * sd * sd;
                    *doubted = match threshold {
                        Some(threshold) => (residual.abs() - threshold * sd).max(0.0).copysign(residual),
                        None => RESIDUAL_SHRINKAGE * residual,
                    };
                }
                block.matrix.gaps().in_row(row).iter().for_each(|&gap| doubted[gap as usize] = 0.0);
            }
        }
        doubted
    }
}
