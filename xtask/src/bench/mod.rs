//! `cargo xtask bench`: genefill beside its peers, against the targets in [`suites`].

mod args;
mod case;
mod measure;
mod process;
mod report;
mod store;
mod suites;

use std::collections::BTreeMap;

use anyhow::Context as _;

pub use self::args::Args;
use self::args::Part;
use self::measure::Outcome;
use self::report::{Row, SuiteReport};
use self::suites::{Comparison, Program, Run, Suite};

pub fn run(args: Args) -> anyhow::Result<()> {
    let suites = chosen_suites(&args)?;
    if args.list {
        suites.iter().for_each(|suite| println!("{:18}{}", suite.name, suite.about));
        return Ok(());
    }
    let mut bench = Bench { args: &args, outcomes: BTreeMap::new() };
    let mut reports = Vec::new();
    for suite in suites {
        let wanted = suite.comparisons.iter().filter(|comparison| args.wants(comparison));
        let rows = wanted
            .filter_map(|comparison| bench.compare(comparison).transpose())
            .collect::<anyhow::Result<Vec<_>>>()?;
        if !rows.is_empty() {
            let report = SuiteReport::new(&suite, rows);
            println!("{report}");
            reports.push(report);
        }
    }
    if !reports.is_empty() {
        let path = args.json.clone().unwrap_or_else(|| args.work.join("results.json"));
        let results = serde_json::json!({ "threads": args.threads, "suites": reports });
        std::fs::write(&path, serde_json::to_vec_pretty(&results)?).with_context(|| path.display().to_string())?;
    }
    Ok(())
}

fn chosen_suites(args: &Args) -> anyhow::Result<Vec<Suite>> {
    let all = suites::all();
    if args.suites.is_empty() {
        return Ok(all);
    }
    let find = |name: &String| {
        let suite = all.iter().find(|suite| suite.name == name).cloned();
        suite.with_context(|| format!("there is no suite `{name}`; --list names them"))
    };
    args.suites.iter().map(find).collect()
}

impl Args {
    fn wants(&self, comparison: &Comparison) -> bool {
        let case = comparison.ours.case.to_string();
        let method = |name: &String| matches!(&comparison.ours.program, Program::Genefill(ours) if ours.method == name);
        (self.cases.is_empty() || self.cases.iter().any(|part| case.contains(part)))
            && (self.methods.is_empty() || self.methods.iter().any(method))
    }
}

/// Measures each run once, however many comparisons share it.
struct Bench<'a> {
    args: &'a Args,
    outcomes: BTreeMap<String, Outcome>,
}

impl Bench<'_> {
    fn compare(&mut self, comparison: &Comparison) -> anyhow::Result<Option<Row>> {
        let mut runs = Vec::new();
        for run in std::iter::once(&comparison.ours).chain(&comparison.rivals) {
            match (self.args.only, &run.program) {
                (None, _) | (Some(Part::Peers), Program::Peer(_)) => runs.push((run, self.outcome(run)?)),
                _ => drop(run.case.files(self.args)?),
            }
        }
        Ok(self.args.only.is_none().then(|| Row::new(&runs)))
    }

    fn outcome(&mut self, run: &Run) -> anyhow::Result<Outcome> {
        let key = run.to_string();
        if let Some(known) = self.outcomes.get(&key) {
            return Ok(known.clone());
        }
        let is_peer = matches!(run.program, Program::Peer(_));
        let outcome = match store::load(self.args, run).filter(|_| is_peer && self.args.reuse_peers) {
            Some(stored) => Ok(stored),
            None => {
                let outcome = measure::measure(self.args, run)?;
                if let (true, Ok(measurement)) = (is_peer, &outcome) {
                    store::save(self.args, run, measurement)?;
                }
                outcome
            }
        };
        match &outcome {
            Ok(measurement) => eprintln!("{key}: {} s", report::seconds(measurement)),
            Err(reason) => eprintln!("{key}: skipped, {reason}"),
        }
        self.outcomes.insert(key, outcome.clone());
        Ok(outcome)
    }
}
