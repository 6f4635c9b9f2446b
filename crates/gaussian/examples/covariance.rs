//! Estimates the covariance of samples that have gaps, and fills them by the same model.

use genefill_gaussian::{Context, Em, EmParams, Imputer, Result};
use genefill_simulation::Simulation;

fn main() -> Result<()> {
    let hidden = Simulation::new(1000, 20, 1).with_gaps(0.1)?;
    let context = Context::default();
    let fitted = EmParams::default().fit(hidden.matrix(), &context)?;
    println!("the first two samples have the covariance {:.3}", fitted.normal.covariance(0, 1));
    println!("the first gap is {:.2}", Em.impute(hidden.matrix(), &context)?.values[0]);
    Ok(())
}
