//! The pages of `inspect`, `impute`, `test` and `compare`.

mod audit;
mod compare;
mod distribution;
mod gaps;
mod impute;
mod inspect;
mod structure;
mod test;

pub use compare::compare_page;
use genefill_eval::ErrorScale;
use genefill_numerics::stats::{self, Moments};
pub use impute::{Imputed, impute_page};
pub use inspect::inspect_page;
pub use test::{Tested, test_page};

use crate::{Axis, Chart, Mark};

/// A plot has at most this many places for samples; beyond that, neighbours share one.
const MOST_SAMPLE_PLACES: usize = 200;

/// The checks of a fill use this many cells at most, within these numbers of rows.
const MOST_CHECKED_CELLS: usize = 2_000_000;
const CHECKED_ROWS: (usize, usize) = (2000, 20_000);

/// The palette's grey.
const GREY: usize = 7;

/// How many neighbouring samples share a place in a plot.
fn group_size(samples: usize) -> usize {
    samples.div_ceil(MOST_SAMPLE_PLACES).max(1)
}

/// The mean of each group of samples.
fn by_group(per_sample: &[f64]) -> Vec<f64> {
    per_sample.chunks(group_size(per_sample.len())).map(stats::mean).collect()
}

/// An axis with a place for each group of samples.
fn sample_axis(samples: &[&str]) -> Axis {
    let size = group_size(samples.len());
    let label = if size == 1 { String::new() } else { format!("samples, in groups of {size}") };
    Axis::named(label, short_names(samples).into_iter().step_by(size).collect())
}

/// The names without the whole words that they all start or end with.
fn short_names(names: &[&str]) -> Vec<String> {
    // Spectronaut numbers its columns, as in `[3] run`.
    let names = names
        .iter()
        .map(|name| name.strip_prefix('[').and_then(|rest| rest.split_once("] ")).map_or(*name, |parts| parts.1));
    let mut words: Vec<Vec<&str>> =
        names.map(|name| name.split_inclusive(|letter: char| !letter.is_alphanumeric()).collect()).collect();
    let is_shared = |words: &[Vec<&str>], end: fn(&[&str]) -> usize| {
        words.len() > 1 && words.iter().all(|own| own.len() > 1 && own[end(own)] == words[0][end(&words[0])])
    };
    for end in [|_: &[&str]| 0, |words: &[&str]| words.len() - 1] {
        while is_shared(&words, end) {
            for own in &mut words {
                own.remove(end(own));
            }
        }
    }
    words.iter().map(|words| words.concat().trim_end_matches(['.', '_', ' ']).to_owned()).collect()
}

/// Evenly spaced `rows`, few enough that a page takes seconds.
fn thinned(rows: Vec<usize>, samples: usize) -> Vec<usize> {
    let most = (MOST_CHECKED_CELLS / samples.max(1)).clamp(CHECKED_ROWS.0, CHECKED_ROWS.1);
    let step = rows.len().div_ceil(most).max(1);
    rows.into_iter().step_by(step).collect()
}

fn fact(label: &str, value: impl ToString) -> (String, String) {
    (label.to_owned(), value.to_string())
}

/// A fact of the terminal's summary, with a capital letter.
fn capitalised((label, text): (&str, String)) -> (String, String) {
    (label[..1].to_uppercase() + &label[1..], text)
}

/// Axes for `pairs` of truth and estimate, with the line of no error.
fn truth_chart(pairs: &[(f64, f64)], scale: ErrorScale) -> Chart {
    let Moments { min, max, .. } = Moments::of(&Vec::from_iter(pairs.iter().flat_map(|pair| [pair.0, pair.1])));
    let chart = Chart::new(Axis::new(format!("true {scale}")), Axis::new("estimate"));
    chart.with("", GREY, Mark::Dashed(vec![(min, min), (max, max)]))
}

/// Whether a fact belongs on a page that is passed on. The sample sheet's matches may name directories.
fn is_shareable((label, _): &(&str, String)) -> bool {
    *label != "sample sheet"
}
