"""How a table is laid out: its delimiter, and whether a title stands above its header."""

import importlib.util
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

HEADER_SEARCH_ROWS = 30
Numbered = tuple[int, list[str]]
"""A row's first line, and its cells."""
_QUOTED = re.compile(r'"[^"]*"')


def _own_csv_parser() -> Any:
    """A second instance of the module behind `csv`, whose limit on a cell is not the program's."""
    spec = importlib.util.find_spec("_csv")
    assert spec and spec.loader
    parser = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(parser)
    parser.field_size_limit(2**31 - 1)
    return parser


_CSV = _own_csv_parser()
CsvError: type[Exception] = _CSV.Error


def first_row(lines: Iterable[str], delimiter: str, strict: bool = False) -> list[str] | None:
    """The cells of the next row. It takes as many lines as that has, and no more."""
    rows: Iterator[list[str]] = _CSV.reader(
        lines, delimiter=delimiter, skipinitialspace=True, strict=strict
    )
    return next(rows, None)


def find_delimiter(
    lines: Sequence[str], as_header: Callable[[list[str]], int] = lambda _: 0, marks: str = ",;\t|"
) -> str:
    """The delimiter that gives the best header, or else the one that most lines have.

    `as_header` scores a row's cells, with 0 for a row that is no header.
    """
    headers = [
        (score, -number, len(cells), -marks.index(mark), mark)
        for number, line in enumerate(lines[:HEADER_SEARCH_ROWS])
        for mark in marks
        if (score := as_header(cells := first_row([line], mark) or []))
    ]
    if headers:
        return max(headers)[-1]
    unquoted = [_QUOTED.sub("x", line) for line in lines]

    def use(mark: str) -> tuple[int, int, bool]:
        # Labels hold commas too, mostly before a space. They seldom hold tabs or semicolons.
        having = [line for line in unquoted if mark in line]
        tight = sum(line.count(mark) > line.count(f"{mark} ") for line in having)
        return tight, len(having), bool(having) and mark in ";\t"

    return max(marks, key=use)


def width(cells: Iterable[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def is_below_a_title(rows: Sequence[Numbered], position: int, known_columns: int) -> bool:
    """Whether the rows above `position`, if any, are a title that may be passed over.

    An entry such as "Categories" reads like a header, and the entries above it must not be lost.
    """
    (line, header), below = rows[position], rows[position + 1 :]
    above = [cells for _, cells in rows[:position]]
    if not above:
        return True
    if width(header) > 1 and below and all(len(cells) == 1 for _, cells in below):
        return False
    if all(width(cells) < width(header) and cells[0] != header[0] for cells in above):
        return True
    is_set_apart = line - rows[position - 1][0] > (below[0][0] - line if below else 1)
    is_wordy = all(len(" ".join(cells).split()) > width(cells) for cells in above[:1])
    return is_set_apart + is_wordy + (known_columns > 1) >= 2
