"""CSV that goes through a spreadsheet: cells that it must not run, and cells of several items."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from attentionrank.errors import InputError

_LIKE_A_FORMULA = re.compile(r"'*\s*[=+@-]")
"""The start of a cell that a spreadsheet runs, unless an apostrophe comes first."""
_ITEM = re.compile(r"(?:\\[\\|]|[^|])+")
"""One item of a cell. A bar within an item is escaped."""


def csv_text(rows: Iterable[Sequence[str]]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_ALL, lineterminator="\n")
    writer.writerows(map(guard, row) for row in rows)
    return text.getvalue()


def save_csv(text: str, path: Path) -> None:
    try:
        # Excel needs the byte-order mark to see that it is UTF-8.
        path.write_text(text, "utf-8-sig", errors="replace", newline="")
    except OSError as error:
        raise InputError(f"Cannot write {path} ({error.strerror}). Name another file.") from error


def guard(cell: str) -> str:
    return f"'{cell}" if _LIKE_A_FORMULA.match(cell) else cell


def unguard(cell: str) -> str:
    return cell.removeprefix("'") if _LIKE_A_FORMULA.match(cell) else cell


def split_items(cell: str) -> tuple[str, ...]:
    items = (re.sub(r"\\([\\|])", r"\1", item).strip() for item in _ITEM.findall(cell))
    return tuple(filter(None, items))


def join_items(items: Iterable[str]) -> str:
    return "|".join(re.sub(r"([\\|])", r"\\\1", item) for item in items)
