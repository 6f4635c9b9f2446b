//! `cargo xtask fixtures`: the simulated matrices that the README and the tests use.

use genefill_simulation::Simulation;

pub fn run() -> anyhow::Result<()> {
    for (name, simulation) in [("expression", Simulation::new(600, 16, 1)), ("small", Simulation::new(120, 10, 2))] {
        let path = |suffix: &str| crate::paths::root().join("fixtures").join(format!("{name}{suffix}.tsv"));
        crate::tsv::write(&path(""), simulation.with_gaps(0.08)?.matrix(), 4)?;
        crate::tsv::write(&path(".truth"), &simulation.complete()?, 4)?;
    }
    Ok(())
}
