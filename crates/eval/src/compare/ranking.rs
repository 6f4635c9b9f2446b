//! The result of a comparison.

use genefill_core::Matrix;
use genefill_missingness::Verdict;
use serde::Serialize;

use crate::causes::Causes;
use crate::text::{self, TextTable};
use crate::{ErrorScale, Pattern};

/// From this p-value up, two methods cannot be told apart.
const LEAST_TIED_P: f64 = 0.05;

/// One method at one rate. Measures are means over the repeats. One that is undefined, or that
/// belongs to a failed method, is NaN, and `null` in JSON.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Row {
    /// The percentage of the observed cells to be hidden.
    pub rate: f64,
    /// The place by NRMSE at this rate, from 1; none if the method failed.
    pub rank: Option<usize>,
    /// The method's name.
    pub method: String,
    /// See [`Accuracy`](crate::Accuracy).
    pub nrmse: f64,
    /// The standard deviation of the NRMSE over the repeats.
    pub nrmse_sd: f64,
    /// See [`Accuracy`](crate::Accuracy).
    pub rnse: f64,
    /// See [`Accuracy`](crate::Accuracy).
    pub rmse: f64,
    /// See [`Accuracy`](crate::Accuracy).
    pub bias: f64,
    /// The Wilcoxon signed-rank test's p-value for errors that do not centre on zero.
    pub bias_p_value: f64,
    /// The one-sided paired t-test's p-value for larger absolute errors than the best method's.
    pub p_value: f64,
    /// The same against the method that ranks just before it.
    pub p_value_previous: f64,
    /// The MNHD, averaged over the numbers of clusters.
    pub mnhd: f64,
    /// Its standard deviation over the repeats.
    pub mnhd_sd: f64,
    /// The time of one run.
    pub seconds: f64,
    /// The cells hidden in one repeat.
    pub hidden: usize,
    /// The gaps, real or hidden, that the shared fallback filled in one repeat.
    pub fallbacks: usize,
    /// Why the method failed.
    pub error: Option<String>,
}

/// What does not fit in a [`Row`]. All of it is empty or 0 for a failed method.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Detail {
    /// The standard error of the NRMSE, from the distinct hidden cells. Under a hard limit all repeats
    /// hide much the same cells, so their spread would understate it.
    pub nrmse_se: f64,
    /// For each sample, R² over its hidden cells.
    pub r_squared: Vec<f64>,
    /// The MNHD for 2, 3, … clusters, if it was asked for.
    pub mnhd: Vec<f64>,
    /// Up to 1,000 pairs of truth and estimate, to plot.
    #[serde(skip)]
    pub pairs: Vec<(f64, f64)>,
}

/// What [`Comparison::run`](crate::Comparison::run) returns. `Display` prints its tables.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Ranking {
    /// Rows of the matrix.
    pub features: usize,
    /// Columns of the matrix.
    pub samples: usize,
    /// Its real gaps.
    pub gaps: usize,
    /// Whether some of them lie under a limit.
    pub low_gaps: bool,
    /// Why they are gaps, if there are any.
    pub missingness: Option<Verdict>,
    /// Which cells were hidden.
    pub pattern: Pattern,
    /// How often at each rate.
    pub repeats: usize,
    /// The seed.
    pub seed: u64,
    /// The scale of the errors.
    pub scale: ErrorScale,
    /// A flat table, by rate and then by rank.
    pub rows: Vec<Row>,
    /// One entry for each of `rows`.
    pub details: Vec<Detail>,
}

impl Ranking {
    pub(super) fn new(
        pattern: Pattern,
        repeats: usize,
        matrix: &Matrix,
        causes: Option<&Causes<'_>>,
        scale: ErrorScale,
        seed: u64,
    ) -> Self {
        let (features, samples, gaps) = (matrix.features(), matrix.samples(), matrix.gaps().len());
        let low_gaps = causes.is_some_and(Causes::are_low);
        let missingness = causes.map(|causes| causes.verdict().clone());
        Self {
            features,
            samples,
            gaps,
            low_gaps,
            missingness,
            pattern,
            repeats,
            seed,
            scale,
            rows: Vec::new(),
            details: Vec::new(),
        }
    }

