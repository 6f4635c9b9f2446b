//! PCL and CDT, the files of Cluster and TreeView, whose weights and orders are numbers but not data.

use super::rows::{cell, next_filled};
use super::structure::{Certainty, Layout};
use crate::Format;
use crate::text::Head;

const LAST_ANNOTATIONS: [&str; 2] = ["GWEIGHT", "GORDER"];
const ANNOTATION_ROWS: [&str; 3] = ["AID", "EWEIGHT", "EORDER"];

fn is_one_of(names: &[&str], text: &str) -> bool {
    names.iter().any(|name| name.eq_ignore_ascii_case(text))
}

/// The index of the last row that describes the samples.
fn last_annotation_row(head: &Head, header: usize) -> Option<usize> {
    (header + 1..head.rows.len()).rfind(|&index| {
        let label = cell(&head.rows[index], 0);
        // AID is also a gene, so it counts only right under the header.
        is_one_of(&ANNOTATION_ROWS[1..], label) || (index == header + 1 && label == ANNOTATION_ROWS[0])
    })
}

pub(super) fn matches(head: &Head) -> bool {
    next_filled(head, 0).is_some_and(|header| {
        head.rows[header].iter().any(|name| is_one_of(&LAST_ANNOTATIONS, name))
            || last_annotation_row(head, header).is_some_and(|row| {
                cell(&head.rows[row], 0) != ANNOTATION_ROWS[0] || cell(&head.rows[header], 0) == "GID"
            })
    })
}

pub(super) fn layout(head: &Head) -> Layout {
    let header = next_filled(head, 0).unwrap_or(0);
    let is_clustered = cell(&head.rows[header], 0).eq_ignore_ascii_case("GID");
    let mut layout = Layout::under_header(if is_clustered { Format::Cdt } else { Format::Pcl }, head, header);
    let id = usize::from(is_clustered && layout.names.len() > 1);
    let has_name_column = cell(&layout.names, id + 1).eq_ignore_ascii_case("NAME");
    let last_annotation = layout.names.iter().rposition(|name| is_one_of(&LAST_ANNOTATIONS, name));
    layout.candidates.retain(|&column| column > last_annotation.unwrap_or(id + usize::from(has_name_column)));
    // Without GWEIGHT to end the annotations, only their content tells them from samples.
    layout.certainty = if last_annotation.is_some() { Certainty::All } else { Certainty::Numbers };
    layout.id = Some(id).filter(|id| !layout.candidates.contains(id));
    layout.preamble = last_annotation_row(head, header).unwrap_or(header) + 1;
    layout
}
