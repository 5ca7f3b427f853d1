"""The owner's lists from files: phrases, and synonyms."""

import json
from pathlib import Path
from typing import Any

from attentionrank.errors import InputError
from attentionrank.files.decoding import as_text, open_bytes
from attentionrank.files.documents import suffix_of
from attentionrank.files.rows import plain_name, split_rows

Rows = list[tuple[int, list[str]]]
_VARIANT_COLUMNS = ("synonym", "variant", "alia", "from")
_TAG_COLUMNS = ("tag", "preferred", "canonical", "to", "phrase", "keyphrase", "keyword", "term")
"""Without a final s, and the surest first."""


def read_phrases(path: Path) -> list[str]:
    """A phrase a line, a JSON list, or a table's column: that named phrase or tag, or the first."""
    header, rows = _read(path)
    column = _tag_column(header) or 0
    return [phrase for _, cells in rows for phrase in cells[column : column + 1] if phrase]


def read_synonyms(path: Path) -> dict[str, str]:
    """Lines of `variant, variant => tag`, rows of `variant,tag`, or a JSON object of them."""
    (header, rows), synonyms = _read(path, pairs=True), dict[str, str]()
    tag = _tag_column(header)
    variants = [n for n, name in enumerate(header) if name in _VARIANT_COLUMNS]
    if tag is not None and not variants:
        variants = [n for n, name in enumerate(header) if name in _TAG_COLUMNS and n != tag]
    for line, cells in rows:
        if variants and tag is not None:
            cells = [cells[n] for n in (*variants, tag) if n < len(cells)]
        *forms, target = filter(None, cells) if any(cells) else [""]
        if not forms:
            raise InputError(f"{path}:{line}: No tag for this synonym. Write it as: variant => tag")
        synonyms |= dict.fromkeys(forms, target)
    return synonyms


def _tag_column(header: list[str]) -> int | None:
    return next((header.index(name) for name in _TAG_COLUMNS if name in header), None)


def _read(path: Path, pairs: bool = False) -> tuple[list[str], Rows]:
    """The header, if there is one, and the rows below it."""
    try:
        with open_bytes(path) as stream:
            text = as_text(stream).read()
        if suffix_of(path) in (".json", ".jsonl"):
            return [], list(enumerate(_json_cells(text), 1))
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    lines = [
        "\n" if line.lstrip().startswith(("#", "sep=", "```")) else line
        for line in text.splitlines(keepends=True)
    ]
    if pairs and "=>" in text:
        return [], _filled([(n, s.replace("=>", ",").split(",")) for n, s in enumerate(lines, 1)])
    if not (pairs or suffix_of(path) in (".csv", ".tsv") or "\t" in text):
        return [], _filled([(number, [line]) for number, line in enumerate(lines, 1)])
    rows = _filled(_table(path, lines))
    for place, (_, cells) in enumerate(rows[:5]):  # A title may stand above the header.
        header = [plain_name(cell).removesuffix("s") for cell in cells]
        if not {*_VARIANT_COLUMNS, *_TAG_COLUMNS}.isdisjoint(header):
            return header, rows[place + 1 :]
    return [], [(number, list(filter(None, cells))) for number, cells in rows]


def _filled(rows: Rows) -> Rows:
    stripped = ((number, [cell.strip() for cell in cells]) for number, cells in rows)
    return [(number, cells) for number, cells in stripped if any(cells)]


def _table(path: Path, lines: list[str]) -> Rows:
    delimiter = max("\t;,|", key=lambda mark: sum(mark in line for line in lines))
    rows = []
    for number, cells in split_rows(iter(lines), delimiter):
        if isinstance(cells, InputError):
            raise InputError(f"{path}:{number}: {cells}")
        rows.append((number, cells))
    return rows


def _json_cells(text: str) -> list[list[str]]:
    try:
        value: Any = json.loads(text)
    except ValueError as error:
        raise InputError(f"Not valid JSON ({error}).") from error
    items = value if isinstance(value, list) else [value]
    rows = list(map(list, value.items())) if isinstance(value, dict) else [[item] for item in items]
    if not all(isinstance(cell, str) for row in rows for cell in row):
        raise InputError('Write a list of phrases, or an object such as {"variant": "tag"}.')
    return rows
