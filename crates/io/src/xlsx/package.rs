//! Copies a workbook's zip archive with one sheet patched.

use std::io::{BufRead, BufReader, BufWriter, Read, Write};

use genefill_core::Context;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, Writer};
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use super::error::damaged;
use super::sheet::{Edit, Patcher, attribute};
use crate::source::Cursor;
use crate::write::{Action, Piece};
use crate::{Error, Fill, Result};

type Archive = ZipArchive<BufReader<Cursor>>;

/// Excel's list of formula cells. It reports a stale one as damage and rebuilds a missing one.
const CALCULATION_CHAIN: &str = "calcChain.xml";

pub(crate) fn patch(fill: &Fill, sheet: &str, out: &mut dyn Write, context: &Context) -> Result<()> {
    if !(fill.dropped_rows.is_empty() && fill.dropped_columns.is_empty()) {
        return Err(Error::option("rows and columns are not removed from a workbook; write .tsv, or use --empty keep"));
    }
    let mut archive = ZipArchive::new(BufReader::new(fill.document.input.source.raw())).map_err(damaged)?;
    let workbook =
        target(&mut archive, "", &|relation| is(relation, "Type", |kind| kind.ends_with("/officeDocument")))?;
    let sheet_part = sheet_part(&mut archive, &workbook, sheet)?;

    let mut copy = ZipWriter::new_stream(out);
    for index in 0..archive.len() {
        let name = archive.name_for_index(index).transpose().map_err(damaged)?.unwrap_or_default().into_owned();
        let is_sheet = name.eq_ignore_ascii_case(&sheet_part);
        let lists_parts = name == "[Content_Types].xml" || name == relations_of(&workbook);
        if is_sheet || lists_parts || name == workbook {
            let part = archive.by_index(index).map_err(damaged)?;
            let options = SimpleFileOptions::default().compression_level(Some(3)).large_file(part.size() > 1 << 30);
            copy.start_file(&name, options).map_err(damaged)?;
            let (mut reader, mut writer) = (BufReader::new(part), BufWriter::with_capacity(1 << 16, &mut copy));
            if is_sheet {
                patch_sheet(fill, &mut reader, &mut writer, context)
            } else {
                ask_to_recalculate(&mut reader, &mut writer)
            }?;
            writer.flush()?;
        } else if !name.ends_with(CALCULATION_CHAIN) {
            copy.raw_copy_file(archive.by_index_raw(index).map_err(damaged)?).map_err(damaged)?;
        }
    }
    copy.finish().map_err(damaged)?;
    Ok(())
}

/// Copies the sheet's XML with the estimates in it, a run of rows at a time.
fn patch_sheet(fill: &Fill, xml: &mut dyn BufRead, out: &mut dyn Write, context: &Context) -> Result<()> {
    let of_piece = |piece: &Piece| {
        let mut edits = Vec::new();
        fill.for_each_record(piece, &mut |record, action| {
            if let Action::Fill(entries) = action {
                let edit = |&(position, value): &(u32, f64)| Edit {
                    row: record.line,
                    column: fill.document.columns[position as usize],
                    value,
                };
                edits.extend(entries.iter().filter(|entry| entry.1.is_finite()).map(edit));
            }
            Ok(())
        })?;
        Ok(edits)
    };
    let mut patcher = Patcher::new(xml, out);
    fill.for_each_piece(context, &of_piece, &mut |edits| patcher.apply(edits))?;
    patcher.finish()
}

fn is(element: &BytesStart, name: &str, test: impl Fn(&str) -> bool) -> bool {
    attribute(element, name).is_some_and(|value| test(&value))
}

/// The attribute `wanted` of the first element of a part that `matches`.
fn look_up(archive: &mut Archive, part: &str, matches: &dyn Fn(&BytesStart) -> bool, wanted: &str) -> Result<String> {
    let mut xml = String::new();
    archive.by_name(part).map_err(damaged)?.read_to_string(&mut xml).map_err(damaged)?;
    let mut reader = Reader::from_str(&xml);
    loop {
        match reader.read_event().map_err(damaged)? {
            Event::Start(element) | Event::Empty(element) if matches(&element) => {
                return attribute(&element, wanted).ok_or_else(|| damaged(format!("{part} lacks a {wanted}")));
            }
            Event::Eof => return Err(damaged(format!("{part} is incomplete"))),
            _ => {}
        }
    }
}

fn folder_and_file(part: &str) -> (&str, &str) {
    part.split_at(part.rfind('/').map_or(0, |slash| slash + 1))
}

fn relations_of(part: &str) -> String {
    let (folder, file) = folder_and_file(part);
    format!("{folder}_rels/{file}.rels")
}

/// The part that one of the relations of `part` points to.
fn target(archive: &mut Archive, part: &str, matches: &dyn Fn(&BytesStart) -> bool) -> Result<String> {
    let target = look_up(archive, &relations_of(part), matches, "Target")?;
    Ok(target.strip_prefix('/').map_or_else(|| format!("{}{target}", folder_and_file(part).0), str::to_owned))
}

fn sheet_part(archive: &mut Archive, workbook: &str, sheet: &str) -> Result<String> {
    let is_sheet = |element: &BytesStart| {
        element.local_name().into_inner() == "sheet" && is(element, "name", |name| name == sheet)
    };
    let id = look_up(archive, workbook, &is_sheet, "id")?;
    let part = target(archive, workbook, &|relation| is(relation, "Id", |found| found == id))?;
    archive.index_for_name(&part).map(|_| part.clone()).ok_or_else(|| damaged(format!("{part} is missing")))
}

/// Copies a part without mention of the calculation chain, and has formulas that use the filled
/// cells calculated again when the workbook is opened.
fn ask_to_recalculate(xml: &mut dyn BufRead, out: &mut dyn Write) -> Result<()> {
    let (mut reader, mut writer, mut buffer) = (Reader::from_reader(xml), Writer::new(out), Vec::new());
    loop {
        match reader.read_event_into(&mut buffer).map_err(damaged)? {
            Event::Eof => return Ok(()),
            Event::Empty(element) if element.attributes_raw().contains(CALCULATION_CHAIN) => {}
            Event::Empty(element)
                if element.local_name().into_inner() == "calcPr" && attribute(&element, "fullCalcOnLoad").is_none() =>
            {
                writer.write_event(Event::Empty(element.with_attributes([("fullCalcOnLoad", "1")])))?;
            }
            event => writer.write_event(event)?,
        }
        buffer.clear();
    }
}
