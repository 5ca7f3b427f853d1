"""Find a record's field by its name."""

from typing import Any

from attentionrank.files.rows import has_column, plain_name


def lookup(row: dict[str, Any], name: str) -> Any:
    """A field by its name in any letter case, or by a dotted path."""
    if name in row:
        return row[name]
    wanted = plain_name(name)
    for key, value in row.items():
        if plain_name(key) == wanted:
            return value
    head, _, rest = name.partition(".")
    inner = lookup(row, head) if rest else None
    return lookup(inner, rest) if isinstance(inner, dict) else None


def has_field(row: dict[str, Any], name: str) -> bool:
    """Whether the row has this field, even if its value is null."""
    return lookup(row, name) is not None or has_column(row, name)
