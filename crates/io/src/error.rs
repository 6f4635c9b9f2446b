//! What can go wrong with a file, and where.

use std::fmt;

/// The broad kind of an [`Error`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The system could not read or write.
    Io(std::io::ErrorKind),
    /// The file is damaged, ambiguous or not a table of numbers.
    Content,
    /// An option does not fit the file. Front ends report this as a wrong call.
    Option,
    /// The file is past one of the [`limits`](crate::limits).
    Limit,
    /// The context's monitor asked to stop.
    Cancelled,
}

/// A failure that names the file, line, column, cause and remedy where they apply.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Error(Box<Details>);

#[derive(Debug, Clone, PartialEq, Eq)]
struct Details {
    kind: ErrorKind,
    file: Option<String>,
    line: Option<u64>,
    /// Whether the file has rows, as a sheet does, and no lines.
    in_rows: bool,
    column: Option<(usize, String)>,
    problem: String,
}

/// A result with this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    fn new(kind: ErrorKind, problem: impl ToString) -> Self {
        let problem = problem.to_string();
        Self(Box::new(Details { kind, file: None, line: None, in_rows: false, column: None, problem }))
    }

    pub(crate) fn content(problem: impl ToString) -> Self {
        Self::new(ErrorKind::Content, problem)
    }

    pub(crate) fn option(problem: impl ToString) -> Self {
        Self::new(ErrorKind::Option, problem)
    }

    pub(crate) fn limit(problem: impl ToString) -> Self {
        Self::new(ErrorKind::Limit, problem)
    }

    pub(crate) fn at_line(mut self, line: u64) -> Self {
        self.0.line = Some(line);
        self
    }

    pub(crate) fn counting_rows(mut self, in_rows: bool) -> Self {
        self.0.in_rows |= in_rows;
        self
    }

    /// Names the column at `index`, from 0.
    pub(crate) fn in_column(mut self, index: usize, name: &str) -> Self {
        self.0.column = Some((index + 1, excerpt(name)));
        self
    }

    /// Names the file, unless one is named already.
    pub fn in_file(mut self, name: &str) -> Self {
        self.0.file.get_or_insert_with(|| name.to_owned());
        self
    }

    /// The broad kind.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The line or row at fault, from 1.
    pub fn line(&self) -> Option<u64> {
        self.0.line
    }

    /// The column at fault, from 1.
    pub fn column(&self) -> Option<usize> {
        self.0.column.as_ref().map(|column| column.0)
    }
}

impl fmt::Display for Details {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line = self.line.map(|line| format!("{} {line}", if self.in_rows { "row" } else { "line" }));
        let column = self.column.as_ref().map(|(number, name)| match name.as_str() {
            "" => format!("column {number}"),
            name => format!("column {number} ({name})"),
        });
        let place: Vec<String> = [self.file.clone(), line, column].into_iter().flatten().collect();
        if !place.is_empty() {
            write!(formatter, "{}: ", place.join(", "))?;
        }
        formatter.write_str(&self.problem)
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        error.downcast::<Self>().unwrap_or_else(|error| Self::new(ErrorKind::Io(error.kind()), error))
    }
}

impl From<genefill_core::Error> for Error {
    fn from(error: genefill_core::Error) -> Self {
        match error {
            genefill_core::Error::Cancelled => Self::new(ErrorKind::Cancelled, error),
            error => Self::content(error),
        }
    }
}

impl From<Error> for genefill_core::Error {
    fn from(error: Error) -> Self {
        if error.kind() == ErrorKind::Cancelled { Self::Cancelled } else { Self::Source(Box::new(error)) }
    }
}

/// A file's text made short and safe to print on a terminal.
pub(crate) fn excerpt(text: &str) -> String {
    const LONGEST: usize = 60;
    let shown = text.chars().take(LONGEST).map(|letter| if letter.is_control() { '\u{fffd}' } else { letter });
    shown.chain(text.chars().nth(LONGEST).map(|_| '…')).collect()
}
