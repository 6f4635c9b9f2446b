//! Filling new samples from a reference matrix.

use genefill_core::steps::Selection;
use genefill_core::{Context, Error, Imputer, Matrix, Result};
use rayon::prelude::*;

use super::frame::{Frame, joined, seeded_by, with_sample};
use super::ids::{Matching, Side};
use crate::pipeline::{Applied, Roles};
use crate::{Ids, Job, Matches, Outcome, Scale};

impl Job {
    /// Fills the samples of `matrix` from `reference`, which has the same features in the same
    /// order. A sample's estimates depend on the reference and on that sample alone. The scale,
    /// and which features are too sparse, are decided on the reference.
    pub fn run_with_reference(&self, matrix: &Matrix, reference: &Matrix, context: &Context) -> Result<Outcome> {
        self.run_with_reference_by_id((matrix, &Ids::None), (reference, &Ids::None), context)
    }

    /// As [`Job::run_with_reference`], on the features that the two share. A method that
    /// [trains](crate::Capabilities::trains) is fitted once; any other runs once for each new sample.
    pub fn run_with_reference_by_id(
        &self,
        (matrix, ids): (&Matrix, &Ids),
        (reference, known_ids): (&Matrix, &Ids),
        context: &Context,
    ) -> Result<Outcome> {
        self.check()?;
        if self.sample_sheet.is_some() {
            return Err(Error::setting(
                "sample-sheet",
                "a reference fills each sample on its own, so groups and batches play no part",
            ));
        }
        self.check_samples(reference.samples())?;
        let known = Side { name: "the reference", ids: known_ids, features: reference.features() };
        let Matching { mut places, matches } =
            Matching::of(Side { name: "the matrix", ids, features: matrix.features() }, known)?;
        let columns = 0..reference.samples();
        if !self.capabilities()?.trains() {
            let reference = reference.arranged(&places, &Vec::from_iter(columns.map(Some)));
            return self.run_for_each_sample(matrix, &reference, matches, context);
        }
        // In the reference's order, so that the order of the new features changes nothing.
        let mut shared: Vec<usize> = places.iter().flatten().copied().collect();
        shared.sort_unstable();
        places.iter_mut().flatten().for_each(|place| *place = shared.partition_point(|row| row < place));
        let reference = Selection { rows: shared, columns: columns.collect() }.of(reference);
        let (model, _) = Self { uncertainty: false, draws: 0, ..self.clone() }.train(&reference, Ids::None, context)?;
        model.fill(self, matrix, Matching { places, matches }, context)
    }

    fn run_for_each_sample(
        &self,
        matrix: &Matrix,
        reference: &Matrix,
        matches: Matches,
        context: &Context,
    ) -> Result<Outcome> {
        let known = Roles::of_whole(self, reference);
        let selected = known.selection().of(reference);
        let scale = self.scale_of(&selected)?;
        // Each sample is a job of its own, on values that are selected and transformed already.
        let each = Self { scale: Scale::None, max_missing: None, min_observed: None, ..self.clone() };
        let apply = |part: &Matrix| each.fill_each(part, &scale.forward(&selected), context);
        let levels = scale.forward(reference).row_means();
        Frame { scale: &scale, roles: known.features, levels, matches }.run(self, matrix, apply, context)
    }

    fn fill_each(&self, matrix: &Matrix, reference: &Matrix, context: &Context) -> Result<Applied> {
        if matrix.gaps().is_empty() {
            return Ok(Applied::none());
        }
        let samples = matrix.transposed();
        let with_gaps: Vec<&[f64]> =
            samples.rows().filter(|sample| sample.iter().any(|value| value.is_nan())).collect();
        let known = reference.filled(&self.run(reference, context)?.values);
        let stage = context.stage("filling samples", with_gaps.len()).paced();
        let fill_one = |sample: &&[f64]| {
            let estimates = self.estimate(&with_sample(&known, sample)?, &seeded_by(sample, context))?;
            stage.advance(1).map(|()| estimates)
        };
        // One sample for each thread: a thread that waits would otherwise start another, without bound.
        let mut estimates = Vec::new();
        for samples in with_gaps.chunks(rayon::current_num_threads()) {
            estimates.extend(samples.par_iter().map(fill_one).collect::<Result<Vec<_>>>()?);
        }
        // Each sample's job has judged its estimates, against a range that includes that sample.
        Ok(Applied { estimates: joined(estimates, matrix, self.draws), extrapolates: true, findings: None })
    }
}
