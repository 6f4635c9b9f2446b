//! The scale that a table declares through its vendor, its column names and its censoring marks.

use genefill_core::InputScale;

use crate::names::plain;
use crate::{Side, Vendor};

/// Words in a column name and the scale that they declare. The first match wins, so that
/// `Log2 Intensity` is logarithmic.
const SCALE_WORDS: [(&str, InputScale); 6] = [
    ("log10", InputScale::Log10),
    ("log2 log2quantity log npx", InputScale::Log2),
    ("ln", InputScale::Ln),
    ("ct cq crt", InputScale::Ct),
    ("beta", InputScale::Proportion),
    (
        "ratio ratios intensity abundance abundances area height quantity concentration conc tpm fpkm rpkm cpm",
        InputScale::Linear,
    ),
];

/// The scale that a table declares, if any. A declaration is a hint: the values can overrule it.
///
/// `value_names` are the names of the sample columns, or of a long table's value column. A word
/// counts only if every name has it. `censoring` is the side of marks such as `Undetermined`.
pub fn find_declared_scale(
    vendor: Option<&Vendor>,
    value_names: &[String],
    censoring: Option<Side>,
) -> Option<InputScale> {
    if censoring == Some(Side::High) {
        return Some(InputScale::Ct);
    }
    let names: Vec<String> = value_names.iter().map(|name| plain(name)).collect();
    let has_word = |name: &String, words: &str| words.split(' ').any(|word| name.split(' ').any(|own| own == word));
    let named =
        SCALE_WORDS.iter().find(|(words, _)| !names.is_empty() && names.iter().all(|name| has_word(name, words)));
    named.map(|entry| entry.1).or_else(|| vendor?.scale)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_declares_a_scale_only_if_every_column_has_it() {
        let find = |names: [&str; 2]| find_declared_scale(None, &names.map(String::from), None);
        assert_eq!(find(["Ratio H/L A", "Ratio H/L B"]), Some(InputScale::Linear));
        assert_eq!(find(["Log10.Intensity.A", "Log10.Intensity.B"]), Some(InputScale::Log10));
        assert_eq!(find(["CT_1", "KO_1"]), None);
    }
}
