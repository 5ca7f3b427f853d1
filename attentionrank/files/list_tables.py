"""Which columns of a table hold the phrases, and which row is its header, if any is."""

import logging
from dataclasses import dataclass
from pathlib import Path

from attentionrank.errors import InputError
from attentionrank.files.rows import plain_name, split_rows
from attentionrank.files.table_layout import (
    HEADER_SEARCH_ROWS,
    Numbered,
    find_delimiter,
    is_below_a_title,
    width,
)

Entries = list[Numbered]
# The names of columns, without a final s.
_SYNONYM_COLUMNS = ("synonym", "variant", "alia", "from")
_TAG_COLUMNS = ("tag", "preferred", "canonical", "to", "phrase", "keyphrase", "keyword", "term")
_NEVER_ENTRIES = {"phrase", "keyphrase", "synonym", "canonical"}

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Table:
    header: list[str]
    entries: Entries
    delimiter: str

    @property
    def tag_column(self) -> int | None:
        return next((self.header.index(name) for name in _TAG_COLUMNS if name in self.header), None)


def table_of(path: Path, lines: list[str], of_synonyms: bool = False) -> Table:
    delimiter = find_delimiter(lines)
    entries: Entries = []
    for number, cells in split_rows(iter(lines), delimiter):
        if isinstance(cells, InputError):
            raise InputError(f"{path}:{number}: {cells}")
        entries.append((number, [cell.strip() for cell in cells]))
    for position, (number, cells) in enumerate(entries[:HEADER_SEARCH_ROWS]):
        names = [plain_name(cell).removesuffix("s") for cell in cells]
        known = _known_columns(names, of_synonyms)
        if known and is_below_a_title(entries, position, known):
            is_lone_word = width(names) == 1 and _NEVER_ENTRIES.isdisjoint(names)
            if is_lone_word or any(width(row) >= width(names) for _, row in entries[:position]):
                message = (
                    "%s:%d: the entries begin below this header. If it is none, put `phrase` first."
                )
                logger.warning(message, path, number)
            return Table(names, entries[position + 1 :], delimiter)
    return Table([], entries, delimiter)


def phrase_column(table: Table) -> list[str]:
    """The cells of the column named phrase or tag, or else the first. A lone row is all phrases."""
    rows = [cells for _, cells in table.entries]
    if not table.header:
        filled = [list(filter(None, cells)) for cells in rows]
        return filled[0] if len(filled) == 1 else [cells[0] for cells in filled]
    column = table.tag_column or 0
    return [cells[column] for cells in rows if column < len(cells) and cells[column]]


def synonym_columns(table: Table) -> Entries:
    """Each row's phrases, then its tag. Without named columns, the tag is the last cell."""
    tag, names = table.tag_column, list(enumerate(table.header))
    columns = [n for n, name in names if name in _SYNONYM_COLUMNS]
    columns = columns or [n for n, name in names if name in _TAG_COLUMNS and n != tag]
    if tag is None or not columns:
        return [(number, list(filter(None, cells))) for number, cells in table.entries]
    entries = []
    for number, cells in table.entries:
        cells = cells + [""] * (max(tag, *columns) + 1 - len(cells))
        phrases = [phrase.strip() for column in columns for phrase in cells[column].split("|")]
        entries.append((number, [*phrases, cells[tag]]))
    return entries


def _known_columns(names: list[str], of_synonyms: bool) -> int:
    """The number of known column names in a row, or 0 if it is no header.

    Alone, "to" is an entry, and among synonyms so is "term".
    """
    known = set(names) & {*_SYNONYM_COLUMNS, *_TAG_COLUMNS}
    entries = {"from", "to", "keyword", "term"} if of_synonyms else {"from", "to"}
    return len(known) if len(known) > 1 else len(known - entries)
