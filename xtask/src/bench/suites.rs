//! The table of comparisons and their targets.

use std::fmt;

use genefill_framework::METHODS;

use super::case::Case;

/// The thesis's data sets, each with the K_pc that it found best and the rank that `svd` is timed at.
const THESIS: [(&str, usize, usize); 4] =
    [("hedenfalk", 3, 7), ("calcineurin", 9, 8), ("listeria", 8, 10), ("gasch", 16, 10)];
const OTHER_SETS: [&str; 7] = ["spellman", "ronen", "ubilength", "pxd000501", "mtbls79", "wei", "methylation"];
const SHAPES: [(usize, usize); 5] = [(500, 6), (20_000, 50), (20_000, 1000), (3000, 3000), (300, 20_000)];
const METHYLATION_ARRAY: Case = Case::Simulated { features: 850_000, samples: 100, percent: 2 };

/// A call of the `genefill` binary.
#[derive(Debug, Clone, Default)]
pub struct Genefill {
    pub method: &'static str,
    pub components: Option<usize>,
    /// In place of the benchmark's own number.
    pub threads: Option<usize>,
    /// Whether the clock also covers reading and writing.
    pub whole_command: bool,
    /// Whether to call the earlier build.
    pub earlier: bool,
}

/// A peer, by its name in the runner for its language.
#[derive(Debug, Clone)]
pub struct Peer {
    pub name: &'static str,
    pub in_python: bool,
    pub components: Option<usize>,
}

#[derive(Debug, Clone)]
pub enum Program {
    Genefill(Genefill),
    Peer(Peer),
    /// The library's PAM for 2 to 11 clusters.
    Pam,
    /// The product of the matrix with itself, in double or single precision.
    Product {
        single: bool,
    },
}

#[derive(Debug, Clone)]
pub struct Run {
    pub program: Program,
    pub case: Case,
}

/// One of our runs against the fastest of `rivals`, which may be our own or none.
#[derive(Debug, Clone)]
pub struct Comparison {
    pub ours: Run,
    pub rivals: Vec<Run>,
}

/// A speed-up is the rival's time over ours; error and memory ratios are ours over the rival's.
#[derive(Debug, Clone, Copy, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Target {
    MeanSpeedup(f64),
    LeastSpeedup(f64),
    /// The geometric mean of our time over the rival's.
    MeanTimeRatio(f64),
    MeanErrorRatio(f64),
    MostErrorRatio(f64),
    MostMemoryRatio(f64),
    /// Peak memory over the matrix's size in doubles.
    MostMatrixSizes(f64),
}

#[derive(Debug, Clone)]
pub struct Suite {
    pub name: &'static str,
    pub about: &'static str,
    pub comparisons: Vec<Comparison>,
    pub targets: &'static [Target],
}

pub fn all() -> Vec<Suite> {
    [papers_methods(), default_method(), scaling()].concat()
}

fn papers_methods() -> Vec<Suite> {
    use Target::*;
    let on_thesis_sets = |programs: fn(usize, usize) -> Vec<Program>| {
        THESIS.map(|(name, k_pc, rank)| compare(Case::Random(name), programs(k_pc, rank))).to_vec()
    };
    let pam_against = |name| vec![compare(Case::Complete("hedenfalk"), [Program::Pam, r(name)])];
    vec![
        Suite {
            name: "knn",
            about: "knn against the faster exact peer",
            comparisons: on_thesis_sets(|_, _| vec![ours("knn"), r("impute.knn-exact"), python("faiss-knn")]),
            targets: &[MeanSpeedup(10.0)],
        },
        Suite {
            name: "npra",
            about: "npra against our knn",
            comparisons: on_thesis_sets(|_, _| vec![ours("npra"), ours("knn")]),
            targets: &[MeanTimeRatio(2.0)],
        },
        Suite {
            name: "rpca",
            about: "rpca against the same algorithm in R",
            comparisons: on_thesis_sets(|k_pc, _| vec![ours("rpca").at_rank(k_pc), r("quantreg-rpca").at_rank(k_pc)]),
            targets: &[MeanSpeedup(50.0), MostErrorRatio(1.005)],
        },
        Suite {
            name: "cmb",
            about: "A whole cmb run against one run of RPCA in R",
            comparisons: on_thesis_sets(|k_pc, _| vec![ours("cmb"), r("quantreg-rpca").at_rank(k_pc)]),
            targets: &[MeanSpeedup(2.0)],
        },
        Suite {
            name: "bpca",
            about: "bpca against pcaMethods",
            comparisons: on_thesis_sets(|_, _| vec![ours("bpca"), r("pcaMethods-bpca")]),
            targets: &[MeanSpeedup(100.0), MostErrorRatio(1.005)],
        },
        Suite {
            name: "svd",
            about: "svd at a given rank against pcaMethods",
            comparisons: on_thesis_sets(|_, rank| vec![ours("svd").at_rank(rank), r("pcaMethods-svd").at_rank(rank)]),
            targets: &[MeanSpeedup(10.0)],
        },
        Suite {
            name: "em",
            about: "em against scikit-learn's IterativeImputer",
            comparisons: on_thesis_sets(|_, _| vec![ours("em"), python("sklearn-iterative")]),
            targets: &[MeanSpeedup(30.0)],
        },
        Suite {
            name: "ls-gene",
            about: "ls-gene against our knn",
            comparisons: on_thesis_sets(|_, _| vec![ours("ls-gene"), ours("knn")]),
            targets: &[MeanTimeRatio(3.0)],
        },
        Suite {
            name: "pam",
            about: "PAM for 2 to 11 clusters against cluster::pam; the error is the mean cost",
            comparisons: pam_against("cluster-pam"),
            targets: &[LeastSpeedup(5.0), MostErrorRatio(1.001)],
        },
        Suite {
            name: "pam-faster",
            about: "The same against its variant \"faster\"",
            comparisons: pam_against("cluster-pam-faster"),
            targets: &[LeastSpeedup(1.0)],
        },
    ]
}

