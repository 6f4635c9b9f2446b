//! Where the records and fields of a text begin and end.
//!
//! The writer splices estimates into the source lines, so it needs each field's byte range, which
//! CSV libraries do not give. A quote that does not enclose a whole field is an ordinary character,
//! as in `5" end`; otherwise one stray quote would swallow the rows after it.

use std::borrow::Cow;
use std::ops::Range;

use memchr::{memchr, memchr2, memchr3, memrchr2};

use crate::number::parse_number;

/// The longest quoted field that may span lines: a full Excel cell.
pub(super) const LONGEST_MULTILINE_FIELD: usize = 128 << 10;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Dialect {
    pub separator: u8,
    /// Whether a run of spaces is one separator.
    pub aligned: bool,
    /// Whether the text stands for a sheet or a data frame, so that its quotes can be trusted.
    pub rendered: bool,
}

/// The extent of a record.
pub(super) struct Extent {
    /// Where its line end starts.
    pub end: usize,
    /// Where the next record starts.
    pub next: usize,
    pub lines: u64,
}

impl Dialect {
    pub const RENDERED: Self = Self { separator: b',', aligned: false, rendered: true };

    pub const fn with_separator(separator: u8) -> Self {
        Self { separator, aligned: false, rendered: false }
    }

    fn is_padding(self, byte: u8) -> bool {
        byte == b' ' && self.separator != b' '
    }

    fn is_boundary(self, byte: Option<&u8>) -> bool {
        byte.is_none_or(|&byte| byte == self.separator || byte == b'\n' || byte == b'\r')
    }

    /// The position after the closing quote, if the quote at `open` encloses a field.
    fn quoted_end(self, text: &[u8], open: usize) -> Option<usize> {
        if !self.is_boundary(text[..open].iter().rfind(|&&byte| !self.is_padding(byte))) {
            return None;
        }
        let mut end = open + 1;
        loop {
            end += memchr(b'"', &text[end..])? + 1;
            if text.get(end) != Some(&b'"') {
                break;
            }
            end += 1;
        }
        let closes = self.is_boundary(text[end..].iter().find(|&&byte| !self.is_padding(byte)));
        (closes && (self.rendered || !self.swallows_rows(text, open..end))).then_some(end)
    }

    /// Whether two quotes stand in different rows: their lines have the same number of fields, and
    /// a row's worth of fields lies between them, numbers included.
    fn swallows_rows(self, text: &[u8], quoted: Range<usize>) -> bool {
        let between = &text[quoted.clone()];
        if memchr2(b'\n', b'\r', between).is_none() {
            return false;
        }
        let separators = |text: &[u8]| text.iter().filter(|&&byte| byte == self.separator).count();
        let in_line_of = |position: usize| {
            let start = memrchr2(b'\n', b'\r', &text[..position]).unwrap_or(0);
            let length = memchr2(b'\n', b'\r', &text[position..]).unwrap_or(text.len() - position);
            separators(&text[start..position + length])
        };
        let width = in_line_of(quoted.start);
        let mut fields = between.split(|byte| self.is_boundary(Some(byte)));
        between.len() > LONGEST_MULTILINE_FIELD
            || (width == in_line_of(quoted.end)
                && separators(between) >= width.max(1)
                && fields.any(|field| parse_number(field, field.contains(&b',')).is_some()))
    }

    pub(super) fn extent(self, text: &[u8], start: usize) -> Extent {
        let (mut position, mut lines) = (start, 1);
        while let Some(found) = memchr3(b'\n', b'\r', b'"', &text[position..]).map(|offset| position + offset) {
            if text[found] != b'"' {
                let ending = if text[found..].starts_with(b"\r\n") { 2 } else { 1 };
                return Extent { end: found, next: found + ending, lines };
            }
            position = self.quoted_end(text, found).unwrap_or(found + 1);
            if !self.rendered {
                lines += text[found..position].iter().filter(|&&byte| byte == b'\n').count() as u64;
            }
        }
        Extent { end: text.len(), next: text.len(), lines }
    }

    /// Writes the end of each field of `record` into `ends`, and returns their number.
    fn split(self, record: &[u8], ends: &mut Vec<u32>) -> usize {
        if ends.len() <= record.len() {
            ends.resize(record.len() + 1, 0);
        }
        let (mut position, mut count) = (0, 0);
        while position < record.len() {
            let quote = memchr(b'"', &record[position..]).map_or(record.len(), |offset| position + offset);
            count += self.find_separators(record, position..quote, &mut ends[count..]);
            position = if quote < record.len() { self.quoted_end(record, quote).unwrap_or(quote + 1) } else { quote };
        }
        if self.aligned && count > 0 && record.ends_with(b" ") {
            count -= 1;
        }
        ends[count] = record.len() as u32;
        count + 1
    }

