//! The selection model: which cells are detected, given their values.

use serde::{Deserialize, Serialize};

use crate::latent::{DETECTABILITY, LATENTS, LEVEL, Vector};

/// How sharp the limit is, and whose it is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Limit {
    /// The chance of a gap changes gradually, or not at all.
    Gradual,
    /// No value lies beyond one limit, which is the most extreme value.
    Shared,
    /// No sample has a value beyond its own limit.
    BySample,
    /// No feature has a value beyond its own limit, which is its most extreme value.
    ByFeature,
}

/// Heckman's selection model with a random effect. Cell j of a feature with level m has the margin
///
/// `z = offsets[j] + within · (y − m) + level · m + detectability · u + e`
///
/// where u and e are standard normal, and u is the feature's own. The cell is a gap with the chance
/// `ceiling` if z < 0, and `floor` otherwise. Under a hard limit there is no u or e, and both slopes
/// are 1 for a lower limit and -1 for an upper one.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Mechanism {
    /// How sharp the limit is, and whose.
    pub limit: Limit,
    /// Each sample's margin at the value 0.
    pub offsets: Vec<f64>,
    /// The slope in a value's distance from its feature's level. Only this makes gaps informative.
    pub within: f64,
    /// The slope in the feature's level.
    pub level: f64,
    /// The standard deviation of the features' own detectability.
    pub detectability: f64,
    /// The chance of a gap on the safe side.
    pub floor: f64,
    /// The chance of a gap beyond the limit.
    pub ceiling: f64,
}

impl Mechanism {
    /// The standard deviation of e.
    #[inline(always)]
    pub fn noise(&self) -> f64 {
        f64::from(self.limit == Limit::Gradual)
    }

    /// The share of e that similar samples have in common. Whatever makes a feature hard to detect in
    /// all runs, such as interference, differs between laboratories and groups too, and is taken to
    /// do so by as much. It counts for less where a typical spread of the values, the model's unit,
    /// moves the margin further than e does.
    pub(crate) fn shared_noise(&self) -> f64 {
        (self.detectability / self.within.abs().max(1.0)).powi(2).min(1.0)
    }

    /// What a feature's own limit adds to the margins of its `values`; 0 under any other.
    pub fn feature_offset(&self, values: &[f64]) -> f64 {
        if self.limit != Limit::ByFeature {
            return 0.0;
        }
        -values.iter().map(|value| self.within * value).fold(f64::INFINITY, f64::min)
    }

    /// The same mechanism for x, where y = `origin` + `unit` · x.
    pub fn in_units(&self, origin: f64, unit: f64) -> Self {
        // A feature's own limit moves with its values.
        let shift = if self.limit == Limit::ByFeature { 0.0 } else { self.level * origin };
        let offsets = self.offsets.iter().map(|offset| offset + shift).collect();
        Self { offsets, within: self.within * unit, level: self.level * unit, ..self.clone() }
    }

    /// The coefficients of the latent variables in the part of z that a feature's cells share.
    #[inline(always)]
    pub(crate) fn shared_direction(&self) -> Vector {
        let mut direction = [0.0; LATENTS];
        direction[LEVEL] = self.level - self.within;
        direction[DETECTABILITY] = self.detectability;
        direction
    }
}
