"""Which columns of a table hold the phrases, and which row is its header, if any is."""

from attentionrank.files.list_text import Warn
from attentionrank.files.rows import plain_name, split_rows, strict
from attentionrank.files.table_layout import (
    HEADER_SEARCH_ROWS,
    Numbered,
    find_delimiter,
    is_below_a_title,
    width,
)

# The names of columns, without a final s.
_SYNONYM_COLUMNS = ("synonym", "variant", "alia", "from")
_TAG_COLUMNS = ("tag", "preferred", "canonical", "to", "phrase", "keyphrase", "keyword", "term")
_NEVER_ENTRIES = {"phrase", "keyphrase", "synonym", "canonical"}


def header_and_rows(
    lines: list[str], warn: Warn, of_synonyms: bool = False
) -> tuple[list[str], list[Numbered]]:
    """The names of the columns, or none if there is no header, and the rows that hold entries."""
    split = strict(split_rows(iter(lines), find_delimiter(lines)))
    rows = [(line, [cell.strip() for cell in cells]) for line, cells in split]
    for position, (line, cells) in enumerate(rows[:HEADER_SEARCH_ROWS]):
        names = [plain_name(cell).removesuffix("s") for cell in cells]
        known = _known_columns(names, of_synonyms)
        if known and is_below_a_title(rows, position, known):
            is_lone_word = width(names) == 1 and _NEVER_ENTRIES.isdisjoint(names)
            if is_lone_word or any(width(row) >= width(names) for _, row in rows[:position]):
                warn(
                    line, "the entries begin below this header. If it is none, put `phrase` first."
                )
            return names, rows[position + 1 :]
    return [], rows


def phrase_column(header: list[str], rows: list[Numbered]) -> list[str]:
    """The cells of the column named phrase or tag, or else the first. A lone row is all phrases."""
    if not header:
        filled = [list(filter(None, cells)) for _, cells in rows]
        return filled[0] if len(filled) == 1 else [cells[0] for cells in filled]
    column = _tag_column(header) or 0
    return [cells[column] for _, cells in rows if column < len(cells) and cells[column]]


def synonym_columns(header: list[str], rows: list[Numbered]) -> list[Numbered]:
    """Each row's phrases, then its tag. Without named columns, the tag is the last cell."""
    tag = _tag_column(header)
    columns = [n for n, name in enumerate(header) if name in _SYNONYM_COLUMNS]
    columns = columns or [n for n, name in enumerate(header) if name in _TAG_COLUMNS and n != tag]
    if tag is None or not columns:
        return [(line, list(filter(None, cells))) for line, cells in rows]
    entries = []
    for line, cells in rows:
        cells = cells + [""] * (len(header) - len(cells))
        phrases = [phrase.strip() for column in columns for phrase in cells[column].split("|")]
        entries.append((line, [*phrases, cells[tag]]))
    return entries


def _tag_column(header: list[str]) -> int | None:
    return next((header.index(name) for name in _TAG_COLUMNS if name in header), None)


def _known_columns(names: list[str], of_synonyms: bool) -> int:
    """The number of known column names in a row, or 0 if it is no header.

    Alone, "to" is an entry, and among synonyms so is "term".
    """
    known = set(names) & {*_SYNONYM_COLUMNS, *_TAG_COLUMNS}
    entries = {"from", "to", "keyword", "term"} if of_synonyms else {"from", "to"}
    return len(known) if len(known) > 1 else len(known - entries)
