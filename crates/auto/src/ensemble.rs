//! The global model and its parts, fitted and asked together.

use genefill_core::{Context, Holdout, Matrix, Result};
use genefill_gaussian::Curves;
use rayon::join;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::block::{BLOCK_ROWS, CompletedRows, ConditionedBlock};
use crate::constants::FEWEST_PILOTED_CELLS;
use crate::global::GlobalModel;
use crate::parts::{Correction, Correlated, Local, Mixtures, Part, Robust};
use crate::pilot::worthwhile_parts;
use crate::predictions::{BasePredictions, HoldoutCase, PARTS};

/// Rows that meet the same list of an index share the work, so blocks grow with the lists: they hold
/// one row for this many training rows, up to a limit.
const TRAINING_ROWS_PER_BLOCK_ROW: usize = 96;
const MOST_BLOCK_ROWS: usize = 768;

/// The fitted models. A part is `None` where it does not suit the matrix's shape, or is not worth its cost.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Ensemble {
    global: GlobalModel,
    local: Option<Local>,
    correlated: Option<Correlated>,
    mixtures: Option<Mixtures>,
    robust: Option<Robust>,
    /// How many rows to predict together.
    pub(crate) block_rows: usize,
}

/// Storage that one thread reuses.
#[derive(Default)]
pub(crate) struct Scratch {
    local: <Local as Part>::Scratch,
    correlated: <Correlated as Part>::Scratch,
    mixtures: <Mixtures as Part>::Scratch,
}

impl Ensemble {
    /// Fits the models without the hidden cells, to serve `features` rows in all. They take over the
    /// choices of an `earlier` trial, but not its estimates, which have seen these cells. Returns them
    /// with their predictions for those cells.
    pub(crate) fn fit(
        holdout: &Holdout,
        curves: Option<Curves<'_>>,
        features: usize,
        earlier: Option<&Self>,
        context: &Context,
    ) -> Result<(Self, Vec<HoldoutCase>)> {
        let global = GlobalModel::fit(holdout, curves, earlier.map(|earlier| &earlier.global), context)?;
        let rows = &CompletedRows::new(&global.normal, curves, holdout.matrix(), features);
        let is_piloted = features.saturating_mul(global.normal.samples()) >= FEWEST_PILOTED_CELLS;
        fn start<P: Part>(rows: &CompletedRows<'_>, is_piloted: bool, context: &Context) -> Result<Option<P>> {
            if is_piloted { P::pilot(rows, context) } else { P::fit(rows, context) }
        }
        let (mixtures, (local, correlated)) = join(
            || start(rows, is_piloted, context),
            || join(|| start(rows, is_piloted, context), || start(rows, is_piloted, context)),
        );
        let ensemble = Self {
            mixtures: mixtures?,
            local: local?,
            correlated: correlated?,
            robust: start(rows, is_piloted, context)?,
            global: global.clone(),
            block_rows: (rows.matrix.features() / TRAINING_ROWS_PER_BLOCK_ROW).clamp(BLOCK_ROWS, MOST_BLOCK_ROWS),
        };
        let cases = ensemble.holdout_cases(holdout, curves, context)?;
        if !is_piloted {
            return Ok((ensemble, cases));
        }
        let tried = ensemble.fitted_parts().count();
        let ensemble = ensemble.after_pilot(worthwhile_parts(cases.clone()), rows, context)?;
        // Only the mixtures' pilot differs from their full version.
        let is_as_tried = ensemble.mixtures.is_none() && ensemble.fitted_parts().count() == tried;
        let cases = if is_as_tried { cases } else { ensemble.holdout_cases(holdout, curves, context)? };
        Ok((ensemble, cases))
    }

    /// The full version of each part that is worthwhile.
    fn after_pilot(
        self,
        [local, correlated, mixtures, robust]: [bool; PARTS.len()],
        rows: &CompletedRows<'_>,
        context: &Context,
    ) -> Result<Self> {
        fn finish<P: Part>(pilot: Option<P>, rows: &CompletedRows<'_>, context: &Context) -> Result<Option<P>> {
            pilot.map_or(Ok(None), |pilot| pilot.after_pilot(rows, context))
        }
        Ok(Self {
            local: finish(self.local.filter(|_| local), rows, context)?,
            correlated: finish(self.correlated.filter(|_| correlated), rows, context)?,
            mixtures: finish(self.mixtures.filter(|_| mixtures), rows, context)?,
            robust: finish(self.robust.filter(|_| robust), rows, context)?,
            ..self
        })
    }

