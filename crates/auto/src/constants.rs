//! Every statistical constant of `auto`, with its reason. The manual's page on `auto` has the
//! formulas that they enter. Sizes that only concern speed stay beside their loops.

use genefill_numerics::Lanes;

// The global model.

/// The degrees of freedom of every Student-t over the samples. Real features differ in spread about
/// as much as this says, and the error changes little from 8 to 15.
pub(crate) const DEGREES_OF_FREEDOM: f64 = 10.0;

/// The ridges on the covariance that hidden cells choose among, from the usual one up.
pub(crate) const GLOBAL_RIDGES: [f64; 4] = [1.5, 4.0, 10.0, 25.0];

/// With more rows than this for each sample, the ridge is too small to be worth choosing.
pub(crate) const ROWS_PER_SAMPLE_FOR_PLAIN_RIDGE: usize = 20;

/// EM stops when an iteration moves the estimates by this share of their error, which changes the
/// squared error by a thousandth.
pub(crate) const EM_TOLERANCE: f64 = 0.03;

/// The most iterations of EM: from the start, after a change of ridge, and when the hidden cells return.
pub(crate) const FIRST_ITERATIONS: usize = 12;
pub(crate) const RIDGE_ITERATIONS: usize = 4;
pub(crate) const UPDATE_ITERATIONS: usize = 3;

/// With over twice this many rows, and for each sample, the first iterations see only that many.
/// A few on more rows then remove most of that sample's noise.
pub(crate) const FEWEST_COARSE_ROWS: usize = 2000;
pub(crate) const COARSE_ROWS_PER_SAMPLE: usize = 10;
pub(crate) const FINE_ITERATIONS: usize = 2;

/// More cells than this no longer improve one covariance.
pub(crate) const GLOBAL_CELLS: usize = 2_400_000;

/// Distances are taken after this power of the covariance: most of the way to whitening (-0.5), so
/// that neither the few large axes nor the many noisy ones decide alone.
pub(crate) const METRIC_POWER: f64 = -0.375;

// Local covariances.

/// The rows found by distance: this many for each sample, within limits. After the gaps' directions are
/// removed, the nearest two thirds make the wide neighbourhood, which is enough for a covariance.
pub(crate) const CANDIDATES_PER_SAMPLE: usize = 16;
pub(crate) const LOCAL_CANDIDATES: (usize, usize) = (300, 600);

/// The rows of the narrow neighbourhood, about the size of a module of co-expressed genes.
pub(crate) const NARROW_NEIGHBOURS: usize = 60;

/// The eight variants, from trusting the neighbours to barely doing so: the ridge as a multiple of
/// the neighbours' variance, and the narrow neighbourhood's share of the covariance and of the mean.
pub(crate) const LOCAL_RIDGES: Lanes = Lanes([0.25, 0.7, 2.0, 0.5, 1.5, 1.0, 3.0, 1.0]);
pub(crate) const NARROW_COVARIANCE_SHARES: Lanes = Lanes([0.0, 0.0, 0.0, 0.4, 0.4, 1.0, 1.0, 0.0]);
pub(crate) const NARROW_MEAN_SHARES: Lanes = Lanes([0.0, 0.0, 0.0, 0.4, 0.4, 1.0, 1.0, 1.0]);

/// Neighbours say nothing of a covariance with fewer rows than this for each sample.
pub(crate) const ROWS_PER_SAMPLE_FOR_LOCAL: usize = 2;

/// Above this many features × samples², the mixtures give most of the gain in far less time.
pub(crate) const MOST_LOCAL_WORK: usize = 100_000_000;

/// The part serves the rows with the most error at stake, where most of its gain is: at most this share
/// of the rows with gaps, and less by this number over the samples, as a row's cost grows with them.
pub(crate) const MOST_LOCAL_SHARE: f64 = 0.5;
pub(crate) const LOCAL_SHARE_TIMES_SAMPLES: f64 = 12.0;

// Neighbours.

/// Among more training rows than this, a search meets only those of the nearest clusters.
pub(crate) const MOST_ROWS_FOR_AN_EXACT_SEARCH: usize = 8000;

/// It then meets about this many cells, within these numbers of rows: several times the largest neighbourhood.
pub(crate) const SEARCHED_CELLS: usize = 200_000;
pub(crate) const SEARCHED_ROWS: (usize, usize) = (2000, 4000);

// Regression on correlated features.

/// The predictors of each feature. Further ones add little, at a cubic cost.
pub(crate) const PREDICTORS: usize = 32;

