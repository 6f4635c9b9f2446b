//! The steps of a small Cholesky factorisation, several columns at a time.
//!
//! Column by column, each entry would be loaded for one multiplication. Here it serves a whole
//! strip, and their sums are independent of each other.

use std::ops::Range;

use crate::{Real, grown};

/// Strips of four columns that meet two rows at a time. In lanes, their sums fill half of the vector registers.
pub(crate) const NARROW: usize = 4;

/// Strips of eight columns that meet four rows at a time: the same, in plain numbers.
pub(crate) const WIDE: usize = 8;

/// Up to `WIDTH` rows of a triangular matrix, laid out column by column, to meet `ROWS` others at a time.
pub(crate) struct Strip<'a, T, const WIDTH: usize, const ROWS: usize> {
    columns: &'a [[T; WIDTH]],
}

impl<'a, T: Real, const WIDTH: usize, const ROWS: usize> Strip<'a, T, WIDTH, ROWS> {
    /// Takes these `columns` of its `own` rows, which have `size` entries each.
    #[inline(always)]
    pub(crate) fn pack(storage: &'a mut Vec<T>, own: &[T], size: usize, columns: Range<usize>) -> Self {
        let packed = grown(storage, columns.len() * WIDTH).as_chunks_mut::<WIDTH>().0;
        let rows = rows_from::<T, WIDTH>(own, size, 0, columns);
        for (column, packed) in packed.iter_mut().enumerate() {
            for place in 0..WIDTH {
                packed[place] = rows[place][column];
            }
        }
        Self { columns: packed }
    }

    /// The dot products of some `rows` with each of its own, without the first `skipped` columns.
    #[inline(always)]
    pub(crate) fn products(&self, mut rows: [&[T]; ROWS], skipped: usize) -> [[T; WIDTH]; ROWS] {
        let columns = &self.columns[skipped..];
        for row in &mut rows {
            *row = &row[skipped..][..columns.len()];
        }
        let mut sums = [[T::default(); WIDTH]; ROWS];
        for (column, packed) in columns.iter().enumerate() {
            for row in 0..ROWS {
                for place in 0..WIDTH {
                    sums[row][place] += rows[row][column] * packed[place];
                }
            }
        }
        sums
    }

    /// Finishes its `own` rows, which are factored before the column `first`. Each diagonal entry
    /// becomes its inverse.
    #[inline(always)]
    pub(crate) fn factor(&self, own: &mut [T], size: usize, first: usize) {
        let mut sums = [[T::default(); WIDTH]; WIDTH];
        for packed in self.columns {
            for place in 0..WIDTH {
                // Only the lower triangle is needed, but a whole row of plain numbers is one vector.
                for other in 0..if WIDTH == WIDE { WIDTH } else { place + 1 } {
                    sums[place][other] += packed[place] * packed[other];
                }
            }
        }
        // The loops have fixed lengths, so they unroll and the block stays in registers.
        let width = WIDTH.min(size - first);
        for column in 0..WIDTH {
            if column == width {
                break;
            }
            let diagonal = &mut own[column * size + first + column];
            *diagonal = (*diagonal - sums[column][column]).inverse_root(*diagonal);
            let inverse_pivot = *diagonal;
            let mut solved = [T::default(); WIDTH];
            for place in 0..WIDTH {
                if place > column && place < width {
                    let entry = &mut own[place * size + first + column];
                    *entry = (*entry - sums[place][column]) * inverse_pivot;
                    solved[place] = *entry;
                    for other in 0..WIDTH {
                        if other > column && other <= place {
                            sums[place][other] += solved[place] * solved[other];
                        }
                    }
                }
            }
        }
    }

    /// Substitutes forward through the strip's columns, from `first`, in each of `rows`. Those from
    /// `index` on are 0 in their first `zeros(index)` columns.
    #[inline(always)]
    pub(crate) fn eliminate(
        &self,
        own: &[T],
        rows: &mut [T],
        size: usize,
        first: usize,
        zeros: impl Fn(usize) -> usize,
    ) {
        let width = WIDTH.min(size - first);
        let mut block = [[T::default(); WIDTH]; WIDTH];
        for place in 0..WIDTH {
            for other in 0..=place {
                if place < width {
                    block[place][other] = own[place * size + first + other];
                }
            }
        }
        let inverse = (WIDTH == WIDE && width == WIDE).then(
            #[inline(always)]
            || transposed_inverse(&block),
        );
        for (index, group) in rows.chunks_mut(ROWS * size).enumerate() {
            let sums = self.products(rows_from(group, size, 0, 0..first), zeros(ROWS * index));
            for (offset, sums) in sums.iter().enumerate() {
                let Some(entries) = group.get_mut(offset * size + first..offset * size + first + width) else { break };
                match (&inverse, entries.first_chunk_mut()) {
                    (Some(inverse), Some(entries)) => multiply(inverse, sums, entries),
                    _ => substitute(&block, sums, entries),
                }
            }
        }
    }
}

/// These `columns` of `N` rows of `size` entries, from `first`. The last row stands in for those past the end.
#[inline(always)]
pub(crate) fn rows_from<T, const N: usize>(rows: &[T], size: usize, first: usize, columns: Range<usize>) -> [&[T]; N] {
    let mut picked = [&rows[..0]; N];
    for (offset, row) in picked.iter_mut().enumerate() {
        let start = ((first + offset) * size).min(rows.len() - size);
        *row = &rows[start + columns.start..][..columns.len()];
    }
    picked
}

/// Solves the triangular `block` for the first `entries` of a row, less their `sums`.
#[inline(always)]
fn substitute<T: Real, const WIDTH: usize>(block: &[[T; WIDTH]; WIDTH], sums: &[T; WIDTH], entries: &mut [T]) {
    let mut solved = [T::default(); WIDTH];
    for place in 0..WIDTH {
        let Some(entry) = entries.get_mut(place) else { break };
        let mut rest = *entry - sums[place];
        for earlier in 0..place {
            rest = rest - solved[earlier] * block[place][earlier];
        }
        solved[place] = rest * block[place][place];
        *entry = solved[place];
    }
}

/// Row `j` is the solution for the `j`-th unit vector.
#[inline(always)]
fn transposed_inverse<T: Real, const WIDTH: usize>(block: &[[T; WIDTH]; WIDTH]) -> [[T; WIDTH]; WIDTH] {
    let mut inverse = [[T::default(); WIDTH]; WIDTH];
    for (place, row) in inverse.iter_mut().enumerate() {
        row[place] = T::splat(1.0);
        substitute(block, &[T::default(); WIDTH], row);
    }
    inverse
}

/// [`substitute`] by the block's `inverse`: no step waits for the one before, so a row of plain numbers fills a vector.
#[inline(always)]
fn multiply<T: Real, const WIDTH: usize>(inverse: &[[T; WIDTH]; WIDTH], sums: &[T; WIDTH], entries: &mut [T; WIDTH]) {
    let mut solved = [T::default(); WIDTH];
    for other in 0..WIDTH {
        let rest = entries[other] - sums[other];
        for place in 0..WIDTH {
            solved[place] += rest * inverse[other][place];
        }
    }
    *entries = solved;
}
