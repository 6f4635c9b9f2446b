//! A whole test, from the matrix to the findings.

use genefill_core::steps::Selection;
use genefill_core::{Context, Error, Matrix, Result, SampleSheet};

use crate::contrast::LinearModel;
use crate::evidence::Evidence;
use crate::prepare::Prepared;
use crate::study::Study;
use crate::{Change, Contrast, Findings, Group, InputScale, Metadata, Shift, Summary, Test, Untested};

impl Test {
    /// Tests each feature of `matrix`, whose samples `sheet` lists [in the same order](SampleSheet::for_samples).
    ///
    /// # Errors
    /// If the sheet lacks a column or gives no usable design, if the values are raw counts, or if their scale
    /// is ambiguous.
    pub fn run(&self, matrix: &Matrix, sheet: &SampleSheet, context: &Context) -> Result<Findings> {
        self.run_with_metadata(matrix, sheet, &Metadata::default(), context)
    }

    /// As [`Test::run`], with the features' ids and flags and the table's declared scale.
    ///
    /// # Errors
    /// As [`Test::run`], and if `normalize_on` names no feature.
    pub fn run_with_metadata(
        &self,
        matrix: &Matrix,
        sheet: &SampleSheet,
        metadata: &Metadata<'_>,
        context: &Context,
    ) -> Result<Findings> {
        Error::check_count("rows of the sample sheet", matrix.samples(), sheet.samples().len())?;
        for (_, cells) in metadata.feature_columns {
            Error::check_count("cells in a column of the features", matrix.features(), cells.len())?;
        }
        sheet.require_column("by", &self.by)?;
        let (groups, counts) = (sheet.column(&self.by).unwrap_or_default(), matrix.observed_by_sample());
        let (kept, left_out): (Vec<usize>, Vec<usize>) =
            (0..matrix.samples()).partition(|&sample| groups[sample].is_some() && counts[sample] > 0);
        let left_out = sheet.select(&left_out).samples().to_vec();
        let sheet = sheet.select(&kept);
        let study = Study::new(self, &sheet)?;
        let analyses = study.plan_analyses()?;

        let input = Selection { rows: (0..matrix.features()).collect(), columns: kept }.of(matrix);
        let prepared = self.prepare_matrix(&input, sheet.samples(), &study.groups, metadata)?;
        let Prepared { matrix, exclusions, unit, .. } = &prepared;
        let input_sign = if prepared.conversion.input_scale == InputScale::Ct { -1.0 } else { 1.0 };
        let evidence = Evidence::fit(matrix, &study, sheet.batches(), self.missingness, input_sign, context)?;

        let mut changes = vec![vec![Err(Untested::Confounded); matrix.features()]; study.levels.len()];
        let (mut prior_degrees_of_freedom, mut gaps_are_evidence, mut variance_classes) =
            (f64::INFINITY, false, Vec::new());
        for analysis in &analyses {
            let model = LinearModel::fit(matrix, &study, analysis, self.variance)?;
            for &group in &analysis.contrast_groups {
                let result = model.test_contrast(group, evidence.as_ref(), context)?;
                prior_degrees_of_freedom = prior_degrees_of_freedom.min(result.prior_degrees_of_freedom);
                gaps_are_evidence |= result.uses_patterns;
                changes[group] = result.changes;
            }
            variance_classes = std::cmp::max_by_key(variance_classes, model.classes.members, Vec::len);
        }
        let name_contrast = |group: usize| format!("{} vs {}", study.levels[group], study.levels[0]);
        let finish_contrast = |(group, changes): (usize, Vec<Result<Change, Untested>>)| {
            let changes = changes.into_iter().zip(exclusions).map(|(change, exclusion)| exclusion.map_or(change, Err));
            Contrast::new(
                name_contrast(group),
                changes.map(|change| change.map(|change| change.scale(*unit))).collect(),
            )
        };
        let contrasts: Vec<Contrast> = changes.into_iter().enumerate().skip(1).map(finish_contrast).collect();

        let select_names =
            |names: &[String], indices: &Vec<usize>| indices.iter().map(|&index| names[index].clone()).collect();
        let count_samples = |index: usize| study.groups.iter().filter(|&&group| group == index).count();
        let inferred_batches = evidence.iter().flat_map(|evidence| &evidence.inferred_batches);
        let mut replicates: Vec<_> = analyses.into_iter().filter_map(|analysis| analysis.replicates).collect();
        replicates.dedup();
        let summary = Summary {
            version: env!("CARGO_PKG_VERSION").to_owned(),
            seed: context.seed(),
            features: input.features(),
            samples: input.samples(),
            gaps: input.gaps().len(),
            sheet_alignment: sheet.alignment().cloned(),
            left_out,
            groups: study
                .levels
                .iter()
                .zip(0..)
                .map(|(name, index)| Group { name: name.clone(), samples: count_samples(index) })
                .collect(),
            adjusted_for: study.covariates.iter().map(ToString::to_string).collect(),
            replicates,
            conversion: prepared.conversion,
            outliers: prepared.outliers.clone(),
            flagged_features: exclusions.iter().filter(|&&exclusion| exclusion == Some(Untested::Flagged)).count(),
            normalize: self.normalize,
            reference_features: prepared.reference_count,
            shifts: sheet
                .samples()
                .iter()
                .zip(&prepared.shifts)
                .map(|(sample, shift)| Shift { sample: sample.clone(), shift: shift * unit })
                .collect(),
            variance: self.variance,
            variance_classes: variance_classes.iter().map(|groups| select_names(&study.levels, groups)).collect(),
            missingness: evidence.as_ref().map(|evidence| evidence.verdict.scaled(*unit)),
            gaps_are_evidence,
            inferred_batches: inferred_batches.clone().map(|samples| select_names(sheet.samples(), samples)).collect(),
            confounded_contrasts: study
                .find_confounded_groups(sheet.batches(), inferred_batches)
                .into_iter()
                .map(name_contrast)
                .collect(),
            prior_degrees_of_freedom,
            contrasts: contrasts.iter().map(Contrast::summarize).collect(),
        };
        let levels = matrix.row_means().into_iter().map(|mean| mean * unit).collect();
        Ok(Findings { contrasts, observed: count_observed(&input, &prepared, &study), levels, summary })
    }
}

/// By group and feature, the number of values that were tested, or that an excluded feature has.
fn count_observed(input: &Matrix, prepared: &Prepared, study: &Study) -> Vec<Vec<u32>> {
    let mut counts = vec![vec![0; input.features()]; study.levels.len()];
    for (row, exclusion) in prepared.exclusions.iter().enumerate() {
        let values = if exclusion.is_some() { input.row(row) } else { prepared.matrix.row(row) };
        values.iter().zip(&study.groups).for_each(|(value, &group)| counts[group][row] += u32::from(!value.is_nan()));
    }
    counts
}
