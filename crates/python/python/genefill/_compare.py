"""The methods, and how well each does on a matrix."""

import json
import os
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np

from genefill import _native
from genefill._sample_sheet import sheet_setting
from genefill._settings import as_text, report_settings
from genefill._tables import is_instance, table_of
from genefill._tables.base import Reading


def methods() -> Any:
    """Return a pandas frame of the methods: their options, what they do and when to use them."""
    return _frame(_native.methods(), polars=False)


def compare(
    x: Any,
    methods: Sequence[str] | str = (),
    *,
    rates: Sequence[float] | float = (),
    pattern: str = "auto",
    repeats: int | None = None,
    clustering: str | bool = False,
    columns: Sequence[Hashable] | None = None,
    zeros: str | None = None,
    long: Sequence[str] | str | None = None,
    layer: str | None = None,
    scale: str = "auto",
    input_scale: str | None = None,
    sample_sheet: Any = None,
    sample_column: str | None = None,
    report: str | os.PathLike[str] | None = None,
    seed: int | None = None,
    threads: int | None = None,
    exact: bool = False,
) -> Any:
    """Hide known values of `x`, and rank methods by how well they restore them.

    The other arguments are those of `impute`.

    Args:
        methods: Names from `methods()`; by default, a selection.
        rates: The percentages of the known values to hide; by default, 5 and 10.
        pattern: `random`, `copied`, `per-row`, `per-column` or `low`; `auto` follows the real gaps' causes.
        repeats: How many times to hide values at each rate; by default, enough for a stable ranking.
        clustering: Also measure how far clusters of features move, by `pam` (or True) or `k-means`.

    Returns:
        A row for each rate and method, best first: a polars frame if `x` is one, else a pandas frame.
    """
    algorithm = "pam" if clustering is True else clustering or None
    settings = as_text(pattern=pattern, repeats=repeats, clustering=algorithm, scale=scale, input_scale=input_scale)
    settings |= as_text(seed=seed, threads=threads, exact=exact)
    table = table_of(x, Reading(columns, zeros, long), layer)
    sheet = table.groups_and_batches() if sample_sheet is None else sample_sheet
    settings |= (
        as_text(sample_sheet=sheet_setting(sheet, table.sample_names(), sample_column)) | table.get_declarations()
    )
    settings |= report_settings(report, table.sample_names())
    names = [methods] if isinstance(methods, str) else list(methods)
    rows = _native.compare(table.values, names, np.ravel(rates).tolist(), settings)
    return _frame(rows, polars=is_instance(x, "polars", "DataFrame"))


def _frame(rows: str, polars: bool) -> Any:
    """A frame from JSON rows. A column of nulls is an undefined measure, unless it is `error`."""
    records = json.loads(rows)
    columns = {name: [record[name] for record in records] for name in records[0]}
    undefined = [name for name, cells in columns.items() if name != "error" and all(cell is None for cell in cells)]
    if polars:
        import polars as pl

        return pl.DataFrame(columns, schema_overrides=dict.fromkeys(undefined, pl.Float64) | {"error": pl.String})
    import pandas as pd

    return pd.DataFrame(columns).astype(dict.fromkeys(undefined, float))
