//! The wide tables of known programs.

use genefill_io::OutputFormat::Same;
use genefill_io::Side;

use crate::{GAP, matrix, read, text, vendor_fixture};

/// The format, the lines down to the data with `|` between fields, and a data row whose samples are `@`.
const TABLES: [(&str, &str, &str); 21] = [
    ("MaxQuant", "Protein IDs|Score|Intensity|Intensity WT_1|Intensity KO_1|iBAQ peptides", "P#|3.5|900|@|@|4"),
    ("MaxQuant", "Protein.IDs|Intensity.A|Intensity.B|LFQ.intensity.A|LFQ.intensity.B", "P#|70.5|80.5|@|@"),
    ("MaxQuant", "Protein IDs|iBAQ peptides|iBAQ|iBAQ A|iBAQ B", "P#|4|900|@|@"),
    (
        "MaxQuant",
        "Protein IDs|Reporter intensity corrected 1|Reporter intensity corrected 1 p1|Reporter intensity corrected 1 p2",
        "P#|900|@|@",
    ),
    (
        "MaxQuant",
        "Protein IDs|Ratio H/L normalized|Ratio H/L A|Ratio H/L normalized A|Ratio H/L normalized B|Intensity L A",
        "P#|1.5|1.2|@|@|900",
    ),
    ("Perseus", "A|B|Score|Protein IDs\n#!{Type}E|E|N|T", "@|@|3.5|P#"),
    (
        "mzTab",
        "MTD|mzTab-version|1.0.0\nPRH|accession|protein_coverage|protein_abundance_assay[1]|protein_abundance_assay[2]",
        "PRT|P#|0.3|@|@",
    ),
    (
        "Proteome Discoverer",
        "Accession|Abundance: F1: S|Abundances (Normalized): F1: S|Abundances (Normalized): F2: S",
        "P#|70.5|@|@",
    ),
    ("FragPipe", "Protein|Protein Probability|Combined Total Intensity|a Intensity|b Intensity", "P#|0.99|900|@|@"),
    ("FragPipe", "Index|NumberPSM|MaxPepProb|ReferenceIntensity|a|b", "P#|4|0.99|21.5|@|@"),
    ("Spectronaut", "PG.ProteinGroups|PG.Qvalue|[1] a.raw.PG.Quantity|[2] b.raw.PG.Quantity", "P#|0.001|@|@"),
    ("DIA-NN", "Protein.Group|Genes|N.Sequences|a.raw|b.raw", "P#|G#|4|@|@"),
    ("DIA-NN sites", "Protein|Protein.Names|Residue|Site|Sequence|a.raw|b.raw", "P#|N#|S|14|AASK|@|@"),
    ("MZmine", "id|mz|area|datafile:a:rt|datafile:a:area|datafile:b:rt|datafile:b:area", "#|90.5|900|1.5|@|1.6|@"),
    (
        "MS-DIAL",
        "|||Class|wt|wt|wt\n|||Batch ID|1|1|Average\nAlignment ID|Average Rt(min)|Average Mz|MS/MS spectrum|a|b|wt",
        "#|1.5|90.5|null|@|@|900",
    ),
    (
        "Progenesis",
        "|||Normalised abundance||Raw abundance|\nCompound|m/z|Retention time (min)|a|b|a|b",
        "C#|90.5|1.5|@|@|70.5|80.5",
    ),
    ("Metabolon", "BIOCHEMICAL|COMP_ID|PLATFORM|RI|MASS|a|b", "M#|4#|LC|1200.5|90.5|@|@"),
    ("GenomeStudio", "TargetID|a.AVG_Beta|a.Intensity|b.AVG_Beta|b.Intensity", "cg#|@|900|@|800"),
    ("GenomeStudio", "PROBE_ID|a.AVG_Signal|a.Detection Pval|b.AVG_Signal|b.Detection Pval", "I#|@|0.01|@|0.02"),
    ("Metabolomics Workbench", "MS_METABOLITE_DATA_START\nSamples|a|b\nFactors|Diet:x|Diet:y", "M#|@|@"),
    ("TSV", "Target|a|b", "G#|@|@"),
];

