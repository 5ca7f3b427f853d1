"""Search a watched index by text, topics, names and tags. Only reads."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import chain, zip_longest

from attentionrank_indexer.cluster.client import Engine, Json, all_of, any_of, none_of
from attentionrank_indexer.cluster.connection import Connection
from attentionrank_indexer.documents.content import strings_at
from attentionrank_indexer.documents.stamp import (
    has_label,
    is_stamped,
    label,
    labels_field,
)
from attentionrank_indexer.errors import IndexerError, Missing, Refused
from attentionrank_indexer.search import GROUP_TITLES, FacetOrder, Group
from attentionrank_indexer.search.facets import FacetCounter
from attentionrank_indexer.search.further_fields import further_fields
from attentionrank_indexer.search.results import Facet, SearchHit, SearchResults
from attentionrank_indexer.search.snippets import snippet, title_and_body
from attentionrank_indexer.search.stored_document import StoredDocument
from attentionrank_indexer.search.text_query import TextQuery
from attentionrank_indexer.search.typed_text import phrases_and_words, prefix_pattern, whole_pattern
from attentionrank_indexer.watches.store import DEFAULT_STATE_INDEX, State
from attentionrank_indexer.watches.watch import find_watch

Filters = Mapping[str, Sequence[str]]
"""By group: the values that a hit must have. The group `reason` is that of the stamp."""
Pairs = list[tuple[str, str]]
"""Each a group and a value."""
DEFAULT_BOOST = 0.2
MAX_RESULTS = 10_000
_SPELLINGS_OF_A_TAG = 10
_ABOVE_ANY_TEXT_MATCH = 100
# The engine breaks ties by position, which each tag write changes. Only the id stays. A sort on
# `_id` itself would load every id of the index into the cluster's memory, so a script reads it.
_TIES_BY_ID = [
    "_score",
    {"_script": {"type": "string", "script": "params._fields['_id'].value"}},
    "_index",
]


class Searcher:
    """It searches by the watch's own name, so a filtered alias keeps its filter."""

    def __init__(
        self, cluster: Connection | State, index: str, state_index: str = DEFAULT_STATE_INDEX
    ) -> None:
        state = State(Engine(cluster), state_index) if isinstance(cluster, Connection) else cluster
        self._engine, self._watch = state.engine, find_watch(state, index)
        self._counter = FacetCounter(self._engine, self._watch, further_fields(state, self._watch))

    def search(
        self,
        query: str = "",
        tags: Sequence[str] = (),
        *,
        filters: Filters | None = None,
        size: int = 10,
        offset: int = 0,
        facets: int = 20,
        order: FacetOrder = "common",
        boost: float = DEFAULT_BOOST,
    ) -> SearchResults:
        """A hit has all the tags, filters and quoted phrases, and enough of the other words."""
        if min(size, offset, facets) < 0 or offset + size > MAX_RESULTS:
            raise Refused(
                f"Only the first {MAX_RESULTS:,} hits can be paged through. Narrow the search."
            )
        chosen = _chosen(tags, filters)
        meant = self._tags_meant(query)
        body: Json = {
            "query": self._query(query, meant, chosen, boost),
            "from": offset,
            "size": size,
            "track_total_hits": True,
            "_source": self._shown_fields,
        }
        if facets:
            distinctive = order == "distinctive" and bool(query.strip() or chosen)
            body["aggs"] = self._counter.aggregations(facets, distinctive)
        body, reply = self._search_in_stable_order(body)
        phrases, words = phrases_and_words(query)
        marked = [*phrases, *words.split(), *(value for _, value in (*meant, *chosen))]
        hits = [self._hit(hit, marked) for hit in reply["hits"]["hits"]]
        groups = self._counter.read(reply, body["query"])
        keyphrases = groups.pop("tag", [])
        return SearchResults(reply["hits"]["total"]["value"], hits, keyphrases, body, groups)

    def complete(
        self, prefix: str, tags: Sequence[str] = (), size: int = 8, filters: Filters | None = None
    ) -> list[Facet]:
        """The commonest values with a word that begins with the prefix. Each group gets its turn."""
        pattern = prefix_pattern(prefix, self._languages)
        if pattern is None:
            return []
        ours = all_of(self._narrowed(_chosen(tags, filters)), none_of(self._watch.of_other_tenants))
        groups = self._counter.matching(ours, pattern, size)
        in_turn = [facet for facet in chain(*zip_longest(*groups.values())) if facet]
        return sorted(in_turn[:size], key=lambda facet: list(groups).index(facet.group))

    def related(self, hit: SearchHit, size: int = 5) -> list[SearchHit]:
        """Documents that share tags with this one. A rare tag counts for more, as does a leading one."""
        others = all_of(self._watch.query, none_of(_identity(hit.id, hit.index, hit.routing)))
        # Most names are keyphrases too, and must not count twice.
        names = {own.lower() for kind in hit.groups.keys() - {"topic"} for own in hit.groups[kind]}
        tags = [tag for tag in hit.tags if tag not in names]
        own: dict[Group, list[str]] = {**hit.groups, "tag": tags}
        counts = self._counter.count(others, own)

        def weight(facet: Facet) -> float:
            return 1 / facet.count / (1 + own[facet.group].index(facet.tag) / 2)

        shared = [
            {
                "constant_score": {
                    "filter": self._has(facet.group, facet.tag),
                    "boost": weight(facet),
                }
            }
            for facet in chain(*counts.values())
        ]
        if not shared:
            return []
        body = {
            "query": {"bool": {"must": any_of(*shared), "filter": others}},
            "size": size,
            "_source": self._shown_fields,
        }
        return list(map(self._hit, self._engine.search(self._watch.name, body)["hits"]["hits"]))

    def examples(self, topic: str, size: int = 3) -> tuple[int, list[SearchHit]]:
        """How many documents have a topic, and some of them. Those that name it come first."""
        names_it = {"match": {f"{self._watch.target}.text": topic}}
        body = {
            "query": {"bool": {"filter": self._narrowed([("topic", topic)]), "should": names_it}},
            "size": size,
            "track_total_hits": True,
            "_source": list(self._watch.fields),
        }
        found = self._engine.search(self._watch.name, body)["hits"]
        return found["total"]["value"], list(map(self._hit, found["hits"]))

    def document(
        self, id: str, index: str | None = None, routing: str | None = None
    ) -> StoredDocument:
        """By a search, since a GET would pass by an alias's filter."""
        body = {
            "query": all_of(self._watch.query, _identity(id, index, routing)),
            "size": 1,
            "_source": [*self._watch.source_fields, *self._counter.fields.values()],
        }
        for hit in self._engine.search(self._watch.name, body)["hits"]["hits"]:
            return StoredDocument.of(self._hit(hit), self._watch, hit["_source"])
        raise Missing(f"{self._watch.name} has no such document. It may have been deleted.")

    def count_untagged(self) -> int:
        """The documents that no worker has looked at yet."""
        query = all_of(self._watch.query, none_of(is_stamped(self._watch.target)))
        return self._engine.count(self._watch.name, query)

    def _search_in_stable_order(self, body: Json) -> tuple[Json, Json]:
        """The body as sent, and the reply. Reading ids is too slow for more hits than can be paged."""
        name = self._watch.name
        if body["size"] and self._engine.count(name, body["query"]) <= MAX_RESULTS:
            with suppress(IndexerError):  # The cluster may forbid scripts, or fail on them.
                ordered = body | {"sort": _TIES_BY_ID}
                return ordered, self._engine.search(name, ordered)
        return body, self._engine.search(name, body)

    def _query(self, typed: str, meant: Pairs, chosen: Pairs, boost: float) -> Json:
        query = self._narrowed(chosen)
        if not typed.strip():
            return query
        phrases, words = phrases_and_words(typed)
        text = TextQuery(self._engine, self._watch)
        query["bool"]["must"] = must = list(map(text.phrase, phrases))
        is_tagged_so = any_of(*(self._has(*pair) for pair in meant)) if meant else None
        if words and is_tagged_so:  # The text may have only a synonym or another form.
            must.append(any_of(text.words(words), all_of(is_tagged_so)))
        elif words:
            must.append(text.words(words))
        if boost:
            lift = {"match": {f"{self._watch.target}.text": {"query": typed, "boost": boost}}}
            first = {"constant_score": {"filter": is_tagged_so, "boost": _ABOVE_ANY_TEXT_MATCH}}
            query["bool"]["should"] = [lift, first] if is_tagged_so else [lift]
        return query

    def _narrowed(self, chosen: Pairs) -> Json:
        return all_of(self._watch.query, *(self._has(*pair) for pair in chosen))

    def _has(self, group: str, value: str) -> Json:
        if group == "reason":
            return has_label(self._watch.target, "reason", value)
        if group not in GROUP_TITLES:
            raise Refused(f"There is no group {group}. Use one of: {', '.join(GROUP_TITLES)}.")
        if group not in self._counter.fields:
            raise Refused(
                f"{self._watch.name} has no field for {GROUP_TITLES[group].lower()}. Search without that filter."
            )
        return {"term": {self._counter.fields[group]: value}}

    def _tags_meant(self, typed: str) -> Pairs:
        """The index's tags, topics and names that are the typed text in some spelling."""
        pattern = whole_pattern(typed, self._languages) if typed.strip() else None
        if pattern is None:
            return []
        groups = self._counter.matching(all_of(self._watch.query), pattern, _SPELLINGS_OF_A_TAG)
        return [(facet.group, facet.tag) for facet in chain(*groups.values())]

    @cached_property
    def _languages(self) -> list[str]:
        """Those of the tagged documents."""
        target, prefix = self._watch.target, label("language", "")
        terms = {"field": labels_field(target), "include": f"{prefix}.*"}
        body = {
            "query": has_label(target, "status", "tagged"),
            "size": 0,
            "aggs": {"codes": {"terms": terms}},
        }
        found = self._engine.search(self._watch.name, body).get("aggregations", {}).get("codes", {})
        return [bucket["key"].removeprefix(prefix) for bucket in found.get("buckets", [])] or ["en"]

    @property
    def _shown_fields(self) -> list[str]:
        return [*self._watch.fields, *self._counter.fields.values()]

    def _hit(self, hit: Json, marked: Sequence[str] = ()) -> SearchHit:
        source = hit.get("_source", {})
        title, body = title_and_body(source, list(self._watch.fields))
        groups = {
            group: list(strings_at(source, name)) for group, name in self._counter.fields.items()
        }
        tags = groups.pop("tag")
        return SearchHit(
            hit["_index"],
            hit["_id"],
            hit.get("_routing"),
            hit["_score"] or 0,
            title or hit["_id"],
            snippet(body, marked),
            tags,
            groups,
        )


def _chosen(tags: Sequence[str], filters: Filters | None) -> Pairs:
    groups = [*(filters or {}).items(), ("tag", tags)]
    return [(group, value) for group, values in groups for value in values]


def _identity(id: str, index: str | None, routing: str | None) -> Json:
    terms = {"_id": id, "_index": index, "_routing": routing}
    return all_of(*({"term": {name: value}} for name, value in terms.items() if value))
