//! Finds the separator and the decimal mark from the start of a text.

use std::collections::BTreeMap;
use std::io::Read;

use super::chunks::{append, line_too_long};
use super::records::{Dialect, Records, unquote};
use crate::number::{Notation, parse_number};
use crate::{Error, Result, limits};

/// The start of a text has this many lines of the table; a wide table makes do with the fewest.
const MOST_LINES: usize = 120;
const FEWEST_LINES: usize = 12;
const ENOUGH_BYTES: usize = 128 << 10;

/// Blank lines and comments above a table.
const MOST_SKIPPED_LINES: usize = 100_000;

fn may_be_in_table(line: &[u8]) -> bool {
    !matches!(line.trim_ascii(), [] | [b'#' | b'!', ..] | [b'"', b'#' | b'!', ..])
}

/// Whether a text is mzTab or mwTab, whose metadata may be longer than any head.
pub(crate) fn has_sections(start: &[u8]) -> bool {
    [&b"MTD\t"[..], b"COM\t", b"#METABOLOMICS WORKBENCH"].iter().any(|opening| start.starts_with(opening))
}

fn opens_a_section(line: &[u8]) -> bool {
    matches!(line, [b'P', b'R' | b'E', b'H', ..] | [b'S', b'M', b'H', ..])
        || line.trim_ascii_end().ends_with(b"_DATA_START")
}

/// Whole lines from the start of a text, reaching some way into its table, and where that starts if
/// `skipped` lines stand above it.
pub(crate) fn read_start(reader: &mut dyn Read, skipped: usize) -> Result<(Vec<u8>, usize)> {
    let mut table_start = None;
    let mut line_number = 0;
    let mut text = Vec::new();
    let (mut end, mut lines, mut table_lines, mut table_bytes) = (0, 0, 0, 0);
    while table_lines < MOST_LINES && (table_lines < FEWEST_LINES || table_bytes < ENOUGH_BYTES) {
        if let Some(length) = memchr::memchr2(b'\n', b'\r', &text[end..]) {
            let line = &text[end..end + length];
            if line_number >= skipped && (!has_sections(&text) || opens_a_section(line)) {
                table_start.get_or_insert(end);
            }
            line_number += usize::from(!(length == 0 && text[..=end].ends_with(b"\r\n")));
            if table_start.is_some() && may_be_in_table(line) {
                (table_lines, table_bytes) = (table_lines + 1, table_bytes + length);
            }
            (end, lines) = (end + length + 1, lines + 1);
            if lines > MOST_SKIPPED_LINES || (table_lines > 2 && end > limits::LINE_BYTES / 2) {
                break;
            }
        } else if text.len() > limits::LINE_BYTES {
            return Err(line_too_long());
        } else if append(reader, text.len().max(32 << 10), &mut text)? == 0 {
            end = text.len();
            break;
        } else if text.iter().take(1024).filter(|&&byte| byte < b'\t').count() > text.len().min(1024) / 50 + 2 {
            return Err(Error::content("the file is not text; save the table as TSV or CSV in UTF-8, or as xlsx"));
        }
    }
    text.truncate(end);
    Ok((text, table_start.unwrap_or(0)))
}

/// The dialect that finds the most numbers in rows of one width.
pub(crate) fn sniff_dialect(start: &[u8]) -> Dialect {
    let lines = || start.split(|byte| b"\r\n".contains(byte)).filter(|line| may_be_in_table(line));
    let tabs = Dialect::with_separator(b'\t');
    // Free text holds the other separators, even between numbers, but seldom a tab.
    let with_tabs = lines().filter(|line| line.trim_ascii_end().contains(&b'\t')).count();
    if 2 * with_tabs > lines().count() && numbers_found(tabs, start).0 >= with_tabs / 2 {
        return tabs;
    }
    let [semicolons, commas, bars, spaces] = (*b";,| ").map(Dialect::with_separator);
    // Of equals the last wins.
    let candidates = [spaces, Dialect { aligned: true, ..spaces }, bars, commas, semicolons, tabs];
    let present = candidates.into_iter().filter(|dialect| start.contains(&dialect.separator));
    present.max_by_key(|&dialect| numbers_found(dialect, start)).unwrap_or(tabs)
}

