//! Fitting once and filling block by block.

use genefill_core::{Context, Error, Matrix};
use genefill_framework::{Empty, Job, Model, Outcome};
use genefill_simulation::Simulation;
use proptest::prelude::*;

use crate::{bits, build, plain, rms_difference, run, simulated};

fn cut(matrix: &Matrix, rows: usize) -> Vec<Matrix> {
    (0..matrix.features()).collect::<Vec<_>>().chunks(rows).map(|rows| matrix.select_rows(rows)).collect()
}

fn fill(model: &Model, blocks: &[Matrix]) -> Vec<f64> {
    let fill = |(index, block)| model.fill(block, index * blocks[0].features(), &Context::default()).unwrap().values;
    blocks.iter().enumerate().flat_map(fill).collect()
}

#[test]
fn blocks_give_the_estimates_of_the_whole() {
    let hidden = simulated(700, 10, 1);
    let blocks = cut(hidden.matrix(), 150);
    let model = Job::default().fit(&mut &blocks[..], &Context::default()).unwrap();
    assert!(rms_difference(&fill(&model, &blocks), &plain("auto", hidden.matrix())) < 1e-5);
    let sent: Model = serde_json::from_str(&serde_json::to_string(&model).unwrap()).unwrap();
    assert_eq!(fill(&sent, &blocks), fill(&model, &blocks));
}

#[test]
fn merged_samples_equal_one_pass_and_miss_no_sample() {
    // More rows than a sample holds, and a last column that only one row has.
    let matrix = Simulation::new(70_000, 4, 2).complete().unwrap().hiding((1..70_000).map(|row| (row, 3)));
    let (job, context, blocks) = (Job::default(), Context::default(), cut(&matrix, 25_000));
    let mut sample = job.sample(&blocks[2], 50_000, &context).unwrap();
    for index in [0, 1] {
        sample.merge(job.sample(&blocks[index], index * 25_000, &context).unwrap()).unwrap();
    }
    let head = &cut(&matrix, 100)[..1];
    let merged = fill(&job.fit_sample(sample, &context).unwrap(), head);
    assert_eq!(bits(&merged), bits(&fill(&job.fit(&mut &matrix, &context).unwrap(), head)));
    assert!(merged.iter().all(|value| value.is_finite()));
}

#[test]
fn a_sample_that_one_block_lacks_is_still_filled() {
    let matrix = simulated(400, 8, 3).matrix().hiding((0..100).map(|row| (row, 2)).chain((0..400).map(|row| (row, 5))));
    let blocks = cut(&matrix, 100);
    let model = Job::default().fit(&mut &blocks[..], &Context::default()).unwrap();
    let outcome = model.fill(&blocks[0], 0, &Context::default()).unwrap();
    assert_eq!((outcome.summary.gaps - outcome.summary.filled, outcome.summary.empty_samples), (100, 1));
    assert!(matches!(
        model.fill(&blocks[0].transposed(), 0, &Context::default()),
        Err(Error::Mismatch { expected: 8, found: 100, .. })
    ));
    assert!(matches!(Job::new("knn").fit(&mut &matrix, &Context::default()), Err(Error::Setting { .. })));
}

/// The outcomes of the blocks as one.
fn fill_all(model: &Model, blocks: &[Matrix]) -> Outcome {
    let mut all = model.fill(&blocks[0], 0, &Context::default()).unwrap();
    for block in &blocks[1..] {
        let first_row = all.summary.features;
        let more = model.fill(block, first_row, &Context::default()).unwrap();
        all.values.extend(more.values);
        all.sd.iter_mut().zip(more.sd).for_each(|(all, more)| all.extend(more));
        all.dropped_features.extend(more.dropped_features.iter().map(|row| first_row + row));
        assert_eq!(all.dropped_samples, more.dropped_samples);
        all.summary.absorb(&more.summary);
    }
    all
}

