use genefill_core::{Context, Matrix};
use genefill_neighbors::{Metric, Search};
use genefill_simulation::Simulation;
use proptest::prelude::*;

pub fn naive(metric: Metric, a: &[f64], b: &[f64]) -> Option<f64> {
    let pairs: Vec<(f64, f64)> = a.iter().copied().zip(b.iter().copied()).filter(|(a, b)| !(a + b).is_nan()).collect();
    let mean =
        |term: &dyn Fn(f64, f64) -> f64| pairs.iter().map(|&(a, b)| term(a, b)).sum::<f64>() / pairs.len() as f64;
    if metric == Metric::Distance {
        return (!pairs.is_empty()).then(|| mean(&|a, b| (a - b).powi(2)));
    }
    let varies = pairs.iter().any(|pair| pair.0 != pairs[0].0) && pairs.iter().any(|pair| pair.1 != pairs[0].1);
    let (a0, b0) = (mean(&|a, _| a), mean(&|_, b| b));
    let spreads = mean(&|a, _| (a - a0).powi(2)) * mean(&|_, b| (b - b0).powi(2));
    (pairs.len() >= 5 && varies).then(|| 1.0 - mean(&|a, b| (a - a0) * (b - b0)).powi(2) / spreads)
}

/// Every gap's donors have its sample and are as close as the closest that do.
fn assert_exact(matrix: &Matrix, metric: Metric, count: usize) {
    let found = Search::new(matrix, metric, count).run(
        &Context::default(),
        Vec::new(),
        || (),
        |(), _, neighbors, out| {
            out.iter_mut().enumerate().for_each(|(gap, out)| out.extend(neighbors.of_gap(gap).map(|donor| donor.row)));
        },
    );
    let found = found.unwrap().per_gap;
    for row in 0..matrix.features() {
        let all: Vec<Option<f64>> = matrix.rows().map(|donor| naive(metric, matrix.row(row), donor)).collect();
        for (donors, &sample) in found[matrix.gaps().range(row)].iter().zip(matrix.gaps().in_row(row)) {
            let lends = |donor: usize| all[donor].filter(|_| !matrix.get(donor, sample as usize).is_nan());
            let mut best: Vec<f64> = (0..matrix.features()).filter_map(lends).collect();
            best.sort_by(f64::total_cmp);
            assert_eq!(donors.len(), best.len().min(count), "{metric:?}, row {row}");
            let floor = if metric == Metric::Distance { 0.0 } else { 1e-11 };
            for (&donor, best) in donors.iter().zip(best) {
                assert!((lends(donor).unwrap() - best).abs() <= 1e-10 * best.abs() + floor, "{metric:?}, row {row}");
            }
        }
    }
}

/// Ways to strain single precision and ties.
fn distort(matrix: &Matrix, kind: usize) -> Matrix {
    let samples = matrix.samples();
    let change = |(cell, &value): (usize, &f64)| match kind {
        0 => value,
        1 => value.round(),
        2 => value * 1e-5 + if (cell / samples).is_multiple_of(2) { 1000.0 } else { 10.0 },
        3 => value * if cell % 97 == 0 { 1e6 } else { 1.0 },
        4 => value * 1e-4 + (cell % samples) as f64,
        _ => value * 0.0 + (cell / samples % 3 * (cell % samples)) as f64,
    };
    Matrix::new(matrix.features(), samples, matrix.values().iter().enumerate().map(change).collect()).unwrap()
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::with_cases(60) })]

    #[test]
    fn the_donors_are_the_nearest(features in 1..220usize, samples in 1..100usize, rate in 0.01..0.7, kind in 0..6usize, count in 1..25usize, seed: u64) {
        let matrix = distort(Simulation::new(features, samples, seed).with_gaps(rate).unwrap().matrix(), kind);
        assert_exact(&matrix, Metric::Distance, count);
        assert_exact(&matrix, Metric::Correlation, count);
    }
}

#[test]
fn donors_are_found_where_all_the_nearest_lack_the_sample() {
    let complete = Simulation::new(500, 9, 1).complete().unwrap();
    let matrix = complete.hiding((0..500).filter(|&row| complete.get(row, 0) < 1.5).map(|row| (row, 4)));
    assert_exact(&matrix, Metric::Distance, 10);
    assert_exact(&matrix, Metric::Correlation, 10);
}

#[test]
fn wrong_requests_are_errors() {
    let matrix = Matrix::from_rows(&[[1.0, f64::NAN], [2.0, 3.0]]).unwrap();
    let fails = |search: Search<'_>| search.run(&Context::default(), (), || (), |(), _, _, _| ()).is_err();
    assert!(fails(Search::new(&matrix, Metric::Distance, 0)));
    assert!(fails(Search::new(&matrix, Metric::Distance, 1).only(&[2])));
    assert!(fails(Search::new(&matrix, Metric::Distance, 1).among(&matrix.select_rows(&[0]))));
    assert!(!fails(Search::new(&matrix, Metric::Distance, usize::MAX)));
}
