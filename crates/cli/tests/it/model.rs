//! `fit`, and `impute` from its model.

use crate::helpers::{Scratch, fixture, numbers};

#[test]
fn the_stored_model_of_format_version_1_gives_its_stored_result() {
    let [model, input, output] =
        ["model-1.genefill", "model.in.tsv", "model.out.tsv"].map(|name| fixture(&format!("stored/{name}")));
    let found = numbers(&Scratch::new().run(&["impute", &input, "--model", &model]).ok().stdout);
    let expected = numbers(&std::fs::read_to_string(output).unwrap());
    assert!(
        found.len() == expected.len()
            && found.iter().zip(expected).all(|(found, expected)| (found - expected).abs() < 1e-5)
    );
}

#[test]
fn a_model_fills_as_its_reference_does_and_names_no_sample() {
    let scratch = Scratch::new();
    let [known, new] = ["small.truth.tsv", "small.tsv"].map(fixture);
    scratch.write("known.tsv", std::fs::read_to_string(known).unwrap().replacen('\t', "\tpatient-", 1));
    scratch.run(&["fit", "known.tsv", "-o", "model"]).ok().says(&["Fitted auto"]);
    assert!(!String::from_utf8_lossy(&std::fs::read(scratch.path("model")).unwrap()).contains("patient"));
    let from_model = scratch.run(&["impute", &new, "--model", "model"]).ok().says(&["matched by id"]).stdout;
    assert_eq!(from_model, scratch.run(&["impute", &new, "--reference", "known.tsv"]).ok().stdout);

    scratch.run(&["impute", &new, "--model", "known.tsv"]).fails(1, &["known.tsv", "not a genefill model"]);
    scratch.run(&["impute", &new, "--model", "model", "-m", "knn"]).fails(2, &["its own method"]);
    scratch.run(&["impute", &new, "--model", "model", "-o", "model"]).fails(2, &["is an input"]);
    scratch.run(&["fit", "known.tsv", "-o", "other", "-m", "knn"]).fails(2, &["cannot be fitted once"]);
}

#[test]
fn unmatched_features_are_counted_and_the_models_can_be_added() {
    let scratch = Scratch::new();
    scratch
        .write("known.csv", "id,r,s\na,1,3\nb,10,30\nc,5,7\n")
        .write("new.csv", "id,note,x,y\nb,kinase,NA,22\nz,,NA,4\na,,2,1\n");
    scratch.run(&["fit", "known.csv", "-o", "model", "-m", "row-mean"]).ok();
    let run = scratch.run(&["impute", "new.csv", "--model", "model"]).ok();
    run.says(&[
        "2 matched by id, 1 only in the new samples, 1 only in the reference or model",
        "1 feature that the reference or model lacks",
    ]);
    let added = scratch.run(&["impute", "new.csv", "--model", "model", "--add-features"]).ok().says(&["1 added"]);
    assert_eq!(added.stdout, "id,note,x,y\nb,kinase,20,22\nz,,NA,4\na,,2,1\nc,,6,6\n");

    scratch.write("turned.csv", "sample,b,a\nx,NA,2\ny,22,1\n");
    let added = scratch.run(&["impute", "turned.csv", "--samples-in-rows", "--model", "model", "--add-features"]).ok();
    assert_eq!(added.stdout, "sample,b,a,c\nx,20,2,6\ny,22,1,6\n");
}
