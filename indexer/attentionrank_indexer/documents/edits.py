"""The bodies of our partial updates, and what each makes of a document."""

from collections.abc import Iterable, Sequence

from attentionrank_indexer.cluster.client import Json

_REMOVE = (
    "for (keys in params.paths) {"
    " def holder = ctx._source;"
    " for (int n = 0; n < keys.size() - 1; n++) { holder = holder[keys[n]]; }"
    " holder.remove(keys[keys.size() - 1]);"
    " }"
)


def removing(paths: Iterable[Sequence[str]]) -> Json:
    """The body that removes the value at each path of keys. `{"doc": …}` can only set values."""
    return {"script": {"source": _REMOVE, "params": {"paths": list(paths)}}}


def apply(body: Json, source: Json) -> None:
    """Change the source in place, as the engine would for an update with this body."""
    if "doc" in body:
        _merge(body["doc"], source)
        return
    for *parents, key in body["script"]["params"]["paths"]:
        holder = source
        for parent in parents:
            holder = holder[parent]
        holder.pop(key, None)


def _merge(fields: Json, source: Json) -> None:
    for key, value in fields.items():
        if isinstance(value, dict) and isinstance(source.get(key), dict):
            _merge(value, source[key])
        else:
            source[key] = value
