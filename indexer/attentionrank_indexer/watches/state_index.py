"""Make the state index, and tell ours from one that only has its name."""

from attentionrank_indexer.cluster.client import Engine, Json, all_of, none_of, path
from attentionrank_indexer.errors import Missing, Refused

_KEYS = ("kind", "key", "watch_id")
_MAPPING = {"dynamic": False, "properties": {name: {"type": "keyword"} for name in _KEYS}}
_SETTINGS = {
    # So that the owner's wildcards and catch-all templates pass it by.
    "hidden": True,
    # Zone awareness wants the most copies to divide among the zones. Six suits two and three.
    "auto_expand_replicas": "0-5",
}


def is_usable(engine: Engine, index: str) -> bool:
    """Whether the state index is ready: not missing, nor a leftover that `make_usable` replaces."""
    mapping = _mapping(engine, index)
    if mapping is None:
        return False
    if _is_ours(mapping):
        return True
    if _is_leftover(engine, index, mapping):
        return False
    raise Refused(
        f"The state index {index} does not have our mapping. If it is an index of yours, set "
        "ATTENTIONRANK_STATE_INDEX to another name. Otherwise delete it and run `backfill` again "
        "with the same flags: the tags stay."
    )


def make_usable(engine: Engine, index: str) -> None:
    if is_usable(engine, index):
        return
    mapping = _mapping(engine, index)
    if mapping is not None and not mapping.get("properties"):
        engine.request("PUT", path(index, "_mapping"), _MAPPING)
        engine.request("PUT", path(index, "_settings"), _SETTINGS)
        return
    if mapping is not None and not _is_ours(mapping):
        engine.request("DELETE", path(index))
    definition = {"settings": _SETTINGS | {"number_of_shards": 1}, "mappings": _MAPPING}
    try:
        engine.request("PUT", path(index), definition)
    except Refused as error:
        if "resource_already_exists" not in str(error):
            raise


def _mapping(engine: Engine, index: str) -> Json | None:
    try:
        reply = engine.request("GET", path(index, "_mapping"))
    except Missing:
        return None
    return next((dict(found["mappings"]) for found in reply.values()), None)


def _is_ours(mapping: Json) -> bool:
    types = {mapping.get("properties", {}).get(name, {}).get("type") for name in _KEYS}
    return str(mapping.get("dynamic")).lower() == "false" and types == {"keyword"}


def _is_leftover(engine: Engine, index: str, mapping: Json) -> bool:
    """Whether a late write has made the deleted index again, so that it holds no watch."""
    fields, record_keys = mapping.get("properties", {}), (*_KEYS, "format")
    if fields and not all(name in fields for name in record_keys):
        return False
    engine.refresh(index)
    is_record = all_of(*({"exists": {"field": name}} for name in record_keys))
    is_orphan = all_of(is_record, none_of({"match": {"kind": "watch"}}))
    return not engine.count(index, none_of(is_orphan), primary=True)
