//! Groups of arguments that several commands share.

mod brief;
mod choice;
mod input;
mod job;
mod run;
mod sheet;

pub use brief::with_brief_help;
pub use choice::choice;
pub use input::InputArgs;
pub use job::JobArgs;
pub use run::RunArgs;
pub use sheet::{SheetArgs, read_sheet};
