use genefill_core::{Context, Matrix};
use genefill_eval::{Dependence, Description, ErrorScale, Pattern};
use genefill_simulation::Simulation;

use crate::GAP;

fn describe(matrix: &Matrix) -> Description {
    let names: Vec<String> = (1..=matrix.samples()).map(|sample| format!("s{sample}")).collect();
    Description::of(matrix, &Vec::from_iter(names.iter().map(String::as_str)), ErrorScale::Own, &Context::default())
        .unwrap()
}

#[test]
fn counts_by_hand() {
    let description = describe(&Matrix::from_rows(&[[0.0, 2.0, GAP], [GAP, GAP, GAP], [7.0, GAP, GAP]]).unwrap());
    assert_eq!(description.features_by_gap_count, [0, 1, 1, 1]);
    assert_eq!((description.gaps, description.empty_features, description.empty_samples), (6, 1, 1));
    assert_eq!((description.values.median, description.values.mean, description.values.zeros), (2.0, 3.0, 1));
    assert!(description.to_string().contains("most in s3 (100.0%), s2 (66.7%), s1 (33.3%); 1 empty"));
}

#[test]
fn a_matrix_without_values_or_without_gaps_is_described() {
    assert!(describe(&Matrix::from_rows(&[[GAP; 2]; 2]).unwrap()).to_string().contains("there are no values"));
    assert_eq!(describe(&Matrix::from_rows(&[[1.0; 2]; 2]).unwrap()).intensity, None);
}

#[test]
fn gaps_under_a_limit_are_told_from_random_ones() {
    let matrix = Simulation::new(1500, 12, 1).complete().unwrap();
    for (pattern, dependence) in [(Pattern::Random, Dependence::None), (Pattern::Low, Dependence::Low)] {
        let description =
            describe(pattern.hide(&matrix, 0.2, &mut Context::default().random("test")).unwrap().matrix());
        assert_eq!(description.intensity.unwrap().dependence, dependence);
        assert_eq!(description.missingness.unwrap().dependence.is_some(), pattern == Pattern::Low);
    }
}
