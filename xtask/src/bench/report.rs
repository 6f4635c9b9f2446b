//! Ratios, verdicts and the Markdown table.

use std::fmt;

use serde::Serialize;

use super::measure::{Measurement, Outcome};
use super::suites::{Run, Suite, Target};

/// One comparison's result.
#[derive(Debug, Default, Serialize)]
pub struct Row {
    case: String,
    program: String,
    ours: Option<Measurement>,
    rival_program: String,
    rival: Option<Measurement>,
    /// The rival's time over ours; a lower bound if the rival was stopped.
    speedup: Option<f64>,
    skipped: Vec<String>,
}

impl Row {
    /// `runs` holds our run and then its rivals.
    pub fn new(runs: &[(&Run, Outcome)]) -> Self {
        let (run, ours) = (runs[0].0, runs[0].1.clone().ok());
        let rivals = runs[1..].iter().filter_map(|(rival, outcome)| Some((rival, outcome.clone().ok()?)));
        let (fastest, rival) = rivals.min_by(|a, b| a.1.seconds.total_cmp(&b.1.seconds)).unzip();
        let name = |rival: &&Run| if rival.case == run.case { rival.program.to_string() } else { rival.to_string() };
        let finished = ours.as_ref().filter(|ours| !ours.stopped);
        Self {
            case: run.case.to_string(),
            program: run.program.to_string(),
            speedup: finished.zip(rival.as_ref()).map(|(ours, rival)| rival.seconds / ours.seconds),
            ours,
            rival_program: fastest.map(name).unwrap_or_default(),
            rival,
            skipped: runs
                .iter()
                .filter_map(|(run, outcome)| Some(format!("{run}: {}", outcome.as_ref().err()?)))
                .collect(),
        }
    }

    fn is_bound(&self) -> bool {
        self.rival.as_ref().is_some_and(|rival| rival.stopped)
    }

    fn ratio(&self, figure: impl Fn(&Measurement) -> Option<f64>) -> Option<f64> {
        Some(figure(self.ours.as_ref()?)? / figure(self.rival.as_ref()?)?)
    }

    /// This row's figure for a target.
    fn figure(&self, target: Target) -> Option<f64> {
        match target {
            Target::MeanSpeedup(_) | Target::LeastSpeedup(_) => self.speedup,
            Target::MeanTimeRatio(_) => self.speedup.map(f64::recip),
            Target::MeanErrorRatio(_) | Target::MostErrorRatio(_) => self.ratio(|run| run.error),
            Target::MostMemoryRatio(_) => self.ratio(|run| Some(run.peak_bytes? as f64)),
            Target::MostMatrixSizes(_) => {
                self.ours.as_ref().and_then(|run| Some(run.peak_bytes? as f64 / run.matrix_bytes as f64))
            }
        }
    }
}

#[derive(Debug, Serialize)]
struct Verdict {
    target: Target,
    value: Option<f64>,
    /// How many comparisons gave a figure.
    measured: usize,
    met: Option<bool>,
}

impl Verdict {
    fn new(target: Target, rows: &[Row]) -> Self {
        let figures: Vec<f64> = rows.iter().filter_map(|row| row.figure(target)).collect();
        let mean = || {
            figures.iter().map(|figure| figure.ln()).reduce(|a, b| a + b).map(|sum| (sum / figures.len() as f64).exp())
        };
        let value = match target {
            Target::MeanSpeedup(_) | Target::MeanTimeRatio(_) | Target::MeanErrorRatio(_) => mean(),
            Target::LeastSpeedup(_) => figures.iter().copied().reduce(f64::min),
            _ => figures.iter().copied().reduce(f64::max),
        };
        let (_, goal, at_least) = describe(target);
        // A run of ours that failed or was stopped misses every target.
        let finished = rows.iter().all(|row| row.ours.as_ref().is_some_and(|ours| !ours.stopped));
        let met = if finished {
            value.map(|value| if at_least { value >= goal } else { value <= goal })
        } else {
            Some(false)
        };
        Self { target, value, measured: figures.len(), met }
    }
}

/// A target's name, its goal, and whether that is a lower limit.
fn describe(target: Target) -> (&'static str, f64, bool) {
    match target {
        Target::MeanSpeedup(goal) => ("Speed-up, geometric mean", goal, true),
        Target::LeastSpeedup(goal) => ("Speed-up, least", goal, true),
        Target::MeanTimeRatio(goal) => ("Our time over the rival's, geometric mean", goal, false),
        Target::MeanErrorRatio(goal) => ("Our error over the rival's, geometric mean", goal, false),
        Target::MostErrorRatio(goal) => ("Our error over the rival's, most", goal, false),
        Target::MostMemoryRatio(goal) => ("Our memory over the rival's, most", goal, false),
        Target::MostMatrixSizes(goal) => ("Peak memory over the matrix's size, most", goal, false),
    }
}

#[derive(Debug, Serialize)]
pub struct SuiteReport {
    name: &'static str,
    about: &'static str,
    /// How many comparisons the suite has without filters.
    comparisons: usize,
    rows: Vec<Row>,
    verdicts: Vec<Verdict>,
}

impl SuiteReport {
    pub fn new(suite: &Suite, rows: Vec<Row>) -> Self {
        let verdicts = suite.targets.iter().map(|&target| Verdict::new(target, &rows)).collect();
        Self { name: suite.name, about: suite.about, comparisons: suite.comparisons.len(), rows, verdicts }
    }

