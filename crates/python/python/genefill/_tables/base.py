"""What every kind of input provides."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from genefill._settings import join_items

Floats = NDArray[np.float64]
Dropped = tuple[list[int], list[int]]
Ids = tuple[list[str] | None, bool]
Named = tuple[str, list[Hashable]]


@dataclass(frozen=True)
class Reading:
    """What the caller said of a data frame; see `impute`."""

    columns: Sequence[Hashable] | None = None
    zeros: str | None = None
    long: Sequence[str] | str | None = None
    trusts_zeros: bool = False


class Table(ABC):
    """An input's `values`, with features in rows. They may share its memory, so they are only read."""

    values: Floats
    # The setting for what words such as `Undetermined` say of the gaps.
    limit: str | None = None
    holds_details = False

    @abstractmethod
    def filled(self, cells: Floats, dropped: Dropped) -> Any:
        """A copy of the input with `cells` for its values, without the `dropped` features and samples."""

    @abstractmethod
    def like(self, cells: NDArray[Any], dropped: Dropped) -> Any:
        """Other `cells`, such as a mask, laid out like the input."""

    def ids(self) -> list[Hashable] | None:
        """The features' names, if they have any."""
        return None

    def sample_names(self) -> list[Hashable] | None:
        """The samples' names, if they have any."""
        return None

    def feature_columns(self) -> list[Named]:
        """The ids, which are positions if there are none, and then the text annotations."""
        return [("id", list(range(len(self.values))))]

    def groups_and_batches(self) -> Any:
        """The sample sheet that the input itself has for a fill, if any."""
        return None

    def keep_details(self, filled: Any, mask: Any, sd: Any, summary: Any) -> None:
        """Store them in `filled`, if it `holds_details`."""
        return

    def own_sheet(self) -> Any:
        """What the input itself says of its samples, if anything."""
        return None

    def get_declarations(self) -> dict[str, str]:
        """The settings from which the engine learns the scale that the column names declare."""
        return {"value_names": join_items(self.sample_names() or ())}

    def get_observed_values(self) -> Floats:
        """The values without those that genefill imputed, if the input has their mask."""
        return self.values

    def native_ids(self) -> Ids:
        """The ids as the engine takes them."""
        ids = self.ids()
        return (None if ids is None else list(map(id_text, ids)), False)

    def extended(self, ids: list[str]) -> Table:
        """The table with further features, which have these `ids` and only gaps."""
        raise ValueError("add_features: only a data frame with an id for each feature takes further features")


def id_text(label: Hashable) -> str:
    """A whole number is one id whatever its type, as pandas turns integers with a gap into floats."""
    return str(int(label) if isinstance(label, float | np.floating) and label.is_integer() else label)


def like_ids(texts: list[str], are_integers: bool) -> list[Hashable]:
    """The inverse of `id_text`."""
    return [int(text) if are_integers else text for text in texts]


def kept(count: int, dropped: list[int]) -> NDArray[np.intp]:
    """The positions that stay."""
    return np.delete(np.arange(count), dropped)
