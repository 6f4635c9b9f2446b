"""Filling a matrix that fits in memory."""

import os
from collections.abc import Hashable, Sequence
from typing import Any, Literal, TypeVar, overload

from genefill import _native, _result
from genefill._model import Model
from genefill._result import Result
from genefill._sample_sheet import sheet_setting
from genefill._settings import as_text, report_settings
from genefill._tables import table_of
from genefill._tables.base import Reading

T = TypeVar("T")


@overload
def impute(x: T, method: str = ..., *, details: Literal[True], **settings: Any) -> Result[T]: ...
@overload
def impute(x: T, method: str = ..., *, uncertainty: Literal[True], **settings: Any) -> Result[T]: ...
@overload
def impute(x: T, method: str = ..., *, draws: int, **settings: Any) -> Result[T]: ...
@overload
def impute(x: T, method: str = ..., **settings: Any) -> T: ...
def impute(
    x: Any,
    method: str = "auto",
    *,
    details: bool = False,
    uncertainty: bool = False,
    draws: int | None = None,
    reference: Any = None,
    model: Model | None = None,
    add_features: bool = False,
    columns: Sequence[Hashable] | None = None,
    zeros: str | None = None,
    long: Sequence[str] | str | None = None,
    layer: str | None = None,
    key_added: str = "imputed",
    scale: str = "auto",
    input_scale: str | None = None,
    empty: str = "keep",
    max_missing: float | None = None,
    min_observed: int | None = None,
    missingness: str = "auto",
    sample_sheet: Any = None,
    sample_column: str | None = None,
    report: str | os.PathLike[str] | None = None,
    seed: int | None = None,
    threads: int | None = None,
    exact: bool = False,
    **options: Any,
) -> Any:
    """Return a copy of `x` with its gaps (NaN, null or -inf) filled.

    Args:
        x: An array, or a pandas or polars frame, with features in rows; or an AnnData object.
        method: One of `methods()`.
        details: Return a `Result`, which adds the mask and the summary.
        uncertainty: Return a `Result` with each estimate's standard deviation.
        draws: Return a `Result` with this many plausible completions.
        reference: Fill each sample on its own from these samples. Features are matched by id.
        model: Or fill each from a model of `fit` or `load`, which has its own method and scale.
        add_features: Add and fill the features that the model has and the frame lacks.
        columns: The frame's columns that are samples; by default, those with measurements.
        zeros: Whether 0 in a frame is a `gap` or a `value`, where its format does not settle that.
        long: The feature, sample and value columns of a frame with a row for each measurement. It comes
            back as a matrix, as the long reports of DIA-NN, Spectronaut, MSstats and Olink do by themselves.
        layer: The AnnData layer to fill; by default, `X`.
        key_added: The AnnData layer that gets the result. The layers with `_mask` and `_sd` after its name get
            those, and `uns` gets the summary under it.
        scale: `auto`, `none`, `log` or `proportion`.
        input_scale: What the values are: `linear`, `log2`, `log10`, `ln`, `ct` or `proportion`; by default, inferred.
        empty: `keep`, `drop` or `fill` a feature or sample that has no observed value.
        max_missing: Leave features alone that have a larger share of gaps, from 0 to 1.
        min_observed: Leave features alone unless some group has this many values of them.
        missingness: Why values are missing, if you know: `random`, `low`, `high` or `feature-limit`.
        sample_sheet: A frame or dict with the samples' names in a column or the index, and their `group` or `batch`.
            If it or `x` has no names, its rows are taken in order. By default, an AnnData object's `obs`.
        sample_column: The sheet's column of the samples' names; by default, the one that matches best.
        report: Write an HTML page about the run to this file.
        seed: The seed of every random step; by default, the command line's.
        threads: How many threads to use; by default, one for each core.
        exact: Compare all pairs in the search for neighbours, however large the matrix is.
        **options: The method's own options, such as `neighbors=15`.

    Raises:
        ValueError: A setting is wrong, or the values do not suit it.
        TypeError: `x` is not a matrix of numbers.
    """
    settings = as_text(method=method, uncertainty=uncertainty, draws=draws, scale=scale, empty=empty)
    settings |= as_text(max_missing=max_missing, min_observed=min_observed, missingness=missingness)
    settings |= as_text(seed=seed, threads=threads, exact=exact, input_scale=input_scale, **options)
    table = table_of(x, Reading(columns, zeros, long, trusts_zeros=reference is not None), layer, key_added)
    given = ", ".join(f"{name}={value}" for name, value in settings.items())
    settings |= as_text(limit=table.limit if model is None else None, call=f"genefill.impute(x, {given})")
    settings |= report_settings(report, table.sample_names()) | as_text(sd_if_any=table.holds_details and model is None)
    if sample_sheet is None and model is None and reference is None:
        sample_sheet = table.groups_and_batches()
    settings |= as_text(sample_sheet=sheet_setting(sample_sheet, table.sample_names(), sample_column))
    job = _native.Job(settings | table.get_declarations())
    if model is not None and reference is not None:
        raise ValueError("give a `model` or a `reference`, not both")
    if add_features and model is None:
        raise ValueError("add_features: give a `model`")
    if model is not None:
        absent = model._native.absent(table.native_ids(), len(table.values)) if add_features else []
        table = table.extended(absent) if absent else table
        outcome = job.run_with_model(table.values, table.native_ids(), model._native, len(absent))
    elif reference is not None:
        known = table_of(
            reference, Reading(zeros=zeros, long=long) if hasattr(reference, "columns") else Reading(), layer
        )
        outcome = job.run_with_reference(table.values, table.native_ids(), known.values, known.native_ids())
    else:
        outcome = job.run(table.values)
    filled = table.filled(_result.filled(outcome), outcome["dropped"])
    is_detailed = details or uncertainty or draws is not None
    if not is_detailed and not table.holds_details:
        return filled
    result = _result.detailed(filled, outcome, table)
    table.keep_details(filled, result.mask, result.sd, result.summary)
    return result if is_detailed else filled
