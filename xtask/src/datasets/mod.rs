//! `cargo xtask datasets`: downloads the thesis's four data sets, checks them and converts them.

mod sources;

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context as _, Result, ensure};
use sha2::{Digest, Sha256};
use sources::{SOURCES, Source};

#[derive(clap::Args)]
pub struct Args {
    /// Where to write the four tables [default: target/datasets]
    #[arg(value_name = "DIR")]
    folder: Option<PathBuf>,
    /// The server, which has each file under OWNER/REPOSITORY/COMMIT/PATH
    #[arg(long, value_name = "URL", default_value = "https://raw.githubusercontent.com")]
    base_url: String,
}

pub fn run(args: Args) -> Result<()> {
    let folder = args.folder.unwrap_or_else(|| crate::paths::root().join("target/datasets"));
    for source in &SOURCES {
        let table = fetch(source, &args.base_url, &folder).with_context(|| format!("cannot get {}", source.name))?;
        println!("{} ({})", table.display(), source.study);
    }
    println!("Next: cargo xtask experiment --data {}", folder.display());
    Ok(())
}

/// The SHA-256 hash in hexadecimal.
pub fn sha256(bytes: &[u8]) -> String {
    hex::encode(Sha256::digest(bytes))
}

/// Makes the source's table in `folder`. It keeps the original, and downloads that only once.
fn fetch(source: &Source, base_url: &str, folder: &Path) -> Result<PathBuf> {
    let originals = folder.join("originals");
    std::fs::create_dir_all(&originals).with_context(|| format!("cannot create {}", originals.display()))?;
    let original = originals.join(source.address.rsplit('/').next().unwrap_or(source.name));
    // Files get their names only when they are whole.
    let staging = tempfile::tempdir_in(folder)?;
    let staged = staging.path().join(source.name);
    if !std::fs::read(&original).is_ok_and(|bytes| sha256(&bytes) == source.sha256) {
        download(&format!("{}/{}", base_url.trim_end_matches('/'), source.address), source.sha256, &staged)?;
        std::fs::rename(&staged, &original)?;
    }
    source.format.convert(&original, &staged).with_context(|| format!("cannot convert {}", original.display()))?;
    let table = folder.join(format!("{}.tsv", source.name));
    std::fs::rename(&staged, &table)?;
    Ok(table)
}

fn download(url: &str, expected: &str, target: &Path) -> Result<()> {
    let options =
        ["--fail", "--location", "--silent", "--show-error", "--connect-timeout", "30", "--url", url, "--output"];
    let status = Command::new("curl").args(options).arg(target).status().context("cannot run curl; install it")?;
    ensure!(status.success(), "curl could not download {url}");
    let found = sha256(&std::fs::read(target)?);
    ensure!(found == expected, "{url} has the SHA-256 hash {found}, not {expected}; it was not kept");
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::io::{BufRead, BufReader, Write};
    use std::net::TcpListener;

    use super::sources::Format;
    use super::*;

    /// Answers one request on loopback, and returns the server's URL.
    fn serve_once(status: &'static str, body: Vec<u8>) -> String {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}/", listener.local_addr().unwrap());
        std::thread::spawn(move || {
            let mut stream = listener.accept().unwrap().0;
            let request: Vec<String> =
                BufReader::new(&stream).lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
            assert!(request[0].starts_with("GET /owner/repository/commit/tiny.mat "));
            write!(stream, "HTTP/1.0 {status}\r\nContent-Length: {}\r\n\r\n", body.len()).unwrap();
            stream.write_all(&body).unwrap();
        });
        url
    }

    /// A MATLAB 5 file whose `GeneData` has the rows (1, 1), (0.5, NaN) and (-2, 3).
    fn matlab_file() -> Vec<u8> {
        let words = |words: &[u32]| Vec::from_iter(words.iter().flat_map(|word| word.to_le_bytes()));
        let values = [1.0, 0.5, -2.0, 1.0, f64::NAN, 3.0].map(f64::to_le_bytes).concat();
        let array = [words(&[6, 8, 6, 0, 5, 8, 3, 2, 1, 8]), b"GeneData".to_vec(), words(&[9, 48]), values].concat();
        [format!("{:124}\0\x01IM", "MATLAB 5.0 MAT-file").into_bytes(), words(&[14, array.len() as u32]), array]
            .concat()
    }

    fn source() -> Source {
        let (address, format) = ("owner/repository/commit/tiny.mat", Format::Matlab { extra_rows: 1 });
        Source { name: "tiny", study: "", address, sha256: sha256(&matlab_file()).leak(), format }
    }

    #[test]
    fn a_file_is_downloaded_once_and_converted() {
        let (folder, url) = (tempfile::tempdir().unwrap(), serve_once("200 OK", matlab_file()));
        for _ in 0..2 {
            let table = std::fs::read_to_string(fetch(&source(), &url, folder.path()).unwrap()).unwrap();
            assert_eq!(table, "id\ts1\ts2\ng1\t0.50000000\tNA\ng2\t-2.00000000\t3.00000000\n");
        }
    }

    #[test]
    fn a_changed_or_absent_file_leaves_nothing() {
        for (status, cause) in [("200 OK", "SHA-256"), ("404 Not Found", "could not download")] {
            let folder = tempfile::tempdir().unwrap();
            let error = fetch(&source(), &serve_once(status, b"other".to_vec()), folder.path()).unwrap_err();
            assert!(error.to_string().contains(cause), "{error}");
            let files = |path: &Path| std::fs::read_dir(path).unwrap().count();
            assert_eq!((files(folder.path()), files(&folder.path().join("originals"))), (1, 0));
        }
    }
}
