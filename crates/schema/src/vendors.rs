//! The programs whose wide tables are known, as one table.
//!
//! Patterns match whole names in lower case, with one space for any punctuation. MaxQuant's `___2`
//! reads `multiplicity 2`. A column's marks are its cells in the rows above and under the header,
//! each between bars; a heading above carries on over the blanks to its right.

use genefill_core::InputScale;

use crate::Zeros;

/// A program that writes tables.
#[derive(Debug, PartialEq, Eq)]
pub struct Vendor {
    /// Its name as an option's value.
    pub key: &'static str,
    /// Its name for people.
    pub name: &'static str,
    /// Each must match some column's name or marks.
    pub(crate) signature: &'static [&'static str],
    /// The columns that may hold ids, best first.
    pub(crate) ids: &'static [&'static str],
    /// The columns that may be the samples, best first.
    pub(crate) picks: &'static [Pick],
    /// The scale of its quantities, if all have the same.
    pub(crate) scale: Option<InputScale>,
    /// Whether the samples are the rows, and those without an id describe the features.
    pub samples_in_rows: bool,
    /// The first cell of a header, and that of its rows, where one file holds several tables.
    pub row_tags: &'static [(&'static str, &'static str)],
    /// What the first cell of the line after the table ends with, if other tables follow.
    pub end: Option<&'static str>,
}

