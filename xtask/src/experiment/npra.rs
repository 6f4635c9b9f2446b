//! Chapter 4 of the thesis: NPRA against KNNimpute, LSimpute and LLSimpute.

use anyhow::Result;
use genefill_eval::{absolute_error_test, residuals, text, wilcoxon_signed_rank};

use super::data::Set::{self, Calcineurin, Gasch, Hedenfalk, Listeria};
use super::exhibit::{Exhibit, Plot, each, scientific};
use super::lab::{Case, Gaps, Lab, Method, RATES};
use super::procedure::Experiment;
use super::published;

/// Repeats by default and in the thesis.
const SWEEP_REPEATS: (usize, usize) = (1, 20);
const REPEATS: (usize, usize) = (3, 20);

const WITH_GAPS: [Set; 3] = [Gasch, Listeria, Calcineurin];

pub fn experiments() -> Vec<Experiment> {
    let mut all = vec![Experiment::one("table-4.1", |lab| Ok(shapes(lab)))];
    for (number, set) in (1..).zip([Gasch, Listeria, Calcineurin, Hedenfalk]) {
        all.push(Experiment::one(format!("figure-4.{number}"), move |lab| error_by_neighbors(lab, set)));
    }
    all.push(Experiment::one("table-4.2", |lab| neighbor_tests(lab, [5, 10], &published::TABLE_4_2)));
    all.push(Experiment::one("table-4.3", |lab| neighbor_tests(lab, [15, 20], &published::TABLE_4_3)));
    for (number, set) in (4..).zip(Set::ALL) {
        all.push(Experiment::one(format!("table-4.{number}"), move |lab| errors(lab, set)));
    }
    all.push(Experiment::new("section-4.5.2", |lab| each(Set::ALL, |set| bias(lab, set))));
    for (number, (set, rates)) in (5..).zip(Set::ALL.into_iter().flat_map(|set| [(set, [5, 10]), (set, [15, 20])])) {
        all.push(Experiment::new(format!("figure-4.{number}"), move |lab| {
            each(rates, |rate| r_squared(lab, set, Gaps::Random(rate)))
        }));
    }
    all.push(Experiment::one("table-4.8", copied_errors));
    all.push(Experiment::new("figure-4.13", |lab| each(WITH_GAPS, |set| r_squared(lab, set, Gaps::Copied))));
    all
}

pub fn knn() -> Method {
    Method::new("knn").with("neighbors", 10)
}

pub fn npra(neighbors: usize) -> Method {
    Method::new("npra").with("neighbors", neighbors)
}

fn methods() -> [Method; 4] {
    [knn(), Method::new("ls-gene"), Method::new("lls").with("neighbors", 10), npra(8)]
}

fn shapes(lab: &Lab) -> Exhibit {
    let columns = ["features", "samples", "complete features", "complete samples", "gaps (%)"];
    let mut table =
        Exhibit::new("The data sets", columns).formatted(|value| ((value * 10.0).round() / 10.0).to_string());
    for (set, paper) in Set::ALL.into_iter().zip(published::TABLE_4_1) {
        let data = lab.data(set);
        let sizes = [&data.published, &data.complete].map(|matrix| [matrix.features() as f64, matrix.samples() as f64]);
        table.row(&data.label, [sizes.as_flattened(), &[100.0 * data.published.gap_rate()]].concat(), &paper);
    }
    table
}

fn error_by_neighbors(lab: &Lab, set: Set) -> Result<Exhibit> {
    let counts = (4..=20).step_by(2);
    let mut figure = Exhibit::new(format!("NRMSE of npra on {}", lab.data(set).label), counts.clone());
    for gaps in RATES.map(Gaps::Random) {
        figure.row(
            gaps,
            each(counts.clone(), |count| lab.nrmse(&lab.cases(set, gaps, SWEEP_REPEATS), &npra(count)))?,
            &[],
        );
    }
    Ok(figure.plotted(Plot::Lines { x: "neighbours", y: "NRMSE" }))
}

fn neighbor_tests(lab: &Lab, rates: [u32; 2], paper: &[[f64; 4]; 4]) -> Result<Exhibit> {
    const COUNTS: [usize; 4] = [4, 6, 8, 10];
    let title = format!(
        "p-values between npra's k on {}: {}% hidden above the diagonal, {}% below",
        lab.data(Listeria).label,
        rates[0],
        rates[1]
    );
    let mut table = Exhibit::new(title, COUNTS.map(|count| format!("k = {count}"))).formatted(scientific);
    for (row, paper) in COUNTS.into_iter().zip(paper) {
        let p_value = |column: usize| {
            let case = Case { set: Listeria, gaps: Gaps::Random(rates[usize::from(column < row)]), repeat: 0 };
            let (a, b) = (lab.run(case, &npra(row))?, lab.run(case, &npra(column))?);
            Ok(if row == column {
                f64::NAN
            } else {
                absolute_error_test(&a.estimates, &b.estimates, a.holdout.truth()).p_value
            })
        };
        table.row(format!("k = {row}"), each(COUNTS, p_value)?, paper);
    }
    Ok(table)
}

/// NRMSE and RNSE of each method, in each named setting.
fn error_table(lab: &Lab, title: String, settings: &[(String, Set, Gaps)], paper: [&[f64]; 4]) -> Result<Exhibit> {
    let mut table =
        Exhibit::new(title, settings.iter().flat_map(|(name, ..)| [format!("{name} NRMSE"), format!("{name} RNSE")]));
    for (method, paper) in methods().iter().zip(paper) {
        let errors = each(settings, |&(_, set, gaps)| lab.nrmse_and_rnse(&lab.cases(set, gaps, REPEATS), method))?;
        table.row(method.name(), errors.concat(), paper);
    }
    Ok(table)
}

fn errors(lab: &Lab, set: Set) -> Result<Exhibit> {
    let settings = RATES.map(Gaps::Random).map(|gaps| (gaps.to_string(), set, gaps));
    let paper = published::TABLES_4_4_TO_4_7[set as usize].each_ref().map(|row| &row[..]);
    error_table(lab, format!("Errors on {}", lab.data(set).label), &settings, paper)
}

fn copied_errors(lab: &Lab) -> Result<Exhibit> {
    let settings = WITH_GAPS.map(|set| (lab.data(set).label.clone(), set, Gaps::Copied));
    error_table(lab, "Errors with copied gaps".into(), &settings, published::TABLE_4_8.each_ref().map(|row| &row[..]))
}

fn bias(lab: &Lab, set: Set) -> Result<Exhibit> {
    let rates = RATES.map(Gaps::Random);
    let mut table =
        Exhibit::new(format!("Wilcoxon p-values for bias on {}", lab.data(set).label), rates).formatted(text::p_value);
    for method in methods() {
        let p_value = |gaps| {
            let run = lab.run(Case { set, gaps, repeat: 0 }, &method)?;
            Ok(wilcoxon_signed_rank(&residuals(&run.estimates, run.holdout.truth())).p_value)
        };
        table.row(method.name(), each(rates, p_value)?, &[]);
    }
    Ok(table)
}

fn r_squared(lab: &Lab, set: Set, gaps: Gaps) -> Result<Exhibit> {
    let data = lab.data(set);
    let mut figure = Exhibit::new(format!("R² for each sample of {}, {gaps}", data.label), 1..=data.complete.samples());
    for method in methods() {
        figure.row(method.name(), lab.means(&lab.cases(set, gaps, REPEATS), &method, |run| run.r_squared())?, &[]);
    }
    Ok(figure.plotted(Plot::Lines { x: "sample", y: "R²" }))
}
