//! Simulated expression matrices, for examples, tests and benchmarks.
//!
//! ```
//! let hidden = genefill_simulation::Simulation::new(300, 12, 7).with_gaps(0.1)?;
//! assert_eq!(hidden.truth().len(), hidden.matrix().gaps().len());
//! # Ok::<(), genefill_core::Error>(())
//! ```

use genefill_core::{Context, Holdout, Matrix, Random, Result};
use rand::RngExt;
use rand_distr::StandardNormal;
use rayon::prelude::*;

const GLOBAL_FACTORS: usize = 12;
const LOCAL_FACTORS: usize = 2;
const FEATURES_PER_MODULE: usize = 100;
const MOST_MODULES: usize = 400;

/// A log-scale matrix with global factors, modules of co-expressed features and heavy tails.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Simulation {
    /// Rows.
    pub features: usize,
    /// Columns.
    pub samples: usize,
    /// Decides every value.
    pub seed: u64,
}

impl Simulation {
    /// A simulation of this shape.
    pub fn new(features: usize, samples: usize, seed: u64) -> Self {
        Self { features, samples, seed }
    }

    /// The matrix without gaps.
    pub fn complete(&self) -> Result<Matrix> {
        self.draw(true)
    }

    /// The same with the global factors and the noise alone.
    pub fn without_modules(&self) -> Result<Matrix> {
        self.draw(false)
    }

    fn draw(&self, has_modules: bool) -> Result<Matrix> {
        let context = Context::new(self.seed);
        let mut random = context.random("profiles");
        let mut profiles = |count: usize| -> Vec<Vec<f64>> {
            (0..count).map(|_| (0..self.samples).map(|_| normal(&mut random)).collect()).collect()
        };
        let global = profiles(GLOBAL_FACTORS);
        let modules: Vec<_> = (0..(self.features / FEATURES_PER_MODULE).clamp(3, MOST_MODULES))
            .map(|_| profiles(1 + LOCAL_FACTORS))
            .collect();

        let mut values = vec![0.0; self.features * self.samples];
        values.par_chunks_mut(self.samples.max(1)).enumerate().for_each(|(index, row)| {
            let random = &mut context.fork("feature", index as u64).random("values");
            // Squaring makes a few modules large and most small.
            let module = &modules[(random.random::<f64>().powi(2) * modules.len() as f64) as usize];
            let (level, noise) = (0.5 * normal(random), 0.25 * (0.3 * normal(random)).exp());
            row.fill_with(|| level + noise * student(random));
            let mut add =
                |profile: &[f64], loading: f64| row.iter_mut().zip(profile).for_each(|(cell, x)| *cell += loading * x);
            for (rank, profile) in global.iter().enumerate() {
                add(profile, 0.5 * student(random) / (1.0 + rank as f64));
            }
            if has_modules {
                add(&module[0], 0.5 + 0.15 * normal(random));
                module[1..].iter().for_each(|profile| add(profile, 0.15 * normal(random)));
            }
        });
        Matrix::new(self.features, self.samples, values)
    }

    /// The matrix with `share` of its cells hidden at random, and their truth.
    pub fn with_gaps(&self, share: f64) -> Result<Holdout> {
        Ok(Holdout::random(&self.complete()?, share, &mut Context::new(self.seed).random("gaps")))
    }
}

fn normal(random: &mut Random) -> f64 {
    random.sample(StandardNormal)
}

/// Student's t with 6 degrees of freedom, whose χ² is a sum of three exponentials.
fn student(random: &mut Random) -> f64 {
    let product: f64 = (0..3).map(|_| 1.0 - random.random::<f64>()).product();
    normal(random) / (-product.ln() / 3.0).max(1e-3).sqrt()
}
