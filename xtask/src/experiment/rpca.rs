//! Chapter 5 of the thesis: RPCA against BPCA and LLSimpute.

use anyhow::{Context as _, Result};
use genefill_eval::{sample_sd, text};
use genefill_numerics::{linalg, stats};

use super::data::Set::{self, Calcineurin, Gasch, Hedenfalk, Listeria};
use super::exhibit::{Exhibit, Plot, each, scientific};
use super::lab::{Case, Gaps, Lab, Method, RATES};
use super::procedure::Experiment;
use super::published;

/// Repeats by default and in the thesis.
const REPEATS: (usize, usize) = (2, 5);
const VARIANCE_REPEATS: (usize, usize) = (5, 10);

/// More components than this are tried only in a full run.
const MOST_QUICK_COMPONENTS: usize = 30;

pub fn experiments() -> Vec<Experiment> {
    let sweep = |(number, set)| Experiment::one(format!("table-5.{number}"), move |lab| error_by_components(lab, set));
    let mut all: Vec<Experiment> = (1..).zip(Set::ALL).map(sweep).collect();
    all.extend([
        Experiment::one("table-5.5", starts),
        Experiment::new("figure-5.1", |lab| each([Listeria, Gasch], |set| error_by_rate(lab, set))),
        Experiment::new("figure-5.2", |lab| each([Calcineurin, Hedenfalk], |set| error_by_rate(lab, set))),
        Experiment::one("table-5.6", explained_variance),
        Experiment::one("figure-5.3", error_by_noise),
        Experiment::new("table-5.7", variation),
        Experiment::one("table-5.8", times),
    ]);
    all
}

pub fn lls() -> Method {
    Method::new("lls").with("neighbors", 100)
}

fn rpca(components: usize) -> Method {
    Method::new("rpca").with("components", components)
}

/// The number of components that the thesis finds best.
pub fn best_components(lab: &Lab, set: Set) -> usize {
    [8, 16, 9, 3][set as usize].min(lab.data(set).complete.samples() / 2)
}

pub fn best_rpca(lab: &Lab, set: Set) -> Method {
    rpca(best_components(lab, set))
}

fn affordable(lab: &Lab, set: Set, components: usize) -> bool {
    components < lab.data(set).complete.samples() && (lab.full || components <= MOST_QUICK_COMPONENTS)
}

fn error_by_components(lab: &Lab, set: Set) -> Result<Exhibit> {
    let (counts, paper) = published::TABLES_5_1_TO_5_4[set as usize];
    let mut table = Exhibit::new(format!("NRMSE of rpca on {}", lab.data(set).label), counts);
    for (gaps, paper) in RATES.map(Gaps::Random).into_iter().zip(paper) {
        let cases = lab.cases(set, gaps, REPEATS);
        let error = |count| if affordable(lab, set, count) { lab.nrmse(&cases, &rpca(count)) } else { Ok(f64::NAN) };
        table.row(gaps, each(counts, error)?, &paper);
    }
    Ok(table.plotted(Plot::Lines { x: "components", y: "NRMSE" }))
}

fn starts(lab: &Lab) -> Result<Exhibit> {
    let columns = ["row-mean NRMSE", "row-mean RNSE", "knn NRMSE", "knn RNSE"];
    let mut table =
        Exhibit::new("Errors of rpca by its start, 5% hidden", columns).formatted(|error| text::fixed(error, 6));
    for (set, paper) in [Listeria, Calcineurin, Hedenfalk].into_iter().zip(published::TABLE_5_5) {
        let cases = lab.cases(set, Gaps::Random(5), REPEATS);
        let errors = each([best_rpca(lab, set), best_rpca(lab, set).with("start", "knn")], |method| {
            lab.nrmse_and_rnse(&cases, &method)
        })?;
        table.row(&lab.data(set).label, errors.concat(), &paper);
    }
    Ok(table)
}

