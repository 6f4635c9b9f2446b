//! The inputs, written once and kept in the work folder.

use std::ffi::OsStr;
use std::fmt;
use std::fs::{self, File};
use std::io::{BufRead, BufReader, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context as _, ensure};
use genefill_core::{Context, Holdout, Matrix};
use genefill_numerics::stats::Moments;
use genefill_simulation::Simulation;

use super::args::Args;
use crate::paths::script;

const SIMULATION_SEED: u64 = 20;
const DECIMALS: usize = 4;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Case {
    /// The complete part of a real matrix, with a tenth of its cells hidden.
    Random(&'static str),
    /// The same with nothing hidden.
    Complete(&'static str),
    /// A study's real gaps, some of whose values matching between runs found.
    Unmatched(&'static str),
    Simulated {
        features: usize,
        samples: usize,
        percent: u32,
    },
    /// The same without modules.
    Factors {
        features: usize,
        samples: usize,
        percent: u32,
    },
}

impl fmt::Display for Case {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Random(name) => write!(formatter, "{name}.random"),
            Self::Complete(name) => write!(formatter, "{name}.complete"),
            Self::Unmatched(name) => write!(formatter, "{name}.unmatched"),
            Self::Simulated { features, samples, percent } => write!(formatter, "{features}x{samples}.{percent}%"),
            Self::Factors { features, samples, percent } => {
                write!(formatter, "factors.{features}x{samples}.{percent}%")
            }
        }
    }
}

/// A case on disk.
pub struct Files {
    folder: PathBuf,
    pub features: usize,
    pub samples: usize,
}

impl Case {
    /// The case's files, written now if they are not there.
    pub fn files(self, args: &Args) -> anyhow::Result<Files> {
        let folder = args.work.join("cases").join(self.to_string());
        // The shape is written last, so a folder that has it is whole.
        let shape = folder.join("shape.json");
        if !shape.exists() {
            eprintln!("writing {self}");
            fs::create_dir_all(&folder).with_context(|| folder.display().to_string())?;
            let files = Files { folder: folder.clone(), features: 0, samples: 0 };
            fs::write(&shape, serde_json::to_vec(&self.write(args, &files)?)?)?;
        }
        let (features, samples) = serde_json::from_slice(&fs::read(shape)?)?;
        Ok(Files { folder, features, samples })
    }

    /// Returns the shape.
    fn write(self, args: &Args, files: &Files) -> anyhow::Result<(usize, usize)> {
        let save = |matrix: &Matrix, truth: &[f64]| {
            write_doubles(&files.doubles(), matrix.values().iter().copied())?;
            let cells = matrix.gaps().cells().map(|(row, column)| (row * matrix.samples() + column) as f64);
            let known = cells.zip(truth.iter().copied()).filter(|(_, truth)| !truth.is_nan());
            let (cells, truth): (Vec<f64>, Vec<f64>) = known.unzip();
            write_doubles(&files.truth(), truth.into_iter())?;
            write_doubles(&files.gaps(), cells.into_iter())?;
            Ok((matrix.features(), matrix.samples()))
        };
        let simulated = |hidden: Holdout| {
            crate::tsv::write(&files.table(), hidden.matrix(), DECIMALS)?;
            save(hidden.matrix(), hidden.truth())
        };
        // `script` writes the `case` and its truth, and `table` is the ending of the one to impute.
        let real = |script: &[&OsStr], case: Self, table: &str| {
            let scratch = tempfile::tempdir()?;
            let ran = Command::new(&args.python)
                .args(script)
                .args([&args.data, scratch.path()])
                .arg(case.to_string())
                .status()
                .with_context(|| format!("cannot run {}; set --python", args.python.display()))?;
            ensure!(ran.success(), "cannot make {self}: it needs pandas, and its matrix in the --data folder");
            let written = |ending: &str| scratch.path().join(format!("{case}.{ending}"));
            fs::copy(written(table), files.table())?;
            let (matrix, truth) = (read_table(&files.table())?, read_table(&written("truth.tsv"))?);
            save(&matrix, &matrix.gaps().cells().map(|(row, column)| truth.get(row, column)).collect::<Vec<_>>())
        };
        match self {
            Self::Simulated { features, samples, percent } => {
                simulated(Simulation::new(features, samples, SIMULATION_SEED).with_gaps(f64::from(percent) / 100.0)?)
            }
            Self::Factors { features, samples, percent } => {
                let complete = Simulation::new(features, samples, SIMULATION_SEED).without_modules()?;
                let random = &mut Context::new(SIMULATION_SEED).random("gaps");
                simulated(Holdout::random(&complete, f64::from(percent) / 100.0, random))
            }
            Self::Random(_) => real(&[script("cases.py").as_ref()], self, "tsv"),
            Self::Complete(name) => real(&[script("cases.py").as_ref()], Self::Random(name), "truth.tsv"),
            Self::Unmatched(_) => real(&[script("causes.py").as_ref(), "--write".as_ref()], self, "tsv"),
        }
    }
}

impl Files {
    /// The matrix as TSV.
    pub fn table(&self) -> PathBuf {
        self.folder.join("matrix.tsv")
    }

    /// The matrix as doubles, row by row.
    pub fn doubles(&self) -> PathBuf {
        self.folder.join("matrix.f64")
    }

    fn truth(&self) -> PathBuf {
        self.folder.join("truth.f64")
    }

    /// The index, among all cells, of each gap whose truth is known.
    fn gaps(&self) -> PathBuf {
        self.folder.join("gaps.f64")
    }

    pub fn matrix(&self) -> anyhow::Result<Matrix> {
        Ok(Matrix::new(self.features, self.samples, read_doubles(&self.doubles())?)?)
    }

    /// What a filled TSV holds in this case's gaps.
    pub fn estimates_in(&self, filled: &Path) -> anyhow::Result<Vec<f64>> {
        let gaps = read_doubles(&self.gaps())?;
        let mut gaps = gaps.iter().map(|&cell| cell as usize).peekable();
        let mut estimates = Vec::new();
        for (row, line) in BufReader::new(File::open(filled)?).lines().skip(1).enumerate() {
            let line = line?;
            let (mut cells, mut next) = (line.split('\t').skip(1), row * self.samples);
            while let Some(gap) = gaps.next_if(|gap| gap / self.samples == row) {
                estimates.push(cells.nth(gap - next).map_or(f64::NAN, number));
                next = gap + 1;
            }
        }
        Ok(estimates)
    }

    /// The NRMSE of one estimate for each gap; `None` unless all are there.
    pub fn error(&self, estimates: &[f64]) -> anyhow::Result<Option<f64>> {
        let truth = read_doubles(&self.truth())?;
        let squares: f64 = estimates.iter().zip(&truth).map(|(estimate, truth)| (estimate - truth).powi(2)).sum();
        let error = (squares / truth.len() as f64).sqrt() / Moments::of(&truth).sd;
        Ok((estimates.len() == truth.len() && error.is_finite()).then_some(error))
    }
}

fn number(cell: &str) -> f64 {
    cell.parse().unwrap_or(f64::NAN)
}

/// The benchmark does not rely on the reader that it measures.
fn read_table(path: &Path) -> anyhow::Result<Matrix> {
    let row = |line: &str| line.split('\t').skip(1).map(number).collect();
    Ok(Matrix::from_rows(&fs::read_to_string(path)?.lines().skip(1).map(row).collect::<Vec<Vec<f64>>>())?)
}

pub fn read_doubles(path: &Path) -> anyhow::Result<Vec<f64>> {
    Ok(fs::read(path)?.as_chunks().0.iter().copied().map(f64::from_le_bytes).collect())
}

fn write_doubles(path: &Path, mut values: impl Iterator<Item = f64>) -> anyhow::Result<()> {
    let mut file = BufWriter::with_capacity(1 << 20, File::create(path)?);
    values.try_for_each(|value| file.write_all(&value.to_le_bytes()))?;
    Ok(file.flush()?)
}
