//! Sample sheets and what becomes of them.

use genefill_differential::{Context, Matrix, Source, Test, Untested, Variance};
use genefill_simulation::Simulation;
use proptest::prelude::*;

use crate::simulation::{draw_normal, simulate_study};
use crate::{compute_rejection_rate, create_sheet, create_test, run_test};

fn simulate_matrix(samples: usize) -> Matrix {
    Simulation::new(200, samples, 1).complete().unwrap()
}

#[test]
fn an_unusable_design_names_its_cause() {
    let columns = [
        ("group", "a a a b b b"),
        ("batch", "x x x y y y"),
        ("cells", "950 1,200 870 1,430 990 1,100"),
        ("dose", "1 1 1 2 2 2"),
        ("age", "31 45 52 38 ? 47"),
        ("sex", "f m NA f m f"),
    ];
    let problem =
        |adjust: &[&str]| run_test(&simulate_matrix(6), &create_sheet(&columns), adjust).unwrap_err().to_string();
    for (term, phrase) in [
        ("batch", "confounded"),
        ("cells", "`1,200`"),
        ("dose", "`dose` determines the groups"),
        ("age", "`?`"),
        ("sex", "`s2` has no `sex`"),
        ("site", "no column `site`"),
    ] {
        assert!(problem(&[term]).contains(phrase), "{}", problem(&[term]));
    }
    assert!(
        run_test(&simulate_matrix(2), &create_sheet(&[("group", "a b")]), &[])
            .unwrap_err()
            .to_string()
            .contains("no replicates")
    );
    assert!(
        run_test(&simulate_matrix(2), &create_sheet(&[("group", "a a")]), &[])
            .unwrap_err()
            .to_string()
            .contains("two groups")
    );
}

#[test]
fn numbers_are_categories_where_they_label_samples() {
    let columns = [
        ("group", "a a a a b b b b"),
        ("run", "1 1 2 3 2 3 3 1"),
        ("days", "3 9 4 4 12 7 30 1"),
        ("dose", "1 2 5 5 1 2 2 1"),
    ];
    let taken =
        |term| run_test(&simulate_matrix(8), &create_sheet(&columns), &[term]).unwrap().summary.adjusted_for.remove(0);
    let terms = ["run", "days", "dose", "numeric(run)", "factor(dose)"];
    assert_eq!(
        terms.map(taken),
        ["run (3 categories)", "days (numeric)", "dose (numeric)", "run (numeric)", "dose (3 categories)"]
    );
}

#[test]
fn another_baseline_turns_the_changes_round_and_a_blank_group_is_left_out() {
    let sheet = create_sheet(&[("group", "a a a NA b b b")]);
    let with = |baseline: &str| {
        Test { baseline: Some(baseline.into()), ..Test::default() }.run(
            &simulate_matrix(7),
            &sheet,
            &Context::default(),
        )
    };
    let [first, second] = ["a", "b"].map(|baseline| with(baseline).unwrap());
    assert_eq!((second.contrasts[0].name.as_str(), &second.summary.left_out[..]), ("a vs b", &["s3".to_owned()][..]));
    for (first, second) in first.contrasts[0].changes.iter().zip(&second.contrasts[0].changes) {
        assert!((first.unwrap().ci_low + second.unwrap().ci_high).abs() < 1e-9);
    }
    assert!(with("c").unwrap_err().to_string().contains("`c` is not one of the groups `a`, `b`"));
}

#[test]
fn normalisation_takes_off_each_samples_shift() {
    let plain = simulate_matrix(6);
    let shifts = [1.0, -0.5, 0.0, 2.0, -1.5, -1.0];
    let shifted = Matrix::new(
        200,
        6,
        plain.rows().flat_map(|row| row.iter().zip(shifts).map(|(value, shift)| value + shift)).collect(),
    )
    .unwrap();
    let [plain, shifted] = [plain, shifted].map(|matrix| {
        Test::default().run(&matrix, &create_sheet(&[("group", "a a a b b b")]), &Context::default()).unwrap()
    });
    for ((plain, shifted), shift) in plain.summary.shifts.iter().zip(&shifted.summary.shifts).zip(shifts) {
        assert!((shifted.shift - plain.shift - shift).abs() < 1e-9);
    }
    assert!(
        (plain.contrasts[0].changes[0].unwrap().p_value - shifted.contrasts[0].changes[0].unwrap().p_value).abs()
            < 1e-9
    );
}

#[test]
fn an_annotation_makes_way_for_a_result_of_its_name() {
    let findings = run_test(&simulate_matrix(4), &create_sheet(&[("group", "a a b b")]), &[]).unwrap();
    let columns = findings.columns(&["protein".into(), "note".into()]);
    assert_eq!((&columns[0], columns[1].0.as_str()), (&("protein".to_owned(), Source::Input(0)), "contrast"));
    assert_eq!(columns.last().unwrap(), &("input_note".to_owned(), Source::Input(1)));
}

