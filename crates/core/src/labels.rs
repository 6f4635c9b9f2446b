//! The names of rows and columns, and matching by them.

use std::collections::HashMap;

use crate::{Error, Matrix, Result};

/// The ids of a table's rows or of its columns.
#[derive(Debug, Clone, Copy)]
pub struct Labels<'a> {
    /// What messages call the table, such as its file's name.
    pub table: &'a str,
    /// "feature" or "sample".
    pub kind: &'static str,
    /// The ids, as typed.
    pub ids: &'a [String],
}

impl Labels<'_> {
    /// Where each of the `wanted` ids stands among these.
    ///
    /// Two equal lists match in order, even if ids repeat. Otherwise it is an error if a shared id
    /// repeats in either list, or if no id is shared.
    pub fn positions_of(&self, wanted: &Labels<'_>) -> Result<Vec<Option<usize>>> {
        if self.ids == wanted.ids {
            return Ok((0..self.ids.len()).map(Some).collect());
        }
        let tables = || [self.table.to_owned(), wanted.table.to_owned()];
        let mut unclaimed: HashMap<&str, Option<usize>> = HashMap::with_capacity(self.ids.len());
        for (position, id) in self.ids.iter().enumerate() {
            unclaimed.entry(id).and_modify(|known| *known = None).or_insert(Some(position));
        }
        // A position is claimed once, so an id that repeats on either side finds none.
        let claim = |id: &String| match unclaimed.get_mut(id.as_str()).map(Option::take) {
            Some(None) => Err(Error::RepeatedId { kind: self.kind, id: id.clone(), tables: tables() }),
            position => Ok(position.flatten()),
        };
        let positions: Vec<Option<usize>> = wanted.ids.iter().map(claim).collect::<Result<_>>()?;
        if positions.iter().all(Option::is_none) {
            let first = [self.ids, wanted.ids].map(|ids| ids.first().cloned().unwrap_or_default());
            return Err(Error::NoSharedId { kind: self.kind, first, tables: tables() });
        }
        Ok(positions)
    }
}

/// A matrix with the ids of its rows and columns.
#[derive(Debug, Clone, Copy)]
pub struct Labelled<'a> {
    matrix: &'a Matrix,
    features: Labels<'a>,
    samples: Labels<'a>,
}

impl<'a> Labelled<'a> {
    /// Labels `matrix`, which messages will call `name`.
    pub fn new(name: &'a str, matrix: &'a Matrix, features: &'a [String], samples: &'a [String]) -> Result<Self> {
        Error::check_count("feature ids", matrix.features(), features.len())?;
        Error::check_count("sample names", matrix.samples(), samples.len())?;
        let features = Labels { table: name, kind: "feature", ids: features };
        let samples = Labels { table: name, kind: "sample", ids: samples };
        Ok(Self { matrix, features, samples })
    }

    /// What messages call it.
    pub fn name(&self) -> &'a str {
        self.features.table
    }

    /// The values.
    pub fn matrix(&self) -> &'a Matrix {
        self.matrix
    }

    /// The ids of the rows.
    pub fn features(&self) -> Labels<'a> {
        self.features
    }

    /// The names of the columns.
    pub fn samples(&self) -> Labels<'a> {
        self.samples
    }

    /// These values in the rows and columns of `layout`, with gaps where an id is not here.
    pub fn arranged_as(&self, layout: &Labelled<'_>) -> Result<Matrix> {
        let columns = self.samples.positions_of(&layout.samples)?;
        let rows = self.features.positions_of(&layout.features)?;
        Ok(self.matrix.arranged(&rows, &columns))
    }
}
