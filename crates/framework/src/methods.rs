//! The one list of methods.

use genefill_auto::Auto;
use genefill_baselines::{BelowLimit, HalfMin, LogBase, RowMean, Zero};
use genefill_core::{Error, Imputer, Result};
use genefill_gaussian::Em;
use genefill_linear_regression::{Lad, Lls, LsArray};
use genefill_neighbors::{Knn, Sknn};
use genefill_pca::Bpca;

use crate::build::{self, Recipe};
use crate::{LsAdaptive, LsCombined, Options};

/// The method that runs when none is named.
pub const DEFAULT_METHOD: &str = "auto";

/// A method as users name it.
#[derive(Debug, Clone, Copy)]
pub struct Method {
    /// Its name.
    pub name: &'static str,
    /// One line on what it does.
    pub summary: &'static str,
    /// One line on when to use it.
    pub use_when: &'static str,
    /// The names of the [`OPTIONS`](crate::OPTIONS) that it takes.
    pub options: &'static [&'static str],
    /// What it can do.
    pub capabilities: Capabilities,
    build: fn(Recipe) -> Result<Box<dyn Imputer>>,
}

/// What a method can do, and how it is to be run.
#[derive(Debug, Clone, Copy)]
pub struct Capabilities {
    /// Whether it aims at a gap's true value. The others apply a rule, such as a low quantile.
    pub estimates: bool,
    /// Whether the scale `auto` may take logarithms for it. A name such as `row-mean` forbids that.
    pub transforms: bool,
    /// Whether it gives standard deviations and draws.
    pub uncertainty: bool,
    /// Whether it learns across features, and so needs guarding from wild cells and unlinked samples.
    pub(crate) guarded: bool,
    /// If it can be fitted once and applied to blocks of rows: the method, set to draw this often.
    pub(crate) fitted: Option<fn(usize) -> Auto>,
    /// Whether all gaps of a feature get one value, which depends on that feature alone.
    pub(crate) by_feature: bool,
    /// How many copies of the matrix it keeps, apart from what fitting takes.
    pub(crate) copies: u64,
}

impl Capabilities {
    /// Whether it can be fitted once and applied to blocks of rows.
    pub fn fills_blocks(&self) -> bool {
        self.fitted.is_some()
    }

    /// Whether it can be [trained](crate::Job::train) once, to fill new samples without the reference.
    pub fn trains(&self) -> bool {
        self.fitted.is_some() || self.by_feature
    }

    /// Whether it models why values are missing.
    pub fn models_gaps(&self) -> bool {
        self.fitted.is_some()
    }
}

const ESTIMATOR: Capabilities = Capabilities {
    estimates: true,
    transforms: true,
    uncertainty: false,
    guarded: true,
    fitted: None,
    by_feature: false,
    copies: 5,
};
const LOW_VALUES: Capabilities = Capabilities { estimates: false, guarded: false, ..ESTIMATOR };
const AS_NAMED: Capabilities =
    Capabilities { transforms: false, guarded: false, by_feature: true, copies: 0, ..ESTIMATOR };

