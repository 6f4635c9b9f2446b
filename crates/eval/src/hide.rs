//! Seeded ways to hide known values, and added noise.

use std::str::FromStr;

use genefill_core::{Context, Donors, Error, GapCopying, Holdout, Matrix, Random, Result};
use genefill_missingness::Settings;
use genefill_numerics::stats;
use rand::RngExt;
use rand::seq::{IndexedRandom, SliceRandom};
use rand_distr::StandardNormal;
use serde::Serialize;

use crate::causes::Causes;

/// The share of the cells of [`Pattern::Low`] that come from under the limit.
const LOW_SHARE: f64 = 0.75;

/// The sd of that limit, as a multiple of the values' sd.
const LIMIT_NOISE: f64 = 0.3;

/// [`Pattern::Copied`] gives a feature the gaps of at most this many others.
const MOST_COPIES: usize = 4;

type Cell = (usize, usize);

/// Which cells to hide. No pattern hides the last value of a feature or sample.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Pattern {
    /// As the causes of the real gaps would: whole batches, the values nearest to a limit and random
    /// cells, in their shares. Random cells alone would count it against a method that it rightly
    /// puts censored gaps lower.
    #[default]
    Auto,
    /// Each cell independently.
    Random,
    /// Features take the gaps of other features, so hidden cells cluster as the real gaps do.
    Copied,
    /// The same share of each feature.
    PerRow,
    /// The same share of each sample.
    PerColumn,
    /// Three cells in four from under a noisy detection limit, and the rest at random.
    Low,
}

impl Pattern {
    /// Each pattern and its name.
    pub const NAMES: [(&str, Self); 6] = [
        ("auto", Self::Auto),
        ("random", Self::Random),
        ("copied", Self::Copied),
        ("per-row", Self::PerRow),
        ("per-column", Self::PerColumn),
        ("low", Self::Low),
    ];

    /// Hides about `share` (from 0 to 1) of the observed cells. [`Pattern::Copied`] hides fewer if
    /// the real gaps lie in too few samples to reach that share.
    pub fn hide(self, matrix: &Matrix, share: f64, random: &mut Random) -> Result<Holdout> {
        if !(0.0..=1.0).contains(&share) {
            return Err(Error::setting("share", format!("{share} is not within 0 and 1")));
        }
        let (rows, columns) = (0..matrix.features(), 0..matrix.samples());
        let wanted = (share * matrix.moments().count as f64).round() as usize;
        let mut cells: Vec<Cell> = match self {
            Self::Auto => {
                let causes = Causes::of(matrix, &Settings::default(), &Context::default())?;
                return match causes {
                    Some(causes) => causes.hide(share, random),
                    None => Self::Random.hide(matrix, share, random),
                };
            }
            Self::Random => return Ok(Holdout::random(matrix, share, random)),
            Self::Copied => copied(matrix, wanted, random)?,
            Self::PerRow => {
                rows.flat_map(|row| some(matrix, columns.clone().map(|column| (row, column)), share, random)).collect()
            }
            Self::PerColumn => {
                columns.flat_map(|column| some(matrix, rows.clone().map(|row| (row, column)), share, random)).collect()
            }
            Self::Low => low(matrix, share, wanted, random),
        };
        // Where a last value has to stay, chance decides which.
        cells.shuffle(random);
        Ok(Holdout::of_cells(matrix, cells))
    }
}

impl FromStr for Pattern {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        genefill_core::choose("pattern", text, &Self::NAMES)
    }
}

impl std::fmt::Display for Pattern {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(Self::NAMES.iter().find(|pattern| pattern.1 == *self).map_or("", |pattern| pattern.0))
    }
}

/// Gives each feature of `complete` the gaps of a different random feature of `original`, which
/// keeps the original's gap rate (Cao 2008, section 4.4.2).
pub fn copy_gaps(complete: &Matrix, original: &Matrix, random: &mut Random) -> Result<Holdout> {
    if original.features() < complete.features() {
        let (needed, found) = (complete.features(), original.features());
        return Err(Error::TooFew { what: "features with gaps to copy", needed, found });
    }
    let copying =
        GapCopying { donors: Donors::EachOnce, cells: usize::MAX, copies: complete.features(), share_of_a_sample: 1.0 };
    let mut cells = copying.choose(complete, original, random)?;
    cells.shuffle(random);
    Ok(Holdout::of_cells(complete, cells))
}

/// A copy with normal noise of standard deviation `sd` added to each observed cell.
pub fn add_noise(matrix: &Matrix, sd: f64, random: &mut Random) -> Result<Matrix> {
    if !(sd.is_finite() && sd >= 0.0) {
        return Err(Error::setting("noise", format!("{sd} is not a number from 0 up")));
    }
    let noisy = matrix.values().iter().map(|value| value + sd * random.sample::<f64, _>(StandardNormal));
    Matrix::new(matrix.features(), matrix.samples(), noisy.collect())
}

/// `share` of the observed cells of a row or column. Chance rounds the count, so that short rows
/// keep the share on average.
fn some(matrix: &Matrix, line: impl Iterator<Item = Cell>, share: f64, random: &mut Random) -> Vec<Cell> {
    let observed: Vec<Cell> = line.filter(|&(row, column)| !matrix.get(row, column).is_nan()).collect();
    let count = (share * observed.len() as f64 + random.random::<f64>()) as usize;
    observed.sample(random, count).copied().collect()
}

fn copied(matrix: &Matrix, wanted: usize, random: &mut Random) -> Result<Vec<Cell>> {
    let has_pattern = |&row: &usize| (1..matrix.samples()).contains(&matrix.observed_in_row(row));
    let donors = matrix.select_rows(&Vec::from_iter((0..matrix.features()).filter(has_pattern)));
    if donors.features() == 0 {
        return Err(Error::Unsuitable("the pattern `copied` needs a matrix with gaps to copy; use `random`".into()));
    }
    let copies = MOST_COPIES * matrix.features();
    GapCopying { donors: Donors::EachOnce, cells: wanted, copies, share_of_a_sample: 1.0 }
        .choose(matrix, &donors, random)
}

fn low(matrix: &Matrix, share: f64, wanted: usize, random: &mut Random) -> Vec<Cell> {
    let values = matrix.values();
    let limit = stats::quantile(&stats::sorted(values.iter().copied()), share);
    let noise = LIMIT_NOISE * matrix.moments().sd;
    let observed = (0..values.len()).filter(|&cell| !values[cell].is_nan());
    let (mut under, mut rest): (Vec<usize>, Vec<usize>) =
        observed.partition(|&cell| values[cell] < limit + noise * random.sample::<f64, _>(StandardNormal));
    let (chosen, spared) = under.partial_shuffle(random, (LOW_SHARE * wanted as f64) as usize);
    rest.extend_from_slice(spared);
    let others = rest.sample(random, wanted - chosen.len());
    chosen.iter().chain(others).map(|cell| (cell / matrix.samples(), cell % matrix.samples())).collect()
}
