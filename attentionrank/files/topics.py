"""Topics files: a label a line, a table, or SKOS."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from attentionrank.errors import InputError
from attentionrank.files.fields import lookup
from attentionrank.files.formats import suffix_of
from attentionrank.files.list_text import lines_without_comments, read_list_text
from attentionrank.files.rows import NoHeader, split_rows, table_rows
from attentionrank.files.skos import SYNTAXES, read_skos
from attentionrank.files.spreadsheet_cells import guard, unguard
from attentionrank.taxonomy import Topic, TopicError, check_topics

NumberedTopics = Iterator[tuple[int, Topic]]
_COLUMNS = ("label", "synonyms", "description", "parent")
_ITEM = re.compile(r"(?:\\[\\|]|[^|])+")
"""One of a cell's synonyms or parents. A bar within it is escaped."""
_NO_LABEL_COLUMN = "No header names a column label. Add one, such as: label,synonyms,parent"


def read_topics(path: Path, encoding: str | None = None) -> list[Topic]:
    if suffix_of(path) in SYNTAXES:
        topics = read_skos(path)
        places = [str(path)] * len(topics)
    else:
        numbered = list(_read_table_or_lines(path, encoding))
        topics = _parents_as_labelled([topic for _, topic in numbered])
        places = [f"{path}:{line}" for line, _ in numbered]
    if not topics:
        raise InputError(f"{path}: It holds no topics. Write a label a line.")
    try:
        check_topics(topics)
    except TopicError as error:
        raise InputError(f"{places[error.position]}: {error}") from error
    return topics


def write_topics(topics: Iterable[Topic], path: Path) -> None:
    try:
        # Excel needs the byte-order mark to see that it is UTF-8.
        path.write_text(topics_csv(topics), "utf-8-sig", newline="")
    except OSError as error:
        raise InputError(f"Cannot write {path} ({error.strerror}). Name another file.") from error


def topics_csv(topics: Iterable[Topic]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_ALL, lineterminator="\n")
    writer.writerow(_COLUMNS)
    for topic in topics:
        cells = (topic.label, _joined(topic.synonyms), topic.description, _joined(topic.parents))
        writer.writerow(map(guard, cells))
    return text.getvalue()


def _read_table_or_lines(path: Path, encoding: str | None) -> NumberedTopics:
    kind, text = read_list_text(path, encoding)
    if kind == "json" or text.lstrip().startswith(("@prefix", "@base", "<?xml")):
        raise InputError(
            f"{path}: Topics are not read from JSON, nor from SKOS under this name. Use .csv, .ttl or .rdf."
        )
    if kind == "text" and not _has_header(text):
        yield from _labels(path, text, is_table=False)
        return
    try:
        rows = list(table_rows(io.StringIO(text), "label"))
    except NoHeader:
        yield from _labels(path, text, is_table=kind == "table")
        return
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    written = text.split("\n")
    for line, row in rows:
        if written[line - 1].lstrip().startswith("# "):  # A comment; #MeToo is a label.
            continue
        if isinstance(row, InputError):
            raise InputError(f"{path}:{line}: {row}")
        yield line, _topic(row)


def _parents_as_labelled(topics: list[Topic]) -> list[Topic]:
    """A parent may be typed in any letter case, since no two labels differ in that alone."""
    labels = {topic.label.casefold(): topic.label for topic in topics}
    return [
        replace(topic, parents=tuple(labels.get(own.casefold(), own) for own in topic.parents))
        for topic in topics
    ]


def _has_header(text: str) -> bool:
    """Alone on a later line, "Label" is a topic."""
    lines = [line.strip().lower() for line in lines_without_comments(text) if line.strip()]
    cells = ({cell.strip(' "') for cell in re.split(r"[,;\t|]", line)} for line in lines)
    return lines[:1] == ["label"] or any("label" in row and len(row) > 1 for row in cells)


def _labels(path: Path, text: str, is_table: bool) -> NumberedTopics:
    """A file without a header has nothing but labels."""
    lines = lines_without_comments(text)
    if not is_table and not any("\t" in line.strip() for line in lines):
        yield from ((n, Topic(line.strip())) for n, line in enumerate(lines, 1) if line.strip())
        return
    delimiter = max(",;\t", key=text.count)
    for number, cells in split_rows(iter(lines), delimiter):
        if isinstance(cells, InputError) or any(map(str.strip, cells[1:])):
            raise InputError(f"{path}:{number}: {_NO_LABEL_COLUMN}")
        yield number, Topic(unguard(cells[0].strip()))


def _topic(row: dict[str, Any]) -> Topic:
    def cell(*names: str) -> str:
        values = (lookup(row, name) for name in names)
        return unguard(next(filter(None, values), "").strip())

    synonyms, parents = _items(cell("synonyms", "synonym")), _items(cell("parent", "parents"))
    return Topic(cell("label"), synonyms, cell("description"), parents)


def _items(cell: str) -> tuple[str, ...]:
    items = (re.sub(r"\\([\\|])", r"\1", item).strip() for item in _ITEM.findall(cell))
    return tuple(filter(None, items))


def _joined(items: Iterable[str]) -> str:
    return "|".join(re.sub(r"([\\|])", r"\\\1", item) for item in items)
