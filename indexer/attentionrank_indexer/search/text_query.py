"""Match words and quoted phrases in a watch's source fields."""

from attentionrank_indexer.cluster.client import Engine, Json, any_of, path
from attentionrank_indexer.watches.watch import Watch


class TextQuery:
    def __init__(self, engine: Engine, watch: Watch) -> None:
        nested = _nested_paths(engine, watch)
        self._fields_by_path: dict[str | None, list[str]] = {}
        for name, weight in watch.fields.items():
            parents = [parent for parent in nested if name.startswith(f"{parent}.")]
            fields = self._fields_by_path.setdefault(parents[-1] if parents else None, [])
            fields.append(name if weight == 1 else f"{name}^{weight}")

    def words(self, text: str) -> Json:
        """A hit must have both words of a two-word query, or half the words of a longer one."""
        return self._match(text, type="cross_fields", minimum_should_match="2<50%")

    def phrase(self, text: str) -> Json:
        return self._match(text, type="phrase")

    def _match(self, text: str, **options: str) -> Json:
        matches = []
        for nested_path, fields in self._fields_by_path.items():
            match: Json = {
                "multi_match": {"query": text, "fields": fields, **options, "lenient": True}
            }
            if nested_path:
                match = {"nested": {"path": nested_path, "query": match, "ignore_unmapped": True}}
            matches.append(match)
        return matches[0] if len(matches) == 1 else any_of(*matches)


def _nested_paths(engine: Engine, watch: Watch) -> list[str]:
    dotted = [name.split(".") for name in watch.fields]
    parents = sorted({".".join(parts[:n]) for parts in dotted for n in range(1, len(parts))})
    if not parents:
        return []
    url, fields = path(watch.name, "_field_caps"), ",".join([*parents, *watch.fields])
    found = engine.request("GET", url, fields=fields, ignore_unavailable="true")["fields"]
    return [parent for parent in parents if "nested" in found.get(parent, {})]
