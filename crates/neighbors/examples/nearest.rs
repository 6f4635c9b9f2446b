//! Lists the nearest features of one row, and fills all gaps from such neighbours.

use genefill_neighbors::{Context, Imputer, Knn, Metric, Result, nearest};
use genefill_simulation::Simulation;

fn main() -> Result<()> {
    let hidden = Simulation::new(1000, 20, 1).with_gaps(0.1)?;
    let context = Context::default();
    for neighbor in nearest(hidden.matrix(), 0, 5, Metric::Distance)? {
        println!("row {} differs by {:.2} in mean square", neighbor.row, neighbor.dissimilarity);
    }
    let filled = Knn::default().impute(hidden.matrix(), &context)?;
    println!("RMSE {:.3}", hidden.mean_squared_error(&filled.values).sqrt());
    Ok(())
}
