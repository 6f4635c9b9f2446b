//! The page on one imputation.

use std::collections::BTreeMap;

use genefill_core::{Context, Matrix};
use genefill_eval::{Audit, ErrorScale, text};
use genefill_framework::{Job, Parameters, Summary};
use serde_json::Value;

use super::{audit, capitalised, distribution, fact, gaps, is_shareable, structure, thinned};
use crate::methods_text::methods_text;
use crate::{Block, Page, Provenance, Result, filled_text, mostly_gaps, summary_facts};

/// One imputation, as its page needs it.
#[derive(Debug, Clone)]
pub struct Imputed<'a> {
    /// What readers call the matrix, such as a file name.
    pub name: &'a str,
    /// The matrix with its gaps.
    pub matrix: &'a Matrix,
    /// The names of its columns.
    pub samples: &'a [&'a str],
    /// One estimate for each gap; NaN where the gap stays.
    pub values: &'a [f64],
    /// The job that made them.
    pub job: &'a Job,
    /// What the run did.
    pub summary: &'a Summary,
    /// What it takes to repeat it.
    pub provenance: &'a Provenance,
}

/// The page for one imputation. It runs the job once more, with known cells hidden.
pub fn impute_page(imputed: &Imputed<'_>, context: &Context) -> Result<Page> {
    let Imputed { matrix, samples, job, summary, .. } = *imputed;
    let scale = ErrorScale::with_log_offset(summary.scale.log_offset());
    let scaled = scale.convert(matrix);
    let estimates: Vec<f64> = imputed.values.iter().copied().map(scale.converter(matrix)).collect();

    // New samples are filled from other samples, which a run on these alone would not test.
    let checked = summary
        .matches
        .is_none()
        .then(|| matrix.select_rows(&thinned((0..matrix.features()).collect(), matrix.samples())));
    let audit = |rows: &Matrix| Audit::of(&rows.map(scale.converter(matrix)), &job.missingness_settings(), context);
    let mut audit = checked.as_ref().map(audit).transpose()?.flatten();
    let verdict = summary.model().map(|model| model.findings.missingness.clone());
    let verdict = verdict.or(audit.as_ref().map(|audit| audit.verdict.clone()));
    let mut restored = None;
    let mut blocks = vec![Block::Facts(facts(imputed))];
    if let (Some(audit), Some(verdict), Some(checked)) = (&mut audit, verdict.clone(), &checked) {
        audit.verdict = verdict;
        restored = audit::restore(audit, job, checked, scale, context)?;
        blocks.push(audit::curve(audit, scale));
        blocks.extend(restored.as_ref().map(|restored| audit::scatter(restored, scale)));
    }
    if summary.filled > 0 {
        blocks.extend(structure::section(&scaled, &scaled.filled(&estimates), job.sample_sheet.as_ref(), context)?);
        let chart = distribution::histograms(&[("observed", scaled.values()), ("imputed", &estimates)], scale);
        let caption = "Estimates spread less, and lie lower under a detection limit.";
        blocks
            .extend([Block::Heading("The gaps".into()), Block::figure("Observed and imputed values", caption, chart)]);
    }
    if !matrix.gaps().is_empty() {
        blocks.extend([gaps::by_sample(matrix, samples), gaps::map(&scaled, samples)]);
    }
    blocks.extend([
        Block::Heading("For your methods section".into()),
        Block::Text(methods_text(summary, verdict.as_ref(), restored.as_ref())),
        Block::Heading("Provenance".into()),
        Block::Facts(provenance_facts(imputed)),
    ]);
    Ok(Page { title: format!("Imputation of {}", imputed.name), blocks })
}

fn facts(&Imputed { matrix, samples, summary, .. }: &Imputed<'_>) -> Vec<(String, String)> {
    let shape = text::shape(summary.features, summary.samples);
    let mut facts = vec![
        fact("Matrix", format!("{shape}; {} of the cells are gaps", text::percent(matrix.gap_rate()))),
        fact("Filled", format!("{}, with {}", filled_text(summary), summary.method)),
    ];
    let sparse = mostly_gaps(samples, &matrix.observed_by_sample(), matrix.features());
    facts.extend(summary_facts(summary, &sparse).into_iter().filter(is_shareable).map(capitalised));
    facts
}

fn provenance_facts(&Imputed { summary, provenance, .. }: &Imputed<'_>) -> Vec<(String, String)> {
    let mut facts = vec![
        fact("Version", format!("genefill {}", summary.version)),
        fact("Call", &provenance.call),
        fact("Settings", settings_text(&provenance.settings)),
    ];
    if let Parameters::Settings(chosen) = &summary.parameters {
        facts.push(fact("The method chose", settings_text(chosen)));
    }
    facts.extend(provenance.sha256.iter().map(|(role, sum)| fact(&format!("SHA-256 of the {role}"), sum)));
    facts.retain(|fact| !fact.1.is_empty());
    facts
}

/// The settings that are single values. Lists are left to the JSON.
fn settings_text(settings: &BTreeMap<String, Value>) -> String {
    let shown = |value: &Value| match value {
        Value::Number(number) if number.is_f64() => number.as_f64().map(text::number),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        Value::String(text) => Some(text.clone()),
        Value::Null => Some("none".to_owned()),
        Value::Array(_) | Value::Object(_) => None,
    };
    let pairs =
        settings.iter().filter_map(|(name, value)| Some(format!("{} {}", name.replace('_', " "), shown(value)?)));
    Vec::from_iter(pairs).join(", ")
}
