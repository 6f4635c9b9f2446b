//! The finer models, each of which proposes corrections to the global estimates.

mod correlated;
mod local;
mod mixtures;
mod part;
mod robust;
#[cfg(test)]
mod tests;

pub(crate) use correlated::Correlated;
pub(crate) use local::Local;
pub(crate) use mixtures::{Mixtures, mixture_rows};
pub(crate) use part::{Correction, Part, Variants};
pub(crate) use robust::Robust;
