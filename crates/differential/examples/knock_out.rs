//! Finds a protein that one group lacks altogether.

use genefill_differential::{Context, Matrix, Result, SampleSheet, Test};
use genefill_simulation::Simulation;

fn main() -> Result<()> {
    let mut values = Simulation::new(1000, 8, 1).complete()?.into_values();
    values[..8].copy_from_slice(&[2.1, 1.8, 2.3, 2.0, -9.0, -9.0, -9.0, -9.0]);
    let matrix = Matrix::new(1000, 8, values)?.map(|value| if value < -1.5 { f64::NAN } else { value });

    let column = |name: &str, cells: &str| (name.to_owned(), cells.split(' ').map(String::from).collect());
    let sheet =
        SampleSheet::new(vec![column("sample", "a b c d e f g h"), column("group", "wt wt wt wt ko ko ko ko")])?;
    let findings = Test::default().run(&matrix, &sheet, &Context::default())?;
    println!("{}: {:#?}", findings.contrasts[0].name, findings.contrasts[0].changes[0]);
    Ok(())
}
