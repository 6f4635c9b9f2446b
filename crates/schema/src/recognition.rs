//! Finding a table's vendor, and its samples.

use regex::Regex;

use crate::names::{self, plain};
use crate::vendors::{Pick, Rule};
use crate::{VENDORS, Vendor, Zeros};

/// A table's column names, and what the rows around them say of each column.
#[derive(Debug, Clone)]
pub struct Header {
    names: Vec<String>,
    marks: Vec<String>,
}

/// A known table.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Recognised {
    /// Who wrote it.
    pub vendor: &'static Vendor,
    /// The column of the ids, if the vendor has one.
    pub id: Option<usize>,
    /// The columns of the samples. With several parts, the first part's come first.
    pub samples: Vec<usize>,
    /// Whether they all are samples. Otherwise only those that hold numbers are.
    pub certain: bool,
    /// How many features each row holds, such as a site's multiplicities.
    pub parts: usize,
    /// What 0 means, if the vendor settles that.
    pub zeros: Option<Zeros>,
}

/// The places of the `texts` that match `pattern` as a whole.
pub(crate) fn matching(pattern: &str, texts: &[String]) -> Vec<usize> {
    // Compiling takes longer than reading a small table, and every pattern needs one of its words.
    let mut words = pattern.split(|letter: char| !letter.is_ascii_lowercase()).filter(|word| word.len() > 1);
    let Some(compiled) =
        words.any(|word| texts.iter().any(|text| text.contains(word))).then(|| compiled(pattern)).flatten()
    else {
        return Vec::new();
    };
    (0..texts.len()).filter(|&index| compiled.is_match(&texts[index])).collect()
}

fn compiled(pattern: &str) -> Option<Regex> {
    Regex::new(&format!("^(?:{pattern})$")).ok()
}

impl Header {
    /// From the names alone.
    pub fn new(names: &[String]) -> Self {
        Self::between(&[], names, &[])
    }

    /// From the names, and the rows of labels `above` and `under` them.
    pub fn between(above: &[Vec<String>], names: &[String], under: &[Vec<String>]) -> Self {
        let mut marks = vec![String::new(); names.len()];
        for (index, row) in above.iter().chain(under).enumerate() {
            let mut heading = String::new();
            for (column, mark) in marks.iter_mut().enumerate() {
                let cell = row.get(column).map_or(String::new(), |cell| plain(cell));
                if !cell.is_empty() || index >= above.len() {
                    heading = cell;
                }
                if !heading.is_empty() {
                    mark.extend([if mark.is_empty() { "|" } else { "" }, &heading, "|"]);
                }
            }
        }
        Self { names: names.iter().map(|name| plain(&name.replace("___", " multiplicity "))).collect(), marks }
    }

    /// The columns whose names or marks match.
    fn find(&self, pattern: &'static str) -> Vec<usize> {
        let mut columns = matching(pattern, &self.names);
        if pattern.contains(r"\|") {
            columns.extend(matching(pattern, &self.marks));
        }
        columns.sort_unstable();
        columns.dedup();
        columns
    }

    fn pick(&self, pick: &Pick, samples_in_rows: bool) -> Vec<usize> {
        let mut columns = match pick.rule {
            Rule::Named(pattern) => self.find(pattern),
            Rule::After(pattern) => {
                let first = self.find(pattern).last().map_or(self.names.len(), |last| last + 1);
                let is_annotation = |&column: &usize| names::is_annotation(&self.names[column], samples_in_rows);
                (first..self.names.len()).filter(|column| !is_annotation(column)).collect()
            }
        };
        let others = self.find(pick.unless);
        columns.retain(|column| others.binary_search(column).is_err());
        columns
    }

    /// Orders the `columns` by multiplicity, and returns how many there are; 1 unless all samples have all.
    fn fold(&self, columns: &mut [usize]) -> usize {
        let split = |column: usize| self.names[column].rsplit_once(" multiplicity ");
        let mut parts: Vec<_> = columns.iter().map(|&column| split(column).map(|split| split.1)).collect();
        parts.sort_unstable();
        parts.dedup();
        let samples = |part: &Option<&str>| {
            Vec::from_iter(
                columns
                    .iter()
                    .filter_map(|&column| split(column))
                    .filter(|split| Some(split.1) == *part)
                    .map(|split| split.0),
            )
        };
        if parts.len() < 2 || parts.iter().any(|part| part.is_none() || samples(part) != samples(&parts[0])) {
            return 1;
        }
        columns.sort_by_key(|&column| split(column).map(|split| split.1));
        parts.len()
    }
}

impl Vendor {
    /// The table with this header, if some vendor writes such ones; or if the `named` one has samples in it.
    pub fn recognise(header: &Header, named: Option<&'static Self>) -> Option<Recognised> {
        let is_signed = |vendor: &&Self| vendor.signature.iter().all(|pattern| !header.find(pattern).is_empty());
        match named {
            Some(vendor) => vendor.read(header),
            None => VENDORS.iter().filter(is_signed).find_map(|vendor| vendor.read(header)),
        }
    }

    fn read(&'static self, header: &Header) -> Option<Recognised> {
        let (pick, mut samples) = self
            .picks
            .iter()
            .map(|pick| (pick, header.pick(pick, self.samples_in_rows)))
            .find(|found| !found.1.is_empty())?;
        Some(Recognised {
            vendor: self,
            id: self.ids.iter().find_map(|id| header.find(id).first().copied()),
            certain: matches!(pick.rule, Rule::Named(_)),
            parts: header.fold(&mut samples),
            samples,
            zeros: pick.zeros,
        })
    }
}

impl Recognised {
    /// What 0 means beside these first `values` of the samples. With negative ones, the table has been transformed.
    pub fn zeros_among(&self, mut values: impl Iterator<Item = f64>) -> Option<Zeros> {
        if values.any(|value| value < 0.0 && value.is_finite()) { Some(Zeros::Value) } else { self.zeros }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_pattern_compiles() {
        for vendor in &VENDORS {
            let picks = vendor.picks.iter().flat_map(|pick| {
                [
                    pick.unless,
                    match pick.rule {
                        Rule::Named(pattern) | Rule::After(pattern) => pattern,
                    },
                ]
            });
            for pattern in picks.chain(vendor.signature.iter().chain(vendor.ids).copied()) {
                assert!(compiled(pattern).is_some(), "{pattern}");
            }
        }
    }
}