/// The eight variants: the predictors' total prior variance beside the global model's 1, in steps of
/// three. The first four share it out evenly, and the last four mostly to the closest.
pub(crate) const PREDICTOR_VARIANCES: Lanes = Lanes([0.05, 0.15, 0.5, 1.5, 0.05, 0.15, 0.5, 1.5]);

/// Added to 1 − r², so that an exact copy does not take all the prior variance.
pub(crate) const LEAST_UNEXPLAINED_SHARE: f32 = 0.02;

// Mixtures.

/// Mixtures need this many rows for each sample. Their cost is quadratic in the samples, so these
/// are limited too.
pub(crate) const ROWS_PER_SAMPLE_FOR_MIXTURES: usize = 20;
pub(crate) const MOST_MIXTURE_SAMPLES: usize = 128;

/// The components of the four mixtures, in eights. Their sizes differ so that their errors do.
pub(crate) const MIXTURE_SIZES: [usize; 4] = [1, 2, 2, 3];

/// More components pay where there are this many training rows, and features, for each sample.
pub(crate) const LARGE_MIXTURE_SIZES: [usize; 4] = [2, 3, 4, 7];
pub(crate) const ROWS_PER_SAMPLE_FOR_LARGE_MIXTURES: usize = 150;
pub(crate) const FEATURES_PER_SAMPLE_FOR_LARGE_MIXTURES: usize = 600;

/// Mixtures learn from at most this many rows: several hundred for each component of the largest.
pub(crate) const MOST_MIXTURE_ROWS: usize = 24_000;

/// The gaps' conditional covariances cost more than all else in an iteration, and differ little from row
/// to row. Of the rows that solve for this many cells or more, one in this many stands for the others.
pub(crate) const FEWEST_SAMPLED_GAPS: usize = 8;
pub(crate) const ROWS_PER_GAP_COVARIANCE: usize = 4;

/// Mixtures that stop early differ more, and their average predicts better.
pub(crate) const MIXTURE_ITERATIONS: usize = 3;

/// All but the last iteration see half of the rows, and at least this many for each sample.
pub(crate) const COARSE_MIXTURE_ROWS_PER_SAMPLE: usize = 60;

/// In a component's covariance, the global one counts as this many rows for each sample.
pub(crate) const GLOBAL_ROWS_PER_SAMPLE: f64 = 2.0;

/// A row with less than this share in a component is left out of it, which saves most of the sums.
pub(crate) const LEAST_RESPONSIBILITY: f32 = 0.05;

/// The variants raise the likelihoods to these powers, as fitted components are overconfident.
pub(crate) const LIKELIHOOD_POWERS: [f32; 3] = [0.5, 0.2, 1.0];

// Robust corrections.

/// Huber's thresholds in standard deviations: one doubts half of the cells, the other only outliers.
pub(crate) const HUBER_THRESHOLDS: [f64; 2] = [0.7, 1.8];

/// The third variant shrinks every residual by this share, which gives it the others' size.
pub(crate) const RESIDUAL_SHRINKAGE: f64 = 0.3;

// Hidden cells.

/// The share of the observed cells to hide. More would make the trial unlike the real task.
pub(crate) const HIDDEN_SHARE: f64 = 0.08;

/// More hidden cells than this no longer improve the weights. Rows are the costly unit.
pub(crate) const MOST_HIDDEN_CELLS: usize = 20_000;
pub(crate) const MOST_HIDDEN_ROWS: usize = 2500;

/// No sample loses more than this share of its values, or one that is mostly gaps would lose all.
pub(crate) const MOST_HIDDEN_OF_A_SAMPLE: f64 = 0.2;

/// Where the gaps give too few patterns, scattered cells make up this many, or a quarter of those wanted.
pub(crate) const FEWEST_HIDDEN_CELLS: usize = 300;

/// A small matrix is hidden up to this many times, until enough cells were seen: some fifty for each
/// weight, and more with each sample, since the samples' errors differ.
pub(crate) const MOST_TRIALS: u64 = 3;
pub(crate) const ENOUGH_HIDDEN_CELLS: usize = 1500;
pub(crate) const HIDDEN_CELLS_PER_SAMPLE: usize = 10;

/// If no more than this share of the cells was hidden, the models are not refitted with them.
pub(crate) const NEGLIGIBLE_HIDDEN_SHARE: f64 = 0.006;

// The pilot.

/// From this many cells on, trying the parts first costs little beside paying for them everywhere.
pub(crate) const FEWEST_PILOTED_CELLS: usize = 2_000_000;

/// A part that lowers the error by less than this share is left out. Each takes a third of the time or more.
pub(crate) const LEAST_GAIN: f64 = 0.003;

