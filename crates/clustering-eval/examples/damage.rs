//! Measures how far a fill by row means moves the clusters of features.

use genefill_clustering_eval::{Algorithm, CLUSTER_COUNTS, Context, Reference, Result};
use genefill_simulation::Simulation;

fn main() -> Result<()> {
    let simulation = Simulation::new(500, 20, 1);
    let context = Context::default();
    let reference = Reference::new(&simulation.complete()?, Algorithm::Pam, &context)?;
    let hidden = simulation.with_gaps(0.2)?;
    let filled = hidden.matrix().filled(&hidden.matrix().row_mean_estimates());
    for (clusters, distance) in CLUSTER_COUNTS.zip(reference.distances(&filled, &context)?) {
        println!("{clusters} clusters: MNHD {distance:.3}");
    }
    Ok(())
}
