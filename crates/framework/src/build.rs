//! From options to imputers.

use std::sync::Arc;

use genefill_core::{Error, Imputer, Result};
use genefill_kernel_regression::Npra;
use genefill_linear_regression::{Criterion, LsGene, Lsr};
use genefill_neighbors::{Knn, Weights};
use genefill_pca::{Rank, Rpca, Svd};

use crate::cmb::{Cmb, ThesisRpca};
use crate::{LsCombined, Options};

/// What a method is built from.
pub(crate) struct Recipe<'a> {
    pub(crate) options: &'a Options,
    /// The method that the option `start` names.
    pub(crate) start: Option<Box<dyn Imputer>>,
}

pub(crate) fn knn(options: &Options) -> Result<Knn> {
    let default = Knn::default();
    Ok(Knn {
        neighbors: options.count("neighbors")?.unwrap_or(default.neighbors),
        weights: options.choice("weights", &Weights::NAMES)?.unwrap_or(default.weights),
    })
}

pub(crate) fn npra(options: &Options) -> Result<Npra> {
    let default = Npra::default();
    Ok(Npra {
        neighbors: options.count("neighbors")?.unwrap_or(default.neighbors),
        bandwidth: options.positive("bandwidth")?.unwrap_or(default.bandwidth),
    })
}

pub(crate) fn ls_gene(options: &Options) -> Result<LsGene> {
    Ok(options.count("neighbors")?.map_or_else(LsGene::default, |neighbors| LsGene { neighbors }))
}

pub(crate) fn lsr(Recipe { options, start }: Recipe) -> Result<Box<dyn Imputer>> {
    let default = Lsr::new(start.unwrap_or_else(|| Box::new(LsCombined::default())));
    Ok(Box::new(Lsr {
        criterion: options.choice("criterion", &Criterion::NAMES)?.unwrap_or(default.criterion),
        max_predictors: options.count("max-predictors")?.unwrap_or(default.max_predictors),
        ..default
    }))
}

pub(crate) fn cmb(Recipe { options, start }: Recipe) -> Result<Box<dyn Imputer>> {
    Ok(Box::new(Cmb { npra: npra(options)?, components: rank(options, None)?, start: start.map(Arc::from) }))
}

pub(crate) fn rpca(Recipe { options, start }: Recipe) -> Result<Box<dyn Imputer>> {
    let start = start.map(Arc::from);
    Ok(match rank(options, Some(Rank::Holdout))? {
        Some(components) => Box::new(Rpca { components, start, rough: false }),
        None => Box::new(ThesisRpca { start }),
    })
}

pub(crate) fn svd(Recipe { options, .. }: Recipe) -> Result<Box<dyn Imputer>> {
    let no_rule = || Error::setting("components", "the thesis has no rule for `svd`; give a number or `holdout`");
    Ok(Box::new(Svd { components: rank(options, Some(Rank::Holdout))?.ok_or_else(no_rule)? }))
}

/// The `components` option, with `None` for the thesis's rule.
fn rank(options: &Options, default: Option<Rank>) -> Result<Option<Rank>> {
    match options.text("components") {
        None => Ok(default),
        Some("thesis") => Ok(None),
        Some("holdout") => Ok(Some(Rank::Holdout)),
        Some(text) => match text.parse() {
            Ok(count @ 1..) => Ok(Some(Rank::Fixed(count))),
            _ => Err(Error::setting(
                "components",
                format!("`{text}` is not a whole number from 1 up, `thesis` or `holdout`"),
            )),
        },
    }
}