    fn write_table(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        type Column = (&'static str, fn(&Row) -> Option<String>);
        let columns: [Column; 11] = [
            ("Case", |row| Some(row.case.clone())),
            ("genefill", |row| Some(row.program.clone())),
            ("Seconds", |row| row.ours.as_ref().map(seconds)),
            ("GFLOP/s", |row| Some(digits(row.ours.as_ref()?.gigaflops?, 3))),
            ("Error", |row| Some(format!("{:.4}", row.ours.as_ref()?.error?))),
            ("Peak MB", |row| megabytes(row.ours.as_ref()?)),
            ("Rival", |row| row.rival.as_ref().map(|_| row.rival_program.clone())),
            ("Seconds", |row| row.rival.as_ref().map(seconds)),
            ("Error", |row| Some(format!("{:.4}", row.rival.as_ref()?.error?))),
            ("Peak MB", |row| megabytes(row.rival.as_ref()?)),
            ("Speed-up", |row| Some(format!("{}{}", over(row.is_bound()), digits(row.speedup?, 3)))),
        ];
        let used: Vec<_> =
            columns.iter().filter(|column| self.rows.iter().any(|row| column.1(row).is_some())).collect();
        let mut line = |cell: &dyn Fn(&Column) -> String| {
            writeln!(formatter, "| {} |", used.iter().map(|column| cell(column)).collect::<Vec<_>>().join(" | "))
        };
        line(&|column| column.0.to_owned())?;
        line(&|_| "---".to_owned())?;
        self.rows.iter().try_for_each(|row| line(&|column| column.1(row).unwrap_or_default()))
    }
}

impl fmt::Display for SuiteReport {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(formatter, "### {}: {}\n", self.name, self.about)?;
        self.write_table(formatter)?;
        writeln!(formatter)?;
        self.rows.iter().flat_map(|row| &row.skipped).try_for_each(|line| writeln!(formatter, "- Skipped {line}"))?;
        for verdict in &self.verdicts {
            let (name, goal, at_least) = describe(verdict.target);
            let bound = at_least && self.rows.iter().any(Row::is_bound);
            let value = verdict.value.map_or("none".to_owned(), |value| format!("{}{}", over(bound), digits(value, 4)));
            let word = match verdict.met {
                Some(true) => "met",
                Some(false) if !bound => "MISSED",
                _ => "not shown",
            };
            let limit = if at_least { "at least" } else { "at most" };
            write!(formatter, "- {name}: {value}; target {limit} {}: {word}", (goal * 1e3).round() / 1e3)?;
            if verdict.measured < self.comparisons {
                write!(formatter, " (on {} of {} cases)", verdict.measured, self.comparisons)?;
            }
            writeln!(formatter)?;
        }
        Ok(())
    }
}

pub fn seconds(measurement: &Measurement) -> String {
    format!("{}{}", over(measurement.stopped), digits(measurement.seconds, 3))
}

fn megabytes(measurement: &Measurement) -> Option<String> {
    Some(format!("{:.0}", measurement.peak_bytes? as f64 / 1e6))
}

fn over(is_bound: bool) -> &'static str {
    if is_bound { "≥ " } else { "" }
}

/// At least this many significant digits.
fn digits(value: f64, count: i32) -> String {
    let decimals = (f64::from(count - 1) - value.log10().floor()).clamp(0.0, 6.0) as usize;
    format!("{value:.decimals$}")
}

#[cfg(test)]
mod tests {
    use super::super::suites;
    use super::*;

    fn took(seconds: f64, stopped: bool) -> Outcome {
        Ok(Measurement { seconds, stopped, ..Measurement::default() })
    }

    /// The report of the `knn` suite, with the outcomes of ours and its two rivals on each case.
    fn report(outcomes: Vec<[Outcome; 3]>) -> String {
        let suite = &suites::all()[0];
        let row = |(comparison, outcomes): (&suites::Comparison, [Outcome; 3])| {
            Row::new(&std::iter::once(&comparison.ours).chain(&comparison.rivals).zip(outcomes).collect::<Vec<_>>())
        };
        SuiteReport::new(suite, suite.comparisons.iter().zip(outcomes).map(row).collect()).to_string()
    }

    #[test]
    fn the_faster_rival_counts_and_a_stopped_one_gives_a_bound() {
        let text = report(vec![
            [took(1.0, false), took(9.0, false), took(4.0, false)],
            [took(1.0, false), took(100.0, true), Err("not installed".to_owned())],
        ]);
        assert!(text.contains("| hedenfalk.random | knn | 1.00 | faiss-knn | 4.00 | 4.00 |"), "{text}");
        assert!(text.contains("Skipped faiss-knn on calcineurin.random: not installed"), "{text}");
        assert!(text.contains("mean: ≥ 20.00; target at least 10: met (on 2 of 4 cases)"), "{text}");
    }

    #[test]
    fn a_failure_of_ours_misses_the_target() {
        let text = report(vec![
            [took(1.0, false), took(50.0, false), took(50.0, false)],
            [Err("failed".to_owned()), took(1.0, false), took(1.0, false)],
        ]);
        assert!(text.contains("MISSED"), "{text}");
    }
}
