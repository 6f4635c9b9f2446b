//! From the input values to normalised log2 abundances.

use std::borrow::Cow;
use std::collections::HashSet;

use genefill_core::{Error, Matrix, Result};
use genefill_preprocess::{Log2Matrix, ScaleRequest, compute_reference_shifts, is_constant};

use crate::{Metadata, Normalization, Outlier, ScaleSummary, Test, Untested, Variance};

/// The matrix as the models see it.
pub(crate) struct Prepared {
    /// Excluded features have no value.
    pub(crate) matrix: Matrix,
    /// For each feature, why it is excluded, if it is.
    pub(crate) exclusions: Vec<Option<Untested>>,
    pub(crate) conversion: ScaleSummary,
    pub(crate) outliers: Vec<Outlier>,
    pub(crate) shifts: Vec<f64>,
    pub(crate) reference_count: usize,
    /// What the values must be multiplied by to be on the tested scale.
    pub(crate) unit: f64,
}

impl Test {
    /// Excludes flagged and constant features, converts the scale, removes outliers and normalises.
    pub(crate) fn prepare_matrix(
        &self,
        input: &Matrix,
        sample_names: &[String],
        groups: &[usize],
        metadata: &Metadata<'_>,
    ) -> Result<Prepared> {
        let reference_rows = self.find_reference_rows(metadata)?;
        // limma keeps constant rows in its prior, and these two options promise its results.
        let keeps_constant = self.variance == Variance::Pooled && self.normalize == Normalization::None;
        let mut exclusions: Vec<Option<Untested>> =
            input.rows().map(|row| (!keeps_constant && is_constant(row)).then_some(Untested::Constant)).collect();
        if !self.keep_flagged {
            // A spike-in that is named as a reference may well be listed as a contaminant.
            let flagged_rows = genefill_schema::find_flagged_rows(metadata.feature_columns).into_iter();
            flagged_rows
                .filter(|row| !reference_rows.contains(row))
                .for_each(|row| exclusions[row] = Some(Untested::Flagged));
        }
        let request = ScaleRequest { working: self.scale, stated: self.input_scale, declared: metadata.declared_scale };
        let log2 = Log2Matrix::new(&clear_excluded_rows(input, &exclusions), request)?;

        let shifts = if reference_rows.is_empty() {
            self.normalize.compute_shifts(log2.values(), groups)?
        } else {
            let reference = log2.values().select_rows(&reference_rows);
            if let Some(sample) = reference.observed_by_sample().iter().position(|&count| count == 0) {
                let problem = format!("no reference feature has a value in the sample `{}`", sample_names[sample]);
                return Err(Error::setting("normalize-on", problem));
            }
            compute_reference_shifts(&reference)
        };
        let mut matrix = log2.subtract_shifts(&shifts)?;
        if let [row] = reference_rows[..] {
            exclusions[row] = Some(Untested::Constant);
            matrix = matrix.hiding((0..matrix.samples()).map(|sample| (row, sample)));
        }

        let ids = metadata.feature_columns.first().map_or(&[][..], |column| &column.1);
        let mut outliers = log2.outliers;
        outliers.iter_mut().for_each(|outlier| outlier.assign_names(ids, sample_names));
        Ok(Prepared {
            matrix,
            exclusions,
            conversion: log2.summary,
            outliers,
            shifts,
            reference_count: reference_rows.len(),
            unit: log2.unit,
        })
    }

    /// The ascending rows that `normalize_on` names, by their id or an annotation such as the gene.
    /// A cell may list several names between semicolons, as for a protein group.
    fn find_reference_rows(&self, metadata: &Metadata<'_>) -> Result<Vec<usize>> {
        if self.normalize_on.is_empty() {
            return Ok(Vec::new());
        }
        if self.normalize == Normalization::None {
            return Err(Error::setting("normalize-on", "it contradicts --normalize none; give only one of them"));
        }
        let requested: HashSet<&str> =
            self.normalize_on.iter().map(|name| name.trim()).filter(|name| !name.is_empty()).collect();
        let (mut rows, mut found) = (Vec::new(), HashSet::new());
        for (row, cell) in metadata.feature_columns.iter().flat_map(|column| column.1.iter().enumerate()) {
            for name in cell.split(';').chain([cell.as_str()]).filter(|name| requested.contains(name)) {
                found.insert(name);
                rows.push(row);
            }
        }
        if let Some(name) = self.normalize_on.iter().find(|name| !found.contains(name.trim())) {
            return Err(Error::setting("normalize-on", format!("no feature has the id or annotation `{name}`")));
        }
        rows.sort_unstable();
        rows.dedup();
        Ok(rows)
    }
}

fn clear_excluded_rows<'a>(matrix: &'a Matrix, exclusions: &[Option<Untested>]) -> Cow<'a, Matrix> {
    let rows: Vec<usize> = (0..matrix.features()).filter(|&row| exclusions[row].is_some()).collect();
    let cells = rows.iter().flat_map(|&row| (0..matrix.samples()).map(move |sample| (row, sample)));
    if rows.is_empty() { Cow::Borrowed(matrix) } else { Cow::Owned(matrix.hiding(cells)) }
}
