"""pandas frames. Columns go by position, since their names may repeat."""

from collections.abc import Hashable
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from genefill._tables.base import Floats, Named, id_text, kept, like_ids
from genefill._tables.frames import FrameTable

# What `infer_dtype` calls Python numbers in a column of objects.
NUMBERS = {"floating", "integer", "integer-na", "mixed-integer-float", "decimal"}


class PandasTable(FrameTable):
    @cached_property
    def kinds(self) -> list[str]:
        """NumPy's letter for each column's type, with `O` for any text."""

        def kind(position: int, dtype: Any) -> str:
            if dtype.kind == "O" and not isinstance(dtype, pd.CategoricalDtype):
                return "f" if pd.api.types.infer_dtype(self.frame.iloc[:, position]) in NUMBERS else "O"
            return "O" if dtype.kind == "U" else str(dtype.kind)

        return [kind(position, dtype) for position, dtype in enumerate(self.frame.dtypes)]

    def _of_kind(self, letters: str) -> list[int]:
        return [position for position, kind in enumerate(self.kinds) if kind in letters]

    def numeric_columns(self) -> list[int]:
        return self._of_kind("fiu")

    def whole_columns(self) -> set[int]:
        return set(self._of_kind("iu"))

    def text_columns(self) -> list[int]:
        return self._of_kind("O")

    def has_index(self) -> bool:
        # Row numbers that are left after a filter are no labels.
        return self.frame.index.dtype.kind not in "iu" or self.frame.index.name is not None

    def ids(self) -> list[Hashable] | None:
        return self.frame.index.tolist() if self._index_holds_ids() else super().ids()

    def _index_holds_ids(self) -> bool:
        """Unnamed integers are ids too, unless they count the rows or a column holds ids."""
        return self.has_index() or not (
            self._label_columns() or self.frame.index.equals(pd.RangeIndex(len(self.frame)))
        )

    def labels(self) -> list[Named]:
        index = [(str(self.frame.index.name or "id"), list(self.frame.index))] if self._index_holds_ids() else []
        return [*index, *super().labels()]

    def with_features(self, ids: list[str]) -> Any:
        frame = self.frame
        if self._index_holds_ids() or not self._label_columns():
            index = pd.Index(like_ids(ids, frame.index.dtype.kind in "iuf"), name=frame.index.name)
            return pd.concat([frame, pd.DataFrame(index=index)])
        position = self._label_columns()[0]
        more = pd.DataFrame({frame.columns[position]: like_ids(ids, self.kinds[position] != "O")})
        return pd.concat([frame, more], ignore_index=True)

    def texts(self, position: int, rows: slice) -> list[str]:
        cells = self.frame.iloc[rows, position]
        return [cell if type(cell) is str else id_text(cell) for cell in cells.astype(object).where(cells.notna(), "")]

    def become(self, ids: tuple[str, list[str]], annotations: Any, names: list[str], cells: Floats) -> None:
        parts = [pd.DataFrame(dict([ids])), annotations.reset_index(drop=True), pd.DataFrame(cells, columns=names)]
        self.frame = pd.concat(parts, axis=1)
        del self.kinds

    def column(self, position: int) -> list[Hashable]:
        return list(self.frame.iloc[:, position])

    def read(self, positions: list[int], rows: slice) -> Floats:
        part = self.frame.iloc[rows]
        part = part if positions == list(range(part.shape[1])) else part.iloc[:, positions]
        if any(dtype.kind == "O" for dtype in part.dtypes):
            part = part.where(part.notna(), np.nan)
        if any(dtype != np.float64 for dtype in part.dtypes):
            part = part.astype(np.float64)
        values: Floats = part.to_numpy()
        return values

    def replace(self, positions: list[int], cells: NDArray[Any], keep_floats: bool) -> Any:
        frame, width = self.frame, self.frame.shape[1]
        if not positions:
            return frame.copy()
        result = pd.DataFrame(cells, columns=positions, copy=False)
        if keep_floats:
            dtypes = list(frame.dtypes)
            casts = {at: dtypes[at] for at in positions if dtypes[at].kind == "f" and dtypes[at] != np.float64}
            # Casting column by column is slow on a wide frame.
            is_uniform = len(casts) == len(positions) and len(set(casts.values())) == 1
            result = result.astype(casts[positions[0]] if is_uniform else casts) if casts else result
        if len(positions) < width:
            others = kept(width, positions)
            rest = frame.iloc[:, others].reset_index(drop=True).set_axis(others, axis=1)
            result = pd.concat([rest, result], axis=1)
        if not result.columns.is_monotonic_increasing:
            result = result.sort_index(axis=1)
        result.index, result.columns, result.attrs = frame.index.copy(), frame.columns.copy(), frame.attrs
        return result

    def take(self, frame: Any, rows: NDArray[np.intp], columns: NDArray[np.intp]) -> Any:
        return frame.iloc[rows, columns]
