//! The groups and covariates of a study, and the design under which each contrast is tested.

use genefill_core::{Error, Factor, Result, SampleSheet};

use crate::covariate::Covariate;
use crate::design::Design;
use crate::replicates::{Clustering, find_subject_columns};
use crate::{Replicates, Test};

/// The most design columns. With covariates, each incomplete feature costs their cube.
const MAX_COLUMN_COUNT: usize = 500;

/// What the sample sheet says of the tested samples.
#[derive(Debug, Clone)]
pub(crate) struct Study {
    /// The groups, with the baseline first.
    pub(crate) levels: Vec<String>,
    /// Each sample's group index.
    pub(crate) groups: Vec<usize>,
    pub(crate) covariates: Vec<Covariate>,
    /// For each categorical covariate, its levels as clusters of samples.
    covariate_clusterings: Vec<Option<Clustering>>,
    subject_clusterings: Vec<Clustering>,
}

/// A design, and the groups whose contrasts with the baseline it tests.
#[derive(Debug, Clone)]
pub(crate) struct Analysis {
    pub(crate) design: Design,
    pub(crate) contrast_groups: Vec<usize>,
    pub(crate) replicates: Option<Replicates>,
    /// Whether samples of different groups may be correlated, so that only each group's own residuals are independent.
    pub(crate) requires_group_variances: bool,
}

impl Study {
    /// The study of a sheet whose samples all have a group.
    pub(crate) fn new(test: &Test, sheet: &SampleSheet) -> Result<Self> {
        let (levels, groups) = order_groups(test, sheet)?;
        let covariates: Vec<Covariate> =
            test.adjust.iter().map(|term| Covariate::parse(term, sheet, &groups)).collect::<Result<_>>()?;
        let cluster = |covariate: &Covariate| Some(Clustering::new(&covariate.name, covariate.categories()?, &groups));
        let covariate_clusterings = covariates.iter().map(cluster).collect();
        let subject_clusterings = find_subject_columns(sheet, &test.by, &groups);
        Ok(Self { levels, groups, covariates, covariate_clusterings, subject_clusterings })
    }

    /// The analyses that together test every contrast that can be tested.
    ///
    /// A term that is nested in a contrast's groups cannot be a fixed effect. Its levels become the
    /// independent units of that contrast instead.
    pub(crate) fn plan_analyses(&self) -> Result<Vec<Analysis>> {
        let get_key = |group: usize| {
            let clusterings = self.covariate_clusterings.iter().flatten().chain(&self.subject_clusterings);
            Vec::from_iter(clusterings.map(|clustering| clustering.separates(group)))
        };
        let mut contrast_groups: Vec<usize> = (1..self.levels.len()).collect();
        contrast_groups.sort_by_cached_key(|&group| get_key(group));
        let mut analyses = Vec::new();
        for groups in contrast_groups.chunk_by(|&a, &b| get_key(a) == get_key(b)) {
            analyses.extend(self.plan_analysis(groups)?);
        }
        if analyses.is_empty() { Err(self.explain_failure()) } else { Ok(analyses) }
    }

    /// The analysis on the coarsest units that leave replicates; `None` if there is none.
    fn plan_analysis(&self, contrast_groups: &[usize]) -> Result<Option<Analysis>> {
        let group = contrast_groups[0];
        let (nested, fixed) = self.partition_covariates(group);
        let column_count = self.levels.len() + fixed.iter().map(|covariate| covariate.column_count()).sum::<usize>();
        if column_count > MAX_COLUMN_COUNT {
            return Err(Error::Unsuitable(format!(
                "the design has {column_count} groups and categories, and the limit is {MAX_COLUMN_COUNT}"
            )));
        }
        let required = nested.into_iter().min_by_key(|clustering| clustering.units.len());
        let max_unit_count = required.map_or(self.groups.len(), |clustering| clustering.units.len());
        let optional = self.subject_clusterings.iter().filter(|clustering| clustering.units.len() <= max_unit_count);
        let mut rejected = None;
        for clustering in optional.map(Some).chain([required]) {
            let singletons = || (0..self.groups.len()).map(|sample| vec![sample]).collect();
            let units = clustering.map_or_else(singletons, |clustering| clustering.units.clone());
            let design = Design::new(units, &self.groups, &fixed);
            if design.residual_degrees_of_freedom == 0 {
                rejected = rejected.or(clustering);
                continue;
            }
            let averaged = clustering.filter(|clustering| clustering.units.len() < self.groups.len());
            let replicates = averaged.or(rejected).map(|clustering| Replicates {
                column: clustering.column.clone(),
                units: averaged.map(|clustering| clustering.units.len()),
            });
            let contrast_groups: Vec<usize> =
                contrast_groups.iter().copied().filter(|&group| design.is_estimable[group]).collect();
            let requires_group_variances =
                clustering.is_some_and(|clustering| clustering.separates(group) && clustering.spans_groups());
            let is_useful = !contrast_groups.is_empty();
            return Ok(is_useful.then_some(Analysis { design, contrast_groups, replicates, requires_group_variances }));
        }
        Ok(None)
    }

