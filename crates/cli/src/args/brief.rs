//! What `-h` shows, so that it fits on a screen.

use clap::{Arg, Command};

/// The options that most runs need. `--help` has all.
const BRIEF: [&str; 16] = [
    "output",
    "report",
    "uncertainty",
    "model",
    "sample_sheet",
    "method",
    "min_observed",
    "samples_in_rows",
    "columns",
    "baseline",
    "adjust",
    "methods",
    "rates",
    "truth",
    "gapped",
    "names",
];

/// `command` with the other options left to `--help`.
pub fn with_brief_help(command: Command) -> Command {
    let brief = |arg: Arg| {
        let is_hidden = !arg.is_positional() && !BRIEF.contains(&arg.get_id().as_str());
        arg.hide_short_help(is_hidden)
    };
    command.mut_subcommands(|command| command.mut_args(brief))
}
