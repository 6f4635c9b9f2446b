//! A run's summary in words, for the terminal and the page alike.

use genefill_core::Alignment;
use genefill_eval::text::{self, counted};
use genefill_framework::{ExpectedError, Matches, Outlier, Summary};

use crate::chart::shortened;

/// How many samples a line names.
const NAMED_SAMPLES: usize = 3;

/// A line names at most this many outliers, and this many matches of a sample sheet. The JSON summary has all.
const MAX_LISTED_OUTLIERS: usize = 5;
const MAX_LISTED_MATCHES: usize = 12;

/// The first `max_count` of the `items`, and the number of the others.
fn list_items(items: impl ExactSizeIterator<Item = String>, max_count: usize) -> String {
    let omitted_count = items.len().saturating_sub(max_count);
    let listed = join(items.take(max_count));
    if omitted_count == 0 { listed } else { format!("{listed} and {omitted_count} more") }
}

/// Names outliers by their feature, sample and value; empty if there are none.
pub(crate) fn describe_outliers(outliers: &[Outlier], treatment: &str) -> String {
    let format_outlier = |outlier: &Outlier| {
        let feature = outlier.feature.as_deref().map_or_else(|| format!("feature {}", outlier.row + 1), shortened);
        let sample = outlier.sample.as_deref().map_or_else(|| format!("sample {}", outlier.column + 1), shortened);
        format!("{feature} in {sample} ({})", text::number(outlier.value))
    };
    let listed = list_items(outliers.iter().map(format_outlier), MAX_LISTED_OUTLIERS);
    if listed.is_empty() { listed } else { format!("{listed}: far from all other values, and {treatment}") }
}

/// How the rows of a sample sheet were matched.
pub fn describe_alignment(alignment: &Alignment) -> String {
    let prefix = if alignment.column.is_some() { "" } else { "row " };
    let pairs = alignment.pairs.iter().map(|[sample, row]| format!("{sample} = {prefix}{row}"));
    let method =
        alignment.column.as_ref().map_or("by position".to_owned(), |column| format!("by its column `{column}`"));
    [format!("matched {method}"), list_items(pairs, MAX_LISTED_MATCHES)]
        .join(": ")
        .trim_end_matches([':', ' '])
        .to_owned()
}

/// How many of the gaps were filled.
pub fn filled_text(&Summary { filled, gaps, .. }: &Summary) -> String {
    format!("{} of {}", text::count(filled), counted(gaps, "gap"))
}

/// The `samples` that lack most of the `features`, given how many each has `observed`; the emptiest first.
pub fn mostly_gaps(samples: &[impl AsRef<str>], observed: &[usize], features: usize) -> Vec<String> {
    let mut sparse: Vec<_> = observed.iter().zip(samples).filter(|(observed, _)| 2 * **observed < features).collect();
    sparse.sort_by_key(|sample| sample.0);
    sparse.into_iter().map(|sample| sample.1.as_ref().to_owned()).collect()
}

/// What a run found and left, as lower-case labels and short texts. [`mostly_gaps`] gives the `sparse` samples.
pub fn summary_facts(summary: &Summary, sparse: &[String]) -> Vec<(&'static str, String)> {
    let (model, none) = (summary.model(), String::new);
    let fallbacks = summary.fallbacks.iter().map(|(cause, &cells)| format!("{} ({cause})", counted(cells, "cell")));
    let mut facts = vec![
        ("sample sheet", summary.sheet_alignment.as_ref().map_or_default(describe_alignment)),
        ("features", summary.matches.map_or_else(none, matches_text)),
        ("missingness", model.map_or_else(none, |model| model.findings.missingness.sentence.clone())),
        ("scale", summary.scale.to_string()),
        ("expected error", model.map_or_else(none, |model| error_text(&model.expected))),
        ("fallback", join(fallbacks)),
        ("outliers", describe_outliers(&summary.outliers, "left out of the model")),
        ("clamped", counts(&[(summary.clamped, "estimate", "moved to a bound of the scale")])),
        ("weakly known", counts(&[(summary.single_value_features, "feature", "filled from a single value")])),
        ("mostly gaps", samples_text(sparse)),
        ("left missing", left_missing(summary)),
    ];
    facts.retain(|(_, text)| !text.is_empty());
    facts
}

fn samples_text(samples: &[String]) -> String {
    let named = join(samples.iter().take(NAMED_SAMPLES).map(|name| shortened(name)));
    let more = if samples.len() > NAMED_SAMPLES { ", …" } else { "" };
    counts(&[(samples.len(), "sample", &format!("({named}{more})"))])
}

fn matches_text(Matches { by_id, matched, unknown, absent, added }: Matches) -> String {
    let matched = format!("{} matched by {}", text::count(matched), if by_id { "id" } else { "position" });
    let others = [
        (unknown, "only in the new samples"),
        (absent - added, "only in the reference or model"),
        (added, "added from the model"),
    ];
    join([matched].into_iter().chain(
        others.iter().filter(|other| other.0 > 0).map(|&(count, rest)| format!("{} {rest}", text::count(count))),
    ))
}

fn error_text(ExpectedError { rmse, log2_rmse, nrmse }: &ExpectedError) -> String {
    let size = log2_rmse.map_or(text::number(*rmse), |rmse| format!("{} in log2 units", text::number(rmse)));
    format!("{size} (root mean square), or {} of the values' standard deviation", text::percent(*nrmse))
}

fn left_missing(summary: &Summary) -> String {
    if summary.filled == summary.gaps {
        return String::new();
    }
    let unknown = summary.matches.map_or(0, |matches| matches.unknown);
    counts(&[
        (unknown, "feature", "that the reference or model lacks, so nothing predicts them (see --empty)"),
        (summary.empty_features, "empty feature", "(see --empty)"),
        (summary.empty_samples, "empty sample", "(see --empty)"),
        (summary.sparse_features, "feature", "with too few values (see --max-missing and --min-observed)"),
        (summary.sparse_samples, "sample", "with values only in such features"),
    ])
}

/// The counts that are not zero, each with its noun and the words after it.
fn counts(counts: &[(usize, &str, &str)]) -> String {
    join(
        counts
            .iter()
            .filter(|count| count.0 > 0)
            .map(|&(count, noun, rest)| format!("{} {rest}", counted(count, noun))),
    )
}

fn join(parts: impl Iterator<Item = String>) -> String {
    parts.collect::<Vec<_>>().join(", ")
}
