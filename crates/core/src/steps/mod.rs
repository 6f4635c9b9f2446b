//! The steps around a method, which [`Imputer::impute`](crate::Imputer::impute) and the
//! framework's pipeline share.

mod magnitude;
mod repair;
mod selection;

pub use magnitude::Magnitude;
pub use repair::Repair;
pub use selection::Selection;
