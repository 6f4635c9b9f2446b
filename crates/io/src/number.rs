//! Numbers as files write them, and as estimates are written.

use std::sync::LazyLock;

use regex::bytes::Regex;

/// Marks between groups of digits that are never a decimal mark.
const GROUP_SPACES: [char; 5] = [' ', '\u{a0}', '\u{202f}', '\'', '\u{2019}'];

/// How a file writes its numbers.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Notation {
    pub decimal_comma: bool,
    /// Whether the other mark is known to separate thousands, so that `1,234` is not in doubt.
    pub grouped: bool,
}

impl Notation {
    /// The notation when the user names the decimal mark.
    pub fn named(decimal_comma: bool) -> Self {
        Self { decimal_comma, grouped: true }
    }

    /// The number in `text` as any program reads it: no padding or thousands separators, an ASCII
    /// sign, a decimal point. `None` if its marks do not fit this notation.
    pub fn plain(self, text: &[u8]) -> Option<String> {
        let text = str::from_utf8(text).ok()?.trim().replace('\u{2212}', "-");
        let (mark, other) = if self.decimal_comma { (',', '.') } else { ('.', ',') };
        let (whole, fraction) =
            text.split_once(mark).map_or((&*text, None), |(whole, fraction)| (whole, Some(fraction)));
        let groups: Vec<&str> = whole.split(|letter| letter == other || GROUP_SPACES.contains(&letter)).collect();
        if let [first, rest @ ..] = &groups[..]
            && !rest.is_empty()
        {
            let first = first.trim_start_matches(['-', '+']);
            let is_digits = |group: &str| group.bytes().all(|byte| byte.is_ascii_digit());
            let is_regular = (1..=3).contains(&first.len())
                && !first.starts_with('0')
                && is_digits(first)
                && rest.iter().all(|group| group.len() == 3 && is_digits(group));
            let is_clear = self.grouped || fraction.is_some() || rest.len() > 1 || !whole.contains(other);
            if !(is_regular && is_clear) {
                return None;
            }
        }
        Some(groups.concat() + &fraction.map_or(String::new(), |fraction| format!(".{fraction}")))
    }

    /// The slow way to read a number, for what [`parse_number`] does not take.
    pub fn parse_leniently(self, text: &[u8]) -> Option<f64> {
        if text.first().is_some_and(u8::is_ascii_alphabetic) {
            return parse_number(text, false);
        }
        parse_number(self.plain(text)?.as_bytes(), false)
    }
}

#[inline]
pub(crate) fn parse_number(text: &[u8], decimal_comma: bool) -> Option<f64> {
    if decimal_comma { parse_with_comma(text) } else { fast_float2::parse(text).ok() }
}

fn parse_with_comma(text: &[u8]) -> Option<f64> {
    let mut buffer = [0; 64];
    let swapped = buffer.get_mut(..text.len())?;
    for (to, &byte) in swapped.iter_mut().zip(text) {
        *to = match byte {
            b',' => b'.',
            b'.' => return None,
            byte => byte,
        };
    }
    fast_float2::parse(swapped).ok()
}

/// Whether a word is a measurement in a form that is not read, such as `<0.1` or `5%`,
/// or a failed one, such as `#DIV/0!`.
pub(crate) fn resembles_number(word: &[u8]) -> bool {
    static PATTERN: LazyLock<Regex> = LazyLock::new(|| {
        let bare = r"[<>~(≤≥$€£']?\s?[-+−–]?(\d+|\d{1,3}([.,'\s]\d{3})+)([.,]\d+)?([eE][-+]?\d+)?\s?[%)*€-]?";
        Regex::new(&format!(r"^({bare}|#[A-Z/0]+[!?]|-?\d+[.,]\d+\s?[a-zA-Zµ/]{{1,6}})$").replace(r"\d", "[0-9０-９]"))
            .expect("a valid pattern")
    });
    !word.first().is_some_and(u8::is_ascii_alphabetic) && PATTERN.is_match(word)
}

/// Writes estimates with a number of significant digits.
#[derive(Debug, Clone, Copy)]
pub(crate) struct NumberStyle {
    pub digits: usize,
    pub decimal_comma: bool,
}

impl NumberStyle {
    pub const FEWEST_DIGITS: usize = 7;
    pub const EXACT: Self = Self { digits: 17, decimal_comma: false };

    pub fn write(self, value: f64, out: &mut Vec<u8>) {
        let mut buffer = zmij::Buffer::new();
        let text = buffer.format(self.round(value));
        let text = text.strip_suffix(".0").unwrap_or(text);
        out.extend(text.bytes().map(|byte| if self.decimal_comma && byte == b'.' { b',' } else { byte }));
    }

    fn round(self, value: f64) -> f64 {
        if self.digits > 15 || !value.is_normal() {
            return value;
        }
        let decimals = self.digits as i32 - 1 - value.abs().log10().floor() as i32;
        // Powers of ten up to the 22nd are exact, so the result is the double nearest a short decimal.
        match decimals {
            0..=22 => (value * 10f64.powi(decimals)).round() / 10f64.powi(decimals),
            -22..0 => (value / 10f64.powi(-decimals)).round() * 10f64.powi(-decimals),
            _ => format!("{value:.*e}", self.digits - 1).parse().ok().filter(|x: &f64| x.is_finite()).unwrap_or(value),
        }
    }
}

/// How many significant digits a number's text has.
pub(crate) fn significant_digits(text: &str) -> usize {
    let mantissa = text.bytes().take_while(|byte| !byte.eq_ignore_ascii_case(&b'e'));
    mantissa.filter(u8::is_ascii_digit).skip_while(|&digit| digit == b'0').count()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn written(value: f64, digits: usize) -> String {
        let mut out = Vec::new();
        NumberStyle { digits, decimal_comma: false }.write(value, &mut out);
        String::from_utf8(out).unwrap()
    }

    #[test]
    fn estimates_keep_significant_digits_at_any_magnitude() {
        assert_eq!(written(2.0 / 3.0, 7), "0.6666667");
        assert_eq!(written(-2e-30 / 3.0, 7), "-6.666667e-31");
        assert_eq!(written(2e10 / 3.0, 7), "6666667000");
        assert_eq!(written(2.0, 7), "2");
        assert_eq!(written(f64::MAX, 10).parse(), Ok(f64::MAX));
    }

    #[test]
    fn thousands_separators_are_read_only_where_they_are_beyond_doubt() {
        let read =
            |text: &str, decimal_comma, grouped| Notation { decimal_comma, grouped }.parse_leniently(text.as_bytes());
        assert_eq!(read("-1,234.5", false, false), Some(-1234.5));
        assert_eq!(read("1.234.567", true, false), Some(1_234_567.0));
        assert_eq!(read("1\u{a0}234,5", true, false), Some(1234.5));
        assert_eq!([read("1,234", false, false), read("1,234", false, true)], [None, Some(1234.0)]);
        assert_eq!([read("0,234", false, true), read("12,34", false, true), read("1.5", true, true)], [None; 3]);
    }

    #[test]
    fn measurements_in_other_forms_differ_from_ids() {
        for word in ["1,234.5", "<0.1", "5%", "(1.5)", "1.5-", "1 234,5", "12.5 mg", "$3.20"] {
            assert!(resembles_number(word.as_bytes()), "{word}");
        }
        for word in ["1-Mar", "1007_s_at", "1p36.3", "3;1", "24 h", "TP53", "1.1.1.1"] {
            assert!(!resembles_number(word.as_bytes()), "{word}");
        }
    }
}
