//! `inspect`, `compare`, `score` and the report page.

use std::process::Command;

use serde_json::Value;

use crate::helpers::{Run, Scratch, fixture};

/// A folder with the small fixture as `gapped.tsv`, and its `truth.tsv`.
fn small() -> Scratch {
    let scratch = Scratch::new();
    for (name, source) in [("gapped.tsv", "small.tsv"), ("truth.tsv", "small.truth.tsv")] {
        scratch.write(name, std::fs::read(fixture(source)).unwrap());
    }
    scratch
}

fn call(scratch: &Scratch, line: &str) -> Run {
    scratch.run(&Vec::from_iter(line.split(' ')))
}

fn json(scratch: &Scratch, line: &str) -> Value {
    serde_json::from_str(&call(scratch, &format!("{line} --json -")).ok().stdout).unwrap()
}

#[test]
fn inspect_counts_gaps() {
    let scratch = Scratch::new();
    scratch.write("in.csv", "id,a,b,c\ng1,1.5,NA,2.5\ng2,-1.5,NA,NA\ng3,0.5,1.5,2.5\n");
    let run = call(&scratch, "inspect in.csv --json out.json --report out.html").ok();
    assert!(run.stdout.contains("3 (33.3% of the cells)") && run.stdout.contains("most in b (66.7%), c (33.3%)"));
    assert_eq!(scratch.json("out.json")["features_by_gap_count"], serde_json::json!([1, 1, 1, 0]));
    assert!(scratch.read("out.html").contains("<title>Gaps in in.csv</title>"));
    call(&scratch, "inspect in.csv --report in.csv").fails(2, &["is an input"]);
}

#[test]
fn compare_ranks_the_same_at_any_thread_count() {
    let scratch = small();
    let rows = |threads: usize| {
        let mut result = json(
            &scratch,
            &format!("compare gapped.tsv --methods zero,em --rates 10%,20 --clustering --threads {threads}"),
        );
        let mut rows = result["rows"].as_array_mut().unwrap().clone();
        rows.iter_mut().for_each(|row| row["seconds"] = Value::Null);
        rows
    };
    let single = rows(1);
    assert_eq!(Vec::from_iter(single.iter().map(|row| row["method"].as_str().unwrap())), ["em", "zero", "em", "zero"]);
    assert!(single[1]["p_value"].as_f64().unwrap() < 0.001 && single[1]["mnhd"].as_f64().unwrap() > 0.0);
    assert_eq!(single, rows(3));
}

#[test]
fn every_default_method_runs() {
    let result = json(&small(), "compare gapped.tsv --pattern low --rates 10 --repeats 1");
    let rows = result["rows"].as_array().unwrap();
    assert!(rows.len() > 8 && rows.iter().all(|row| row["error"].is_null() && row["nrmse"].is_f64()));
}

#[test]
fn compare_refuses_what_it_cannot_do() {
    let scratch = small();
    call(&scratch, "compare gapped.tsv --methods knn,nope").fails(2, &["nope", "--methods"]);
    call(&scratch, "compare gapped.tsv --rates 0.1").fails(2, &["--rates", "percentage"]);
    call(&scratch, "compare truth.tsv --pattern copied --json out.json").fails(1, &["truth.tsv", "gaps to copy"]);
    assert_eq!(scratch.files(), ["gapped.tsv", "truth.tsv"]);
}

#[test]
fn score_matches_a_reordered_output_in_another_format() {
    let scratch = Scratch::new();
    scratch.write("truth.tsv", "id\ta\tb\ng1\t-1.5\t2.5\ng2\t0.5\t4.5\n");
    scratch.write("gapped.tsv", "id\ta\tb\ng1\t-1.5\tNA\ng2\tNA\t4.5\n");
    scratch.write("filled.csv", "\"\",\"b\",\"a\"\n\"g2\",4.5,1\n\"g1\",2,-1.5\n");
    let score = json(&scratch, "score filled.csv --truth truth.tsv --gapped gapped.tsv");
    assert_eq!((&score["hidden"], &score["changed"]), (&2.into(), &0.into()));
    assert!((score["nrmse"].as_f64().unwrap() - 0.5).abs() < 1e-12);
    call(&scratch, "score filled.csv --truth gapped.tsv --gapped truth.tsv").fails(1, &["swapped"]);
}

#[test]
fn the_truth_scores_perfectly() {
    let score = json(&small(), "score truth.tsv --truth truth.tsv --gapped gapped.tsv --clustering=k-means");
    assert_eq!((score["nrmse"].as_f64(), score["mnhd"].as_f64()), (Some(0.0), Some(0.0)));
}

#[test]
fn the_page_of_impute_shows_what_auto_found() {
    let scratch = small();
    scratch.run(&["impute", &fixture("small.tsv"), "--report", "run.html"]).ok();
    let page = scratch.read("run.html");
    for text in [
        "Imputation of small.tsv",
        "Expected error",
        "Why values are missing",
        "The 95% intervals cover",
        "Rubin DB (1976)",
        "genefill impute small.tsv --report run.html",
        "Observed and imputed values",
        "Map of gaps",
    ] {
        assert!(page.contains(text), "{text}");
    }
}