    pub(super) fn extend(&mut self, ranked: Vec<(Row, Detail)>) {
        for (row, detail) in ranked {
            self.rows.push(row);
            self.details.push(detail);
        }
    }

    /// The rows of each rate.
    pub fn by_rate(&self) -> impl Iterator<Item = &[Row]> {
        self.rows.chunk_by(|a, b| a.rate == b.rate)
    }

    /// Whether any method gave a result.
    pub fn any_succeeded(&self) -> bool {
        self.rows.iter().any(|row| row.error.is_none())
    }

    /// One table for each rate, as people read it.
    pub fn tables(&self) -> Vec<TextTable> {
        self.by_rate().map(|rows| self.table(rows)).collect()
    }

    /// How to read the [`tables`](Self::tables).
    pub fn legend(&self) -> Vec<String> {
        let mut lines = vec![
            "NRMSE: the root mean squared error over the true values' standard deviation; 0 is perfect.".to_owned(),
            "sd: its standard deviation over the repeats. RNSE: the same error from medians, which outliers do not sway."
                .to_owned(),
            "p: paired t-test for larger absolute errors than the best method's. bias: the mean of estimate − truth."
                .to_owned(),
        ];
        if self.rows.iter().any(|row| !row.mnhd.is_nan()) {
            lines.push(
                "MNHD: mean normalised Hamming distance; 0 keeps the clusters. Weak ones jump, so mind its sd."
                    .to_owned(),
            );
        }
        if self.scale != ErrorScale::Own {
            lines.push(format!("Errors are measured on the log scale, as {}.", self.scale));
        }
        if let Some(verdict) = &self.missingness {
            let hidden = if self.pattern == Pattern::Auto { " Cells were hidden in the same way." } else { "" };
            lines.push(format!("{}.{hidden}", verdict.sentence));
        }
        lines
    }

    fn table(&self, rows: &[Row]) -> TextTable {
        let (rate, hidden) = rows.first().map_or((0.0, 0), |row| (row.rate, row.hidden));
        let repeats = text::counted(self.repeats, "repeat");
        let title = format!("{rate}% hidden ({}, {}, {repeats})", self.pattern, text::counted(hidden, "cell"));
        let header = ["method", "rank", "NRMSE", "sd", "p", "RNSE", "bias", "MNHD", "sd", "seconds"];
        let mut table = TextTable::new(title, &header);
        for row in rows {
            if let Some(error) = &row.error {
                table.notes.push(format!("{} failed: {error}", row.method));
                continue;
            }
            if row.fallbacks > 0 {
                table.notes.push(format!(
                    "{} left {} to the fallback",
                    row.method,
                    text::counted(row.fallbacks, "gap")
                ));
            }
            table.rows.push(vec![
                row.method.clone(),
                row.rank.unwrap_or_default().to_string(),
                text::fixed(row.nrmse, 4),
                text::fixed(row.nrmse_sd, 4),
                if row.rank == Some(1) { "best".into() } else { text::p_value(row.p_value) },
                text::fixed(row.rnse, 4),
                if (0.01..1000.0).contains(&row.rmse) { text::fixed(row.bias, 4) } else { text::number(row.bias) },
                text::fixed(row.mnhd, 3),
                text::fixed(row.mnhd_sd, 3),
                text::fixed(row.seconds, 3),
            ]);
        }
        let ties = rows.windows(2).filter(|pair| pair[1].p_value_previous >= LEAST_TIED_P);
        let ties: Vec<String> = ties.map(|pair| format!("{} and {}", pair[0].method, pair[1].method)).collect();
        if !ties.is_empty() {
            table.notes.push(format!("These cannot be told apart: {}", ties.join("; ")));
        }
        table.without_blank_columns()
    }
}

impl std::fmt::Display for Ranking {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.tables().iter().try_for_each(|table| writeln!(formatter, "{table}"))?;
        writeln!(formatter, "{}", self.legend().join("\n"))
    }
}