/// Every method, in the order of the manual.
pub const METHODS: &[Method] = &[
    Method {
        name: "auto",
        summary: "A global normal model with local, correlated-feature and mixture corrections, weighed on hidden cells",
        use_when: "You have no reason to choose another: it is the most accurate, and finds why values are missing",
        options: &[],
        capabilities: Capabilities {
            uncertainty: true,
            guarded: false,
            fitted: Some(|draws| Auto { uncertainty: true, draws }),
            copies: 1,
            ..ESTIMATOR
        },
        build: |_| Ok(Box::new(Auto::default())),
    },
    Method {
        name: "em",
        summary: "Conditional means of one multivariate normal over the samples, fitted by EM",
        use_when: "You want a fast, classical model and have many more features than samples",
        options: &[],
        capabilities: ESTIMATOR,
        build: |_| Ok(Box::new(Em)),
    },
    Method {
        name: "knn",
        summary: "The weighted mean of the nearest features that have the gap's sample",
        use_when: "You want the method that most papers use, with scikit-learn's values",
        options: &["neighbors", "weights"],
        capabilities: ESTIMATOR,
        build: |Recipe { options, .. }| Ok(Box::new(build::knn(options)?)),
    },
    Method {
        name: "sknn",
        summary: "KNN in the order of the features' gap counts, with filled features as donors",
        use_when: "You need sequential KNN for a comparison",
        options: &["neighbors", "weights"],
        capabilities: ESTIMATOR,
        build: |Recipe { options, .. }| {
            let Knn { neighbors, weights } = build::knn(options)?;
            Ok(Box::new(Sknn { neighbors, weights }))
        },
    },
    Method {
        name: "npra",
        summary: "Kernel regressions on the nearest features, averaged by inverse distance",
        use_when: "Similar features are related, but not along straight lines",
        options: &["neighbors", "bandwidth"],
        capabilities: ESTIMATOR,
        build: |Recipe { options, .. }| Ok(Box::new(build::npra(options)?)),
    },
    Method {
        name: "ls-gene",
        summary: "Simple regressions on the most correlated features, averaged by their strength",
        use_when: "Features move together or against each other at different levels and amplitudes",
        options: &["neighbors"],
        capabilities: ESTIMATOR,
        build: |Recipe { options, .. }| Ok(Box::new(build::ls_gene(options)?)),
    },
    Method {
        name: "ls-array",
        summary: "A regression on the feature's observed samples, with covariances from the ls-gene fill",
        use_when: "Samples are strongly correlated, and far fewer than the features",
        options: &["neighbors"],
        capabilities: ESTIMATOR,
        build: |Recipe { options, .. }| Ok(Box::new(LsArray { start: build::ls_gene(options)? })),
    },
    Method {
        name: "ls-combined",
        summary: "ls-gene and ls-array, mixed by the weight that is best on hidden cells",
        use_when: "You want an accurate published method with nothing to tune",
        options: &["neighbors"],
        capabilities: ESTIMATOR,
        build: |Recipe { options, .. }| Ok(Box::new(LsCombined { gene: build::ls_gene(options)? })),
    },
    Method {
        name: "ls-adaptive",
        summary: "ls-combined with a weight that depends on how well the gap's best donor correlates",
        use_when: "Some features have close partners and others have none",
        options: &["neighbors"],
        capabilities: ESTIMATOR,
        build: |Recipe { options, .. }| Ok(Box::new(LsAdaptive { gene: build::ls_gene(options)? })),
    },
    Method {
        name: "lls",
        summary: "A least-squares mix of the nearest features, as many as hidden cells favour",
        use_when: "Features form groups, each with its own pattern across samples",
        options: &["neighbors"],
        capabilities: ESTIMATOR,
        build: |Recipe { options, .. }| Ok(Box::new(Lls { neighbors: options.count("neighbors")? })),
    },
    Method {
        name: "lad",
        summary: "A least-absolute-deviation mix of a few of the nearest features",
        use_when: "You have dozens of samples, and single values may be wild",
        options: &["neighbors"],
        capabilities: ESTIMATOR,
        build: |Recipe { options, .. }| Ok(Box::new(Lad { neighbors: options.count("neighbors")? })),
    },
    Method {
        name: "lsr",
        summary: "A stepwise regression of each sample on the most correlated samples of a starting fill",
        use_when: "You want to see which samples predict each other, or to refine another method's fill",
        options: &["start", "criterion", "max-predictors"],
        capabilities: ESTIMATOR,
        build: build::lsr,
    },
    Method {
        name: "cmb",
        summary: "CMBimpute: a blend of npra and rpca, weighted by their errors on hidden values",
        use_when: "You want the thesis's final method",
        options: &["components", "start", "neighbors", "bandwidth"],
        capabilities: ESTIMATOR,
        build: build::cmb,
    },
    Method {
        name: "rpca",
        summary: "Median regression of each sample on the principal components, iterated",
        use_when: "A few patterns explain the samples, and the noise has heavy tails",
        options: &["components", "start"],
        capabilities: ESTIMATOR,
        build: build::rpca,
    },
    Method {
        name: "bpca",
        summary: "Bayesian principal component analysis",
        use_when: "You want the results of pcaMethods' bpca, or a global method with nothing to choose",
        options: &[],
        capabilities: ESTIMATOR,
        build: |_| Ok(Box::new(Bpca)),
    },
    Method {
        name: "svd",
        summary: "SVDimpute: regression of each feature on the leading eigengenes, iterated",
        use_when: "You need a quick low-rank fill of a large or wide matrix",
        options: &["components"],
        capabilities: ESTIMATOR,
        build: build::svd,
    },
    Method {
        name: "min-det",
        summary: "Each sample's 1% quantile",
        use_when: "Every gap is under the detection limit, and one fixed low value will do",
        options: &[],
        capabilities: LOW_VALUES,
        build: |_| Ok(Box::new(BelowLimit::MinDet)),
    },
    Method {
        name: "min-prob",
        summary: "A normal draw around each sample's 1% quantile",
        use_when: "Every gap is under the detection limit, and later tests need some spread",
        options: &[],
        capabilities: LOW_VALUES,
        build: |_| Ok(Box::new(BelowLimit::MinProb)),
    },
    Method {
        name: "qrilc",
        summary: "A draw from the missing low tail of a normal distribution fitted to each sample",
        use_when: "Every gap is under the detection limit, and log intensities look normal",
        options: &[],
        capabilities: LOW_VALUES,
        build: |_| Ok(Box::new(BelowLimit::Qrilc)),
    },
    Method {
        name: "downshift",
        summary: "A draw from a narrow normal distribution 1.8 standard deviations under each sample's mean",
        use_when: "You want the rule that Perseus applies to proteomics data",
        options: &[],
        capabilities: LOW_VALUES,
        build: |_| Ok(Box::new(BelowLimit::Downshift)),
    },
    Method {
        name: "half-min",
        summary: "Half of the feature's smallest value",
        use_when: "You need the usual rule in metabolomics",
        options: &["log-base"],
        capabilities: Capabilities { estimates: false, ..AS_NAMED },
        build: |Recipe { options, .. }| Ok(Box::new(HalfMin { base: options.choice("log-base", &LogBase::NAMES)? })),
    },
    Method {
        name: "row-mean",
        summary: "The mean of the feature's observed values",
        use_when: "You need a baseline or a starting fill",
        options: &[],
        capabilities: AS_NAMED,
        build: |_| Ok(Box::new(RowMean)),
    },
    Method {
        name: "zero",
        summary: "Zero",
        use_when: "You need a baseline for log ratios",
        options: &[],
        capabilities: Capabilities { estimates: false, ..AS_NAMED },
        build: |_| Ok(Box::new(Zero)),
    },
];

