//! What a column's values are like, and whether two columns go together.

/// Fewer values than this show nothing of their kind.
pub(crate) const FEWEST_VALUES: usize = 8;

/// Whole numbers from here up may be rounded measurements.
const LEAST_ROUNDED: f64 = 1e4;

/// Values are fractional if this share of them is. Counts may have a few fractions, from shared reads.
const FRACTIONAL_SHARE: f64 = 0.1;

/// A column is signed if this share of it is negative.
const SIGNED_SHARE: f64 = 0.15;

/// A column without negative values is no signed one if that had less than this chance.
const UNLIKELY: f64 = 1e-4;

/// Positive values are compared as logarithms if their middle four fifths span this factor.
const LOGGED_SPAN: f64 = 8.0;

/// Samples' medians lie within this many widths of each other; as logarithms, within one width and this many doublings.
const MOST_WIDTHS: f64 = 1.5;
const MOST_DOUBLINGS: f64 = 4.0;

/// No sample's values spread this many times as far as is typical.
const WIDEST_SPREAD: f64 = 6.0;

/// The kind and scale of some values.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Profile {
    pub(crate) count: usize,
    /// Whether they are small whole numbers, such as counts of peptides.
    pub(crate) is_whole: bool,
    pub(crate) has_fractions: bool,
    pub(crate) negative_share: f64,
    /// The quantiles 0.1, 0.5 and 0.9 of those that are not 0.
    pub(crate) quantiles: [f64; 3],
}

/// Of ascending values; NaN if there are none.
pub(crate) fn quantile(sorted: &[f64], probability: f64) -> f64 {
    sorted.get((probability * sorted.len().saturating_sub(1) as f64).round() as usize).copied().unwrap_or(f64::NAN)
}

pub(crate) fn median(values: impl Iterator<Item = f64>) -> f64 {
    quantile(&sorted(values), 0.5)
}

fn sorted(values: impl Iterator<Item = f64>) -> Vec<f64> {
    let mut values: Vec<f64> = values.filter(|value| value.is_finite()).collect();
    values.sort_by(f64::total_cmp);
    values
}

impl Profile {
    pub(crate) fn of(values: &[f64]) -> Self {
        let values = sorted(values.iter().copied().filter(|&value| value != 0.0));
        let quantiles = [0.1, 0.5, 0.9].map(|probability| quantile(&values, probability));
        let fractions = values.iter().filter(|value| value.fract() != 0.0).count();
        Self {
            count: values.len(),
            is_whole: fractions == 0 && quantiles[1].abs() < LEAST_ROUNDED,
            has_fractions: fractions as f64 > FRACTIONAL_SHARE * values.len() as f64,
            negative_share: values.partition_point(|&value| value < 0.0) as f64 / values.len().max(1) as f64,
            quantiles,
        }
    }

    /// The typical one of several.
    pub(crate) fn typical(profiles: &[Self]) -> Self {
        let middle = |field: &dyn Fn(&Self) -> f64| median(profiles.iter().map(field));
        Self {
            count: middle(&|profile| profile.count as f64) as usize,
            is_whole: middle(&|profile| f64::from(profile.is_whole)) > 0.0,
            has_fractions: middle(&|profile| f64::from(profile.has_fractions)) > 0.0,
            negative_share: middle(&|profile| profile.negative_share),
            quantiles: [0, 1, 2].map(|index| middle(&|profile| profile.quantiles[index])),
        }
    }

    pub(crate) fn is_signed(&self) -> bool {
        self.negative_share > SIGNED_SHARE
    }

    /// Whether `other` could be a sample beside samples like this.
    pub(crate) fn admits(&self, other: &Self) -> bool {
        if self.count.min(other.count) < FEWEST_VALUES {
            return true;
        }
        let differs_in_type = (self.is_whole && other.has_fractions) || (self.has_fractions && other.is_whole);
        let lacks_sign = |signed: &Self, plain: &Self| {
            signed.is_signed()
                && plain.negative_share == 0.0
                && (1.0 - signed.negative_share).powf(plain.count as f64) < UNLIKELY
        };
        let is_logged = self.quantiles[0] > 0.0 && self.quantiles[2] > LOGGED_SPAN * self.quantiles[0];
        let [[low, middle, high], [other_low, other_middle, other_high]] = [self, other].map(|profile| {
            profile.quantiles.map(|value| if is_logged { value.max(f64::MIN_POSITIVE).log2() } else { value })
        });
        let width = high - low;
        // Values in a narrow band, such as cycles or a few like features, may shift by a share of their size.
        let reach = if is_logged { width + MOST_DOUBLINGS } else { (MOST_WIDTHS * width).max(0.5 * middle.abs()) };
        let is_wider = other_high - other_low > WIDEST_SPREAD * width && width > 0.0;
        !(differs_in_type
            || lacks_sign(self, other)
            || lacks_sign(other, self)
            || is_wider
            || (other_middle - middle).abs() > reach)
    }
}

/// Spearman's correlation over the features that both have, without zeros; NaN if those are few.
pub(crate) fn agreement(a: &[f64], b: &[f64]) -> f64 {
    let is_known = |value: f64| value.is_finite() && value != 0.0;
    let (a, b): (Vec<f64>, Vec<f64>) = a.iter().zip(b).filter(|(a, b)| is_known(**a) && is_known(**b)).unzip();
    if a.len() < FEWEST_VALUES {
        return f64::NAN;
    }
    let [a, b] = [a, b].map(|values| centred_ranks(&values));
    let product = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    product(&a, &b) / (product(&a, &a) * product(&b, &b)).sqrt().max(f64::MIN_POSITIVE)
}

fn centred_ranks(values: &[f64]) -> Vec<f64> {
    let sorted = sorted(values.iter().copied());
    let rank =
        |&value: &f64| sorted.partition_point(|&other| other < value) + sorted.partition_point(|&other| other <= value);
    values.iter().map(|value| rank(value) as f64 - values.len() as f64).collect()
}
