//! How input files are read.

use std::path::Path;

use anyhow::Result;
use genefill_core::{Context, InputScale};
use genefill_io::{Format, Input, ReadOptions, Table, Zeros};

use super::choice::choice;
use crate::{memory, output};

/// The reading options.
#[derive(Debug, Clone, clap::Args)]
#[command(next_help_heading = "Reading", about = None, long_about = None)]
pub struct InputArgs {
    /// The file has samples in rows and features in columns
    #[arg(long)]
    samples_in_rows: bool,

    /// The columns that hold data: names, positions from 1, ranges (5-20, M1:M149) or patterns ('LFQ*')
    #[arg(long, value_name = "LIST")]
    columns: Vec<String>,

    /// A workbook's sheet, by name or position [default: the first that holds a table]
    #[arg(long, value_name = "SHEET")]
    sheet: Option<String>,

    /// One more token that marks a gap, such as 0 or n.d.; may be repeated
    #[arg(long, value_name = "TOKEN", allow_hyphen_values = true)]
    na: Vec<String>,

    /// The input's format [default: found from the content]
    #[arg(long, value_name = "FORMAT", value_parser = choice(Format::names()))]
    format: Option<Format>,

    /// Whether the table has a row of column names, where its content leaves that open
    #[arg(long, value_name = "yes|no", hide_possible_values = true, value_parser = choice(&[("yes", true), ("no", false)]))]
    header: Option<bool>,

    /// The line that has the column names, from 1, where the lines above it mislead
    #[arg(long, value_name = "N", conflicts_with = "header", value_parser = clap::value_parser!(u32).range(1..=100_000))]
    header_line: Option<u32>,

    /// What 0 means, where the format does not settle that
    #[arg(long, value_name = "gap|value", hide_possible_values = true, value_parser = choice(&Zeros::NAMES))]
    zeros: Option<Zeros>,

    /// The table has a row for each measurement, with these columns; `A+B` joins two into one id
    #[arg(long, value_name = "FEATURE,SAMPLE,VALUE", value_delimiter = ',', conflicts_with = "samples_in_rows")]
    long: Vec<String>,

    /// The decimal mark, where the numbers leave that open
    #[arg(long, value_name = "point|comma", hide_possible_values = true, value_parser = choice(&[("point", false), ("comma", true)]))]
    decimal: Option<bool>,

    /// What the numbers are [default: inferred from the program, the column names and the values]
    #[arg(long, value_name = "SCALE", value_parser = choice(&InputScale::NAMES))]
    pub input_scale: Option<InputScale>,

    /// Set for new samples: if 0 were their mark of a gap, their reference would have raised the question.
    #[arg(skip)]
    pub trusts_zeros: bool,
}

impl InputArgs {
    /// The options as the reader takes them, with the machine's free memory as the limit.
    pub fn options(&self) -> ReadOptions {
        ReadOptions {
            format: self.format,
            samples_in_rows: self.samples_in_rows,
            columns: self.columns.clone(),
            sheet: self.sheet.clone(),
            na: self.na.clone(),
            header: self.header,
            header_line: self.header_line.map(|line| line as usize),
            zeros: self.zeros,
            trusts_zeros: self.trusts_zeros,
            long: self.long.clone(),
            decimal_comma: self.decimal,
            memory: memory::available(),
        }
    }

    /// Opens `path` and keeps outputs from overwriting it.
    pub fn open(&self, path: &Path) -> Result<Input> {
        self.open_within(path, None)
    }

    /// As [`InputArgs::open`], for reading in at most `memory` bytes.
    pub fn open_within(&self, path: &Path, memory: Option<u64>) -> Result<Input> {
        output::protect(path)?;
        let options = self.options();
        Ok(Input::open(path, &ReadOptions { memory: options.memory.into_iter().chain(memory).min(), ..options })?)
    }

    /// Reads the table at `path`; `-` is standard input.
    pub fn read(&self, path: &Path, context: &Context) -> Result<Table> {
        Ok(self.open(path)?.read(context)?)
    }

    /// Reads a table of other samples, to which the choice of format, sheet and samples does not apply.
    pub fn read_reference(&self, path: &Path, memory: Option<u64>, context: &Context) -> Result<Table> {
        let columns = if self.samples_in_rows { self.columns.clone() } else { Vec::new() };
        let reading =
            Self { columns, format: None, sheet: None, header_line: None, trusts_zeros: false, ..self.clone() };
        Ok(reading.open_within(path, memory)?.read(context)?)
    }
}
