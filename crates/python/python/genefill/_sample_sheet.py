"""A sample sheet on its way to the engine."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

from genefill import _native
from genefill._tables import is_instance
from genefill._tables.base import id_text


def sheet_setting(sheet: Any, names: Sequence[Hashable] | None, sample_column: str | None) -> str | None:
    """The setting for a frame or a mapping of columns, for a matrix whose samples have these names."""
    if sheet is None:
        return None
    columns = [(str(name), cells) for name, cells in _list_columns(sheet)]
    texts = [(name, _format_cells(cells)) for name, cells in columns]
    level_orders = [(name, _get_levels(cells)) for name, cells in columns]
    return _native.sample_sheet(
        texts, level_orders, sample_column, None if names is None else list(map(id_text, names))
    )


def _list_columns(sheet: Any) -> list[tuple[Hashable, Any]]:
    """The named columns, after a pandas frame's index unless that is the default one."""
    if is_instance(sheet, "polars", "DataFrame"):
        return list(sheet.to_dict().items())
    if isinstance(sheet, Mapping):
        return list(sheet.items())
    if not is_instance(sheet, "pandas", "DataFrame"):
        raise TypeError(f"sample_sheet: give a data frame or a dict of columns, not {type(sheet).__name__}")
    is_default = sheet.index.name is None and list(sheet.index) == list(range(len(sheet)))
    return list(sheet.items()) if is_default else [(sheet.index.name or "", sheet.index), *sheet.items()]


def _format_cells(cells: Any) -> list[str]:
    """The cells as text, which is empty for a null."""
    is_null = [cell is None or is_instance(cell, "pandas.api.typing", "NAType") or cell != cell for cell in cells]
    return ["" if null else id_text(cell) for cell, null in zip(cells, is_null, strict=True)]


def _get_levels(cells: Any) -> list[str]:
    """The categories of a pandas categorical or a polars enum, in their order; else none."""
    dtype = getattr(cells, "dtype", None)
    has_levels = is_instance(dtype, "pandas", "CategoricalDtype") or is_instance(dtype, "polars", "Enum")
    return [id_text(level) for level in dtype.categories] if dtype is not None and has_levels else []
