//! A scratch folder in which the binary runs.

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

/// The full path of a file under `fixtures/`.
pub fn fixture(name: &str) -> String {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures").join(name).display().to_string()
}

/// A temporary working folder. File names are relative to it.
pub struct Scratch(TempDir);

/// A finished call.
#[derive(Debug)]
pub struct Run {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Scratch {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> &Self {
        std::fs::write(self.path(name), content).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn json(&self, name: &str) -> Value {
        serde_json::from_str(&self.read(name)).unwrap()
    }

    /// The names of all files in the folder, hidden ones too, sorted.
    pub fn files(&self) -> Vec<String> {
        let entries = std::fs::read_dir(self.0.path()).unwrap();
        let mut names: Vec<String> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// The binary with these arguments, not yet started.
    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_genefill"));
        command.args(args).current_dir(self.0.path());
        command
    }

    /// A shell script in which `$0` is the binary, not yet started.
    #[cfg(unix)]
    pub fn shell(&self, script: &str) -> Command {
        let mut command = Command::new("sh");
        command.args(["-c", script, env!("CARGO_BIN_EXE_genefill")]).current_dir(self.0.path());
        command
    }

    pub fn run(&self, args: &[&str]) -> Run {
        Run::of(&mut self.command(args))
    }
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self { code: output.status.code(), stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }

    /// Asserts that the call succeeded.
    #[track_caller]
    pub fn ok(self) -> Self {
        assert_eq!(self.code, Some(0), "{}", self.stderr);
        self
    }

    /// Asserts that the call exited with `code`, wrote no data, and said each of `phrases`.
    #[track_caller]
    pub fn fails(self, code: i32, phrases: &[&str]) -> Self {
        assert_eq!((self.code, self.stdout.as_str()), (Some(code), ""), "{}", self.stderr);
        self.says(phrases)
    }

    /// Asserts that standard error holds each of `phrases`.
    #[track_caller]
    pub fn says(self, phrases: &[&str]) -> Self {
        for phrase in phrases {
            assert!(self.stderr.contains(phrase), "no `{phrase}` in: {}", self.stderr);
        }
        self
    }
}

/// The data cells of a TSV with a header and ids, row by row; NaN for anything but a number.
pub fn numbers(table: &str) -> Vec<f64> {
    table
        .lines()
        .skip(1)
        .flat_map(|line| line.split('\t').skip(1))
        .map(|cell| cell.parse().unwrap_or(f64::NAN))
        .collect()
}

/// A TSV whose cell in row `r` and column `c` is near `sin(r) + cos(c)`, with a gap in every seventh row.
pub fn large_table(rows: usize, columns: usize) -> String {
    let cell = |row: usize, column: usize| match row % (7 * columns) == 7 * column {
        true => "\tNA".to_owned(),
        false => format!("\t{:.2}", (row as f64).sin() + (column as f64).cos()),
    };
    let line = |row| format!("g{row}{}\n", (0..columns).map(|column| cell(row, column)).collect::<String>());
    let names: String = (0..columns).map(|column| format!("\ts{column}")).collect();
    format!("id{names}\n{}", (0..rows).map(line).collect::<String>())
}
