"""The text of a file of phrases, synonyms or topics."""

import csv
import io
import logging
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from attentionrank.errors import InputError
from attentionrank.files import office
from attentionrank.files.decoding import UNDECODED, WRONG_ENCODING, as_text, open_bytes
from attentionrank.files.formats import Format, format_of, suffix_of
from attentionrank.files.limits import MAX_LIST_ENTRIES, MAX_LIST_SIZE
from attentionrank.files.rows import LineError

Warn = Callable[[int, str], None]
"""A function that tells the owner that a line could be read in another way."""
# Not the # of "c#", "issue #5" or a quoted cell.
_COMMENT = re.compile(r'^\s*+(?:#|sep=.$|```).*|(?<=[ \t])#(?!\d)[^"]*+$')
_LEFTOVERS = re.compile(r"[\0\x1a]|\x1b\[[\d;]*m")
"""Padding and colour codes, which nobody sees in an entry."""

logger = logging.getLogger(__name__)


@contextmanager
def reading(path: Path) -> Iterator[Warn]:
    """Begin each error and warning with the file's name, and with the line where there is one."""
    try:
        yield lambda line, message: logger.warning("%s:%d: %s", path, line, message)
    except InputError as error:
        place = f"{path}:{error.line}" if isinstance(error, LineError) else path
        raise InputError(f"{place}: {error}") from error


def read_list_text(path: Path, encoding: str | None = None) -> tuple[Format, str]:
    """Read a list file as text, JSON or a table. A workbook gives the CSV of its first sheet."""
    with open_bytes(path) as stream:
        kind = format_of(stream, suffix_of(path))
        if kind == "workbook":
            kind, text = "table", _first_sheet(stream)
        elif kind in ("text", "json", "table"):
            text = as_text(stream, str(path), encoding).read(MAX_LIST_SIZE + 1)
        else:
            raise InputError(f"A list is not read from a {kind} file. Save it as text or CSV.")
    if UNDECODED.search(text):
        raise InputError(WRONG_ENCODING)
    if len(text) > MAX_LIST_SIZE:
        raise InputError(f"It has over {MAX_LIST_SIZE:,} characters. Shorten it.")
    if max(map(text.count, "\n,;|\t")) > MAX_LIST_ENTRIES:
        raise InputError(f"It has over {MAX_LIST_ENTRIES:,} entries. Shorten it.")
    return kind, _LEFTOVERS.sub("", text)


def lines_without_comments(text: str) -> list[str]:
    return [_COMMENT.sub("", line).replace("\\#", "#") + "\n" for line in text.split("\n")]


def _first_sheet(stream: IO[bytes]) -> str:
    text, last_row = io.StringIO(), 0
    for _, rows in office.sheets(stream):
        for number, cells in rows:
            if text.tell() > MAX_LIST_SIZE:
                break
            text.write("\n" * (number - last_row - 1))  # So that messages name the right row.
            csv.writer(text, lineterminator="\n").writerow(cells)
            last_row = number
        break
    return text.getvalue()
