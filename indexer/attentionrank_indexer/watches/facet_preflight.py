"""Check and map the optional facet fields. One that cannot be ours is left out, and tagging goes on."""

from collections.abc import Collection, Iterator

from attentionrank_indexer.cluster.client import Engine, Json, all_of, any_of, none_of, path
from attentionrank_indexer.cluster.survey import Member
from attentionrank_indexer.documents.facet_fields import (
    BUILT_IN_FIELDS,
    MOST_LEVELS,
    PATHS,
    FacetField,
    facet_mappings,
    listed_facet,
)
from attentionrank_indexer.documents.reads import ShardReader
from attentionrank_indexer.documents.stamp import has_label, stamp_field
from attentionrank_indexer.errors import Forbidden, Missing, Refused
from attentionrank_indexer.watches.hit import Hit
from attentionrank_indexer.watches.preflight import maps_every_field, read_mapping, sample_size
from attentionrank_indexer.watches.store import State
from attentionrank_indexer.watches.watch import Watch

LeftOut = dict[str, str]
"""The names of facet fields, each with the cause."""


def check_facet_fields(
    engine: Engine, watch: Watch, member: Member, owned: Collection[str] = ()
) -> LeftOut:
    """Find the fields that cannot be ours. `owned` names those that the watch writes there already."""
    if not watch.facet_fields:
        return {}
    mapping, left_out = read_mapping(engine, member.index), LeftOut()
    for field in watch.optional_fields:
        cause = _wrong_mapping(watch.target, field, mapping.get("properties", {}))
        if not (cause or field.name in owned) and _holds_data(
            engine, watch, member, field, mapping
        ):
            cause = "holds data that is not ours"
        if cause:
            left_out[field.name] = f"in {member.index.name} it {cause}"
    return left_out


def map_facet_fields(engine: Engine, watch: Watch, member: Member) -> LeftOut:
    """Map each key apart, since the index may lack room for some of them.

    Where only deeper levels of paths find no room, `watch.levels` falls to those that are mapped.
    """
    if not watch.facet_fields:
        return {}
    target, left_out = watch.target, LeftOut()
    mapped = read_mapping(engine, member.index).get("properties", {})
    missing = [
        field
        for field in watch.optional_fields
        if not all(_definitions(target, field, mapped, watch.levels).values())
    ]
    for key, definition in facet_mappings(target, missing, watch.levels).items():
        try:
            body = {"properties": {key: definition}}
            engine.request("PUT", path(member.index.name, "_mapping"), body)
        except (Forbidden, Missing):
            raise
        except Refused as error:
            if key == PATHS.key(target) and (levels := _mapped_levels(target, mapped)):
                watch.levels = levels
                continue
            cause = f"it cannot be mapped in {member.index.name} ({str(error).rstrip('.')})"
            left_out |= {field.name: cause for field in missing if field.key(target) == key}
    return left_out


def admit_facet_fields(state: State, watch: Watch, member: Member, owned: Collection[str]) -> Watch:
    """Check and map the fields in an index that a stored watch meets. Returns what it may write.

    A field or a level that this index cannot take is left out in all, so that a search works.
    """
    narrowed = watch.model_copy()
    narrowed.leave_out(check_facet_fields(state.engine, narrowed, member, owned))
    narrowed.leave_out(map_facet_fields(state.engine, narrowed, member))
    causes = {name: c for name, c in narrowed.left_out.items() if name in watch.facet_fields}

    def narrow(stored: Watch) -> None:
        stored.leave_out(causes)
        stored.levels = min(stored.levels, narrowed.levels)

    if causes or narrowed.levels < watch.levels:
        state.update(Watch, watch.name, narrow)
    return narrowed


