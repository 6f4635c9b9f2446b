//! Student's t distribution.

use statrs::function::beta::{checked_beta_reg, inv_beta_reg};

/// The fraction of true changes that an interval misses.
const NON_COVERAGE: f64 = 0.05;

/// The probability of a t at least this far from zero, with these degrees of freedom.
pub(crate) fn compute_p_value(t: f64, degrees_of_freedom: f64) -> f64 {
    checked_beta_reg(0.5 * degrees_of_freedom, 0.5, degrees_of_freedom / (degrees_of_freedom + t * t))
        .unwrap_or(f64::NAN)
}

/// The t at the ends of a 95% interval.
pub(crate) fn compute_critical_value(degrees_of_freedom: f64) -> f64 {
    let fraction = inv_beta_reg(0.5, 0.5 * degrees_of_freedom, 1.0 - NON_COVERAGE);
    (degrees_of_freedom * fraction / (1.0 - fraction)).sqrt()
}

/// The log-likelihood of a difference that lies t standard errors from the best, relative to that one's.
#[inline]
pub(crate) fn compute_log_likelihood(t: f64, degrees_of_freedom: f64) -> f64 {
    -0.5 * (degrees_of_freedom + 1.0) * (t * t / degrees_of_freedom).ln_1p()
}

/// The size of the t that has this [log-likelihood](compute_log_likelihood).
pub(crate) fn invert_log_likelihood(log_likelihood: f64, degrees_of_freedom: f64) -> f64 {
    (degrees_of_freedom * (-2.0 * log_likelihood / (degrees_of_freedom + 1.0)).clamp(0.0, 600.0).exp_m1()).sqrt()
}
