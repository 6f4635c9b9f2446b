//! `--memory`: streaming, and the refusal of what cannot fit.

use crate::helpers::{Scratch, large_table, numbers};

#[test]
fn a_table_larger_than_the_limit_is_streamed() {
    let (scratch, columns) = (Scratch::new(), 6);
    let gapped = large_table(60_000, columns);
    scratch.write("in.tsv", &gapped);
    let args =
        ["impute", "in.tsv", "--memory", "40MB", "-o", "out.tsv", "--uncertainty", "sd.tsv", "--summary", "run.json"];
    scratch.run(&args).ok().says(&["in blocks"]);
    let (before, after, sd) = (numbers(&gapped), numbers(&scratch.read("out.tsv")), numbers(&scratch.read("sd.tsv")));
    assert_eq!(after.len(), before.len());
    for (cell, value) in after.into_iter().enumerate() {
        let truth = ((cell / columns) as f64).sin() + ((cell % columns) as f64).cos();
        assert!(value == before[cell] || (before[cell].is_nan() && (value - truth).abs() < 0.1), "{value} for {truth}");
        assert_eq!(sd[cell] > 0.0, before[cell].is_nan());
    }
    let summary = scratch.json("run.json");
    assert_eq!([&summary["features"], &summary["filled"]], [60_000, gapped.matches("NA").count()]);
    assert_eq!(scratch.files(), ["in.tsv", "out.tsv", "run.json", "sd.tsv"]);
}

#[test]
fn a_table_within_the_limit_is_filled_as_without_one() {
    let scratch = Scratch::new();
    scratch.write("in.tsv", large_table(100, 4));
    assert_eq!(
        scratch.run(&["impute", "in.tsv", "--memory", "1GB"]).ok().stdout,
        scratch.run(&["impute", "in.tsv"]).ok().stdout
    );
}

#[test]
fn a_run_that_cannot_fit_is_refused_with_its_need() {
    let scratch = Scratch::new();
    scratch.write("in.tsv", large_table(60_000, 6));
    let call = |options: &[&str]| scratch.run(&[&["impute", "in.tsv", "-o", "out.tsv"], options].concat());
    call(&["-m", "knn", "--memory", "40MB"]).fails(1, &["needs about", "--memory allows 40.0 MB", "--method auto"]);
    call(&["--memory", "1MB"]).fails(1, &["needs about", "even in blocks"]);
    assert_eq!(scratch.files(), ["in.tsv"]);
}
