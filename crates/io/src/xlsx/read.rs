//! Chooses a sheet and writes it out as text.

use std::io::{BufReader, Write};

use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsx};

use super::error::damaged;
use crate::cell::UNCALCULATED;
use crate::error::excerpt;
use crate::found::Found;
use crate::number::NumberStyle;
use crate::source::{Cursor, Source, Spill};
use crate::text::{Dialect, Text, render_text};
use crate::{Error, ErrorKind, ReadOptions, Result, limits};

const SHEET_ROWS: u32 = 1 << 20;
const SHEET_COLUMNS: u32 = 1 << 14;

/// Short strings take about three times their XML in memory, and the program needs some room beside them.
const MEMORY_PER_STRINGS_BYTE: u64 = 4;

type Archive = zip::ZipArchive<BufReader<Cursor>>;

/// Which sheet of a workbook was read.
#[derive(Debug, Clone)]
pub(crate) struct Sheets {
    pub chosen: String,
    pub others: Vec<String>,
}

struct Workbook {
    sheets: Xlsx<BufReader<Cursor>>,
    most_bytes: u64,
}

/// The first bytes of a workbook.
pub(crate) const MAGIC: &[u8] = b"PK\x03\x04";

impl Workbook {
    fn open(source: &Source, options: &ReadOptions) -> Result<Self> {
        let archive = Archive::new(BufReader::new(source.raw())).map_err(damaged)?;
        check_expansion(&archive, source)?;
        check_strings(&archive, options)?;
        Ok(Self { sheets: Xlsx::new(BufReader::new(source.raw())).map_err(damaged)?, most_bytes: most_bytes(source) })
    }

    fn visible_sheets(&self) -> Vec<String> {
        let sheets = self.sheets.sheets_metadata().iter();
        let visible =
            sheets.filter(|sheet| sheet.typ == SheetType::WorkSheet && sheet.visible == SheetVisible::Visible);
        visible.map(|sheet| sheet.name.clone()).collect()
    }
}

/// The first visible sheet as text, whatever it holds.
pub(crate) fn first_sheet(source: &Source) -> Result<Source> {
    let options = &ReadOptions::default();
    let mut workbook = Workbook::open(source, options)?;
    let name = workbook
        .visible_sheets()
        .into_iter()
        .next()
        .ok_or_else(|| Error::content("the workbook has no visible sheet"))?;
    render(&mut workbook, &name, options)
}

pub(crate) fn open(source: &Source, options: &ReadOptions) -> Result<(Found<Text>, Sheets)> {
    let mut workbook = Workbook::open(source, options)?;
    let mut others = workbook.sheets.sheet_names();
    let (found, chosen) = match &options.sheet {
        Some(wanted) => {
            let name = named(wanted, &others)?;
            (open_sheet(&mut workbook, &name, options)?, name)
        }
        None => first_table(&mut workbook, options)?,
    };
    others.retain(|name| *name != chosen);
    Ok((found, Sheets { chosen, others }))
}

/// The most bytes that a workbook's parts, and the text of one sheet, may take.
fn most_bytes(source: &Source) -> u64 {
    limits::WORKBOOK_BYTES.min(limits::FREE_EXPANSION_BYTES + limits::EXPANSION * source.len)
}

fn check_expansion(archive: &Archive, source: &Source) -> Result<()> {
    let sizes = (0..archive.len()).filter_map(|index| Some(archive.by_index_data(index).ok()?.size()));
    if sizes.fold(0, u64::saturating_add) > most_bytes(source) { Err(too_large()) } else { Ok(()) }
}

/// Unlike its cells, a workbook's strings are all in memory while a sheet is read.
fn check_strings(archive: &Archive, options: &ReadOptions) -> Result<()> {
    let is_strings = |&index: &usize| {
        let name = archive.name_for_index(index).and_then(Result::ok);
        name.is_some_and(|name| name.to_lowercase().ends_with("sharedstrings.xml"))
    };
    let part = (0..archive.len()).find(is_strings).and_then(|index| archive.by_index_data(index).ok());
    let needed = part.map_or(0, |part| part.size() * MEMORY_PER_STRINGS_BYTE);
    if options.memory.is_some_and(|memory| needed > memory) {
        return Err(Error::limit(format!(
            "the workbook's text needs about {} MiB of memory, which is more than it may take; save the table as TSV",
            needed.div_ceil(1 << 20)
        )));
    }
    Ok(())
}

