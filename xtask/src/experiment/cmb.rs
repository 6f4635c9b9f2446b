//! Chapter 6 of the thesis and its appendix: CMBimpute, and the effect of imputation on clusters.

use anyhow::Result;
use genefill_clustering_eval::CLUSTER_COUNTS;
use genefill_numerics::stats;

use super::data::Set::{self, Hedenfalk, Listeria};
use super::exhibit::{Exhibit, Plot, each};
use super::lab::{Gaps, Lab, Method, RATES};
use super::procedure::Experiment;
use super::{npra, published, rpca};

/// Repeats by default and in a full run. The thesis states no count here, and MNHD is noisy.
const REPEATS: (usize, usize) = (5, 20);

const SETS: [Set; 2] = [Listeria, Hedenfalk];

pub fn experiments() -> Vec<Experiment> {
    let mut all = vec![
        Experiment::one("figure-6.1", |lab| mean_distance(lab, Listeria)),
        Experiment::one("figure-6.2", |lab| mean_distance(lab, Hedenfalk)),
        Experiment::new("figure-6.3", |lab| each(SETS, |set| distances(lab, set, Gaps::Random(5)))),
        Experiment::one("figure-6.4", |lab| distances(lab, Listeria, Gaps::Copied)),
        Experiment::new("section-6.4.2", |lab| each(SETS, |set| errors(lab, set))),
    ];
    for (number, (set, rate)) in (1..).zip(SETS.into_iter().flat_map(|set| [10, 15, 20].map(|rate| (set, rate)))) {
        all.push(Experiment::one(format!("figure-a.{number}"), move |lab| distances(lab, set, Gaps::Random(rate))));
    }
    all
}

fn methods() -> [Method; 5] {
    [npra::knn(), Method::new("ls-gene"), rpca::lls(), Method::new("bpca"), Method::new("cmb")]
}

fn mean_distance(lab: &Lab, set: Set) -> Result<Exhibit> {
    let mut figure = Exhibit::new(format!("Mean MNHD over 2 to 11 clusters on {}", lab.data(set).label), RATES);
    for method in methods() {
        let mean = |rate| Ok(stats::mean(&lab.mnhd(&lab.cases(set, Gaps::Random(rate), REPEATS), &method)?));
        figure.row(method.name(), each(RATES, mean)?, &[]);
    }
    Ok(figure.plotted(Plot::Lines { x: "hidden (%)", y: "MNHD" }))
}

fn distances(lab: &Lab, set: Set, gaps: Gaps) -> Result<Exhibit> {
    let mut figure =
        Exhibit::new(format!("MNHD by number of clusters on {}, {gaps}", lab.data(set).label), CLUSTER_COUNTS);
    for method in methods() {
        figure.row(method.name(), lab.mnhd(&lab.cases(set, gaps, REPEATS), &method)?, &[]);
    }
    Ok(figure.plotted(Plot::Boxes { y: "MNHD" }))
}

/// The errors behind the clusters, with those of `cmb`'s parts and of their blend at the best number
/// of components, which `cmb`'s own rule can miss.
fn errors(lab: &Lab, set: Set) -> Result<Exhibit> {
    let rates = RATES.map(Gaps::Random);
    let mut table = Exhibit::new(format!("NRMSE on {}", lab.data(set).label), rates);
    let best_blend = Method::new("cmb").with("components", rpca::best_components(lab, set));
    for method in methods().into_iter().chain([npra::npra(8), rpca::best_rpca(lab, set), best_blend]) {
        let paper = published::SECTION_6_4_2.iter().find(|paper| set == Hedenfalk && paper.0 == method.key());
        let paper = [f64::NAN, f64::NAN, f64::NAN, paper.map_or(f64::NAN, |paper| paper.1)];
        table.row(method.key(), each(rates, |gaps| lab.nrmse(&lab.cases(set, gaps, REPEATS), &method))?, &paper);
    }
    Ok(table)
}
