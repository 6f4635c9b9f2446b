//! A method that was fitted to a reference once, and fills any new samples.

use genefill_auto::{Findings, NewSample, ReferenceModel};
use genefill_core::{Cause, Context, Error, Estimates, Matrix, Result};
use genefill_missingness::{Missingness, Verdict};
use rayon::prelude::*;

use super::frame::{Frame, joined, seeded_by, with_sample};
use super::ids::{Matching, Side};
use crate::pipeline::{Applied, Role, Roles, WorkingScale};
use crate::row_sample::Survey;
use crate::{Capabilities, DEFAULT_METHOD, Ids, Job, Outcome, method};

/// What a reference taught a method, without the reference's samples. It can be
/// [written](TrainedModel::to_bytes) to a file that every later version reads.
///
/// ```
/// use genefill_framework::{Context, Ids, Job, TrainedModel};
///
/// let (context, hidden) = (Context::default(), genefill_simulation::Simulation::new(300, 14, 1).with_gaps(0.1)?);
/// let [reference, new] = [0..12, 12..14].map(|samples| hidden.matrix().select(&Vec::from_iter(0..300), &Vec::from_iter(samples)));
/// let file = Job::default().train(&reference, Ids::None, &context)?.0.to_bytes()?;
///
/// let model = TrainedModel::read(&file[..])?;
/// let outcome = Job::default().run_with_model(&new, &Ids::None, 0, &model, &context)?;
/// assert_eq!(outcome.summary.filled, new.gaps().len());
/// # Ok::<(), genefill_framework::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct TrainedModel {
    pub(super) method: String,
    pub(super) ids: Ids,
    pub(super) roles: Vec<Role>,
    /// The number of samples that it learnt from.
    pub(super) samples: usize,
    pub(super) scale: WorkingScale,
    pub(super) filler: Filler,
}

/// What fills the modelled features.
#[derive(Debug, Clone)]
pub(super) enum Filler {
    /// One value for each.
    Constants(Vec<f64>),
    Auto(Box<ReferenceModel>, Findings),
}

impl Filler {
    /// A typical value of each modelled feature.
    pub(super) fn levels(&self) -> &[f64] {
        match self {
            Self::Constants(values) => values,
            Self::Auto(model, _) => model.means(),
        }
    }
}

impl Job {
    /// As [`Job::check`], for [`Job::train`].
    pub fn check_trains(&self) -> Result<()> {
        self.check()?;
        method(&self.method)?.require("method", "be fitted once for new samples", Capabilities::trains)
    }

    /// Learns from `reference`, whose features have these `ids`, and fills it on the way.
    pub fn train(&self, reference: &Matrix, ids: Ids, context: &Context) -> Result<(TrainedModel, Outcome)> {
        self.check_trains()?;
        self.check_samples(reference.samples())?;
        ids.check(reference.features())?;
        let roles = Roles::of_whole(self, reference);
        let selection = roles.selection();
        let selected = selection.of(reference);
        if selected.moments().count == 0 {
            return Err(Error::TooFew { what: "values in the reference", needed: 1, found: 0 });
        }
        let (scale, filler, outcome) = if self.capabilities()?.by_feature {
            let scale = self.scale_of(&selected)?;
            (
                scale.clone(),
                Filler::Constants(self.constants(&scale.forward(&selected), context)?),
                self.run(reference, context)?,
            )
        } else {
            let whole = self.fit_survey(Survey::of_whole(self, reference, context), context)?;
            let mut estimates = Estimates::none();
            let outcome = whole.fill_showing(reference, 0, |shown| estimates.clone_from(shown), context)?;
            let observed = whole.scale.forward(&selected);
            let missingness = match &whole.fitted {
                Some(fitted) => fitted.missingness().clone(),
                None => Missingness::of(
                    &observed,
                    &self.missingness_settings().select(&selection.columns, reference.samples())?,
                    context,
                )?,
            };
            let (model, findings) = ReferenceModel::fit(&observed, &estimates, &missingness, context)?;
            // A hard limit is one sample's value.
            let findings = Findings { missingness: Verdict { limit: None, ..findings.missingness }, ..findings };
            (whole.scale, Filler::Auto(Box::new(model), findings), outcome)
        };
        let scale = WorkingScale::of_model(scale.transform, scale.magnitude.0, scale.observed.mean, scale.observed.sd);
        let model = TrainedModel {
            method: self.method.clone(),
            ids,
            roles: roles.features,
            samples: selection.columns.len(),
            scale,
            filler,
        };
        Ok((model, outcome))
    }

    /// What the method gives each feature in a sample without values.
    fn constants(&self, reference: &Matrix, context: &Context) -> Result<Vec<f64>> {
        let extended = with_sample(reference, &vec![f64::NAN; reference.features()])?;
        let values = method(&self.method)?.imputer(&self.options)?.estimate(&extended, context)?.values;
        Ok((0..extended.features()).map(|row| values[extended.gaps().range(row).end - 1]).collect())
    }