fn default_method() -> Vec<Suite> {
    use Target::*;
    let real_sets = THESIS.map(|set| set.0).into_iter().chain(OTHER_SETS).map(Case::Random);
    let slow_peers =
        |name| ["pcaMethods-bpca", "missForest"].map(|peer| compare(Case::Random(name), [ours("auto"), r(peer)]));
    let against_earlier = |case| compare(case, [ours("auto"), earlier_auto()]);
    let factors = Case::Factors { features: 200_000, samples: 100, percent: 2 };
    let against_soft = |shape| compare(simulated(shape, 10), [ours("auto"), r("softImpute")]);
    vec![
        Suite {
            name: "auto",
            about: "auto against scikit-learn's IterativeImputer",
            comparisons: real_sets
                .clone()
                .map(|case| compare(case, [ours("auto"), python("sklearn-iterative")]))
                .collect(),
            targets: &[MeanSpeedup(3.0), LeastSpeedup(1.0)],
        },
        Suite {
            name: "auto-earlier",
            about: "auto against the earlier build",
            comparisons: real_sets.map(against_earlier).collect(),
            targets: &[MeanSpeedup(2.0), MeanErrorRatio(1.003)],
        },
        Suite {
            name: "peptides",
            about: "The same on peptides, two thirds of which are gaps",
            comparisons: vec![against_earlier(Case::Unmatched("cptac-peptides"))],
            targets: &[LeastSpeedup(2.0), MostErrorRatio(1.003)],
        },
        Suite {
            name: "factors",
            about: "auto against em where there is only global structure",
            comparisons: vec![compare(factors, [ours("auto"), ours("em")])],
            targets: &[MeanTimeRatio(4.0), MostErrorRatio(1.0)],
        },
        Suite {
            name: "auto-slow-peers",
            about: "auto against pcaMethods' bpca and missForest",
            comparisons: ["hedenfalk", "calcineurin"].map(slow_peers).concat(),
            targets: &[LeastSpeedup(30.0)],
        },
        Suite {
            name: "methylation-array",
            about: "auto against the approximate default of impute.knn",
            comparisons: vec![compare(METHYLATION_ARRAY, [ours("auto"), r("impute.knn")])],
            targets: &[LeastSpeedup(5.0), MostErrorRatio(1.0), MostMatrixSizes(3.0)],
        },
        Suite {
            name: "knn-array",
            about: "knn and npra against the same",
            comparisons: ["knn", "npra"]
                .map(|method| compare(METHYLATION_ARRAY, [ours(method), r("impute.knn")]))
                .to_vec(),
            targets: &[LeastSpeedup(2.0), MostErrorRatio(1.0)],
        },
        Suite {
            name: "wide",
            about: "auto against softImpute on many samples",
            comparisons: [(3000, 3000), (300, 20_000)].map(against_soft).to_vec(),
            targets: &[LeastSpeedup(5.0), MostErrorRatio(1.0)],
        },
    ]
}

