"""The documents in what OpenSearch and Elasticsearch write: dumps, hits and bulk files."""

from collections.abc import Iterator
from typing import Any

from attentionrank.errors import InputError
from attentionrank.files.rows import Row

ENGINE_ID = "_source._id"
"""The key of the engine's id in an unwrapped record. No document has such a field of its own."""
_ACTIONS = ("index", "create", "update", "delete")
_NO_DOCUMENT = "No document follows this bulk action. Add it, or remove the action."


def unwrap_exports(rows: Iterator[Row]) -> Iterator[Row]:
    """Take the documents out of dumps, hits and bulk files. Other records pass as they are."""
    waiting: tuple[int, str, dict[str, Any]] | None = None
    for line, row in rows:
        if isinstance(row, InputError):
            yield line, row
        elif action := next((name for name in _ACTIONS if _is_action(row, name)), None):
            if waiting:
                yield waiting[0], InputError(_NO_DOCUMENT)
            waiting = None if action == "delete" else (line, action, row[action])
            continue
        elif waiting:
            _, action, address = waiting
            source = row.get("doc", row) if action == "update" else row
            yield line, _with_id(source, address) if isinstance(source, dict) else row
        elif isinstance(row.get("_source"), dict):
            yield line, row | _with_id(row["_source"], row)
        else:
            yield line, row
        waiting = None
    if waiting:
        yield waiting[0], InputError(_NO_DOCUMENT)


def _is_action(row: dict[str, Any], name: str) -> bool:
    return len(row) == 1 and isinstance(row.get(name), dict)


def _with_id(source: dict[str, Any], address: dict[str, Any]) -> dict[str, Any]:
    return source | {ENGINE_ID: address["_id"]} if "_id" in address else source
