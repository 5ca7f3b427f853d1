"""The flags that say what a watch covers."""

import json
import math
from typing import Any, ClassVar

from attentionrank_indexer.watches.watch_settings import WatchSettings
from attentionrank_worker.cli.flags.expansion import SettingFlags
from attentionrank_worker.errors import WorkerError


def parse_fields(text: str) -> dict[str, float]:
    fields = {}
    for part in text.split(","):
        name, _, weight = part.strip().partition("^")
        try:
            fields[name] = float(weight or 1)
        except ValueError:
            fields[name] = 0
        if not (name and 0 < fields[name] < math.inf):
            raise WorkerError(
                f"Cannot read {part!r} in --fields. Write them as title^2,body with weights above 0."
            )
    return fields


def _parse_query(text: str) -> dict[str, Any] | None:
    if not text.strip():
        return None
    try:
        query = json.loads(text)
    except ValueError:
        query = None
    if not isinstance(query, dict) or len(query) != 1:
        raise WorkerError(
            """--query must be one query in JSON, such as '{"term": {"type": "news"}}'."""
        )
    return dict(query["query"]) if isinstance(query.get("query"), dict) else query


class WatchFlags(SettingFlags, WatchSettings):
    panel: ClassVar = "Watch (the defaults are a new watch's; an existing one keeps its settings)"
    parsers: ClassVar = {
        "fields": parse_fields,
        "query": _parse_query,
        "language_field": lambda name: name or None,
        "pin_field": lambda name: name or None,
        "exclude_field": lambda name: name or None,
    }
