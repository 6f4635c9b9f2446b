//! `cargo xtask experiment`: the tables and figures of the two papers, with theirs beside ours.

mod cmb;
mod data;
mod exhibit;
mod lab;
mod lsr;
mod npra;
mod procedure;
mod published;
mod rpca;
mod store;

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use data::{Data, Set};
use exhibit::{Exhibit, each, markdown};
use genefill_report::{Block, Page};
use lab::Lab;
use procedure::Experiment;
use store::Store;

#[derive(clap::Args)]
pub struct Args {
    /// One table or figure, such as table-4.4, or a group: npra, rpca, cmb or lsr [default: all]
    name: Option<String>,
    /// The folder that `cargo xtask datasets` filled [default: a quick run on the fixtures]
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
    /// Use the papers' repeat counts and their costliest settings
    #[arg(long)]
    full: bool,
    /// Where to write [default: target/experiments/fixtures or target/experiments/real]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Compute everything again, as is needed after a method has changed
    #[arg(long)]
    fresh: bool,
    /// Decides the hidden cells
    #[arg(long, default_value_t = genefill_core::DEFAULT_SEED)]
    seed: u64,
}

pub fn run(args: Args) -> Result<()> {
    let experiments = select(args.name.as_deref())?;
    let data =
        each(Set::ALL, |set| args.data.as_ref().map_or_else(|| Data::fixture(set), |folder| Data::real(set, folder)))?;
    let out = args.out.unwrap_or_else(|| {
        crate::paths::root().join("target/experiments").join(if args.data.is_some() { "real" } else { "fixtures" })
    });
    let lab = Lab::new(data, args.seed, args.full, Store::open(out.join("runs"), args.fresh)?);
    let note = match args.data {
        Some(_) => "The paper's figure stands in brackets beside ours.",
        None => "These are simulated fixtures, so the paper's figures in brackets are not comparable. Use --data.",
    };
    println!("{note}\n");
    let mut blocks = vec![Block::Text(note.into())];
    for Experiment { name, run } in &experiments {
        blocks.push(Block::Heading(name.clone()));
        blocks.extend(write(name, &run(&lab)?, &out)?);
    }
    let page = out.join(format!("{}.html", args.name.map_or("all".into(), |name| name.to_lowercase())));
    std::fs::write(&page, Page { title: "The papers' experiments, rerun".into(), blocks }.html()?)?;
    let (computed, reused) = lab.store.counts();
    eprintln!("computed {computed} results and reused {reused} of earlier runs; see {}", page.display());
    Ok(())
}

fn select(name: Option<&str>) -> Result<Vec<Experiment>> {
    let groups = [
        ("npra", npra::experiments()),
        ("rpca", rpca::experiments()),
        ("cmb", cmb::experiments()),
        ("lsr", lsr::experiments()),
    ];
    let (mut names, mut chosen) = (String::new(), Vec::new());
    for (group, experiments) in groups {
        names += &format!("\n  {group}: {}", Vec::from_iter(experiments.iter().map(|one| one.name.as_str())).join(" "));
        let wanted = |one: &Experiment| {
            name.is_none_or(|name| [group, &one.name].iter().any(|known| name.eq_ignore_ascii_case(known)))
        };
        chosen.extend(experiments.into_iter().filter(wanted));
    }
    ensure!(
        !chosen.is_empty(),
        "`{}` is no experiment; the groups and their names are:{names}",
        name.unwrap_or_default()
    );
    Ok(chosen)
}

/// Prints the tables, writes NAME.json, NAME.md and the plots, and returns the blocks for the page.
fn write(name: &str, exhibits: &[Exhibit], out: &Path) -> Result<Vec<Block>> {
    let (mut text, mut figures, mut tables) = (format!("## {name}\n\n"), Vec::new(), Vec::new());
    for (exhibit, letter) in exhibits.iter().zip('a'..) {
        if let Some(chart) = exhibit.chart() {
            let file = if exhibits.len() == 1 { format!("{name}.svg") } else { format!("{name}{letter}.svg") };
            std::fs::write(out.join(&file), chart.svg()?)?;
            text += &format!("![{}]({file})\n\n", exhibit.title);
            figures.push(Block::figure(&exhibit.title, "", chart));
        }
        if let Some(table) = exhibit.table() {
            text += &markdown(&table);
            tables.push(Block::Table(table));
        }
    }
    std::fs::write(out.join(format!("{name}.json")), serde_json::to_string_pretty(exhibits)?)?;
    std::fs::write(out.join(format!("{name}.md")), &text)?;
    print!("{text}");
    Ok([figures, tables].concat())
}
