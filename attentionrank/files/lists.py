"""The owner's lists of phrases and synonyms: as the engine's own are written, or as tables."""

import json
import logging
import re
from pathlib import Path

from attentionrank.errors import InputError
from attentionrank.files.list_tables import header_and_rows, phrase_column, synonym_columns
from attentionrank.files.list_text import Warn, lines_without_comments, read_list_text, reading
from attentionrank.files.rows import LineError
from attentionrank.files.table_layout import Numbered, find_delimiter

_COMMA = re.compile(r"(?<!\\)(?:(?<!\d),|,(?!\d))")
"""A comma that parts phrases: not an escaped one, nor that of 1,000."""

logger = logging.getLogger(__name__)


def read_phrases(path: Path, commas_part_phrases: bool = True) -> list[str]:
    """Phrases on lines and between commas, a JSON list, or a table's column."""
    with reading(path) as warn:
        kind, text = read_list_text(path)
        text = text.replace("\xa0", " ")
        if kind == "json":
            return [cells[0] for _, cells in _json_entries(text) if cells[0]]
        lines = lines_without_comments(text)
        if kind == "table" or any("\t" in line.strip() for line in lines):
            return phrase_column(*header_and_rows(lines, warn))
    filled = [line.strip() for line in lines if line.strip()]
    if commas_part_phrases or len(filled) == 1:
        return [phrase for line in filled for phrase in _split(line)]
    return filled


def read_vocabulary(path: Path) -> list[str]:
    """Read a vocabulary file. A term such as "Diabetes, type 2" keeps its comma."""
    return read_phrases(path, commas_part_phrases=False)


def read_synonyms(path: Path) -> dict[str, str]:
    """Read a synonyms file, as a mapping from each phrase to its tag."""
    synonyms: dict[str, str] = {}
    with reading(path) as warn:
        for line, (*phrases, tag) in _synonym_entries(path, warn):
            if not tag or not any(phrases):
                raise LineError(line, "A phrase or its tag is missing. Write: phrase => tag")
            synonyms |= dict.fromkeys(filter(None, phrases), tag)
    return synonyms


def _synonym_entries(path: Path, warn: Warn) -> list[Numbered]:
    """The entries of a synonyms file. The last of an entry's cells is the tag."""
    kind, text = read_list_text(path)
    text = text.replace("\xa0", " ")
    if kind == "json":
        return _json_entries(text)
    lines = lines_without_comments(text)
    if not any("=>" in line for line in lines):
        header, rows = header_and_rows(lines, warn, of_synonyms=True)
        if kind == "table" or header or find_delimiter(lines) != ",":
            return synonym_columns(header, rows)
        if {len(cells) for _, cells in rows} == {2}:
            logger.warning("%s: a line's first phrase is its tag. For the last, use .csv.", path)
    return [(number, _rule(line)) for number, line in enumerate(lines, 1) if line.strip()]


def _rule(line: str) -> list[str]:
    """Split a synonym rule into its phrases, and then its tag.

    In `a, b => c` the tag is c; in `a, b, c` it is a. Of several after the arrow, it is the first.
    """
    left, arrow, right = line.partition("=>")
    phrases = _split(left)
    if not arrow:
        return [*phrases[1:], phrases[0] if phrases else ""]
    tags = [] if "=>" in right else _split(right)
    return [*phrases, tags[0] if tags else ""]


def _split(line: str) -> list[str]:
    phrases = (part.replace("\\,", ",").strip() for part in _COMMA.split(line))
    return list(filter(None, phrases))


def _json_entries(text: str) -> list[Numbered]:
    try:
        value = json.loads(text) if text.strip() else []
    except (ValueError, RecursionError) as error:
        raise InputError(f"Not valid JSON ({error}). Mend it.") from error
    items = value if isinstance(value, list) else [value]
    rows = list(map(list, value.items())) if isinstance(value, dict) else [[item] for item in items]
    if not all(isinstance(cell, str) for row in rows for cell in row):
        raise InputError('Write a list of phrases, or an object: {"phrase": "tag"}.')
    return [(number, [cell.strip() for cell in row]) for number, row in enumerate(rows, 1)]
