//! One module for each subcommand.

pub mod compare;
pub mod completions;
pub mod fit;
pub mod impute;
pub mod inspect;
pub mod man;
pub mod methods;
pub mod score;
pub mod test;
