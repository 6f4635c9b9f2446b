//! What the name of a column or row says of it.
//!
//! They are compared in lower case and without punctuation, so `Gene_ID` and `gene.id` are one.

const IDS: &str = "id ids idref name names gene genes geneid genename genenames genesymbol symbol probe probeid \
    probeset probesetid targetid ilmnid cpg feature featureid protein proteins proteinid proteinids proteingroup \
    peptide accession uniprot ensembl ensemblid ensemblgeneid transcript transcriptid entrez entrezid entrezgene \
    entrezgeneid ncbigeneid metabolite compound compoundid orf yorf uid uniqid uniqueid identifier row rowid \
    rownames index idx unnamed0 indexlevel0 sample samples sampleid samplename subject subjectid patient patientid \
    mz rowmz";

const OF_FEATURES: &str = "description desc firstproteindescription proteinnames annotation comment comments note notes remarks chromosome \
    chromosomename chr chrom seqname seqnames start end stop chromstart chromend startposition endposition genestart \
    geneend genestartbp geneendbp txstart txend position pos mapinfo coordinate strand length width genelength \
    transcriptlength effectivelength proteinlength sequencelength gccontent taxid taxonid hgncid genomebuild gweight \
    gorder mass molweight molweightkda mw mwkda charge rt rtmin retentiontime retentiontimemin rowretentiontime \
    mzmed mzmin mzmax rtmed rtmax npeaks pubchem pubchemid pvalue pval qvalue padj adjpval fdr logfc log2fc \
    log2foldchange peptides uniquepeptides razoruniquepeptides numberofproteins coverage sequencecoverage \
    nsequences nproteotypicsequences nallsequences proteotypic precursorcharge numberpsm maxpepprob \
    referenceintensity";

const OF_SAMPLES: &str = "class group label batch condition treatment replicate age sex gender bmi time timepoint \
    dose order runorder injection injectionorder plate sampletype qc plateid samplevolume";

/// Words for a measured quantity. Two columns that differ only in them are two quantities of one sample.
const QUANTITIES: &str = "intensity intensities area areas height abundance abundances signal beta lfq ibaq maxlfq tpm fpkm rpkm cpm \
    count counts ratio normalized normalised norm scaled log2 log10 npx concentration conc quantity spectral raw corrected adjusted \
    imputed amount response volume reads rpm";

/// Words for a figure that sums samples up, and for any other figure that accompanies a measurement.
const SUMMARIES: &str = "mean average avg median sum total max min basemean aveexpr";
const STATISTICS: &str = "sd stdev std stderr se sem cv rsd variance pval pvalue qval qvalue padj adjpval fdr pep score logfc log2fc \
    log2foldchange fc fold probability prob psms peptides coverage error ppm fwhm snr nbeads";
const COORDINATES: &str = "rt mz retention mass ccs charge";

/// The labels of rows under the data that sum it up, and of those that describe features in columns.
const TOTALS: &str = "total grandtotal sum mean average median stdev standarddeviation";
const FEATURE_FOOTERS: &str = "lod maxlod platelod lloq uloq loq missingdatafreq normalization";

/// What a name says of its column's kind.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Hint {
    None,
    /// An annotation's name, which a sample may have too, such as `End` or `RT`.
    Annotation,
    Summary,
    Statistic,
}

/// A name in lower case, with one space for any punctuation, so that R's `LFQ.intensity.A` is `LFQ intensity A`.
pub(crate) fn plain(name: &str) -> String {
    let lower = name.to_lowercase();
    Vec::from_iter(lower.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty())).join(" ")
}

fn words_among<'a>(list: &'a str, plain: &'a str) -> impl Iterator<Item = &'a str> {
    list.split_ascii_whitespace().filter(|known| plain.split(' ').any(|word| word == *known))
}

/// The words of a [`plain`] name that may tell its quantity, and the others.
pub(crate) fn quantity_and_sample(plain: &str) -> (String, String) {
    let quantity: Vec<&str> = words_among(QUANTITIES, plain).collect();
    let sample: Vec<&str> = plain.split(' ').filter(|word| !quantity.contains(word)).collect();
    (quantity.join(" "), sample.join(" "))
}

pub(crate) fn hint(name: &str) -> Hint {
    let plain = plain(name).replace("p val", "pval").replace("q val", "qval").replace("m z", "mz");
    let has = |list| words_among(list, &plain).next().is_some();
    // In `10 min`, it is a time.
    let is_time = plain.contains("min") && plain.contains(|letter: char| letter.is_ascii_digit());
    if has(STATISTICS) || key(name).contains("detectionp") {
        Hint::Statistic
    } else if has(COORDINATES) || is_annotation(name, false) {
        Hint::Annotation
    } else if has(SUMMARIES) && !is_time {
        Hint::Summary
    } else {
        Hint::None
    }
}

/// A [`plain`] name with `#` for each number, and for a lone letter. Names of one stem are one quantity.
pub(crate) fn stem(plain: &str) -> String {
    if plain.chars().count() <= 1 {
        "#".to_owned()
    } else {
        runs(plain, |letter| if letter.is_numeric() { '#' } else { letter }, &['#'])
    }
}

/// A name with `a` for each word and `#` for each number.
pub(crate) fn pattern(name: &str) -> String {
    runs(
        name,
        |letter| {
            if letter.is_numeric() {
                '#'
            } else if letter.is_alphabetic() {
                'a'
            } else {
                letter
            }
        },
        &['#', 'a'],
    )
}

fn runs(name: &str, class: fn(char) -> char, merged: &[char]) -> String {
    let mut classes: Vec<char> = name.chars().map(class).collect();
    classes.dedup_by(|a, b| a == b && merged.contains(a));
    classes.into_iter().collect()
}

/// Whether a row with this label, under the data, is no feature or sample.
pub fn is_footer(label: &str, samples_in_rows: bool) -> bool {
    // No footer has a digit, and most ids have one.
    !label.contains(|letter: char| letter.is_ascii_digit())
        && (is_in(TOTALS, label) || (samples_in_rows && is_in(FEATURE_FOOTERS, label)))
}

fn key(name: &str) -> String {
    name.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

fn is_in(list: &str, name: &str) -> bool {
    // Most sample names end in a digit, and no listed name ends in one but 0.
    !name.ends_with(|last| ('1'..='9').contains(&last)) && {
        let key = key(name);
        list.split_ascii_whitespace().any(|known| known == key)
    }
}

/// Whether a column with this name holds the rows' ids.
pub fn is_id(name: &str) -> bool {
    is_in(IDS, name)
}

/// Whether a column with this name describes the rows, even if it holds numbers.
pub fn is_annotation(name: &str, samples_in_rows: bool) -> bool {
    // Illumina's reports put a detection p-value beside each sample.
    is_id(name)
        || key(name).contains("detectionp")
        || is_in(if samples_in_rows { OF_SAMPLES } else { OF_FEATURES }, name)
}

/// Whether a row with this name, right under the header, describes the samples.
pub fn describes_samples(name: &str) -> bool {
    is_in("class group label batch condition replicate", name)
}