const VALUES: [[&str; 2]; 3] = [["10.5", "20.5"], ["NaN", "40.5"], ["50.5", "60.5"]];

#[test]
fn each_vendor_has_its_samples_and_only_their_gaps_change() {
    for (vendor, header, row) in TABLES {
        let line = |(index, values): (usize, &[&str; 2])| {
            let row = row.replace('#', &(index + 1).to_string());
            values.iter().fold(row, |row, value| row.replacen('@', value, 1)) + "\n"
        };
        let file = format!("{header}\n{}", String::from_iter(VALUES.iter().enumerate().map(line))).replace('|', "\t");
        let table = read(file.as_str());
        assert_eq!(table.description().format.to_string(), vendor, "{header}");
        assert_eq!(table.matrix(), &matrix(&[[10.5, 20.5], [GAP, 40.5], [50.5, 60.5]]), "{header}");
        assert_eq!(text(&table.fill(&[30.5]).unwrap(), Same), file.replace("NaN", "30.5"), "{header}");
    }
}

#[test]
fn three_programs_give_one_matrix() {
    let [first, others @ ..] =
        ["proteome-discoverer.txt", "mzmine.csv", "diann-report.tsv"].map(vendor_fixture).map(read);
    assert_eq!((first.matrix().features(), first.matrix().samples(), first.matrix().gaps().len()), (12, 4, 3));
    others.iter().for_each(|other| assert_eq!(other.matrix(), first.matrix()));
}

#[test]
fn zeros_among_centred_values_are_measured() {
    let table = read("Protein IDs\tLFQ intensity A\tLFQ intensity B\nP1\t0\t-1.5\nP2\tNaN\t0.5\n");
    assert_eq!(table.matrix(), &matrix(&[[0.0, -1.5], [GAP, 0.5]]));
}

#[test]
fn each_multiplicity_of_a_site_is_a_feature() {
    let header = "Leading proteins\tIntensity A\tIntensity A___1\tIntensity A___2\tIntensity B___1\tIntensity B___2\n";
    let table = read(format!("{header}P1\t30\t10\t20\t0\t40\nP2\t50\t50\t0\t60\t0\n"));
    assert_eq!(table.feature_ids(), ["P1___1", "P1___2", "P2___1", "P2___2"]);
    assert_eq!(table.matrix(), &matrix(&[[10.0, GAP], [20.0, 40.0], [50.0, 60.0], [GAP, GAP]]));
    let filled = text(&table.fill(&[11.0, GAP, GAP]).unwrap(), Same);
    assert_eq!(filled, format!("{header}P1\t30\t10\t20\t11\t40\nP2\t50\t50\t0\t60\t0\n"));
}

#[test]
fn rows_that_describe_the_features_are_no_samples() {
    let olink = "Assay,IL6,TNF,Plate ID\nOlinkID,OID001,OID002,\ns1,1.5,,p1\ns2,0,3.5,p1\n,,,\nLOD,0.5,0.7,\nMissing Data freq.,0%,50%,\n";
    let table = read(olink);
    assert_eq!(table.sample_names(), ["s1", "s2"]);
    assert_eq!(table.matrix(), &matrix(&[[1.5, 0.0], [GAP, 3.5]]));
    assert_eq!(text(&table.fill(&[2.5]).unwrap(), Same), olink.replace("1.5,,", "1.5,2.5,"));

    let table =
        read("Sample Identification,Measurement Time,Ala,Gly\n,LOD,0.5,0.7\ns1,9:00,1.5,< LOD\ns2,9:10,2.5,3.5\n");
    assert_eq!(table.matrix(), &matrix(&[[1.5, 2.5], [GAP, 3.5]]));
    assert_eq!(table.description().limit(), Some(Side::LowForFeature));
}

#[test]
fn undetermined_cycles_lie_over_a_limit() {
    let table = read("Target,a,b\nG1,21.5,Undetermined\nG2,30.5,31.5\n");
    assert_eq!(table.matrix(), &matrix(&[[21.5, GAP], [30.5, 31.5]]));
    assert_eq!(table.description().limit(), Some(Side::High));
}
