//! Whether a run fits in memory, is streamed, or is refused.

use std::fmt::Display;

use anyhow::{Result, bail};
use bytesize::ByteSize;
use genefill_core::{Context, Matrix};
use genefill_framework::{Job, Workload};
use genefill_io::{Description, Format, Input, Stream, Table};

use super::args::Args;
use crate::known::Known;
use crate::memory::{self, Room};

/// The program itself and its buffers for reading and writing.
const BASE_BYTES: u64 = 32 << 20;

/// A feature's id and its place in the list of gaps.
const BYTES_PER_FEATURE: u64 = 64;

/// A sample's name and its share of the buffers, which grow with the width of the table.
const BYTES_PER_SAMPLE: u64 = 1536;

/// The size of a file suggests its number of rows only to within this factor.
const SHAPE_DOUBT: u64 = 4;

/// The cells of a block, at most, and the bytes that each takes while it is filled.
const BLOCK_CELLS: u64 = 1 << 22;
const BYTES_PER_BLOCK_CELL: u64 = 128;

pub enum Plan {
    Whole(Table),
    /// The file, and the bytes that fitting may take.
    Blocks(Stream, u64),
}

impl Plan {
    /// Reads the input, or only checks it if it has to be streamed.
    pub fn make(args: &Args, job: &Job, input: Input, known: Option<&Known>, context: &Context) -> Result<Self> {
        let asked = args.memory.map(|size| Room { bytes: size.as_u64(), source: "--memory allows" });
        let least = asked.into_iter().chain(memory::room()).min_by_key(|room| room.bytes);
        let Room { bytes: limit, source } = least.unwrap_or(Room { bytes: u64::MAX, source: "the machine has" });
        let budget =
            Budget { args, job, known, context, limit, source, obstacle: obstacle_to_streaming(args, job, &input) };
        let (features, samples) = input.expected_shape();
        let guess = budget.whole(features, samples, 0)?;
        if guess / SHAPE_DOUBT > limit && !budget.may_stream() {
            bail!(budget.refusal(guess));
        }
        if guess.saturating_mul(SHAPE_DOUBT) < limit && asked.is_none() {
            let table = input.read(context)?;
            return match budget.exactly(table.description())? {
                needed if needed <= limit => Ok(Self::Whole(table)),
                needed => bail!(budget.refusal(needed)),
            };
        }
        // Near the limit, a pass that keeps nothing finds the true size first.
        let stream = input.stream(context)?;
        match budget.exactly(stream.description())? {
            needed if needed <= limit => Ok(Self::Whole(stream.read(context)?)),
            _ if budget.may_stream() => budget.blocks(stream),
            needed => bail!(budget.refusal(needed)),
        }
    }
}

/// Refuses a table from which the machine has no room to learn.
pub fn check_room_to_train(job: &Job, table: &Table, context: &Context) -> Result<()> {
    let matrix = table.matrix();
    let workload = Workload {
        features: matrix.features(),
        samples: 0,
        gaps: matrix.gaps().len(),
        reference_samples: Some(matrix.samples()),
    };
    let needed = job.memory_needed(workload, context)?;
    match memory::room() {
        Some(room) if room.bytes < needed => bail!(shortfall(table.name(), needed, room)),
        _ => Ok(()),
    }
}

fn shortfall(name: impl Display, needed: u64, Room { bytes, source }: Room) -> String {
    let [needed, limit] = [needed, bytes].map(|bytes| ByteSize(bytes).display().si());
    format!("{name}: the run needs about {needed} of memory, but {source} {limit}")
}

fn obstacle_to_streaming(args: &Args, job: &Job, input: &Input) -> Option<&'static str> {
    let obstacles = [
        (job.check_blockwise().is_err(), "with --method auto"),
        (matches!(input.format(), Format::Xlsx | Format::Arrow), "from a text or Parquet file"),
        (!input.has_features_in_rows(), "with one feature in each row"),
        (args.reference.is_some() || args.model.is_some(), "without --reference or --model"),
        (args.report.is_some(), "without --report"),
    ];
    obstacles.into_iter().find(|obstacle| obstacle.0).map(|obstacle| obstacle.1)
}

struct Budget<'a> {
    args: &'a Args,
    job: &'a Job,
    known: Option<&'a Known>,
    context: &'a Context,
    limit: u64,
    /// What sets the limit.
    source: &'static str,
    /// What streaming would take that this run lacks.
    obstacle: Option<&'static str>,
}

impl Budget<'_> {
    fn may_stream(&self) -> bool {
        self.args.memory.is_some() && self.obstacle.is_none()
    }

    fn whole(&self, features: usize, samples: usize, gaps: usize) -> Result<u64> {
        let table = |features: usize, samples: usize| {
            (features as u64)
                .saturating_mul(BYTES_PER_FEATURE + 8 * samples as u64)
                .saturating_add(BYTES_PER_SAMPLE * samples as u64)
        };
        if let Some(Known::Model(model, _)) = self.known {
            let work =
                model.memory_needed(Workload { features, samples, gaps, reference_samples: None }, self.job.draws);
            return Ok([work, table(features, samples)].into_iter().fold(BASE_BYTES, u64::saturating_add));
        }
        let reference = self.known.and_then(Known::reference).map(Table::matrix);
        // The reference is held as it was read, and again in the order of the input's features.
        let held = reference.map_or(0, |known| table(known.features().saturating_add(features), known.samples()));
        let workload = Workload { features, samples, gaps, reference_samples: reference.map(Matrix::samples) };
        let work = self.job.memory_needed(workload, self.context)?;
        Ok([work, table(features, samples), held].into_iter().fold(BASE_BYTES, u64::saturating_add))
    }

    fn exactly(&self, input: &Description) -> Result<u64> {
        self.whole(input.features, input.samples, input.gaps.values().sum())
    }

    fn blocks(&self, stream: Stream) -> Result<Plan> {
        let Description { features, samples, .. } = *stream.description();
        // Each output keeps where every row's estimates start.
        let fixed = BASE_BYTES
            + BYTES_PER_SAMPLE * samples as u64
            + 8 * features as u64 * (1 + u64::from(self.job.uncertainty) + self.job.draws as u64);
        // A quarter of the rest is for the block at hand.
        let fewest = fixed + self.job.fit_memory(samples) / 3 * 4;
        if fewest > self.limit {
            bail!("{}, even in blocks", self.shortfall(fewest));
        }
        let quarter = (self.limit - fixed) / 4;
        let block_rows = (quarter / BYTES_PER_BLOCK_CELL).min(BLOCK_CELLS) / samples as u64;
        Ok(Plan::Blocks(stream.with_block_rows(block_rows as usize), 3 * quarter))
    }

    fn shortfall(&self, needed: u64) -> String {
        shortfall(self.args.input.display(), needed, Room { bytes: self.limit, source: self.source })
    }

    fn refusal(&self, needed: u64) -> String {
        match self.obstacle {
            Some(obstacle) => format!("{}; --memory can stream the table, but only {obstacle}", self.shortfall(needed)),
            None => format!("{}; pass --memory SIZE to stream the table", self.shortfall(needed)),
        }
    }
}
