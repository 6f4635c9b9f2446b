//! The search and the KNN imputers against naive versions and scikit-learn.

mod imputers;
mod search;
