//! Fills gaps with values at the low end of each sample.

use genefill_baselines::{BelowLimit, Context, Imputer, Matrix, Result};

fn main() -> Result<()> {
    let intensities = Matrix::from_rows(&[[21.0, f64::NAN], [25.5, 25.1], [23.2, 22.8], [f64::NAN, 20.4]])?;
    let filled = BelowLimit::MinDet.impute(&intensities, &Context::default())?;
    println!("{:.2?}", intensities.filled(&filled.values).values());
    Ok(())
}