def unmapped_level_notes(engine: Engine, watch: Watch, members: list[Member]) -> list[str]:
    """Name the first level of the list that an index does not map, with the cure."""
    is_sure = watch.writes_back and watch.levels == watch.list_depth
    if is_sure or PATHS not in watch.optional_fields:
        return []
    for member in (member for member in members if not member.read_obstacle):
        levels = _mapped_levels(
            watch.target, read_mapping(engine, member.index).get("properties", {})
        )
        if missing := PATHS.keyword_paths(watch.target, watch.list_depth)[levels:]:
            return [
                f"The list has {watch.list_depth} levels, but we may not map {', '.join(missing)} "
                f"in {member.index.name}, so a menu ends above them. Map them as keyword, or "
                "raise index.mapping.total_fields.limit, and run `watch` again."
            ]
    return []


def _mapped_levels(target: str, mapped: Json) -> int:
    definitions = _definitions(target, PATHS, mapped).values()
    return next((depth for depth, found in enumerate(definitions) if not found), MOST_LEVELS)


def _definitions(
    target: str, field: FacetField, mapped: Json, levels: int = MOST_LEVELS
) -> dict[str, Json]:
    """The mapping of each of its keyword fields, by path. Empty for one that is not mapped."""
    key = field.key(target)
    top: Json = mapped.get(key, {})
    inner = top.get("properties", {})
    return {
        name: top if name == key else inner.get(name.rpartition(".")[2], {})
        for name in field.keyword_paths(target, levels)
    }


def _wrong_mapping(target: str, field: FacetField, mapped: Json) -> str | None:
    key = field.key(target)
    top = mapped.get(key, {})
    if stamp_field(key) in mapped:
        return "is the target of another watch"
    if key not in field.keyword_paths(target):
        is_plain = top.get("type", "object") == "object" and top.get("enabled") is not False
        if not is_plain:
            return f"lies in a field of the type {top.get('type', 'disabled object')}"
    for found in filter(None, _definitions(target, field, mapped).values()):
        if found.get("type") != "keyword":
            return f"is mapped as {found.get('type', 'an object')}, not as our keyword"
        if found.get("doc_values") is False or found.get("index") is False or "copy_to" in found:
            return "is mapped otherwise than our keyword"
    return None


def _holds_data(
    engine: Engine, watch: Watch, member: Member, field: FacetField, mapping: Json
) -> bool:
    not_ours = none_of(has_label(watch.target, "field", field.name))
    mapped = mapping.get("properties", {})
    ours = [name for name, found in _definitions(watch.target, field, mapped).items() if found]
    queries = _owners_data_beside(watch, field, mapped)
    if ours:
        queries.append(all_of(not_ours, any_of(*({"exists": {"field": name}} for name in ours))))
    for filled in queries:
        if any(engine.count(member.index.name, filled, shard.number) for shard in member.shards):
            return True
    if maps_every_field(mapping) and field.key(watch.target) not in mapped:
        return False
    # The field may be stored without being searchable, so look into some documents.
    return any(hit.has_foreign_value(field) for hit in _some(engine, watch, member, not_ours))


def _owners_data_beside(watch: Watch, field: FacetField, mapped: Json) -> list[Json]:
    """The queries for the owner's data in the object that would hold our field.

    A facet that has left the facet list stays mapped there, and its stamps say that it was ours.
    """
    target, key = watch.target, field.key(watch.target)
    ours = {p for f in (*BUILT_IN_FIELDS, *watch.optional_fields) for p in f.keyword_paths(target)}
    return [
        all_of(
            {"exists": {"field": f"{key}.{name}"}},
            none_of(has_label(target, "field", listed_facet(name).name)),
        )
        for name in mapped.get(key, {}).get("properties", {})
        if f"{key}.{name}" not in ours
    ]


def _some(engine: Engine, watch: Watch, member: Member, query: Json) -> Iterator[Hit]:
    fields = [stamp_field(watch.target), *watch.facet_keys]
    for shard in member.shards:
        reader = ShardReader(engine, member.index.name, shard.number)
        listed = reader.page(all_of(query, watch.query), sample_size(shard.document_bytes)).hits
        for page in reader.with_sources(listed, fields, shard.document_bytes):
            yield from (Hit(hit, watch) for hit in page)
