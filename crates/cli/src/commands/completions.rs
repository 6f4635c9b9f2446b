//! `genefill completions`.

use anyhow::Result;
use clap_complete::Shell;

use crate::output;

/// Print a shell's completion script
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  genefill completions bash > ~/.local/share/bash-completion/completions/genefill")]
pub struct Args {
    /// The shell
    shell: Shell,
}

pub fn run(args: Args, mut cli: clap::Command) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut cli, "genefill", &mut script);
    output::print(&String::from_utf8(script)?)
}
