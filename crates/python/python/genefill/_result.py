"""What a run returns on request."""

from __future__ import annotations

import json
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from genefill import _native

if TYPE_CHECKING:
    from genefill._native import Outcome
    from genefill._tables.base import Table

T = TypeVar("T")


@dataclass(frozen=True, eq=False, repr=False)
class Result(Generic[T]):
    """A filled matrix and its details. `mask`, `sd` and each of `draws` are laid out like it.

    Attributes:
        filled: What `impute` returns without details.
        mask: True where a cell was filled.
        sd: With `uncertainty=True`, each estimate's standard deviation, and 0 where observed.
        draws: With `draws=N`, that many plausible completions.
        summary: What was done, as the command line's `--summary` says it.
    """

    filled: T
    mask: Any
    sd: Any
    draws: list[Any]
    summary: Any

    def __repr__(self) -> str:
        # Dask's summary is lazy.
        lines = _native.summary_text(json.dumps(self.summary)) if isinstance(self.summary, dict) else "Not yet computed"
        parts = ["filled", "mask", *(["sd"] * (self.sd is not None)), *(["draws"] * bool(self.draws)), "summary"]
        return f"genefill.Result with .{', .'.join(parts)}\n{lines}"


def filled(outcome: Outcome) -> NDArray[np.float64]:
    """The filled matrix, written over the outcome's copy of the input."""
    return _spread(outcome, outcome["values"], outcome["cells"])


def detailed(filled: T, outcome: Outcome, table: Table) -> Result[T]:
    """`filled` with the outcome's details, laid out like `table`."""

    def like(per_gap: NDArray[Any], cells: NDArray[Any]) -> Any:
        return table.like(_spread(outcome, per_gap, cells), outcome["dropped"])

    size = outcome["cells"].size
    return Result(
        filled=filled,
        mask=like(~np.isnan(outcome["values"]), np.zeros(size, dtype=bool)),
        sd=None if outcome["sd"] is None else like(outcome["sd"], np.zeros(size)),
        draws=[like(draw, outcome["cells"].copy()) for draw in outcome["draws"]],
        summary=json.loads(outcome["summary"]),
    )


def _spread(outcome: Outcome, per_gap: NDArray[Any], cells: NDArray[Any]) -> NDArray[Any]:
    cells[outcome["gaps"]] = per_gap
    return cells.reshape(outcome["shape"])
