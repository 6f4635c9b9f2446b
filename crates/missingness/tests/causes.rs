//! Each cause is planted in tall and in wide matrices, and must be named.

use genefill_missingness::{Assumption, Cause, Context, Matrix, Missingness, Settings};
use genefill_numerics::stats;
use genefill_simulation::Simulation;
use rand::RngExt;
use rand_distr::StandardNormal;

const SHAPES: [(usize, usize); 2] = [(1500, 24), (90, 144)];

/// A matrix whose features differ in level, with gaps where `is_gap(values of the row, column, luck)`.
/// `luck` holds a standard normal number for the cell and one for its row.
fn with_gaps((features, samples): (usize, usize), is_gap: impl Fn(&[f64], usize, [f64; 2]) -> bool) -> Matrix {
    let random = &mut Context::new(3).random("gaps");
    let mut standard = || random.sample::<f64, _>(StandardNormal);
    let mut values = Vec::new();
    for row in Simulation::new(features, samples, 3).complete().unwrap().rows() {
        let (level, own_luck) = (20.0 + 2.0 * standard(), standard());
        let row: Vec<f64> = row.iter().map(|value| level + value).collect();
        let gapped: Vec<f64> = (0..samples)
            .map(|column| if is_gap(&row, column, [standard(), own_luck]) { f64::NAN } else { row[column] })
            .collect();
        if gapped.iter().any(|value| !value.is_nan()) {
            values.extend(gapped);
        }
    }
    Matrix::new(values.len() / samples, samples, values).unwrap()
}

fn fit(matrix: &Matrix) -> Missingness {
    Missingness::of(matrix, &Settings::default(), &Context::default()).unwrap()
}

fn quantile(row: &[f64], share: f64) -> f64 {
    stats::quantile(&stats::sorted(row.iter().copied()), share)
}

/// Whether the column lies in the one batch of six that a third of the rows lose.
fn is_lost(row: &[f64], column: usize, own_luck: f64) -> bool {
    own_luck > 0.4 && column % 6 == (row[0].fract() * 6.0) as usize
}

#[test]
fn each_cause_is_named() {
    type Rule = fn(&[f64], usize, [f64; 2]) -> bool;
    let causes: [(Cause, Rule); 7] = [
        (Cause::Random, |_, _, luck| luck[0] > 1.3),
        (Cause::Features, |_, _, luck| luck[0] + luck[1] > 1.8),
        (Cause::Batches, |row, column, luck| is_lost(row, column, luck[1])),
        (Cause::LowerLimit, |row, column, luck| row[column] < 17.0 + (column % 3) as f64 + 0.3 * luck[0]),
        (Cause::UpperLimit, |row, column, _| row[column] > 22.0),
        (Cause::LowerFeatureLimit, |row, column, luck| luck[1] > 0.0 && row[column] < quantile(row, 0.3)),
        (Cause::UpperFeatureLimit, |row, column, luck| luck[1] > 0.0 && row[column] > quantile(row, 0.7)),
    ];
    for shape in SHAPES {
        for (cause, rule) in causes {
            let missingness = fit(&with_gaps(shape, rule));
            assert_eq!(missingness.verdict().cause, cause, "{shape:?}: {:?}", missingness.verdict());
            let is_ignorable = [Cause::Random, Cause::Features, Cause::Batches].contains(&cause);
            assert_eq!(missingness.mechanism().is_none(), is_ignorable, "{shape:?}: {cause:?}");
        }
    }
}

#[test]
fn own_lower_limits_of_high_features_are_not_an_upper_limit() {
    let is_gap = |row: &[f64], column: usize, luck: [f64; 2]| {
        stats::mean(row) + 3.0 * luck[1] > 20.0 && row[column] < quantile(row, 0.5)
    };
    // A detector that saturates makes the highest values end abruptly.
    let saturated = |value: f64| if value > 23.0 { 23.0 + (value - 23.0).tanh() } else { value };
    assert_eq!(fit(&with_gaps((300, 144), is_gap).map(saturated)).verdict().cause, Cause::LowerFeatureLimit);
}

#[test]
fn the_parameters_of_a_gradual_curve_are_recovered() {
    let matrix = with_gaps((6000, 16), |row, column, luck| 1.5 * (row[column] - 18.0) + 0.8 * luck[1] + luck[0] < 0.0);
    let mechanism = fit(&matrix).mechanism().unwrap();
    assert!((mechanism.within - 1.5).abs() < 0.35 && (mechanism.level - 1.5).abs() < 0.35, "{mechanism:?}");
    assert!((mechanism.detectability - 0.8).abs() < 0.3, "{mechanism:?}");
}

