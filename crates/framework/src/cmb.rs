//! CMBimpute, with the thesis's rules for the number of components and the weight.

use std::sync::Arc;
use std::time::Instant;

use genefill_core::{Cause, Context, Diagnostics, Estimates, Holdout, Imputer, Matrix, Result, Stage};
use genefill_kernel_regression::Npra;
use genefill_pca::{PrincipalComponents, Rank, Rpca, tuning_part};
use rayon::prelude::*;

use crate::blend::{Trial, mix};

/// A component counts if its share of the variance is above this divided by the number of samples.
const SIGNIFICANT_SHARE: f64 = 0.7;
/// With very many samples that rule also counts noise, so K_max stops here.
const MOST_COMPONENTS: usize = 30;
/// The search for K_pc ends after this many in a row that are no nearer to NPRA.
const PATIENCE: usize = 8;
/// How often cells are hidden for μ.
const REPEATS: usize = 10;
/// Large matrices get fewer repeats, with about this many cells in all: one of them hides plenty.
const MOST_REPEATED_CELLS: usize = 10_000_000;

/// CMBimpute (Cao 2008, section 6.2): μ · NPRA + (1 − μ) · RPCA.
#[derive(Clone, Default)]
pub struct Cmb {
    /// The local part.
    pub npra: Npra,
    /// RPCA's number of components; `None` for the one that agrees best with NPRA (equation 6.2).
    pub components: Option<Rank>,
    /// The method that makes RPCA's starting fill; row means if `None`.
    pub start: Option<Arc<dyn Imputer>>,
}

impl Imputer for Cmb {
    fn estimate(&self, matrix: &Matrix, context: &Context) -> Result<Estimates> {
        let repeats = (MOST_REPEATED_CELLS / matrix.values().len()).clamp(1, REPEATS);
        let started = Instant::now();
        let local = self.npra.impute(matrix, context)?;
        let local_time = started.elapsed();
        let components = match self.components {
            Some(rank) => Rpca::components_for(rank, matrix, context)?,
            None => thesis_components(matrix, &self.npra, Some(&local.values), context)?,
        };
        let rpca = Rpca { start: self.start.clone(), ..Rpca::new(components) };
        let started = Instant::now();
        let global = rpca.impute(matrix, context)?;
        let stage = context.stage("weighing npra and rpca", repeats);
        // The repeats run side by side, so their own pace would tell too late. A rough run of RPCA
        // takes about half as long as a full one.
        stage.announce((local_time + started.elapsed() / 2) * repeats as u32);
        let mu = self.weight(matrix, &Rpca { rough: true, ..rpca }, repeats, &stage, context)?;

        // The parts may fall back on the same cells, so their counts cannot be added.
        let fallbacks = std::cmp::max_by_key(local.diagnostics.fallbacks, global.diagnostics.fallbacks, |counts| {
            counts.values().sum::<usize>()
        });
        let parameters = local.diagnostics.parameters.into_iter().chain(global.diagnostics.parameters).collect();
        let diagnostics = Diagnostics { parameters, fallbacks, ..Diagnostics::default() };
        let blend = Estimates::new(mix(&[local.values, global.values], &[mu, 1.0 - mu]), Cause::Singular);
        Ok(Estimates { diagnostics, ..blend }.with("mu", mu).with("repeats", repeats))
    }
}

impl Cmb {
    /// μ: the mean over the repeats of equation 6.4, each on newly hidden cells.
    fn weight(
        &self,
        matrix: &Matrix,
        rpca: &Rpca,
        repeats: usize,
        stage: &Stage<'_>,
        context: &Context,
    ) -> Result<f64> {
        let repeat = |index: usize| {
            let context = context.fork("cmb", index as u64);
            let parts = |hidden: &Matrix| {
                Ok(vec![self.npra.impute(hidden, &context)?.values, rpca.impute(hidden, &context)?.values])
            };
            let mu = Trial::run(&Holdout::for_tuning(matrix, &context), parts)?.weights()[0];
            stage.advance(1).map(|()| mu)
        };
        let weights: Vec<f64> = (0..repeats).into_par_iter().map(repeat).collect::<Result<_>>()?;
        Ok(weights.iter().sum::<f64>() / repeats as f64)
    }
}