fn scaling() -> Vec<Suite> {
    use Target::*;
    let row_mean = Program::Genefill(Genefill { method: "row-mean", whole_command: true, ..Genefill::default() });
    let copy = |case| compare(case, [row_mean.clone(), r("fread+fwrite")]);
    let auto_on = |shape| Run { program: ours("auto"), case: simulated(shape, 2) };
    let ten_times =
        |(rows, samples)| Comparison { ours: auto_on((rows, samples)), rivals: vec![auto_on((rows / 10, samples))] };
    let on_threads =
        |threads| Program::Genefill(Genefill { method: "auto", threads: Some(threads), ..Genefill::default() });
    let four_times_the_gaps = |shape| {
        let [many, few] = [40, 10].map(|percent| Run { program: ours("auto"), case: simulated(shape, percent) });
        Comparison { ours: many, rivals: vec![few] }
    };
    let every_method =
        |shape| METHODS.iter().map(move |method| compare(simulated(shape, 10), [ours(method.name), earlier_auto()]));
    vec![
        Suite {
            name: "files",
            about: "The whole row-mean command against data.table's fread and fwrite",
            comparisons: [METHYLATION_ARRAY, simulated((300, 20_000), 10)].map(copy).to_vec(),
            targets: &[LeastSpeedup(1.0)],
        },
        Suite {
            name: "rows",
            about: "auto against itself on a tenth of the rows",
            comparisons: [(20_000, 50), (200_000, 50), (850_000, 100)].map(ten_times).to_vec(),
            targets: &[LeastSpeedup(1.0 / 12.0), MostMemoryRatio(12.0)],
        },
        Suite {
            name: "threads",
            about: "auto on two threads against one",
            comparisons: SHAPES[2..]
                .iter()
                .map(|&shape| compare(simulated(shape, 10), [2, 1].map(on_threads)))
                .collect(),
            targets: &[LeastSpeedup(1.7)],
        },
        Suite {
            name: "gaps",
            about: "auto with 40% gaps against itself with 10%",
            comparisons: SHAPES.map(four_times_the_gaps).to_vec(),
            targets: &[LeastSpeedup(1.0 / 1.5)],
        },
        Suite {
            name: "shapes",
            about: "Every method on every shape, against the earlier build's auto",
            comparisons: SHAPES.into_iter().flat_map(every_method).collect(),
            targets: &[LeastSpeedup(1.0 / 4.0)],
        },
        Suite {
            name: "machine",
            about: "The rate of matrix products on one core",
            comparisons: [false, true]
                .map(|single| compare(simulated((1500, 1500), 0), [Program::Product { single }]))
                .to_vec(),
            targets: &[],
        },
    ]
}

/// The first program against the others, all on one case.
fn compare(case: Case, programs: impl IntoIterator<Item = Program>) -> Comparison {
    let mut rivals: Vec<_> = programs.into_iter().map(|program| Run { program, case }).collect();
    Comparison { ours: rivals.remove(0), rivals }
}

fn simulated((features, samples): (usize, usize), percent: u32) -> Case {
    Case::Simulated { features, samples, percent }
}

fn ours(method: &'static str) -> Program {
    Program::Genefill(Genefill { method, ..Genefill::default() })
}

fn earlier_auto() -> Program {
    Program::Genefill(Genefill { method: "auto", earlier: true, ..Genefill::default() })
}

fn r(name: &'static str) -> Program {
    Program::Peer(Peer { name, in_python: false, components: None })
}

fn python(name: &'static str) -> Program {
    Program::Peer(Peer { name, in_python: true, components: None })
}

impl Program {
    fn at_rank(mut self, rank: usize) -> Self {
        if let Self::Genefill(Genefill { components, .. }) | Self::Peer(Peer { components, .. }) = &mut self {
            *components = Some(rank);
        }
        self
    }
}

impl fmt::Display for Program {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rank = |components: &Option<usize>| components.map(|rank| format!(" at rank {rank}")).unwrap_or_default();
        match self {
            Self::Genefill(Genefill { method, components, threads, whole_command, earlier }) => {
                let build = if *earlier { "earlier " } else { "" };
                let threads = threads.map(|threads| format!(" --threads {threads}")).unwrap_or_default();
                let clock = if *whole_command { " from file to file" } else { "" };
                write!(formatter, "{build}{method}{}{threads}{clock}", rank(components))
            }
            Self::Peer(Peer { name, components, .. }) => write!(formatter, "{name}{}", rank(components)),
            Self::Pam => write!(formatter, "pam"),
            Self::Product { single } => write!(formatter, "product in {}", if *single { "f32" } else { "f64" }),
        }
    }
}

impl fmt::Display for Run {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} on {}", self.program, self.case)
    }
}
