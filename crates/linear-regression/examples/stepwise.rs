//! Refines a fill by stepwise regression, and shows which samples predict the first one.

use genefill_linear_regression::{Context, Imputer, LsGene, Lsr, Result};
use genefill_simulation::Simulation;

fn main() -> Result<()> {
    let hidden = Simulation::new(1000, 20, 1).with_gaps(0.1)?;
    let context = Context::default();
    let filled = Lsr::new(Box::new(LsGene::default())).impute(hidden.matrix(), &context)?;
    println!("{}", filled.diagnostics.parameters["models"][0]);
    Ok(())
}