/// Matrices whose features and samples are complete, gappy, nearly empty or empty.
fn uneven_matrices() -> impl Strategy<Value = Matrix> {
    let shares = |count| prop::collection::vec(prop::sample::select(vec![0.0, 0.0, 0.0, 0.2, 0.9, 1.0]), count);
    (shares(1..60), shares(1..9), any::<u64>(), any::<bool>()).prop_map(|(rows, columns, seed, unlogged)| {
        let values = Simulation::new(rows.len(), columns.len(), seed).complete().unwrap();
        build(rows.len(), columns.len(), |row, column| {
            let luck = (values.get(row, column) * 1e6).fract().abs();
            match (luck < f64::max(rows[row], columns[column]), unlogged) {
                (true, _) => f64::NAN,
                (false, true) => (values.get(row, column) + 12.0).exp(),
                (false, false) => values.get(row, column),
            }
        })
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::with_cases(150) })]

    #[test]
    fn whole_streamed_and_merged_runs_fill_keep_and_drop_the_same_cells(
        matrix in uneven_matrices(),
        empty in prop::sample::select(vec![Empty::Keep, Empty::Drop, Empty::Fill]),
        max_missing in prop::option::of(0.0..=1.0),
        block_rows in 1usize..30,
    ) {
        let job = Job { empty, max_missing, uncertainty: true, ..Job::default() };
        let context = Context::default();
        let blocks = cut(&matrix, block_rows);
        let streamed = job.fit_within(&mut &blocks[..], 0, &context).unwrap();
        let mut samples = blocks.iter().enumerate().rev().map(|(index, block)| job.sample(block, index * block_rows, &context).unwrap());
        let mut merged = samples.next().unwrap();
        samples.for_each(|sample| merged.merge(sample).unwrap());

        let whole = run(&job, &matrix);
        for model in [streamed, job.fit_sample(merged, &context).unwrap()] {
            let found = fill_all(&model, &blocks);
            let outputs = |outcome: &Outcome| [outcome.values.clone(), outcome.sd.clone().unwrap()].concat();
            for (found, expected) in outputs(&found).into_iter().zip(outputs(&whole)) {
                prop_assert!((found - expected).abs() <= 1e-3 * (1.0 + expected.abs()) || (found.is_nan() && expected.is_nan()));
            }
            prop_assert_eq!((&found.dropped_features, &found.dropped_samples), (&whole.dropped_features, &whole.dropped_samples));
            prop_assert_eq!(genefill_framework::Summary { parameters: whole.summary.parameters.clone(), ..found.summary }, whole.summary.clone());
        }
        // The rules do not depend on the method, and no observed value is ever dropped.
        let by_means = run(&Job { empty, max_missing, ..Job::new("row-mean") }, &matrix);
        prop_assert!(by_means.values.iter().map(|value| value.is_nan()).eq(whole.values.iter().map(|value| value.is_nan())));
        prop_assert!(whole.dropped_features.iter().all(|&row| matrix.observed_in_row(row) == 0));
        prop_assert!(whole.dropped_samples.iter().all(|&column| matrix.observed_by_sample()[column] == 0));
    }
}

#[test]
fn a_small_sample_changes_neither_the_empty_features_fill_nor_what_is_dropped() {
    // The last sample has values only in features that are too sparse to fill.
    let sparse = (0..50).flat_map(|row| [(row, 1), (row, 2)]).chain((50..30_000).map(|row| (row, 3)));
    let empty = (29_000..30_000).flat_map(|row| (0..4).map(move |column| (row, column)));
    let matrix = simulated(30_000, 4, 4).matrix().hiding(sparse.chain(empty));
    let blocks = cut(&matrix, 7000);
    let streamed = |job: &Job| fill_all(&job.fit_within(&mut &blocks[..], 0, &Context::default()).unwrap(), &blocks);

    let job = Job { empty: Empty::Fill, ..Job::default() };
    let empty_rows = matrix.gaps().span(29_000..30_000);
    assert_eq!(streamed(&job).values[empty_rows.clone()], run(&job, &matrix).values[empty_rows]);
    let dropped = streamed(&Job { empty: Empty::Drop, max_missing: Some(0.4), ..Job::default() });
    assert_eq!((dropped.dropped_samples.len(), dropped.summary.sparse_samples), (0, 1));
}
