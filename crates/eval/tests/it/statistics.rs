use genefill_eval::*;

use crate::assert_close;

#[derive(serde::Deserialize)]
struct Case {
    a: Vec<f64>,
    b: Vec<f64>,
    t: [f64; 3],
    wilcoxon: [f64; 2],
    spearman: [f64; 2],
    r_squared: [f64; 1],
}

#[test]
fn tests_equal_those_of_r() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../fixtures/oracles/statistics.json");
    let cases: Vec<Case> = serde_json::from_str(&std::fs::read_to_string(path).unwrap()).unwrap();
    assert_eq!(cases.len(), 9);
    for Case { a, b, t, wilcoxon, spearman: ranked, r_squared } in cases {
        let tests = [paired_t_test(&a, &b), wilcoxon_signed_rank(&residuals(&a, &b)), spearman(&a, &b)];
        for (test, expected) in tests.iter().zip([&t[..], &wilcoxon, &ranked]) {
            assert_close(test.statistic, expected[0]);
            assert_close(test.p_value, expected[1]);
        }
        assert_close(tests[0].p_greater(), t[2]);
        assert_close(r_squared_by_sample(2, a.iter().zip(&b).map(|(&a, &b)| (1, a, b)))[1], r_squared[0]);
    }
}

#[test]
fn degenerate_tests_do_not_panic() {
    assert_eq!(paired_t_test(&[1.0, 2.0], &[1.0, 2.0]).p_value, 1.0);
    assert_eq!(paired_t_test(&[2.0, 3.0], &[1.0, 2.0]).p_value, 0.0);
    assert!(paired_t_test(&[], &[]).p_value.is_nan() && paired_t_test(&[1.0], &[2.0]).p_value.is_nan());
    assert!(wilcoxon_signed_rank(&[0.0, 0.0]).p_value.is_nan() && spearman(&[], &[]).p_value.is_nan());
}

#[test]
fn accuracy_by_hand_in_any_units() {
    for unit in [1.0, 1e200, 1e-200] {
        // Errors 1, −1, 0, 2; the truth has variance 5 and deviations 3, 1, 1, 3 from its median.
        let accuracy = Accuracy::of(&[2.0, 2.0, 5.0, 9.0].map(|v| v * unit), &[1.0, 3.0, 5.0, 7.0].map(|v| v * unit));
        assert_close(accuracy.nrmse, (1.5f64 / 5.0).sqrt());
        assert_close(accuracy.rnse, 0.6745 / 2.0);
        assert_close(accuracy.rmse, 1.5f64.sqrt() * unit);
        assert_close(accuracy.bias, 0.5 * unit);
    }
    assert!(Accuracy::of(&[1.0, 2.0], &[3.0, 3.0]).nrmse.is_nan());
}

#[test]
fn numbers_read_well() {
    assert_eq!(
        [0.012345, -12.345, 4321.9, 2.5e9, 0.0, f64::NAN].map(text::number),
        ["0.0123", "-12.3", "4322", "2.50e9", "0", "-"]
    );
    assert_eq!([0.0, 1e-5, 0.125].map(text::percent), ["0.0%", "<0.1%", "12.5%"]);
    assert_eq!(text::counted(1_002_003, "gap"), "1,002,003 gaps");
}
