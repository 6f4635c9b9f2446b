//! Tests that drive the `genefill` binary.

mod causes;
mod cookbook;
mod draws;
mod evaluation;
mod helpers;
mod impute;
#[cfg(target_os = "linux")]
mod limits;
mod manual;
mod memory;
mod model;
#[cfg(unix)]
mod safety;
