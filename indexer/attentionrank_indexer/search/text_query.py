"""Match words and quoted phrases in a watch's source fields."""

from collections.abc import Sequence

from attentionrank_indexer.cluster.client import Engine, Json, path
from attentionrank_indexer.cluster.mappings import paths_down_to
from attentionrank_indexer.search.typed_text import with_each_apostrophe
from attentionrank_indexer.watches.watch import Watch


class TextQuery:
    def __init__(self, engine: Engine, watch: Watch) -> None:
        nested = _nested_paths(engine, watch)
        self._weights_by_path: dict[str | None, dict[str, float]] = {}
        for name, weight in watch.fields.items():
            parents = [parent for parent in nested if name.startswith(f"{parent}.")]
            self._weights_by_path.setdefault(parents[-1] if parents else None, {})[name] = weight

    def words(self, text: str, salient: Sequence[str], least: int) -> Json:
        """The query for `least` of the salient words, or for one field that matches the text."""
        return _best_of([self._some_of(salient, least), *self._in_one_field(text)])

    def phrase(self, text: str) -> Json:
        return self._in_any_field(text, type="phrase")

    def _some_of(self, words: Sequence[str], least: int) -> Json:
        """Match word by word, so that each may be in another field.

        `cross_fields` would join only fields with one analyzer and one parent, and on Elasticsearch
        it fails on a field that has no text search, even with `lenient`.
        """
        each = [self._in_any_field(word, type="best_fields", operator="and") for word in words]
        return {"bool": {"should": each, "minimum_should_match": least}}

    def _in_one_field(self, text: str) -> list[Json]:
        """The whole text, for the analyzer's own stop words and synonyms, and for `semantic_text`.

        Elasticsearch searches such a field with `match` but not with `multi_match`. Every field
        gets one, since to someone who may only read, its type shows as `text`.
        """
        match = {"operator": "and", "lenient": True}
        return [
            _within(nested_path, {"match": {name: {"query": spelling, **match, "boost": weight}}})
            for spelling in with_each_apostrophe(text)
            for nested_path, weights in self._weights_by_path.items()
            for name, weight in weights.items()
        ]

    def _in_any_field(self, text: str, **options: str) -> Json:
        matches = []
        for nested_path, weights in self._weights_by_path.items():
            fields = [name if w == 1 else f"{name}^{w}" for name, w in weights.items()]
            for spelling in with_each_apostrophe(text):
                match = {"query": spelling, "fields": fields, **options, "lenient": True}
                matches.append(_within(nested_path, {"multi_match": match}))
        return _best_of(matches)


def _best_of(queries: list[Json]) -> Json:
    return queries[0] if len(queries) == 1 else {"dis_max": {"queries": queries}}


def _within(nested_path: str | None, query: Json) -> Json:
    if nested_path is None:
        return query
    return {"nested": {"path": nested_path, "query": query, "ignore_unmapped": True}}


def _nested_paths(engine: Engine, watch: Watch) -> list[str]:
    parents = sorted({parent for name in watch.fields for parent in paths_down_to(name)[:-1]})
    if not parents:
        return []
    url, fields = path(watch.name, "_field_caps"), ",".join([*parents, *watch.fields])
    found = engine.request("GET", url, fields=fields, ignore_unavailable="true")["fields"]
    return [parent for parent in parents if "nested" in found.get(parent, {})]
