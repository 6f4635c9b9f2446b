//! Fits a line by least absolute deviations, through one wild value and one gap.

use genefill_robust_regression::{Design, Error, Solver};

fn main() -> Result<(), Error> {
    let doses = [0.0, 1.0, 2.0, 3.0, 4.0, 5.0];
    let design = Design::from_fn(doses.len(), 2, |row, predictor| [1.0, doses[row]][predictor])?;
    let fit = Solver::default().fit(&design, &[1.1, 2.9, 500.0, 7.0, f64::NAN, 11.2])?;
    println!("intercept and slope {:.2?}, through the rows {:?}", fit.coefficients, fit.basis);
    Ok(())
}
