"""polars frames."""

from collections.abc import Callable, Hashable
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from genefill._tables.base import Floats, id_text
from genefill._tables.frames import FrameTable


class PolarsTable(FrameTable):
    def _where(self, test: Callable[[Any], bool]) -> list[int]:
        return [position for position, dtype in enumerate(self.frame.dtypes) if test(dtype)]

    def numeric_columns(self) -> list[int]:
        return self._where(lambda dtype: dtype.is_numeric())

    def whole_columns(self) -> set[int]:
        return set(self._where(lambda dtype: dtype.is_integer()))

    def text_columns(self) -> list[int]:
        return self._where(lambda dtype: dtype in (pl.String, pl.Categorical, pl.Enum))

    def texts(self, position: int, rows: slice) -> list[str]:
        return ["" if cell is None else id_text(cell) for cell in self.frame.to_series(position)[rows].to_list()]

    def become(self, ids: tuple[str, list[str]], annotations: Any, names: list[str], cells: Floats) -> None:
        samples = [pl.Series(name, column, nan_to_null=True) for name, column in zip(names, cells.T, strict=True)]
        self.frame = pl.DataFrame([pl.Series(*ids), *annotations.get_columns(), *samples])

    def column(self, position: int) -> list[Hashable]:
        return list(self.frame.to_series(position))

    def read(self, positions: list[int], rows: slice) -> Floats:
        if not positions:
            return np.empty((len(self.frame[rows]), 0))
        values: Floats = self.frame[rows][:, positions].cast(pl.Float64).to_numpy()
        return values

    def replace(self, positions: list[int], cells: NDArray[Any], keep_floats: bool) -> Any:
        names, dtypes = self.frame.columns, self.frame.dtypes

        def series(position: int, values: NDArray[Any]) -> Any:
            column = pl.Series(names[position], values, nan_to_null=True)
            return column.cast(dtypes[position]) if keep_floats and dtypes[position].is_float() else column

        return self.frame.with_columns(list(map(series, positions, cells.T)))

    def with_features(self, ids: list[str]) -> Any:
        if not self._label_columns():
            return None
        column = self.frame.to_series(self._label_columns()[0])
        more = pl.Series(column.name, ids, pl.String).cast(column.dtype)
        return pl.concat([self.frame, more.to_frame()], how="diagonal")

    def take(self, frame: Any, rows: NDArray[np.intp], columns: NDArray[np.intp]) -> Any:
        return frame[:, columns.tolist()][rows]