    /// Brings the models up to date with `matrix`, in which the hidden cells are known again.
    pub(crate) fn update(
        self,
        matrix: &Matrix,
        curves: Option<Curves<'_>>,
        features: usize,
        context: &Context,
    ) -> Result<Self> {
        fn update<P: Part>(part: Option<P>, rows: &CompletedRows<'_>, context: &Context) -> Result<Option<P>> {
            part.map_or(Ok(None), |part| part.update(rows, context))
        }
        let global = self.global.update(matrix, curves, context)?;
        let rows = CompletedRows::new(&global.normal, curves, matrix, features);
        let (mixtures, (local, correlated)) = join(
            || update(self.mixtures, &rows, context),
            || join(|| update(self.local, &rows, context), || update(self.correlated, &rows, context)),
        );
        Ok(Self {
            mixtures: mixtures?,
            local: local?,
            correlated: correlated?,
            robust: update(self.robust, &rows, context)?,
            global,
            block_rows: self.block_rows,
        })
    }

    /// Lets `local` serve all rows.
    pub(crate) fn widen_local(&mut self) {
        if let Some(local) = &mut self.local {
            local.serve_all();
        }
    }

    pub(crate) fn samples(&self) -> usize {
        self.global.normal.samples()
    }

    /// The index and name of each part that was fitted.
    pub(crate) fn fitted_parts(&self) -> impl Iterator<Item = (usize, &'static str)> {
        fn name<P: Part>(part: &Option<P>) -> Option<&'static str> {
            part.as_ref().map(|_| P::NAME)
        }
        let names = [name(&self.local), name(&self.correlated), name(&self.mixtures), name(&self.robust)];
        names.into_iter().enumerate().filter_map(|(index, name)| Some((index, name?)))
    }

    /// The predictions for each gap of `rows`, whose places among the training rows are `own_rows`.
    pub(crate) fn predict<'a>(
        &'a self,
        rows: &'a Matrix,
        own_rows: Vec<Option<usize>>,
        scratch: &mut Scratch,
    ) -> (ConditionedBlock<'a>, Vec<BasePredictions>) {
        fn correct<P: Part>(
            part: &Option<P>,
            block: &mut ConditionedBlock<'_>,
            scratch: &mut P::Scratch,
        ) -> Vec<Correction> {
            match part {
                Some(part) => part.correct(block, scratch),
                None => vec![Correction::default(); block.means.len()],
            }
        }
        let mut block = ConditionedBlock::new(&self.global.normal, rows, own_rows);
        let corrections = [
            correct(&self.local, &mut block, &mut scratch.local),
            correct(&self.correlated, &mut block, &mut scratch.correlated),
            correct(&self.mixtures, &mut block, &mut scratch.mixtures),
            correct(&self.robust, &mut block, &mut ()),
        ];
        let predict = |(gap, (row, _)): (usize, (usize, usize))| {
            let corrections = corrections.each_ref().map(|part| &part[gap]);
            BasePredictions::new(block.means[gap], block.variances[gap], block.variance_factors[row], corrections)
        };
        let predictions = rows.gaps().cells().enumerate().map(predict).collect();
        (block, predictions)
    }

    /// The predictions for each hidden cell of the holdout that the models were fitted on.
    fn holdout_cases(
        &self,
        holdout: &Holdout,
        curves: Option<Curves<'_>>,
        context: &Context,
    ) -> Result<Vec<HoldoutCase>> {
        let mut rows: Vec<usize> = holdout.cells().iter().map(|cell| cell.0).collect();
        rows.dedup();
        let of_block = |scratch: &mut Scratch, rows: &[usize]| {
            context.check()?;
            Ok(self.cases_of_rows(holdout, curves, rows, scratch))
        };
        let blocks: Vec<_> =
            rows.par_chunks(self.block_rows).map_init(Scratch::default, of_block).collect::<Result<_>>()?;
        Ok(blocks.concat())
    }

    fn cases_of_rows(
        &self,
        holdout: &Holdout,
        curves: Option<Curves<'_>>,
        rows: &[usize],
        scratch: &mut Scratch,
    ) -> Vec<HoldoutCase> {
        let selected = holdout.matrix().select_rows(rows);
        let (mut block, predictions) = self.predict(&selected, rows.iter().copied().map(Some).collect(), scratch);
        let mut cases = Vec::new();
        for (index, &row) in rows.iter().enumerate() {
            let span = selected.gaps().range(index);
            let truth_at = |&column: &u32| {
                holdout.cells().binary_search(&(row, column as usize)).ok().map(|cell| holdout.truth()[cell])
            };
            let truths: Vec<Option<f64>> = selected.gaps().in_row(index).iter().map(truth_at).collect();
            let mut means = block.means[span.clone()].to_vec();
            let mut variances = block.variances[span.clone()].to_vec();
            if let Some(curves) = curves {
                block.censor(index, &mut means, &mut variances, &|_, column| curves(row, column));
            }
            for (offset, gap) in span.enumerate() {
                let Some(truth) = truths[offset] else { continue };
                let variance_ratio = variances[offset] / block.variances[gap];
                cases.push(HoldoutCase {
                    predictions: predictions[gap],
                    residual: truth - means[offset],
                    variance_ratio,
                });
            }
        }
        cases
    }
}
