//! The thesis's four data sets, or fixtures in their place.

use std::path::Path;

use anyhow::{Context as _, Result, ensure};
use genefill_core::Matrix;

/// The thesis drops arrays with a larger share of gaps than this from gasch.
const MOST_GAPS: f64 = 0.1;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Set {
    Listeria,
    Gasch,
    Calcineurin,
    Hedenfalk,
}

impl Set {
    pub const ALL: [Self; 4] = [Self::Listeria, Self::Gasch, Self::Calcineurin, Self::Hedenfalk];
}

impl std::fmt::Display for Set {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&format!("{self:?}").to_lowercase())
    }
}

pub struct Data {
    /// What tables call it.
    pub label: String,
    /// The matrix as published.
    pub published: Matrix,
    /// Its samples that `complete` keeps, with their gaps.
    pub original: Matrix,
    /// The features without a gap.
    pub complete: Matrix,
    /// Names the values, so that stored results never serve other data.
    pub fingerprint: String,
}

impl Data {
    pub fn real(set: Set, folder: &Path) -> Result<Self> {
        let path = ["tsv", "tsv.gz"].iter().map(|end| folder.join(format!("{set}.{end}"))).find(|path| path.exists());
        let missing = || format!("{} has no {set}.tsv; `cargo xtask datasets` downloads it", folder.display());
        let published = read(&path.with_context(missing)?)?;
        let rows = Vec::from_iter(0..published.features());
        let observed = published.observed_by_sample();
        let keep =
            |&column: &usize| set != Set::Gasch || observed[column] as f64 >= (1.0 - MOST_GAPS) * rows.len() as f64;
        let original = published.select(&rows, &Vec::from_iter((0..published.samples()).filter(keep)));
        let complete = original
            .select_rows(&Vec::from_iter(rows.into_iter().filter(|&row| original.gaps().in_row(row).is_empty())));
        ensure!(complete.features() > 0, "{set} has no feature without a gap");
        Ok(Self::new(set.to_string(), published, original, complete))
    }

    pub fn fixture(set: Set) -> Result<Self> {
        let name = if set == Set::Listeria { "expression" } else { "small" };
        let [original, complete] =
            ["", ".truth"].map(|kind| read(&crate::paths::root().join(format!("fixtures/{name}{kind}.tsv"))));
        let original = original?;
        Ok(Self::new(format!("a fixture in place of {set}"), original.clone(), original, complete?))
    }

    fn new(label: String, published: Matrix, original: Matrix, complete: Matrix) -> Self {
        let values = original.values().iter().chain(complete.values());
        let fingerprint =
            crate::datasets::sha256(&Vec::from_iter(values.flat_map(|value| value.to_le_bytes())))[..12].to_owned();
        Self { label, published, original, complete, fingerprint }
    }

    /// The complete part with each sample scaled to run from 0 to 1, as in the LSR paper.
    pub fn unit_scaled(&self) -> Result<Matrix> {
        let matrix = &self.complete;
        let range = |column| {
            matrix.column(column).fold((f64::MAX, f64::MIN), |(low, high), value| (low.min(value), high.max(value)))
        };
        let ranges: Vec<(f64, f64)> = (0..matrix.samples()).map(range).collect();
        let scaled =
            matrix.values().iter().zip(ranges.iter().cycle()).map(|(value, (low, high))| (value - low) / (high - low));
        Ok(Matrix::new(matrix.features(), matrix.samples(), scaled.collect())?)
    }
}

fn read(path: &Path) -> Result<Matrix> {
    Ok(genefill_io::read(path, &genefill_io::ReadOptions::default())?.into_matrix())
}
