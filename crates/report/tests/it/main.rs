//! Pages stay small, keep users' text as text, and survive odd matrices.

use genefill_core::{Context, Matrix};
use genefill_eval::{Description, ErrorScale};
use genefill_framework::Job;
use genefill_report::{Axis, Chart, Imputed, Mark, Provenance, impute_page, inspect_page};
use genefill_simulation::Simulation;

/// The pages of `inspect` and `impute`, with every name starting with `name`.
fn pages(matrix: &Matrix, name: &str) -> [String; 2] {
    let names: Vec<String> = (0..matrix.samples()).map(|sample| format!("{sample}{name}{sample}")).collect();
    let samples: &[&str] = &Vec::from_iter(names.iter().map(String::as_str));
    let scale = ErrorScale::Own;
    let description = Description::of(matrix, samples, scale, &Context::default()).unwrap();
    let outcome = Job::default().run(matrix, &Context::default()).unwrap();
    let (job, context) = (&Job::default(), &Context::default());
    let provenance = &Provenance::new(name.to_owned(), job, Default::default(), context);
    let imputed =
        Imputed { name, matrix, samples, values: &outcome.values, job, summary: &outcome.summary, provenance };
    [inspect_page(name, matrix, &description), impute_page(&imputed, context).unwrap()].map(|page| page.html().unwrap())
}

#[test]
fn findings_are_put_in_words() {
    let [_, page] = pages(Simulation::new(50, 5, 1).with_gaps(0.1).unwrap().matrix(), "local");
    for text in [
        " (root mean square), or ",
        "<dd>Most gaps fall at random (missing completely at random)</dd>",
        "By a selection model, most gaps fall at random",
    ] {
        assert!(page.contains(text), "{text}");
    }
}

#[test]
fn names_stay_text() {
    for page in pages(Simulation::new(50, 5, 1).with_gaps(0.1).unwrap().matrix(), "<script>&") {
        assert!(!page.contains("<script") && page.contains("&lt;script&gt;&amp;3"));
    }
}

#[test]
fn long_and_wide_matrices_make_small_pages() {
    for (features, samples) in [(50_000, 6), (130, 3000)] {
        for page in pages(Simulation::new(features, samples, 1).with_gaps(0.2).unwrap().matrix(), "s") {
            assert!(page.len() < 350_000, "{}", page.len());
        }
    }
}

#[test]
fn odd_matrices_are_drawn() {
    const GAP: f64 = f64::NAN;
    let sizes = [0.0, 1.0, 1e-300, 1e300];
    let scaled = sizes.map(|size| [[size, GAP], [-size, 3.0 * size], [GAP, size]]);
    for rows in scaled.into_iter().chain([[[GAP; 2]; 3], [[7.0; 2]; 3], [[1e9, GAP], [1e9 + 1e-6; 2], [1e9; 2]]]) {
        for page in pages(&Matrix::from_rows(&rows).unwrap(), "s") {
            assert!(page.contains("</html>") && !page.contains("NaN"), "{rows:?}");
        }
    }
}

#[test]
fn shades_land_in_their_cells() {
    let chart = Chart::new(Axis::new("x"), Axis::new("y")).with(
        "",
        0,
        Mark::Shades(vec![vec![0.0, 1.0, 1.0], vec![0.01, 0.0, 0.0]]),
    );
    let svg = chart.svg().unwrap();
    assert!(svg.contains(r#"opacity="1.00" d="M1 1h2""#) && svg.contains(r#"opacity="0.08" d="M0 0h1""#));
}
