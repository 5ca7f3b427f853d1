"""Search a watched index by text, topics, facets, names and tags. Only reads."""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, zip_longest

from attentionrank_indexer.cluster.client import Engine, Json, all_of, any_of, none_of
from attentionrank_indexer.cluster.connection import Connection
from attentionrank_indexer.documents.content import Address, strings_at
from attentionrank_indexer.documents.facet_fields import LISTED
from attentionrank_indexer.documents.stamp import (
    has_label,
    is_stamp,
    is_stamped,
    label,
    labels_field,
    stamp_field,
)
from attentionrank_indexer.errors import IndexerError, Missing, Refused
from attentionrank_indexer.search import GROUP_TITLES, FacetOrder
from attentionrank_indexer.search.facets import FacetCounter
from attentionrank_indexer.search.related import values_to_share, weight
from attentionrank_indexer.search.results import Facet, SearchHit, SearchResults, StoredDocument
from attentionrank_indexer.search.snippets import snippet, title_and_body
from attentionrank_indexer.search.stop_words import salient_words
from attentionrank_indexer.search.text_query import TextQuery
from attentionrank_indexer.search.typed_text import (
    accents,
    phrases_and_words,
    prefix_pattern,
    whole_pattern,
)
from attentionrank_indexer.watches.store import DEFAULT_STATE_INDEX, State
from attentionrank_indexer.watches.watch import find_watch

Filters = Mapping[str, Sequence[str]]
"""The values that a hit must have, by group. The group `reason` is that of the stamp."""
Pairs = list[tuple[str, str]]
"""Pairs of a group and a value."""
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


@dataclass(frozen=True)
class _Typed:
    """A typed query, in its parts."""

    text: str
    phrases: list[str]
    words: str
    """The text that is not in quotes."""
    salient: list[str]
    """The unquoted words, without stop words."""
    meant: Pairs
    """The tags, topics and names that the text is a spelling of."""