/// As in the thesis, `rpca` gets the number of components that did best on the same cells.
fn error_by_rate(lab: &Lab, set: Set) -> Result<Exhibit> {
    let mut figure = Exhibit::new(format!("NRMSE on {}", lab.data(set).label), RATES);
    let cases = RATES.map(|rate| lab.cases(set, Gaps::Random(rate), REPEATS));
    for method in [lls(), Method::new("bpca")] {
        figure.row(method.name(), each(&cases, |cases| lab.nrmse(cases, &method))?, &[]);
    }
    let counts = published::TABLES_5_1_TO_5_4[set as usize].0.into_iter().filter(|&count| affordable(lab, set, count));
    let least = |&case: &Case| {
        Ok(each(counts.clone(), |count| lab.nrmse(&[case], &rpca(count)))?.into_iter().fold(f64::NAN, f64::min))
    };
    figure.row("rpca", each(&cases, |cases| Ok(stats::mean(&each(cases, least)?)))?, &[]);
    Ok(figure.plotted(Plot::Lines { x: "hidden (%)", y: "NRMSE" }))
}

fn explained_variance(lab: &Lab) -> Result<Exhibit> {
    let mut table = Exhibit::new("Variance explained (%)", ["first component", "second component"])
        .formatted(|share| text::fixed(share, 2));
    for (set, paper) in Set::ALL.into_iter().zip(published::TABLE_5_6) {
        let matrix = &lab.data(set).complete;
        let means = matrix.column_means();
        let centred = linalg::Mat::from_fn(matrix.features(), matrix.samples(), |row, column| {
            matrix.get(row, column) - means[column]
        });
        let variances = linalg::symmetric_eigen(linalg::gram(centred.as_ref()).as_ref())
            .context("the variances are not finite")?
            .values;
        let total: f64 = variances.iter().sum();
        table.row(
            &lab.data(set).label,
            variances.iter().take(2).map(|variance| 100.0 * variance / total).collect(),
            &paper,
        );
    }
    Ok(table)
}

fn error_by_noise(lab: &Lab) -> Result<Exhibit> {
    const LEVELS: [f64; 6] = [0.01, 0.05, 0.1, 0.15, 0.2, 0.25];
    let mut figure = Exhibit::new(format!("NRMSE on {} with added noise, 5% hidden", lab.data(Listeria).label), LEVELS);
    for method in [Method::new("bpca"), best_rpca(lab, Listeria)] {
        figure.row(
            method.name(),
            each(LEVELS, |sd| lab.nrmse(&lab.cases(Listeria, Gaps::Noisy(sd), REPEATS), &method))?,
            &[],
        );
    }
    Ok(figure.plotted(Plot::Lines { x: "sd of the noise", y: "NRMSE" }))
}

fn variation(lab: &Lab) -> Result<Vec<Exhibit>> {
    let (rates, label) = (RATES.map(Gaps::Random), &lab.data(Hedenfalk).label);
    let mut means = Exhibit::new(format!("Mean NRMSE on {label}"), rates);
    let mut variances = Exhibit::new(format!("Variance of the NRMSE on {label}"), rates).formatted(scientific);
    for (method, paper) in [best_rpca(lab, Hedenfalk), Method::new("bpca"), lls()].iter().zip(published::TABLE_5_7) {
        let errors =
            each(rates, |gaps| each(lab.cases(Hedenfalk, gaps, VARIANCE_REPEATS), |case| lab.nrmse(&[case], method)))?;
        means.row(method.name(), errors.iter().map(|errors| stats::mean(errors)).collect(), &paper[0]);
        variances.row(method.name(), errors.iter().map(|errors| sample_sd(errors).powi(2)).collect(), &paper[1]);
    }
    Ok(vec![means, variances])
}

fn times(lab: &Lab) -> Result<Exhibit> {
    let mut table =
        Exhibit::new(format!("Time on {}, 5% hidden", lab.data(Gasch).label), ["seconds"]).formatted(text::number);
    let cases = lab.cases(Gasch, Gaps::Random(5), REPEATS);
    for (method, paper) in [best_rpca(lab, Gasch), lls(), Method::new("bpca")].iter().zip(published::TABLE_5_8) {
        table.row(method.name(), lab.means(&cases, method, |run| vec![run.stored.seconds])?, &[paper]);
    }
    Ok(table)
}
