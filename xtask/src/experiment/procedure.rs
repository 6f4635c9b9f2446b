//! An experiment: its name, and how to compute it.

use anyhow::Result;

use super::exhibit::Exhibit;
use super::lab::Lab;

type Procedure = Box<dyn Fn(&Lab) -> Result<Vec<Exhibit>>>;

/// What a paper prints under one number.
pub struct Experiment {
    pub name: String,
    pub run: Procedure,
}

impl Experiment {
    pub fn new(name: impl Into<String>, run: impl Fn(&Lab) -> Result<Vec<Exhibit>> + 'static) -> Self {
        Self { name: name.into(), run: Box::new(run) }
    }

    pub fn one(name: impl Into<String>, run: impl Fn(&Lab) -> Result<Exhibit> + 'static) -> Self {
        Self::new(name, move |lab| Ok(vec![run(lab)?]))
    }
}
