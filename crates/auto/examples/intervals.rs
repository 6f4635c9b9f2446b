//! Fills a matrix, and gives each estimate a 95% interval.

use genefill_auto::{Auto, Context, Imputer, Result};
use genefill_simulation::Simulation;

fn main() -> Result<()> {
    let hidden = Simulation::new(1000, 20, 1).with_gaps(0.1)?;
    let context = Context::default();
    let filled = Auto { uncertainty: true, draws: 0 }.impute(hidden.matrix(), &context)?;
    let sds = filled.sd.unwrap_or_default();
    for ((value, sd), truth) in filled.values.iter().zip(sds).zip(hidden.truth()).take(5) {
        println!("{value:.2} ± {:.2}, truly {truth:.2}", 1.96 * sd);
    }
    Ok(())
}
