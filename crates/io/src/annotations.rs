//! The columns that describe a table's features in words.

use genefill_core::Context;
use genefill_schema::is_in_words;
use genefill_schema::names::is_id;

use crate::document::Document;
use crate::write::{Action, Patch, Piece};
use crate::{Fill, Result};

/// The names and cells of the columns with words or further ids.
pub(crate) fn read(document: &Document, context: &Context) -> Result<Vec<(String, Vec<String>)>> {
    let layout = &document.input.layout;
    let is_text = |&column: &usize| {
        Some(column) != layout.id
            && document.columns.binary_search(&column).is_err()
            && (!layout.is_numeric_annotation(column) || is_id(&layout.names[column]))
    };
    let columns: Vec<usize> = (0..layout.names.len()).filter(is_text).collect();
    if columns.is_empty() || document.description.samples_in_rows {
        return Ok(Vec::new());
    }
    let file = Fill::new(document, Box::new(|rows| Ok(Patch::new(&vec![0; rows.len() + 1], Vec::new()))));
    let of_piece = |piece: &Piece| {
        let mut block = vec![Vec::new(); columns.len()];
        file.for_each_record(piece, &mut |record, action| {
            if matches!(action, Action::Fill(_)) {
                block.iter_mut().zip(&columns).for_each(|(cells, &column)| cells.push(record.string(column)));
            }
            Ok(())
        })?;
        Ok(block)
    };
    let mut annotations: Vec<(String, Vec<String>)> =
        columns.iter().map(|&column| (layout.label(column), Vec::new())).collect();
    file.for_each_piece(&context.quiet(), &of_piece, &mut |block| {
        annotations.iter_mut().zip(block).for_each(|((_, cells), more)| {
            cells.extend(more.into_iter().flat_map(|cell| std::iter::repeat_n(cell, layout.parts.len().max(1))))
        });
        Ok(())
    })?;
    document.input.source.check_unchanged()?;
    annotations.retain(|(name, cells)| is_id(name) || cells.iter().any(|cell| is_in_words(cell)));
    Ok(annotations)
}
