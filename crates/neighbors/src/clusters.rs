//! Groups of similar features, so that a target need only meet the groups nearest to it.

use genefill_core::{Context, Result};
use rayon::prelude::*;

use crate::lowest::Lowest;
use crate::metric::Metric;
use crate::panel::{self, Encoding, Panel, Table, WIDTH};
use crate::screen::Screen;
use crate::shared::SharedMoments;

const TRAINING_ROWS_PER_CLUSTER: usize = 40;
const ROUNDS: usize = 4;
const BLOCK: usize = 32;

/// Smaller clusters would leave too many lanes of their panels unused.
const SMALLEST_MEAN_SIZE: f64 = 128.0;

/// The centres that k-means found, under the metric of the search.
pub(crate) struct Clusters {
    encoding: Encoding,
    centres: [Vec<Panel>; 1],
    count: usize,
}

impl Clusters {
    /// Fits the centres to a seeded sample of the rows.
    pub(crate) fn fit(table: Table<'_>, encoding: Encoding, context: &Context) -> Result<Self> {
        let features = table.features();
        let mean_size = (0.5 * (features as f64).sqrt()).max(SMALLEST_MEAN_SIZE);
        let count = (features as f64 / mean_size).ceil() as usize;
        let training = features.min(count * TRAINING_ROWS_PER_CLUSTER);
        let rows = rand::seq::index::sample(&mut context.random("clusters"), features, training).into_vec();
        let mut centres: Vec<f64> = rows[..count].iter().flat_map(|&row| table.row(row)).copied().collect();
        for round in 1..=ROUNDS {
            let clusters = Self::around(&centres, table.samples, encoding);
            let members = group(&rows, &clusters.homes(table, &rows, context)?, clusters.count);
            let wanted_size = (round < ROUNDS).then_some(training / count);
            let moved = |(centre, members): (&[f64], &Vec<u32>)| {
                let parts = parts(members, wanted_size);
                Vec::from_iter(parts.flat_map(|part| recentred(centre, part, table, encoding)))
            };
            centres = centres.par_chunks(table.samples).zip(&members).flat_map_iter(moved).collect();
        }
        Ok(Self::around(&centres, table.samples, encoding))
    }

    fn around(values: &[f64], samples: usize, encoding: Encoding) -> Self {
        let table = Table { values, samples };
        let mut centres = Vec::new();
        panel::append(&mut centres, &(0..table.features() as u32).collect::<Vec<_>>(), table, encoding);
        Self { encoding, centres: [centres], count: table.features() }
    }

    pub(crate) fn count(&self) -> usize {
        self.count
    }

    /// The nearest cluster of each of these rows.
    pub(crate) fn homes(&self, table: Table<'_>, rows: &[usize], context: &Context) -> Result<Vec<u32>> {
        let mut homes = vec![0; rows.len()];
        let scratch = || (Screen::new(self.encoding, table.samples), Lowest::default(), Vec::new());
        let blocks = homes.par_chunks_mut(BLOCK).zip(rows.par_chunks(BLOCK));
        blocks.try_for_each_init(scratch, |(screen, lowest, nearest), (homes, rows)| {
            screen.load(rows.iter().map(|&row| table.row(row)));
            self.nearest(screen, rows.len(), 1, lowest, nearest);
            for ((home, nearest), row) in homes.iter_mut().zip(nearest).zip(rows) {
                *home = nearest.first().copied().unwrap_or((row % self.count) as u32);
            }
            context.check()
        })?;
        Ok(homes)
    }

    /// Lists the `count` nearest clusters of each of the screen's `targets`, in no order.
    pub(crate) fn nearest(
        &self,
        screen: &mut Screen,
        targets: usize,
        count: usize,
        lowest: &mut Lowest,
        nearest: &mut Vec<Vec<u32>>,
    ) {
        screen.score(&self.centres, |_| &[0]);
        nearest.resize(targets, Vec::new());
        for (target, nearest) in nearest.iter_mut().enumerate() {
            let scores = screen.scores(target);
            nearest.clear();
            nearest.extend(lowest.find(scores, count).1);
            if nearest.len() > count {
                nearest.select_nth_unstable_by_key(count, |&at| {
                    (scores[at as usize / WIDTH].0[at as usize % WIDTH].to_bits(), at)
                });
                nearest.truncate(count);
            }
        }
    }
}

/// The rows of each of `count` clusters.
pub(crate) fn group(rows: &[usize], homes: &[u32], count: usize) -> Vec<Vec<u32>> {
    let mut members = vec![Vec::new(); count];
    rows.iter().zip(homes).for_each(|(&row, &home)| members[home as usize].push(row as u32));
    members
}

/// Divides a cluster into parts of about the `wanted_size`, which leaves none of a small one.
///
/// A centre of many rows has less noise, and so is nearer to every row. Left alone, a few such
/// clusters would take most rows, and every search would have to go through them.
fn parts(members: &[u32], wanted_size: Option<usize>) -> impl Iterator<Item = &[u32]> {
    let count = wanted_size.map_or(1, |size| (members.len() + size / 2) / size);
    members.chunks(members.len().div_ceil(count.max(1)).max(1)).take(count)
}

/// A centre moved to the mean of its members. Under correlation they count standardised, and
/// turned over where they run against the centre.
fn recentred(centre: &[f64], members: &[u32], table: Table<'_>, encoding: Encoding) -> Vec<f64> {
    let mut sums = vec![(0.0, 0.0); centre.len()];
    for row in members.iter().map(|&row| table.row(row as usize)) {
        let Some(frame) = encoding.frame(row) else { continue };
        let sign = (encoding.metric == Metric::Correlation)
            .then(|| SharedMoments::of(row, centre).map_or(1.0, |moments| moments.products.signum()));
        for ((sum, count), &value) in sums.iter_mut().zip(row).filter(|(_, value)| !value.is_nan()) {
            *sum += sign.map_or(value, |sign| sign * frame.apply(value));
            *count += 1.0;
        }
    }
    if sums.iter().all(|&(_, count)| count == 0.0) {
        return centre.to_vec();
    }
    sums.into_iter().map(|(sum, count)| sum / count).collect()
}
