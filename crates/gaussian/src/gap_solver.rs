//! The conditional covariance of one row's gaps under a [`Normal`].

use genefill_numerics::linalg::{self, Write, view, view_mut};
use genefill_numerics::simd::{add_scaled, dot};
use genefill_numerics::{SmallCholesky, grown};

use crate::censoring::MOST_JOINT_GAPS;
use crate::{GapCovariance, Normal};

/// With more than this many gaps for each observed cell, and this many in all, the observed side is the cheaper.
const GAPS_PER_OBSERVED_CELL: f64 = 1.3;
const FEWEST_GAPS_FOR_OBSERVED_SIDE: usize = 10;

/// The system that is factored.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Side {
    /// `P_mm`.
    Gaps,
    /// `Σ_oo = L Lᵀ`, with the border rows `B = Σ_mo L⁻ᵀ`, so that `P_mm⁻¹ = Σ_mm − B Bᵀ`.
    Observed,
    /// `C`, at low rank.
    Axes,
}

/// Multiplies by `P_mm⁻¹` for one set of gaps at a time.
///
/// A row that is mostly gaps has the smaller system in `P_mm⁻¹ = Σ_mm − Σ_mo Σ_oo⁻¹ Σ_om`.
/// At low rank `P_mm⁻¹ = D_m (I + V_m C⁻¹ V_mᵀ) D_m` with `C = Λ (Λ − I)⁻¹ − V_mᵀ V_m`, so the
/// system to factor has the size of the rank, however many gaps there are.
#[derive(Debug, Clone)]
pub struct GapSolver<'a> {
    normal: &'a Normal,
    gaps: &'a [u32],
    side: Side,
    system: SmallCholesky,
    loadings: Vec<f64>,
    products: Vec<f64>,
    scores: Vec<f64>,
}

impl<'a> GapSolver<'a> {
    /// A solver for no gaps yet.
    pub fn new(normal: &'a Normal) -> Self {
        Self {
            normal,
            gaps: &[],
            side: Side::Gaps,
            system: SmallCholesky::default(),
            loadings: Vec::new(),
            products: Vec::new(),
            scores: Vec::new(),
        }
    }

    /// Factors the system of the gaps in these columns.
    #[inline(always)]
    pub fn set_gaps(&mut self, gaps: &'a [u32]) {
        self.gaps = gaps;
        let observed = (self.normal.samples() - gaps.len()) as f64;
        let is_mostly_gaps =
            gaps.len() >= FEWEST_GAPS_FOR_OBSERVED_SIDE && gaps.len() as f64 > GAPS_PER_OBSERVED_CELL * observed;
        match self.normal.precision() {
            Some(_) if is_mostly_gaps => self.factor_observed(),
            Some(precision) => self.factor_gaps(precision),
            None => self.factor_axes(),
        }
    }

    #[inline(always)]
    fn factor_gaps(&mut self, precision: &[f64]) {
        self.side = Side::Gaps;
        let (samples, gaps) = (self.normal.samples(), self.gaps);
        self.system.factor(gaps.len(), |a, b| precision[gaps[a] as usize * samples + gaps[b] as usize]);
    }

    #[inline(always)]
    fn factor_observed(&mut self) {
        self.side = Side::Observed;
        let (samples, gaps, covariances) = (self.normal.samples(), self.gaps, self.normal.covariances());
        let mut gaps_ahead = gaps.iter().copied().peekable();
        let mut order: Vec<u32> = Vec::with_capacity(samples);
        order.extend((0..samples as u32).filter(|sample| gaps_ahead.next_if_eq(sample).is_none()));
        let observed = order.len();
        order.extend(gaps);
        let entry = |a: usize, b: usize| covariances[order[a] as usize * samples + order[b] as usize];
        self.system.factor_bordered(observed, gaps.len(), entry);
    }

    #[inline(always)]
    fn factor_axes(&mut self) {
        self.side = Side::Axes;
        if self.gaps.is_empty() {
            return;
        }
        let variances = self.normal.variances();
        let rank = variances.len();
        self.loadings.clear();
        self.gaps.iter().for_each(|&gap| self.loadings.extend_from_slice(self.normal.loadings(gap as usize)));
        let products = grown(&mut self.products, rank * rank);
        linalg::gram_lower(view_mut(products, rank), Write::Replace, view(&self.loadings, rank));
        let diagonal = |axis: usize| variances[axis] / (variances[axis] - 1.0);
        self.system.factor(rank, |a, b| if a == b { diagonal(a) } else { 0.0 } - products[a * rank + b]);
    }

    /// At full rank, the conditional covariance in storage that the caller may change.
    #[inline(always)]
    fn full_covariance(&mut self) -> &mut [f64] {
        if self.side == Side::Gaps {
            return self.system.covariance();
        }
        let (samples, gaps, covariances) = (self.normal.samples(), self.gaps, self.normal.covariances());
        let conditional = grown(&mut self.products, gaps.len() * gaps.len());
        for (row, &gap) in conditional.chunks_exact_mut(gaps.len()).zip(gaps) {
            let covariances = &covariances[gap as usize * samples..];
            row.iter_mut().zip(gaps).for_each(|(entry, &other)| *entry = covariances[other as usize]);
        }
        if gaps.len() < samples {
            let explained = view(self.system.borders(gaps.len()), samples - gaps.len());
            linalg::multiply(view_mut(conditional, gaps.len()), Write::Add, explained, explained.transpose(), -1.0);
        }
        conditional
    }

