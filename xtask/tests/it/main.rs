//! The experiments, run on the fixtures through the real binary.

use std::path::Path;
use std::process::{Command, Output};

use serde_json::Value;

fn experiment(arguments: &[&str], out: &Path) -> (Output, String) {
    let output = Command::new(env!("CARGO_BIN_EXE_xtask"))
        .arg("experiment")
        .args(arguments)
        .arg("--out")
        .arg(out)
        .output()
        .unwrap();
    let log = String::from_utf8_lossy(&output.stderr).into_owned();
    (output, log)
}

#[test]
fn the_quick_run_covers_both_papers_and_resumes() {
    let out = tempfile::tempdir().unwrap();
    let (first, log) = experiment(&[], out.path());
    assert!(first.status.success() && log.contains("reused 0 "), "{log}");
    let mut runs: Vec<&str> = log.lines().filter_map(|line| line.split_once(" (")).map(|run| run.0).collect();
    runs.sort_unstable();
    assert!(runs.len() > 100 && runs.windows(2).all(|pair| pair[0] != pair[1]));

    let numbered = [
        ("table-4", 8, "md"),
        ("table-5", 8, "md"),
        ("figure-4", 13, "json"),
        ("figure-5", 3, "json"),
        ("figure-6", 4, "json"),
        ("figure-a", 6, "svg"),
    ];
    for (series, last, kind) in numbered {
        (1..=last).for_each(|number| {
            assert!(out.path().join(format!("{series}.{number}.{kind}")).exists(), "{series}.{number}")
        });
    }
    let table: Value = serde_json::from_slice(&std::fs::read(out.path().join("lsr-table-1.json")).unwrap()).unwrap();
    assert_eq!(table[0]["rows"][0]["paper"][0], 0.26452);
    assert!((0.1..0.9).contains(&table[0]["rows"][0]["ours"][0].as_f64().unwrap()));

    // As if the run had been stopped while it wrote one result.
    let stored = std::fs::read_dir(out.path().join("runs")).unwrap().map(|entry| entry.unwrap().path());
    std::fs::write(stored.filter(|path| path.to_string_lossy().ends_with("_ls-combined.json")).min().unwrap(), "{")
        .unwrap();
    let (second, log) = experiment(&[], out.path());
    assert!(log.contains("computed 1 results"), "{log}");
    assert_eq!(first.stdout, second.stdout);
}

#[test]
fn a_wrong_name_or_folder_is_explained() {
    let out = tempfile::tempdir().unwrap();
    let (output, log) = experiment(&["table-9"], out.path());
    assert!(!output.status.success() && log.contains("table-4.4"), "{log}");
    let (output, log) = experiment(&["--data", out.path().to_str().unwrap()], out.path());
    assert!(!output.status.success() && log.contains("cargo xtask datasets"), "{log}");
}