/// `local` serves all rows if it lowers the error of those that it serves by this share, as with many
/// small modules. From this many cells on, that is measured well and at no cost to speak of.
pub(crate) const LEAST_GAIN_FOR_ALL_ROWS: f64 = 0.01;
pub(crate) const FEWEST_CELLS_TO_MEASURE_LOCAL: usize = 250_000;

/// The mixtures are tried as one of sixteen components, on this many rows for each sample.
pub(crate) const PILOT_MIXTURE_SIZES: [usize; 1] = [2];
pub(crate) const PILOT_ROWS_PER_SAMPLE: usize = 100;

// Stacking.

/// What each part's typical correction weighs before any cell is seen: the four are averaged.
pub(crate) const PRIOR_WEIGHT: f64 = 0.25;

/// The prior precision of a weight, which is expected within about a seventh of its prior.
pub(crate) const WEIGHT_PRECISION: f64 = 45.0;

/// An error beyond this many median errors, or four standard deviations, counts linearly.
pub(crate) const HUBER_MEDIAN_ERRORS: f64 = 6.0;

/// Covariates are scaled to this standard deviation, so that weights vary a little less than they
/// are uncertain, and cut at this size, so that an odd feature does not extrapolate.
pub(crate) const COVARIATE_SD: f64 = 0.8;
pub(crate) const LARGEST_COVARIATE: f64 = 1.25;

// Calibration.

/// Errors are fitted as Student-t with these degrees of freedom, so that a few cannot decide.
pub(crate) const ERROR_DEGREES_OF_FREEDOM: f64 = 6.0;

/// The 97.5% quantile of that t.
pub(crate) const ERROR_QUANTILE: f64 = 2.447;

/// The share of the errors that the intervals are to cover.
pub(crate) const COVERAGE: f64 = 0.95;

/// Steps of Fisher scoring, after which the coefficients no longer move.
pub(crate) const SCORING_STEPS: usize = 5;

/// The prior precision of a coefficient of the log-variance, which is expected within about a half.
pub(crate) const VARIANCE_COEFFICIENT_PRECISION: f64 = 10.0;

/// The t's own quantile counts as this many hidden cells: two beyond the 95th percentile.
pub(crate) const QUANTILE_PRIOR_CELLS: f64 = 40.0;

/// The parts' disagreement is taken on top of this share of the global variance, so that its
/// logarithm is finite where they agree.
pub(crate) const DISAGREEMENT_FLOOR: f32 = 0.3;

/// A part's variance is held within this factor of the global one; beyond it, the part has degenerated.
pub(crate) const LARGEST_VARIANCE_RATIO: f32 = 1e3;

// Gaps that depend on their values.

/// This share of the shift that a curve gives an estimate counts as error.
pub(crate) const DOUBTED_SHARE_OF_A_SHIFT: f64 = 0.5;

/// Hidden cells show only the detected side of the errors. With the other side, their variance is
/// about this many times larger.
pub(crate) const CENSORED_VARIANCE_FACTOR: f64 = 1.3;

/// The errors of such gaps lean to one side, so intervals that cover them overstate the RMSE by about this.
pub(crate) const DOUBT_IN_A_DEVIATION: f64 = 1.35;

/// If chance accounts for under this share of the gaps, draws keep beyond a hard limit. Otherwise
/// only those do whose estimate lies this many standard deviations beyond it.
pub(crate) const FEW_CHANCE_GAPS: f64 = 0.15;
pub(crate) const LEAST_DEPTH_FOR_A_BOUND: f64 = 0.5;

// Unusual features.

/// Features are on different scales if the 90% quantile of their spreads is this many times the 10%
/// quantile. Within one kind of assay it is under 10, given this many values to judge a spread by.
pub(crate) const MIXED_SPREAD_RATIO: f64 = 20.0;
pub(crate) const FEWEST_VALUES_FOR_A_SPREAD: usize = 10;

/// Rows are copies if, apart from their levels, they differ by under this share of their spread,
/// which allows for rounding. With fewer values than this, they may agree by chance.
pub(crate) const TWIN_TOLERANCE: f64 = 0.01;
pub(crate) const FEWEST_VALUES_FOR_A_TWIN: usize = 5;

// Size and shape.

/// The training sample holds about this many cells, within these numbers of rows. With hundreds of
/// small modules `kin` gains from all of them, and its index keeps the search as quick.
pub(crate) const TRAINING_CELLS: usize = 7_200_000;
pub(crate) const FEWEST_TRAINING_ROWS: usize = 8000;
pub(crate) const MOST_TRAINING_ROWS: usize = 72_000;

/// A matrix whose sides are within this factor is modelled both ways, as the two errors partly cancel.
pub(crate) const NEAR_SQUARE: usize = 2;
