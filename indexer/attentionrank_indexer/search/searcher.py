"""Search a watched index by text and by tags. Only reads."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from attentionrank_indexer.cluster.client import Engine, Json, all_of, any_of, none_of, path
from attentionrank_indexer.cluster.connection import Connection
from attentionrank_indexer.documents.content import Content
from attentionrank_indexer.errors import Missing, Refused
from attentionrank_indexer.search import FacetOrder
from attentionrank_indexer.search.snippets import Snippet, snippet, title_of
from attentionrank_indexer.watches.store import DEFAULT_STATE_INDEX, State
from attentionrank_indexer.watches.watch import find_watch

DEFAULT_BOOST = 0.2
MAX_RESULTS = 10_000


@dataclass(frozen=True)
class Facet:
    tag: str
    count: int


@dataclass(frozen=True)
class SearchHit:
    index: str
    id: str
    routing: str | None
    score: float
    title: str
    snippet: Snippet
    tags: list[str]


@dataclass(frozen=True)
class SearchResults:
    total: int
    hits: list[SearchHit]
    facets: list[Facet]
    request: Json = field(repr=False)
    """The body that was sent to `_search`."""


class Searcher:
    """It searches by the watch's own name, so a filtered alias keeps its filter."""

    def __init__(
        self, cluster: Connection | State, index: str, state_index: str = DEFAULT_STATE_INDEX
    ) -> None:
        state = State(Engine(cluster), state_index) if isinstance(cluster, Connection) else cluster
        self._engine, self._watch = state.engine, find_watch(state, index)

    def search(
        self,
        query: str = "",
        tags: Sequence[str] = (),
        *,
        size: int = 10,
        offset: int = 0,
        facets: int = 20,
        order: FacetOrder = "common",
        boost: float = DEFAULT_BOOST,
    ) -> SearchResults:
        """Documents with all the tags, and with the query's words: both of two, half of more."""
        if min(size, offset, facets) < 0 or offset + size > MAX_RESULTS:
            raise Refused(
                f"Only the first {MAX_RESULTS:,} hits can be paged through. Narrow the search."
            )
        body: Json = {
            "query": self._query(query, tags, boost),
            "from": offset,
            "size": size,
            "track_total_hits": True,
            "_source": [*self._watch.fields, self._watch.target],
        }
        if facets:
            distinctive = order == "distinctive" and bool(query.strip() or tags)
            body["aggs"] = {
                "tags": self._distinctive(facets) if distinctive else self._common(facets)
            }
        reply = self._engine.search(self._watch.name, body)
        hits = [self._hit(hit, query, tags) for hit in reply["hits"]["hits"]]
        return SearchResults(
            reply["hits"]["total"]["value"], hits, self._facets(reply, body["query"]), body
        )

    def complete(self, prefix: str, tags: Sequence[str] = (), size: int = 8) -> list[Facet]:
        """The commonest tags that have a word beginning with the prefix."""
        typed = " ".join(prefix.lower().split())[:100]
        if not typed:
            return []
        # `include` is a regular expression, in which a backslash makes any mark literal.
        pattern = "(.* )?" + re.sub(r"([^\w\s])", r"\\\1", typed) + ".*"
        query = self._query("", tags, 0)
        body = {"query": query, "size": 0, "aggs": {"tags": self._common(size, include=pattern)}}
        return self._facets(self._engine.search(self._watch.name, body), query)

    def related(self, hit: SearchHit, size: int = 5) -> list[SearchHit]:
        """Documents that share tags with this one; a rare tag counts for more."""
        if not hit.tags:
            return []
        shared = any_of(*({"term": {self._watch.target: tag}} for tag in hit.tags))
        others = all_of(self._watch.query, none_of(_identity(hit.id, hit.index, hit.routing)))
        body = {
            "query": {"bool": {"must": shared, "filter": others}},
            "size": size,
            "_source": self._watch.source_fields,
        }
        return [
            self._hit(other)
            for other in self._engine.search(self._watch.name, body)["hits"]["hits"]
        ]

    def document(
        self, id: str, index: str | None = None, routing: str | None = None
    ) -> tuple[SearchHit, Content]:
        """By a search, since a GET would pass by an alias's filter."""
        body = {
            "query": all_of(self._watch.query, _identity(id, index, routing)),
            "size": 1,
            "_source": self._watch.source_fields,
        }
        for hit in self._engine.search(self._watch.name, body)["hits"]["hits"]:
            return self._hit(hit), self._watch.content(hit["_source"])
        raise Missing(f"{self._watch.name} has no such document. It may have been deleted.")

    def _query(self, text: str, tags: Sequence[str], boost: float) -> Json:
        target = self._watch.target
        query = all_of(self._watch.query, *({"term": {target: tag}} for tag in tags))
        if text.strip():
            query["bool"]["must"] = self._match(text)
            if boost:
                query["bool"]["should"] = {
                    "match": {f"{target}.text": {"query": text, "boost": boost}}
                }
        return query

    def _match(self, text: str) -> Json:
        """The words may stand in any source field, or in a tag, as that of a synonym does."""
        by_path: dict[tuple[str, ...], list[str]] = {}
        nested = self._nested_paths()
        for name, weight in self._watch.fields.items():
            parents = tuple(parent for parent in nested if name.startswith(f"{parent}."))
            by_path.setdefault(parents, []).append(name if weight == 1 else f"{name}^{weight}")
        matches = []
        for parents, fields in by_path.items():
            match: Json = {
                "multi_match": {
                    "query": text,
                    "fields": fields,
                    "type": "cross_fields",
                    "minimum_should_match": "2<50%",
                    "lenient": True,
                }
            }
            matches.append(
                {"nested": {"path": parents[-1], "query": match, "ignore_unmapped": True}}
                if parents
                else match
            )
        return any_of(
            *matches, {"term": {self._watch.target: {"value": text.strip().lower(), "boost": 0}}}
        )

    def _nested_paths(self) -> list[str]:
        dotted = [name.split(".") for name in self._watch.fields]
        parents = sorted({".".join(parts[:n]) for parts in dotted for n in range(1, len(parts))})
        if not parents:
            return []
        url = path(self._watch.name, "_field_caps")
        found = self._engine.request(
            "GET", url, fields=",".join([*parents, *self._watch.fields]), ignore_unavailable="true"
        )["fields"]
        return [parent for parent in parents if "nested" in found.get(parent, {})]

    def _common(self, size: int, **options: object) -> Json:
        return {
            "terms": {
                "field": self._watch.target,
                "size": size,
                "shard_size": max(200, 10 * size),
                **options,
            }
        }

    def _distinctive(self, size: int) -> Json:
        options = {"background_filter": self._watch.query} if self._watch.query else {}
        return {"significant_terms": self._common(size, min_doc_count=2, **options)["terms"]}

    def _facets(self, reply: Json, query: Json) -> list[Facet]:
        found = reply.get("aggregations", {}).get("tags", {})
        counts = {bucket["key"]: bucket["doc_count"] for bucket in found.get("buckets", [])}
        if (
            counts
            and found.get("doc_count_error_upper_bound") != 0
            and reply["_shards"]["total"] > 1
        ):
            # A shard may have left a tag out of its own top list. Named tags are counted exactly.
            body = {
                "query": query,
                "size": 0,
                "aggs": {"tags": self._common(len(counts), include=list(counts))},
            }
            buckets = self._engine.search(self._watch.name, body)["aggregations"]["tags"]["buckets"]
            exact = {bucket["key"]: bucket["doc_count"] for bucket in buckets}
            counts = exact if "doc_count_error_upper_bound" in found else counts | exact
        return [Facet(tag, count) for tag, count in counts.items()]

    def _hit(self, hit: Json, query: str = "", tags: Sequence[str] = ()) -> SearchHit:
        source = hit.get("_source", {})
        title, body = title_of([text for text, _ in self._watch.content(source).texts])
        stored = source.get(self._watch.target)
        own_tags = (
            [tag for tag in stored if isinstance(tag, str)] if isinstance(stored, list) else []
        )
        marked = snippet(body, [*query.split(), *tags])
        return SearchHit(
            hit["_index"],
            hit["_id"],
            hit.get("_routing"),
            hit["_score"] or 0,
            title or hit["_id"],
            marked,
            own_tags,
        )


def _identity(id: str, index: str | None, routing: str | None) -> Json:
    terms = {"_id": id, "_index": index, "_routing": routing}
    return all_of(*({"term": {name: value}} for name, value in terms.items() if value))