/// The method with this name.
pub fn method(name: &str) -> Result<&'static Method> {
    METHODS.iter().find(|method| method.name == name).ok_or_else(|| {
        let names: Vec<_> = METHODS.iter().map(|method| method.name).collect();
        Error::setting("method", format!("`{name}` is not one of {}", names.join(", ")))
    })
}

impl Method {
    /// The imputer with these options, without scale handling. An option that the method does
    /// not take is an error.
    pub fn imputer(&self, options: &Options) -> Result<Box<dyn Imputer>> {
        if let Some(unused) = options.names().find(|name| !self.options.contains(name)) {
            let takes = if self.options.is_empty() { "none".to_owned() } else { self.options.join(", ") };
            return Err(Error::setting(unused, format!("`{}` does not use this option; it takes {takes}", self.name)));
        }
        (self.build)(Recipe { options, start: options.text("start").map(starter).transpose()? })
    }

    /// Fails, blaming `option`, unless the method `can` do `task`.
    pub(crate) fn require(&self, option: &str, task: &str, can: fn(&Capabilities) -> bool) -> Result<()> {
        if can(&self.capabilities) {
            return Ok(());
        }
        let able = METHODS.iter().filter(|method| can(&method.capabilities));
        let names: Vec<String> = able.map(|method| format!("`{}`", method.name)).collect();
        Err(Error::setting(option, format!("`{}` cannot {task}; use {}", self.name, names.join(" or "))))
    }
}

/// The method that `start` names, with its defaults.
fn starter(name: &str) -> Result<Box<dyn Imputer>> {
    let blame_start = |error| match error {
        Error::Setting { problem, .. } => Error::setting("start", problem),
        other => other,
    };
    method(name).map_err(blame_start)?.imputer(&Options::default())
}
