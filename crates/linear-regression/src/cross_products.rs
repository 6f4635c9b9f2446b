//! Sums of products of samples over the features that one sample has.
//!
//! Each is the sum over all features less the sum over that sample's gaps, which are few.

use std::ops::Range;

use genefill_core::Matrix;
use genefill_numerics::linalg::{self, Mat, MatMut, MatRef, Write};
use genefill_numerics::simd::vectorized;

/// A sum of squares below this share of the one that it was subtracted from is rounding.
const CANCELLED: f64 = 1e-10;

/// Features are gathered for a product this many at a time.
const GATHERED: usize = 256;

/// The sums of this many samples fit in registers.
const TILE: usize = 16;

/// This many samples are multiplied and then correlated while they are in the cache.
const SPAN: usize = 16 * TILE;

/// A filled matrix less its column means.
pub(crate) struct Centred {
    values: Vec<f64>,
    features: usize,
    means: Vec<f64>,
    sums: Vec<f64>,
    squares: Vec<f64>,
    /// For each sample, the rows of its gaps, ascending.
    gaps: Vec<Vec<u32>>,
    /// The products of all pairs of samples, unless they would outgrow the matrix.
    gram: Option<Mat<f64>>,
}

/// A sample that is regressed on the others.
struct Response {
    /// The row and the starting fill of each of its gaps.
    at_gaps: Vec<(usize, f64)>,
    /// The number, mean and sum of squared deviations of its other cells.
    count: f64,
    mean: f64,
    spread: f64,
}

/// Neighbouring samples of every row, `stride` values apart.
#[derive(Clone, Copy)]
struct Columns<'a> {
    values: &'a [f64],
    stride: usize,
}

impl Columns<'_> {
    /// The sums, squares and products with a response of the first `N` samples, over that response's gaps.
    #[inline(always)]
    fn sums_over<const N: usize>(self, at_gaps: &[(usize, f64)]) -> [[f64; N]; 3] {
        let [mut sums, mut squares, mut products] = [[0.0; N]; 3];
        for &(row, response) in at_gaps {
            let values = &self.values[row * self.stride..][..N];
            for at in 0..N {
                sums[at] += values[at];
                squares[at] += values[at] * values[at];
                products[at] += values[at] * response;
            }
        }
        [sums, squares, products]
    }
}

/// The mean and the sum of squared deviations of `1 / share` cells with this `sum`, whose squares are
/// `all_squares` less `gap_squares`.
#[inline(always)]
fn mean_and_spread(sum: f64, gap_squares: f64, all_squares: f64, share: f64) -> (f64, f64) {
    let spread = all_squares - gap_squares - sum * sum * share;
    (sum * share, if spread > CANCELLED * all_squares { spread } else { f64::NAN })
}

impl Centred {
    pub(crate) fn new(matrix: &Matrix, start: &[f64]) -> Self {
        let filled = matrix.filled(start);
        let (features, samples, means) = (filled.features(), filled.samples(), filled.column_means());
        let mut values = filled.into_values();
        let (mut sums, mut squares) = (vec![0.0; samples], vec![0.0; samples]);
        for row in values.chunks_exact_mut(samples) {
            for (((value, mean), sum), square) in row.iter_mut().zip(&means).zip(&mut sums).zip(&mut squares) {
                *value -= mean;
                *sum += *value;
                *square += *value * *value;
            }
        }
        let mut gaps = vec![Vec::new(); samples];
        matrix.gaps().cells().for_each(|(row, sample)| gaps[sample].push(row as u32));
        let gram =
            (samples <= features).then(|| linalg::gram(MatRef::from_row_major_slice(&values, features, samples)));
        Self { values, features, means, sums, squares, gaps, gram }
    }

    #[inline(always)]
    pub(crate) fn row(&self, row: usize) -> &[f64] {
        &self.values[row * self.means.len()..][..self.means.len()]
    }

    /// What was subtracted from a sample.
    pub(crate) fn mean(&self, sample: usize) -> f64 {
        self.means[sample]
    }

    /// How many features have this sample.
    pub(crate) fn observed(&self, sample: usize) -> usize {
        self.features - self.gaps[sample].len()
    }

    /// For each of the `responses`, a column with every sample's r² over the features that have
    /// the response; NaN where either is constant on them.
    pub(crate) fn r_squared(&self, responses: Range<usize>) -> Mat<f64> {
        let samples = self.means.len();
        let mut table = Mat::zeros(samples, responses.len());
        let described: Vec<Response> = responses.clone().map(|sample| self.response(sample)).collect();
        let mut packed = Vec::new();
        for start in (0..samples).step_by(SPAN) {
            let end = samples.min(start + SPAN);
            self.write_products(start..end, responses.clone(), table.subrows_mut(start, end - start));
            let tiled = end / TILE * TILE;
            vectorized(
                #[inline(always)]
                || {
                    for first in (start..tiled).step_by(TILE) {
                        self.correlate::<TILE>(first, self.tile(first, &mut packed), &described, &mut table);
                    }
                    for sample in tiled..end {
                        self.correlate::<1>(sample, self.columns_from(sample), &described, &mut table);
                    }
                },
            );
        }
        table
    }

