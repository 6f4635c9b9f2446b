//! Filling new samples, each on its own, from a trained model or from a reference.

mod file;
mod frame;
mod ids;
mod reference;
mod trained;

pub use ids::{Ids, Matches};
pub use trained::TrainedModel;
