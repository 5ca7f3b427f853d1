"""Count the values of each group, so that a count equals the hits after a click on it."""

import re
from collections.abc import Mapping, Sequence

from attentionrank_indexer.cluster.client import Json
from attentionrank_indexer.corpus.topics import load_lists
from attentionrank_indexer.documents.facet_fields import LISTED
from attentionrank_indexer.search import GROUP_TITLES, Group, is_list
from attentionrank_indexer.search.results import Facet
from attentionrank_indexer.watches.store import State
from attentionrank_indexer.watches.watch import Watch

Facets = dict[Group, list[Facet]]
_TOPICS_IN_A_TREE = 500
"""The number of topics counted for a tree. It needs many, as broad ones fill the first places."""


class FacetCounter:
    def __init__(self, state: State, watch: Watch) -> None:
        self._engine, self._watch = state.engine, watch
        fields = {field.group: field for field in watch.optional_fields if field.group}
        groups = sorted(fields, key=lambda group: not is_list(group))
        self.fields = {g: fields[g].path(watch.target) for g in groups} | {"tag": watch.target}
        """The field of each group, in the order shown: topics, the owner's facets, names, tags."""
        titles = GROUP_TITLES | {group: facet.label for group, facet in watch.facet_list.items()}
        self.titles = {group: titles[group] for group in self.fields}
        lists = load_lists(state, watch)
        self._lists = {group: lists.get(field.name, []) for group, field in fields.items()}
        self._parents = {
            group: {t["label"]: tuple(t["parents"]) for t in listed if t["parents"]}
            for group, listed in self._lists.items()
        }

    def aggregations(self, size: int, distinctive: bool) -> Json:
        """The aggregations. Only keyphrases can be distinctive: the rest are for browsing."""
        sizes = {g: max(size, _TOPICS_IN_A_TREE) for g, parents in self._parents.items() if parents}
        found = {_name(group): self._terms(group, sizes.get(group, size)) for group in self.fields}
        if distinctive:
            options = {"background_filter": self._watch.query} if self._watch.query else {}
            terms = self._terms("tag", size, min_doc_count=2, **options)["terms"]
            found[_name("tag")] = {"significant_terms": terms}
        return found

    def read(self, reply: Json, query: Json) -> Facets:
        """The facets of a reply. Those that a shard may have left out are counted again."""
        facets = self._facets(reply)
        doubtful = {
            group: [facet.tag for facet in found]
            for group, found in facets.items()
            if found and reply["_shards"]["total"] > 1 and _may_be_low(reply, group)
        }
        for group, exact in self.count(query, doubtful).items():
            if "bg_count" in reply["aggregations"][_name(group)]:  # Keep the distinctive order.
                exact.sort(key=lambda facet: doubtful[facet.group].index(facet.tag))
            facets[group] = exact
        return facets

    def count(self, query: Json, values: Mapping[Group, Sequence[str]]) -> Facets:
        """Count these values exactly: no shard leaves out a value that is named."""
        aggregations = {
            _name(group): self._terms(group, len(named), include=list(named))
            for group, named in values.items()
            if named and group in self.fields
        }
        return self._facets(self._aggregate(query, aggregations)) if aggregations else {}

    def matching(self, query: Json, pattern: str, size: int) -> Facets:
        aggregations = {_name(g): self._terms(g, size, include=pattern) for g in self.fields}
        return self.read(self._aggregate(query, aggregations), query)

    def by_synonym(self, query: Json, pattern: str) -> Facets:
        """Count the values whose synonym matches. We match here, as the index has only labels."""
        matches = re.compile(pattern).fullmatch
        labels = {
            group: [t["label"] for t in listed if any(map(matches, t["synonyms"]))]
            for group, listed in self._lists.items()
        }
        return self.count(query, labels)

    def _aggregate(self, query: Json, aggregations: Json) -> Json:
        body = {"query": query, "size": 0, "aggs": aggregations}
        return self._engine.search(self._watch.name, body)

    def _terms(self, group: Group, size: int, **options: object) -> Json:
        sizes = {"size": size, "shard_size": max(200, 10 * size)}
        return {"terms": {"field": self.fields[group], **sizes, **options}}

    def _facets(self, reply: Json) -> Facets:
        found = reply.get("aggregations", {})
        return {
            group: [self._facet(group, bucket) for bucket in found[_name(group)]["buckets"]]
            for group in self.fields
            if _name(group) in found
        }

    def _facet(self, group: Group, bucket: Json) -> Facet:
        parents = self._parents.get(group, {}).get(bucket["key"], ())
        return Facet(bucket["key"], bucket["doc_count"], group, parents)


def _name(group: Group) -> str:
    """The name of a group's aggregation."""
    return group if group.startswith(LISTED) else "people" if group == "person" else f"{group}s"


def _may_be_low(reply: Json, group: Group) -> bool:
    return bool(reply["aggregations"][_name(group)].get("doc_count_error_upper_bound") != 0)
