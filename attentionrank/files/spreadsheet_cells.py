"""Cells that hold several items, and cells that a spreadsheet must not run."""

import re
from collections.abc import Iterable

_LIKE_A_FORMULA = re.compile(r"'*\s*[=+@-]")
"""The start of a cell that a spreadsheet runs, unless an apostrophe comes first."""
_ITEM = re.compile(r"(?:\\[\\|]|[^|])+")
"""One item of a cell. A bar within an item is escaped."""


def guard(cell: str) -> str:
    return f"'{cell}" if _LIKE_A_FORMULA.match(cell) else cell


def unguard(cell: str) -> str:
    return cell.removeprefix("'") if _LIKE_A_FORMULA.match(cell) else cell


def split_items(cell: str) -> tuple[str, ...]:
    items = (re.sub(r"\\([\\|])", r"\1", item).strip() for item in _ITEM.findall(cell))
    return tuple(filter(None, items))


def join_items(items: Iterable[str]) -> str:
    return "|".join(re.sub(r"([\\|])", r"\\\1", item) for item in items)
