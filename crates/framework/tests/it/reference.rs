//! Filling new samples from a reference.

use genefill_core::{Context, Matrix};
use genefill_framework::{Empty, Ids, Job, Matches, Outcome, TrainedModel};
use genefill_simulation::Simulation;
use proptest::prelude::*;

use crate::{bits, rms_difference, simulated};

#[test]
fn each_new_sample_is_filled_well_and_on_its_own() {
    for (method, features, samples) in [("auto", 400, 16), ("auto", 30, 200), ("knn", 400, 16)] {
        let (gapped, complete) =
            (simulated(features, samples, 1), Simulation::new(features, samples, 1).complete().unwrap());
        let columns = |matrix: &Matrix, range: std::ops::Range<usize>| {
            matrix.select(&Vec::from_iter(0..features), &Vec::from_iter(range))
        };
        let reference = columns(gapped.matrix(), 6..samples);
        let fill = |new: &Matrix| {
            new.filled(&Job::new(method).run_with_reference(new, &reference, &Context::default()).unwrap().values)
        };

        let new = columns(gapped.matrix(), 0..6);
        let together = fill(&new);
        assert_eq!(bits(fill(&columns(&new, 4..5)).values()), bits(columns(&together, 4..5).values()), "{method}");
        let means = reference.row_means();
        let by_means = new.filled(&new.gaps().cells().map(|(row, _)| means[row]).collect::<Vec<_>>());
        let error = |filled: &Matrix| rms_difference(filled.values(), columns(&complete, 0..6).values());
        assert!(
            error(&together) < 0.8 * error(&by_means),
            "{method}: {} against {}",
            error(&together),
            error(&by_means)
        );
    }
}

#[test]
fn a_reference_with_other_features_is_refused() {
    let (new, reference) = (simulated(20, 3, 1), simulated(21, 5, 1));
    assert!(Job::default().run_with_reference(new.matrix(), reference.matrix(), &Context::default()).is_err());
}

/// A reference of 30 samples and 6 new ones with gaps, at levels from 16 to 24, and the new ones' truth.
fn study(features: usize) -> [Matrix; 3] {
    let at_levels = |matrix: &Matrix, columns: std::ops::Range<usize>| {
        let value = |row: usize, column: usize| 20.0 + 4.0 * (row as f64).sin() + 0.5 * matrix.get(row, column);
        let rows: Vec<Vec<f64>> =
            (0..features).map(|row| columns.clone().map(|column| value(row, column)).collect()).collect();
        Matrix::from_rows(&rows).unwrap()
    };
    let (gapped, complete) = (simulated(features, 36, 1), Simulation::new(features, 36, 1).complete().unwrap());
    [at_levels(&complete, 6..36), at_levels(gapped.matrix(), 0..6), at_levels(&complete, 0..6)]
}

fn filled(new: &Matrix, reference: &Matrix) -> Outcome {
    Job { uncertainty: true, ..Job::default() }.run_with_reference(new, reference, &Context::default()).unwrap()
}

/// The RMSE, and the share of the truths within ± 1.96 sd.
fn scored(outcome: &Outcome, new: &Matrix, truth: &Matrix) -> (f64, f64) {
    let truths: Vec<f64> = new.gaps().cells().map(|(row, column)| truth.get(row, column)).collect();
    let sds = outcome.sd.as_ref().unwrap();
    let covered = (0..truths.len()).filter(|&gap| (outcome.values[gap] - truths[gap]).abs() < 1.96 * sds[gap]).count();
    (rms_difference(&outcome.values, &truths), covered as f64 / truths.len() as f64)
}

fn named(rows: impl Iterator<Item = usize>) -> Ids {
    Ids::Named(rows.map(|row| format!("g{row}")).collect())
}

#[test]
fn a_new_sample_has_its_own_offset_and_spread() {
    let [reference, new, truth] = study(1500);
    let (plain, coverage) = scored(&filled(&new, &reference), &new, &truth);
    assert!((0.92..0.975).contains(&coverage), "{coverage}");
    for (offset, spread) in [(2.0, 1.0), (-4.0, 1.2)] {
        let [new, truth] = [&new, &truth].map(|matrix| matrix.map(|value| offset + spread * value));
        let (error, coverage) = scored(&filled(&new, &reference), &new, &truth);
        assert!(error < 1.05 * spread * plain && coverage > 0.92, "{error} against {plain}; {coverage}");
    }
}

#[test]
fn a_new_sample_has_its_own_limit() {
    let [reference, _, truth] = study(1500);
    let censored = |matrix: &Matrix, limit: f64| matrix.map(|value| if value < limit { f64::NAN } else { value });
    let new = censored(&truth, 17.0);
    for reference in [censored(&reference, 16.0), reference] {
        let outcome = filled(&new, &reference);
        let over = outcome.values.iter().filter(|&&value| value > 17.0).count();
        let (_, coverage) = scored(&outcome, &new, &truth);
        assert!(over * 100 < outcome.values.len() && coverage > 0.9, "{over} over the limit; {coverage}");
    }
}

#[test]
fn zeros_among_new_intensities_spoil_nothing() {
    let [reference, new, truth] = study(300).map(|matrix| matrix.map(f64::exp2));
    let mut values = new.values().to_vec();
    values.iter_mut().step_by(11).filter(|value| !value.is_nan()).for_each(|value| *value = 0.0);
    let truths: Vec<f64> = new.gaps().cells().map(|(row, column)| truth.get(row, column).log2()).collect();
    let error = |new: &Matrix| {
        rms_difference(&Vec::from_iter(filled(new, &reference).values.into_iter().map(f64::log2)), &truths)
    };
    assert!(error(&Matrix::new(300, 6, values).unwrap()) < 1.1 * error(&new));
}

