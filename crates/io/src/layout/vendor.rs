//! The tables of known programs, and long tables: finding their header, and applying what `schema` says of it.

use genefill_schema::{Header, Long, Recognised, Vendor};

use super::rows::{cell, extent};
use super::structure::{Certainty, Layout};
use crate::cell::{Cell, CellReader};
use crate::text::Head;
use crate::{Error, Format, ReadOptions, Result};

/// A header has at most this many rows of labels above it, and as many under it.
const MOST_LABEL_ROWS: usize = 8;

/// The most rows that are tried as a known header.
const MOST_TRIED_ROWS: usize = 24;

/// The layout of a long or known table, or else the `plain` one for these options.
pub(super) fn known_or(
    head: &Head,
    cells: &CellReader,
    options: &ReadOptions,
    plain: &dyn Fn(&ReadOptions) -> Result<Layout>,
) -> Result<Layout> {
    let named = match options.format {
        Some(Format::Vendor(vendor)) => Some(vendor),
        Some(format) if format.is_text() && options.long.is_empty() => return plain(options),
        _ => None,
    };
    let rows = possible_headers(head, cells, options);
    if !options.long.is_empty() {
        let tried = rows
            .iter()
            .map(|&row| Long::named(&options.long, &head.rows[row]).map(|long| long_layout(head, row, long)));
        let found = tried.reduce(|first, other| first.or_else(|problem| other.map_err(|_| problem)));
        return found
            .ok_or_else(|| Error::option("--long: the table has no column names"))?
            .map_err(|problem| Error::option(format!("--{problem}")));
    }
    for &row in &rows {
        if let Some(long) = Long::recognise(&head.rows[row]).filter(|_| options.columns.is_empty()) {
            return Ok(long_layout(head, row, long));
        }
        let is_label_row = |other: &&Vec<String>| extent(other) > 1;
        let above = head.rows[..row].iter().rev().take(MOST_LABEL_ROWS).take_while(is_label_row).count();
        let under =
            head.rows[row + 1..].iter().take(MOST_LABEL_ROWS).take_while(|other| is_in_words(other, cells)).count();
        let header = Header::between(&head.rows[row - above..row], &head.rows[row], &head.rows[row + 1..][..under]);
        if Vendor::recognise(&header, named).is_none() {
            continue;
        }
        let layout = plain(&ReadOptions { header_line: Some(row + 1), ..options.clone() })?;
        // R writes no name above the ids.
        let known = Vendor::recognise(&if layout.short_header { Header::new(&layout.names) } else { header }, named);
        return Ok(match known {
            Some(known) => applied(layout, &known, head, cells),
            None => layout,
        });
    }
    match named {
        Some(vendor) => {
            Err(Error::option(format!("no column is named like {}'s quantities; leave out --format", vendor.name)))
        }
        None => plain(options),
    }
}

/// Whether a row has more words than numbers, and more than one cell.
fn is_in_words(row: &[String], cells: &CellReader) -> bool {
    let read = || row.iter().map(|text| cells.read(text.as_bytes()));
    extent(row) > 1
        && read().filter(|cell| *cell == Cell::Word).count()
            > read().filter(|cell| matches!(cell, Cell::Number(_))).count()
}

/// The rows that may be a header: the first ones with words, and then each that is wider than all before it, as after metadata.
fn possible_headers(head: &Head, cells: &CellReader, options: &ReadOptions) -> Vec<usize> {
    if let Some(line) = options.header_line {
        return vec![line - 1];
    }
    let mut rows = Vec::new();
    let mut widest = 0;
    for (index, row) in head.rows.iter().enumerate().filter(|_| options.header != Some(false)) {
        let starts_a_table = index.checked_sub(1).is_none_or(|before| extent(&head.rows[before]) < 2);
        let may_be_header = index < 2 * MOST_LABEL_ROWS || starts_a_table || extent(row) > widest;
        if may_be_header
            && rows.len() < MOST_TRIED_ROWS
            && (is_in_words(row, cells) || (starts_a_table && extent(row) > 1))
        {
            rows.push(index);
        }
        widest = widest.max(extent(row));
    }
    rows
}

fn long_layout(head: &Head, header: usize, long: Long) -> Layout {
    Layout {
        candidates: vec![long.value],
        zeros: long.zeros,
        long: Some(long),
        ..Layout::under_header(Format::Table, head, header)
    }
}

fn applied(mut layout: Layout, known: &Recognised, head: &Head, cells: &CellReader) -> Layout {
    let Recognised { vendor, samples, .. } = known;
    layout.format = Format::Vendor(vendor);
    layout.samples_in_rows = vendor.samples_in_rows;
    layout.row_tag = vendor.row_tags.iter().find(|tags| tags.0 == cell(&layout.names, 0)).map(|tags| tags.1);
    let header = layout.header.unwrap_or(0);
    // Rows under the header that have words in the samples' columns describe them.
    let read = |row: &[String], column: usize| cells.read(cell(row, column).as_bytes());
    let describes = |row: &&Vec<String>| {
        2 * samples.iter().filter(|&&column| read(row, column) == Cell::Word).count() > samples.len()
            || cell(row, 0).starts_with("#!")
    };
    layout.preamble = header + 1 + head.rows[header + 1..].iter().take(MOST_LABEL_ROWS).take_while(describes).count();

    let rows = head.rows[layout.preamble..].iter().filter(|row| layout.row_tag.is_none_or(|tag| cell(row, 0) == tag));
    let number = |cell| if let Cell::Number(number) = cell { Some(number) } else { None };
    layout.zeros =
        known.zeros_among(rows.flat_map(|row| samples.iter().filter_map(move |&column| number(read(row, column)))));
    let mut columns = samples.clone();
    columns.sort_unstable();
    layout.id = known.id.or(layout.id);
    layout.choose(columns);
    layout.certainty = if known.certain { Certainty::All } else { Certainty::Numbers };
    if known.parts > 1 {
        layout.parts = samples.chunks(samples.len() / known.parts).map(<[usize]>::to_vec).collect();
    }
    layout
}

/// Whether the first rows of a table that is not known look like those of a long one.
pub(super) fn looks_long(layout: &Layout, head: &Head) -> bool {
    let down = |column: usize| {
        Vec::from_iter(
            head.rows.iter().skip(layout.preamble).map(|row| cell(row, column)).filter(|text| !text.is_empty()),
        )
    };
    let texts = (0..layout.names.len()).filter(|&column| !layout.numeric[column]);
    let texts: Vec<(&str, Vec<&str>)> = texts.map(|column| (layout.names[column].as_str(), down(column))).collect();
    !layout.samples_in_rows && genefill_schema::looks_long(&layout.id.map(down).unwrap_or_default(), &texts)
}
