//! Converts a table to the format of another extension: `convert INPUT OUTPUT`.

use genefill_io::{ReadOptions, Result};

fn main() -> Result<()> {
    let [_, input, output] = &Vec::from_iter(std::env::args())[..] else {
        eprintln!("usage: convert INPUT OUTPUT");
        return Ok(());
    };
    let table = genefill_io::read(input, &ReadOptions::default())?;
    println!("{}", table.description());
    let no_estimates = vec![f64::NAN; table.matrix().gaps().len()];
    table.fill(&no_estimates)?.save(output)
}
