"""Filling a matrix that outgrows one machine.

Each worker samples the rows of its blocks, the samples merge in a tree, one worker fits the model,
and each block is then filled where it lies. No process holds the matrix.
"""

import itertools
import json
import os
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np

from genefill import _native, _result
from genefill._result import Result
from genefill._sample_sheet import sheet_setting
from genefill._settings import as_text, join_items
from genefill._tables import table_of
from genefill._tables.base import Reading
from genefill._tables.pandas import PandasTable

try:
    import dask
    import dask.array as da
    import dask.dataframe as dd
except ImportError as error:
    raise ImportError("genefill.dask needs Dask: install genefill[dask]") from error

# One task merges this many samples of rows.
_FAN_IN = 4

_Settings = dict[str, str]
_Columns = Sequence[Hashable] | None


def impute(
    x: Any,
    method: str = "auto",
    *,
    details: bool = False,
    uncertainty: bool = False,
    draws: int | None = None,
    columns: _Columns = None,
    zeros: str | None = None,
    scale: str = "auto",
    empty: str = "keep",
    max_missing: float | None = None,
    min_observed: int | None = None,
    missingness: str = "auto",
    sample_sheet: Any = None,
    sample_column: str | None = None,
    input_scale: str | None = None,
    seed: int | None = None,
    threads: int | None = None,
) -> Any:
    """Fit once, now, and return a lazy collection that fills `x` block by block.

    `x` has features in rows. It is a Dask array, a Dask frame, or the path of a Parquet data set,
    which gives a frame. The other arguments are those of `genefill.impute`, but `method` is `auto`,
    `empty` is `keep` or `fill`, and `threads` counts for each task: by default, every core for the
    fit and one for a block. Every part of a `Result` is lazy, its summary too.
    """
    if empty == "drop":
        raise ValueError("empty: blocks keep their shape, so give `keep` or `fill`")
    settings = as_text(uncertainty=uncertainty, draws=draws, scale=scale, empty=empty, max_missing=max_missing)
    settings |= as_text(min_observed=min_observed, missingness=missingness, method=method, seed=seed, threads=threads)
    _native.Job(settings).check_blockwise()
    how = Reading(columns, zeros)
    blocks = _ArrayBlocks(x, how) if isinstance(x, da.Array) else _FrameBlocks(x, how)
    settings |= as_text(sample_sheet=sheet_setting(sample_sheet, blocks.how.columns, sample_column), limit=blocks.limit)
    settings |= as_text(input_scale=input_scale, value_names=join_items(blocks.how.columns or ()))
    placed = list(zip(blocks.parts, itertools.accumulate(blocks.lengths, initial=0), strict=False))
    for_block = {"threads": "1"} | settings

    model = _fit([dask.delayed(_sample)(for_block, *block, blocks.how) for block in placed], settings)
    results = [dask.delayed(_fill)(for_block, model, *block, blocks.how) for block in placed]
    filled = blocks.join([result.filled for result in results], blocks.dtype)
    if not details and not uncertainty and draws is None:
        return filled
    return Result(
        filled=filled,
        mask=blocks.join([result.mask for result in results], bool),
        sd=blocks.join([result.sd for result in results], float) if uncertainty else None,
        draws=[blocks.join([result.draws[draw] for result in results], float) for draw in range(draws or 0)],
        summary=dask.delayed(_add_summaries)(*(result.summary for result in results)),
    )


class _ArrayBlocks:
    """An array as blocks of whole rows."""

    how = Reading()
    limit = None

    def __init__(self, array: Any, how: Reading) -> None:
        if array.ndim != 2:
            raise TypeError(f"give a matrix, not an array with {array.ndim} dimensions")
        if how != self.how:
            raise ValueError("`columns` and `zeros` are for a data frame")
        self.dtype = np.float32 if array.dtype == np.float32 else np.float64
        if np.isnan(array.shape).any():
            array = array.copy().compute_chunk_sizes()
        if array.numblocks[1] > 1:
            array = array.rechunk({0: "auto", 1: -1})
        self.parts, self.lengths, self.width = list(array.to_delayed().ravel()), array.chunks[0], array.shape[1]

    def join(self, parts: list[Any], dtype: Any) -> Any:
        shapes = [(length, self.width) for length in self.lengths]
        return da.concatenate([da.from_delayed(*part, dtype=dtype) for part in zip(parts, shapes, strict=True)])