/// One block of columns.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Pick {
    pub(crate) rule: Rule,
    /// Names or marks that put a column outside it.
    pub(crate) unless: &'static str,
    /// `None` if the program does not settle it.
    pub(crate) zeros: Option<Zeros>,
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Rule {
    /// The columns with such names or marks.
    Named(&'static str),
    /// The columns of numbers after the last such one. Users name those themselves.
    After(&'static str),
}

const fn named(pattern: &'static str) -> Pick {
    Pick { rule: Rule::Named(pattern), unless: "", zeros: Some(Zeros::Gap) }
}

const fn after(pattern: &'static str) -> Pick {
    Pick { rule: Rule::After(pattern), ..named("") }
}

impl Pick {
    const fn unless(self, unless: &'static str) -> Self {
        Self { unless, ..self }
    }

    const fn zeros(self, zeros: Option<Zeros>) -> Self {
        Self { zeros, ..self }
    }
}

const MEASURED: Option<Zeros> = Some(Zeros::Value);

const PLAIN: Vendor = Vendor {
    key: "",
    name: "",
    signature: &[],
    ids: &[],
    picks: &[],
    scale: None,
    samples_in_rows: false,
    row_tags: &[],
    end: None,
};

/// The first that fits a table wrote it.
pub static VENDORS: [Vendor; 16] = [
    Vendor {
        key: "perseus",
        name: "Perseus",
        signature: &[r"\|type [entcm]\|.*"],
        ids: &["protein ids|majority protein ids|sequence|unique identifier"],
        picks: &[named(r"\|(type )?e\|.*").zeros(None)],
        ..PLAIN
    },
    Vendor {
        key: "mztab",
        name: "mzTab",
        signature: &["prh|peh|smh"],
        ids: &["sml id|identifier", "sequence", "accession"],
        picks: &[
            named(r"(protein |peptide |smallmolecule )?abundance assay \d+").zeros(None),
            named(r"(protein |peptide |smallmolecule )?abundance study variable \d+").zeros(None),
        ],
        row_tags: &[("PRH", "PRT"), ("PEH", "PEP"), ("SMH", "SML")],
        ..PLAIN
    },
    Vendor {
        key: "maxquant",
        name: "MaxQuant",
        scale: Some(InputScale::Linear),
        signature: &["majority protein ids|protein ids|leading razor protein|leading proteins|lfq intensity .+"],
        ids: &["unique identifier"],
        // Where there are experiments, the columns without one are sums over them.
        picks: &[
            named(r"ratio [hm] l normalized .+ multiplicity \d"),
            named("ratio [hm] l normalized .+").unless(".* (multiplicity|by) .*"),
            named("lfq intensity .+"),
            named(r"reporter intensity corrected \d+ .+ multiplicity \d"),
            named(r"reporter intensity corrected \d+ .+"),
            named(r"reporter intensity corrected \d+"),
            named(r"reporter intensity \d+ .+"),
            named(r"reporter intensity \d+"),
            named(r"intensity .+ multiplicity \d"),
            named("intensity .+").unless(r"intensity multiplicity \d"),
            named("ibaq .+").unless("ibaq peptides"),
        ],
        ..PLAIN
    },
    Vendor {
        key: "proteome-discoverer",
        name: "Proteome Discoverer",
        scale: Some(InputScale::Linear),
        signature: &[r"(abundance|abundances) (normalized |scaled )?f\d+ .+"],
        ids: &["annotated sequence", "sequence", "accession"],
        picks: &[named(r"abundances normalized f\d+ .+"), named(r"abundance f\d+ .+"), named(r"abundances scaled f\d+ .+")],
        ..PLAIN
    },
    Vendor {
        key: "fragpipe",
        name: "FragPipe",
        signature: &["protein probability|top peptide probability|entry name|referenceintensity|.+ maxlfq intensity"],
        ids: &["index", "peptide sequence", "protein"],
        picks: &[
            after("referenceintensity").zeros(MEASURED),
            named(".+ maxlfq intensity"),
            named(".+ razor intensity"),
            named(".+ intensity").unless("(.+ )?(total|unique|razor) intensity"),
            after("indistinguishable proteins"),
        ],
        ..PLAIN
    },
    Vendor {
        key: "spectronaut",
        name: "Spectronaut",
        signature: &["(pg|pep|eg|fg) .+"],
        ids: &["eg precursorid", "pep strippedsequence", "pg proteingroups", "pg proteinaccessions"],
        picks: &[
            named(".+ eg totalquantity.*"),
            named(".+ fg (ms2)?quantity"),
            named(".+ pep quantity"),
            named(".+ pg quantity"),
            named(".+ pg ms2quantity"),
            named(".+ pg ms1quantity"),
            named(".+ pg log2quantity").zeros(MEASURED),
        ],
        ..PLAIN
    },
    Vendor {
        key: "diann",
        name: "DIA-NN",
        scale: Some(InputScale::Linear),
        signature: &["first protein description|precursor id|n proteotypic sequences|protein group", "protein (ids|names)|genes|first protein description"],
        ids: &["precursor id", "protein group"],
        picks: &[after("protein (group|ids|names)|genes|first protein description|n (proteotypic )?sequences|precursor (id|charge)|proteotypic")],
        ..PLAIN
    },
    Vendor {
        key: "diann-sites",
        name: "DIA-NN sites",
        scale: Some(InputScale::Linear),
        signature: &["residue", "site", "protein names"],
        ids: &["protein"],
        picks: &[after("site|sequence")],
        ..PLAIN
    },
    Vendor {
        key: "mzmine",
        name: "MZmine",
        scale: Some(InputScale::Linear),
        signature: &["datafile .+|row m z|row retention time"],
        ids: &["id|row id"],
        picks: &[named("datafile .+ area|.+ (peak|feature) area"), named("datafile .+ height|.+ (peak|feature) height")],
        ..PLAIN
    },
    Vendor {
        key: "msdial",
        name: "MS-DIAL",
        scale: Some(InputScale::Linear),
        signature: &["alignment id", "average rt min|average mz"],
        ids: &["alignment id"],
        picks: &[after("ms ms spectrum|ei spectrum").unless(r".*\|(average|stdev)\|.*")],
        ..PLAIN
    },
    Vendor {
        key: "progenesis",
        name: "Progenesis",
        scale: Some(InputScale::Linear),
        signature: &["compound|accession|charge", r"retention time min|.*\|(normali[sz]ed|raw) abundance\|.*"],
        ids: &["compound", "accession"],
        picks: &[
            named(r"\|normali[sz]ed abundance\|.*"),
            after("compound|m z|charge|neutral mass da|retention time min|chromatographic peak width min|identifications|anova p|q value|max fold change|isotope distribution|maximum abundance|minimum cv"),
        ],
        ..PLAIN
    },
    Vendor {
        key: "metabolon",
        name: "Metabolon",
        scale: Some(InputScale::Linear),
        signature: &["comp id", "biochemical( name)?|platform"],
        ids: &["biochemical( name)?|metabolite id"],
        picks: &[after("comp id|platform|(super |sub )?pathway( sortorder)?|chemical id|ri|mass|cas|pubchem|chemspider|kegg|(group )?hmdb( id)?").zeros(None)],
        ..PLAIN
    },
    Vendor {
        key: "biocrates",
        name: "Biocrates",
        scale: Some(InputScale::Linear),
        signature: &["sample identification|sample bar code", "measurement time"],
        ids: &["sample bar code", "sample identification"],
        picks: &[after("measurement time|sample (volume|type|identification|description)|well position|run number|injection number").zeros(MEASURED)],
        samples_in_rows: true,
        ..PLAIN
    },
    Vendor {
        key: "olink",
        name: "Olink",
        scale: Some(InputScale::Log2),
        signature: &["assay", r".*\|olinkid\|.*"],
        ids: &["assay"],
        picks: &[named(r".*\|oid\d+\|.*").zeros(MEASURED)],
        samples_in_rows: true,
        ..PLAIN
    },
    Vendor {
        key: "genomestudio",
        name: "GenomeStudio",
        signature: &[".+ avg (beta|signal)|avg signal .+"],
        ids: &["targetid|ilmnid", "probe ?id"],
        picks: &[named(".+ avg beta").zeros(MEASURED), named(".+ avg signal|avg signal .+").zeros(MEASURED)],
        ..PLAIN
    },
    Vendor {
        key: "workbench",
        name: "Metabolomics Workbench",
        signature: &["samples", r".*\|factors\|.*"],
        ids: &["samples"],
        picks: &[after("samples").zeros(None)],
        end: Some("_DATA_END"),
        ..PLAIN
    },
];