    /// [`Self::solve`] on the observed side, without the square of the gaps.
    #[inline(always)]
    fn solve_observed(&mut self, vector: &mut [f64]) {
        let (samples, covariances) = (self.normal.samples(), self.normal.covariances());
        let scratch = grown(&mut self.scores, 2 * samples - self.gaps.len());
        scratch.fill(0.0);
        let (by_sample, explained) = scratch.split_at_mut(samples);
        for (index, (&value, &gap)) in vector.iter().zip(self.gaps).enumerate() {
            by_sample[gap as usize] = value;
            add_scaled(explained, value, self.system.border(index));
        }
        for (index, (value, &gap)) in vector.iter_mut().zip(self.gaps).enumerate() {
            *value = dot(by_sample, &covariances[gap as usize * samples..]) - dot(explained, self.system.border(index));
        }
    }

    /// Multiplies a vector over the gaps by their conditional covariance.
    #[inline(always)]
    pub fn solve(&mut self, vector: &mut [f64]) {
        if self.side == Side::Gaps {
            return self.system.solve(vector);
        }
        if vector.is_empty() {
            return;
        }
        if self.side == Side::Observed {
            return self.solve_observed(vector);
        }
        let scores = grown(&mut self.scores, self.normal.variances().len());
        scores.fill(0.0);
        for (value, &gap) in vector.iter_mut().zip(self.gaps) {
            *value *= self.normal.scales()[gap as usize];
            add_scaled(scores, *value, self.normal.loadings(gap as usize));
        }
        self.system.solve(scores);
        for (value, &gap) in vector.iter_mut().zip(self.gaps) {
            *value = (*value + dot(scores, self.normal.loadings(gap as usize))) * self.normal.scales()[gap as usize];
        }
    }

    /// [`Self::solve`] for each row of `vectors`, by matrix products.
    #[inline(always)]
    pub fn solve_rows(&mut self, vectors: &[f64], out: &mut [f64]) {
        let (count, rank) = (self.gaps.len(), self.normal.variances().len());
        if self.normal.is_full_rank() {
            let covariance = self.full_covariance();
            return linalg::multiply(
                view_mut(out, count),
                Write::Replace,
                view(vectors, count),
                view(covariance, count),
                1.0,
            );
        }
        let scale = |rows: &mut [f64]| {
            for row in rows.chunks_exact_mut(count) {
                row.iter_mut().zip(self.gaps).for_each(|(value, &gap)| *value *= self.normal.scales()[gap as usize]);
            }
        };
        out.copy_from_slice(vectors);
        scale(out);
        if rank > 0 {
            let scores = grown(&mut self.scores, out.len() / count * rank);
            linalg::multiply(view_mut(scores, rank), Write::Replace, view(out, count), view(&self.loadings, rank), 1.0);
            scores.chunks_exact_mut(rank).for_each(|scores| self.system.solve(scores));
            linalg::multiply(
                view_mut(out, count),
                Write::Add,
                view(scores, rank),
                view(&self.loadings, rank).transpose(),
                1.0,
            );
        }
        scale(out);
    }

    /// The conditional covariance; at low rank, where that may be huge, its diagonal.
    #[inline(always)]
    pub fn covariance(&mut self) -> GapCovariance<'_> {
        if self.normal.is_full_rank() {
            return GapCovariance::Full { count: self.gaps.len(), entries: self.full_covariance() };
        }
        self.diagonal()
    }

    /// As much of [`Self::covariance`] as [`moment_match_probit`](crate::moment_match_probit) needs for
    /// the gaps' means and variances.
    #[inline(always)]
    pub fn covariance_to_censor(&mut self) -> GapCovariance<'_> {
        if self.gaps.len() > MOST_JOINT_GAPS { self.diagonal() } else { self.covariance() }
    }

    #[inline(always)]
    fn diagonal(&mut self) -> GapCovariance<'_> {
        let mut diagonal = std::mem::take(&mut self.products);
        self.variances(grown(&mut diagonal, self.gaps.len()));
        self.products = diagonal;
        GapCovariance::Diagonal(&mut self.products[..self.gaps.len()])
    }

    /// Writes a draw from the gaps' errors, given a source of standard normal values.
    pub fn draw(&mut self, mut standard: impl FnMut() -> f64, out: &mut [f64]) {
        out.fill_with(&mut standard);
        if let Some(precision) = self.normal.precision() {
            if self.side == Side::Observed {
                self.factor_gaps(precision);
            }
            return self.system.backward(out);
        }
        let scores = grown(&mut self.scores, self.normal.variances().len());
        scores.fill_with(standard);
        self.system.backward(scores);
        for (value, &gap) in out.iter_mut().zip(self.gaps) {
            *value = (*value + dot(scores, self.normal.loadings(gap as usize))) * self.normal.scales()[gap as usize];
        }
    }

    /// Writes the conditional variances. At low rank, the correlations between the axes' errors
    /// are left out, which saves a product for every gap and changes the result little.
    #[inline(always)]
    pub fn variances(&mut self, out: &mut [f64]) {
        if self.side == Side::Gaps {
            return self.system.variances(out);
        }
        if self.side == Side::Observed {
            for (index, (variance, &gap)) in out.iter_mut().zip(self.gaps).enumerate() {
                let explained = self.system.border(index);
                *variance =
                    self.normal.covariances()[gap as usize * (self.normal.samples() + 1)] - dot(explained, explained);
            }
            return;
        }
        for (variance, &gap) in out.iter_mut().zip(self.gaps) {
            let along_axes = self.normal.loadings(gap as usize).iter().zip(self.system.inverse_pivots());
            let shared: f64 = along_axes.map(|(loading, pivot)| (loading * pivot).powi(2)).sum();
            *variance = (1.0 + shared) * self.normal.scales()[gap as usize].powi(2);
        }
    }
}
