//! Stepwise regression of each sample on the others.

use genefill_core::{Cause, Context, Error, Estimates, Imputer, Matrix, Result};
use rayon::prelude::*;
use serde_json::{Value, json};
use statrs::distribution::{ContinuousCDF, FisherSnedecor};

use crate::cross_products::Centred;
use crate::stepwise::{self, Criterion};

/// At most this many samples share a pass over the matrix.
const BLOCK: usize = 128;

/// LSR (Hourani and El Emary): each sample is regressed on the most correlated samples of a
/// starting fill, thinned by stepwise selection.
///
/// The parameter `models` lists, for each sample with gaps, the samples that its model kept
/// (counted from 1) and the p-value of each one's own F test.
pub struct Lsr {
    /// Makes the starting fill.
    pub start: Box<dyn Imputer>,
    /// What a sample has to earn to stay in a model.
    pub criterion: Criterion,
    /// How many samples a selection starts from, and never more than half the rows that it fits.
    pub max_predictors: usize,
}

impl Lsr {
    /// The paper's settings, from this starting fill.
    pub fn new(start: Box<dyn Imputer>) -> Self {
        Self { start, criterion: Criterion::Aic, max_predictors: 30 }
    }

    /// A model for each sample with gaps.
    fn fit_all(&self, matrix: &Matrix, centred: &Centred, context: &Context) -> Result<Vec<Option<Model>>> {
        let (features, samples) = (matrix.features(), matrix.samples());
        let stage = context.stage("selecting predictors", samples).paced();
        let block = (samples / 16).min(features / 2).clamp(1, BLOCK);
        let mut models = vec![None; samples];
        models.par_chunks_mut(block).enumerate().try_for_each(|(index, models)| {
            let responses = index * block..index * block + models.len();
            let r_squared = centred.r_squared(responses.clone());
            for (column, response) in
                responses.enumerate().filter(|&(_, response)| centred.observed(response) < features)
            {
                models[column] = Some(self.fit(centred, response, r_squared.col_as_slice(column)));
                context.check()?;
            }
            stage.advance(models.len())
        })?;
        Ok(models)
    }

    fn fit(&self, centred: &Centred, response: usize, r_squared: &[f64]) -> Model {
        let rows = centred.observed(response);
        let mut samples = strongest(r_squared, response, self.max_predictors.min((rows - 1) / 2));
        samples.push(response);
        let (means, products) = centred.moments(&samples, response);
        let kept = stepwise::select(products.as_ref(), rows, self.criterion);
        let intercept =
            means[samples.len() - 1] - kept.iter().map(|&(at, coefficient)| coefficient * means[at]).sum::<f64>();
        let terms = kept.into_iter().map(|(at, coefficient)| Term {
            sample: samples[at],
            coefficient,
            r_squared: r_squared[samples[at]],
        });
        Model { response, rows, intercept, terms: terms.collect() }
    }
}

/// Up to `count` samples other than the response, strongest first.
fn strongest(r_squared: &[f64], response: usize, count: usize) -> Vec<usize> {
    let (mut samples, mut bar) = (Vec::<usize>::new(), -1.0);
    for (sample, &strength) in r_squared.iter().enumerate() {
        if strength > bar && sample != response {
            samples.insert(samples.partition_point(|&other| r_squared[other] >= strength), sample);
            samples.truncate(count);
            bar = samples.get(count.wrapping_sub(1)).map_or(bar, |&last| r_squared[last]);
        }
    }
    samples
}

impl Imputer for Lsr {
    fn estimate(&self, matrix: &Matrix, context: &Context) -> Result<Estimates> {
        if self.max_predictors == 0 {
            return Err(Error::setting("max-predictors", "give a whole number from 1 up"));
        }
        let start = self.start.impute(matrix, context)?;
        let centred = Centred::new(matrix, &start.values);
        let models = self.fit_all(matrix, &centred, context)?;
        let values = matrix.gaps().estimate_rows(
            &context.stage("predicting", matrix.features()),
            || (),
            |(), row, out| {
                for (out, &sample) in out.iter_mut().zip(matrix.gaps().in_row(row)) {
                    *out = models[sample as usize].as_ref().map_or(f64::NAN, |model| model.predict(&centred, row));
                }
            },
        )?;
        let estimates = Estimates::new(values, Cause::Singular)
            .with("criterion", Criterion::NAMES[self.criterion as usize].0)
            .with("max_predictors", self.max_predictors)
            .with("models", models.par_iter().flatten().map(Model::describe).collect::<Vec<_>>());
        Ok(crate::built_on(start.diagnostics, estimates))
    }
}

#[derive(Clone)]
struct Model {
    response: usize,
    rows: usize,
    /// On the centred scale.
    intercept: f64,
    terms: Vec<Term>,
}

#[derive(Clone)]
struct Term {
    sample: usize,
    coefficient: f64,
    r_squared: f64,
}

impl Model {
    fn predict(&self, centred: &Centred, row: usize) -> f64 {
        let row = centred.row(row);
        centred.mean(self.response)
            + self.intercept
            + self.terms.iter().map(|term| term.coefficient * row[term.sample]).sum::<f64>()
    }

    fn describe(&self) -> Value {
        let freedom = self.rows as f64 - 2.0;
        let p_value = |r_squared: f64| match FisherSnedecor::new(1.0, freedom) {
            Ok(test) if r_squared < 1.0 => test.sf(freedom * r_squared / (1.0 - r_squared)),
            _ => 0.0,
        };
        let (kept, p_values): (Vec<_>, Vec<_>) =
            self.terms.iter().map(|term| (term.sample + 1, p_value(term.r_squared))).unzip();
        json!({ "sample": self.response + 1, "predictors": kept, "p_values": p_values })
    }
}
