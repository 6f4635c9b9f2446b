//! The native library of genefill's R package. `package/src/init.c` registers these functions.

mod convert;
mod frames;
mod model;

use convert::{cells, convert_indices, from_json, list, numbers, read_columns, read_ids, read_settings, run, strings};
use genefill_bridge::{Contest, Known, Report};
use genefill_differential::{Metadata, Source, Values};
use savvy::{ListSexp, OwnedListSexp, RealSexp, Result, Sexp, StringSexp, savvy};

/// Fills a matrix. `values`, `sd` and each of `draws` have one entry for each place in `gaps`.
///
/// The samples are filled from the `reference` with its `known_ids` if there is one, or from the
/// `model`, of whose features the last `added` were not measured.
#[savvy]
fn impute(
    values: RealSexp,
    settings: StringSexp,
    added: i32,
    ids: Option<StringSexp>,
    reference: Option<RealSexp>,
    known_ids: Option<StringSexp>,
    model: Option<Sexp>,
) -> Result<Sexp> {
    let mut settings = read_settings(&settings);
    let report = Report::new(&mut settings);
    let (runner, job) = (settings.runner()?, settings.job()?);
    let known = match (reference, &model) {
        (Some(reference), _) => Known::Reference(cells(&reference)?, read_ids(known_ids)?),
        (None, Some(model)) => Known::Model(model::behind(model)?, added.try_into()?),
        (None, None) => Known::Itself,
    };
    let (values, ids) = (cells(&values)?, read_ids(ids)?);
    let (matrix, outcome) =
        run(runner, |context| genefill_bridge::impute(&job, values, &ids, known, &report, context))?;
    let gaps = matrix.gaps().cells().map(|(row, column)| column * matrix.features() + row);

    let mut result = OwnedListSexp::new(7, true)?;
    result.set_name_and_value(0, "gaps", convert_indices(gaps)?)?;
    result.set_name_and_value(1, "values", numbers(&outcome.values)?)?;
    result.set_name(2, "sd")?;
    if let Some(sd) = &outcome.sd {
        result.set_value(2, numbers(sd)?)?;
    }
    result.set_name_and_value(3, "draws", list(&outcome.draws, |draw| numbers(draw)?.into())?)?;
    result.set_name_and_value(4, "dropped_features", convert_indices(outcome.dropped_features)?)?;
    result.set_name_and_value(5, "dropped_samples", convert_indices(outcome.dropped_samples)?)?;
    result.set_name(6, "summary")?;
    result.set_value(6, from_json(&serde_json::to_value(outcome.summary)?)?)?;
    result.into()
}

/// The rows of a comparison.
#[savvy]
fn compare(values: RealSexp, methods: StringSexp, rates: RealSexp, settings: StringSexp) -> Result<Sexp> {
    let mut settings = read_settings(&settings);
    let runner = settings.runner()?;
    let contest = Contest::new(strings(&methods), rates.to_vec(), &mut settings)?;
    let values = cells(&values)?;
    from_json(&serde_json::to_value(run(runner, |context| contest.run(values, context))?)?)
}

/// The `columns` of a test and its `summary`. A list stands for the column of `features` at the index that it holds.
#[savvy]
fn test(values: RealSexp, features: ListSexp, adjust: StringSexp, settings: StringSexp) -> Result<Sexp> {
    let mut settings = read_settings(&settings);
    let runner = settings.runner()?;
    let report = Report::new(&mut settings);
    let (test, sheet, declared_scale) = settings.test(strings(&adjust))?;
    let values = cells(&values)?;
    let features = read_columns(&features)?;
    let metadata = Metadata { feature_columns: &features, declared_scale };
    let findings = run(runner, |context| {
        report.test(test.run_with_metadata(&values.matrix()?, &sheet, &metadata, context)?, &features)
    })?;
    let columns = findings.columns(&Vec::from_iter(features.into_iter().map(|column| column.0)));
    let mut table = list(&columns, |(_, source)| match source {
        Source::Input(index) => list(&[*index], |&index| convert_indices([index])?.into())?.into(),
        Source::Test(Values::Numbers(values)) => numbers(values)?.into(),
        Source::Test(Values::Counts(counts)) => Vec::from_iter(counts.iter().map(|&count| count as i32)).try_into(),
        Source::Test(Values::Texts(texts)) => texts.as_slice().try_into(),
    })?;
    table.set_attrib("names", Vec::from_iter(columns.iter().map(|column| column.0.as_str())).try_into()?)?;

    let mut result = OwnedListSexp::new(2, true)?;
    result.set_name_and_value(0, "columns", table)?;
    result.set_name(1, "summary")?;
    result.set_value(1, from_json(&serde_json::to_value(findings.summary)?)?)?;
    result.into()
}

/// The rows of the table of methods.
#[savvy]
fn methods() -> Result<Sexp> {
    from_json(&genefill_bridge::methods())
}

/// The setting for a sample sheet with these `columns`, of which the factors have these `level_orders`.
#[savvy]
fn sample_sheet(
    columns: ListSexp,
    level_orders: ListSexp,
    sample_column: Option<&str>,
    names: Option<StringSexp>,
) -> Result<Sexp> {
    let names = names.as_ref().map(strings);
    genefill_bridge::sample_sheet(
        read_columns(&columns)?,
        &read_columns(&level_orders)?,
        sample_column,
        names.as_deref(),
    )?
    .try_into()
}
