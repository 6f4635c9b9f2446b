//! `genefill man`.

use std::path::PathBuf;

use anyhow::{Context, Result};

use crate::output;

/// Print the man page, or write one for each command
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  genefill man ~/.local/share/man/man1")]
pub struct Args {
    /// The folder for genefill.1, genefill-impute.1 and the others [default: print genefill.1]
    folder: Option<PathBuf>,
}

pub fn run(args: Args, cli: clap::Command) -> Result<()> {
    if let Some(folder) = args.folder {
        let written = std::fs::create_dir_all(&folder).and_then(|()| clap_mangen::generate_to(cli, &folder));
        return written.with_context(|| folder.display().to_string());
    }
    let mut page = Vec::new();
    clap_mangen::Man::new(cli).render(&mut page)?;
    output::print(&String::from_utf8(page)?)
}
