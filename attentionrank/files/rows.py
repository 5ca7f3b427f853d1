"""The rows of a table, each with its line."""

import re
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain, islice, repeat
from typing import IO, Any, TypeVar

from attentionrank.errors import InputError
from attentionrank.files.limits import MAX_COLUMNS, MAX_RECORD_CHARACTERS, MAX_RECORD_LINES
from attentionrank.files.table_layout import HEADER_SEARCH_ROWS, CsvError, find_delimiter, first_row

Cells = tuple[int, list[str] | InputError]
Row = tuple[int, dict[str, Any] | InputError]
T = TypeVar("T")
EXTRA_CELLS = "More cells than the header has. Put quotes around text with the delimiter."
_HEADER_SEARCH_CHARACTERS = 1_000_000


class NoHeader(InputError):
    """No row near the top names the column that is wanted."""


class LineError(InputError):
    def __init__(self, line: int, message: str) -> None:
        super().__init__(message)
        self.line = line


def strict(rows: Iterable[tuple[int, T | InputError]]) -> Iterator[tuple[int, T]]:
    """Raise the error of the first bad row, for a file that is of no use unless it is whole."""
    for line, row in rows:
        if isinstance(row, InputError):
            raise LineError(line, str(row))
        yield line, row


def plain_name(name: str) -> str:
    return re.sub(r"[\s_-]+", " ", name.strip("\ufeff").strip().lower())


def too_long(place: str) -> InputError:
    return InputError(
        f"{place} has over {MAX_RECORD_CHARACTERS:,} characters or {MAX_RECORD_LINES:,} lines, "
        "and nothing after it was read. Split it, or close its quote."
    )


def bounded_lines(file: IO[str]) -> Iterator[str]:
    for number, line in enumerate(iter(lambda: file.readline(MAX_RECORD_CHARACTERS + 1), ""), 1):
        if len(line) > MAX_RECORD_CHARACTERS:
            raise too_long(f"Line {number}")
        yield line


def table_rows(file: IO[str], column: str) -> Iterator[Row]:
    """The rows of CSV or TSV. The delimiter is the one that sets `column` apart in the header."""
    head = file.read(_HEADER_SEARCH_CHARACTERS).split("\n")
    file.seek(0)
    delimiter = find_delimiter(head, lambda cells: has_column(cells, column))
    return named_rows(split_rows(bounded_lines(file), delimiter), column)


def named_rows(rows: Iterator[Cells], column: str) -> Iterator[Row]:
    """The rows below the header, which is the first row that names `column`. Titles are skipped."""
    header = _find_header(rows, column)
    names, is_empty = list(map(plain_name, header)), True
    if names.count(plain_name(column)) > 1:
        raise InputError(f"The header names the column {column} twice. Rename one.")
    for line, cells in rows:
        is_empty = False
        if isinstance(cells, InputError):
            yield line, cells
        elif any(map(str.strip, cells[len(header) :])):
            yield line, InputError(EXTRA_CELLS)
        elif not _repeats_header(cells[: len(header)], names) and cells != ["```"]:
            yield line, dict(zip(header, chain(cells, repeat("")), strict=False))
    if header and is_empty:
        raise InputError("The table has a header and no rows. Export it again with its rows.")


def _repeats_header(cells: list[str], names: list[str]) -> bool:
    is_short = sum(map(len, cells)) < 2 * sum(map(len, names)) + 100  # Spares work on each text.
    return is_short and list(map(plain_name, cells)) == names


def split_rows(lines: Iterator[str], delimiter: str, keep_indents: bool = False) -> Iterator[Cells]:
    """The rows that are not blank. After a stray quote, reading goes on with the next line."""
    again: deque[str] = deque()
    taken: list[str] = []
    first_line = 1

    def lines_of_row() -> Iterator[str]:
        characters = 0
        while line := again.popleft() if again else next(lines, ""):
            taken.append(line)
            characters += len(line)
            if characters > MAX_RECORD_CHARACTERS or len(taken) > MAX_RECORD_LINES:
                raise too_long(f"The row at line {first_line}")
            yield line.replace("\x1a", "")

    while True:
        taken.clear()
        cells: list[str] | InputError | None
        try:
            cells = first_row(lines_of_row(), delimiter, strict=True)
        except CsvError:
            again.extendleft(reversed(taken[1:]))
            del taken[1:]
            cells = _despite_quotes(taken[0], delimiter)
        if cells is None:
            return
        if keep_indents and isinstance(cells, list) and cells:
            cells[0] = " " * (len(taken[0]) - len(taken[0].lstrip(" "))) + cells[0]
        if isinstance(cells, InputError) or any(map(str.strip, cells)):
            yield first_line, cells
        first_line += len(taken)


def _find_header(rows: Iterator[Cells], column: str) -> list[str]:
    line = 0
    for line, cells in islice(rows, HEADER_SEARCH_ROWS):
        if isinstance(cells, list) and len(cells) > MAX_COLUMNS:
            raise InputError(f"Line {line} has over {MAX_COLUMNS:,} columns. Export fewer.")
        if isinstance(cells, list) and has_column(cells, column):
            return cells
    if line:
        raise NoHeader(f"No header names a column {column}. Add one, or give --text-field yours.")
    return []


def has_column(cells: Iterable[str], column: str) -> bool:
    return plain_name(column) in map(plain_name, cells)


def _despite_quotes(line: str, delimiter: str) -> list[str] | InputError:
    if delimiter == "\t":  # TSV files rarely quote, so there a quote is just text.
        return line.rstrip("\n").split("\t")
    if line.count('"') % 2:
        return InputError("A quote is never closed. Close it, or double it.")
    return first_row([line], delimiter) or []
