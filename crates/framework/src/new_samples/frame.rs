//! The pipeline for new samples, whose roles, scale and fallback come from the reference.

use genefill_core::{Cause, Context, Error, Estimates, Fallback, Matrix, Result};
use genefill_numerics::stats;

use crate::pipeline::{Applied, Pipeline, Role, Roles, SampleCounts, Selected, WorkingScale};
use crate::{Job, Matches, Outcome, Scale, Transform};

/// New values are on another scale if they typically lie this many of the reference's standard
/// deviations from their features' means; or this many, if only one side looks logged.
const FAR_ON_ANY_SCALE: f64 = 50.0;
const FAR_ON_ANOTHER_SCALE: f64 = 3.0;

/// About this many cells show that.
const JUDGED_CELLS: usize = 2000;

/// What the reference says of each feature of the new samples.
pub(super) struct Frame<'a> {
    pub(super) scale: &'a WorkingScale,
    pub(super) roles: Vec<Role>,
    /// The means on the working scale; NaN where there is none.
    pub(super) levels: Vec<f64>,
    pub(super) matches: Matches,
}

impl Frame<'_> {
    /// Fills `matrix`. `apply` gets its modelled part on the working scale.
    pub(super) fn run(
        self,
        job: &Job,
        matrix: &Matrix,
        apply: impl FnOnce(&Matrix) -> Result<Applied>,
        context: &Context,
    ) -> Result<Outcome> {
        self.check_scale(matrix)?;
        let Self { scale, roles, levels, matches } = self;
        let samples = SampleCounts::of(matrix, &roles).roles();
        let mut roles = Roles::new(matrix, roles, samples);
        roles.empty_features.retain(|&row| levels[row].is_nan());
        let fallback = |matrix: &Matrix| {
            let matrix = matrix.map(|value| if scale.is_stand_in(value) { f64::NAN } else { value });
            let level = |level: &f64| if level.is_nan() { scale.observed.mean } else { *level };
            let offsets = Fallback::offsets(&matrix, &Vec::from_iter(levels.iter().map(level)));
            Fallback::from_parts(levels.clone(), offsets, scale.observed)
        };
        let mut outcome = Pipeline { job, selected: Selected::new(matrix, &roles), scale, first_row: 0 }
            .run(apply, fallback, context)?;
        outcome.summary.matches = Some(matches);
        // The estimates rest on the reference, however few values the new samples have.
        outcome.summary.single_value_features = 0;
        Ok(outcome)
    }

    fn check_scale(&self, matrix: &Matrix) -> Result<()> {
        let is_logged = self.scale.transform.log_offset().is_some();
        let rows: Vec<usize> = (0..matrix.features())
            .step_by((matrix.values().len() / JUDGED_CELLS).min(matrix.features() / 100).max(1))
            .collect();
        let judged = matrix.select_rows(&rows);
        let working = self.scale.forward(&judged);
        let cells = working
            .rows()
            .zip(&rows)
            .flat_map(|(values, &row)| values.iter().map(move |&value| (value, self.levels[row])));
        let deviations = cells.filter(|cell| !self.scale.is_stand_in(cell.0)).map(|(value, level)| value - level);
        let distance = stats::median(deviations).abs() / self.scale.observed.sd;
        let looks_unlogged =
            || Transform::choose(Scale::Auto, &judged).is_ok_and(|transform| transform.log_offset().is_some());
        let is_far = distance.is_finite()
            && (distance > FAR_ON_ANY_SCALE || (distance > FAR_ON_ANOTHER_SCALE && looks_unlogged() != is_logged));
        let is_signed = is_logged && Transform::choose(Scale::Log, matrix).is_err();
        if !is_far && !is_signed {
            return Ok(());
        }
        let level = stats::median(self.levels.iter().copied()) * self.scale.magnitude.0;
        let (known, level) =
            if is_logged { ("raw intensities", level.exp2()) } else { ("logarithms or plain values", level) };
        let new = if looks_unlogged() { "raw intensities" } else { "logarithms or plain values" };
        let value = stats::median(judged.values().iter().copied());
        Err(Error::Unsuitable(format!(
            "the new samples look like {new}, around {value:.3e}, and the reference like {known}, around {level:.3e}; give both on one scale"
        )))
    }
}

/// The estimates of the samples of `matrix` that have gaps, one after another, in its own gap order.
pub(super) fn joined(samples: Vec<Estimates>, matrix: &Matrix, draws: usize) -> Estimates {
    let mut all = Estimates { draws: vec![Vec::new(); draws], ..Estimates::new(Vec::new(), Cause::Singular) };
    for sample in samples {
        all.values.extend(sample.values);
        sample.sd.into_iter().for_each(|sd| all.sd.get_or_insert_default().extend(sd));
        all.draws.iter_mut().zip(sample.draws).for_each(|(all, own)| all.extend(own));
        sample
            .diagnostics
            .fallbacks
            .into_iter()
            .for_each(|(cause, cells)| all.diagnostics.count_fallback(cause, cells));
        all.diagnostics.parameters = sample.diagnostics.parameters;
    }
    all.per_gap_mut().for_each(|per_gap| *per_gap = matrix.from_transposed_order(per_gap));
    all
}

/// A context seeded by the sample's own values: its random draws are independent of other
/// samples', yet do not depend on where it stands among them.
pub(super) fn seeded_by(sample: &[f64], context: &Context) -> Context {
    let observed = sample.iter().filter(|value| !value.is_nan());
    context.fork("sample", observed.fold(0, |digest: u64, value| digest.rotate_left(7) ^ value.to_bits()))
}

/// `matrix` with one more sample.
pub(super) fn with_sample(matrix: &Matrix, sample: &[f64]) -> Result<Matrix> {
    let values = matrix.rows().zip(sample).flat_map(|(row, value)| row.iter().chain([value])).copied().collect();
    Matrix::new(matrix.features(), matrix.samples() + 1, values)
}
