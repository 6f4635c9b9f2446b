//! A feature's missingness pattern in two groups, weighted so that batches and covariates cannot explain it.

use genefill_numerics::simd::{add_scaled, dot};

use crate::design::Design;
use crate::evidence::Evidence;
use crate::study::Study;

/// Weights, and relative norms of covariates, under this are rounding errors.
const TOLERANCE: f64 = 1e-6;

/// A group's units fall into at most this many classes by their numbers of values. The units of a class
/// share their depth and random loss, so that the cost of a feature hardly grows with large groups.
const MAX_CLASS_COUNT: usize = 32;

/// A unit of the contrast.
#[derive(Debug, Clone, Copy)]
struct Unit {
    /// Its index in the design.
    index: usize,
    /// 0 for the baseline, and 1 for the other group.
    side: usize,
    weight: f64,
    class: usize,
}

/// Units of one group that detect features alike. In a small group, each is a class of its own.
#[derive(Debug, Clone, Copy)]
pub(super) struct UnitClass {
    pub(super) side: usize,
    /// The sum of its units' weights.
    pub(super) weight: f64,
}

/// The observed, or the missing, units of one class.
#[derive(Debug, Clone, Copy)]
pub(super) struct Cell {
    pub(super) class: usize,
    pub(super) weight: f64,
    pub(super) is_observed: bool,
}

/// One group's part of a pattern.
#[derive(Debug, Clone)]
pub(super) struct GroupPattern {
    pub(super) cells: Vec<Cell>,
    /// The sum of the weights: Kish's (1965) effective sample size.
    pub(super) size: f64,
    /// That of the observed cells.
    pub(super) observed_count: f64,
    /// The mean of the observed values, times the direction of the missingness.
    pub(super) mean: f64,
    /// Whether it has one value beside missing ones.
    pub(super) has_sporadic_value: bool,
}

/// Which units of the baseline and of the other group detect a feature.
#[derive(Debug, Clone)]
pub(crate) struct Pattern {
    pub(super) groups: [GroupPattern; 2],
    /// The index of the group with the higher detection rate, or at equal rates the lower mean.
    pub(super) anchor: usize,
    /// The feature's detection rate in the study's other groups that have a value; 0 if there is none.
    pub(super) outside_rate: f64,
}

impl Pattern {
    pub(crate) fn is_complete(&self) -> bool {
        self.groups.iter().flat_map(|group| &group.cells).all(|cell| cell.is_observed)
    }

    /// Whether a group has one value beside missing ones.
    pub(crate) fn has_sporadic_value(&self) -> bool {
        self.groups.iter().any(|group| group.has_sporadic_value)
    }

    pub(super) fn anchor_mean(&self) -> f64 {
        self.groups[self.anchor].mean
    }

    pub(super) fn detection_rate(&self) -> f64 {
        (self.groups[0].observed_count + self.groups[1].observed_count) / (self.groups[0].size + self.groups[1].size)
    }
}

/// Reads the patterns of one contrast.
#[derive(Debug, Clone)]
pub(crate) struct PatternReader {
    /// The units of the two groups that have a weight.
    units: Vec<Unit>,
    pub(super) classes: Vec<UnitClass>,
    /// For each batch or category, its samples, and the indices in `units` of those that lie within it.
    strata: Vec<(Vec<usize>, Vec<usize>)>,
    pub(super) direction: f64,
}

impl PatternReader {
    /// The reader for the contrast of `group` with the baseline; `None` if batches and covariates determine the groups.
    /// `observed_counts` has the number of values of each of the design's units.
    ///
    /// A unit's weight is the residual of its group indicator on the batches and covariates. Those are
    /// then balanced between the groups (the overlap weights of Li, Morgan and Zaslavsky 2018); for
    /// strata they are Mantel and Haenszel's. A batch that holds one group alone has no weight.
    pub(crate) fn new(
        study: &Study,
        design: &Design,
        group: usize,
        observed_counts: &[usize],
        evidence: &Evidence,
    ) -> Option<Self> {
        let units: Vec<usize> =
            (0..design.units.len()).filter(|&unit| [0, group].contains(&design.groups[unit])).collect();
        let compute_overlap = |unit: usize, samples: &[usize]| {
            let own = &design.units[unit];
            own.iter().filter(|sample| samples.binary_search(sample).is_ok()).count() as f64 / own.len() as f64
        };
        // What the replicates of one unit lose together is that unit's own missing value.
        let spans_units = |batch: &&Vec<usize>| {
            design.units.iter().all(|samples| batch.iter().any(|sample| !samples.contains(sample)))
        };
        let batches: Vec<&Vec<usize>> = evidence.batches().filter(spans_units).collect();

        let mut regressors = vec![vec![0.0; units.len()]; design.column_count];
        for (index, &unit) in units.iter().enumerate() {
            design.rows[unit].iter().for_each(|&(column, entry)| regressors[column][index] = entry);
        }
        regressors.drain(1..design.group_count);
        regressors.extend(batches.iter().map(|batch| units.iter().map(|&unit| compute_overlap(unit, batch)).collect()));
        let sides: Vec<usize> = units.iter().map(|&unit| usize::from(design.groups[unit] == group)).collect();
        let residuals = compute_residuals(sides.iter().map(|&side| side as f64).collect(), regressors);
        let weights =
            residuals.iter().zip(&sides).map(|(residual, &side)| if side == 1 { *residual } else { -residual });
        let create_unit = |((&index, &side), weight)| Unit { index, side, weight, class: 0 };
        let mut units: Vec<Unit> =
            units.iter().zip(&sides).zip(weights).map(create_unit).filter(|unit| unit.weight > TOLERANCE).collect();
        let classes = assign_classes(&mut units, observed_counts);

        let mut strata: Vec<Vec<usize>> = batches.into_iter().cloned().collect();
        for codes in study.covariates.iter().filter_map(|covariate| covariate.categories()) {
            let mut samples: Vec<usize> = (0..codes.len()).collect();
            samples.sort_by_key(|&sample| codes[sample]);
            let categories = samples.chunk_by(|&a, &b| codes[a] == codes[b]);
            // A category within one group is a unit or a part of one, and its missing values count.
            strata.extend(
                categories
                    .filter(|samples| samples.iter().any(|&sample| study.groups[sample] != study.groups[samples[0]]))
                    .map(<[usize]>::to_vec),
            );
        }
        let find_members = |samples: Vec<usize>| {
            let members =
                (0..units.len()).filter(|&index| compute_overlap(units[index].index, &samples) == 1.0).collect();
            (samples, members)
        };
        let strata = strata.into_iter().map(find_members).collect();
        let has_both_groups = (0..2).all(|side| units.iter().any(|unit| unit.side == side));
        has_both_groups.then_some(Self { units, classes, strata, direction: evidence.direction })
    }

