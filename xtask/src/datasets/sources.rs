//! Where the thesis's data sets are published, and how each becomes a table.

use std::path::Path;
use std::process::Command;

use anyhow::{Context as _, Result, bail, ensure};
use genefill_core::Matrix;
use matfile::{MatFile, NumericData};

/// More than the measurements have.
const DECIMALS: usize = 8;

pub enum Format {
    /// A MATLAB file whose array `GeneData` starts with this many rows that are not data.
    Matlab { extra_rows: usize },
    /// An R data file, and the expression that gives the matrix once it is loaded.
    R { matrix: &'static str },
}

/// A file at a fixed commit of a public GitHub repository.
pub struct Source {
    pub name: &'static str,
    pub study: &'static str,
    /// The owner, repository, commit and path.
    pub address: &'static str,
    pub sha256: &'static str,
    pub format: Format,
}

pub const SOURCES: [Source; 4] = [
    Source {
        name: "listeria",
        study: "Baldwin et al. 2002",
        address: "fanchi/bi-BPCA/34ff94a44ea29033d499dffc0446a15bb42a8282/datasets/Infection.mat",
        sha256: "3b736aca2fc6c2b9e9960fdd95a9d1fd6b2be81fdcd3a0861a82e269b945b6c7",
        format: Format::Matlab { extra_rows: 1 },
    },
    Source {
        name: "calcineurin",
        study: "Yoshimoto et al. 2002",
        address: "fanchi/bi-BPCA/34ff94a44ea29033d499dffc0446a15bb42a8282/datasets/Yoshi.mat",
        sha256: "495fef9f848a0aec62dd8f7f0dbcd688f04362fd0b4a4306a3581f5c214ee2a0",
        format: Format::Matlab { extra_rows: 0 },
    },
    Source {
        name: "gasch",
        study: "Gasch et al. 2000",
        address: "bioc/gaschYHS/06aa4e87d1a9ea8964636ea8657ac876182a9ed2/data/gaschYHS.rda",
        sha256: "f61cf42ed7a11f989bc82724571275305ae345076eba8ede393a50be193098f9",
        // Reading the slot as an attribute needs no Bioconductor.
        format: Format::R { matrix: "attr(gaschYHS, 'assayData')$exprs" },
    },
    Source {
        name: "hedenfalk",
        study: "Hedenfalk et al. 2001",
        address: "RostyslavMaiboroda/mixvconc/cfd955ca0f3e3e68770f3cdde81e860aea0cb5ed/data/hedenf.rda",
        sha256: "310fa0ba84844c60747d4f5f3bbe5a41724589dd50dd6b182e19a3d0d7ef1deb",
        format: Format::R { matrix: "log2(as.matrix(hedenf, rownames.force = FALSE))" },
    },
];

impl Format {
    /// Writes the matrix in `original` as a tab-separated `table`.
    pub fn convert(&self, original: &Path, table: &Path) -> Result<()> {
        match *self {
            Self::Matlab { extra_rows } => crate::tsv::write(table, &read_matlab(original, extra_rows)?, DECIMALS),
            Self::R { matrix } => {
                let script = format!(
                    "paths <- commandArgs(TRUE); load(paths[1]); x <- {matrix}; \
                     id <- if (is.null(rownames(x))) paste0('g', seq_len(nrow(x))) else rownames(x); \
                     write.table(cbind(id, x), paths[2], sep = intToUtf8(9), quote = FALSE, row.names = FALSE)"
                );
                let status =
                    Command::new("Rscript").args(["--vanilla", "-e", &script]).args([original, table]).status();
                ensure!(status.context("cannot run Rscript; install R")?.success(), "Rscript failed");
                Ok(())
            }
        }
    }
}

fn read_matlab(path: &Path, extra_rows: usize) -> Result<Matrix> {
    let file = MatFile::parse(std::fs::File::open(path)?)?;
    let array = file.find_by_name("GeneData").context("it has no array GeneData")?;
    let (NumericData::Double { real, .. }, &[rows, columns]) = (array.data(), &array.size()[..]) else {
        bail!("GeneData is not a matrix of doubles");
    };
    // MATLAB stores column by column.
    Ok(Matrix::new(columns, rows, real.clone())?.transposed().select_rows(&Vec::from_iter(extra_rows..rows)))
}
