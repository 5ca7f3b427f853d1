"""Checks that an index can be tagged without harm, and the mapping of our two fields."""

from collections.abc import Iterator
from difflib import get_close_matches

from attentionrank_indexer.cluster.client import Engine, Json, all_of, none_of, path
from attentionrank_indexer.cluster.dialect import unsupported_setting
from attentionrank_indexer.cluster.indices import Index
from attentionrank_indexer.documents.content import strings_at
from attentionrank_indexer.documents.reads import read_newest, refuse_external_versions
from attentionrank_indexer.documents.stamp import (
    field_mappings,
    is_stamped,
    labels_field,
    stamp_field,
)
from attentionrank_indexer.errors import Refused
from attentionrank_indexer.watches.hit import Hit
from attentionrank_indexer.watches.watch import Watch

_SAMPLE = 200
_TEXT_TYPES = (
    "text",
    "keyword",
    "match_only_text",
    "wildcard",
    "search_as_you_type",
    "semantic_text",
)


def check_index(engine: Engine, watch: Watch, index: Index) -> None:
    """Raises `Refused` with the cause. Only reads."""
    mapping = _mapping(engine, index)
    if cause := unsupported_setting(index.settings) or _unsafe_source(mapping.get("_source", {})):
        raise Refused(
            f"{index.name} {cause}. Reindex into an ordinary index, or tag before you write."
        )
    _check_target(engine, watch, index, mapping.get("properties", {}))
    scope, ours = all_of(index.filter, watch.query), [watch.target, stamp_field(watch.target)]
    for shard in index.terms:
        hits = read_newest(engine, index.name, shard, scope, ours, _SAMPLE)
        if any(Hit(hit, watch).not_ours == "field_holds_other_data" for hit in hits):
            raise _occupied(watch, index, "holds data that is not ours")
        if not watch.allow_external_versions:
            refuse_external_versions(index.name, hits)


def map_fields(engine: Engine, watch: Watch, index: Index) -> None:
    mapped = _mapping(engine, index).get("properties", {})
    wanted = field_mappings(watch.target)
    if (
        "text" not in mapped.get(watch.target, {}).get("fields", {})
        or stamp_field(watch.target) not in mapped
    ):
        # Keep the owner's parameters, such as a normalizer, which cannot be changed.
        wanted[watch.target] |= {
            k: v for k, v in mapped.get(watch.target, {}).items() if k != "fields"
        }
        engine.request("PUT", path(index.name, "_mapping"), {"properties": wanted})


def check_fields(engine: Engine, watch: Watch, indices: list[Index]) -> list[str]:
    """Refuse a source field that no index has. Returns warnings."""
    mapped = {
        name: kind
        for index in indices
        for name, kind in _field_types(_mapping(engine, index).get("properties", {}))
    }
    targets = [watch.target, *(name for name in mapped if labels_field(name) in mapped)]
    ours = {*targets, *map(stamp_field, targets)}
    types = {name: kind for name, kind in mapped.items() if name.partition(".")[0] not in ours}
    warnings = []
    for name in [*watch.fields, *filter(None, [watch.language_field])]:
        if name.partition(".")[0] in ours or "*" in name:
            raise Refused(f"{name} cannot be a source field. Name the fields that hold your text.")
        if types.get(name) in _TEXT_TYPES or _in_some_source(engine, watch, name):
            continue
        if name in types and types[name] not in ("object", "nested", "alias"):
            warnings.append(f"The field {name} has the type {types[name]}; only text gives tags.")
        elif not types and not engine.count(watch.name, all_of()):
            warnings.append(f"{watch.name} is empty, so the field {name} could not be checked.")
        else:
            texts = [other for other, kind in types.items() if kind in _TEXT_TYPES]
            alike = [other for other in texts if other.startswith(f"{name}.")] or get_close_matches(
                name, texts
            )
            choices = ", ".join((alike or texts)[:10]) or "none"
            raise Refused(
                f"{watch.name} has no text field {name}. Text fields to choose from: {choices}."
            )
    return warnings


def _mapping(engine: Engine, index: Index) -> Json:
    return dict(engine.request("GET", path(index.name, "_mapping"))[index.name]["mappings"])


def _unsafe_source(source: Json) -> str | None:
    if source.get("enabled") is False or source.get("mode") == "disabled":
        return "has `_source` disabled, so its documents cannot be updated"
    if source.get("includes") or source.get("excludes"):
        return "filters its `_source`, so an update would drop the fields that are left out"
    if source.get("mode") == "synthetic":
        return "rebuilds `_source` from its fields, so an update could change them"
    return None


def _check_target(engine: Engine, watch: Watch, index: Index, mapped: Json) -> None:
    tags, stamp = mapped.get(watch.target), mapped.get(stamp_field(watch.target))
    if tags and (tags.get("type") != "keyword" or tags.get("doc_values") is False):
        raise _occupied(
            watch, index, f"is mapped as {tags.get('type', 'an object')}, not as our keyword"
        )
    wanted = field_mappings(watch.target)[stamp_field(watch.target)]
    if stamp and (stamp.get("properties"), str(stamp.get("dynamic")).lower()) != (
        wanted["properties"],
        "false",
    ):
        raise _occupied(
            watch, index, f"has a {stamp_field(watch.target)} that is not mapped as our stamp"
        )
    unstamped = all_of({"exists": {"field": watch.target}}, none_of(is_stamped(watch.target)))
    if tags and engine.count(index.name, unstamped):
        raise _occupied(watch, index, "holds data that is not ours")


def _occupied(watch: Watch, index: Index, cause: str) -> Refused:
    return Refused(
        f"The field {watch.target} of {index.name} {cause}. Choose another with --target."
    )


def _field_types(properties: Json, prefix: str = "") -> Iterator[tuple[str, str]]:
    for name, definition in properties.items():
        yield prefix + name, definition.get("type", "object")
        yield from _field_types(definition.get("properties", {}), f"{prefix}{name}.")


def _in_some_source(engine: Engine, watch: Watch, name: str) -> bool:
    """Under `dynamic: false` a field can be stored and yet not be mapped."""
    reply = engine.search(watch.name, {"size": _SAMPLE, "_source": [name]})
    return any(any(strings_at(hit.get("_source"), name)) for hit in reply["hits"]["hits"])
