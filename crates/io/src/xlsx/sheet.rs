//! Copies a sheet's XML with estimates in place of its gaps.

use std::collections::VecDeque;
use std::io::{BufRead, Write};
use std::ops::RangeInclusive;

use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, Writer, XmlVersion};
use rust_xlsxwriter::utility::column_number_to_name;

use super::error::damaged;
use crate::{Error, Result};

/// A value for the cell in `row`, from 1, and `column`, from 0.
#[derive(Debug, Clone, Copy)]
pub(super) struct Edit {
    pub row: u64,
    pub column: usize,
    pub value: f64,
}

/// Reads a sheet's XML and writes it again, as far as the edits at hand reach.
pub(super) struct Patcher<'a> {
    reader: Reader<&'a mut dyn BufRead>,
    writer: Writer<&'a mut dyn Write>,
    /// The edits not yet written.
    edits: VecDeque<Edit>,
    /// The namespace prefix of the sheet's elements, with its colon.
    prefix: String,
    row: u64,
    next_column: usize,
    /// The cell whose old content is being skipped.
    replacing: Option<Edit>,
    /// The last row and the columns of each array formula that reaches the current row.
    arrays: Vec<(u64, RangeInclusive<usize>)>,
}

pub(super) fn attribute(element: &BytesStart, name: &str) -> Option<String> {
    let found = element
        .attributes()
        .with_checks(false)
        .flatten()
        .find(|attribute| attribute.key.local_name().into_inner() == name)?;
    Some(found.normalized_value(XmlVersion::Implicit1_0).ok()?.into_owned())
}

fn is(element: &BytesStart, name: &str) -> bool {
    element.local_name().into_inner() == name
}

impl<'a> Patcher<'a> {
    pub fn new(xml: &'a mut dyn BufRead, out: &'a mut dyn Write) -> Self {
        Self {
            reader: Reader::from_reader(xml),
            writer: Writer::new(out),
            edits: VecDeque::new(),
            prefix: String::new(),
            row: 0,
            next_column: 0,
            replacing: None,
            arrays: Vec::new(),
        }
    }

    /// Copies up to the last of `edits`, which are whole rows in the sheet's order.
    pub fn apply(&mut self, edits: Vec<Edit>) -> Result<()> {
        self.edits = edits.into();
        self.copy_while(|patcher| !patcher.edits.is_empty())
    }

    /// Copies the rest.
    pub fn finish(mut self) -> Result<()> {
        self.copy_while(|_| true)
    }

    fn copy_while(&mut self, goes_on: fn(&Self) -> bool) -> Result<()> {
        let mut buffer = Vec::new();
        while goes_on(self) {
            match self.reader.read_event_into(&mut buffer).map_err(damaged)? {
                Event::Eof if self.edits.is_empty() => break,
                Event::Eof => return Err(damaged("its rows are misnumbered")),
                event => self.take(event)?,
            }
            buffer.clear();
        }
        Ok(())
    }

    fn take(&mut self, event: Event) -> Result<()> {
        if let Some(edit) = self.replacing {
            return self.skip(&event, edit);
        }
        match &event {
            Event::Start(row) | Event::Empty(row) if is(row, "row") => {
                self.row = attribute(row, "r").and_then(|number| number.parse().ok()).unwrap_or(self.row + 1);
                self.next_column = 0;
                self.arrays.retain(|array| array.0 >= self.row);
                row.name().into_inner().trim_end_matches("row").clone_into(&mut self.prefix);
            }
            Event::Start(cell) | Event::Empty(cell) if is(cell, "c") && self.next_edit().is_some() => {
                let column = attribute(cell, "r").and_then(|name| column_of(&name)).unwrap_or(self.next_column);
                self.next_column = column + 1;
                self.insert_before(column)?;
                if let Some(edit) = self.next_edit().filter(|edit| edit.column == column) {
                    self.replacing = matches!(event, Event::Start(_)).then_some(edit);
                    return self.write(edit, attribute(cell, "s").and_then(|style| style.parse().ok()));
                }
            }
            Event::Start(formula) | Event::Empty(formula)
                if is(formula, "f") && attribute(formula, "t").is_some_and(|kind| kind != "shared") =>
            {
                self.arrays.extend(attribute(formula, "ref").and_then(|range| reach_of(&range)));
            }
            Event::End(end) if end.local_name().into_inner() == "row" => self.insert_before(usize::MAX)?,
            _ => {}
        }
        Ok(self.writer.write_event(event)?)
    }

    fn skip(&mut self, event: &Event, edit: Edit) -> Result<()> {
        match event {
            Event::End(end) if end.local_name().into_inner() == "c" => self.replacing = None,
            Event::Start(formula) | Event::Empty(formula)
                if is(formula, "f") && attribute(formula, "ref").is_some() =>
            {
                let problem =
                    "this gap holds a formula that other cells share; paste the table as values, or write .tsv";
                return Err(Error::content(problem).at_line(edit.row).in_column(edit.column, ""));
            }
            _ => {}
        }
        Ok(())
    }

    fn next_edit(&self) -> Option<Edit> {
        self.edits.front().copied().filter(|edit| edit.row == self.row)
    }

    /// Writes the edits of this row, left of `column`, whose cells the XML leaves out.
    fn insert_before(&mut self, column: usize) -> Result<()> {
        while let Some(edit) = self.next_edit().filter(|edit| edit.column < column) {
            self.write(edit, None)?;
        }
        Ok(())
    }

    fn write(&mut self, Edit { row, column, value }: Edit, style: Option<u32>) -> Result<()> {
        let (prefix, letters) = (&self.prefix, column_number_to_name(column as u16));
        if self.arrays.iter().any(|array| array.1.contains(&column)) {
            let problem = format!(
                "the gap in {letters}{row} lies inside an array formula, which Excel would recalculate; paste the table as values, or write .tsv"
            );
            return Err(Error::content(problem).at_line(row).in_column(column, ""));
        }
        let style = style.map(|style| format!(r#" s="{style}""#)).unwrap_or_default();
        self.edits.pop_front();
        Ok(write!(
            self.writer.get_mut(),
            r#"<{prefix}c r="{letters}{row}"{style}><{prefix}v>{value:?}</{prefix}v></{prefix}c>"#
        )?)
    }
}

/// The last row and the columns of a range such as `B2:C13`.
fn reach_of(range: &str) -> Option<(u64, RangeInclusive<usize>)> {
    let (first, last) = range.split_once(':')?;
    Some((last.trim_start_matches(char::is_alphabetic).parse().ok()?, column_of(first)?..=column_of(last)?))
}

/// The column of a cell name such as `AB12`, from 0.
fn column_of(name: &str) -> Option<usize> {
    let letters = name.bytes().take_while(u8::is_ascii_alphabetic).take(4);
    letters.fold(0, |number, letter| 26 * number + usize::from(letter.to_ascii_uppercase() - b'A') + 1).checked_sub(1)
}
