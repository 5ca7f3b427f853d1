"""The protocol between an ingest pipeline and `serve`."""

import json
from typing import Any

from attentionrank_indexer.cluster.client import Json
from attentionrank_indexer.cluster.mappings import paths_down_to
from attentionrank_indexer.watches.watch import Watch

ROUTE = "/api/ingest"
MOST_WAITING = 800
"""The most documents in the queue of `serve`.

Each holds a connection, and a process often may have only 1,024.
"""
WAIT_SECONDS = 25
"""How long `serve` lets a write wait for its tags."""
WRITER_FORBIDDEN = "writer_forbidden"
"""The reason in the stamp of a document whose writer may not call the model."""


def source_keys(watch: Watch) -> list[str]:
    """The top-level keys of `_source` that can hold the watch's text. A key may hold dots."""
    return sorted({key for name in watch.read_fields for key in paths_down_to(name)})


def unescaped(value: Any) -> Any:
    """Undo what the pipeline's script does to `%` and `$`."""
    if isinstance(value, str):
        return value.replace("%24", "$").replace("%25", "%")
    if isinstance(value, list):
        return [unescaped(item) for item in value]
    if isinstance(value, dict):
        return {unescaped(key): unescaped(item) for key, item in value.items()}
    return value


def packed_fields(fields: Json) -> str:
    """The fields as JSON in a string, since `ml_inference` turns integers into floats.

    It also runs any string with `{{` as a template. In JSON those occur only within strings.
    """
    return json.dumps(fields).replace("{{", "{\\u007b")
