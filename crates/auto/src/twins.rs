//! Rows or columns that are copies of each other, gaps included.
//!
//! A cell that is hidden in one copy alone is given away by the other, as a real gap never is.

use std::collections::HashMap;

use genefill_core::{Matrix, Moments};

use crate::constants::{FEWEST_VALUES_FOR_A_TWIN, TWIN_TOLERANCE};

/// How many of the rows before it, in the order of their keys, a row is compared with.
const WINDOW: usize = 8;

/// The sets of copies among the rows and among the columns of a matrix.
pub(crate) struct Twins {
    rows: Vec<Vec<usize>>,
    columns: Vec<Vec<usize>>,
}

impl Twins {
    pub(crate) fn of(matrix: &Matrix) -> Self {
        let (rows, columns) = rayon::join(|| copies(matrix), || copies(&matrix.transposed()));
        Self { rows, columns }
    }

    /// These cells, each in all copies of its row and of its column; about as many as before.
    pub(crate) fn mirrored(&self, cells: Vec<(usize, usize)>) -> Vec<(usize, usize)> {
        let by_rows = mirror(&self.rows, cells);
        let swapped = |cells: Vec<(usize, usize)>| cells.into_iter().map(|(a, b)| (b, a)).collect();
        swapped(mirror(&self.columns, swapped(by_rows)))
    }
}

/// Gives all rows of each set the cells of its first.
fn mirror(sets: &[Vec<usize>], cells: Vec<(usize, usize)>) -> Vec<(usize, usize)> {
    let set_of: HashMap<usize, &[usize]> =
        sets.iter().flat_map(|set| set.iter().map(move |&row| (row, &set[..]))).collect();
    let mut mirrored = Vec::new();
    for (row, column) in cells {
        match set_of.get(&row) {
            None => mirrored.push((row, column)),
            Some(set) if set[0] == row => mirrored.extend(set.iter().map(|&twin| (twin, column))),
            Some(_) => {}
        }
    }
    mirrored
}

/// The sets of rows that have the same gaps and, but for their levels, the same values. There are
/// none unless some set has gaps: copies that fill each other's gaps should be trusted.
fn copies(matrix: &Matrix) -> Vec<Vec<usize>> {
    let moments: Vec<Moments> = matrix.rows().map(Moments::of).collect();
    let mut keyed: Vec<(f64, usize)> = (0..matrix.features())
        .filter(|&row| moments[row].count >= FEWEST_VALUES_FOR_A_TWIN && moments[row].sd > 0.0)
        .map(|row| (moments[row].sd, row))
        .collect();
    let gaps = |row: usize| matrix.gaps().in_row(row);
    keyed.sort_unstable_by(|a, b| gaps(a.1).cmp(gaps(b.1)).then(a.0.total_cmp(&b.0)).then(a.1.cmp(&b.1)));
    let are_copies = |a: usize, b: usize| {
        let offset = moments[a].mean - moments[b].mean;
        let differs = |(first, second): (&f64, &f64)| (first - second - offset).abs() > TWIN_TOLERANCE * moments[a].sd;
        (moments[a].sd - moments[b].sd).abs() < TWIN_TOLERANCE * moments[a].sd
            && gaps(a) == gaps(b)
            && !matrix.row(a).iter().zip(matrix.row(b)).any(differs)
    };
    let mut sets: Vec<Vec<usize>> = Vec::new();
    for (_, row) in keyed {
        match sets.iter_mut().rev().take(WINDOW).find(|set| are_copies(set[0], row)) {
            Some(set) => set.push(row),
            None => sets.push(vec![row]),
        }
    }
    sets.retain(|set| set.len() > 1);
    if sets.iter().all(|set| gaps(set[0]).is_empty()) { Vec::new() } else { sets }
}
