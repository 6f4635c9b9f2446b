//! Fitting once and filling a matrix block by block.

use genefill_auto::{Auto, AutoModel};
use genefill_core::steps::Selection;
use genefill_core::{Apply, Context, Error, Estimates, Fallback, Matrix, Result, RowSource, Training};
use genefill_missingness::Missingness;
use serde::{Deserialize, Serialize};

use crate::memory::rows_to_fit;
use crate::pipeline::{Applied, Pipeline, Role, Roles, Selected, WorkingScale};
use crate::row_sample::{Survey, pilot_rows};
use crate::{Job, Outcome, RowSample};

/// A fitted method, which fills any block of a matrix's rows. It can be sent to other processes
/// of the same genefill version in any self-describing serde format; it is not a file format.
///
/// ```
/// use genefill_core::Context;
/// use genefill_simulation::Simulation;
/// use genefill_framework::Job;
///
/// let (context, hidden) = (Context::default(), Simulation::new(400, 10, 1).with_gaps(0.1)?);
/// let blocks = [0..200, 200..400].map(|rows| hidden.matrix().select_rows(&Vec::from_iter(rows)));
/// let model = Job::default().fit(&mut &blocks[..], &context)?;
/// let second = model.fill(&blocks[1], 200, &context)?;
/// assert_eq!(second.summary.filled, blocks[1].gaps().len());
/// # Ok::<(), genefill_core::Error>(())
/// ```
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Model {
    job: Job,
    samples: Vec<Role>,
    pub(crate) scale: WorkingScale,
    /// The samples' offsets in the fallback. A block's own would depend on how the matrix was cut.
    offsets: Vec<f64>,
    /// `None` if no gap is to be estimated.
    pub(crate) fitted: Option<AutoModel>,
}

impl Job {
    /// Reads `source` once and learns from a sample of its rows, if the method
    /// [can](crate::Capabilities::fills_blocks).
    pub fn fit(&self, source: &mut dyn RowSource, context: &Context) -> Result<Model> {
        self.fit_within(source, u64::MAX, context)
    }

    /// As [`Job::fit`], on fewer rows if need be, so as to take about this many bytes.
    pub fn fit_within(&self, source: &mut dyn RowSource, bytes: u64, context: &Context) -> Result<Model> {
        self.check_blockwise()?;
        let mut sample: Option<RowSample> = None;
        let mut first_row = 0;
        source.for_each_block(&mut |block| {
            self.check_samples(block.samples())?;
            let rows = Auto::training_rows(None, block.samples(), context).min(rows_to_fit(block.samples(), bytes));
            let more = RowSample::of_block(self, block, first_row, rows, context.seed());
            first_row += block.features();
            match &mut sample {
                Some(sample) => sample.merge(more)?,
                None => sample = Some(more),
            }
            context.check()
        })?;
        self.fit_sample(sample.ok_or(Error::TooFew { what: "blocks of rows", needed: 1, found: 0 })?, context)
    }

    /// Samples one block, which starts at `first_row` of its matrix. Blocks can be sampled apart,
    /// [merged](RowSample::merge) and passed to [`Job::fit_sample`], which equals [`Job::fit`].
    pub fn sample(&self, block: &Matrix, first_row: usize, context: &Context) -> Result<RowSample> {
        self.check_samples(block.samples())?;
        let rows = Auto::training_rows(None, block.samples(), context);
        Ok(RowSample::of_block(self, block, first_row, rows, context.seed()))
    }

    /// Learns from a sample of rows.
    pub fn fit_sample(&self, sample: RowSample, context: &Context) -> Result<Model> {
        self.check_blockwise()?;
        self.fit_survey(sample.finish()?, context)
    }

    pub(crate) fn fit_survey(&self, survey: Survey<'_>, context: &Context) -> Result<Model> {
        let totals = &survey.totals;
        let samples = totals.counts.roles();
        let (pilot, _) = survey.subsample(pilot_rows(samples.len()), context);
        let scale = WorkingScale::choose(self.choose_scale(&pilot)?, &pilot, totals.range)?;
        let offsets = {
            let pilot = scale.forward(&pilot);
            Fallback::offsets(&pilot, &pilot.row_means())
        };
        drop(pilot);

        let columns = Role::modelled(&samples);
        let has_gaps = totals.counts.modelled_values() < totals.features * columns.len();
        let mut fitted = None;
        if let Some(method) = self.capabilities()?.fitted.filter(|_| has_gaps) {
            let (rows, positions) = survey.subsample(survey.training_rows, context);
            let settings = self.missingness_settings().select(&columns, samples.len())?;
            let rows = Selection { rows: (0..rows.features()).collect(), columns }.of(&rows);
            let training = Training { rows: &scale.forward(&rows), positions: &positions, features: totals.features };
            fitted = Some(method(self.draws).fit_given(
                training,
                Missingness::fit(training, &settings, context)?,
                context,
            )?);
        }
        Ok(Model { job: self.clone(), samples, scale, offsets, fitted })
    }
}

impl Model {
    /// Fills a block that starts at row `first_row` of the matrix that was fitted.
    pub fn fill(&self, block: &Matrix, first_row: usize, context: &Context) -> Result<Outcome> {
        self.fill_showing(block, first_row, |_| (), context)
    }

    /// As [`Model::fill`]; `show` gets the method's own estimates, on the working scale.
    pub(crate) fn fill_showing(
        &self,
        block: &Matrix,
        first_row: usize,
        show: impl FnOnce(&Estimates),
        context: &Context,
    ) -> Result<Outcome> {
        Error::check_count("samples in the block", self.samples.len(), block.samples())?;
        let roles = Roles::new(block, Role::of_features(&self.job, block), self.samples.clone());
        let apply = |part: &Matrix| {
            let Some(fitted) = &self.fitted else { return Ok(Applied::none()) };
            let positions: Vec<usize> = Role::modelled(&roles.features).iter().map(|row| first_row + row).collect();
            let estimates = fitted.apply(part, &positions, context)?;
            show(&estimates);
            Ok(Applied {
                estimates,
                extrapolates: fitted.findings().missingness.dependence.is_some(),
                findings: Some(fitted.findings().scaled(self.scale.magnitude.0)),
            })
        };
        let fallback =
            |block: &Matrix| Fallback::from_parts(block.row_means(), self.offsets.clone(), self.scale.observed);
        Pipeline { job: &self.job, selected: Selected::new(block, &roles), scale: &self.scale, first_row }
            .run(apply, fallback, context)
    }
}
