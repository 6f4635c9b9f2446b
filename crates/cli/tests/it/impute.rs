//! `genefill impute`: its outputs, options and exit statuses.

use std::fs::File;

use crate::helpers::{Run, Scratch, fixture, numbers};

const TABLE: &str = "id\ta\tb\tc\ng1\t1.0\tNA\t3.00\ng2\t4\t5\t\n";
const FILLED: &str = "id\ta\tb\tc\ng1\t1.0\t2\t3.00\ng2\t4\t5\t4.5\n";

#[test]
fn only_the_gaps_change() {
    let scratch = Scratch::new();
    scratch.write("in.tsv", TABLE);
    let args = ["impute", "in.tsv", "-m", "row-mean", "-o", "out.tsv", "--mask", "mask.csv", "--summary", "run.json"];
    scratch.run(&args).ok().says(&["2 features × 3 samples", "Filled 2 of 2 gaps"]);
    assert_eq!(scratch.read("out.tsv"), FILLED);
    assert_eq!(scratch.read("mask.csv"), "id,a,b,c\ng1,0,1,0\ng2,0,0,1\n");
    let summary = scratch.json("run.json");
    assert_eq!([&summary["features"], &summary["samples"], &summary["gaps"], &summary["filled"]], [2, 3, 2, 2]);
    assert!(["read", "impute", "write"].iter().all(|step| summary["seconds"][step].is_f64()));
    assert_eq!(scratch.files(), ["in.tsv", "mask.csv", "out.tsv", "run.json"]);
}

#[test]
fn every_method_keeps_the_observed_text_and_a_complete_file() {
    let scratch = Scratch::new();
    let [gapped, complete] = ["small.tsv", "small.truth.tsv"].map(fixture);
    let [before, truth] = [&gapped, &complete].map(|path| std::fs::read_to_string(path).unwrap());
    for method in genefill_framework::METHODS {
        let after = scratch.run(&["impute", &gapped, "-m", method.name]).ok().stdout;
        let changed = before.split_whitespace().zip(after.split_whitespace()).filter(|(before, after)| before != after);
        assert!(changed.map(|(before, _)| before).eq(before.matches("NA")), "{}", method.name);
        assert_eq!(scratch.run(&["impute", &complete, "-m", method.name]).ok().stdout, truth);
    }
}

#[test]
fn an_option_that_the_method_does_not_use_is_a_wrong_call() {
    let args = ["impute", &fixture("small.tsv"), "-m", "row-mean", "--neighbors", "3"];
    Scratch::new().run(&args).fails(2, &["--neighbors", "row-mean"]);
}

#[test]
fn a_pipe_goes_in_and_the_table_comes_out() {
    let scratch = Scratch::new();
    scratch
        .write("in.tsv", TABLE)
        .run(&["impute", "in.tsv", "-m", "row-mean", "--max-missing", "0", "-o", "in.tsv.gz"])
        .ok();
    assert!(std::fs::read(scratch.path("in.tsv.gz")).unwrap().starts_with(b"\x1f\x8b"));
    let mut command = scratch.command(&["impute", "-", "-m", "row-mean", "--quiet"]);
    let run = Run::of(command.stdin(File::open(scratch.path("in.tsv.gz")).unwrap())).ok();
    assert_eq!((run.stdout.as_str(), run.stderr.as_str()), (FILLED, ""));
}

#[test]
fn the_extension_chooses_the_format() {
    let scratch = Scratch::new();
    scratch.write("0.tsv", TABLE);
    let names = ["0.tsv", "1.csv", "2.xlsx", "3.parquet", "4.arrow", "5.tsv.gz", "6.gct"];
    for pair in names.windows(2) {
        scratch.run(&["impute", pair[0], "-m", "row-mean", "-o", pair[1]]).ok();
    }
    assert_eq!(scratch.read("1.csv"), FILLED.replace('\t', ","));
    assert_eq!(scratch.read("6.gct"), "#1.2\n2\t3\nid\tDescription\ta\tb\tc\ng1\tNA\t1\t2\t3\ng2\tNA\t4\t5\t4.5\n");
    let run = scratch.run(&["impute", "3.parquet", "--output-format", "csv"]).ok().says(&["(Parquet)", "no gaps"]);
    assert_eq!(run.stdout, "id,a,b,c\ng1,1,2,3\ng2,4,5,4.5\n");
}

