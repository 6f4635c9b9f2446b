//! Whether a fill changed how the samples relate.

use genefill_core::{Context, Factor, Matrix, Result, SampleSheet};
use genefill_eval::text;
use genefill_pca::PrincipalComponents;

use super::{GREY, thinned};
use crate::{Axis, Block, Chart, Mark};

/// A factor's share is that of this many components.
const COMPONENTS: usize = 3;

/// Beyond this many levels, colours repeat and there is no legend.
const MOST_NAMED_LEVELS: usize = 7;

/// The samples' components over one set of features.
struct View {
    title: &'static str,
    features: usize,
    components: PrincipalComponents,
}

/// The samples `before` and `after` the fill, side by side for each factor of the `sheet`.
pub(super) fn section(
    before: &Matrix,
    after: &Matrix,
    sheet: Option<&SampleSheet>,
    context: &Context,
) -> Result<Vec<Block>> {
    let observed = after.observed_by_sample();
    let samples: Vec<usize> = (0..after.samples()).filter(|&sample| observed[sample] > 0).collect();
    let mut views = [View::of("Before", before, &samples, context)?, View::of("After", after, &samples, context)?];
    if let [Some(before), Some(after)] = &mut views {
        after.turn_like(before);
    }
    let sheet = sheet.map(|sheet| sheet.select(&samples));
    let factor = |name| Some((name, sheet.as_ref()?.factor(name).filter(|factor| factor.levels.len() > 1)?));
    let factors: Vec<(&str, Factor)> =
        [SampleSheet::GROUP, SampleSheet::BATCH].into_iter().filter_map(factor).collect();

    let mut blocks = vec![Block::Heading("The samples' principal components".into())];
    if views[0].is_none() {
        blocks
            .push(Block::Text("Too few features or samples are complete to show the samples before the fill.".into()));
    }
    if factors.is_empty() {
        blocks.extend(views.iter().flatten().map(|view| view.figure(None)));
    }
    for factor in &factors {
        blocks.extend(views.iter().flatten().map(|view| view.figure(Some(factor))));
    }
    Ok(blocks)
}

impl View {
    /// Over the features that have all these `samples`; `None` if there is no second component.
    fn of(title: &'static str, matrix: &Matrix, samples: &[usize], context: &Context) -> Result<Option<Self>> {
        let is_complete = |&row: &usize| matrix.observed_in_row(row) == samples.len();
        let rows = thinned((0..matrix.features()).filter(is_complete).collect(), samples.len());
        if rows.len().min(samples.len()) < COMPONENTS {
            return Ok(None);
        }
        let components = PrincipalComponents::of(&matrix.select(&rows, samples).transposed(), COMPONENTS, context)?;
        Ok((components.variance_shares.len() > 1).then_some(Self { title, features: rows.len(), components }))
    }

    /// A component's sign is arbitrary, so it takes that of the `other` view's.
    fn turn_like(&mut self, other: &Self) {
        for component in 0..2 {
            let scores = self.components.scores.col_as_slice_mut(component);
            if genefill_eval::correlation(scores, other.components.scores.col_as_slice(component)) < 0.0 {
                scores.iter_mut().for_each(|score| *score = -*score);
            }
        }
    }

    fn figure(&self, factor: Option<&(&str, Factor)>) -> Block {
        let PrincipalComponents { scores, variance_shares, .. } = &self.components;
        let axis = |index: usize| {
            Axis::new(format!("component {} ({} of the variance)", index + 1, text::percent(variance_shares[index])))
        };
        let points = |level: Option<usize>| {
            let members =
                (0..scores.nrows()).filter(|&sample| factor.and_then(|factor| factor.1.codes[sample]) == level);
            Mark::Points(members.map(|sample| (scores[(sample, 0)], scores[(sample, 1)])).collect())
        };
        let mut chart = Chart::new(axis(0), axis(1)).with("", if factor.is_some() { GREY } else { 0 }, points(None));
        let features = format!("Over {} without a gap.", text::counted(self.features, "feature"));
        let Some((name, factor)) = factor else { return Block::figure(self.title, features, chart) };
        for (code, level) in factor.levels.iter().enumerate() {
            chart =
                chart.with(if factor.levels.len() > MOST_NAMED_LEVELS { "" } else { level }, code, points(Some(code)));
        }
        let caption = format!(
            "{features} The {name}, with {}, explains {} of the variance of the first {} components.",
            text::counted(factor.levels.len(), "level"),
            text::percent(self.share_of(factor)),
            variance_shares.len()
        );
        Block::figure(format!("{}, by {name}", self.title), caption, chart)
    }

    /// The scores' sum of squares between the factor's levels, over their total.
    fn share_of(&self, factor: &Factor) -> f64 {
        let scores = &self.components.scores;
        let unit = scores.norm_max();
        let (mut between, mut total) = (0.0, 0.0);
        for component in 0..scores.ncols() {
            let mut levels = vec![(0.0_f64, 0.0_f64); factor.levels.len()];
            for (score, code) in scores.col_as_slice(component).iter().map(|score| score / unit).zip(&factor.codes) {
                total += score * score;
                code.iter().for_each(|&code| levels[code] = (levels[code].0 + score, levels[code].1 + 1.0));
            }
            between += levels.iter().map(|(sum, count)| sum * sum / count.max(1.0)).sum::<f64>();
        }
        between / total
    }
}
