//! The draws of an earlier run must not be pooled with those of a later one.

use crate::helpers::{Scratch, large_table};

/// A folder as `-o out.tsv --draws 5` leaves it.
fn after_five_draws() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("in.tsv", large_table(100, 4));
    scratch.run(&["impute", "in.tsv", "-o", "out.tsv", "--draws", "5"]).ok();
    scratch
}

#[test]
fn fewer_draws_remove_the_rest_of_that_name_alone() {
    let scratch = after_five_draws();
    let others = ["other.draw3.tsv", "out.draw03.tsv", "out.draw3.csv", "out.draw3.tsv.gz"];
    for name in others.into_iter().chain(["out.draw12.tsv"]) {
        scratch.write(name, "earlier");
    }
    let run = scratch.run(&["impute", "in.tsv", "-o", "out.tsv", "--draws", "2"]).ok();
    run.says(&["Removed 4 draws of an earlier run: out.draw3.tsv … out.draw12.tsv"]);
    let mut expected = [&others[..], &["in.tsv", "out.tsv", "out.draw1.tsv", "out.draw2.tsv"]].concat();
    expected.sort_unstable();
    assert_eq!(scratch.files(), expected);
}

#[test]
fn an_input_or_output_with_the_name_of_a_draw_stays() {
    let scratch = after_five_draws();
    scratch.write("out.draw3.tsv", scratch.read("in.tsv"));
    let run = scratch.run(&["impute", "out.draw3.tsv", "-o", "out.tsv", "--draws", "2", "--mask", "out.draw4.tsv"]);
    run.ok().says(&["Removed a draw of an earlier run: out.draw5.tsv"]);
    assert_eq!(scratch.read("out.draw3.tsv"), scratch.read("in.tsv"));
    assert!(scratch.path("out.draw4.tsv").exists());
}

#[test]
fn a_run_that_fails_or_has_no_draws_removes_none() {
    let scratch = after_five_draws();
    scratch.write("bad.tsv", large_table(100, 4) + "last\t1\t2\tn.d.\t4\n");
    let before = scratch.files();
    scratch.run(&["impute", "bad.tsv", "-o", "out.tsv", "--draws", "2"]).fails(1, &["n.d."]);
    scratch.run(&["impute", "in.tsv", "-o", "out.tsv"]).ok();
    assert_eq!(scratch.files(), before);
}
