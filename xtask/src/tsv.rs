//! Plain tables of simulated matrices.

use std::io::{BufWriter, Write};
use std::path::Path;

use genefill_core::Matrix;

/// Writes `matrix` with numbered features and samples, `NA` for a gap and `decimals` decimals.
pub fn write(path: &Path, matrix: &Matrix, decimals: usize) -> anyhow::Result<()> {
    let mut file = BufWriter::new(std::fs::File::create(path)?);
    write!(file, "id")?;
    (1..=matrix.samples()).try_for_each(|sample| write!(file, "\ts{sample}"))?;
    for (index, row) in matrix.rows().enumerate() {
        write!(file, "\ng{}", index + 1)?;
        for value in row {
            if value.is_nan() { write!(file, "\tNA")? } else { write!(file, "\t{value:.decimals$}")? }
        }
    }
    writeln!(file)?;
    Ok(file.flush()?)
}
