//! Samples that are not independent, such as repeated injections of one animal.

use std::collections::{BTreeMap, HashMap};

use genefill_core::SampleSheet;

/// Headers of a column of subjects, without punctuation. `bioreplicate` is MSstats's, and
/// `sourcename`, `individual` and `biologicalreplicate` are SDRF's.
const SUBJECT_HEADERS: &str = "subject patient animal donor individual participant person mouse rat volunteer \
    bioreplicate biologicalreplicate biorep sourcename";

/// Endings that such a header may have, as in `patient_id`.
const ID_SUFFIXES: [&str; 7] = ["", "s", "id", "no", "nr", "number", "code"];

/// The samples clustered by a column of the sheet.
#[derive(Debug, Clone)]
pub(crate) struct Clustering {
    pub(crate) column: String,
    /// The samples that share both a level and a group.
    pub(crate) units: Vec<Vec<usize>>,
    /// For each group, the lowest group index to which shared levels connect it.
    components: Vec<usize>,
}

impl Clustering {
    /// From each sample's level and group.
    pub(crate) fn new(column: &str, codes: &[usize], groups: &[usize]) -> Self {
        let mut units: BTreeMap<(usize, usize), Vec<usize>> = BTreeMap::new();
        let mut components: Vec<usize> = (0..=groups.iter().copied().max().unwrap_or(0)).collect();
        let mut first_groups = HashMap::new();
        for (sample, (&code, &group)) in codes.iter().zip(groups).enumerate() {
            units.entry((group, code)).or_default().push(sample);
            let (own, linked) = (components[group], components[*first_groups.entry(code).or_insert(group)]);
            components
                .iter_mut()
                .filter(|component| **component == own.max(linked))
                .for_each(|component| *component = own.min(linked));
        }
        Self { column: column.to_owned(), units: units.into_values().collect(), components }
    }

    /// Whether no chain of shared levels connects `group` to the baseline.
    pub(crate) fn separates(&self, group: usize) -> bool {
        self.components[group] != 0
    }

    /// Whether some level has samples in two groups.
    pub(crate) fn spans_groups(&self) -> bool {
        self.components.iter().enumerate().any(|(group, &component)| component != group)
    }
}

/// The sheet's columns of subjects other than `by`, from the fewest units to the most. A sample
/// without a subject is one of its own.
pub(crate) fn find_subject_columns(sheet: &SampleSheet, by: &str, groups: &[usize]) -> Vec<Clustering> {
    let is_subject = |name: &&str| {
        let header =
            name.to_lowercase().replace("characteristics[", "").replace(|letter: char| !letter.is_alphabetic(), "");
        let has_stem = |stem: &str| header.strip_prefix(stem).is_some_and(|suffix| ID_SUFFIXES.contains(&suffix));
        SUBJECT_HEADERS.split_ascii_whitespace().any(has_stem) && sheet.find_column(name) != sheet.find_column(by)
    };
    let cluster = |name: &str| Some(Clustering::new(name, &sheet.factor(name)?.into_indices(), groups));
    let mut clusterings: Vec<Clustering> = sheet.column_names().filter(is_subject).filter_map(cluster).collect();
    clusterings.sort_by_key(|clustering| clustering.units.len());
    clusterings
}