#[test]
fn two_scales_are_an_error_that_names_them() {
    let [reference, new, _] = study(300);
    let raw = |matrix: &Matrix| matrix.map(f64::exp2);
    for (new, reference, method) in
        [(&raw(&new), &reference, "auto"), (&new, &raw(&reference), "auto"), (&raw(&new), &reference, "knn")]
    {
        let message = Job::new(method).run_with_reference(new, reference, &Context::default()).unwrap_err().to_string();
        assert!(message.contains("raw intensities") && message.contains("logarithms"), "{message}");
    }
}

#[test]
fn features_match_by_id_and_are_counted() {
    let ([reference, new, _], context) = (study(300), Context::default());
    let model = Job::default().train(&reference, named(0..300), &context).unwrap().0;
    let run = |empty, new: &Matrix, ids: Ids| {
        Job { empty, ..Job::default() }.run_with_model(new, &ids, 0, &model, &context).unwrap()
    };
    let expected = new.filled(&filled(&new, &reference).values);
    let reversed: Vec<usize> = (0..300).rev().collect();
    let outcome = run(Empty::Keep, &new.select_rows(&reversed), named((0..300).rev()));
    assert_eq!(new.select_rows(&reversed).filled(&outcome.values), expected.select_rows(&reversed));

    let ids = || named((0..280).chain(1000..1020));
    let outcome = run(Empty::Keep, &new, ids());
    assert_eq!(outcome.summary.matches, Some(Matches { by_id: true, matched: 280, unknown: 20, absent: 20, added: 0 }));
    assert_eq!(outcome.summary.filled, new.gaps().span(0..280).len());
    assert_eq!(run(Empty::Fill, &new, ids()).summary.filled, new.gaps().len());
    assert_eq!(model.absent(&ids(), 300).unwrap(), named(280..300).texts());
}

#[test]
fn a_rule_for_each_feature_is_learnt_from_the_reference() {
    let reference = Matrix::from_rows(&[[200.0, 400.0, f64::NAN], [1000.0, 3000.0, 8000.0]]).unwrap();
    let new = Matrix::from_rows(&[[f64::NAN, 100.0], [2000.0, f64::NAN]]).unwrap();
    for (method, expected) in [("row-mean", [300.0, 4000.0]), ("half-min", [100.0, 500.0]), ("zero", [0.0; 2])] {
        let bytes = Job::new(method).train(&reference, Ids::None, &Context::default()).unwrap().0.to_bytes().unwrap();
        let model = TrainedModel::read(&bytes[..]).unwrap();
        assert_eq!(
            Job::default().run_with_model(&new, &Ids::None, 0, &model, &Context::default()).unwrap().values,
            expected
        );
    }
}

#[test]
fn a_model_file_holds_no_value_and_refuses_any_damage() {
    let reference = study(60)[0].map(|value| if value < 16.5 { f64::NAN } else { value });
    let on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| {
            Job::default().train(&reference, named(0..60), &Context::default()).unwrap().0.to_bytes().unwrap()
        })
    };
    let bytes = on(1);
    assert!(bytes == on(3) && TrainedModel::read(&bytes[..]).unwrap().to_bytes().unwrap() == bytes);
    let values: std::collections::HashSet<[u8; 8]> =
        reference.values().iter().map(|value| value.to_le_bytes()).collect();
    assert!(!bytes.windows(8).any(|window| values.contains(window)));

    let problem = |bytes: &[u8]| TrainedModel::read(bytes).unwrap_err().to_string();
    for place in (0..bytes.len()).step_by(37) {
        let mut damaged = bytes.clone();
        damaged[place] ^= 0x55;
        assert!(problem(&damaged).contains("damaged") && problem(&bytes[..place]).contains("damaged"), "{place}");
    }
    let with_header = |from: &str, to: &str| {
        let length = u64::from_le_bytes(*bytes.first_chunk().unwrap()) as usize;
        let header = str::from_utf8(&bytes[8..8 + length]).unwrap().replacen(from, to, 1);
        [&(header.len() as u64).to_le_bytes(), header.as_bytes(), &bytes[8 + length..]].concat()
    };
    assert!(problem(&with_header(r#"format_version\":1"#, r#"format_version\":2"#)).contains("install a newer"));
    assert!(problem(&with_header(r#""data_offsets":[0,"#, r#""data_offsets":[0,900000000"#)).contains("the limit"));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 150, rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn any_small_reference_gives_a_model_that_fills(
        cells in prop::collection::vec(prop_oneof![Just(f64::NAN), Just(1.0), -5.0..5.0, -5.0..5.0], 96),
        (features, samples) in (1..12usize, 1..7usize),
        unit in prop::sample::select(vec![1e-200, 1.0, 1e200]),
    ) {
        let matrix = Matrix::new(12, 8, cells).unwrap().map(|value| value * unit);
        let [reference, new] = [0..samples, 6..8].map(|columns| matrix.select(&Vec::from_iter(0..features), &Vec::from_iter(columns)));
        prop_assume!(reference.moments().count > 0);
        let bytes = Job::default().train(&reference, Ids::None, &Context::default()).unwrap().0.to_bytes().unwrap();
        let job = Job { empty: Empty::Fill, uncertainty: true, draws: 1, ..Job::default() };
        match job.run_with_model(&new, &Ids::None, 0, &TrainedModel::read(&bytes[..]).unwrap(), &Context::default()) {
            Ok(Outcome { values, sd, draws, .. }) => prop_assert!(values.iter().chain(&sd.unwrap()).chain(&draws[0]).all(|value| value.is_finite())),
            Err(error) => prop_assert!(error.to_string().contains("one scale"), "{error}"),
        }
    }
}
