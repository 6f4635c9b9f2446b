//! Shows how NPRA's error depends on its bandwidth.

use genefill_kernel_regression::{Context, Imputer, Npra, Result};
use genefill_simulation::Simulation;

fn main() -> Result<()> {
    let hidden = Simulation::new(1000, 20, 1).with_gaps(0.1)?;
    let context = Context::default();
    for bandwidth in [0.5, 1.0, 2.0] {
        let filled = Npra { bandwidth, ..Npra::default() }.impute(hidden.matrix(), &context)?;
        println!("bandwidth {bandwidth}: RMSE {:.3}", hidden.mean_squared_error(&filled.values).sqrt());
    }
    Ok(())
}
