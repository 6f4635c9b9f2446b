use genefill_core::{Context, Imputer, Matrix};
use genefill_neighbors::{Knn, Metric, Sknn, Weights};
use genefill_simulation::Simulation;

use crate::search::naive;

fn fill(imputer: &dyn Imputer, matrix: &Matrix) -> Matrix {
    matrix.filled(&imputer.impute(matrix, &Context::default()).unwrap().values)
}

fn assert_close(a: &Matrix, b: &Matrix) {
    a.values().iter().zip(b.values()).for_each(|(a, b)| assert!((a - b).abs() < 1e-9, "{a} against {b}"));
}

#[test]
fn knn_equals_scikit_learn() {
    let read = |name: &str| {
        let text =
            std::fs::read_to_string(format!("{}/../../fixtures/{name}.tsv", env!("CARGO_MANIFEST_DIR"))).unwrap();
        let cells = text.lines().skip(1).flat_map(|line| line.split('\t').skip(1));
        Matrix::new(120, 10, cells.map(|cell| cell.parse().unwrap_or(f64::NAN)).collect()).unwrap()
    };
    for (name, weights) in Weights::NAMES {
        assert_close(&fill(&Knn { weights, ..Knn::default() }, &read("small")), &read(&format!("oracles/knn-{name}")));
    }
}

#[test]
fn sknn_matches_a_naive_version() {
    for rate in [0.08, 0.4] {
        let gapped = Simulation::new(400, 14, 2).with_gaps(rate).unwrap();
        let (matrix, gaps) = (gapped.matrix(), gapped.matrix().gaps());
        let mut order: Vec<usize> = (0..400).collect();
        let key =
            |row| (gaps.in_row(row).len(), gaps.in_row(row), matrix.row(row).iter().find(|value| !value.is_nan()));
        order.sort_by(|&a, &b| key(a).partial_cmp(&key(b)).unwrap());
        let mut rows: Vec<Vec<f64>> = fill(&Knn::default(), matrix).rows().map(<[f64]>::to_vec).collect();
        let seeds = order.iter().filter(|&&row| gaps.in_row(row).len() <= gaps.in_row(order[9]).len()).count();
        for (done, &row) in order.iter().enumerate().skip(seeds) {
            let weigh =
                |&donor: &usize| (naive(Metric::Distance, matrix.row(row), &rows[donor]).unwrap().powf(-0.5), donor);
            let mut donors: Vec<(f64, usize)> = order[..done].iter().map(weigh).collect();
            donors.sort_by(|a, b| b.0.total_cmp(&a.0));
            for sample in gaps.in_row(row).iter().map(|&sample| sample as usize) {
                let sum: f64 = donors[..10].iter().map(|&(weight, donor)| weight * rows[donor][sample]).sum();
                rows[row][sample] = sum / donors[..10].iter().map(|donor| donor.0).sum::<f64>();
            }
        }
        assert_close(&fill(&Sknn::default(), matrix), &Matrix::from_rows(&rows).unwrap());
    }
}

#[test]
fn sknn_ignores_the_order_of_the_rows() {
    let gapped = Simulation::new(300, 10, 3).with_gaps(0.15).unwrap();
    let reversed: Vec<usize> = (0..300).rev().collect();
    let backwards = fill(&Sknn::default(), &gapped.matrix().select_rows(&reversed));
    assert_close(&fill(&Sknn::default(), gapped.matrix()), &backwards.select_rows(&reversed));
}

#[test]
fn identical_rows_give_their_own_value() {
    let complete = Matrix::from_rows(&[[0.1, 0.7, -3.0, 9.0]; 3000]).unwrap();
    let matrix = complete.hiding((0..3000).step_by(2).map(|row| (row, row / 2 % 4)));
    assert_eq!(fill(&Knn::default(), &matrix), complete);
    assert_eq!(fill(&Sknn::default(), &matrix), complete);
}
