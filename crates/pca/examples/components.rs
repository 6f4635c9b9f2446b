//! Fills a matrix by RPCA, and takes its principal components.

use genefill_pca::{Context, Imputer, PrincipalComponents, Result, Rpca};
use genefill_simulation::Simulation;

fn main() -> Result<()> {
    let hidden = Simulation::new(1000, 20, 1).with_gaps(0.1)?;
    let context = Context::default();
    let filled = hidden.matrix().filled(&Rpca::default().impute(hidden.matrix(), &context)?.values);
    let components = PrincipalComponents::of(&filled, 3, &context)?;
    println!("shares of the variance: {:.2?}", components.variance_shares);
    println!("loadings of the first component: {:.2?}", components.loadings.col_as_slice(0));
    Ok(())
}