    /// The number of units in the larger group.
    pub(super) fn max_group_size(&self) -> usize {
        (0..2).map(|side| self.units.iter().filter(|unit| unit.side == side).count()).max().unwrap_or(0)
    }

    /// The pattern of a feature with these values by sample and by unit, without the batches and categories
    /// in which it has no value. `None` if that leaves no value, or no unit of one group.
    pub(crate) fn read_pattern(
        &self,
        sample_values: &[f64],
        unit_values: &[f64],
        outside_rate: f64,
    ) -> Option<Pattern> {
        let mut is_lost = vec![false; self.units.len()];
        let lost_strata =
            self.strata.iter().filter(|(samples, _)| samples.iter().all(|&sample| sample_values[sample].is_nan()));
        lost_strata.flat_map(|stratum| &stratum.1).for_each(|&index| is_lost[index] = true);
        let mut class_weights = vec![[0.0; 2]; self.classes.len()];
        let groups = [0, 1].map(|side| {
            let (mut unit_count, mut value_count, mut value_sum, mut weight_sum, mut squared_weight_sum) =
                (0, 0, 0.0, 0.0, 0.0);
            for (unit, _) in self.units.iter().zip(&is_lost).filter(|&(unit, &is_lost)| unit.side == side && !is_lost) {
                let value = unit_values[unit.index];
                class_weights[unit.class][usize::from(!value.is_nan())] += unit.weight;
                unit_count += 1;
                weight_sum += unit.weight;
                squared_weight_sum += unit.weight * unit.weight;
                if !value.is_nan() {
                    value_count += 1;
                    value_sum += value;
                }
            }
            let scale = weight_sum / squared_weight_sum;
            let mut cells = Vec::with_capacity(self.classes.len());
            for (class, weights) in
                class_weights.iter().enumerate().filter(|(class, _)| self.classes[*class].side == side)
            {
                let outcomes = weights.iter().zip([false, true]).filter(|outcome| *outcome.0 > 0.0);
                cells.extend(outcomes.map(|(weight, is_observed)| Cell { class, weight: scale * weight, is_observed }));
            }
            GroupPattern {
                size: cells.iter().map(|cell| cell.weight).sum(),
                observed_count: cells.iter().filter(|cell| cell.is_observed).map(|cell| cell.weight).sum(),
                mean: self.direction * value_sum / f64::from(value_count),
                has_sporadic_value: unit_count > 1 && value_count == 1,
                cells,
            }
        });
        let rates = groups.each_ref().map(|group| group.observed_count / group.size);
        let is_tie = (rates[0] - rates[1]).abs() < TOLERANCE;
        let anchor = usize::from(if is_tie { groups[1].mean < groups[0].mean } else { rates[1] > rates[0] });
        (rates[0] + rates[1] > 0.0).then_some(Pattern { groups, anchor, outside_rate })
    }
}

/// Sets each unit's class, and returns the classes.
fn assign_classes(units: &mut [Unit], observed_counts: &[usize]) -> Vec<UnitClass> {
    let mut classes = Vec::new();
    for side in 0..2 {
        let mut members: Vec<&mut Unit> = units.iter_mut().filter(|unit| unit.side == side).collect();
        members.sort_by_key(|unit| observed_counts[unit.index]);
        let class_size = members.len().div_ceil(MAX_CLASS_COUNT);
        let (mut size, mut previous_count) = (class_size, None);
        for unit in members {
            // Units with equal counts share a class, so that their order does not matter.
            let is_tie = class_size > 1 && previous_count == Some(observed_counts[unit.index]);
            if size >= class_size && !is_tie {
                classes.push(UnitClass { side, weight: 0.0 });
                size = 0;
            }
            unit.class = classes.len() - 1;
            classes[unit.class].weight += unit.weight;
            (size, previous_count) = (size + 1, Some(observed_counts[unit.index]));
        }
    }
    classes
}

/// The least-squares residuals of `response` on the `regressors`, by modified Gram-Schmidt.
fn compute_residuals(mut response: Vec<f64>, regressors: Vec<Vec<f64>>) -> Vec<f64> {
    let project_out = |target: &mut [f64], direction: &[f64]| add_scaled(target, -dot(target, direction), direction);
    let mut basis: Vec<Vec<f64>> = Vec::new();
    for mut regressor in regressors {
        let initial_norm = dot(&regressor, &regressor).sqrt();
        basis.iter().for_each(|direction| project_out(&mut regressor, direction));
        let norm = dot(&regressor, &regressor).sqrt();
        if norm > TOLERANCE * initial_norm {
            regressor.iter_mut().for_each(|entry| *entry /= norm);
            project_out(&mut response, &regressor);
            basis.push(regressor);
        }
    }
    response
}
