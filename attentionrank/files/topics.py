"""Topics files: labels, paths, an outline, a table, or SKOS."""

import os
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from attentionrank.errors import InputError
from attentionrank.files.decoding import open_bytes
from attentionrank.files.formats import suffix_of
from attentionrank.files.list_text import Warn, lines_without_comments, read_list_text, reading
from attentionrank.files.rows import LineError
from attentionrank.files.spreadsheet_cells import csv_text, join_items, save_csv
from attentionrank.files.table_layout import find_delimiter
from attentionrank.files.topic_columns import find_header
from attentionrank.files.topic_lines import read_lines, with_headings
from attentionrank.files.topic_tables import read_bare_table, read_table
from attentionrank.files.topic_tree import TopicEntry, topics_of, with_merges
from attentionrank.taxonomy import Topic, TopicError, check_topics

_COLUMNS = ("label", "synonyms", "description", "parent", "id")
_OPTIONAL = ("translations", "match", "max", "merged into")
_RDF_SYNTAXES = {".ttl": "turtle", ".nt": "nt", ".rdf": "xml", ".xml": "xml", ".owl": "xml"}
_A_TABLE = "a table with the columns id, name and parent"
_OTHER_FORMATS = {
    r"<.*wordpress\.org/export": ("a WordPress export", f"its categories as {_A_TABLE}"),
    r"[\[{].*iptc\.org": ("IPTC's JSON", "its SKOS edition, as .ttl or .rdf"),
    r'[\[{].*"@(context|id)"': ("JSON-LD", "it as SKOS in .ttl or .rdf"),
    r'[\[{]\s*["\[\]{}]': ("JSON", _A_TABLE),
    r"(<\?xml.*)?<opml": ("OPML", "it as indented text"),
    r"(<\?xml.*)?<(!doctype html|html|ul)\b": ("a web page", "the file itself, or indented text"),
    r"<\?xml|<\w+( [^<>]*)?>\s*<\w": ("XML", f"SKOS as .rdf, or {_A_TABLE}"),
    r"(#[^\n]*\s*)*+(@prefix|@base|prefix \w*: *<)": ("SKOS", "it a name that ends in .ttl"),
}
"""How a file begins, what it then seems to be, and what to give instead."""
_YAML = ("YAML", f"indented text as .txt, or {_A_TABLE}")
_OTHER_SUFFIXES = {".json": ("JSON", _A_TABLE), ".yaml": _YAML, ".yml": _YAML}


def read_topics(path: str | os.PathLike[str], encoding: str | None = None) -> list[Topic]:
    """The topics of a file, as `--topics` reads it. A doubt about its shape is logged as a warning."""
    path, entries = Path(path), []
    with reading(path) as warn:
        _refuse_other_formats(path)
        if syntax := _RDF_SYNTAXES.get(suffix_of(path)):
            from attentionrank.files.skos import read_skos  # rdflib is slow to import.

            topics = read_skos(path, syntax)
        else:
            entries = _read_entries(path, encoding, warn)
            topics = topics_of(entries)
        if not topics:
            raise InputError("It holds no topics. Write a label a line.")
        _check(topics, entries)
        if any(entry.into for entry in entries):
            topics = with_merges(topics, entries)
            _check(topics, [entry for entry in entries if not entry.into])
    return topics


def _check(topics: list[Topic], entries: list[TopicEntry]) -> None:
    """Check the topics, and name the line of a fault if the file has lines."""
    try:
        check_topics(topics)
    except TopicError as error:
        if entries:
            raise LineError(entries[error.position].line, str(error)) from error
        raise InputError(str(error)) from error


def write_topics(topics: Iterable[Topic], path: Path) -> None:
    save_csv(topics_csv(topics), path)


def topics_csv(topics: Iterable[Topic]) -> str:
    """The topics as CSV. The columns after the first five are there only if a topic fills them."""
    topics, rows = list(topics), []
    uses = Counter(part.label.casefold() for topic in topics for part in (topic, *topic.merged))
    for topic in topics:
        rows.append(_cells(topic))
        for part in topic.merged:  # The list may have given its label to another topic since.
            label = part.label if uses[part.label.casefold()] == 1 else f"{part.label} ({part.id})"
            rows.append(_cells(replace(part, label=label, parents=topic.parents), topic.label))
    columns = [*_COLUMNS, *(name for name in _OPTIONAL if any(row[name] for row in rows))]
    return csv_text([columns, *([row[name] for name in columns] for row in rows)])


def _cells(topic: Topic, merged_into: str = "") -> dict[str, str]:
    return {
        "label": topic.label,
        "synonyms": join_items(topic.synonyms),
        "description": topic.description,
        "parent": join_items(topic.parents),
        "id": topic.id,
        "translations": join_items(map(":".join, topic.translations)),
        "match": topic.match or "",
        "max": str(topic.max or ""),
        "merged into": merged_into,
    }


def _refuse_other_formats(path: Path) -> None:
    with open_bytes(path) as stream:
        start = stream.read(4000).decode("utf-8-sig", "ignore").replace("\0", "").lstrip()
    syntax, is_rdf = _RDF_SYNTAXES.get(suffix_of(path)), "22-rdf-syntax-ns" in start
    if syntax in ("turtle", "nt") or (syntax and is_rdf and "<rss" not in start):
        return
    found = (kind for mark, kind in _OTHER_FORMATS.items() if re.match(f"(?is){mark}", start))
    if kind := next(found, _OTHER_SUFFIXES.get(suffix_of(path))):
        raise InputError(f"It seems to be {kind[0]}, which is not read. Give {kind[1]}.")


def _read_entries(path: Path, encoding: str | None, warn: Warn) -> list[TopicEntry]:
    kind, text = read_list_text(path, encoding)
    if not text.replace('"', "").startswith(",".join(_COLUMNS)):  # Not as we wrote it.
        text = text.replace("\xa0", " ")
    written = [line + "\n" for line in text.split("\n")]
    lines, is_table = lines_without_comments(text), kind == "table"
    if header := find_header(written, is_table):
        title = "".join(lines[: header.line - 1]).strip('",;\t\n ')[:80]
        if title and header.width == 1 and (is_table or header.is_sure):
            warn(1, f"“{title}” is taken for a title. If it is a topic, put `label` above it.")
        if not (is_table or header.is_sure):
            warn(header.line, "taken for a topic. If it is a header, write `label` instead.")
        elif header.width > 1 or (is_table and header.roles["label"]):
            return read_table(written, header, warn)
        else:
            if not (header.roles["label"] or (is_table and header.is_sure and header.line == 1)):
                warn(header.line, "taken for a header. If it is a topic, put `label` above it.")
            lines[: header.line] = ["\n"] * header.line
    if _has_cells("".join(lines), is_table):
        delimiter = find_delimiter(lines, marks=",;\t" if is_table else "\t")
        return read_bare_table(lines, delimiter, warn)
    entries = [TopicEntry(n, line.rstrip()) for n, line in enumerate(lines, 1) if line.strip()]
    if suffix_of(path) in (".md", ".markdown"):
        entries = with_headings(written, entries)
    return read_lines(entries, warn)


def _has_cells(text: str, is_table: bool) -> bool:
    """Whether the lines have cells, rather than one label or path each.

    A tab after a bullet or its number parts no cells.
    """
    has_tabs = re.search(r"(?m)^[ \t]*+(?!(\W|o|[\w.]*[.)]|\d+(\.\d+)+)\t)[^\t\n]+\t+[^\t\n]", text)
    has_bare_paths = " > " in text and not re.search(r'"|[,;](?! )', text)
    return bool(has_tabs) or (is_table and not has_bare_paths)
