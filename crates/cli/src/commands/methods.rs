//! `genefill methods`.

use std::fmt::Write;

use anyhow::Result;
use genefill_framework::{DEFAULT_METHOD, METHODS};

use crate::output;

/// List the methods, their options, and when to use which
#[derive(Debug, clap::Args)]
pub struct Args {
    /// Print only the names, one on each line
    #[arg(long)]
    names: bool,
}

pub fn run(args: Args) -> Result<()> {
    let width = METHODS.iter().map(|method| method.name.len()).max().unwrap_or(0) + 2;
    let mut text = String::new();
    for method in METHODS.iter() {
        if args.names {
            writeln!(text, "{}", method.name)?;
            continue;
        }
        let default = if method.name == DEFAULT_METHOD { " (the default)" } else { "" };
        writeln!(text, "{:width$}{}{default}", method.name, method.summary)?;
        writeln!(text, "{:width$}Use: {}", "", method.use_when)?;
        if !method.options.is_empty() {
            writeln!(text, "{:width$}Options: --{}", "", method.options.join(", --"))?;
        }
    }
    output::print(&text)
}
