//! The fitted model in words.

use serde::{Deserialize, Serialize};

use crate::Assumption;

/// The main reason why values are missing.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Cause {
    /// Chance.
    Random,
    /// Some features are harder to measure than others, whatever their values in single samples.
    Features,
    /// Whole batches are lost.
    Batches,
    /// Low values are detected less often, with no sharp limit.
    LowValues,
    /// High values are detected less often, with no sharp limit.
    HighValues,
    /// A lower limit that features share.
    LowerLimit,
    /// An upper limit that features share.
    UpperLimit,
    /// A lower limit for each feature.
    LowerFeatureLimit,
    /// An upper limit for each feature.
    UpperFeatureLimit,
}

impl Cause {
    /// Whether gaps lie lower than the other values would predict.
    pub fn is_low(self) -> bool {
        matches!(self, Self::LowValues | Self::LowerLimit | Self::LowerFeatureLimit)
    }

    /// What the gaps are, and the term for it after Rubin (1976).
    fn words(self) -> (&'static str, &'static str) {
        const NOT_AT_RANDOM: &str = "missing not at random";
        match self {
            Self::Random => ("fall at random", "missing completely at random"),
            Self::Features => {
                ("cluster in some features, with no sign that their own values matter", "missing at random")
            }
            Self::Batches => ("are whole batches", "missing at random"),
            Self::LowValues => ("are low values, which are detected less often", NOT_AT_RANDOM),
            Self::HighValues => ("are high values, which are detected less often", NOT_AT_RANDOM),
            Self::LowerLimit => ("lie under a detection limit", NOT_AT_RANDOM),
            Self::UpperLimit => ("lie over an upper limit", NOT_AT_RANDOM),
            Self::LowerFeatureLimit => ("lie under their own feature's limit", NOT_AT_RANDOM),
            Self::UpperFeatureLimit => ("lie over their own feature's limit", NOT_AT_RANDOM),
        }
    }
}

/// The shares of the gaps by cause, which sum to 1.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Shares {
    /// Whole batches.
    pub batches: f64,
    /// Gaps that depend on their own values.
    pub values: f64,
    /// All others.
    pub random: f64,
}

/// Why values are missing.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Verdict {
    /// A sentence for people.
    #[serde(rename = "verdict")]
    pub sentence: String,
    /// The cause of the largest share.
    pub cause: Cause,
    /// How gaps depend on their own values, if any do.
    pub dependence: Option<Cause>,
    /// The shares of the gaps by cause.
    pub shares: Shares,
    /// Whether the data leave the cause open, so that the intervals are wider.
    pub open: bool,
    /// What the user stated.
    pub assumption: Assumption,
    /// The number of batches, given or found.
    pub batches: usize,
    /// The typical sample's limit on the working scale, if features share one.
    pub limit: Option<f64>,
}

/// A second cause is named from this share of the gaps.
const SHARE_WORTH_NAMING: f64 = 0.15;

impl Verdict {
    /// The verdict for values multiplied by `factor`.
    pub fn scaled(&self, factor: f64) -> Self {
        Self { limit: self.limit.map(|limit| limit * factor), ..self.clone() }
    }

    /// Names the main cause and writes the sentence. `rest` is the cause of the gaps that neither
    /// batches nor values account for.
    pub(crate) fn worded(mut self, rest: Cause) -> Self {
        let Shares { batches, values, random } = self.shares;
        let mut causes = vec![(rest, random), (Cause::Batches, batches)];
        causes.extend(self.dependence.map(|cause| (cause, values)));
        causes.sort_by(|a, b| b.1.total_cmp(&a.1));
        self.cause = causes[0].0;
        let (what, term) = self.cause.words();
        self.sentence = format!("{} gaps {what} ({term})", if causes[0].1 > 0.5 { "Most" } else { "Many" });
        for (cause, share) in causes[1..].iter().filter(|(_, share)| *share >= SHARE_WORTH_NAMING) {
            let (what, term) = cause.words();
            self.sentence += &format!("; {:.0}% {what} ({term})", 100.0 * share);
        }
        if self.assumption != Assumption::Auto {
            self.sentence += ", as stated";
        }
        if self.open {
            self.sentence += ". The cause is open, so the intervals are wider; if you know it, as for blanks, state it \
                              with --missingness low, high, feature-limit or random";
        }
        self
    }
}
