//! The cookbook's commands, as they stand there, on studies made from the bundled matrix.

#![cfg(unix)]

use std::ops::Range;

use crate::helpers::{Run, Scratch, fixture, numbers};

const SAMPLES: usize = 16;

/// The `samples` as a table with this `id` column and this `prefix` to their names. `cell` gets the
/// row, the sample, and a log2 intensity.
fn study(id: &str, prefix: &str, samples: Range<usize>, cell: impl Fn(usize, usize, f64) -> String) -> String {
    let values = numbers(&std::fs::read_to_string(fixture("expression.truth.tsv")).unwrap());
    let mut table = samples.clone().fold(id.to_owned(), |line, sample| format!("{line}\t{prefix}s{sample}"));
    for (row, values) in values.chunks(SAMPLES).enumerate().take(300) {
        let level = 20.0 + 3.0 * (row as f64).sin();
        table += &format!("\nP{row}");
        samples.clone().for_each(|sample| table += &format!("\t{}", cell(row, sample, level + values[sample])));
    }
    table + "\n"
}

fn intensity(log2: f64, is_gap: bool, gap: &str) -> String {
    if is_gap { gap.to_owned() } else { format!("{:.1}", log2.exp2()) }
}

/// Runs the commands under this heading.
fn follow(heading: &str, scratch: &Scratch) -> Run {
    let rows =
        (0..SAMPLES).map(|sample| format!("s{sample}\t{}\tplex{}\n", ["control", "treated"][sample % 2], sample / 4));
    scratch.write("samples.tsv", format!("sample\tgroup\tbatch\n{}", String::from_iter(rows)));
    let section = include_str!("../../../../docs/cookbook.md").split("\n## ").find(|text| text.starts_with(heading));
    let commands = section
        .unwrap()
        .split("```")
        .skip(1)
        .step_by(2)
        .flat_map(str::lines)
        .filter_map(|line| line.strip_prefix("genefill "));
    let script = Vec::from_iter(commands.map(|command| format!("\"$0\" {command}"))).join(" && ");
    Run::of(&mut scratch.shell(&script)).ok()
}

#[test]
fn a_label_free_study() {
    let scratch = Scratch::new();
    let cell = |_, _, log2| intensity(log2, log2 < 17.5, "0");
    scratch.write("proteinGroups.txt", study("Protein IDs", "LFQ intensity ", 0..SAMPLES, cell));
    follow("A label-free study", &scratch).says(&["MaxQuant", "under a detection limit"]);
    assert!(
        scratch.read("changes.html").contains("treated") && scratch.read("report.html").contains("After, by group")
    );
}

#[test]
fn a_tmt_study() {
    let scratch = Scratch::new();
    let cell = |row: usize, sample: usize, log2| intensity(log2, row % 11 == sample / 4, "NA");
    scratch.write("abundances.tsv", study("protein", "", 0..SAMPLES, cell));
    follow("A TMT study", &scratch).says(&["whole batches"]);
    assert!(!scratch.read("filled.tsv").contains("NA") && scratch.read("report.html").contains("After, by batch"));
}

#[test]
fn targeted_metabolomics() {
    let scratch = Scratch::new();
    let cell = |row: usize, _, log2| intensity(log2, log2 < 19.0 + 3.0 * (row as f64).sin(), "< LOD");
    scratch.write("concentrations.tsv", study("metabolite", "", 0..SAMPLES, cell));
    follow("Targeted metabolomics", &scratch).says(&["under their own feature's limit"]);
    assert!(numbers(&scratch.read("sd.tsv")).iter().any(|&sd| sd > 0.0));
}

#[test]
fn a_classifier() {
    let scratch = Scratch::new();
    let cell = |row: usize, sample: usize, log2| intensity(log2, (7 * row + sample).is_multiple_of(13), "NA");
    scratch.write("train.tsv", study("id", "", 0..12, cell));
    scratch.write("test.tsv", Vec::from_iter(study("id", "", 12..SAMPLES, cell).lines().take(281)).join("\n") + "\n");
    follow("A classifier", &scratch).says(&["20 added from the model"]);
    let filled = numbers(&scratch.read("test.filled.tsv"));
    assert!(filled.len() == 300 * 4 && filled.iter().all(|value| *value > 0.0));
}
