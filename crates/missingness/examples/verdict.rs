//! Finds why a matrix has gaps, and what that says of one of them.

use genefill_missingness::{Context, Missingness, Result, Settings};
use genefill_simulation::Simulation;

fn main() -> Result<()> {
    let matrix = Simulation::new(800, 12, 1).complete()?.map(|value| if value > 1.5 { f64::NAN } else { value });
    let missingness = Missingness::of(&matrix, &Settings::default(), &Context::default())?;
    println!("{}", missingness.verdict().sentence);
    if let (Some(explanation), Some((row, column))) = (missingness.explain(&matrix)?, matrix.gaps().cells().next()) {
        let limit = explanation.curve(row, column).limit();
        println!("The first gap is about {:.2}, over a limit of {limit:.2}", explanation.gap_values(row)[0].mean);
    }
    Ok(())
}
