//! The leading principal components of a matrix that changes a little in each round.

use genefill_core::{Context, Error, Result};
use genefill_numerics::linalg::{self, Mat, MatRef};
use genefill_numerics::simd;
use rand::RngExt;

use crate::filled::{Filled, SAMPLES_PER_AXIS};

/// Subspace iteration follows at least this many axes beyond those wanted, to converge faster.
const FEWEST_SPARE_AXES: usize = 8;
/// An axis is good enough when its residual is this share of its eigenvalue.
const TOLERANCE: f64 = 0.01;
/// Axes in flat noise never meet the tolerance and need not; later rounds go on from them.
const MOST_STEPS: [usize; 2] = [10, 2];
/// An eigenvalue under this share of the first is rounding.
const SMALLEST_SHARE: f64 = 1e-13;

/// Principal components of the matrix with each sample centred.
pub(crate) struct Components {
    /// Orthonormal columns, one entry for each sample. A matrix of low rank has fewer than wanted.
    pub(crate) axes: Mat<f64>,
    /// The sum of squares along each axis, descending.
    pub(crate) squares: Vec<f64>,
    /// The sum of squares in all directions.
    pub(crate) total: f64,
}

impl Components {
    /// The sum of squares in all other directions.
    pub(crate) fn discarded(&self) -> f64 {
        (self.total - self.squares.iter().sum::<f64>()).max(0.0)
    }
}

/// Finds components, each time starting from the last ones.
pub(crate) struct Subspace {
    wanted: usize,
    /// The axes that subspace iteration follows; `None` where the full decomposition is cheaper.
    followed: Option<Mat<f64>>,
    warm: bool,
}

impl Subspace {
    pub(crate) fn new(samples: usize, wanted: usize, context: &Context) -> Self {
        let size = wanted + FEWEST_SPARE_AXES.max(wanted / 4);
        let mut random = context.random("subspace");
        let start = || orthonormal(Mat::from_fn(samples, size, |_, _| random.random::<f64>() - 0.5));
        Self { wanted, followed: (samples > SAMPLES_PER_AXIS * size).then(start), warm: false }
    }

    pub(crate) fn components(&mut self, filled: &Filled<'_>, context: &Context) -> Result<Components> {
        let (means, features) = (filled.means(), filled.matrix.features() as f64);
        let (axes, mut squares) = match self.followed.take() {
            Some(followed) => self.iterate(followed, filled, &means, context)?,
            None => decompose(filled.cross_products(&means).as_ref())?,
        };
        let floor = SMALLEST_SHARE * filled.squares();
        squares.truncate(squares.iter().take(self.wanted).take_while(|&&square| square > floor).count());
        let total = (filled.squares() - features * simd::dot(&means, &means)).max(0.0);
        Ok(Components { axes: axes.subcols(0, squares.len()).to_owned(), squares, total })
    }

    /// Subspace iteration with a Rayleigh–Ritz step.
    fn iterate(
        &mut self,
        mut axes: Mat<f64>,
        filled: &Filled<'_>,
        means: &[f64],
        context: &Context,
    ) -> Result<(Mat<f64>, Vec<f64>)> {
        let mut squares = Vec::new();
        for _ in 0..MOST_STEPS[usize::from(self.warm)] {
            context.check()?;
            let images = filled.cross_products_times(means, axes.as_ref());
            let rotation;
            (rotation, squares) = decompose(linalg::product(axes.transpose(), images.as_ref()).as_ref())?;
            let [rotated, mut images] =
                [&axes, &images].map(|block| linalg::product(block.as_ref(), rotation.as_ref()));
            let settled = (0..self.wanted).all(|axis| {
                let image = images.col_as_slice(axis);
                simd::dot(image, image) <= (1.0 + TOLERANCE * TOLERANCE) * squares[axis].powi(2)
            });
            // The shift keeps the axes independent where the matrix has a lower rank than they span.
            let shift = (1e-10 * squares[0]).max(1e-100);
            for axis in 0..axes.ncols() {
                simd::add_scaled(images.col_as_slice_mut(axis), shift, rotated.col_as_slice(axis));
            }
            axes = orthonormal(images);
            if settled {
                break;
            }
        }
        (self.followed, self.warm) = (Some(axes.clone()), true);
        Ok((axes, squares))
    }
}

fn decompose(symmetric: MatRef<'_, f64>) -> Result<(Mat<f64>, Vec<f64>)> {
    let failure = Error::Numerical { step: "the principal components" };
    linalg::symmetric_eigen(symmetric).map(|eigen| (eigen.vectors, eigen.values)).ok_or(failure)
}

/// Gram–Schmidt, twice over, which is enough for full precision.
fn orthonormal(mut columns: Mat<f64>) -> Mat<f64> {
    simd::vectorized(
        #[inline(always)]
        || {
            for index in 0..columns.ncols() {
                let mut column = columns.col_as_slice(index).to_vec();
                for earlier in (0..index).chain(0..index).map(|earlier| columns.col_as_slice(earlier)) {
                    let overlap = simd::dot(&column, earlier);
                    simd::add_scaled(&mut column, -overlap, earlier);
                }
                let shrink = simd::dot(&column, &column).sqrt().recip();
                columns.col_as_slice_mut(index).iter_mut().zip(column).for_each(|(out, value)| *out = value * shrink);
            }
        },
    );
    columns
}

#[cfg(test)]
mod tests {
    use genefill_simulation::Simulation;

    use super::*;
    use crate::filled::Standard;

    #[test]
    fn iteration_finds_the_components_of_the_full_decomposition() {
        let (hidden, context) = (Simulation::new(150, 90, 3).with_gaps(0.1).unwrap(), Context::default());
        let matrix = hidden.matrix();
        let filled = Filled::starting_from(matrix, &Standard::of(matrix), matrix.row_mean_estimates());
        let [iterated, full] =
            [4, 89].map(|wanted| Subspace::new(90, wanted, &context).components(&filled, &context).unwrap());
        for axis in 0..4 {
            assert!((iterated.squares[axis] / full.squares[axis] - 1.0).abs() < 1e-3);
            assert!(simd::dot(iterated.axes.col_as_slice(axis), full.axes.col_as_slice(axis)).abs() > 0.9999);
        }
        assert!((full.squares.iter().sum::<f64>() / full.total - 1.0).abs() < 1e-3);
    }
}
