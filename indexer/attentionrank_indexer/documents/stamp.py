"""The stamp that says how a document was tagged, and the mapping of it and the tags."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, Self

from attentionrank_indexer.cluster.client import Json
from attentionrank_indexer.documents.content import strings_at
from attentionrank_indexer.documents.facet_fields import KEYPHRASES, FacetField

Status = Literal["tagged", "empty", "skipped", "failed"]
STAMP_FORMAT = 1
NO_SNAPSHOT = 0
_LABEL_PREFIX = "ar_"


@dataclass(frozen=True)
class DocumentResult:
    """The extractor's result for one document."""

    status: Status
    tags: Sequence[str] = ()
    reason: str | None = None
    language: str | None = None
    facets: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """The values of the other facet fields, by their name."""
    topic_ids: Sequence[str] = ()
    """The topic ids before ancestors, pins and exclusions, so that a rename needs no scoring."""
    vector: str | None = None
    """The encoder's output that topic scoring needs, with a fingerprint of that encoder."""
    is_example: bool = False
    has_new_label: bool = False
    """Whether the owner gave the document a label that the list has yet to learn."""

    def values(self, facet: FacetField) -> Sequence[str]:
        return self.tags if facet is KEYPHRASES else self.facets.get(facet.name, ())


@dataclass(frozen=True)
class Stamp:
    """A stored stamp. The owner can write anything there, so no value's type is taken on trust."""

    format: object
    version: str | None
    snapshot: int
    digest: str | None
    status: str | None
    reason: str | None
    language: str | None
    topic_ids: list[str]
    vector: str | None
    labels: frozenset[str]

    @classmethod
    def parse(cls, value: object) -> Self | None:
        if not (isinstance(value, dict) and is_stamp(value)):
            return None
        texts = {key: text for key, text in value.items() if isinstance(text, str)}
        snapshot = value.get("snapshot")
        return cls(
            format=value["format"],
            version=texts.get("version"),
            snapshot=int(snapshot) if isinstance(snapshot, int | float) else NO_SNAPSHOT,
            digest=texts.get("digest"),
            status=texts.get("status"),
            reason=texts.get("reason"),
            language=texts.get("language"),
            topic_ids=list(strings_at(value, "topics")),
            vector=texts.get("vector"),
            labels=frozenset(strings_at(value, "labels")),
        )

    @property
    def rests_on_df(self) -> bool:
        """Whether another df snapshot could give the document other keyphrases."""
        return self.status in ("tagged", "empty")

    @property
    def was_read(self) -> bool:
        """Whether the encoder has read the text."""
        return self.rests_on_df and self.language is not None

    def has_label(self, name: str, value: object) -> bool:
        return label(name, value) in self.labels

    def label_values(self, name: str) -> set[str]:
        prefix = label(name, "")
        return {text.removeprefix(prefix) for text in self.labels if text.startswith(prefix)}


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
    digest: str,
    watch: str,
    fit: int | None = None,
    facet_fields: Iterable[str] = (),
    fingerprints: Iterable[str] = (),
    awaits_topics: bool = False,
) -> Json:
    """Make a stamp with every key, since a partial update would keep a key that we left out.

    `facet_fields` names the optional fields that are ours in this document, and `fingerprints`
    are those of the inputs that its values were made from.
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
        "is": "example" if result.is_example else None,
    }
    labels = [label(name, value) for name, value in labelled.items() if value is not None]
    labels += [label("field", name) for name in facet_fields]
    labels += [label("inputs", fingerprint) for fingerprint in dict.fromkeys(fingerprints)]
    return {
        "format": STAMP_FORMAT,
        **facts,
        "reason": result.reason,
        "digest": digest,
        "topics": list(result.topic_ids),
        "vector": result.vector,
        "labels": labels,
    }


def field_mappings(target: str) -> Json:
    """The mappings of the keyphrases and the stamp.

    Only the stamp's labels are indexed: a search of all fields for "failed" must not find a stamp.
    Even a keyword with `index: false` would be found, through its doc values.
    """
    return {
        target: {"type": "keyword", "fields": {"text": {"type": "text"}}},
        stamp_field(target): {"dynamic": "false", "properties": {"labels": {"type": "keyword"}}},
    }
