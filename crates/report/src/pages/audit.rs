//! Why values are missing, and how well hidden ones came back.

use genefill_core::{Context, Error, Imputer, Matrix, Result};
use genefill_eval::{Audit, ErrorScale, Restored, text};
use genefill_framework::{Job, Scale};

use super::truth_chart;
use crate::{Axis, Block, Chart, Mark};

const MOST_DOTS: usize = 3000;

/// Runs `job` with the audit's cells hidden in `matrix`, and scores it on `scale`. `None` if the
/// method cannot fill what is left.
pub(super) fn restore(
    audit: &Audit,
    job: &Job,
    matrix: &Matrix,
    scale: ErrorScale,
    context: &Context,
) -> Result<Option<Restored>> {
    let job = Job { uncertainty: job.capabilities()?.uncertainty, draws: 0, ..job.clone() };
    // Intervals are symmetric on the log scale alone.
    let imputation = if job.uncertainty && scale != ErrorScale::Own {
        job.on_scale(Scale::None).impute(audit.holdout.matrix(), context)
    } else {
        job.impute(&matrix.hiding(audit.holdout.cells().iter().copied()), context).map(|mut imputation| {
            imputation.values = imputation.values.into_iter().map(scale.converter(matrix)).collect();
            imputation
        })
    };
    match imputation {
        Err(Error::Cancelled) => Err(Error::Cancelled),
        imputation => Ok(imputation.ok().and_then(|imputation| audit.score(&imputation))),
    }
}

pub(super) fn curve(audit: &Audit, scale: ErrorScale) -> Block {
    let points = |share: fn(&genefill_eval::FittedBand) -> f64| {
        audit.bands.iter().map(|band| (band.level, 100.0 * share(band))).collect()
    };
    let chart = Chart::new(Axis::new(format!("a feature's mean {scale}")), Axis::from_zero("gaps (%)"))
        .with(
            if audit.verdict.dependence.is_some() { "fitted" } else { "overall" },
            1,
            Mark::Dashed(points(|band| band.fitted)),
        )
        .with("observed", 0, Mark::Points(points(|band| band.observed)));
    let flat = if audit.verdict.dependence.is_some() {
        ""
    } else {
        " No curve is fitted, as a cell's own value does not seem to matter. Weak features may still have more gaps."
    };
    let caption = format!("{}. Each dot pools features of similar mean.{flat}", audit.verdict.sentence);
    Block::figure("Why values are missing", caption, chart)
}

pub(super) fn scatter(Restored { pairs, accuracy, coverage }: &Restored, scale: ErrorScale) -> Block {
    let shown: Vec<(f64, f64)> = pairs.iter().copied().step_by(pairs.len().div_ceil(MOST_DOTS)).collect();
    let chart = truth_chart(&shown, scale).with("", 0, Mark::Dots(shown));
    let covered =
        coverage.map_or(String::new(), |share| format!(" The 95% intervals cover {} of them.", text::percent(share)));
    let caption = format!(
        "A second run estimated {}, hidden as the real gaps are; under a limit, those nearest to it. Their root mean squared error is {}.{covered}",
        text::counted(pairs.len(), "known value"),
        text::number(accuracy.rmse)
    );
    Block::figure("Hidden cells against their estimates", caption, chart)
}
