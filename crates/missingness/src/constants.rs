//! Every statistical constant of the model, with its reason.

// How much is looked at.

/// The model has few parameters, and is fitted on at most this many cells and on one feature in
/// four, so that it costs less than the imputation that follows,
pub(crate) const FITTED_CELLS: usize = 50_000;
pub(crate) const FEATURES_PER_FITTED_ROW: usize = 4;

/// but on enough rows to place each sample's limit, as far as this many cells allow.
pub(crate) const ROWS_FOR_A_SAMPLES_LIMIT: usize = 500;
pub(crate) const MAX_FITTED_CELLS: usize = 1_000_000;
pub(crate) const MIN_FITTED_ROWS: usize = 100;

/// Batches are sought among this many rows: a few dozen losses for each of fifty batches.
pub(crate) const SEARCHED_ROWS: usize = 4000;

/// The search compares all pairs of samples, so it stops here. No plexed study is that large.
pub(crate) const MAX_SEARCHED_SAMPLES: usize = 1500;

// Tests.

/// A sign that gaps are not random counts from this many standard errors: one false alarm in a thousand.
pub(crate) const SCREENING_Z: f64 = 3.3;

/// The prior log odds against gaps that depend on their values. At three standard errors the two
/// explanations are about even.
pub(crate) const LOG_ODDS_AGAINST_DEPENDENCE: f64 = 4.0;

/// A dependence with less probability than this is ignored; with less than one minus it, it is open.
pub(crate) const NEGLIGIBLE_PROBABILITY: f64 = 0.1;

/// A dependence that moves the average gap by under this share of its standard deviation changes
/// its squared error by under 1%, and is ignored.
pub(crate) const NEGLIGIBLE_SHIFT: f64 = 0.1;

/// A hard limit must account for this share of the gaps. Skewed values alone can pass for less.
pub(crate) const LEAST_SHARE_OF_A_LIMIT: f64 = 0.25;

/// Where the values end abruptly, a limit there is taken for granted if it accounts for this share.
pub(crate) const SHARE_OF_A_PLAIN_LIMIT: f64 = 0.75;

/// They end abruptly if the 20 outermost values span under a quarter of what the 200 outermost do. At
/// a limit they span a tenth of it; in a tail, over a half, and a quarter about once in a million.
pub(crate) const EDGE_RANKS: (usize, usize) = (20, 200);
pub(crate) const ABRUPT_EDGE: f64 = 0.25;

// Batches.

/// Samples are a batch if at least this many features lose them all,
pub(crate) const MIN_LOSS_COUNT: usize = 4;

/// and this many times as often as they lose most of them. Replicates near a limit lose most about
/// as often as all; plexes, a hundred times less often.
pub(crate) const WHOLE_PER_PARTIAL_LOSS: usize = 4;

/// Fewer batches than this look like conditions from which features are absent,
pub(crate) const MIN_BATCH_COUNT: usize = 3;

/// so they count only if they hold this share of all gaps, which leaves no sign of a limit, or are merged studies.
pub(crate) const SHARE_IN_FEW_BATCHES: f64 = 0.75;

/// Each of two merged studies lacks at least this fraction of the features, far more than a condition
/// switches off without any intermediate change.
pub const MIN_STUDY_LOSS_FRACTION: f64 = 0.08;

/// Of two overlapping blocks the lesser keeps its other samples, if they are this fraction of it.
pub(crate) const MIN_UNASSIGNED_FRACTION: f64 = 0.8;

/// Where the cause is open, a gap's variance is this many times larger: twice the interval.
pub(crate) const OPEN_VARIANCE_FACTOR: f64 = 4.0;

// The values.

/// At most this many factors, one for every three samples and for every twenty rows. They only have
/// to show whether gaps lie where low values are expected.
pub(crate) const MOST_FACTORS: usize = 6;
pub(crate) const SAMPLES_PER_FACTOR: usize = 3;
pub(crate) const ROWS_PER_FACTOR: usize = 20;

/// The priors on a sample's loadings and on its noise count as this many rows.
pub(crate) const LOADING_PRIOR_ROWS: f64 = 3.0;
pub(crate) const NOISE_PRIOR_ROWS: f64 = 20.0;

/// No sample's noise, and no feature's variance, is taken as less than this share of the typical.
pub(crate) const LEAST_VARIANCE: f64 = 1e-4;

/// The least variance of the features' log-variances: their standard deviations differ by 10% or more.
pub(crate) const LEAST_LOG_VARIANCE_SPREAD: f64 = 0.05;

// Absent features.

/// The share of the features that are absent from a condition of any one size is estimated within
/// these bounds. Far more would be a batch effect on detection.
pub(crate) const ABSENT_SHARES: (f64, f64) = (0.00003, 0.003);

/// This many features that look absent are put down to coincidence, and do not raise that share.
pub(crate) const COINCIDENCES: f64 = 2.0;

/// The factors explain at least this share of a condition's indicator.
pub(crate) const LEAST_R_SQUARED: f64 = 0.75;

/// Absence is considered where chance would have to account for this many of a feature's gaps, or
/// a detectability this many standard deviations below the usual.
pub(crate) const FEWEST_CHANCE_GAPS: f64 = 1.5;
pub(crate) const ODD_DETECTABILITY: f64 = 1.5;

/// Up to this detectability, features are detected alike: it is under a fifth of the unexplained margin.
pub(crate) const SLIGHT_DETECTABILITY: f64 = 0.5;

/// An absent value is put this many standard deviations beyond the limit, where 84% go undetected.
pub(crate) const ABSENT_DEPTH: f64 = 1.0;

/// But it goes no further than this many standard deviations of the levels, where observed values end.
pub(crate) const ABSENT_REACH: f64 = 2.0;

/// Its standard deviation grows by this share of the move, so that the interval stays clear of where it was.
pub(crate) const ABSENT_DOUBT: f64 = 0.4;

// EM.

/// Iterations for the values alone, and at most for a gradual curve and for a hard limit.
pub(crate) const VALUE_ITERATIONS: usize = 3;
pub(crate) const GRADUAL_ITERATIONS: usize = 25;
pub(crate) const HARD_ITERATIONS: usize = 12;

/// Iterations for a gradual curve that is only there for a hard limit to beat.
pub(crate) const BASELINE_ITERATIONS: usize = 7;

/// EM stops when two iterations in a row change the log-likelihood by less than this for each cell.
pub(crate) const TOLERANCE: f64 = 2e-4;

/// Passes over a new row, after which its variance and its sites have settled.
pub(crate) const ROW_PASSES: usize = 3;

/// A gradual curve is no narrower than this share of a feature's typical spread. Sharper ones are
/// hard limits, which are fitted exactly.
pub(crate) const NARROWEST_CURVE: f64 = 0.125;

/// Features' own detectability makes up at most 94% of the margin's unexplained variance. Beyond
/// that each feature has its own limit, and expectation propagation is no longer accurate.
pub(crate) const MOST_DETECTABILITY: f64 = 4.0;

/// Beyond what its values explain, a feature's level is expected to move its margin by about this
/// many times the detectability, or this least one. Where features are detected alike, a trend in
/// their levels is then read as one in their values.
pub(crate) const LEVEL_EFFECT: f64 = 2.0;
pub(crate) const LEAST_EXPECTED_DETECTABILITY: f64 = 0.3;

/// The least and the most chance of a gap on the safe side, and of a value beyond the limit.
pub(crate) const STRAY_CHANCES: (f64, f64) = (1e-5, 0.45);