#[test]
fn the_page_of_impute_gives_each_factors_share() {
    // The groups lie 3 to either side along one direction of the features, and the batches 1 along another.
    let sign = |bits: usize, bit: usize| if bits >> bit & 1 == 0 { 1.0 } else { -1.0 };
    let cell = |row: usize, sample: usize| 3.0 * sign(row, 0) * sign(sample, 0) + sign(row, 1) * sign(sample, 1);
    let line =
        |row| format!("g{row}{}\n", String::from_iter((0..4).map(|sample| format!("\t{:.1}", cell(row, sample)))));
    let rows = String::from_iter((0..40).map(line));
    let scratch = Scratch::new();
    scratch.write(
        "in.tsv",
        format!("id\tLong name a\tLong name b\tLong name c\tLong name d\n{rows}last\t1.5\tNA\t1.5\t1.5\n"),
    );
    scratch.write("sheet.csv", "sample,group,batch\na,x,p\nb,y,p\nc,x,q\nd,y,q\n");
    call(&scratch, "impute in.tsv -m row-mean --sample-sheet sheet.csv --report run.html").ok();
    let page = scratch.read("run.html");
    assert_eq!(page.matches("The group, with 2 levels, explains 90.0%").count(), 2);
    assert_eq!(page.matches("The batch, with 2 levels, explains 10.0%").count(), 2);
    assert!(!page.contains("Long name"));
}

#[test]
fn the_summary_says_how_to_repeat_a_run() {
    let scratch = Scratch::new();
    scratch.write("my table.csv", "id,a,b\ng1,1.5,\ng2,2.5,\ng3,3.5,4.5\n");
    scratch
        .run(&["impute", "my table.csv", "-m", "zero", "--summary", "run.json"])
        .ok()
        .says(&["mostly gaps    1 sample (b)"]);
    let provenance = &scratch.json("run.json")["provenance"];
    assert_eq!(provenance["call"], "genefill impute 'my table.csv' -m zero --summary run.json");
    assert_eq!(provenance["settings"]["empty"], "keep");
    // From coreutils' sha256sum.
    assert_eq!(provenance["sha256"]["input"], "c52134212ffc29c0e6caa1924b790522d05623e08b2d694d22b4191a06454c1c");
}

#[test]
fn compare_names_the_methods_that_it_cannot_tell_apart() {
    let table = Scratch::new()
        .run(&["compare", &fixture("small.truth.tsv"), "--methods", "ls-combined,ls-adaptive,zero", "--rates", "5"])
        .ok()
        .stdout;
    let ties = table.lines().find(|line| line.contains("cannot be told apart")).unwrap();
    assert!(ties.contains("ls-combined") && ties.contains("ls-adaptive") && !ties.contains("zero"), "{table}");
    assert!(table.contains("30 repeats"), "{table}");
}

/// Added to a page, this notes what the browser made of it.
const PROBE: &str = "<script>
const plots = [...document.querySelectorAll('figure > svg')];
const drawn = plots.filter(svg => svg.getBoundingClientRect().height > 100 && svg.querySelector('polyline, path'));
const named = plots.some(svg => svg.textContent.includes('<b>s1</b>')) && !document.querySelector('b');
const fits = document.documentElement.scrollWidth <= innerWidth;
const loaded = document.querySelectorAll('[src], [href]').length;
document.title = `${drawn.length} of ${plots.length} drawn, named ${named}, fits ${fits}, loaded ${loaded}`;
</script>";

#[test]
#[ignore = "needs chromium on PATH"]
fn a_browser_draws_the_report() {
    let scratch = small();
    scratch.write("in.tsv", scratch.read("gapped.tsv").replacen("s1", "<b>s1</b>", 1));
    call(&scratch, "compare in.tsv --methods knn,em --clustering --report page.html").ok();
    scratch.write("probed.html", scratch.read("page.html") + PROBE);

    let mut chromium = Command::new("chromium");
    chromium.args(["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"]);
    chromium.args(["--disable-background-networking", "--disable-component-update", "--dump-dom"]);
    // Chromium does not start as root with its sandbox on.
    if Command::new("id").arg("-u").output().is_ok_and(|id| id.stdout == b"0\n") {
        chromium.arg("--no-sandbox");
    }
    chromium.arg(format!("--user-data-dir={}", scratch.path("profile").display()));
    let page = Run::of(chromium.arg(format!("file://{}", scratch.path("probed.html").display()))).ok().stdout;
    let title = page.lines().find(|line| line.starts_with("<title>"));
    assert_eq!(title, Some("<title>7 of 7 drawn, named true, fits true, loaded 0</title>"));
}
