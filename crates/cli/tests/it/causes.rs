//! The verdict on the gaps, what a user may say about them, and tests that allow for them.

use genefill_core::Matrix;
use genefill_simulation::Simulation;

use crate::helpers::{Run, Scratch};

/// Raw intensities in `in.tsv`, with an empty feature and gaps where `is_gap(row, column, log2 value)`.
fn study(is_gap: impl Fn(usize, usize, f64) -> bool) -> Scratch {
    let matrix: Matrix = Simulation::new(2400, 12, 1).complete().unwrap();
    let mut text: String = (0..12).map(|column| format!("\tLFQ s{column}")).collect();
    for (row, values) in matrix.rows().enumerate() {
        text += &format!("\ng{row}");
        for (column, value) in values.iter().enumerate() {
            let value = 20.0 + 2.0 * (row as f64).sin() + value;
            text +=
                &if row == 3 || is_gap(row, column, value) { "\tNA".into() } else { format!("\t{:.0}", value.exp2()) };
        }
    }
    let scratch = Scratch::new();
    let sheet: String = (0..12).rev().map(|sample| format!("s{sample},{},plex{}\n", sample % 2, sample / 4)).collect();
    scratch.write("in.tsv", format!("id{text}\n")).write("samples.csv", format!("name,Group,Batch\n{sheet}"));
    scratch
}

fn call(scratch: &Scratch, line: &str) -> Run {
    scratch.run(&Vec::from_iter(line.split(' ')))
}

#[test]
fn every_command_gives_the_same_verdict() {
    let plexed = study(|row, column, _| row % 9 == column / 4);
    let censored = study(|_, _, value| value < 18.0);
    for (scratch, start) in
        [(plexed, "Most gaps are whole batches (missing at random)"), (censored, "Most gaps lie under")]
    {
        let run = call(&scratch, "impute in.tsv -o out.tsv --summary run.json --report run.html").ok();
        let verdict = &scratch.json("run.json")["parameters"]["missingness"];
        let sentence = verdict["verdict"].as_str().unwrap();
        assert!(sentence.starts_with(start) && run.stderr.contains(sentence), "{sentence}");
        assert!(scratch.read("run.html").contains(sentence));
        assert!(call(&scratch, "inspect in.tsv --json gaps.json").ok().stdout.contains(sentence));
        assert_eq!(&scratch.json("gaps.json")["missingness"], verdict);
        let table = call(&scratch, "compare in.tsv --rates 5 --repeats 1").ok().stdout;
        assert!(table.contains(sentence) && table.contains("half-min") == start.ends_with("under"), "{table}");
    }
}

#[test]
fn a_sample_sheet_gives_batches_and_groups() {
    // Too few features lose a plex for it to be found from the gaps.
    let scratch = study(|row, column, _| (row == 5 && column < 4) || (row == 7 && column < 10));
    call(&scratch, "impute in.tsv -o out.tsv --sample-sheet samples.csv --min-observed 2 --summary run.json").ok();
    let summary = scratch.json("run.json");
    assert_eq!((&summary["parameters"]["missingness"]["batches"], &summary["filled"]), (&3.into(), &4.into()));

    scratch.write("wrong.csv", scratch.read("samples.csv").replace("s11", "t11"));
    call(&scratch, "impute in.tsv --sample-sheet wrong.csv").fails(1, &["`LFQ s11`", "`t11`"]);
    scratch.write("other.csv", scratch.read("samples.csv").replace("Group,Batch", "sex,plex"));
    call(&scratch, "impute in.tsv --sample-sheet other.csv").fails(1, &["`group` or `batch`", "`plex`"]);
    assert_ne!(call(&scratch, "impute in.tsv --sample-sheet samples.csv -o samples.csv").code, Some(0));
    call(&scratch, "impute in.tsv --missingness low -m knn").fails(2, &["--missingness", "`auto`"]);
}

#[test]
fn a_test_gives_one_table_in_every_format() {
    let scratch = study(|_, _, value| value < 18.0);
    let test = "test in.tsv --sample-sheet samples.csv --adjust batch";
    let run = call(&scratch, &format!("{test} --summary run.json --report run.html")).ok().says(&[
        "log2 of linear values",
        "median ratios",
        "1 vs 0",
    ]);
    let lines: Vec<&str> = run.stdout.lines().collect();
    assert_eq!(
        lines[0],
        "id\tcontrast\tlog2_fold_change\tci_low\tci_high\tp_value\tq_value\tobserved_0\tobserved_1\tnote"
    );
    assert_eq!((lines.len(), lines[4]), (2401, "g3\t1 vs 0\tNA\tNA\tNA\tNA\tNA\t0\t0\tno value in either group"));
    assert_eq!(scratch.json("run.json")["shifts"].as_array().unwrap().len(), 12);
    assert!(scratch.read("run.html").contains("Volcano plot"));

    let p_values = |name: &str| {
        call(&scratch, &format!("{test} -o {name}")).ok();
        let options =
            genefill_io::ReadOptions { columns: vec!["p_value".into(), "observed_1".into()], ..Default::default() };
        let values = genefill_io::read(scratch.path(name), &options).unwrap().into_matrix().into_values();
        Vec::from_iter(values.iter().map(|value| format!("{value:.4e}")))
    };
    let expected = p_values("out.tsv");
    ["out.csv.gz", "out.xlsx", "out.parquet", "out.arrow"]
        .into_iter()
        .for_each(|name| assert_eq!(p_values(name), expected, "{name}"));

    call(&scratch, &format!("{test} -o out.gct")).fails(2, &["use .tsv"]);
    call(&scratch, &format!("{test} -o in.tsv")).fails(2, &["is an input"]);
    call(&scratch, &format!("{test} --baseline 2 -o none.tsv")).fails(2, &["--baseline", "`0`, `1`"]);
    assert!(!scratch.path("none.tsv").exists());
}

#[test]
fn a_test_keeps_the_ids_and_the_text_annotations() {
    let scratch = Scratch::new();
    let row = |row: usize| format!("P0{row}\t<b>kinase {row}</b>\t{row};7\t{row}\t{row}.1\t{row}.3\t9.{row}\t9.5\n");
    scratch.write(
        "in.tsv",
        format!("Protein\tGene name\tEvidence\tLength\ta1\ta2\tb1\tb2\n{}", (1..6).map(row).collect::<String>()),
    );
    scratch.write("samples.csv", "sample,group\na1,a\na2,a\nb1,b\nb2,b\n");
    let table = call(&scratch, "test in.tsv --sample-sheet samples.csv --report run.html").ok().stdout;
    let lines: Vec<&str> = table.lines().collect();
    assert!(lines[0].starts_with("Protein\tcontrast") && lines[0].ends_with("note\tGene name"), "{table}");
    assert!(lines[1].starts_with("P01\tb vs a") && lines[1].ends_with("\t<b>kinase 1</b>"), "{table}");
    assert!(scratch.read("run.html").contains("&lt;b&gt;kinase 1"));
}
