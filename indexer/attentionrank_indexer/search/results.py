"""The results of a search."""

from dataclasses import dataclass, field

from attentionrank_indexer.cluster.client import Json
from attentionrank_indexer.documents.content import Content
from attentionrank_indexer.search import Group
from attentionrank_indexer.search.snippets import Snippet


@dataclass(frozen=True)
class Facet:
    tag: str
    count: int
    group: Group = "tag"
    parents: tuple[str, ...] = ()
    """The labels of the broader values, in a group that has a list."""


@dataclass(frozen=True)
class SearchHit:
    index: str
    id: str
    routing: str | None
    score: float
    title: str
    snippet: Snippet
    tags: list[str]
    groups: dict[Group, list[str]] = field(default_factory=dict)
    """The hit's topics, its values under each `facets.NAME`, and its names."""


@dataclass(frozen=True)
class StoredDocument:
    """One document, with all that its page shows."""

    hit: SearchHit
    content: Content
    body: str
    """The document's texts, without the title."""
    stamp: Json | None


@dataclass(frozen=True)
class SearchResults:
    total: int
    hits: list[SearchHit]
    facets: list[Facet]
    request: Json = field(repr=False)
    """The body that was sent to `_search`."""
    groups: dict[Group, list[Facet]] = field(default_factory=dict)
    """The counts of topics, of each `facets.NAME` and of names, where the watch writes them."""
    has_all_words: bool = True
    """Whether some document has all the words. If not, the hits have at least half of them."""
