//! How the donors are kept.

use genefill_core::{Context, Matrix, Result};
use rayon::prelude::*;

use crate::clusters::{self, Clusters};
use crate::panel::{self, Encoding, Panel, Table};
use crate::select::Demand;

/// The clusters that divide the donors into lists.
pub(super) struct Index {
    pub(super) clusters: Clusters,
    pub(super) homes: Vec<u32>,
    /// How many lists a target meets.
    pub(super) probes: usize,
}

/// The first rows of a table, ready to be searched.
pub(crate) struct Donors {
    pub(super) encoding: Encoding,
    pub(super) demand: Demand,
    pub(super) count: usize,
    pub(super) lists: Vec<Vec<Panel>>,
    pub(super) every_list: Vec<u32>,
    pub(super) index: Option<Index>,
}

impl Donors {
    /// Takes in the rows that `table` has gained. Those with fewer gaps in `targets` come first, and
    /// so win ties.
    pub(crate) fn extend(&mut self, table: Table<'_>, targets: &Matrix, context: &Context) -> Result<()> {
        let rows: Vec<usize> = (self.count..table.features()).collect();
        self.count = table.features();
        let mut homes = vec![0; rows.len()];
        if let Some(index) = &mut self.index {
            homes = index.clusters.homes(table, &rows, context)?;
            index.homes.extend(&homes);
        }
        let members = clusters::group(&rows, &homes, self.lists.len());
        self.lists.par_iter_mut().zip(members).for_each(|(list, mut rows)| {
            rows.sort_by_key(|&row| targets.gaps().in_row(row as usize).len());
            panel::append(list, &rows, table, self.encoding);
        });
        Ok(())
    }

    /// The share of the lists that a target meets, if there is an index.
    pub(crate) fn probed_share(&self) -> Option<f64> {
        self.index.as_ref().map(|index| index.probes as f64 / self.lists.len() as f64)
    }
}