class _FrameBlocks:
    """A frame's partitions. They must agree on types, so every sample becomes float64."""

    dtype = float

    def __init__(self, frame: Any, how: Reading) -> None:
        if isinstance(frame, str | os.PathLike):
            frame = dd.read_parquet(frame)
        if not isinstance(frame, dd.DataFrame):
            raise TypeError(f"give a Dask array, a Dask frame or a Parquet path, not {type(frame).__name__}")
        self.frame = frame.optimize()
        self.parts = self.frame.to_delayed(optimize_graph=False)
        self.lengths = dask.compute(*map(dask.delayed(len), self.parts))
        step = _native.judged_step(sum(self.lengths), len(frame.columns))
        starts = itertools.accumulate(self.lengths, initial=0)
        judged = [part.iloc[-start % step :: step] for part, start in zip(self.parts, starts, strict=False)]
        self.how, self.limit, self.empty = dask.delayed(_choose_columns)(judged, how).compute()

    def join(self, parts: list[Any], dtype: Any) -> Any:
        meta = self.empty.astype(dict.fromkeys(self.how.columns or (), dtype))
        return dd.from_delayed(parts, meta=meta, divisions=self.frame.divisions, verify_meta=False)


def _choose_columns(judged: list[Any], how: Reading) -> tuple[Reading, str | None, Any]:
    """How to read every partition, from their `judged` rows; what those say of a limit; and a frame without rows."""
    part = dd.dispatch.concat(judged)
    table = PandasTable(part, how)
    if table.frame is not part or table.parts > 1:
        raise ValueError("blocks need one feature in each row; use genefill.impute for a long table or one of sites")
    # A partition asks about zeros only if these rows left that open.
    zeros = "gap" if table.zero_is_gap else "value" if (table.values == 0).any() else how.zeros
    return Reading(table.sample_names(), zeros), table.limit, part.iloc[:0].copy()


def _fit(samples: list[Any], settings: _Settings) -> Any:
    """The model, kept on a worker. If that one is lost, Dask fits the same model again."""
    while len(samples) > 1:
        samples = [dask.delayed(_merge)(*samples[at : at + _FAN_IN]) for at in range(0, len(samples), _FAN_IN)]
    model = dask.delayed(_fit_sample)(settings, samples[0]).persist()
    # Waiting raises any error here, without bringing the model.
    dask.delayed(bool)(model).compute()
    return model


def _sample(settings: _Settings, block: Any, first_row: int, how: Reading) -> _native.RowSample:
    try:
        return _native.Job(settings).sample(table_of(block, how).values, first_row)
    except ValueError as error:
        raise ValueError(f"in the block that starts at feature {first_row + 1}: {error}") from None


def _merge(first: _native.RowSample, *others: _native.RowSample) -> _native.RowSample:
    return first.merged(others)


def _fit_sample(settings: _Settings, sample: _native.RowSample) -> _native.Model:
    return _native.Job(settings).fit(sample)


def _fill(settings: _Settings, model: _native.Model, block: Any, first_row: int, how: Reading) -> Result[Any]:
    table = table_of(block, how)
    outcome = _native.Job(settings).fill(model, table.values, first_row)
    cells = _result.filled(outcome)
    filled = table.filled(cells, outcome["dropped"])
    # Partitions must agree on their types.
    filled = filled if how.columns is None else filled.astype(dict.fromkeys(how.columns, float))
    return _result.detailed(filled, outcome, table)


def _add_summaries(first: Any, *others: Any) -> Any:
    return json.loads(_native.add_summaries(json.dumps(first), [json.dumps(other) for other in others]))