    /// The groups that no batch connects to the baseline, by the sheet's batch indices or by the `inferred` batches.
    pub(crate) fn find_confounded_groups<'a>(
        &self,
        stated: Option<Vec<usize>>,
        inferred: impl Iterator<Item = &'a Vec<usize>>,
    ) -> Vec<usize> {
        let mut inferred_indices = vec![0; self.groups.len()];
        inferred
            .zip(1..)
            .for_each(|(samples, index)| samples.iter().for_each(|&sample| inferred_indices[sample] = index));
        let clusterings = stated
            .into_iter()
            .chain([inferred_indices])
            .map(|indices| Clustering::new(SampleSheet::BATCH, &indices, &self.groups));
        // Batches of one sample each are ordinary replicates.
        let clusterings: Vec<Clustering> =
            clusterings.filter(|clustering| clustering.units.len() < self.groups.len()).collect();
        (1..self.levels.len())
            .filter(|&group| clusterings.iter().any(|clustering| clustering.separates(group)))
            .collect()
    }

    /// The covariates that are nested in the contrast of `group`, and the others.
    fn partition_covariates(&self, group: usize) -> (Vec<&Clustering>, Vec<&Covariate>) {
        let (mut nested, mut fixed) = (Vec::new(), Vec::new());
        for (covariate, clustering) in self.covariates.iter().zip(&self.covariate_clusterings) {
            match clustering.as_ref().filter(|clustering| clustering.separates(group)) {
                Some(clustering) => nested.push(clustering),
                None => fixed.push(covariate),
            }
        }
        (nested, fixed)
    }

    /// Why no contrast can be tested.
    fn explain_failure(&self) -> Error {
        let (nested, fixed) = self.partition_covariates(1);
        let (group_count, sample_count) = (self.levels.len(), self.groups.len());
        let build_design = |count: usize| {
            Design::new((0..sample_count).map(|sample| vec![sample]).collect(), &self.groups, &fixed[..count])
        };
        let confounded =
            (1..=fixed.len()).find(|&count| !build_design(count).is_estimable[1]).map(|count| &fixed[count - 1].name);
        let coarsest = nested
            .iter()
            .min_by_key(|clustering| clustering.units.len())
            .filter(|clustering| clustering.units.len() < sample_count);
        let terms: String = fixed.iter().map(|covariate| format!(" and {covariate}")).collect();
        Error::Unsuitable(match (confounded, coarsest) {
            (Some(name), _) => format!(
                "the design is confounded: `{name}` determines the groups, so their effects cannot be separated; the \
                 study needs samples of different groups with the same `{name}`"
            ),
            (_, Some(Clustering { column, units, .. })) => format!(
                "the design is confounded: `{column}` is nested in the groups, and its {} levels cannot give a \
                 variance beside {group_count} groups{terms}; the study needs more levels of `{column}` in each group",
                units.len()
            ),
            _ => format!(
                "the design has no replicates: {sample_count} samples cannot give a variance beside \
                 {group_count} groups{terms}"
            ),
        })
    }
}

/// The groups with the baseline first, and each sample's index among them.
fn order_groups(test: &Test, sheet: &SampleSheet) -> Result<(Vec<String>, Vec<usize>)> {
    let Factor { mut levels, codes } = sheet.require_factor("by", &test.by)?;
    if levels.len() < 2 {
        return Err(Error::Unsuitable(format!(
            "a test needs two groups or more, and `{}` has {}",
            test.by,
            levels.len()
        )));
    }
    let create_error =
        |name: &str| Error::setting("baseline", format!("`{name}` is not one of the groups `{}`", levels.join("`, `")));
    let baseline = match &test.baseline {
        Some(name) => levels.iter().position(|level| level == name).ok_or_else(|| create_error(name))?,
        None => 0,
    };
    levels[..=baseline].rotate_right(1);
    let get_index = |code: usize| if code == baseline { 0 } else { code + usize::from(code < baseline) };
    Ok((levels, codes.into_iter().flatten().map(get_index).collect()))
}
