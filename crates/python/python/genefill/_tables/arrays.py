"""NumPy arrays and AnnData objects."""

from collections.abc import Hashable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from genefill._tables.base import Dropped, Floats, Named, Table, kept


class ArrayTable(Table):
    """Anything that NumPy reads as a matrix. A masked cell is a gap, and a sparse matrix's zeros are values."""

    def __init__(self, x: Any) -> None:
        array = np.asanyarray(x.toarray() if hasattr(x, "toarray") else x)
        if array.ndim != 2 or array.dtype.kind not in "fiuO":
            found = f"{type(x).__name__} with {array.ndim} dimensions of {array.dtype}"
            raise TypeError(f"give a matrix of numbers, a data frame or an AnnData object, not {found}")
        self.dtype = np.float32 if array.dtype == np.float32 else np.float64
        self.values = np.asarray(np.ma.filled(np.require(array, np.float64, "A"), np.nan))

    def filled(self, cells: Floats, dropped: Dropped) -> Any:
        return self.like(cells.astype(self.dtype, copy=False), dropped)

    def like(self, cells: NDArray[Any], dropped: Dropped) -> Any:
        return cells[np.ix_(*map(kept, cells.shape, dropped))] if any(dropped) else cells


class AnnDataTable(ArrayTable):
    """An AnnData object, which has samples in rows."""

    holds_details = True

    def __init__(self, data: Any, layer: str | None, key_added: str) -> None:
        if layer is not None and layer not in data.layers:
            raise ValueError(f"layer: `{layer}` is not one of {list(data.layers)}")
        self.data, self.key_added = data.to_memory() if data.isbacked else data, key_added
        super().__init__(self.data.X if layer is None else self.data.layers[layer])
        self.values = self.values.T
        self._mask_layers = [f"{key}_mask" for key in (layer, key_added) if f"{key}_mask" in self.data.layers]

    def get_observed_values(self) -> Floats:
        if not self._mask_layers:
            return self.values
        mask = np.asarray(self.data.layers[self._mask_layers[0]], dtype=bool).T
        # A layer that lacks masked values was not derived from the imputed one.
        return self.values if np.isnan(self.values[mask]).any() else np.where(mask, np.nan, self.values)

    def ids(self) -> list[Hashable]:
        return list(self.data.var_names)

    def sample_names(self) -> list[Hashable]:
        return list(self.data.obs_names)

    def feature_columns(self) -> list[Named]:
        texts = [(str(name), list(cells)) for name, cells in self.data.var.items() if cells.dtype.kind in "OU"]
        return [(str(self.data.var_names.name or "id"), self.ids()), *texts]

    def groups_and_batches(self) -> Any:
        obs = self.data.obs
        columns = {name: list(obs[name]) for name in obs.columns if str(name).lower() in ("group", "batch")}
        return {"sample": self.sample_names(), **columns} if columns else None

    def keep_details(self, filled: Any, mask: Any, sd: Any, summary: Any) -> None:
        filled.layers[f"{self.key_added}_mask"] = mask
        filled.layers.pop(f"{self.key_added}_sd", None)
        if sd is not None:
            filled.layers[f"{self.key_added}_sd"] = sd
        filled.uns[self.key_added] = _without_none(summary)

    def own_sheet(self) -> Any:
        return self.data.obs

    def filled(self, cells: Floats, dropped: Dropped) -> Any:
        features, samples = map(kept, cells.shape, dropped)
        copy = (self.data[samples, features] if any(dropped) else self.data).copy()
        copy.layers[self.key_added] = super().filled(cells, dropped)
        return copy

    def like(self, cells: NDArray[Any], dropped: Dropped) -> Any:
        return super().like(cells, dropped).T


def _without_none(summary: Any) -> Any:
    """Older versions of the h5ad format cannot hold `None`."""
    if not isinstance(summary, dict):
        return summary
    return {name: _without_none(value) for name, value in summary.items() if value is not None}
