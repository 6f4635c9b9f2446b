//! What `schema` says of a host's data frame, in plain values.

use genefill_schema::{Frame, Long, Pivot, PivotError, Problem, Reading, Request, Side};
use serde_json::{Value, json};

/// The name under which a [`Side`] is passed back as the setting `limit`.
pub(crate) const SIDES: [(&str, Side); 2] = [("high", Side::High), ("feature-limit", Side::LowForFeature)];

/// How to read `frame`. A long one has the key `value`; places count from `first`.
pub fn read_frame(frame: &Frame, request: &Request, first: usize) -> Result<Value, Problem> {
    let places = |columns: Vec<usize>| Vec::from_iter(columns.into_iter().map(|column| column + first));
    Ok(match frame.read(request)? {
        Reading::Wide { samples, parts, id, zero_is_gap, if_zeros } => json!({
            "samples": places(samples),
            "parts": parts,
            "id": id.map(|id| id + first),
            "zero_is_gap": zero_is_gap,
            "if_zeros": if_zeros.map(|problem| problem.to_string()),
        }),
        Reading::Long(Long { feature, sample, value, annotations, zeros, .. }) => json!({
            "feature": places(feature),
            "sample": places(sample),
            "value": value + first,
            "annotations": places(annotations),
            "zeros": genefill_schema::Zeros::NAMES.iter().find(|named| Some(named.1) == request.zeros.or(zeros)).map(|named| named.0),
        }),
    })
}

/// A sample's `texts` as numbers, and the setting `limit` if words among them stand for one.
pub fn numbers_of(column: &str, texts: &[String]) -> Result<(Vec<f64>, Option<&'static str>), Problem> {
    let (numbers, side) = genefill_schema::numbers_of(column, texts)?;
    Ok((numbers, SIDES.iter().find(|named| Some(named.1) == side).map(|named| named.0)))
}

/// The matrix of a long table: its ids and names, and for each row of the table its row and column.
pub fn pivot(feature: &[Vec<String>], sample: &[Vec<String>]) -> Result<(Pivot, Vec<(usize, usize)>), PivotError> {
    let key = |columns: &[Vec<String>], row: usize| {
        Long::key(columns.iter().map(|cells| cells.get(row).map_or("", String::as_str)))
    };
    let mut pivot = Pivot::default();
    let places = (0..feature.first().map_or(0, Vec::len))
        .map(|row| pivot.place(&key(feature, row), &key(sample, row)))
        .collect::<Result<_, _>>()?;
    Ok((pivot, places))
}
