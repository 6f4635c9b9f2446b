"""Which features changed between groups of samples."""

import json
import os
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any

from genefill import _native
from genefill._sample_sheet import sheet_setting
from genefill._settings import as_text, join_items, report_settings
from genefill._tables import is_instance, table_of
from genefill._tables.base import Reading, id_text


@dataclass(frozen=True, repr=False)
class Findings:
    """A test's `table` of results, and the `summary` of what it did, as `--summary` writes it."""

    table: Any
    summary: dict[str, Any]

    def __repr__(self) -> str:
        return f"<genefill.Findings: {len(self.table):,} rows in .table, and .summary>"


def test(
    x: Any,
    sample_sheet: Any = None,
    *,
    by: str = "group",
    baseline: Hashable | None = None,
    adjust: Sequence[str] | str = (),
    normalize: str = "mode",
    normalize_on: Sequence[Hashable] | str = (),
    variance: str = "auto",
    keep_flagged: bool = False,
    sample_column: str | None = None,
    details: bool = False,
    columns: Sequence[Hashable] | None = None,
    zeros: str | None = None,
    long: Sequence[str] | str | None = None,
    layer: str | None = None,
    scale: str = "auto",
    input_scale: str | None = None,
    missingness: str = "auto",
    report: str | os.PathLike[str] | None = None,
    seed: int | None = None,
    threads: int | None = None,
) -> Any:
    """Find the features of `x` that changed between groups of samples. Give it `x` with its gaps, not filled.

    An AnnData object that `impute` returned is tested on its observed values, by its mask.
    The other arguments are those of `impute`.

    Args:
        sample_sheet: A frame or dict with the samples' names in a column or the index, and their groups; by
            default, an AnnData object's `obs`. A sample without a group is left out.
        by: The sheet's column of the groups.
        baseline: The group that every other is compared with; by default, the first category of a categorical
            column, or else the group of the first sample.
        adjust: Columns to adjust for, such as batches, pairs or age. `factor(NAME)` or `numeric(NAME)` says what
            a column of numbers means.
        normalize: `mode` withstands many changes in one direction; `median` assumes that few features change; `none`
            leaves the samples as they are.
        normalize_on: The ids of reference features to normalise on, such as housekeeping genes or spike-ins.
        variance: Which groups share a variance: `auto`, `pooled` or `by-group`.
        keep_flagged: Also test the rows that are flagged as decoys or contaminants.
        details: Return `Findings`, which adds the summary.

    Returns:
        A row for each contrast and feature: a polars frame if `x` is one, else a pandas frame.
    """
    table = table_of(x, Reading(columns, zeros, long), layer)
    sheet = table.own_sheet() if sample_sheet is None else sample_sheet
    settings = as_text(by=by, baseline=None if baseline is None else id_text(baseline), normalize=normalize)
    settings |= as_text(scale=scale, missingness=missingness, limit=table.limit, seed=seed, threads=threads)
    settings |= (
        as_text(variance=variance, keep_flagged=keep_flagged, input_scale=input_scale) | table.get_declarations()
    )
    settings |= as_text(normalize_on=normalize_on if isinstance(normalize_on, str) else join_items(normalize_on))
    settings |= as_text(sample_sheet=sheet_setting(sheet, table.sample_names(), sample_column))
    settings |= report_settings(report, None)
    features = table.feature_columns()
    feature_texts = [(name, list(map(id_text, cells))) for name, cells in features]
    terms = [adjust] if isinstance(adjust, str) else list(adjust)
    found, text = _native.test(table.get_observed_values(), feature_texts, terms, settings)
    summary = json.loads(text)
    repeats = len(summary["contrasts"])
    cells = {name: features[source][1] * repeats if isinstance(source, int) else source for name, source in found}
    if is_instance(x, "polars", "DataFrame"):
        import polars as pl

        frame: Any = pl.DataFrame(cells, nan_to_null=True)
    else:
        import pandas as pd

        frame = pd.DataFrame(cells)
    return Findings(frame, summary) if details else frame


# pytest would collect this function from any test module that imports it.
test.__test__ = False  # type: ignore[attr-defined]
