//! Long tables, which have a row for each measurement.

use std::collections::HashSet;

use crate::names::plain;
use crate::recognition::matching;
use crate::{Problem, Zeros};

/// One kind of long report. Its patterns are those of [`crate::vendors`].
struct Report {
    name: &'static str,
    /// The columns that name a feature; the first must be there.
    feature: &'static [&'static str],
    /// Likewise for a sample.
    sample: &'static [&'static str],
    /// The columns that may hold the values, best first.
    values: &'static [&'static str],
    /// The columns that describe a feature.
    annotations: &'static str,
    zeros: Zeros,
}

const SPECTRONAUT: Report = Report {
    name: "Spectronaut",
    feature: &[],
    sample: &["r filename"],
    values: &[],
    annotations: "pg (proteingroups|proteinaccessions|genes|proteinnames)",
    zeros: Zeros::Gap,
};

/// The first that fits a table wrote it. A report is read at its finest level, where no pair repeats.
const REPORTS: [Report; 7] = [
    Report {
        name: "DIA-NN",
        feature: &["precursor id", "channel"],
        sample: &["run"],
        values: &["precursor normalised", "precursor quantity"],
        annotations: "protein (group|ids|names)|genes|(modified|stripped) sequence",
        zeros: Zeros::Gap,
    },
    Report {
        feature: &["f frgion", "eg precursorid|eg modifiedsequence", "fg charge", "f charge", "f frglosstype"],
        values: &["f normalizedpeakarea", "f peakarea"],
        ..SPECTRONAUT
    },
    Report {
        feature: &["eg precursorid|eg modified(sequence|peptide)", "fg charge"],
        values: &["eg totalquantity.*", "fg quantity", "fg ms2quantity"],
        ..SPECTRONAUT
    },
    Report { feature: &["pep (strippedsequence|groupingkey)"], values: &["pep quantity"], ..SPECTRONAUT },
    Report {
        feature: &["pg (proteingroups|proteinaccessions)"],
        values: &["pg quantity"],
        annotations: "pg (genes|proteinnames)",
        ..SPECTRONAUT
    },
    Report {
        name: "MSstats",
        feature: &[
            "peptide(modified)?sequence",
            "proteinname",
            "(precursor)?charge",
            "fragmention",
            "productcharge",
            "isotopelabeltype",
        ],
        sample: &["run", "channel"],
        values: &["intensity"],
        annotations: "proteinname",
        zeros: Zeros::Gap,
    },
    Report {
        name: "Olink",
        feature: &["olinkid"],
        sample: &["sample ?id"],
        values: &["npx"],
        annotations: "assay|uniprot|panel",
        zeros: Zeros::Value,
    },
];

/// Names of a column that tells samples apart in a long table.
const SAMPLE_NAMES: &str =
    "(.* )?(sample|run|file|replicate|subject|patient|well|variable|channel|array|injection)s? ?(id|name)?";

/// How to make a matrix of a long table.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Long {
    /// Who wrote it, if that is known.
    pub vendor: Option<&'static str>,
    /// The columns that together name a feature.
    pub feature: Vec<usize>,
    /// Those that name a sample.
    pub sample: Vec<usize>,
    /// The column of the values.
    pub value: usize,
    /// The columns that describe a feature.
    pub annotations: Vec<usize>,
    /// What 0 means, if the vendor settles that.
    pub zeros: Option<Zeros>,
}

impl Long {
    /// The known report with these column names.
    pub fn recognise(names: &[String]) -> Option<Self> {
        let names: Vec<String> = names.iter().map(|name| plain(name)).collect();
        let first = |pattern: &&str| matching(pattern, &names).first().copied();
        let key = |patterns: &[&str]| first(&patterns[0]).map(|_| Vec::from_iter(patterns.iter().filter_map(first)));
        REPORTS.iter().find_map(|report| {
            let sample = key(report.sample)?;
            let mut feature = key(report.feature)?;
            feature.sort_unstable();
            let value = report.values.iter().find_map(first)?;
            Some(Self {
                vendor: Some(report.name),
                feature,
                sample,
                value,
                annotations: matching(report.annotations, &names),
                zeros: Some(report.zeros),
            })
        })
    }

    /// From the user's names of the feature's, the sample's and the value's column. The first two may
    /// join several with `+`.
    pub fn named(wanted: &[String], names: &[String]) -> Result<Self, Problem> {
        let [feature, sample, value] = wanted else {
            return Err(Problem::Setting("long: name three columns, for the feature, the sample and the value".into()));
        };
        let find = |name: &str| {
            names
                .iter()
                .position(|known| known == name.trim())
                .ok_or_else(|| Problem::Setting(format!("long: the table has no column `{name}`")))
        };
        let key = |name: &str| find(name).map(|column| vec![column]).or_else(|_| name.split('+').map(find).collect());
        let value = find(value)?;
        let known = Self::recognise(names);
        let zeros = known.as_ref().filter(|known| known.value == value).and_then(|known| known.zeros);
        Ok(Self { vendor: None, feature: key(feature)?, sample: key(sample)?, value, annotations: Vec::new(), zeros })
    }

    /// The id or name that these cells make together.
    pub fn key<'a>(cells: impl Iterator<Item = &'a str> + Clone) -> String {
        let is_alone = cells.clone().nth(1).is_none();
        Vec::from_iter(cells.filter(|cell| is_alone || !["", "NA"].contains(cell))).join("_")
    }
}

/// Whether a table with these first cells in its text columns seems to have a row for each
/// measurement: its ids repeat, or a column that is named for samples does.
pub fn looks_long(ids: &[&str], texts: &[(&str, Vec<&str>)]) -> bool {
    let repeats = |cells: &[&str]| cells.len() >= 4 && 2 * HashSet::<&&str>::from_iter(cells).len() <= cells.len();
    let names: Vec<String> = texts.iter().map(|column| plain(column.0)).collect();
    repeats(ids) || matching(SAMPLE_NAMES, &names).into_iter().any(|column| repeats(&texts[column].1))
}
