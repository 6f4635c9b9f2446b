from collections.abc import Sequence
from typing import TypeAlias, TypedDict, final, type_check_only

import numpy as np
from _typeshed import StrPath
from numpy.typing import NDArray

_Floats: TypeAlias = NDArray[np.float64]
# The features' ids, if they have any, and whether those are a frame's own row numbers.
_Ids: TypeAlias = tuple[list[str] | None, bool]

VERSION: str

@type_check_only
class Outcome(TypedDict):
    """`values`, `sd` and each of `draws` have one entry for each of `gaps`; NaN is a gap that stays."""

    shape: tuple[int, int]
    cells: _Floats  # a flat copy of the input, row by row
    gaps: NDArray[np.uintp]  # places in `cells`
    values: _Floats
    sd: _Floats | None
    draws: list[_Floats]
    dropped: tuple[list[int], list[int]]  # features and samples
    summary: str  # JSON

@final
class Job:
    """Checked settings. Matrices have features in rows; work releases the GIL and can be interrupted."""

    def __new__(cls, settings: dict[str, str]) -> Job: ...
    def run(self, values: _Floats) -> Outcome: ...
    def run_with_reference(self, values: _Floats, own: _Ids, reference: _Floats, known: _Ids) -> Outcome: ...
    def run_with_model(self, values: _Floats, own: _Ids, model: TrainedModel, added: int) -> Outcome: ...
    def trains(self) -> bool: ...
    def train(self, values: _Floats, own: _Ids) -> tuple[TrainedModel, Outcome]: ...
    def check_blockwise(self) -> None: ...
    def sample(self, block: _Floats, first_row: int) -> RowSample: ...
    def fit(self, sample: RowSample) -> Model: ...
    def fill(self, model: Model, block: _Floats, first_row: int) -> Outcome: ...

@final
class RowSample:
    """The rows that a model learns from. It pickles."""

    def merged(self, others: Sequence[RowSample]) -> RowSample: ...

@final
class Model:
    """What fills any block of rows. It pickles."""

@final
class TrainedModel:
    """What fills new samples. It pickles as the content of a model file."""

    def __new__(cls, bytes: bytes) -> TrainedModel: ...
    @staticmethod
    def load(path: StrPath) -> TrainedModel: ...
    def save(self, path: StrPath) -> None: ...
    def describe(self) -> str: ...
    def names(self) -> list[str] | None: ...
    def places(self, own: _Ids, features: int) -> list[int | None]: ...
    def absent(self, own: _Ids, features: int) -> list[str]: ...

def add_summaries(first: str, others: Sequence[str]) -> str:
    """The summary of a matrix from those of its blocks, all as JSON."""

def summary_text(summary: str) -> str:
    """A summary in JSON as the lines that the command line prints."""

def methods() -> str:
    """The rows of the table of methods, as JSON."""

def compare(values: _Floats, methods: Sequence[str], rates: Sequence[float], settings: dict[str, str]) -> str:
    """The rows of a comparison, as JSON."""

def test(
    values: _Floats, features: Sequence[tuple[str, Sequence[str]]], adjust: Sequence[str], settings: dict[str, str]
) -> tuple[list[tuple[str, int | list[str] | _Floats | NDArray[np.int64]]], str]:
    """The named columns of a test, where a number stands for that column of `features`; then a JSON summary."""

def sample_sheet(
    columns: Sequence[tuple[str, Sequence[str]]],
    level_orders: Sequence[tuple[str, Sequence[str]]],
    sample_column: str | None,
    names: Sequence[str] | None,
) -> str:
    """The setting for a sheet, matched to these samples' names or else taken in order."""

def judged_step(rows: int, columns: int) -> int:
    """Every so many rows tell what a frame's columns are."""

def read_frame(
    names: Sequence[str],
    numbers: tuple[Sequence[int], _Floats],
    texts: Sequence[tuple[int, Sequence[str]]],
    has_index: bool,
    columns: Sequence[int] | None,
    zeros: str | None,
    long: Sequence[str],
) -> str:
    """How to read a frame whose judged rows have these numbers and texts, by position; as JSON."""

def numbers_of(column: str, texts: Sequence[str]) -> tuple[list[float], str | None]:
    """A sample that is held as text, and the setting `limit` if words in it stand for one."""

def pivot(
    feature: Sequence[Sequence[str]], sample: Sequence[Sequence[str]]
) -> tuple[list[str], list[str], NDArray[np.uintp], NDArray[np.uintp]]:
    """From a long table's key columns: the matrix's ids and names, and each row's row and column there."""
