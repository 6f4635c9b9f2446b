//! A matrix laid out for vector instructions.

/// The rows that are stored, and computed, side by side.
pub(crate) const LANES: usize = 16;

/// One value for each row of a panel.
pub(crate) type Lanes = [f64; LANES];

/// One column of a panel, aligned so that no load straddles cache lines.
#[derive(Debug, Clone, Copy)]
#[repr(align(64))]
pub(crate) struct Strip(pub(crate) Lanes);

/// A matrix in panels of [`LANES`] rows, each stored column by column. Zeros pad the last panel.
#[derive(Debug, Clone, Default)]
pub(crate) struct Panels {
    columns: usize,
    strips: Vec<Strip>,
}

impl Panels {
    /// Becomes a matrix of zeros.
    pub(crate) fn reset(&mut self, rows: usize, columns: usize) {
        self.columns = columns;
        self.strips.clear();
        self.strips.resize(rows.div_ceil(LANES) * columns, Strip([0.0; LANES]));
    }

    /// Drops every column but these, which are ascending.
    pub(crate) fn keep_columns(&mut self, kept: &[usize]) {
        if kept.len() < self.columns {
            self.strips = self.iter().flat_map(|panel| kept.iter().map(|&column| panel[column])).collect();
            self.columns = kept.len();
        }
    }

    #[inline(always)]
    pub(crate) fn iter(&self) -> impl Iterator<Item = &[Strip]> {
        self.strips.chunks_exact(self.columns.max(1))
    }

    #[inline(always)]
    pub(crate) fn iter_mut(&mut self) -> impl Iterator<Item = &mut [Strip]> {
        self.strips.chunks_exact_mut(self.columns.max(1))
    }

    #[inline(always)]
    pub(crate) fn row(&self, row: usize) -> impl Iterator<Item = f64> {
        self.strips[row / LANES * self.columns..][..self.columns].iter().map(move |strip| strip.0[row % LANES])
    }

    #[inline(always)]
    pub(crate) fn set_row(&mut self, row: usize, values: impl Iterator<Item = f64>) {
        let panel = &mut self.strips[row / LANES * self.columns..][..self.columns];
        panel.iter_mut().zip(values).for_each(|(strip, value)| strip.0[row % LANES] = value);
    }

    /// Adds `factor` times one row to `target`.
    #[inline(always)]
    pub(crate) fn add_row_to(&self, target: &mut [f64], factor: f64, row: usize) {
        target.iter_mut().zip(self.row(row)).for_each(|(target, value)| *target += factor * value);
    }

    /// Writes the product with `weights` to `out`, which has room for the padding.
    #[inline(always)]
    pub(crate) fn times(&self, weights: &[f64], out: &mut [f64]) {
        for (panel, out) in self.iter().zip(out.as_chunks_mut().0) {
            *out = combine(panel, weights);
        }
    }
}

/// The weighted sum of a panel's columns.
#[inline(always)]
pub(crate) fn combine(panel: &[Strip], weights: &[f64]) -> Lanes {
    let mut sums = [0.0; LANES];
    for (strip, &weight) in panel.iter().zip(weights) {
        for (sum, value) in sums.iter_mut().zip(&strip.0) {
            *sum += weight * value;
        }
    }
    sums
}

/// Adds the products of `factors` with each column of a panel to that column's running sums.
#[inline(always)]
pub(crate) fn accumulate(sums: &mut [Strip], panel: &[Strip], factors: &Lanes) {
    for (sums, strip) in sums.iter_mut().zip(panel) {
        let (before, values) = (sums.0, strip.0);
        sums.0 = lanes(|lane| before[lane] + factors[lane] * values[lane]);
        keep_strips_apart();
    }
}

/// Subtracts the outer product of `factors` and `weights` from a panel.
#[inline(always)]
pub(crate) fn subtract_outer(panel: &mut [Strip], factors: &Lanes, weights: &[f64]) {
    for (strip, &weight) in panel.iter_mut().zip(weights) {
        let before = strip.0;
        strip.0 = lanes(|lane| before[lane] - weight * factors[lane]);
        keep_strips_apart();
    }
}

/// With AVX-512 the compiler would vectorise a loop across strips, by gathers and scatters, and not
/// along each. This costs nothing and rules that out.
#[inline(always)]
fn keep_strips_apart() {
    std::hint::black_box(());
}

/// The squared length of each row of a panel.
#[inline(always)]
pub(crate) fn squared_lengths(panel: &[Strip]) -> Lanes {
    let mut sums = [0.0; LANES];
    for strip in panel {
        for (sum, value) in sums.iter_mut().zip(&strip.0) {
            *sum += value * value;
        }
    }
    sums
}

/// Like `array::from_fn`, but certain to be inlined into vectorised code.
#[inline(always)]
pub(crate) fn lanes(value: impl Fn(usize) -> f64) -> Lanes {
    let mut values = [0.0; LANES];
    for (lane, slot) in values.iter_mut().enumerate() {
        *slot = value(lane);
    }
    values
}

/// The sum over the lanes.
#[inline(always)]
pub(crate) fn total(values: &Lanes) -> f64 {
    let quarter = |lane: usize| (values[lane] + values[lane + 4]) + (values[lane + 8] + values[lane + 12]);
    (quarter(0) + quarter(2)) + (quarter(1) + quarter(3))
}

/// Runs `kernel`, which must be `#[inline(always)]`, with the processor's widest instructions.
#[inline]
pub(crate) fn vectorized<T>(kernel: impl FnOnce() -> T) -> T {
    pulp::Arch::new().dispatch(kernel)
}

/// The Euclidean length.
#[inline(always)]
pub(crate) fn length(values: &[f64]) -> f64 {
    values.iter().map(|value| value * value).sum::<f64>().sqrt()
}
