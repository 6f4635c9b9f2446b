//! A model of a reference's features, which fills any new sample with one small solve.
//!
//! A sample is regressed on the reference's [axes](basis). Each gap is then corrected by the
//! residuals of its [predictors](predictors) and of its [clusters](clusters), and moved by the
//! sample's own [curve of detection](detection). [Held-out samples](trials) weigh the corrections
//! and calibrate the errors.

mod basis;
mod clusters;
mod detection;
mod learnt;
mod model;
mod predictors;
mod regression;
mod trials;

pub use detection::Detection;
pub use learnt::Learnt;
pub use model::{NewSample, ReferenceModel};