#[test]
fn wrong_calls_exit_with_2_and_write_nothing() {
    let scratch = Scratch::new();
    scratch.write("in.tsv", TABLE);
    let calls: [(&[&str], &str); 11] = [
        (&["-m", "nearest"], "possible values"),
        (&["-m", "knn", "--neighbors", "-1"], "--neighbors"),
        (&["--max-missing", "50"], "50%"),
        (&["--threads", "0"], "--threads"),
        (&["--columns", "z"], "`z` matches none of the 4 columns (id, a, b, c)"),
        (&["--format", "xlsx"], "not xlsx"),
        (&["-o", "out.xls"], "cannot be written as .xls"),
        (&["--draws", "2"], "--output"),
        (&["--mask", "in.tsv"], "is an input"),
        (&["-o", "out.tsv", "--mask", "./out.tsv"], "two outputs"),
        (&["--summary", "-"], "standard output"),
    ];
    for (args, phrase) in calls {
        scratch.run(&[&["impute", "in.tsv"], args].concat()).fails(2, &[phrase]);
    }
    assert_eq!((scratch.files(), scratch.read("in.tsv")), (vec!["in.tsv".to_owned()], TABLE.to_owned()));
}

#[test]
fn bad_input_exits_with_1_and_writes_nothing() {
    let scratch = Scratch::new();
    scratch.write("word.tsv", TABLE.replace('4', "four")).write("empty.tsv", "");
    let calls = [
        ("word.tsv", "word.tsv, line 3, column 2 (a): `four`"),
        ("empty.tsv", "empty.tsv: the file is empty"),
        ("absent.tsv", "absent.tsv: "),
    ];
    for (file, phrase) in calls {
        scratch.run(&["impute", file, "-o", "out.tsv"]).fails(1, &[phrase]);
    }
    assert_eq!(scratch.files(), ["empty.tsv", "word.tsv"]);
}

#[test]
fn sparse_and_empty_features_are_left_or_dropped() {
    let scratch = Scratch::new();
    scratch.write("in.csv", "id,a,b,none,c\nsparse,1,,,\nempty,NA,NA,NA,NA\ndense,2,4,,\nfull,1,1,,1\n");
    let run = |options: &[&str]| scratch.run(&[&["impute", "in.csv", "-m", "row-mean"], options].concat()).ok();
    let left = run(&["--max-missing", "60%"]).says(&["with too few values", "1 empty sample"]);
    assert_eq!(left.stdout, "id,a,b,none,c\nsparse,1,,,\nempty,NA,NA,NA,NA\ndense,2,4,,3\nfull,1,1,,1\n");
    assert_eq!(run(&["--max-missing", "0.6"]).stdout, left.stdout);
    let dropped =
        run(&["--empty", "drop", "--mask", "mask.csv"]).says(&["dropped        1 empty feature, 1 empty sample"]);
    assert_eq!(dropped.stdout, "id,a,b,c\nsparse,1,1,1\ndense,2,4,3\nfull,1,1,1\n");
    assert_eq!(scratch.read("mask.csv"), "id,a,b,c\nsparse,0,1,1\ndense,0,0,1\nfull,0,0,0\n");
}

#[test]
fn the_output_does_not_depend_on_the_threads() {
    let run = |threads| {
        Scratch::new().run(&["impute", &fixture("small.tsv"), "--seed", "5", "--threads", threads]).ok().stdout
    };
    assert_eq!(run("1"), run("3"));
}

#[test]
fn deviations_and_draws_differ_only_in_the_gaps() {
    let scratch = Scratch::new();
    let args = [
        "impute",
        &fixture("small.tsv"),
        "-o",
        "out.tsv",
        "--uncertainty",
        "sd.tsv",
        "--draws",
        "2",
        "--mask",
        "mask.tsv",
    ];
    scratch.run(&args).ok().says(&["expected error", "missingness", "scale"]);
    let [out, first, second, sd, mask] =
        ["out.tsv", "out.draw1.tsv", "out.draw2.tsv", "sd.tsv", "mask.tsv"].map(|name| numbers(&scratch.read(name)));
    assert!(mask.contains(&1.0));
    for (cell, &filled) in mask.iter().enumerate() {
        assert_eq!([sd[cell] > 0.0, first[cell] != out[cell], first[cell] != second[cell]], [filled == 1.0; 3]);
    }
}

#[test]
fn a_reference_is_matched_by_id() {
    let scratch = Scratch::new();
    scratch.write("new.csv", "id,x,y\nb,,1\na,2,\n").write("known.tsv", "id\tr\ts\na\t10\t20\nz\t0\t0\nb\t1\t5\n");
    let args = ["impute", "new.csv", "-m", "row-mean", "--reference", "known.tsv"];
    assert_eq!(scratch.run(&args).ok().says(&["Reference known.tsv"]).stdout, "id,x,y\nb,3,1\na,2,15\n");
    scratch.run(&[&args[..], &["-o", "known.tsv"]].concat()).fails(2, &["is an input"]);
}