    /// Fills the samples of `matrix` from `model`, each on its own. The model has settled all of the
    /// job but `empty`, `uncertainty` and `draws`.
    ///
    /// The last `added` features were not measured: they are rows of gaps for what [`TrainedModel::absent`] names.
    pub fn run_with_model(
        &self,
        matrix: &Matrix,
        ids: &Ids,
        added: usize,
        model: &TrainedModel,
        context: &Context,
    ) -> Result<Outcome> {
        let job =
            Self { empty: self.empty, uncertainty: self.uncertainty, draws: self.draws, ..Self::new(&model.method) };
        let method = if self.method == DEFAULT_METHOD { &model.method } else { &self.method };
        if job != (Self { method: method.clone(), ..self.clone() }) {
            return Err(Error::setting(
                "model",
                "a model has its own method, scale and limits on gaps; give those when you fit it",
            ));
        }
        job.check()?;
        let mut matching = model.matching(ids, matrix.features())?;
        let matches = &mut matching.matches;
        matches.added = added.min(matches.matched);
        matches.matched -= matches.added;
        matches.absent += matches.added;
        model.fill(&job, matrix, matching, context)
    }
}

impl TrainedModel {
    /// The name of its method.
    pub fn method(&self) -> &str {
        &self.method
    }

    /// What its features are called.
    pub fn ids(&self) -> &Ids {
        &self.ids
    }

    /// The numbers of features and of samples that it learnt from.
    pub fn shape(&self) -> (usize, usize) {
        (self.roles.len(), self.samples)
    }

    /// For each of the `features` with these `ids`, its place among the model's.
    pub fn places(&self, ids: &Ids, features: usize) -> Result<Vec<Option<usize>>> {
        Ok(self.matching(ids, features)?.places)
    }

    /// The ids of its features that the `features` with these `ids` lack.
    pub fn absent(&self, ids: &Ids, features: usize) -> Result<Vec<String>> {
        let mut absent: Vec<Option<&String>> = self.ids.texts().iter().map(Some).collect();
        let places = self.places(ids, features)?;
        places.into_iter().flatten().for_each(|place| absent.get_mut(place).into_iter().for_each(|id| *id = None));
        Ok(absent.into_iter().flatten().cloned().collect())
    }

    fn matching(&self, ids: &Ids, features: usize) -> Result<Matching> {
        Matching::of(
            Side { name: "the matrix", ids, features },
            Side { name: "the model", ids: &self.ids, features: self.roles.len() },
        )
    }

    pub(super) fn fill(&self, job: &Job, matrix: &Matrix, matching: Matching, context: &Context) -> Result<Outcome> {
        let Matching { places, matches } = matching;
        let mut modelled = vec![None; self.roles.len()];
        Role::modelled(&self.roles).into_iter().enumerate().for_each(|(index, place)| modelled[place] = Some(index));
        let indices: Vec<Option<usize>> = places.iter().map(|&place| modelled[place?]).collect();
        let means = self.filler.levels();
        let frame = Frame {
            scale: &self.scale,
            roles: places.iter().map(|place| place.map_or(Role::Empty, |place| self.roles[place])).collect(),
            levels: indices.iter().map(|index| index.map_or(f64::NAN, |index| means[index])).collect(),
            matches,
        };
        let measured = indices[..indices.len() - matches.added].iter().flatten().count();
        let indices: Vec<usize> = indices.into_iter().flatten().collect();
        let apply = |part: &Matrix| {
            let (estimates, findings) = match &self.filler {
                Filler::Constants(values) => (
                    Estimates::new(part.gaps().cells().map(|(row, _)| values[indices[row]]).collect(), Cause::Empty),
                    None,
                ),
                Filler::Auto(model, findings) => {
                    let stage = context.stage("filling samples", part.samples());
                    let samples = part.transposed();
                    let fill = |column: usize| {
                        let estimates =
                            self.fill_sample(model, samples.row(column), &indices, measured, job.draws, context)?;
                        stage.advance(1).map(|()| estimates)
                    };
                    let columns =
                        (0..part.samples()).into_par_iter().filter(|&column| !samples.gaps().in_row(column).is_empty());
                    (joined(columns.map(fill).collect::<Result<_>>()?, part, job.draws), Some(findings.clone()))
                }
            };
            Ok(Applied { estimates, extrapolates: true, findings })
        };
        frame.run(job, matrix, apply, context)
    }

    /// Fills a `sample` whose features have these `indices` in the model, and of which the first were `measured`.
    fn fill_sample(
        &self,
        model: &ReferenceModel,
        sample: &[f64],
        indices: &[usize],
        measured: usize,
        draws: usize,
        context: &Context,
    ) -> Result<Estimates> {
        let mut values = vec![f64::NAN; model.means().len()];
        let mut gaps = Vec::new();
        let mut unmeasured = Vec::new();
        for (row, (&value, &index)) in sample.iter().zip(indices).enumerate() {
            if value.is_nan() {
                if row < measured { &mut gaps } else { &mut unmeasured }.push(index);
            } else if !self.scale.is_stand_in(value) {
                values[index] = value;
            }
        }
        model.fill(
            NewSample { values: &values, gaps: &gaps, unmeasured: &unmeasured },
            draws,
            &seeded_by(&values, context),
        )
    }
}
