"""Topics from the rows of a table."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from attentionrank.files.list_text import Warn
from attentionrank.files.rows import EXTRA_CELLS, LineError, plain_name, split_rows, strict
from attentionrank.files.spreadsheet_cells import split_items, unguard
from attentionrank.files.topic_columns import NAMING_ROLES, Header, is_comment
from attentionrank.files.topic_lines import ADDRESS, read_lines
from attentionrank.files.topic_tree import TopicEntry, along_paths, folded
from attentionrank.taxonomy import MAX_LABEL_LENGTH, Topic

_NO_PARENT = {"0", "-1", "-", "null", "none", "nan", "n/a", "\\n", "root", "<root>"}
_NO_HEADER = "No header names a column label. Add one, such as: label,synonyms,parent"


@dataclass(frozen=True)
class _Row:
    line: int
    cells: list[str]

    def at(self, columns: list[int]) -> list[str]:
        return [unguard(self.cells[n].strip()) if n < len(self.cells) else "" for n in columns]

    def first(self, columns: list[int]) -> str:
        return next(filter(None, self.at(columns)), "")


def read_table(lines: list[str], header: Header, warn: Warn) -> list[TopicEntry]:
    roles = header.roles
    if len(roles["label"]) > 1:
        raise LineError(header.line, "The header names the column label twice. Rename one.")
    rows, levels = list(_rows_below(header, lines)), header.levels
    naming = [n for role in NAMING_ROLES for n in roles[role] if n not in levels][:1]
    if naming and naming[0] in roles["language"]:
        naming = sorted(roles["language"], key=lambda column: header.language(column) != "en")
    ids = roles["id"][:1] or [n for n in roles["code"] if _tells_apart(rows, n)][:1]
    entries = [_entry(row, header, naming or levels[::-1], ids) for row in rows]
    if (roles["parent id"] or roles["parent"]) and (naming or len(levels) < 2):
        return _with_parents(entries, rows, header, warn)
    if levels:
        return _by_levels(entries, [row.at(levels) for row in rows], has_names=bool(naming))
    if paths := [column for column in roles["path"] if column not in naming][:1]:
        steps = [re.split(r"\s*>\s*", row.first(paths)) for row in rows]
        if any(len(names) > 1 for names in steps):
            return _by_levels(entries, steps, has_names=True)
    if unread := [header.names[n] for n in roles["thing"] + roles["path"] if n not in naming]:
        cure = "If it holds parents, name it `parent`, and give each a row."
        warn(header.line, f"the column `{unread[0]}` is not read. {cure}")
    for entry, row in zip(entries, rows, strict=True):
        indent = row.cells[naming[0]] if naming[0] < len(row.cells) else ""
        entry.name = indent[: len(indent) - len(indent.lstrip())] + entry.name
    return read_lines(entries, warn)


def read_bare_table(lines: list[str], delimiter: str, warn: Warn) -> list[TopicEntry]:
    """Read a headerless table: perhaps an id, then a name or path, or a column for each level."""
    # A spreadsheet puts quotes around a comment that has a comma.
    rows = [row for row in _rows(lines, delimiter) if not row.first([0]).startswith("# ")]
    first_cells = [row.first([0]) for row in rows]
    has_addresses = all(re.fullmatch(ADDRESS, cell) for cell in first_cells)
    has_ids = all(row.first([1]) for row in rows) and (
        has_addresses or all(re.fullmatch(r"[\w.:-]*\d[\w.:-]*", cell) for cell in first_cells)
    )
    # After its address and label, Annif's vocabulary may have a notation.
    last = 2 if has_addresses else None
    cells = [row.cells[has_ids:last] for row in rows]
    entries = [
        TopicEntry(row.line, "", row.first([0]).strip("<>") if has_ids else "") for row in rows
    ]
    paths = [tuple(unguard(cell.strip()) for cell in row if cell.strip()) for row in cells]
    if all(len(path) == 1 for path in paths):
        for entry, row, (name,) in zip(entries, cells, paths, strict=True):
            column = next(n for n, cell in enumerate(row) if cell.strip())
            entry.name = "\t" * column + row[column][: -len(row[column].lstrip())] + name
        return read_lines(entries, warn)
    # "Tea,Food" could be a label and its parent or synonym, unless "Tea" has a row too.
    known = set(paths)
    for entry, path in zip(entries, paths, strict=True):
        if len(path) > 1 and path[:-1] not in known:
            raise LineError(entry.line, _NO_HEADER)
    return _by_levels(entries, [list(path) for path in paths], has_names=False)


def _rows(lines: list[str], delimiter: str, after: int = 0) -> Iterator[_Row]:
    rows = (
        (line, cells)
        for line, cells in split_rows(iter(lines), delimiter, keep_indents=True)
        if line > after and not is_comment(lines[line - 1]) and cells != ["```"]
    )
    return (_Row(line, cells) for line, cells in strict(rows))


def _rows_below(header: Header, lines: list[str]) -> Iterator[_Row]:
    for row in _rows(lines, header.delimiter, after=header.line):
        if any(map(str.strip, row.cells[len(header.names) :])):
            raise LineError(row.line, EXTRA_CELLS)
        is_rule = header.delimiter == "|" and not "".join(row.cells).strip("-: ")
        # Joined exports repeat their header. In a single column, "Label" is a topic.
        is_header = header.width > 1 and list(map(plain_name, row.cells)) == header.names
        if not (is_rule or is_header or lines[row.line - 1] == lines[header.line - 1]):
            yield row


def _tells_apart(rows: list[_Row], column: int) -> bool:
    return len({row.first([column]) for row in rows} - {""}) == len(rows)


def _entry(row: _Row, header: Header, naming: list[int], ids: list[int]) -> TopicEntry:
    def cell(role: str) -> str:
        return row.first(header.roles[role])

    in_languages = ((header.language(n), row.first([n])) for n in header.roles["language"])
    translations = [(code, name) for code, name in in_languages if name]
    for item in split_items(cell("translations")):
        if not (parts := re.fullmatch(r"([a-zA-Z]{1,8}):\s*(.+)", item, re.DOTALL)):
            raise LineError(row.line, "A translation has no language. Write it as de:Gift.")
        translations.append((parts[1].lower(), parts[2]))
    match = cell("match").lower()
    if match not in ("", "meaning", "words"):
        raise LineError(row.line, "The column match takes meaning or words. Write one, or nothing.")
    # pandas saves the numbers of a column with gaps as 1.0.
    most = re.fullmatch(r"([1-9]\d{0,8})(?:[.,]0+)?", cell("max"))
    if cell("max") and not most:
        message = "The column max takes a whole number from 1 on. Write one, or nothing."
        raise LineError(row.line, message)
    details = Topic(
        "",
        split_items(cell("synonyms")),
        cell("description"),
        translations=tuple(translations),
        match="words" if match == "words" else "meaning" if match else None,
        max=int(most[1]) if most else None,
    )
    id_ = row.first(ids)
    id_ = id_.strip("<>") if re.fullmatch(ADDRESS, id_) else id_
    return TopicEntry(row.line, row.first(naming), id_, details=details, into=cell("merged into"))


def _by_levels(
    entries: list[TopicEntry], levels: list[list[str]], has_names: bool
) -> list[TopicEntry]:
    paths: list[tuple[list[str], TopicEntry]] = []
    above: list[str] = []
    for entry, cells in zip(entries, levels, strict=True):
        # Empty cells at the start stand for those above them, as merged cells do.
        first = next((n for n, cell in enumerate(cells) if cell), 0)
        above = above[:first] + cells[first:]
        names = list(filter(None, above))
        if names and (not has_names or folded(names[-1]) == folded(entry.name)):
            entry.name = names.pop()
        paths.append((names, entry))
    return along_paths(paths)


def _with_parents(
    entries: list[TopicEntry], rows: list[_Row], header: Header, warn: Warn
) -> list[TopicEntry]:
    """Link each entry to its parents, which are named by label in any letter case, or by id."""
    roles = header.roles
    cells = [split_items(row.first(roles["parent id"] + roles["parent"])) for row in rows]
    by_name: dict[str, list[TopicEntry]] = defaultdict(list)
    by_id: dict[str, list[TopicEntry]] = {}
    # Rows with one id and one name are one topic with several parents.
    firsts: dict[object, TopicEntry] = {}
    merged = [firsts.setdefault((e.id, e.name) if e.id else e, e) for e in entries]
    for entry in firsts.values():
        by_name[folded(entry.name)].append(entry)
    for entry, references in zip(merged, cells, strict=True):
        if references and len(by_name[folded(entry.name)]) > 1:
            by_name.setdefault(folded(f"{entry.name} ({references[0]})"), [entry])
            by_name.setdefault(folded(f"{references[0]} > {entry.name}"), [entry])
    for column in roles["id"] + roles["code"]:
        for entry, row in zip(merged, rows, strict=True):
            by_id.setdefault(folded(row.first([column])), [entry])
    keys = {folded(reference) for references in cells for reference in references} - _NO_PARENT
    ids_first = roles["parent id"] or (keys <= by_id.keys() and not keys <= by_name.keys())
    lookups = (by_id, by_name) if ids_first else (by_name, by_id)
    for entry, row, references in zip(merged, rows, cells, strict=True):
        for reference in references:
            key = folded(reference)
            if key not in by_id and key not in by_name:
                key = key.removesuffix(".0")  # As pandas saves numbers in a column with gaps.
            found = lookups[0].get(key) or lookups[1].get(key, [])
            if not ids_first and reference.isdigit() and by_id.get(key, found) != found:
                cure = "If it is an id, name the column `parent id`."
                warn(row.line, f"the parent is taken for a label. {cure}")
            if len(found) > 1:  # Of "Music" and "Music" below it, the parent is the other one.
                found = [parent for parent in found if parent is not entry]
            if len(found) == 1 and found[0] not in entry.parents:
                entry.parents.append(found[0])
            elif len(found) > 1 or (not found and key not in _NO_PARENT):
                raise LineError(row.line, _bad_parent(reference, entry, found))
    return list(firsts.values())


def _bad_parent(reference: str, entry: TopicEntry, found: list[TopicEntry]) -> str:
    parent = f"The parent “{reference[:MAX_LABEL_LENGTH]}” of “{entry.name[:MAX_LABEL_LENGTH]}”"
    if not found:
        return f"{parent} is not a topic. Add it, or spell it as its label or id."
    return (
        f"{parent} could be that of line {found[0].line} or {found[1].line}. "
        "Write its id, or its own parent in brackets after it."
    )