    fn find_separators(self, record: &[u8], stretch: Range<usize>, ends: &mut [u32]) -> usize {
        let (mut count, mut follows_space) = (0, u64::from(stretch.start == 0));
        for (start, block) in (stretch.start as u32..).step_by(64).zip(record[stretch].chunks(64)) {
            let found = positions_of(self.separator, block);
            let mut separators = if self.aligned { found & !(found << 1 | follows_space) } else { found };
            follows_space = found >> 63;
            while separators != 0 {
                ends[count] = start + separators.trailing_zeros();
                (count, separators) = (count + 1, separators & (separators - 1));
            }
        }
        count
    }
}

/// One bit for each of up to 64 bytes, set where it is `wanted`. Fields are too short for `memchr` to pay.
#[inline]
fn positions_of(wanted: u8, block: &[u8]) -> u64 {
    /// Multiplying by this gathers the lowest bits of eight bytes in the highest byte.
    const GATHER: u64 = 0x0102_0408_1020_4080;
    let mut flags = [0; 64];
    flags.iter_mut().zip(block).for_each(|(flag, &byte)| *flag = u8::from(byte == wanted));
    let words = flags.as_chunks::<8>().0.iter().rev();
    words.fold(0, |bits, word| bits << 8 | u64::from_le_bytes(*word).wrapping_mul(GATHER) >> 56)
}

/// One record, split into fields.
pub(crate) struct Record<'a, 'b> {
    /// Its text without the line end.
    pub text: &'a [u8],
    /// Empty only at the end of a file.
    pub ending: &'a [u8],
    /// The number of its first line.
    pub line: u64,
    ends: &'b [u32],
}

impl<'a> Record<'a, '_> {
    pub fn width(&self) -> usize {
        self.ends.len()
    }

    /// Where a field stands in the text, with its quotes and padding.
    #[inline]
    pub fn span(&self, column: usize) -> Option<Range<usize>> {
        let end = *self.ends.get(column)? as usize;
        Some(column.checked_sub(1).map_or(0, |before| self.ends[before] as usize + 1)..end)
    }

    /// A field with its quotes and padding; empty if the record ends before it.
    #[inline]
    pub fn raw(&self, column: usize) -> &'a [u8] {
        self.span(column).map_or(&[], |span| &self.text[span])
    }

    /// A field's content as a name or id. Bytes that are not UTF-8 are Windows-1252, as Excel saves them.
    pub fn string(&self, column: usize) -> String {
        String::from_utf8(unquote(self.raw(column)).trim_ascii().to_vec())
            .unwrap_or_else(|error| encoding_rs::WINDOWS_1252.decode(error.as_bytes()).0.into_owned())
    }

    pub fn is_blank(&self, column: usize) -> bool {
        unquote(self.raw(column)).trim_ascii().is_empty()
    }
}

/// A field's content without the quotes that enclose it.
#[inline]
pub(crate) fn unquote(field: &[u8]) -> Cow<'_, [u8]> {
    let [b'"', inner @ .., b'"'] = field.trim_ascii() else { return Cow::Borrowed(field) };
    if !inner.contains(&b'"') {
        return Cow::Borrowed(inner);
    }
    let mut in_pair = false;
    let is_kept = |byte: &u8| {
        let second = in_pair && *byte == b'"';
        in_pair = *byte == b'"' && !second;
        !second
    };
    Cow::Owned(inner.iter().copied().filter(is_kept).collect())
}

/// Appends a cell's text as a field of [`Dialect::RENDERED`].
pub(crate) fn render_text(text: &str, out: &mut Vec<u8>) {
    out.push(b'"');
    out.extend(text.replace('"', "\"\"").bytes());
    out.push(b'"');
}

/// The records of a text, blank lines included.
pub(crate) struct Records<'a> {
    dialect: Dialect,
    text: &'a [u8],
    position: usize,
    line: u64,
    ends: Vec<u32>,
}

impl<'a> Records<'a> {
    pub fn new(dialect: Dialect, text: &'a [u8], first_line: u64) -> Self {
        Self { dialect, text, position: 0, line: first_line, ends: Vec::new() }
    }

    pub fn next(&mut self) -> Option<Record<'a, '_>> {
        if self.position == self.text.len() {
            return None;
        }
        let Extent { end, next, lines } = self.dialect.extent(self.text, self.position);
        let (text, line) = (&self.text[self.position..end], self.line);
        (self.position, self.line) = (next, line + lines);
        let width = self.dialect.split(text, &mut self.ends);
        Some(Record { text, ending: &self.text[end..next], line, ends: &self.ends[..width] })
    }
}
