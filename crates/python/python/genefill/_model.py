"""A model that is fitted once, and fills new samples."""

import json
import os
from collections.abc import Hashable, Sequence
from typing import Any

from genefill import _native
from genefill._sample_sheet import sheet_setting
from genefill._settings import as_text
from genefill._tables import table_of
from genefill._tables.base import Reading


class Model:
    """What `fit` learnt. Pass it to `impute` as `model`. It holds no sample's values, but is no anonymisation.

    Attributes:
        method: The method's name.
        features: The number of features that it learnt from.
        samples: The number of samples.
    """

    def __init__(self, native: _native.TrainedModel) -> None:
        self._native = native
        description = json.loads(native.describe())
        self.method: str = description["method"]
        self.features: int = description["features"]
        self.samples: int = description["samples"]

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a file that `load`, the command line and R read."""
        self._native.save(path)

    def __repr__(self) -> str:
        return f"<genefill.Model: {self.method}, from {self.features} features and {self.samples} samples>"


def fit(
    x: Any,
    method: str = "auto",
    *,
    columns: Sequence[Hashable] | None = None,
    zeros: str | None = None,
    long: Sequence[str] | str | None = None,
    layer: str | None = None,
    sample_sheet: Any = None,
    sample_column: str | None = None,
    **settings: Any,
) -> Model:
    """Learn from `x` once, so as to fill new samples.

    The arguments are those of `impute`. The `settings` are `scale`, `input_scale`, `max_missing`, `min_observed`,
    `missingness`, `seed` and `threads`.
    """
    table = table_of(x, Reading(columns, zeros, long), layer)
    sheet = sheet_setting(sample_sheet, table.sample_names(), sample_column)
    job = _native.Job(
        as_text(method=method, sample_sheet=sheet, limit=table.limit, **settings) | table.get_declarations()
    )
    return Model(job.train(table.values, table.native_ids())[0])


def load(path: str | os.PathLike[str]) -> Model:
    """Read a model file. No code in it runs."""
    return Model(_native.TrainedModel.load(path))
