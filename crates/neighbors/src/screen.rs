//! Scores a block of targets against lists of donors, one cached panel at a time.

use std::ops::Range;

use pulp::{Simd, WithSimd};

use crate::kernel::{self, Kernel, Rounding, Run, Sums};
use crate::metric::Metric;
use crate::panel::{Encoding, Lanes, Panel};

/// This many samples of a panel stay in the first-level cache while the targets pass over them.
const LONGEST_RUN: usize = 44;

/// Twice the unit roundoff of single precision.
const EPSILON: f64 = f32::EPSILON as f64;

#[derive(Default)]
struct Target {
    /// For each run, its observed cells and then its gaps.
    cells: Vec<(u32, f32)>,
    /// For each run, where it starts in `cells` and where its gaps do.
    runs: Vec<(usize, usize)>,
    rounding: Rounding,
    largest: f32,
    comparable: bool,
    scores: Range<usize>,
}

/// A target's pass over a list, and where its scores go.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Visit {
    list: u32,
    target: usize,
    scores: usize,
}

/// A block of targets and their scores.
pub(crate) struct Screen {
    encoding: Encoding,
    run_length: usize,
    targets: Vec<Target>,
    loaded: usize,
    visits: Vec<Visit>,
    sums: Vec<Sums>,
    scores: Vec<Lanes>,
}

impl Screen {
    pub(crate) fn new(encoding: Encoding, samples: usize) -> Self {
        let run_length = samples.div_ceil(samples.div_ceil(LONGEST_RUN).max(1)).max(1);
        Self {
            encoding,
            run_length,
            targets: Vec::new(),
            loaded: 0,
            visits: Vec::new(),
            sums: Vec::new(),
            scores: Vec::new(),
        }
    }

    /// Takes these rows as the targets.
    pub(crate) fn load<'a>(&mut self, rows: impl ExactSizeIterator<Item = &'a [f64]>) {
        self.loaded = rows.len();
        self.targets.resize_with(self.loaded.max(self.targets.len()), Target::default);
        self.sums.resize(self.targets.len(), [Lanes::ZERO; 6]);
        for (target, row) in self.targets.iter_mut().zip(rows) {
            target.load(row, self.encoding, self.run_length);
        }
    }

    /// Scores each target against the lists that `probes` names for it.
    pub(crate) fn score<'a>(&mut self, lists: &[Vec<Panel>], probes: impl Fn(usize) -> &'a [u32]) {
        self.visits.clear();
        let mut end = 0;
        for (index, target) in self.targets[..self.loaded].iter_mut().enumerate() {
            let start = end;
            for &list in if target.comparable { probes(index) } else { &[] } {
                self.visits.push(Visit { list, target: index, scores: end });
                end += lists[list as usize].len();
            }
            target.scores = start..end;
        }
        self.visits.sort_unstable();
        self.scores.resize(end.max(self.scores.len()), Lanes::ZERO);
        pulp::Arch::new().dispatch(Sweep { screen: self, lists });
    }

    /// A target's scores, panel by panel in the order of its probes; none if it compares with nothing.
    pub(crate) fn scores(&self, target: usize) -> &[Lanes] {
        &self.scores[self.targets[target].scores.clone()]
    }

    /// The least true dissimilarity of any donor whose score is above `score`.
    pub(crate) fn floor(&self, target: usize, score: f32) -> f64 {
        let (target, score) = (&self.targets[target], f64::from(score));
        match self.encoding.metric {
            Metric::Distance => {
                // Rounding the inputs moves a difference by a share of the target's value and of itself.
                let slack = 2.0 * EPSILON * f64::from(target.largest) + f64::from(f32::MIN_POSITIVE).sqrt();
                let root = score.sqrt() * (1.0 - f64::from(target.rounding.relative)) - slack;
                (root.max(0.0) / self.encoding.common.factor).powi(2)
            }
            Metric::Correlation => (score - 8.0 * EPSILON).max(0.0),
        }
    }

    #[inline(always)]
    fn sweep<S: Simd, K: Kernel>(&mut self, simd: S, lists: &[Vec<Panel>]) {
        for visits in self.visits.chunk_by(|a, b| a.list == b.list) {
            for (offset, panel) in lists[visits[0].list as usize].iter().enumerate() {
                let runs = panel.columns.len().div_ceil(self.run_length);
                for (run, columns) in panel.columns.chunks(self.run_length).enumerate() {
                    for visit in visits {
                        let target = &self.targets[visit.target];
                        let sums = &mut self.sums[if runs == 1 { 0 } else { visit.target }];
                        let (start, gaps) = target.runs[run];
                        let (observed, gaps) = target.cells[start..][..columns.len()].split_at(gaps);
                        K::accumulate(simd, columns, Run { observed, gaps }, run == 0, sums);
                        if run + 1 == runs {
                            K::finish(sums, &panel.counts, target.rounding, &mut self.scores[visit.scores + offset]);
                        }
                    }
                }
            }
        }
    }
}

impl Target {
    fn load(&mut self, row: &[f64], encoding: Encoding, run_length: usize) {
        let frame = encoding.frame(row);
        self.comparable = frame.is_some();
        let Some(frame) = frame else { return };
        self.cells.resize(row.len(), (0, 0.0));
        self.runs.clear();
        self.largest = 0.0;
        let mut gaps = 0;
        for (values, cells) in row.chunks(run_length).zip(self.cells.chunks_mut(run_length)) {
            let (mut front, mut back) = (0, values.len());
            for (sample, &value) in values.iter().enumerate() {
                let (encoded, gap) = (frame.apply(value) as f32, value.is_nan());
                back -= usize::from(gap);
                cells[std::hint::select_unpredictable(gap, back, front)] = (sample as u32, encoded);
                front += usize::from(!gap);
                self.largest = self.largest.max(encoded.abs());
            }
            self.runs.push((self.runs.len() * run_length, front));
            gaps += values.len() - front;
        }
        // A sum is rounded once for each sample of a run, once for each run, and a few times around them.
        let roundings = run_length + self.runs.len() + 8;
        self.rounding = Rounding { relative: roundings as f32 * f32::EPSILON / 2.0, gaps: gaps as f32 };
    }
}

struct Sweep<'a> {
    screen: &'a mut Screen,
    lists: &'a [Vec<Panel>],
}

impl WithSimd for Sweep<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        match self.screen.encoding.metric {
            Metric::Distance => self.screen.sweep::<S, kernel::Distance>(simd, self.lists),
            Metric::Correlation => self.screen.sweep::<S, kernel::Correlation>(simd, self.lists),
        }
    }
}
