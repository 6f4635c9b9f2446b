//! The files that `impute` writes.

use std::ffi::OsString;
use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use genefill_core::Context;
use genefill_io::{Fill, Format, Input, OutputFormat, Target};

use super::args::{Args, MOST_DRAWS};
use super::summary::Record;
use crate::exit::{WrongCall, despite_closed_pipe};
use crate::output::{self, Output};

/// Every output of a run, created before the work starts.
pub struct Outputs {
    filled: TableOutput,
    draws: Vec<TableOutput>,
    /// Where an earlier run with more draws would have left the rest.
    later_draws: Vec<PathBuf>,
    mask: Option<TableOutput>,
    uncertainty: Option<TableOutput>,
    summary: Option<Output>,
    report: Option<Output>,
}

struct TableOutput {
    output: Output,
    target: Target,
}

impl TableOutput {
    fn write(&mut self, fill: &Fill, context: &Context) -> Result<()> {
        despite_closed_pipe(fill.write(self.target, &mut self.output, context))
    }
}

impl Outputs {
    pub fn create(args: &Args, input: &Input) -> Result<Self> {
        let format = input.format();
        let path = args.output.as_deref().unwrap_or(Path::new("-"));
        // A table with added features, or the matrix of a long one, is a converted one.
        let settled =
            |target: Target| if args.add_features || input.is_pivoted() { target.plain(input) } else { target };
        let target = match args.output_format {
            Some(chosen) => settled(Target::named(chosen, path, format)?),
            None => settled(Target::for_path(path, input)?),
        };
        check_destination(args, path, target, format)?;
        let side = |path: &Path| -> Result<_> {
            Ok(TableOutput { target: settled(Target::for_path(path, input)?), output: Output::create(path)? })
        };
        let draw = |number| Ok(TableOutput { target, output: Output::create(&draw_path(path, number))? });
        // A converted table lacks things that the input has, so it never takes the input's place.
        let replaceable = (target.format == OutputFormat::Same).then_some(args.input.as_path());
        let later_numbers = args.draws.into_iter().flat_map(|draws| draws + 1..=MOST_DRAWS);
        Ok(Self {
            filled: TableOutput { target, output: Output::create_in_place_of(path, replaceable)? },
            draws: (1..=args.draws.unwrap_or(0)).map(draw).collect::<Result<_>>()?,
            later_draws: later_numbers.map(|number| draw_path(path, number)).collect(),
            mask: args.mask.as_deref().map(side).transpose()?,
            uncertainty: args.uncertainty.as_deref().map(side).transpose()?,
            summary: Output::optional(args.summary.as_deref())?,
            report: Output::optional(args.report.as_deref())?,
        })
    }

    pub fn write_tables(&mut self, values: Fill, sd: Option<Fill>, draws: Vec<Fill>, context: &Context) -> Result<()> {
        self.filled.write(&values, context)?;
        if let Some(mask) = &mut self.mask {
            mask.write(&values.mask(), context)?;
        }
        if sd.is_some() != self.uncertainty.is_some() || draws.len() != self.draws.len() {
            bail!("the method gave no uncertainty; use --method auto");
        }
        if let Some((output, sd)) = self.uncertainty.as_mut().zip(sd) {
            output.write(&sd.deviations(), context)?;
        }
        self.draws.iter_mut().zip(&draws).try_for_each(|(output, draw)| output.write(draw, context))
    }

    /// Where large temporary files go: beside the output, since the system's folder may be in memory.
    pub fn scratch_folder(&self) -> PathBuf {
        self.filled.output.folder().map_or_else(std::env::temp_dir, Path::to_owned)
    }

    pub fn write_report(&mut self, page: &str) -> Result<()> {
        self.report.as_mut().map_or(Ok(()), |report| report.write_text(page))
    }

    /// Writes the summary, and puts all files in their places. Returns the earlier draws that it removed.
    pub fn finish(mut self, record: &Record) -> Result<Vec<PathBuf>> {
        if let Some(summary) = &mut self.summary {
            summary.write_json(record)?;
        }
        let tables = [Some(self.filled), self.mask, self.uncertainty].into_iter().flatten().chain(self.draws);
        output::commit(tables.map(|table| table.output).chain(self.summary).chain(self.report), self.later_draws)
    }
}

fn check_destination(args: &Args, path: &Path, target: Target, format: Format) -> Result<()> {
    if output::is_standard(path) && args.draws.is_some() {
        bail!(WrongCall("--draws writes files beside the output; name one with -o FILE".into()));
    }
    if output::is_standard(path) && !target.is_text(format) && std::io::stdout().is_terminal() {
        bail!(WrongCall("the output is not text; name a file with -o, or pass --output-format tsv".into()));
    }
    Ok(())
}

/// `filled.tsv.gz` gives `filled.draw1.tsv.gz`.
fn draw_path(output: &Path, number: u16) -> PathBuf {
    let is_gzipped = output.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz"));
    let inner = if is_gzipped { output.with_extension("") } else { output.to_owned() };
    let mut name = OsString::from(inner.file_stem().unwrap_or_default());
    name.push(format!(".draw{number}"));
    for extension in inner.extension().into_iter().chain(output.extension().filter(|_| is_gzipped)) {
        name.push(".");
        name.push(extension);
    }
    output.with_file_name(name)
}