class Searcher:
    """A search of one watched index, by the watch's name, so a filtered alias keeps its filter."""

    def __init__(
        self, cluster: Connection | State, index: str, state_index: str = DEFAULT_STATE_INDEX
    ) -> None:
        state = State(Engine(cluster), state_index) if isinstance(cluster, Connection) else cluster
        self._engine, self._watch = state.engine, find_watch(state, index)
        self._counter = FacetCounter(state, self._watch)
        self.titles = self._counter.titles
        """The title of each group that the watch has, in the order in which they are shown."""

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
        """Find documents with all the tags, filters, quoted phrases and words, except stop words.

        If no document has all the words, half of them will do, and the results say so.
        """
        if min(size, offset, facets) < 0 or offset + size > MAX_RESULTS:
            raise Refused(
                f"Only the first {MAX_RESULTS:,} hits can be paged through. Narrow the search."
            )
        chosen, typed = _chosen(tags, filters), self._read(query)
        for least in dict.fromkeys([len(typed.salient), math.ceil(len(typed.salient) / 2)]):
            matching = self._query(typed, least, chosen, boost)
            if total := self._engine.count(self._watch.name, matching):
                break
        body: Json = {
            "query": matching,
            "from": offset,
            "size": size,
            "track_total_hits": True,
            "_source": self._shown_fields,
        }
        if facets:
            distinctive = order == "distinctive" and bool(query.strip() or chosen)
            body["aggs"] = self._counter.aggregations(facets, distinctive)
        body, reply = self._search_in_stable_order(body, total)
        marked = [*typed.phrases, typed.words, *typed.salient]
        marked += [value for _, value in (*typed.meant, *chosen)]
        hits = [self._hit(hit, marked) for hit in reply["hits"]["hits"]]
        groups = self._counter.read(reply, body["query"])
        keyphrases = groups.pop("tag", [])
        total = reply["hits"]["total"]["value"]
        has_all_words = least == len(typed.salient) or not total
        return SearchResults(total, hits, keyphrases, body, groups, has_all_words)

    def complete(
        self, prefix: str, tags: Sequence[str] = (), size: int = 8, filters: Filters | None = None
    ) -> list[Facet]:
        """The commonest values with a word that begins with the prefix. Each group gets its turn.

        A value of a list is also found by its synonyms.
        """
        pattern = prefix_pattern(prefix, self._languages)
        if pattern is None:
            return []
        ours = all_of(self._narrowed(_chosen(tags, filters)), none_of(self._watch.of_other_tenants))
        groups = self._counter.matching(ours, pattern, size)
        for group, by_synonym in self._counter.by_synonym(ours, pattern).items():
            found = dict.fromkeys([*groups[group], *by_synonym])
            groups[group] = sorted(found, key=lambda facet: -facet.count)
        in_turn = [facet for facet in chain(*zip_longest(*groups.values())) if facet]
        return sorted(in_turn[:size], key=lambda facet: list(groups).index(facet.group))

    def related(self, hit: SearchHit, size: int = 5) -> list[SearchHit]:
        """Documents that share topics, names and keyphrases with this one."""
        others = all_of(self._watch.query, none_of(_identity(hit.id, hit.index, hit.routing)))
        values = values_to_share(hit)
        shared = []
        for facet in chain(*self._counter.count(others, values).values()):
            boost = weight(facet, values[facet.group].index(facet.tag))
            has_it = self._has(facet.group, facet.tag)
            shared.append({"constant_score": {"filter": has_it, "boost": boost}})
        if not shared:
            return []
        query = {"bool": {"must": any_of(*shared), "filter": others}}
        reply = self._search({"query": query, "size": size, "_source": self._shown_fields})
        return list(map(self._hit, reply["hits"]["hits"]))

    def examples(
        self, topic: str, size: int = 3, group: str = "topic"
    ) -> tuple[int, list[SearchHit]]:
        """How many documents have a topic, and some of them. Those that name it come first."""
        names_it = {"match": {f"{self._watch.target}.text": topic}}
        query = {"bool": {"filter": self._narrowed([(group, topic)]), "should": names_it}}
        body = {"query": query, "size": size, "_source": list(self._watch.fields)}
        found = self._search(body | {"track_total_hits": True})["hits"]
        return found["total"]["value"], list(map(self._hit, found["hits"]))

    def document(
        self, id: str, index: str | None = None, routing: str | None = None
    ) -> StoredDocument:
        """Read one document. It uses a search, since a GET would ignore an alias's filter."""
        watch = self._watch
        query = all_of(watch.query, _identity(id, index, routing))
        reply = self._search({"query": query, "size": 1, "_source": watch.source_fields})
        for hit in reply["hits"]["hits"]:
            source = hit["_source"]
            _, body = title_and_body(source, list(watch.fields))
            stamp = source.get(stamp_field(watch.target))
            stamp = stamp if is_stamp(stamp) else None
            return StoredDocument(self._hit(hit), watch.content(source), body, stamp)
        raise Missing(f"{self._watch.name} has no such document. It may have been deleted.")

    def count_untagged(self) -> int:
        """The documents that no worker has looked at yet."""
        query = all_of(self._watch.query, none_of(is_stamped(self._watch.target)))
        return self._engine.count(self._watch.name, query)

    def _search_in_stable_order(self, body: Json, total: int) -> tuple[Json, Json]:
        """Search with ties broken by id, and return the body as sent and the reply.

        Ties stay unbroken for more hits than can be paged, since reading ids is then too slow.
        """
        if body["size"] and total <= MAX_RESULTS:
            with suppress(IndexerError):  # The cluster may forbid scripts, or fail on them.
                ordered = body | {"sort": _TIES_BY_ID}
                return ordered, self._search(ordered)
        return body, self._search(body)

    def _search(self, body: Json) -> Json:
        return self._engine.search(self._watch.name, body)

    def _read(self, text: str) -> _Typed:
        phrases, words = phrases_and_words(text)
        salient = salient_words(words, self._languages) if words else []
        meant, bare = self._tags_meant(text), " ".join(salient)
        if not (meant or phrases) and bare != words:  # "The film" means the topic Film too.
            meant = self._tags_meant(bare)
        return _Typed(text, phrases, words, salient, meant)

    def _query(self, typed: _Typed, least: int, chosen: Pairs, boost: float) -> Json:
        """The query for a typed text and the chosen values. A hit needs `least` salient words."""
        query = self._narrowed(chosen)
        if not typed.text.strip():
            return query
        query["bool"]["must"] = must = list(map(self._text.phrase, typed.phrases))
        is_tagged_so = any_of(*(self._has(*pair) for pair in typed.meant)) if typed.meant else None
        if typed.words:
            has_words = self._text.words(typed.words, typed.salient, least)
            # The text of a document that is tagged so may have only a synonym or another form.
            must.append(any_of(has_words, all_of(is_tagged_so)) if is_tagged_so else has_words)
        if boost:
            lift = {"match": {f"{self._watch.target}.text": {"query": typed.text, "boost": boost}}}
            first = {"constant_score": {"filter": is_tagged_so, "boost": _ABOVE_ANY_TEXT_MATCH}}
            query["bool"]["should"] = [lift, first] if is_tagged_so else [lift]
        return query

    def _narrowed(self, chosen: Pairs) -> Json:
        return all_of(self._watch.query, *(self._has(*pair) for pair in chosen))

    def _has(self, group: str, value: str) -> Json:
        if group == "reason":
            return has_label(self._watch.target, "reason", value)
        if group.startswith(LISTED) and group not in self.titles:
            names = ", ".join(name.removeprefix(LISTED) for name in self._watch.facet_list)
            cure = f"Use one of: {names}." if names else "Give the watch a --facet-list."
            raise Refused(f"{self._watch.name} has no facet {group.removeprefix(LISTED)}. {cure}")
        if group not in (groups := GROUP_TITLES | self.titles):
            raise Refused(f"There is no group {group}. Use one of: {', '.join(groups)}.")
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
        found: Pairs = [(facet.group, facet.tag) for facet in chain(*groups.values())]
        # Where the index has both, "pêche" does not mean "péché".
        return [pair for pair in found if accents(pair[1]) == accents(typed)] or found

    @cached_property
    def _text(self) -> TextQuery:
        return TextQuery(self._engine, self._watch)

    @cached_property
    def _languages(self) -> list[str]:
        """The languages of the tagged documents."""
        target, prefix = self._watch.target, label("language", "")
        terms = {"field": labels_field(target), "include": f"{prefix}.*"}
        query = has_label(target, "status", "tagged")
        reply = self._search({"query": query, "size": 0, "aggs": {"codes": {"terms": terms}}})
        found = reply.get("aggregations", {}).get("codes", {})
        return [bucket["key"].removeprefix(prefix) for bucket in found.get("buckets", [])] or ["en"]

    @property
    def _shown_fields(self) -> list[str]:
        return [*self._watch.fields, *self._counter.fields.values()]

    def _hit(self, hit: Json, marked: Sequence[str] = ()) -> SearchHit:
        source = hit.get("_source", {})
        title, body = title_and_body(source, list(self._watch.fields))
        groups = {g: list(strings_at(source, name)) for g, name in self._counter.fields.items()}
        tags, excerpt, score = groups.pop("tag"), snippet(body, marked), hit["_score"] or 0
        return SearchHit(*Address.of(hit), score, title or hit["_id"], excerpt, tags, groups)


def _chosen(tags: Sequence[str], filters: Filters | None) -> Pairs:
    groups = [*(filters or {}).items(), ("tag", tags)]
    return [(group, value) for group, values in groups for value in values]


def _identity(id: str, index: str | None, routing: str | None) -> Json:
    terms = {"_id": id, "_index": index, "_routing": routing}
    return all_of(*({"term": {name: value}} for name, value in terms.items() if value))
