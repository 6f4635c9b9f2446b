"""What pandas and polars frames share: some columns are samples, and the others pass through."""

import json
from abc import abstractmethod
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from genefill import _native
from genefill._settings import join_items
from genefill._tables.base import Dropped, Floats, Ids, Named, Reading, Table, kept

ALL = slice(None)


class FrameTable(Table):
    """A data frame with features in rows. `samples` are the positions of its columns that hold `values`.

    A long frame is pivoted first. Where each row holds several `parts`, such as a site's
    multiplicities, each is a row of `values`.
    """

    def __init__(self, frame: Any, how: Reading) -> None:
        self.frame = frame
        found = self._ask(how)
        self._header = list(frame.columns)
        self._value_name: Hashable | None = self._header[found["value"]] if "value" in found else None
        if "value" in found:
            found = self._ask(self._pivot(found))
        self.samples: list[int] = found["samples"]
        self.parts: int = found["parts"]
        self.zero_is_gap: bool = found["zero_is_gap"]
        self._id: int | None = found["id"]
        self._cells = self._numbers(self.samples)
        if found["if_zeros"] and not how.trusts_zeros and (self._cells == 0).any():
            raise ValueError(found["if_zeros"])
        values = np.where(self._cells == 0, np.nan, self._cells) if self.zero_is_gap else self._cells
        self.values = values if self.parts == 1 else values.reshape(len(values) * self.parts, -1)

    def get_declarations(self) -> dict[str, str]:
        value_names = self.sample_names() if self._value_name is None else [self._value_name]
        return {"header": join_items(self._header), "value_names": join_items(value_names)}

    def _ask(self, how: Reading) -> Any:
        """What the engine makes of some evenly spaced rows."""
        names = [str(name) for name in self.frame.columns]
        numeric, rows = self.numeric_columns(), slice(None, None, _native.judged_step(*self.frame.shape))
        texts = [(position, self.texts(position, rows)) for position in self.text_columns()]
        columns = None if how.columns is None else self._find(how.columns)
        long = how.long.split(",") if isinstance(how.long, str) else list(how.long or ())
        numbers = (numeric, self.read(numeric, rows))
        return json.loads(_native.read_frame(names, numbers, texts, self.has_index(), columns, how.zeros, long))

    def _find(self, columns: Sequence[Hashable]) -> list[int]:
        wanted = {columns} if isinstance(columns, str) else set(columns)
        if absent := wanted - set(self.frame.columns):
            raise ValueError(f"columns: the frame has no column `{min(map(str, absent))}`")
        return [position for position, name in enumerate(self.frame.columns) if name in wanted]

    def _numbers(self, positions: list[int]) -> Floats:
        """These columns, of which some may hold numbers as text."""
        numeric = set(self.numeric_columns())
        if numeric.issuperset(positions):
            return self.read(positions, ALL)
        values = np.empty((len(self.frame), len(positions)))
        for index, position in enumerate(positions):
            if position in numeric:
                values[:, [index]] = self.read([position], ALL)
            else:
                values[:, index], limit = _native.numbers_of(
                    str(self.frame.columns[position]), self.texts(position, ALL)
                )
                self.limit = self.limit or limit
        return values

    def _pivot(self, long: Any) -> Reading:
        """Replace a long frame by its matrix, and say how to read that."""
        feature, sample = ([self.texts(position, ALL) for position in long[key]] for key in ("feature", "sample"))
        ids, names, rows, columns = _native.pivot(feature, sample)
        cells = np.full((len(ids), len(names)), np.nan)
        cells[rows, columns] = self._numbers([long["value"]])[:, 0]
        id_name = str(self.frame.columns[long["feature"][0]]) if len(feature) == 1 else "id"
        first_rows = np.unique(rows, return_index=True)[1].astype(np.intp)
        annotations = self.take(self.frame, first_rows, np.array(long["annotations"], np.intp))
        self.become((id_name, ids), annotations, names, cells)
        return Reading(columns=names, zeros=long["zeros"])

    def _label_columns(self) -> list[int]:
        """The ids, unless an index has them, and then the text columns."""
        samples = set(self.samples)
        texts = [position for position in self.text_columns() if position not in samples and position != self._id]
        if self._id is not None:
            return [self._id, *texts]
        return texts or ([] if 0 in samples or self.has_index() else [0])

    def ids(self) -> list[Hashable] | None:
        return next((self.column(position) for position in self._label_columns()), None)

    def native_ids(self) -> Ids:
        if self.ids() is None:
            return ([str(row) for row in range(len(self.values))], True)
        ids = super().native_ids()[0] or []
        suffixes = [
            f"___{self._name_and_part(index)[1]}" for index in range(0, len(self.samples), self.values.shape[1])
        ]
        return (ids if self.parts == 1 else [name + suffix for name in ids for suffix in suffixes], False)

    def _name_and_part(self, index: int) -> tuple[str, str]:
        name, _, part = str(self.frame.columns[self.samples[index]]).rpartition("___")
        return name, part

    def feature_columns(self) -> list[Named]:
        columns = self.labels() or super().feature_columns()
        if self.parts == 1:
            return columns
        repeated: list[Named] = [(name, [cell for cell in cells for _ in range(self.parts)]) for name, cells in columns]
        return [(columns[0][0], list(self.native_ids()[0] or ())), *repeated[1:]]

    def labels(self) -> list[Named]:
        """The ids and the text annotations of the frame's rows."""
        return [(str(self.frame.columns[position]), self.column(position)) for position in self._label_columns()]

    def sample_names(self) -> list[Hashable]:
        if self.parts > 1:
            return [self._name_and_part(index)[0] for index in range(self.values.shape[1])]
        names = list(self.frame.columns)
        return [names[position] for position in self.samples]

    def filled(self, cells: Floats, dropped: Dropped) -> Any:
        cells = cells.reshape(self._cells.shape)
        if self.zero_is_gap:
            cells = np.where(np.isnan(cells), self._cells, cells)
        # A whole-number column keeps its type, and every digit, unless it has a gap.
        whole, values = self.whole_columns(), self.values.reshape(cells.shape)
        changed = [
            index
            for index, position in enumerate(self.samples)
            if position not in whole or np.isnan(values[:, index]).any()
        ]
        cells = cells if len(changed) == len(self.samples) else cells[:, changed]
        frame = self.replace([self.samples[index] for index in changed], cells, keep_floats=True)
        return self._without(frame, dropped)

    def like(self, cells: NDArray[Any], dropped: Dropped) -> Any:
        return self._without(self.replace(self.samples, cells.reshape(self._cells.shape), keep_floats=False), dropped)

    def _without(self, frame: Any, dropped: Dropped) -> Any:
        """A row goes if all its parts do."""
        if not any(dropped):
            return frame
        rows, counts = np.unique(np.array(dropped[0], np.intp) // self.parts, return_counts=True)
        columns = np.reshape(self.samples, (self.parts, -1))[:, dropped[1]].ravel()
        return self.take(frame, *map(kept, frame.shape, (rows[counts == self.parts].tolist(), columns.tolist())))

    def extended(self, ids: list[str]) -> Table:
        frame = self.with_features(ids) if self.parts == 1 else None
        if frame is None:
            return super().extended(ids)
        return type(self)(frame, Reading(self.sample_names(), "gap" if self.zero_is_gap else "value"))

    @abstractmethod
    def with_features(self, ids: list[str]) -> Any:
        """The frame with a row of nulls for each id; `None` if it has no place for them."""

    def has_index(self) -> bool:
        """Whether the rows have labels outside the columns."""
        return False

    @abstractmethod
    def numeric_columns(self) -> list[int]: ...

    @abstractmethod
    def whole_columns(self) -> set[int]: ...

    @abstractmethod
    def text_columns(self) -> list[int]: ...

    @abstractmethod
    def texts(self, position: int, rows: slice) -> list[str]:
        """A column's cells as text, which is empty for a null."""

    @abstractmethod
    def column(self, position: int) -> list[Hashable]: ...

    @abstractmethod
    def read(self, positions: list[int], rows: slice) -> Floats: ...

    @abstractmethod
    def become(self, ids: tuple[str, list[str]], annotations: Any, names: list[str], cells: Floats) -> None:
        """Take a new frame of these columns."""

    @abstractmethod
    def replace(self, positions: list[int], cells: NDArray[Any], keep_floats: bool) -> Any:
        """A copy with `cells` in these columns. With `keep_floats`, a float column keeps its type."""

    @abstractmethod
    def take(self, frame: Any, rows: NDArray[np.intp], columns: NDArray[np.intp]) -> Any: ...