#[test]
fn batches_are_found_beside_a_limit_and_say_nothing_of_high_features() {
    let matrix = with_gaps(SHAPES[0], |row, column, luck| is_lost(row, column, luck[1]) || row[column] < 17.0);
    let missingness = fit(&matrix);
    let expected: Vec<Vec<usize>> = (0..6).map(|first| (first..24).step_by(6).collect()).collect();
    assert_eq!(missingness.batches().members(), expected);
    assert_eq!(missingness.verdict().dependence, Some(Cause::LowerLimit));
    let explanation = missingness.explain(&matrix).unwrap().unwrap();
    let levels = matrix.row_means();
    let lost = matrix.gaps().cells().filter(|&(row, _)| levels[row] > 22.0 && matrix.gaps().in_row(row).len() == 4);
    let weights: Vec<f64> = lost.map(|(row, column)| explanation.curve(row, column).weight).collect();
    assert!(weights.len() > 100 && stats::mean(&weights) < 0.02, "{}", stats::mean(&weights));
}

#[test]
fn what_is_stated_is_kept() {
    let given = |matrix: &Matrix, assumption, batches| {
        Missingness::of(matrix, &Settings { assumption, batches }, &Context::default())
    };
    let random = with_gaps(SHAPES[0], |_, _, luck| luck[0] > 1.3);
    for (assumption, cause) in [
        (Assumption::Low, Cause::LowerLimit),
        (Assumption::High, Cause::UpperLimit),
        (Assumption::FeatureLimit, Cause::LowerFeatureLimit),
    ] {
        assert_eq!(given(&random, assumption, None).unwrap().verdict().cause, cause);
    }
    let censored = with_gaps(SHAPES[0], |row, column, _| row[column] < 18.0);
    assert!(given(&censored, Assumption::Random, None).unwrap().mechanism().is_none());
    let halves = given(&censored, Assumption::Auto, Some((0..24).map(|sample| sample / 12).collect())).unwrap();
    assert_eq!(halves.batches().members(), [Vec::from_iter(0..12), Vec::from_iter(12..24)]);
    assert!(given(&censored, Assumption::Auto, Some(vec![0, 1])).is_err());
}

#[test]
fn hidden_cells_follow_the_cause() {
    let hidden = |matrix: &Matrix| fit(matrix).hide(matrix, 0.05, &mut Context::default().random("cells")).unwrap();
    let plexed = hidden(&with_gaps(SHAPES[0], |row, column, luck| is_lost(row, column, luck[1])));
    assert!(plexed.cells().iter().all(|&(row, column)| plexed.matrix().get(row, (column + 6) % 24).is_nan()));
    let censored = with_gaps(SHAPES[0], |row, column, _| row[column] < 18.0);
    let lowest = hidden(&censored);
    assert!(stats::median(lowest.truth().iter().copied()) < quantile(censored.values(), 0.05));
    assert!((lowest.truth().len() as f64 / censored.moments().count as f64 - 0.05).abs() < 0.005);
}

#[test]
fn odd_matrices_give_finite_answers() {
    let random = &mut Context::default().random("shapes");
    for _ in 0..400 {
        let (features, samples) = (random.random_range(1..40), random.random_range(1..14));
        let (levels, limit) = (random.random_range(1..30), random.random_range(0..12));
        let mut value = |cell: usize| {
            Some(random.random_range(0..levels) + cell / samples)
                .filter(|&value| value >= limit || cell.is_multiple_of(samples))
        };
        let values = (0..features * samples).map(|cell| value(cell).map_or(f64::NAN, |value| value as f64)).collect();
        let matrix = Matrix::new(features, samples, values).unwrap();
        let settings = Settings { assumption: Assumption::NAMES[random.random_range(0..5)].1, batches: None };
        let missingness = Missingness::of(&matrix, &settings, &Context::default()).unwrap();
        let shares = missingness.verdict().shares;
        assert!(
            (shares.batches + shares.values + shares.random - 1.0).abs() < 1e-6,
            "{matrix:?} {:?}",
            missingness.verdict()
        );
        let Some(explanation) = missingness.explain(&matrix).unwrap() else { continue };
        let mut gaps = (0..features).flat_map(|row| explanation.gap_values(row));
        assert!(gaps.all(|gap| gap.mean.is_finite() && gap.variance.is_finite()), "{matrix:?} {settings:?}");
    }
}
