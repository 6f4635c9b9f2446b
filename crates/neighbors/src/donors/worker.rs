//! The search of one block of targets.

use genefill_core::{Matrix, Result};

use super::lists::{Donors, Index};
use crate::lowest::Lowest;
use crate::panel::{Panel, Table};
use crate::screen::Screen;
use crate::select::{Neighbors, Scored, Selector};

/// One thread's state.
pub(super) struct Worker<'a> {
    donors: &'a Donors,
    screen: Screen,
    selector: Selector,
    lowest: Lowest,
    probes: Vec<Vec<u32>>,
    panels: Vec<&'a Panel>,
}

type Serve<'a> = dyn FnMut(usize, &Neighbors) -> Result<()> + 'a;

impl<'a> Worker<'a> {
    pub(super) fn new(donors: &'a Donors, samples: usize) -> Self {
        let screen = Screen::new(donors.encoding, samples);
        Self {
            donors,
            screen,
            selector: Selector::default(),
            lowest: Lowest::default(),
            probes: Vec::new(),
            panels: Vec::new(),
        }
    }

    /// Serves each of `rows`, by its position there.
    pub(super) fn search(
        &mut self,
        table: Table<'_>,
        targets: &Matrix,
        rows: &[usize],
        serve: &mut Serve<'_>,
    ) -> Result<()> {
        let index = self.donors.index.as_ref().filter(|index| index.probes < self.donors.lists.len());
        let mut unserved = Vec::new();
        self.pass(table, targets, rows, index, &mut |target, neighbors| {
            let gaps = targets.gaps().in_row(rows[target]).len();
            if index.is_some() && (0..gaps).any(|gap| neighbors.chosen(gap).is_empty()) {
                unserved.push(target);
                return Ok(());
            }
            serve(target, neighbors)
        })?;
        // Where the nearest lists hold no donor for a gap, the others may.
        for unserved in unserved.chunks(16) {
            let rows: Vec<usize> = unserved.iter().map(|&target| rows[target]).collect();
            self.pass(table, targets, &rows, None, &mut |target, neighbors| serve(unserved[target], neighbors))?;
        }
        Ok(())
    }

    fn pass(
        &mut self,
        table: Table<'_>,
        targets: &Matrix,
        rows: &[usize],
        index: Option<&Index>,
        serve: &mut Serve<'_>,
    ) -> Result<()> {
        let Donors { lists, every_list, demand, .. } = self.donors;
        self.screen.load(rows.iter().map(|&row| targets.row(row)));
        if let Some(index) = index {
            index.clusters.nearest(&mut self.screen, rows.len(), index.probes, &mut self.lowest, &mut self.probes);
        }
        let probes = |target: usize| if index.is_some() { &self.probes[target][..] } else { &every_list[..] };
        self.screen.score(lists, probes);
        for (target, &row) in rows.iter().enumerate() {
            if target == 0 || index.is_some() {
                self.panels.clear();
                self.panels.extend(probes(target).iter().flat_map(|&list| &lists[list as usize]));
            }
            let scored = Scored {
                row,
                values: targets.row(row),
                gaps: targets.gaps().in_row(row),
                scores: self.screen.scores(target),
                panels: &self.panels,
                floor: &|score| self.screen.floor(target, score),
            };
            self.selector.select(&scored, table, *demand);
            serve(target, &self.selector.neighbors)?;
        }
        Ok(())
    }
}
