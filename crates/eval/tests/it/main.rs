//! The library against R's stored results and cases worked by hand.

mod compare;
mod describe;
mod hide;
mod score;
mod statistics;

const GAP: f64 = f64::NAN;

#[track_caller]
fn assert_close(found: f64, expected: f64) {
    assert!((found - expected).abs() <= 1e-8 * expected.abs(), "{found} is not {expected}");
}
