//! Tests against limma, simulated truths and wrong designs.

mod designs;
mod invariance;
mod limma;
mod missingness;
mod preprocessing;
mod simulation;

use genefill_differential::{Change, Context, Findings, Matrix, Normalization, Result, SampleSheet, Test};

/// A sheet from each column's name and its cells, with spaces between them.
fn create_sheet(columns: &[(&str, &str)]) -> SampleSheet {
    let mut columns: Vec<(String, Vec<String>)> =
        columns.iter().map(|&(name, cells)| (name.to_owned(), cells.split(' ').map(String::from).collect())).collect();
    let names = (0..columns[0].1.len()).map(|sample| format!("s{sample}")).collect();
    columns.insert(0, ("sample".to_owned(), names));
    SampleSheet::new(columns).unwrap()
}

/// A test without normalisation that adjusts for these columns.
fn create_test(adjust: &[&str]) -> Test {
    Test {
        adjust: adjust.iter().map(|&term| term.to_owned()).collect(),
        normalize: Normalization::None,
        ..Test::default()
    }
}

fn run_test(matrix: &Matrix, sheet: &SampleSheet, adjust: &[&str]) -> Result<Findings> {
    create_test(adjust).run(matrix, sheet, &Context::default())
}

/// The number of discoveries over all contrasts.
fn count_discoveries(findings: &Findings) -> usize {
    findings.summary.contrasts.iter().map(|contrast| contrast.up + contrast.down).sum()
}

/// The fraction of a contrast's tested features with p < 0.01.
fn compute_rejection_rate(findings: &Findings, contrast: usize) -> f64 {
    let tested: Vec<&Change> = findings.contrasts[contrast].changes.iter().flatten().collect();
    tested.iter().filter(|change| change.p_value < 0.01).count() as f64 / tested.len() as f64
}