/// RPCA with the number of components that agrees best with NPRA.
pub(crate) struct ThesisRpca {
    pub(crate) start: Option<Arc<dyn Imputer>>,
}

impl Imputer for ThesisRpca {
    fn estimate(&self, matrix: &Matrix, context: &Context) -> Result<Estimates> {
        let components = thesis_components(matrix, &Npra::default(), None, context)?;
        Rpca { start: self.start.clone(), ..Rpca::new(components) }.estimate(matrix, context)
    }
}

/// K_pc by equation 6.2. `known` is NPRA's fill of `matrix`, if the caller has it.
fn thesis_components(matrix: &Matrix, npra: &Npra, known: Option<&[f64]>, context: &Context) -> Result<usize> {
    let part = tuning_part(matrix, context);
    let floor = SIGNIFICANT_SHARE / part.samples() as f64;
    let shares = PrincipalComponents::of(&part, MOST_COMPONENTS, context)?.variance_shares;
    let most = shares.iter().filter(|&&share| share > floor).count();
    if most <= 2 {
        return Ok(2);
    }
    let local = match known {
        Some(known) if part.values().len() == matrix.values().len() => known,
        _ => &npra.impute(&part, &context.quiet())?.values,
    };
    let stage = context.stage("choosing the rank", most - 1);
    let (mut nearest, mut least) = (2, f64::INFINITY);
    for components in 2..=most {
        let global = Rpca::trial(components).impute(&part, &context.quiet())?.values;
        let squares = global.iter().zip(local).map(|(global, local)| (global - local).powi(2));
        let distance: f64 = squares.filter(|square| !square.is_nan()).sum();
        // The margin keeps rounding from deciding between equals.
        if distance < least * (1.0 - 1e-9) {
            (nearest, least) = (components, distance);
        } else if components >= nearest + PATIENCE {
            break;
        }
        stage.advance(1)?;
    }
    stage.advance(most)?;
    Ok(nearest)
}

#[cfg(test)]
mod tests {
    use genefill_core::Imputation;
    use genefill_simulation::Simulation;

    use super::*;

    fn parameter(imputation: &Imputation, name: &str) -> f64 {
        imputation.diagnostics.parameters[name].as_f64().unwrap()
    }

    #[test]
    fn the_blend_is_the_stated_mix_and_beats_both_parts() {
        let (hidden, context) = (Simulation::new(500, 20, 4).with_gaps(0.1).unwrap(), Context::default());
        let blend = Cmb::default().impute(hidden.matrix(), &context).unwrap();
        let (mu, components) = (parameter(&blend, "mu"), parameter(&blend, "components") as usize);
        let local = hidden.estimate(&Npra::default(), &context).unwrap();
        let global = hidden.estimate(&Rpca::new(components), &context).unwrap();
        for ((blend, local), global) in blend.values.iter().zip(&local).zip(&global) {
            assert!((blend - (mu * local + (1.0 - mu) * global)).abs() < 1e-12);
        }
        let error = |values: &[f64]| hidden.mean_squared_error(values);
        assert!(error(&blend.values) < error(&local).min(error(&global)));
    }

    #[test]
    fn the_thesis_rule_picks_the_run_nearest_to_npra() {
        let (hidden, context) = (Simulation::new(400, 30, 6).with_gaps(0.05).unwrap(), Context::default());
        let most = PrincipalComponents::of(hidden.matrix(), 30, &context)
            .unwrap()
            .variance_shares
            .iter()
            .filter(|&&share| share > 0.7 / 30.0)
            .count();
        assert!(most > 3);
        let local = hidden.estimate(&Npra::default(), &context).unwrap();
        let distance = |&components: &usize| {
            let global = hidden.estimate(&Rpca::new(components), &context).unwrap();
            global.iter().zip(&local).map(|(a, b)| (a - b).powi(2)).sum::<f64>()
        };
        let nearest = (2..=most).min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap();
        let imputation = ThesisRpca { start: None }.impute(hidden.matrix(), &context).unwrap();
        assert_eq!(parameter(&imputation, "components"), nearest as f64);
    }
}
