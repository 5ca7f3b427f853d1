"""The stamp that says how a document was tagged, and the mapping of it and the tags."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from attentionrank_indexer.cluster.client import Json
from attentionrank_indexer.documents.further import Further

Status = Literal["tagged", "empty", "skipped", "failed"]
STAMP_FORMAT = 1
NO_SNAPSHOT = 0
_LABEL_PREFIX = "ar_"


@dataclass(frozen=True)
class DocumentResult:
    """What the extractor made of one document."""

    status: Status
    tags: Sequence[str] = ()
    reason: str | None = None
    language: str | None = None
    further: Mapping[Further, Sequence[str]] = field(default_factory=dict)
    topic_ids: Sequence[str] = ()
    """Its topics before ancestors, pins and exclusions, so that a rename needs no model."""
    has_new_label: bool = False
    """The owner gave it a label that the list has yet to learn."""


def stamp_field(target: str) -> str:
    return f"{target}_meta"


def labels_field(target: str) -> str:
    return f"{stamp_field(target)}.labels"


def label(name: str, value: object) -> str:
    return f"{_LABEL_PREFIX}{name}_{value}"


def has_label(target: str, name: str, value: object) -> Json:
    return {"term": {labels_field(target): label(name, value)}}


def is_stamped(target: str) -> Json:
    return {"exists": {"field": labels_field(target)}}


def is_stamp(value: object) -> bool:
    return isinstance(value, dict) and {"format", "digest", "labels"} <= value.keys()


def make_stamp(
    result: DocumentResult,
    *,
    version: str,
    snapshot: int,
    fit: int | None = None,
    digest: str,
    watch: str,
    further: Sequence[Further] = (),
    awaits_topics: bool = False,
) -> Json:
    """Every key is always there, since a partial update would keep a key that we left out.

    `further` names the further fields that are ours in this document.
    """
    facts = {
        "version": version,
        "snapshot": snapshot,
        "status": result.status,
        "language": result.language,
    }
    reason = result.reason and f"{result.status}_{result.reason}"
    labelled = {
        **facts,
        "reason": reason,
        "watch": watch,
        "fit": fit,
        "awaits": "topics" if awaits_topics else None,
    }
    labels = [label(name, value) for name, value in labelled.items() if value is not None]
    labels += [label("field", name) for name in further]
    return {
        "format": STAMP_FORMAT,
        **facts,
        "reason": result.reason,
        "digest": digest,
        "topics": list(result.topic_ids),
        "labels": labels,
    }


def field_mappings(target: str) -> Json:
    """Only the labels are indexed: a search of all fields for "failed" must not find a stamp.

    Even a keyword with `index: false` would be found, through its doc values.
    """
    return {
        target: {"type": "keyword", "fields": {"text": {"type": "text"}}},
        stamp_field(target): {"dynamic": "false", "properties": {"labels": {"type": "keyword"}}},
    }
