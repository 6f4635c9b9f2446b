"""The way from each kind of input to a matrix, and back."""

import sys
from typing import Any

from genefill._tables.arrays import AnnDataTable, ArrayTable
from genefill._tables.base import Reading, Table


def is_instance(x: object, module: str, name: str) -> bool:
    """`isinstance` for a library that may not be installed. If `x` comes from it, it is loaded."""
    return isinstance(x, getattr(sys.modules.get(module), name, ()))


def table_of(x: Any, how: Reading, layer: str | None = None, key_added: str = "imputed") -> Table:
    """The matrix in `x`."""
    is_anndata = is_instance(x, "anndata", "AnnData")
    if layer is not None and not is_anndata:
        raise ValueError("layer: only an AnnData object has layers")
    if is_instance(x, "pandas", "DataFrame"):
        from genefill._tables.pandas import PandasTable

        return PandasTable(x, how)
    if is_instance(x, "polars", "DataFrame"):
        from genefill._tables.polars import PolarsTable

        return PolarsTable(x, how)
    if hasattr(x, "__dask_graph__"):
        raise TypeError("use genefill.dask.impute for a Dask collection, or compute it first")
    for name in ("columns", "zeros", "long"):
        if getattr(how, name) is not None:
            raise ValueError(f"{name}: this is for a data frame; a matrix has only samples, and NaN for its gaps")
    return AnnDataTable(x, layer, key_added) if is_anndata else ArrayTable(x)
