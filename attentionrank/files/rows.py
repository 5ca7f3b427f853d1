"""Records from JSON, JSON Lines, CSV and TSV, each with its line."""

import csv
import json
import re
from collections import deque
from collections.abc import Collection, Iterator
from itertools import chain, islice, repeat
from typing import IO, Any

from attentionrank.errors import InputError

Row = tuple[int, dict[str, Any] | InputError]
_HEADER_SEARCH_LINES = 30
DELIMITERS = ",;\t|"

csv.field_size_limit(2**31 - 1)


def plain_name(name: str) -> str:
    return re.sub(r"[\s_-]+", " ", name.strip("\ufeff").strip().lower())


def json_rows(file: IO[str]) -> Iterator[Row]:
    """JSON Lines, or one JSON value: an object, a list of them, or an object around a list."""
    head = list(islice(filter(str.strip, file), 2))
    file.seek(0)
    if len(head) < 2 or not any(isinstance(_parse(line), dict) for line in head[:1]):
        whole = _parse(file.read())
        if not isinstance(whole, InputError):
            yield from enumerate(map(_as_record, _unwrap(whole)), 1)
            return
        if head and head[0].strip() in ("[", "{", "[{"):
            raise whole
        file.seek(0)
    for number, line in enumerate(file, 1):
        if line.strip("\ufeff\x1a \t\n\xa0"):
            yield number, _as_record(_parse(line))


def _parse(text: str) -> Any:
    try:
        return json.loads(text.strip("\ufeff\x1a \t\n\xa0"), strict=False)
    except json.JSONDecodeError as error:
        line = f"line {error.lineno}, " if error.lineno > 1 else ""
        return InputError(
            f"Not valid JSON ({error.msg}: {line}column {error.colno}). Mend or remove it."
        )
    except (ValueError, RecursionError):
        return InputError(
            "The JSON is nested too deeply or has too long a number. Mend or remove it."
        )


def _unwrap(value: Any) -> list[Any]:
    if isinstance(value, dict) and len(value) == 1:
        (inner,) = value.values()
        if isinstance(inner, list) and inner and all(isinstance(item, dict) for item in inner):
            return inner
    return value if isinstance(value, list) else [value]


def _as_record(value: Any) -> dict[str, Any] | InputError:
    if isinstance(value, dict | InputError):
        return value
    return (
        {"text": value}
        if isinstance(value, str)
        else InputError('Not an object. Write it as {"text": "…"}.')
    )


def table_rows(file: IO[str], columns: Collection[str]) -> Iterator[Row]:
    """The header is the first line that names one of `columns`; titles above it are passed over."""
    head = list(islice(file, _HEADER_SEARCH_LINES))
    if not any(map(str.strip, head)):
        return
    start, delimiter = _find_header(head, {plain_name(column) for column in columns})
    rows = split_rows(chain(head[start:], file), delimiter, first_line=start + 1)
    header = next(rows)[1]
    assert isinstance(header, list)
    names = [plain_name(name) for name in header]
    if twice := [
        name for name in names if names.count(name) > 1 and name in map(plain_name, columns)
    ]:
        raise InputError(f"The header names the column {twice[0]} twice. Rename one.")
    for line, cells in rows:
        if isinstance(cells, InputError):
            yield line, cells
        elif any(map(str.strip, cells[len(header) :])):
            yield (
                line,
                InputError(
                    f"More cells than the header has. Put quotes around text with {delimiter!r}."
                ),
            )
        elif list(map(plain_name, cells)) != names and cells != ["```"]:
            yield line, dict(zip(header, chain(cells, repeat("")), strict=False))


def split_rows(
    lines: Iterator[str], delimiter: str, first_line: int = 1
) -> Iterator[tuple[int, list[str] | InputError]]:
    """The rows that are not blank. After a stray quote, reading goes on with the next line."""
    again: deque[str] = deque()
    taken: list[str] = []

    def feed() -> Iterator[str]:
        while line := again.popleft() if again else next(lines, ""):
            taken.append(line)
            yield line.replace("\x1a", "")

    while True:
        taken.clear()
        cells: list[str] | InputError | None
        try:
            cells = next(
                csv.reader(feed(), delimiter=delimiter, skipinitialspace=True, strict=True), None
            )
        except csv.Error:
            again.extendleft(reversed(taken[1:]))
            del taken[1:]
            cells = _leniently(taken[0], delimiter)
        if cells is None:
            return
        if isinstance(cells, InputError) or any(map(str.strip, cells)):
            yield first_line, cells
        first_line += len(taken)


def _leniently(line: str, delimiter: str) -> list[str] | InputError:
    if delimiter == "\t":  # TSV files rarely quote, so there a quote is just text.
        return line.rstrip("\r\n").split("\t")
    if line.count('"') % 2:
        return InputError("A quote is never closed. Close it, or double it.")
    return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))


def _find_header(head: list[str], wanted: set[str]) -> tuple[int, str]:
    for number, line in enumerate(head):
        splits = {
            d: next(csv.reader([line], delimiter=d, skipinitialspace=True), []) for d in DELIMITERS
        }
        named = [d for d, cells in splits.items() if wanted & set(map(plain_name, cells))]
        if named:
            return number, max(named, key=lambda delimiter: len(splits[delimiter]))
    raise InputError(
        f"No header names a column {' or '.join(sorted(wanted))}. Add one, or name yours with --text-field."
    )
