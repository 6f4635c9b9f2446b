//! Tables whose rows each hold several features, such as the multiplicities of a site.

use genefill_core::Matrix;

use crate::Result;
use crate::document::Document;
use crate::write::Patch;

/// For each part and sample, its place among the data columns.
pub(crate) struct Parts(Vec<Vec<usize>>);

impl Parts {
    /// `None` if each row is one feature.
    pub fn of(document: &Document) -> Option<Self> {
        let place = |column: &usize| document.columns.partition_point(|other| other < column);
        let parts: Vec<Vec<usize>> =
            document.input.layout.parts.iter().map(|part| part.iter().map(place).collect()).collect();
        (!parts.is_empty()).then_some(Self(parts))
    }

    /// The file's matrix, ids and column names with a row for each part.
    pub fn unfold(
        &self,
        file: &Matrix,
        ids: &[String],
        names: &[String],
    ) -> Result<(Matrix, Vec<String>, Vec<String>)> {
        let values = file.rows().flat_map(|row| self.0.iter().flatten().map(|&place| row[place])).collect();
        let ids =
            ids.iter().flat_map(|id| self.0.iter().map(move |part| format!("{id}___{}", split(&names[part[0]]).1)));
        let samples = self.0[0].iter().map(|&place| split(&names[place]).0.to_owned());
        Ok((Matrix::new(file.features() * self.0.len(), self.0[0].len(), values)?, ids.collect(), samples.collect()))
    }

    /// The `estimates` of the unfolded `matrix` in the file's rows.
    pub fn fold(&self, matrix: &Matrix, estimates: &[f64]) -> Patch {
        let gaps = matrix.gaps();
        let mut entries: Vec<(u32, f64)> = gaps
            .cells()
            .zip(estimates)
            .map(|((row, column), &value)| (self.0[row % self.0.len()][column] as u32, value))
            .collect();
        let starts: Vec<usize> =
            (0..=matrix.features()).step_by(self.0.len()).map(|row| gaps.span(0..row).end).collect();
        starts.windows(2).for_each(|row| entries[row[0]..row[1]].sort_by_key(|entry| entry.0));
        Patch::new(&starts, entries)
    }

    /// The rows all of whose parts are among the ascending `features`, and the places of these `samples`.
    pub fn in_file(&self, features: &[usize], samples: &[usize]) -> (Vec<usize>, Vec<usize>) {
        let parts = self.0.len();
        let rows =
            features.chunk_by(|a, b| a / parts == b / parts).filter(|row| row.len() == parts).map(|row| row[0] / parts);
        (
            rows.collect(),
            self.0.iter().flat_map(|part| samples.iter().filter_map(|&sample| part.get(sample).copied())).collect(),
        )
    }
}

/// A column's sample and multiplicity.
fn split(name: &str) -> (&str, &str) {
    name.rsplit_once("___").unwrap_or((name, ""))
}
