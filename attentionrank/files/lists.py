"""The owner's lists from files: phrases, and synonyms."""

import json
from pathlib import Path
from typing import Any

from attentionrank.errors import InputError
from attentionrank.files.decoding import as_text, open_bytes
from attentionrank.files.documents import suffix_of
from attentionrank.files.rows import plain_name, split_rows

_HEADERS = frozenset(
    ["phrase", "tag", "term", "keyphrase", "keyword", "synonym", "preferred", "from"]
)


def read_phrases(path: Path) -> list[str]:
    """A phrase a line, the first column of a table, or a JSON list."""
    return [cells[0] for _, cells in _rows(path)]


def read_synonyms(path: Path) -> dict[str, str]:
    """Lines of `variant, variant => tag`, rows of `variant,tag`, or a JSON object of them."""
    synonyms: dict[str, str] = {}
    for line, cells in _rows(path, pairs=True):
        if len(cells) < 2:
            raise InputError(f"{path}:{line}: No tag for this synonym. Write it as: variant => tag")
        synonyms |= dict.fromkeys(cells[:-1], cells[-1])
    return synonyms


def _rows(path: Path, pairs: bool = False) -> list[tuple[int, list[str]]]:
    try:
        with open_bytes(path) as stream:
            text = as_text(stream).read()
        if suffix_of(path) in (".json", ".jsonl"):
            return list(enumerate(_json_cells(text), 1))
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    lines = [
        "\n" if line.lstrip().startswith(("#", "sep=")) else line
        for line in text.splitlines(keepends=True)
    ]
    if pairs and "=>" in text:
        rows = [(n, line.replace("=>", ",").split(",")) for n, line in enumerate(lines, 1)]
    elif pairs or suffix_of(path) in (".csv", ".tsv") or "\t" in text:
        rows = _table(path, lines)
    else:
        rows = [(number, [line]) for number, line in enumerate(lines, 1)]
    filled = [
        (number, kept)
        for number, cells in rows
        if (kept := [c.strip() for c in cells if c.strip()])
    ]
    # A title may stand above the header, and goes with it.
    headers = [
        n
        for n, (_, cells) in enumerate(filled[:5])
        if plain_name(cells[0]).removesuffix("s") in _HEADERS
    ]
    is_table = suffix_of(path) in (".csv", ".tsv") or any(len(cells) > 1 for _, cells in filled)
    return filled[headers[0] + 1 :] if headers and is_table else filled


def _table(path: Path, lines: list[str]) -> list[tuple[int, list[str]]]:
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
