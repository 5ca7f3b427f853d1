"""The records of JSON and JSON Lines, each with its line or its place in the list."""

import json
import re
from collections.abc import Iterator
from typing import IO, Any

import ijson

from attentionrank.errors import InputError
from attentionrank.files.fields import has_field, lookup
from attentionrank.files.limits import MAX_JSON_DEPTH, MAX_JSON_VALUES, MAX_RECORD_CHARACTERS
from attentionrank.files.rows import Row, bounded_lines, plain_name, too_long

_SHORT_FILE_CHARACTERS = 2_000_000
"""The longest file for Python's parser, which takes NaN and raw line breaks but cannot stream."""
_LARGEST_PIECE = 500_000
_DEPTH_STEPS = {"start_map": 1, "start_array": 1, "end_map": -1, "end_array": -1}
_TOO_MANY_VALUES = f"A record has over {MAX_JSON_VALUES:,} values. Export fewer fields."
_PADDING = "\ufeff\x1a \t\n\xa0"
_COMMENT_OR_FENCE = re.compile(r"^(?://|```).*", re.MULTILINE)
_OPENS_LONGER_VALUE = re.compile(r'\[\s*[{"]|\{ *\n|.*\[ *\n')


def json_rows(file: IO[str], text_field: str) -> Iterator[Row]:
    """JSON Lines, or one JSON value: a record, a list of them, or an object around a list."""
    start = file.read(_SHORT_FILE_CHARACTERS)
    file.seek(0)
    is_short = len(start) < _SHORT_FILE_CHARACTERS
    start = _COMMENT_OR_FENCE.sub("", start).strip(_PADDING)
    if not start and is_short:
        return
    if is_short and not isinstance(whole := _parse(start), InputError):
        yield from enumerate(map(_as_record, _records_in(whole, text_field)), 1)
    elif "\n" in start and not _OPENS_LONGER_VALUE.match(start):
        yield from _json_lines(file)
    else:
        yield from _streamed(file, text_field, is_list=start.startswith("["))


def _json_lines(file: IO[str]) -> Iterator[Row]:
    for number, line in enumerate(bounded_lines(file), 1):
        content = line.strip(_PADDING).removesuffix(",")
        if content and not _COMMENT_OR_FENCE.match(content):
            value = _parse(content)
            hits = _hits(value)
            yield from ((number, _as_record(item)) for item in ([value] if hits is None else hits))


def _parse(text: str) -> Any:
    if text.count("{") + text.count("[") > MAX_JSON_VALUES:
        return InputError(_TOO_MANY_VALUES)
    try:
        return json.loads(text, strict=False)
    except json.JSONDecodeError as error:
        return InputError(f"Not valid JSON ({error.msg}: column {error.colno}). Mend or remove it.")
    except (ValueError, RecursionError):
        return InputError("The JSON is too deep or has too long a number. Mend or remove it.")


def _hits(value: Any) -> list[Any] | None:
    """The hits of a saved search reply, or None for any other value."""
    outer = value.get("hits") if isinstance(value, dict) else None
    hits = outer.get("hits") if isinstance(outer, dict) else None
    return hits if isinstance(hits, list) else None


def _records_in(value: Any, text_field: str) -> list[Any]:
    if isinstance(value, list):
        return value
    if not isinstance(value, dict) or lookup(value, text_field) is not None:
        return [value]
    if (hits := _hits(value)) is not None:
        return hits
    lists = {
        name: items
        for name, items in value.items()
        if isinstance(items, list) and items and all(isinstance(item, dict) for item in items)
    }
    with_text = [name for name in lists if any(has_field(row, text_field) for row in lists[name])]
    if len(with_text) > 1:
        names = " and ".join(with_text[:2])
        raise InputError(f"Both {names} are lists of records. Save each list in a file of its own.")
    if with_text:
        return lists[with_text[0]]
    return next(iter(lists.values())) if len(lists) == len(value) == 1 else [value]


def _as_record(value: Any) -> dict[str, Any] | InputError:
    if isinstance(value, dict | InputError):
        return value
    if isinstance(value, str):
        return {"text": value}
    return InputError('Not an object. Write it as {"text": "…"}.')


class _Feed:
    """A file as ijson reads it, which stops the parser when one record takes too much."""

    def __init__(self, file: IO[str]) -> None:
        file.seek(0)
        self._file = file
        self.records = self._characters = self._values = 0

    def events(self) -> Iterator[tuple[str, Any]]:
        depth = 0
        for event in ijson.basic_parse(self, multiple_values=True, use_float=True):
            depth += _DEPTH_STEPS.get(event[0], 0)
            self._values += 1
            if depth > MAX_JSON_DEPTH:
                raise InputError(f"The JSON is over {MAX_JSON_DEPTH} levels deep. Flatten it.")
            if self._values > MAX_JSON_VALUES:
                raise InputError(_TOO_MANY_VALUES)
            yield event

    def read(self, size: int) -> bytes:
        # ijson reads an unfinished string again with each piece, so the pieces grow with it.
        piece = self._file.read(size and min(max(size, self._characters), _LARGEST_PIECE))
        if piece and self._characters > MAX_RECORD_CHARACTERS:
            raise too_long(f"Record {self.records + 1}")
        self._characters += len(piece)
        return piece.encode(errors="surrogateescape")

    def end_record(self) -> None:
        self.records += 1
        self._characters = self._values = 0


def _streamed(file: IO[str], text_field: str, is_list: bool) -> Iterator[Row]:
    feed = _Feed(file)
    try:
        path = "item" if is_list else _path_of_records(feed, text_field)
        feed = _Feed(file)
        for value in ijson.items(ijson.parse(feed.events()), path):
            feed.end_record()
            yield feed.records, _as_record(value)
    except ijson.JSONError as error:
        place = f"after record {feed.records}" if feed.records else "before its first record ends"
        raise InputError(f"Not valid JSON {place}. Mend it, or save it as JSON Lines.") from error


def _path_of_records(feed: _Feed, text_field: str) -> str:
    """Where the first object with a text stands, such as hits.hits.item."""
    names = {plain_name(name) for name in (text_field, text_field.partition(".")[0], "_source")}
    for path, event, key in ijson.parse(feed.events()):
        if event == "map_key" and plain_name(key) in names:
            return str(path) if path.endswith(".item") else ""
    return ""
