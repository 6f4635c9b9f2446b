//! Which groups share a feature's variance.

use genefill_numerics::simd::dot;
use genefill_numerics::stats::Moments;

use crate::Variance;
use crate::least_squares::{GroupFit, LeastSquares};
use crate::variance_prior::{SampleVariance, compute_log_variance_bias};

/// Groups share a variance unless theirs differ by more than this ratio over all features. Random
/// groups of three heterogeneous samples differ by 2 or so; technical and biological replicates by more than 4.
const MAX_VARIANCE_RATIO: f64 = 3.0;

/// The ratio must also be this many standard errors from 1, which matters on small panels.
const MIN_Z_SCORE: f64 = 3.3;

/// A partition of the groups.
#[derive(Debug, Clone)]
pub(crate) struct VarianceClasses {
    /// The groups of each class, from the lowest variance to the highest.
    pub(crate) members: Vec<Vec<usize>>,
    /// Each class's typical variance, in a common unit.
    scales: Vec<f64>,
    /// Each group's typical variance over its class's.
    relative_scales: Vec<f64>,
}

/// A group's mean log variance relative to the features' means over the groups.
#[derive(Debug, Clone, Copy)]
struct GroupScale {
    group: usize,
    log_scale: f64,
    standard_error: f64,
    /// Its residual degrees of freedom over all features.
    degrees_of_freedom: f64,
}

impl VarianceClasses {
    pub(crate) fn fit(variance: Variance, fits: &[LeastSquares], group_count: usize) -> Self {
        let mut scales =
            if variance == Variance::Pooled { Vec::new() } else { estimate_group_scales(fits, group_count) };
        scales.sort_by(|a, b| a.log_scale.total_cmp(&b.log_scale));
        let classes: Vec<&[GroupScale]> =
            if variance == Variance::ByGroup { scales.chunks(1).collect() } else { split_scales(&scales) };
        if scales.is_empty() {
            return Self {
                members: vec![(0..group_count).collect()],
                scales: vec![1.0],
                relative_scales: vec![1.0; group_count],
            };
        }
        let mut members: Vec<Vec<usize>> =
            classes.iter().map(|class| class.iter().map(|scale| scale.group).collect()).collect();
        // A group without replicates takes the highest variance, and so never that of technical replicates.
        let unreplicated = (0..group_count).filter(|&group| scales.iter().all(|scale| scale.group != group));
        members[classes.len() - 1].extend(unreplicated);
        members.iter_mut().for_each(|groups| groups.sort_unstable());
        let mut relative_scales = vec![1.0; group_count];
        let mut class_scales = Vec::new();
        for class in classes {
            let total_weight: f64 = class.iter().map(|scale| scale.degrees_of_freedom).sum();
            let mean =
                class.iter().map(|scale| scale.degrees_of_freedom * scale.log_scale.exp()).sum::<f64>() / total_weight;
            class.iter().for_each(|scale| relative_scales[scale.group] = scale.log_scale.exp() / mean);
            class_scales.push(mean);
        }
        Self { members, scales: class_scales, relative_scales }
    }

    /// The class of a group.
    pub(crate) fn find_class(&self, group: usize) -> usize {
        self.members.iter().position(|groups| groups.contains(&group)).unwrap_or(0)
    }

