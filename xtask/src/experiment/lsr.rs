//! Table 1 and Figure 3 of the LSR paper, on the one of its five data sets that could be found.

use anyhow::Result;

use super::data::Set::Listeria;
use super::exhibit::{Exhibit, Plot, each};
use super::lab::{Gaps, Lab, Method};
use super::procedure::Experiment;
use super::published;

const RATES: [u32; 4] = [10, 15, 20, 25];

/// Repeats by default and in a full run. The paper states no count.
const REPEATS: (usize, usize) = (2, 5);

pub fn experiments() -> Vec<Experiment> {
    vec![Experiment::one("lsr-table-1", errors)]
}

fn errors(lab: &Lab) -> Result<Exhibit> {
    let methods = [
        ("LSR3", Method::new("lsr").with("start", "ls-gene")),
        ("LSR5", Method::new("lsr").with("start", "ls-combined")),
        ("LS3", Method::new("ls-gene")),
        ("LS5", Method::new("ls-combined")),
        ("LLS", Method::new("lls")),
        ("KNN", Method::new("knn").with("neighbors", 15)),
    ];
    let mut table = Exhibit::new(format!("NRMSE on {} (the paper's TS)", lab.data(Listeria).label), RATES);
    for ((name, method), paper) in methods.iter().zip(published::LSR_TABLE_1) {
        table.row(
            name,
            each(RATES, |rate| lab.nrmse(&lab.cases(Listeria, Gaps::Columns(rate), REPEATS), method))?,
            &paper,
        );
    }
    Ok(table.plotted(Plot::Lines { x: "hidden (%)", y: "NRMSE" }))
}