    /// The products of some `samples` with the `responses`, over all features.
    fn write_products(&self, samples: Range<usize>, responses: Range<usize>, mut out: MatMut<'_, f64>) {
        if let Some(gram) = &self.gram {
            return out.copy_from(gram.get(samples, responses));
        }
        let all = MatRef::from_row_major_slice(&self.values, self.features, self.means.len());
        linalg::multiply(out, Write::Replace, all.get(.., samples).transpose(), all.get(.., responses), 1.0);
    }

    fn response(&self, sample: usize) -> Response {
        let at_gaps: Vec<_> =
            self.gaps[sample].iter().map(|&row| (row as usize, self.row(row as usize)[sample])).collect();
        let [[sum], [square], _] = self.columns_from(sample).sums_over::<1>(&at_gaps);
        let count = self.observed(sample) as f64;
        let (mean, spread) = mean_and_spread(self.sums[sample] - sum, square, self.squares[sample], count.recip());
        Response { at_gaps, count, mean, spread }
    }

    #[inline(always)]
    fn columns_from(&self, first: usize) -> Columns<'_> {
        Columns { values: &self.values[first..], stride: self.means.len() }
    }

    /// [`TILE`] samples from `first`. In a wide matrix each row has its own page of memory, so they are copied together.
    #[inline(always)]
    fn tile<'a>(&'a self, first: usize, packed: &'a mut Vec<f64>) -> Columns<'a> {
        if self.gram.is_some() {
            return self.columns_from(first);
        }
        packed.clear();
        for row in 0..self.features {
            packed.extend_from_slice(&self.row(row)[first..][..TILE]);
        }
        Columns { values: packed, stride: TILE }
    }

    /// Turns the products of `N` samples from `first` into r², while their `columns` are in the cache.
    #[inline(always)]
    fn correlate<const N: usize>(
        &self,
        first: usize,
        columns: Columns<'_>,
        responses: &[Response],
        table: &mut Mat<f64>,
    ) {
        let all_sums: [f64; N] = std::array::from_fn(|at| self.sums[first + at]);
        let all_squares: [f64; N] = std::array::from_fn(|at| self.squares[first + at]);
        for (column, response) in responses.iter().enumerate() {
            let [sums, squares, products] = columns.sums_over::<N>(&response.at_gaps);
            let cells = &mut table.col_as_slice_mut(column)[first..][..N];
            let share = response.count.recip();
            for at in 0..N {
                let (mean, spread) = mean_and_spread(all_sums[at] - sums[at], squares[at], all_squares[at], share);
                let product = cells[at] - products[at] - mean * response.mean * response.count;
                cells[at] = product * product / (spread * response.spread);
            }
        }
    }

    /// The means and centred cross products of these samples over the features that have `response`.
    pub(crate) fn moments(&self, samples: &[usize], response: usize) -> (Vec<f64>, Mat<f64>) {
        let (size, gaps, count) = (samples.len(), &self.gaps[response], self.observed(response) as f64);
        let (sums, mut products) = match &self.gram {
            Some(gram) => {
                let (sums, products) = self.sum_over(samples, gaps);
                let sums = samples.iter().zip(sums).map(|(&sample, sum)| self.sums[sample] - sum).collect();
                (sums, Mat::from_fn(size, size, |a, b| gram[(samples[a], samples[b])] - products[(a, b)]))
            }
            None => self.sum_over(
                samples,
                &Vec::from_iter((0..self.features as u32).filter(|row| gaps.binary_search(row).is_err())),
            ),
        };
        for (a, b) in (0..size).flat_map(|a| (0..size).map(move |b| (a, b))) {
            products[(b, a)] -= sums[a] * sums[b] / count;
        }
        (sums.iter().map(|sum| sum / count).collect(), products)
    }

    fn sum_over(&self, samples: &[usize], rows: &[u32]) -> (Vec<f64>, Mat<f64>) {
        let (mut sums, mut products) = (vec![0.0; samples.len()], Mat::zeros(samples.len(), samples.len()));
        let mut gathered = Vec::new();
        for rows in rows.chunks(GATHERED) {
            gathered.clear();
            for row in rows.iter().map(|&row| self.row(row as usize)) {
                gathered.extend(samples.iter().map(|&sample| row[sample]));
            }
            gathered
                .chunks_exact(samples.len())
                .for_each(|row| genefill_numerics::simd::add_scaled(&mut sums, 1.0, row));
            linalg::gram_lower(
                products.as_mut(),
                Write::Add,
                MatRef::from_row_major_slice(&gathered, rows.len(), samples.len()),
            );
        }
        linalg::mirror_lower(products.as_mut());
        (sums, products)
    }
}
