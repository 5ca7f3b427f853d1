"""The flags that say what a watch covers, and the watch that results."""

import json
import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any
from uuid import uuid4

from typer import Option

from attentionrank_worker.cli.tag_flags import TagFlags
from attentionrank_worker.errors import WorkerError

if TYPE_CHECKING:
    from attentionrank import Extractor
    from attentionrank_indexer.state import State
    from attentionrank_indexer.watch import Watch
    from attentionrank_worker.tagging import Tagging


@dataclass(frozen=True)
class WatchFlags:
    fields: Annotated[
        str | None, Option(help="The fields to read, such as title^2,body. ^ gives a weight.")
    ] = None
    target: Annotated[str | None, Option(help="The field to write; keyphrases by default.")] = None
    language_field: Annotated[
        str | None, Option(help="The field that states a document's language.")
    ] = None
    query: Annotated[str | None, Option(help="Tag only what this JSON query matches.")] = None
    sample_size: Annotated[
        int | None, Option(min=100, help="Documents in the df sample; 5000 by default.")
    ] = None
    allow_external_versions: Annotated[
        bool,
        Option(
            "--allow-external-versions", help="Accept that a tag write raises `_version` by one."
        ),
    ] = False

    def draft(
        self, state: "State", index: str, tags: TagFlags, stored: "Watch | None"
    ) -> tuple["Watch", "Tagging", "Extractor"]:
        """The stored watch with these flags laid over it, or a new one. Nothing is saved."""
        from attentionrank_indexer.watch import Watch
        from attentionrank_worker.tagging import Tagging

        if not (stored or self.fields):
            raise WorkerError(
                f"{index} is not watched yet. Name the fields to read: --fields title,body"
            )
        watch = stored or Watch(key=index, watch_id=uuid4().hex[:12], fields={}, version="")
        changes = {
            "fields": self.fields and parse_fields(self.fields),
            "target": self.target,
            "language_field": self.language_field,
            "query": self.query and _parse_query(self.query),
            "sample_size": self.sample_size,
            "allow_external_versions": self.allow_external_versions,
        }
        watch = watch.model_copy(update={name: value for name, value in changes.items() if value})
        tagging = tags.over(Tagging.of(state, stored) if stored else None)
        extractor = tagging.extractor(device="cpu")
        watch.version = tagging.version(extractor, watch)
        return watch, tagging, extractor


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


def _parse_query(text: str) -> dict[str, Any]:
    try:
        query = json.loads(text)
    except ValueError:
        query = None
    if not isinstance(query, dict) or len(query) != 1:
        raise WorkerError(
            """--query must be one query in JSON, such as '{"term": {"type": "news"}}'."""
        )
    return dict(query["query"]) if isinstance(query.get("query"), dict) else query
