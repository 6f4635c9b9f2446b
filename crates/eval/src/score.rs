//! Scoring any tool's output against the truth.

use genefill_clustering_eval::Algorithm;
use genefill_core::{Context, Error, Labelled, Matrix, Result};
use genefill_numerics::stats;
use serde::Serialize;

use crate::clusters::KnownClusters;
use crate::{Accuracy, ErrorScale, r_squared_by_sample, residuals, text, wilcoxon_signed_rank};

/// Two values of a cell agree if they differ by less than this share of the value's size plus the
/// matrix's spread, which allows for a tool that writes few digits.
const ROUNDING: f64 = 1e-3;

/// The three matrices of a score. Rows and columns are matched by name.
#[derive(Debug, Clone)]
pub struct Scoring<'a> {
    /// The tool's output.
    pub imputed: Labelled<'a>,
    /// The true values, which may have gaps of their own.
    pub truth: Labelled<'a>,
    /// The tool's input. Its gaps that the truth knows are the hidden cells.
    pub gapped: Labelled<'a>,
    /// How to cluster the features, if the effect on clusters is to be measured.
    pub clustering: Option<Algorithm>,
}

/// What [`Scoring::run`] returns. `Display` prints it.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Score {
    /// The hidden cells.
    pub hidden: usize,
    /// Those that the output lacks or left as gaps. The measures leave them out.
    pub unfilled: usize,
    /// Gaps of the input whose truth is not known.
    pub unknown: usize,
    /// Observed cells of the input that have another value in the output.
    pub changed: usize,
    /// Observed cells of the input that have another value in the truth.
    pub unlike_truth: usize,
    /// The errors, on the files' own scale.
    #[serde(flatten)]
    pub accuracy: Accuracy,
    /// The Wilcoxon signed-rank test's p-value for errors that do not centre on zero.
    pub bias_p_value: f64,
    /// The errors on the log2 scale, if that is the scale of the matrix.
    pub log2: Option<Accuracy>,
    /// Each sample's name and R² over its hidden cells.
    pub r_squared: Vec<SampleFit>,
    /// The mean of `mnhd_by_count`, if clustering was asked for.
    pub mnhd: Option<f64>,
    /// The MNHD for 2, 3, … clusters.
    pub mnhd_by_count: Vec<f64>,
}

/// How well one sample's hidden cells were estimated.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct SampleFit {
    /// The sample's name.
    pub sample: String,
    /// NaN, and `null` in JSON, with fewer than 3 hidden cells.
    pub r_squared: f64,
}

impl Scoring<'_> {
    /// Scores the hidden cells. Clusters, and the second set of errors, are on `scale`.
    pub fn run(&self, scale: ErrorScale, context: &Context) -> Result<Score> {
        let gapped = self.gapped.matrix();
        let (imputed, truth) = (self.imputed.arranged_as(&self.gapped)?, self.truth.arranged_as(&self.gapped)?);
        let known_in = |matrix: &Matrix, &(row, column): &(usize, usize)| !matrix.get(row, column).is_nan();
        let mut cells: Vec<(usize, usize)> = gapped.gaps().cells().filter(|cell| known_in(&truth, cell)).collect();
        let hidden = cells.len();
        cells.retain(|cell| known_in(&imputed, cell));
        if cells.is_empty() {
            return Err(self.nothing_to_score(hidden));
        }
        let [estimates, real] =
            [&imputed, &truth].map(|matrix| Vec::from_iter(cells.iter().map(|&(r, c)| matrix.get(r, c))));
        let convert = scale.converter(&truth);
        let [scaled, scaled_real] =
            [&estimates, &real].map(|values| Vec::from_iter(values.iter().copied().map(convert)));
        let mnhd_by_count = match self.clustering {
            Some(algorithm) => {
                KnownClusters::new(&scale.convert(&truth), algorithm, context)?.distances(&cells, &scaled, context)?
            }
            None => Vec::new(),
        };
        let fits =
            r_squared_by_sample(gapped.samples(), (0..cells.len()).map(|at| (cells[at].1, estimates[at], real[at])));
        let fit = |(sample, r_squared): (&String, f64)| SampleFit { sample: sample.clone(), r_squared };
        Ok(Score {
            hidden,
            unfilled: hidden - cells.len(),
            unknown: gapped.gaps().len() - hidden,
            changed: disagreements(gapped, &imputed),
            unlike_truth: disagreements(gapped, &truth),
            accuracy: Accuracy::of(&estimates, &real),
            bias_p_value: wilcoxon_signed_rank(&residuals(&estimates, &real)).p_value,
            log2: (scale != ErrorScale::Own).then(|| Accuracy::of(&scaled, &scaled_real)),
            r_squared: self.gapped.samples().ids.iter().zip(fits).map(fit).collect(),
            mnhd: self.clustering.map(|_| stats::mean(&mnhd_by_count)),
            mnhd_by_count,
        })
    }

    fn nothing_to_score(&self, hidden: usize) -> Error {
        let [imputed, truth, gapped] = [self.imputed, self.truth, self.gapped].map(|table| table.name());
        Error::Unsuitable(if hidden == 0 {
            format!("{truth} has a value for no gap of {gapped}, so there is nothing to score; are the two swapped?")
        } else {
            format!("{imputed} fills none of the {} of {gapped}", text::counted(hidden, "hidden cell"))
        })
    }
}

/// The cells that both matrices have, with different values.
fn disagreements(a: &Matrix, b: &Matrix) -> usize {
    let unit = a.unit();
    a.values().iter().zip(b.values()).filter(|(a, b)| (*a - *b).abs() > ROUNDING * (a.abs() + unit)).count()
}

impl std::fmt::Display for Score {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Accuracy { nrmse, rnse, rmse, bias } = self.accuracy;
        let fits = stats::sorted(self.r_squared.iter().map(|fit| fit.r_squared));
        let [lowest, median, highest] = [0.0, 0.5, 1.0].map(|share| text::fixed(stats::quantile(&fits, share), 3));
        let cells = |count: usize, what: &str| (count > 0).then(|| format!("{} {what}", text::count(count)));
        let facts = [
            ("Hidden cells", Some(text::count(self.hidden))),
            ("Not filled", cells(self.unfilled, "of them, which the errors below leave out")),
            ("Not scored", cells(self.unknown, "of the gaps, whose truth is unknown")),
            ("Changed", cells(self.changed, "of the observed cells, by the tool")),
            ("Unlike the truth", cells(self.unlike_truth, "of the observed cells; are these the right files?")),
            ("NRMSE", Some(text::fixed(nrmse, 4))),
            (
                "NRMSE of log2",
                self.log2
                    .map(|log2| format!("{} (the fairer one for these skewed values)", text::fixed(log2.nrmse, 4))),
            ),
            ("RNSE", Some(text::fixed(rnse, 4))),
            ("RMSE", Some(text::number(rmse))),
            ("Bias", Some(format!("{} (Wilcoxon p {})", text::number(bias), text::p_value(self.bias_p_value)))),
            ("R² by sample", (!fits.is_empty()).then(|| format!("median {median}, from {lowest} to {highest}"))),
            (
                "MNHD",
                self.mnhd.map(|mnhd| {
                    format!("{} (mean over 2 to {} clusters)", text::fixed(mnhd, 4), self.mnhd_by_count.len() + 1)
                }),
            ),
        ];
        let facts: Vec<_> = facts.into_iter().filter_map(|(label, value)| Some((label.to_owned(), value?))).collect();
        formatter.write_str(&text::aligned(&facts))
    }
}
