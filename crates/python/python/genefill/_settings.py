"""Arguments on their way to the engine, which checks them."""

import os
from collections.abc import Hashable, Iterable, Sequence


def as_text(**settings: object) -> dict[str, str]:
    """The settings that were given."""
    return {name: str(value) for name, value in settings.items() if value is not None}


def join_items(items: Iterable[object]) -> str:
    """A list as one setting."""
    return "\x1f".join(map(str, items))


def report_settings(report: str | os.PathLike[str] | None, names: Sequence[Hashable] | None) -> dict[str, str]:
    """The settings for a page at `report`, whose samples have these `names`."""
    return {} if report is None else {"report": os.fspath(report), "names": join_items(names or ())}
