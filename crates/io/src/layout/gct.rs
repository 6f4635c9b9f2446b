//! GCT 1.2 and 1.3: a version line, a size line, the header and, in 1.3, rows that describe the samples.

use super::rows::{cell, extent, next_filled};
use super::structure::Layout;
use crate::text::Head;
use crate::{Error, Format, Result};

pub(super) fn matches(head: &Head) -> bool {
    head.rows.first().is_some_and(|row| matches!(cell(row, 0), "#1.2" | "#1.3"))
}

pub(super) fn layout(head: &Head) -> Result<Layout> {
    if !matches(head) {
        return Err(Error::content("a GCT file starts with #1.2 or #1.3").at_line(1));
    }
    let size_line = head.rows.get(1).map(|row| row.join(" ")).unwrap_or_default();
    let sizes: Option<Vec<u32>> = size_line.split_whitespace().map(|size| size.parse().ok()).collect();
    let [rows, samples, annotations, annotation_rows] = match sizes.as_deref() {
        Some(&[rows, samples]) if cell(&head.rows[0], 0) == "#1.2" => [rows, samples, 1, 0],
        Some(&[rows, samples]) => [rows, samples, 0, 0],
        Some(&[rows, samples, annotations, annotation_rows]) => [rows, samples, annotations, annotation_rows],
        _ => return Err(Error::content("this line must give the numbers of rows and columns").at_line(2)),
    }
    .map(|size| size as usize);
    let header = next_filled(head, 2).ok_or_else(|| Error::content("the file ends before its header"))?;
    let found = extent(&head.rows[header]).saturating_sub(1 + annotations);
    if found != samples {
        let problem = format!("the file declares {samples} samples, but its header names {found}; correct the size");
        return Err(Error::content(problem).at_line(2));
    }
    Ok(Layout {
        preamble: header + 1 + annotation_rows,
        candidates: (1 + annotations..1 + annotations + samples).collect(),
        declared_rows: Some(rows),
        ..Layout::under_header(Format::Gct, head, header)
    })
}

/// The size line with fewer rows and samples.
pub(crate) fn resize(line: &[u8], dropped_rows: usize, dropped_samples: usize) -> Vec<u8> {
    let mut dropped = [dropped_rows, dropped_samples].into_iter();
    let mut resized = Vec::new();
    for run in line.chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()) {
        match String::from_utf8_lossy(run).parse::<usize>() {
            Ok(size) => resized.extend(size.saturating_sub(dropped.next().unwrap_or(0)).to_string().bytes()),
            Err(_) => resized.extend(run),
        }
    }
    resized
}
