//! `cargo xtask dist`: what a release needs, built on Linux.

use std::env::consts::ARCH;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;

/// The glibc of CentOS 7 and manylinux2014, and the oldest that Rust supports. Zig links against it.
const GLIBC: &str = "2.17";

const TOOLS: [&str; 4] = ["ziglang~=0.17.1", "cargo-zigbuild~=0.24.1", "maturin~=1.17", "auditwheel~=6.8"];

#[derive(clap::Args)]
pub struct Args {
    /// What to build [default: all]
    parts: Vec<Part>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Part {
    Binary,
    Wheel,
    R,
}

pub fn run(args: Args) -> Result<()> {
    let root = crate::paths::root();
    let (out, build) = (root.join("target/dist"), root.join("target/dist-build"));
    std::fs::create_dir_all(&out)?;
    let tools = build.join("tools");
    let known = std::env::var_os("PATH").unwrap_or_default();
    let path = std::env::join_paths([tools.join("bin")].into_iter().chain(std::env::split_paths(&known)))?;
    let command = |program: &str, arguments: &[&str]| {
        let mut command = Command::new(program);
        command.args(arguments).current_dir(&root).env("PATH", &path).env("CARGO_TARGET_DIR", &build);
        command
    };
    finish(Command::new("python3").args(["-m", "venv"]).arg(&tools))?;
    finish(command("pip", &["install", "--quiet", "--disable-pip-version-check"]).args(TOOLS))?;

    let target = format!("{ARCH}-unknown-linux-gnu");
    for part in if args.parts.is_empty() { Part::value_variants() } else { &args.parts } {
        match part {
            Part::Binary => {
                let arguments = ["zigbuild", "--release", "--locked", "--bin", "genefill", "--target"];
                finish(command("cargo", &arguments).arg(format!("{target}.{GLIBC}")))?;
                let archive = out.join(format!("genefill-{}-{target}.tar.gz", env!("CARGO_PKG_VERSION")));
                let mut tar = command("tar", &["--owner=0", "--group=0", "-czf"]);
                tar.arg(archive).args(["LICENSE-APACHE", "LICENSE-MIT", "-C"]);
                finish(tar.arg(build.join(&target).join("release")).arg("genefill"))?;
            }
            Part::Wheel => {
                let mut maturin = command("maturin", &["build", "--release", "--locked", "--zig", "--target", &target]);
                maturin.args(["--compatibility", "manylinux2014", "--manifest-path", "crates/python/Cargo.toml"]);
                finish(maturin.arg("--out").arg(&out))?;
                for file in std::fs::read_dir(&out)? {
                    let file = file?.path();
                    if file.extension() == Some("whl".as_ref()) {
                        finish(command("auditwheel", &["show"]).arg(file))?;
                    }
                }
            }
            Part::R => finish(command("bash", &["crates/r/build.sh"]).arg(&out).arg("--vendor"))?,
        }
    }
    println!("The files are in {}", out.display());
    Ok(())
}

fn finish(command: &mut Command) -> Result<()> {
    let program = Path::new(command.get_program()).display().to_string();
    ensure!(command.status().with_context(|| format!("{program} could not be started"))?.success(), "{program} failed");
    Ok(())
}
