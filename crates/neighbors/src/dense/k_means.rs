//! A rough clustering of complete points.

use genefill_core::Random;
use rand::RngExt;
use rayon::prelude::*;

use super::{Nearness, Points, Scratch, length};

/// The points that a thread assigns at a time.
const POINTS_PER_TASK: usize = 1024;

/// Points divided among centres.
#[derive(Debug, Clone)]
pub struct Partition {
    /// The centres.
    pub centres: Points,
    /// Each point's nearest centre.
    pub labels: Vec<u32>,
}

impl Partition {
    /// Takes `steps` of k-means (Lloyd 1982), at least one, from `count` random points. There must
    /// be a point, a dimension and a centre.
    pub fn of(
        points: &[f32],
        dimensions: usize,
        nearness: Nearness,
        count: usize,
        steps: usize,
        random: &mut Random,
    ) -> Self {
        let random_point = |_| &points[random.random_range(0..points.len() / dimensions) * dimensions..][..dimensions];
        let mut centres: Vec<f32> = (0..count).flat_map(random_point).copied().collect();
        let mut partition = Self::around(Points::new(&centres, dimensions, nearness), points);
        for _ in 1..steps {
            centres = partition.means(points, &centres);
            partition = Self::around(Points::new(&centres, dimensions, nearness), points);
        }
        partition
    }

    /// Gives each of the `points` to the nearest of these `centres`, of which there must be one.
    pub fn around(centres: Points, points: &[f32]) -> Self {
        let mut labels = vec![0; points.len() / centres.dimensions];
        let tasks = points.par_chunks(POINTS_PER_TASK * centres.dimensions).zip(labels.par_chunks_mut(POINTS_PER_TASK));
        tasks.for_each_init(Scratch::default, |scratch, (points, labels)| {
            centres.search_plainly(points, 1, scratch, &mut |point, found| labels[point] = found[0].index as u32);
        });
        Self { centres, labels }
    }

    /// Each cluster's mean. By angle its points count at length 1, and turned over where they run
    /// against the `previous` centre.
    fn means(&self, points: &[f32], previous: &[f32]) -> Vec<f32> {
        let dimensions = self.centres.dimensions;
        let mut sizes = vec![0.0f32; previous.len() / dimensions];
        let mut sums = vec![0.0; previous.len()];
        for (point, &label) in points.chunks_exact(dimensions).zip(&self.labels) {
            let first = label as usize * dimensions;
            let factor = match self.centres.nearness {
                Nearness::Distance => 1.0,
                Nearness::Angle => {
                    point.iter().zip(&previous[first..]).map(|(a, b)| a * b).sum::<f32>().signum() / length(point)
                }
            };
            sizes[label as usize] += 1.0;
            sums[first..].iter_mut().zip(point).for_each(|(sum, value)| *sum += factor * value);
        }
        for (sums, size) in sums.chunks_exact_mut(dimensions).zip(sizes) {
            sums.iter_mut().for_each(|sum| *sum /= size.max(1.0));
        }
        sums
    }
}