fn named(wanted: &str, names: &[String]) -> Result<String> {
    let by_position = || names.get(wanted.parse::<usize>().ok()?.checked_sub(1)?);
    let found = names.iter().find(|name| name.to_lowercase() == wanted.to_lowercase()).or_else(by_position);
    found.cloned().ok_or_else(|| {
        let names: Vec<String> = names.iter().map(|name| excerpt(name)).collect();
        Error::option(format!("--sheet: `{wanted}` is not one of {}", names.join(", ")))
    })
}

/// The first visible sheet with several columns of numbers, else the first with any, else the first.
fn first_table(workbook: &mut Workbook, options: &ReadOptions) -> Result<(Found<Text>, String)> {
    let mut best: Option<(usize, Result<_>)> = None;
    for name in workbook.visible_sheets() {
        let opened = open_sheet(workbook, &name, options);
        let columns = match &opened {
            Ok(found) => found.layout.likely_columns(),
            // A sheet with a fault in a certain row is a table, and must not be passed over.
            Err(error) if error.line().is_some() || error.kind() == ErrorKind::Limit => usize::MAX,
            Err(_) => 0,
        };
        if best.as_ref().is_none_or(|best| columns > best.0) {
            best = Some((columns, opened.map(|found| (found, name))));
        }
        if columns > 1 {
            break;
        }
    }
    best.map_or_else(|| Err(Error::content("the workbook has no visible sheet; name one with --sheet")), |best| best.1)
}

fn open_sheet(workbook: &mut Workbook, name: &str, options: &ReadOptions) -> Result<Found<Text>> {
    let text = render(workbook, name, options)?;
    Text::open(text, Some(Dialect::RENDERED), options).map_err(|error| error.counting_rows(true))
}

/// One record for each row of the sheet from the first on, and one field for each cell.
fn render(workbook: &mut Workbook, name: &str, options: &ReadOptions) -> Result<Source> {
    let mut cells = workbook.sheets.worksheet_cells_reader(name).map_err(damaged)?;
    let mut spill = Spill::new(options.memory);
    let mut bytes = 0;
    let mut text = Vec::new();
    let mut last = None;
    while let Some(cell) = cells.next_cell_with_formula().map_err(damaged)? {
        if cell.value == DataRef::Empty && cell.formula.is_none() {
            continue;
        }
        let (row, column) = cell.pos;
        if last >= Some(cell.pos) || row >= SHEET_ROWS || column >= SHEET_COLUMNS {
            return Err(damaged("its cells are out of order"));
        }
        let (last_row, last_column) = last.replace(cell.pos).unwrap_or_default();
        text.extend(std::iter::repeat_n(b'\n', (row - last_row) as usize));
        text.extend(std::iter::repeat_n(b',', if row == last_row { column - last_column } else { column } as usize));
        render_cell(&cell.value, &mut text);
        bytes += text.len() as u64;
        if bytes > workbook.most_bytes {
            return Err(too_large());
        }
        spill.write_all(&text)?;
        text.clear();
    }
    spill.write_all(b"\n")?;
    spill.finish()
}

fn render_cell(value: &DataRef, out: &mut Vec<u8>) {
    match value {
        DataRef::Float(number) => NumberStyle::EXACT.write(*number, out),
        DataRef::Int(number) => out.extend(number.to_string().bytes()),
        DataRef::SharedString(text) => render_text(text, out),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => render_text(text, out),
        DataRef::Bool(truth) => out.extend(if *truth { "TRUE" } else { "FALSE" }.bytes()),
        DataRef::Error(error) => out.extend(error.to_string().bytes()),
        DataRef::Empty => out.extend(UNCALCULATED.bytes()),
        DataRef::DateTime(time) => {
            let (year, month, day, hour, minute, second, _) = time.to_ymd_hms_milli();
            out.extend(format!("{year}-{month:02}-{day:02}").bytes());
            if time.as_f64().fract() != 0.0 {
                out.extend(format!(" {hour:02}:{minute:02}:{second:02}").bytes());
            }
        }
    }
}

fn too_large() -> Error {
    let (gibibytes, times) = (limits::WORKBOOK_BYTES >> 30, limits::EXPANSION);
    Error::limit(format!(
        "the workbook expands past the limit of {gibibytes} GiB or {times} times its size; save the table as TSV"
    ))
}