    /// The feature's variance for the contrast of `group` with the baseline, which lie in the two `classes`.
    ///
    /// Across two classes it is Welch's (1947) weighted mean of theirs, with Satterthwaite's (1946)
    /// degrees of freedom. The weights come from the typical variances, so they are not noisy.
    /// It is inflated where the two groups are noisier than their classes, and never deflated.
    pub(crate) fn combine_variances(&self, fit: &LeastSquares, group: usize, classes: [usize; 2]) -> SampleVariance {
        let pool = |class: usize| {
            let sum = |field: fn(&GroupFit) -> f64| {
                self.members[class].iter().map(|&group| field(&fit.groups[group])).sum::<f64>()
            };
            let degrees_of_freedom = sum(|group| group.degrees_of_freedom);
            (sum(|group| group.residual_squares) / degrees_of_freedom, degrees_of_freedom)
        };
        let inverse_counts = [0, group].map(|group| fit.groups[group].observed_count.max(1.0).recip());
        let relative_scales = [0, group].map(|group| self.relative_scales[group]);
        let contributions = [0, 1].map(|side| self.scales[classes[side]] * inverse_counts[side]);
        let inflation = (dot(&contributions, &relative_scales) / (contributions[0] + contributions[1])).max(1.0);
        if classes[0] == classes[1] {
            let (variance, degrees_of_freedom) = pool(classes[0]);
            let degrees_of_freedom = if self.members.len() == 1 { fit.degrees_of_freedom } else { degrees_of_freedom };
            return SampleVariance { variance, degrees_of_freedom, scale: inflation };
        }
        let (mut total_weight, mut weighted_variance, mut inverse_degrees) = (0.0, 0.0, 0.0);
        for (class, weight) in classes.into_iter().zip(contributions) {
            let (variance, degrees_of_freedom) = pool(class);
            if degrees_of_freedom > 0.0 {
                total_weight += weight;
                weighted_variance += weight * variance / self.scales[class];
                inverse_degrees += weight * weight / degrees_of_freedom;
            }
        }
        SampleVariance {
            variance: weighted_variance / total_weight,
            degrees_of_freedom: if total_weight > 0.0 { total_weight * total_weight / inverse_degrees } else { 0.0 },
            scale: inflation * (contributions[0] + contributions[1]) / (inverse_counts[0] + inverse_counts[1]),
        }
    }
}

/// The scales of the groups that have replicates.
fn estimate_group_scales(fits: &[LeastSquares], group_count: usize) -> Vec<GroupScale> {
    let mut deviations = vec![Vec::new(); group_count];
    let mut logs = Vec::new();
    for fit in fits {
        logs.clear();
        for (group, &GroupFit { residual_squares, degrees_of_freedom, .. }) in fit.groups.iter().enumerate() {
            if degrees_of_freedom > 0.0 && residual_squares > 0.0 {
                logs.push((
                    group,
                    (residual_squares / degrees_of_freedom).ln() - compute_log_variance_bias(degrees_of_freedom),
                ));
            }
        }
        if logs.len() > 1 {
            let mean = logs.iter().map(|log| log.1).sum::<f64>() / logs.len() as f64;
            logs.iter().for_each(|&(group, log)| deviations[group].push(log - mean));
        }
    }
    let summarize = |(group, deviations): (usize, &Vec<f64>)| {
        let Moments { count, mean, sd, .. } = Moments::of(deviations);
        let degrees_of_freedom = fits.iter().map(|fit| fit.groups[group].degrees_of_freedom).sum();
        (count > 1).then(|| GroupScale {
            group,
            degrees_of_freedom,
            log_scale: mean,
            standard_error: sd / ((count - 1) as f64).sqrt(),
        })
    };
    deviations.iter().enumerate().filter_map(summarize).collect()
}

/// Splits ascending `scales` at their widest interval, until the ends of each part do not clearly differ.
fn split_scales(scales: &[GroupScale]) -> Vec<&[GroupScale]> {
    let [first, .., last] = scales else { return vec![scales] };
    // The standard errors add, as the deviations of two groups from their mean are opposite.
    let min_difference = MAX_VARIANCE_RATIO.ln().max(MIN_Z_SCORE * (first.standard_error + last.standard_error));
    if last.log_scale - first.log_scale <= min_difference {
        return vec![scales];
    }
    let compute_interval = |index: &usize| scales[*index].log_scale - scales[index - 1].log_scale;
    let widest = (1..scales.len()).max_by(|a, b| compute_interval(a).total_cmp(&compute_interval(b))).unwrap_or(1);
    [split_scales(&scales[..widest]), split_scales(&scales[widest..])].concat()
}
