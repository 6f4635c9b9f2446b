//! Finds the ids, and the columns that may be data.

use std::collections::HashSet;

use genefill_schema::names;

use super::grid::Grid;
use crate::layout::rows::cell;
use crate::layout::structure::Layout;

impl Grid<'_> {
    pub fn assign_columns(&self, layout: &mut Layout, samples_in_rows: bool) {
        let (body, names) = (self.rows_from(layout.preamble), &layout.names);
        let left = match layout.header {
            Some(_) if layout.short_header => 0,
            Some(_) => self.left.min(names.iter().take_while(|name| name.is_empty()).count()),
            None => self.left,
        };
        let is_text = |&column: &usize| self.is_text(column, &body);
        let starts_with_ids = layout.short_header || !self.is_data(layout, left, &body);
        let id = if !starts_with_ids {
            let rest = || left..names.len();
            rest().find(|&column| names::is_id(&names[column])).or_else(|| rest().rfind(is_text))
        } else if self.down(left, &body).is_counter() && is_text(&(left + 1)) && self.is_unique(left + 1, &body) {
            Some(left + 1)
        } else {
            Some(left)
        };
        // Features in columns differ in scale, so only names tell their annotations.
        let may_be_data =
            |&column: &usize| Some(column) != id && !(samples_in_rows && names::is_annotation(&names[column], true));
        layout.candidates = (left + usize::from(starts_with_ids)..names.len()).filter(may_be_data).collect();
        layout.id = id.filter(|&id| id < layout.names.len());
    }

    fn is_text(&self, column: usize, rows: &[usize]) -> bool {
        let mix = self.down(column, rows);
        mix.words > mix.numbers.len()
    }

    fn is_unique(&self, column: usize, rows: &[usize]) -> bool {
        let mut seen = HashSet::new();
        rows.iter().all(|&row| seen.insert(cell(&self.head.rows[row], column)))
    }

    /// Whether the first column holds measurements, as in a table without ids.
    fn is_data(&self, layout: &Layout, column: usize, body: &[usize]) -> bool {
        let (first, name) = (self.down(column, body), cell(&layout.names, column));
        let numeric = first.numbers.len() > first.words;
        if layout.header.is_none() {
            return numeric && !first.is_scale() && !(first.is_whole() && first.is_distinct());
        }
        let named_like_next = stem(name) == stem(cell(&layout.names, column + 1)) && (numeric || first.words == 0);
        let has_fractions = numeric && !first.is_whole() && !first.is_scale();
        // pandas stores its index after the other columns.
        let index_is_last = layout.only_data && first.words == 0 && self.is_text(layout.names.len() - 1, body);
        !name.is_empty() && !names::is_id(name) && (named_like_next || has_fractions || index_is_last)
    }
}

fn stem(name: &str) -> &str {
    name.trim_end_matches(|letter: char| letter.is_ascii_digit())
}
