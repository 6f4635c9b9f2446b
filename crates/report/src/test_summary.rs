//! A test's summary in words, for the terminal and the page alike.

use genefill_differential::{
    Contrast, ContrastSummary, Effect, InputScale, Normalization, Replicates, ScaleSource, ScaleSummary, Shift, Summary,
};
use genefill_eval::text::{self, counted};
use genefill_framework::Transform;

use crate::summary::{describe_alignment, describe_outliers};

/// Up to this many samples, each one's shift is named.
const MAX_LISTED_SHIFTS: usize = 8;

/// What a test compared, did and found, as lower-case labels and short texts.
pub fn test_facts(summary: &Summary) -> Vec<(&'static str, String)> {
    let groups = summary.groups.iter().map(|group| format!("{} ({})", group.name, counted(group.samples, "sample")));
    let describe_if = |condition: bool, text: String| if condition { text } else { String::new() };
    let classes = Vec::from_iter(summary.variance_classes.iter().map(|groups| groups.join(", "))).join(" < ");
    let batch_sizes =
        Vec::from_iter(summary.inferred_batches.iter().map(|samples| samples.len().to_string())).join(", ");
    let mut facts = vec![
        ("sample sheet", summary.sheet_alignment.as_ref().map_or_default(describe_alignment)),
        ("groups", Vec::from_iter(groups).join(", ")),
        (
            "left out",
            describe_if(!summary.left_out.is_empty(), summary.left_out.join(", ") + " (no group, or no value)"),
        ),
        ("adjusted for", summary.adjusted_for.join(", ")),
        ("replicates", Vec::from_iter(summary.replicates.iter().map(describe_replicates)).join("; ")),
        (
            "flagged",
            describe_if(
                summary.flagged_features > 0,
                format!(
                    "{} not tested, as decoys or contaminants (see --keep-flagged)",
                    counted(summary.flagged_features, "feature")
                ),
            ),
        ),
        ("scale", describe_scale(&summary.conversion)),
        ("outliers", describe_outliers(&summary.outliers, "treated as missing")),
        ("normalised", describe_shifts(summary)),
        ("variance", describe_if(summary.variance_classes.len() > 1, format!("estimated separately for {classes}"))),
        ("missingness", summary.missingness.as_ref().map_or_default(|verdict| verdict.sentence.clone())),
        (
            "batches",
            describe_if(
                !batch_sizes.is_empty(),
                format!(
                    "sets of {batch_sizes} samples lose features together, as batches do; \
                     a column `batch` with --adjust batch removes their effects"
                ),
            ),
        ),
        (
            "confounded",
            describe_if(
                !summary.confounded_contrasts.is_empty(),
                format!(
                    "{}: the groups share no batch, so a change may be a batch effect, \
                     and missing values are no evidence",
                    summary.confounded_contrasts.join(", ")
                ),
            ),
        ),
        (
            "gaps",
            describe_if(
                summary.gaps_are_evidence,
                "count as evidence of a change, unless a lost batch can explain them".into(),
            ),
        ),
    ];
    if !summary.confounded_contrasts.is_empty() {
        // Adjusting for a confounded batch is no remedy.
        facts.retain(|fact| fact.0 != "batches");
    }
    facts
        .extend(summary.contrasts.iter().map(|contrast| ("changed", describe_discoveries(contrast, summary.features))));
    facts.retain(|(_, text)| !text.is_empty());
    facts
}

fn describe_replicates(Replicates { column, units }: &Replicates) -> String {
    match units {
        Some(count) => {
            format!("samples of one group and `{column}` were averaged, to {}", counted(*count, "independent unit"))
        }
        None => format!(
            "no group has replicates of `{column}`, so the results hold for these alone, and not for a population"
        ),
    }
}

fn describe_scale(conversion: &ScaleSummary) -> String {
    let description = match (conversion.effect, conversion.input_scale, conversion.scale) {
        (Effect::Difference, ..) => {
            "the values as they are, so a change is a difference, not a log2 fold change".to_owned()
        }
        (.., Transform::Log { offset: 0.0, .. }) => "log2 of linear values".to_owned(),
        (.., Transform::Log { offset, .. }) => format!("log2(value + {}) of linear values", text::number(offset)),
        (_, InputScale::Ct, _) => "Ct values, reversed so that a positive change is an increase".to_owned(),
        (_, InputScale::Log10, _) => "log10 values, converted to log2".to_owned(),
        (_, InputScale::Ln, _) => "natural logarithms, converted to log2".to_owned(),
        _ => "the values as they are, taken for log2".to_owned(),
    };
    let source = if conversion.input_scale_source == ScaleSource::Stated { "" } else { " (see --input-scale)" };
    match conversion.censored_values {
        0 => format!("{description}{source}"),
        count => format!("{description}{source}; {} under or at 0 left-censored", counted(count, "value")),
    }
}

fn describe_shifts(summary: &Summary) -> String {
    let method = match (summary.normalize, summary.reference_features) {
        (Normalization::None, _) => return "no".to_owned(),
        (Normalization::Mode, 0) => "by median ratios and the mode of the group differences".to_owned(),
        (Normalization::Median, 0) => "by median ratios".to_owned(),
        (_, count) => format!("on {}", counted(count, "reference feature")),
    };
    let format_shift = |shift: &Shift| format!("{:+.2} ({})", shift.shift, shift.sample);
    let mut shifts: Vec<&Shift> = summary.shifts.iter().collect();
    let list = if shifts.len() <= MAX_LISTED_SHIFTS {
        Vec::from_iter(shifts.into_iter().map(format_shift)).join(", ")
    } else {
        shifts.sort_by(|a, b| a.shift.total_cmp(&b.shift));
        format!("from {} to {}", format_shift(shifts[0]), format_shift(shifts[shifts.len() - 1]))
    };
    format!("{method}; the shifts taken off are {list}")
}

fn describe_discoveries(
    ContrastSummary { contrast, tested, up, down }: &ContrastSummary,
    feature_count: usize,
) -> String {
    let untested = match feature_count - tested {
        0 => String::new(),
        count => format!("; {} more were not tested", text::count(count)),
    };
    let [up, down] = [*up, *down].map(text::count);
    format!(
        "{contrast}: {up} up and {down} down at q ≤ {}, of {}{untested}",
        Contrast::CALLED_Q,
        counted(*tested, "feature")
    )
}
