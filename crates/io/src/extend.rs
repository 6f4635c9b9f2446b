//! Adding features to a table.

use genefill_core::Context;

use crate::write::Plain;
use crate::{Error, Format, Input, OutputFormat, ReadOptions, Result, Table, Target, Zeros};

/// Converts the table to TSV, adds a row or column of gaps for each id, and reads that.
pub(crate) fn with_features(table: &Table, ids: &[String], context: &Context) -> Result<Table> {
    let no_estimates = vec![f64::NAN; table.matrix().gaps().len()];
    let fill = table.fill(&no_estimates)?;
    let mut text = Vec::new();
    fill.write(Target { format: OutputFormat::Tsv, gzip: false }, &mut text, context)?;
    let columns = Plain::new(&fill)?.columns;
    let samples_in_rows = table.description().samples_in_rows;
    let mut data: Vec<usize> = (0..columns.len()).filter(|&position| columns[position].data.is_some()).collect();

    let mut extended = csv::WriterBuilder::new().delimiter(b'\t').from_writer(Vec::new());
    let mut reader = csv::ReaderBuilder::new().delimiter(b'\t').has_headers(false).from_reader(&text[..]);
    for (line, record) in reader.byte_records().enumerate() {
        let more = ids.iter().filter(|_| samples_in_rows).map(|id| if line == 0 { id.as_bytes() } else { b"NA" });
        let mut record = record.map_err(std::io::Error::from)?;
        record.extend(more);
        extended.write_record(&record).map_err(std::io::Error::from)?;
    }
    if samples_in_rows {
        data.extend(columns.len()..columns.len() + ids.len());
    } else {
        for id in ids {
            let is_id = |index: usize| table.document.input.layout.id == Some(index);
            let cells = columns.iter().map(|column| {
                if column.data.is_some() {
                    "NA"
                } else if is_id(column.index) {
                    id
                } else {
                    ""
                }
            });
            extended.write_record(cells).map_err(std::io::Error::from)?;
        }
    }

    let options = ReadOptions {
        format: Some(Format::Tsv),
        samples_in_rows,
        columns: data.iter().map(|position| format!("{0}-{0}", position + 1)).collect(),
        header: Some(true),
        zeros: Some(Zeros::Value),
        decimal_comma: Some(false),
        ..ReadOptions::default()
    };
    let text = extended.into_inner().map_err(csv::IntoInnerError::into_error)?;
    let result = Input::from_bytes(table.name(), text, &options)?.read(context)?;
    if !result.feature_ids().iter().eq(table.feature_ids().iter().chain(ids)) {
        return Err(Error::content("features cannot be added to this table; put its ids in the first column")
            .in_file(table.name()));
    }
    Ok(result)
}
