"""One document, with all that its page shows."""

from dataclasses import dataclass
from typing import Self

from attentionrank_indexer.cluster.client import Json
from attentionrank_indexer.documents.content import Content
from attentionrank_indexer.documents.stamp import is_stamp, stamp_field
from attentionrank_indexer.search.results import SearchHit
from attentionrank_indexer.search.snippets import title_and_body
from attentionrank_indexer.watches.watch import Watch


@dataclass(frozen=True)
class StoredDocument:
    hit: SearchHit
    content: Content
    body: str
    """The document's texts, without the title."""
    stamp: Json | None

    @classmethod
    def of(cls, hit: SearchHit, watch: Watch, source: Json) -> Self:
        stamp = source.get(stamp_field(watch.target))
        _, body = title_and_body(source, list(watch.fields))
        return cls(hit, watch.content(source), body, stamp if is_stamp(stamp) else None)
