//! The description of a matrix and its gaps.

use genefill_core::{Context, Error, Matrix, Result};
use genefill_missingness::{Settings, Verdict};
use genefill_numerics::stats;
use serde::Serialize;

use crate::causes::Causes;
use crate::{Dependence, ErrorScale, Intensity, text};

/// How many of the samples with the most gaps the text names.
const NAMED_SAMPLES: usize = 3;

/// The observed values, on the matrix's own scale. Without any, the numbers are NaN.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Values {
    /// The smallest.
    pub min: f64,
    /// The median.
    pub median: f64,
    /// The largest.
    pub max: f64,
    /// The mean.
    pub mean: f64,
    /// The standard deviation.
    pub sd: f64,
    /// How many are exactly zero.
    pub zeros: usize,
}

/// One sample's gaps.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct SampleGaps {
    /// Its name.
    pub sample: String,
    /// How many it has.
    pub gaps: usize,
}

/// A matrix's shape, values and gaps. `Display` prints it.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Description {
    /// Rows.
    pub features: usize,
    /// Columns.
    pub samples: usize,
    /// Gaps.
    pub gaps: usize,
    /// The share of cells that are gaps.
    pub gap_rate: f64,
    /// Features without a gap.
    pub complete_features: usize,
    /// Features without a value.
    pub empty_features: usize,
    /// Samples without a value.
    pub empty_samples: usize,
    /// The observed values.
    pub values: Values,
    /// The scale of `intensity` and of the limit in `missingness`.
    pub scale: ErrorScale,
    /// How many features have 0, 1, 2, … gaps.
    pub features_by_gap_count: Vec<usize>,
    /// The gaps of each sample.
    pub gaps_by_sample: Vec<SampleGaps>,
    /// Whether gaps depend on intensity, if that can be told.
    pub intensity: Option<Intensity>,
    /// Why values are missing, if features and samples that have values have gaps too.
    pub missingness: Option<Verdict>,
}

impl Description {
    /// Describes `matrix`, whose columns are named `samples`.
    pub fn of(matrix: &Matrix, samples: &[&str], scale: ErrorScale, context: &Context) -> Result<Self> {
        Self::given(matrix, samples, scale, &Settings::default(), context)
    }

    /// As [`Description::of`], with what is `known` of the gaps.
    pub fn given(
        matrix: &Matrix,
        samples: &[&str],
        scale: ErrorScale,
        known: &Settings,
        context: &Context,
    ) -> Result<Self> {
        Error::check_count("sample names", matrix.samples(), samples.len())?;
        let mut features_by_gap_count = vec![0; matrix.samples() + 1];
        (0..matrix.features()).for_each(|row| features_by_gap_count[matrix.gaps().in_row(row).len()] += 1);
        let observed = matrix.observed_by_sample();
        let of_sample = |(name, observed): (&&str, &usize)| SampleGaps {
            sample: (*name).to_owned(),
            gaps: matrix.features() - observed,
        };
        let stats::Moments { min, max, mean, sd, .. } = matrix.moments();
        let (median, zeros) =
            (stats::median(matrix.values().iter().copied()), matrix.values().iter().filter(|&&v| v == 0.0).count());
        let scaled = scale.convert(matrix);
        Ok(Self {
            features: matrix.features(),
            samples: matrix.samples(),
            gaps: matrix.gaps().len(),
            gap_rate: matrix.gap_rate(),
            complete_features: features_by_gap_count[0],
            empty_features: features_by_gap_count[matrix.samples()],
            empty_samples: observed.iter().filter(|&&count| count == 0).count(),
            values: Values { min, median, max, mean, sd, zeros },
            scale,
            features_by_gap_count,
            gaps_by_sample: samples.iter().zip(&observed).map(of_sample).collect(),
            intensity: Intensity::of(&scaled),
            missingness: Causes::of(&scaled, known, context)?.map(|causes| causes.verdict().clone()),
        })
    }

    /// The description as labels and short texts.
    pub fn facts(&self) -> Vec<(String, String)> {
        let Values { min, median, max, sd, zeros, .. } = self.values;
        let [min, median, max, sd] = [min, median, max, sd].map(text::number);
        let zeros = if zeros > 0 { format!(", with {}", text::counted(zeros, "zero")) } else { String::new() };
        let limit = self.missingness.as_ref().and_then(|verdict| verdict.limit);
        let facts = [
            ("Shape", Some(text::shape(self.features, self.samples))),
            ("Values", Some(format!("from {min} to {max}, median {median}, sd {sd}{zeros}"))),
            ("Scale", Some(self.scale_text().to_owned())),
            ("Gaps", Some(format!("{} ({} of the cells)", text::count(self.gaps), text::percent(self.gap_rate)))),
            ("By feature", (self.gaps > 0).then(|| self.feature_text())),
            ("By sample", (self.gaps > 0).then(|| self.sample_text())),
            ("By intensity", self.intensity.as_ref().map(intensity_text)),
            ("Missingness", self.missingness.as_ref().map(|verdict| verdict.sentence.clone())),
            ("Limit", limit.map(|limit| format!("near {} {} in a typical sample", self.scale, text::number(limit)))),
        ];
        facts.into_iter().filter_map(|(label, value)| Some((label.to_owned(), value?))).collect()
    }

    fn scale_text(&self) -> &'static str {
        match (self.scale, self.values) {
            (_, Values { min, .. }) if min.is_nan() => "unknown: there are no values",
            (ErrorScale::Log2 { .. }, _) => "skewed, like raw intensities or counts; best treated on a log scale",
            (_, Values { min: ..0.0, .. }) => "has negative values, like log ratios; treated as it is",
            (_, Values { max: ..=1.0, .. }) => "within 0 and 1, like proportions",
            _ => "not negative and not skewed, like logged intensities; treated as it is",
        }
    }

    fn feature_text(&self) -> String {
        let sparse: usize = self.features_by_gap_count[self.samples / 2 + 1..].iter().sum();
        let [complete, sparse, empty] = [self.complete_features, sparse, self.empty_features].map(text::count);
        format!("{complete} complete; {sparse} lack more than half of their values, and {empty} lack all")
    }

    fn sample_text(&self) -> String {
        let mut samples: Vec<&SampleGaps> = self.gaps_by_sample.iter().collect();
        samples.sort_by_key(|sample| std::cmp::Reverse(sample.gaps));
        let share = |gaps: f64| text::percent(gaps / self.features as f64);
        let worst = samples.iter().take(NAMED_SAMPLES).filter(|sample| sample.gaps > 0);
        let worst: Vec<String> =
            worst.map(|worst| format!("{} ({})", worst.sample, share(worst.gaps as f64))).collect();
        let empty = if self.empty_samples > 0 { format!("; {} empty", self.empty_samples) } else { String::new() };
        let median = stats::median(samples.iter().map(|sample| sample.gaps as f64));
        format!("median {}; most in {}{empty}", share(median), worst.join(", "))
    }
}

impl std::fmt::Display for Description {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&text::aligned(&self.facts()))
    }
}

fn intensity_text(intensity: &Intensity) -> String {
    let verdict = match intensity.dependence {
        Dependence::None => "no clear dependence",
        Dependence::Low => "features with low values have more gaps",
        Dependence::High => "features with high values have more gaps",
    };
    format!("{verdict} (Spearman {}, p {})", text::fixed(intensity.correlation, 2), text::p_value(intensity.p_value))
}
