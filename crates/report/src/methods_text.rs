//! A paragraph on a run for the methods section of a paper.

use genefill_eval::{Restored, Verdict, text};
use genefill_framework::{Summary, method};

const RUBIN: &str = "Rubin DB (1976). Inference and missing data. Biometrika 63, 581–592.";

/// The methods of each source, and the source.
const SOURCES: [(&[&str], &str); 12] = [
    (&["auto"], "Heckman JJ (1979). Sample selection bias as a specification error. Econometrica 47, 153–161."),
    (&["auto"], "Breiman L (1996). Stacked regressions. Machine Learning 24, 49–64."),
    (
        &["auto", "em"],
        "Dempster AP, Laird NM, Rubin DB (1977). Maximum likelihood from incomplete data via the EM algorithm. Journal of the Royal Statistical Society B 39, 1–38.",
    ),
    (
        &["knn", "svd"],
        "Troyanskaya O et al. (2001). Missing value estimation methods for DNA microarrays. Bioinformatics 17, 520–525.",
    ),
    (
        &["sknn"],
        "Kim KY, Kim BJ, Yi GS (2004). Reuse of imputed data in microarray analysis increases imputation efficiency. BMC Bioinformatics 5, 160.",
    ),
    (
        &["ls-gene", "ls-array", "ls-combined", "ls-adaptive"],
        "Bø TH, Dysvik B, Jonassen I (2004). LSimpute: accurate estimation of missing values in microarray data with least squares methods. Nucleic Acids Research 32, e34.",
    ),
    (
        &["lls"],
        "Kim H, Golub GH, Park H (2005). Missing value estimation for DNA microarray gene expression data: local least squares imputation. Bioinformatics 21, 187–198.",
    ),
    (
        &["npra", "lad", "rpca", "cmb"],
        "Cao Y (2008). Dealing with Missing Values in DNA Microarray. PhD thesis, National University of Singapore.",
    ),
    (
        &["lsr"],
        "Hourani and El Emary. Linear Stepwise Regression (LSR) Imputation as a Novel Method for Estimation of the Missing Values in Gene Expression Profile.",
    ),
    (
        &["bpca"],
        "Oba S et al. (2003). A Bayesian missing value estimation method for gene expression profile data. Bioinformatics 19, 2088–2096.",
    ),
    (
        &["min-det", "min-prob", "qrilc"],
        "Lazar C et al. (2016). Accounting for the multiple natures of missing values in label-free quantitative proteomics data sets to compare imputation strategies. Journal of Proteome Research 15, 1116–1125.",
    ),
    (
        &["downshift"],
        "Tyanova S et al. (2016). The Perseus computational platform for comprehensive analysis of (prote)omics data. Nature Methods 13, 731–740.",
    ),
];

/// The paragraph and its numbered references.
pub(crate) fn methods_text(summary: &Summary, verdict: Option<&Verdict>, restored: Option<&Restored>) -> String {
    let Summary { version, method: name, seed, features, samples, gaps, filled, scale, .. } = summary;
    let mut sources: Vec<&str> =
        SOURCES.iter().filter(|source| source.0.contains(&name.as_str())).map(|source| source.1).collect();
    let cited = match sources.len() {
        0 => String::new(),
        1 => " [1]".to_owned(),
        last => format!(" [1–{last}]"),
    };
    let share = text::percent(*gaps as f64 / (features * samples).max(1) as f64);
    let origin = if summary.matches.is_some() { ", for each sample from a separate training set" } else { "" };
    let mut sentences = vec![
        format!(
            "The matrix of {} had {} ({share}).",
            text::shape(*features, *samples),
            text::counted(*gaps, "missing value")
        ),
        format!("Of these, {} were imputed with genefill {version} (seed {seed}){origin}.", text::count(*filled)),
        format!(
            "The method was “{name}”{cited}: {}.",
            method(name).map_or(String::new(), |method| continued(method.summary))
        ),
    ];
    if scale.log_offset().is_some() {
        sentences.push("Values were imputed as logarithms and converted back.".to_owned());
    }
    if let Some(verdict) = verdict {
        sources.push(RUBIN);
        let finding = verdict.sentence.split(". ").next().unwrap_or_default();
        let doubt = if verdict.open { ", though the data leave the cause open" } else { "" };
        sentences.push(format!("By a selection model, {}{doubt} [{}].", continued(finding), sources.len()));
    }
    if let Some(Restored { pairs, accuracy, coverage }) = restored {
        let unit = if scale.log_offset().is_some() { " in log2 units" } else { "" };
        let covered =
            coverage.map_or(String::new(), |share| format!(", and 95% intervals covered {}", text::percent(share)));
        sentences.push(format!(
            "On {} hidden in the same way, the root mean squared error was {}{unit}{covered}.",
            text::counted(pairs.len(), "observed value"),
            text::number(accuracy.rmse)
        ));
    }
    let references: String = (1..).zip(sources).map(|(number, source)| format!("\n[{number}] {source}")).collect();
    format!("{}\n{references}", sentences.join(" "))
}

/// A sentence as part of another. A name keeps its capital.
fn continued(sentence: &str) -> String {
    let first = sentence.split(' ').next().unwrap_or_default();
    let is_name = first == "Bayesian" || first.chars().skip(1).any(char::is_uppercase);
    let sentence = sentence.trim_end_matches('.');
    if is_name { sentence.to_owned() } else { sentence.replacen(first, &first.to_lowercase(), 1) }
}