#[test]
fn technical_replicates_are_tested_as_their_means() {
    let matrix = simulate_study(1, (1000, 12), |row, sample| draw_normal(row, sample / 2), |_, _, _| 0.0);
    let means = matrix.rows().flat_map(|row| row.chunks(2).map(|pair| pair[0].midpoint(pair[1])));
    let expected =
        run_test(&Matrix::new(1000, 6, means.collect()).unwrap(), &create_sheet(&[("group", "a a a b b b")]), &[])
            .unwrap();
    let (groups, subjects) = (("group", "a a a a a a b b b b b b"), "1 1 2 2 3 3 4 4 5 5 6 6");
    for (name, adjust) in [("Animal_ID", &[][..]), ("animal", &["animal"]), ("plate", &["plate"])] {
        let actual = run_test(&matrix, &create_sheet(&[groups, (name, subjects)]), adjust).unwrap();
        assert_eq!(actual.summary.replicates[0].units, Some(6));
        for (actual, expected) in actual.contrasts[0].changes.iter().zip(&expected.contrasts[0].changes) {
            assert!((actual.unwrap().p_value - expected.unwrap().p_value).abs() < 1e-9);
        }
    }
    // One subject in each group leaves only the technical replicates, and the summary says so.
    let single = run_test(&matrix, &create_sheet(&[groups, ("BioReplicate", "1 1 1 1 1 1 2 2 2 2 2 2")]), &[]).unwrap();
    assert_eq!(single.summary.replicates[0].units, None);
}

#[test]
fn subjects_nested_in_some_groups_keep_the_level_within_and_between_them() {
    let get_subject = |sample: usize| sample % 4 + 4 * (sample / 8);
    let matrix = simulate_study(
        1,
        (4000, 16),
        |row, sample| draw_normal(row, get_subject(sample)) + f64::from(row < 5 && sample / 4 == 1) * 2.0,
        |_, _, _| 0.0,
    );
    let sheet = create_sheet(&[
        ("group", "wt0 wt0 wt0 wt0 wt1 wt1 wt1 wt1 ko0 ko0 ko0 ko0 ko1 ko1 ko1 ko1"),
        ("mouse", "1 2 3 4 1 2 3 4 5 6 7 8 5 6 7 8"),
    ]);
    let findings = run_test(&matrix, &sheet, &["mouse"]).unwrap();
    let rates = [0, 1, 2].map(|contrast| compute_rejection_rate(&findings, contrast));
    assert!(rates.iter().all(|rate| (0.004..0.018).contains(rate)), "{rates:?}");
    // Only the pairing can show a change of 2 against subjects with an sd of 1.
    assert!(findings.contrasts[0].changes[..5].iter().all(|change| change.unwrap().p_value < 1e-3));
}

#[test]
fn a_group_in_a_batch_of_its_own_leaves_the_other_contrasts_tested() {
    let sheet = create_sheet(&[("group", "a a a b b b qc qc"), ("batch", "1 1 1 1 1 1 2 2")]);
    let findings = run_test(&simulate_matrix(8), &sheet, &["batch"]).unwrap();
    assert!(findings.contrasts[0].changes[0].is_ok());
    assert_eq!(findings.contrasts[1].changes[0], Err(Untested::Confounded));
}

#[test]
fn quality_controls_do_not_lend_their_variance() {
    let matrix =
        simulate_study(1, (4000, 18), |row, sample| f64::from(sample < 8) * draw_normal(row, sample), |_, _, _| 0.0);
    let sheet = create_sheet(&[("group", "a a a a b b b b qc qc qc qc qc qc qc qc qc qc")]);
    let run_with = |variance| Test { variance, ..create_test(&[]) }.run(&matrix, &sheet, &Context::default()).unwrap();
    assert!(compute_rejection_rate(&run_with(Variance::Pooled), 0) > 0.05);
    assert_eq!(run_with(Variance::Auto).summary.variance_classes, [&["qc"][..], &["a", "b"]]);
    for findings in [Variance::Auto, Variance::ByGroup].map(run_with) {
        let rates = [0, 1].map(|contrast| compute_rejection_rate(&findings, contrast));
        assert!(rates.iter().all(|rate| (0.004..0.016).contains(rate)), "{rates:?}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn any_matrix_gives_sound_results_or_an_error(
        rows in prop::collection::vec(prop::array::uniform6(prop_oneof![Just(f64::NAN), Just(1.0), -5.0..5.0]), 1..60),
        unit in prop::sample::select(vec![1e-200, 1.0, 1e200]),
        missingness in prop::sample::select(genefill_differential::Assumption::NAMES.to_vec()),
        is_paired: bool,
    ) {
        let matrix = Matrix::from_rows(&rows).unwrap().map(|value| value * unit);
        let test = Test { missingness: missingness.1, adjust: Vec::from_iter(is_paired.then(|| "pair".to_owned())), ..Test::default() };
        let findings = test.run(&matrix, &create_sheet(&[("group", "a a a b b b"), ("pair", "1 2 3 1 2 3")]), &Context::default());
        let findings = match findings {
            Ok(findings) => findings,
            Err(error) => {
                let causes = ["no replicates", "two groups", "replicates that differ", "confounded", "input-scale", "requested scale"];
                prop_assert!(causes.iter().any(|cause| error.to_string().contains(cause)), "{error}");
                return Ok(());
            }
        };
        for change in findings.contrasts[0].changes.iter().flatten() {
            prop_assert!(change.ci_low.is_finite() && change.ci_high.is_finite(), "{change:?}");
            prop_assert!((change.ci_low..=change.ci_high).contains(&change.log2_fold_change), "{change:?}");
            prop_assert!(0.0 <= change.p_value && change.p_value <= change.q_value * (1.0 + 1e-12) && change.q_value <= 1.0, "{change:?}");
        }
    }
}