/// The dialect of a table of labels, whose numbers cannot decide it: the first separator that most lines have.
pub(crate) fn sniff_label_dialect(text: &[u8]) -> Dialect {
    let lines = || text.split(|byte| b"\r\n".contains(byte)).filter(|line| may_be_in_table(line));
    let count_lines = |separator: u8| lines().filter(|line| line.contains(&separator)).count();
    let counts = (*b"\t;,").map(|separator| (separator, count_lines(separator)));
    let max_count = counts.iter().map(|count| count.1).max().unwrap_or(0);
    // A title may have a separator that the table lacks.
    match counts.iter().find(|count| 2 * count.1 > lines().count() && count.1 + 1 >= max_count) {
        Some(&(separator, _)) => Dialect::with_separator(separator),
        None => Dialect { aligned: true, ..Dialect::with_separator(b' ') },
    }
}

fn is_number(text: &[u8], decimal_comma: bool) -> bool {
    parse_number(text, decimal_comma).is_some() || Notation::named(decimal_comma).parse_leniently(text).is_some()
}

/// The numbers, and then the records, that share the best width.
fn numbers_found(dialect: Dialect, start: &[u8]) -> (usize, usize) {
    let is_number = |field: &[u8]| is_number(field, false) || is_number(field, true);
    let mut by_width = BTreeMap::<usize, (usize, usize)>::new();
    let mut records = Records::new(dialect, start, 1);
    while let Some(record) = records.next() {
        if record.width() > 1 && may_be_in_table(record.text) {
            let (numbers, count) = by_width.entry(record.width()).or_default();
            *numbers += (1..record.width()).filter(|&column| is_number(&unquote(record.raw(column)))).count();
            *count += 1;
        }
    }
    by_width.into_values().max().unwrap_or_default()
}

/// The first records of a table as trimmed strings, from which its layout is found.
#[derive(Debug, Default)]
pub(crate) struct Head {
    pub rows: Vec<Vec<String>>,
    /// Whether the rows are those of a sheet or data frame.
    pub rendered: bool,
}

impl Head {
    pub fn parse(dialect: Dialect, start: &[u8]) -> Result<Self> {
        let mut rows = Vec::new();
        let mut records = Records::new(dialect, start, 1);
        while let Some(record) = records.next() {
            if record.width() > limits::COLUMNS {
                let problem = format!("the table has more than the limit of {} columns", limits::COLUMNS);
                return Err(Error::limit(problem).at_line(record.line));
            }
            rows.push((0..record.width()).map(|column| record.string(column)).collect());
        }
        Ok(Self { rows, rendered: dialect.rendered })
    }

    /// The notation that most numbers have. `1,234` alone could be a fraction or a thousand.
    pub fn notation(&self, dialect: Dialect) -> Result<Notation> {
        if !self.rows.iter().flatten().any(|cell| cell.contains(',') || cell.matches('.').nth(1).is_some()) {
            return Ok(Notation::default());
        }
        // The cells that only one decimal mark explains, and whether any of them has thousands separators.
        let (mut votes, mut grouped) = ([0; 2], [false; 2]);
        let (mut doubtful_points, mut doubtful_commas) = (0, Vec::new());
        for (line, row) in (1..).zip(&self.rows) {
            for cell in row.iter().skip(1).filter(|cell| cell.contains(['.', ','])) {
                match [false, true].map(|comma| is_number(cell.as_bytes(), comma)) {
                    [true, true] if cell.contains(',') => doubtful_commas.push((line, cell)),
                    [true, true] => doubtful_points += 1,
                    [false, false] => {}
                    [_, comma] => {
                        votes[usize::from(comma)] += 1;
                        grouped[usize::from(comma)] |= cell.contains(if comma { '.' } else { ',' });
                    }
                }
            }
        }
        let decimal_comma = match doubtful_commas.first() {
            // A few odd annotations do not turn a table of values like 7.125 into thousands.
            _ if votes != [0, 0] => votes[1] > votes[0] + doubtful_points / 10,
            Some(&(line, cell)) if doubtful_commas.len() > doubtful_points && dialect.separator != b';' => {
                let problem = format!(
                    "`{cell}` may have a decimal comma or a thousands separator; say which with --decimal comma or --decimal point"
                );
                return Err(Error::content(problem).at_line(line));
            }
            _ => doubtful_commas.len() > doubtful_points,
        };
        Ok(Notation { decimal_comma, grouped: grouped[usize::from(decimal_comma)] })
    }
}
