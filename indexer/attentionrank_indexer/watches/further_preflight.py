"""Check and map the further fields. One that cannot be ours is left out, and tagging goes on."""

from collections.abc import Collection, Iterator

from attentionrank_indexer.cluster.client import Engine, Json, all_of, any_of, none_of, path
from attentionrank_indexer.cluster.survey import Member
from attentionrank_indexer.documents.further import (
    NAME_FIELDS,
    Further,
    further_mappings,
    keyword_paths,
    top_key,
)
from attentionrank_indexer.documents.reads import ShardReader
from attentionrank_indexer.documents.stamp import has_label, stamp_field
from attentionrank_indexer.errors import Forbidden, Missing, Refused
from attentionrank_indexer.watches.hit import Hit
from attentionrank_indexer.watches.preflight import maps_every_field, read_mapping, sample_size
from attentionrank_indexer.watches.store import State
from attentionrank_indexer.watches.watch import Watch

LeftOut = dict[Further, str]
"""Each with the cause."""


def check_further(
    engine: Engine, watch: Watch, member: Member, owned: Collection[Further] = ()
) -> LeftOut:
    """Only reads. `owned` names the fields that the watch writes in this index already."""
    if not watch.further:
        return {}
    mapping, left_out = read_mapping(engine, member.index), LeftOut()
    for field in watch.further:
        cause = _wrong_mapping(watch.target, field, mapping.get("properties", {}))
        if not cause and field not in owned and _holds_data(engine, watch, member, field, mapping):
            cause = "holds data that is not ours"
        if cause:
            left_out[field] = f"in {member.index.name} it {cause}"
    return left_out


def map_further(engine: Engine, watch: Watch, member: Member) -> LeftOut:
    """Topics, names and paths are mapped apart, since the index may lack room for some of them."""
    if not watch.further:
        return {}
    mapped, left_out = read_mapping(engine, member.index).get("properties", {}), LeftOut()
    missing = [f for f in watch.further if not all(_definitions(watch.target, f, mapped).values())]
    for key, definition in further_mappings(watch.target, missing).items():
        try:
            body = {"properties": {key: definition}}
            engine.request("PUT", path(member.index.name, "_mapping"), body)
        except (Forbidden, Missing):
            raise
        except Refused as error:
            cause = f"it cannot be mapped in {member.index.name} ({str(error).rstrip('.')})"
            left_out |= {field: cause for field in missing if top_key(watch.target, field) == key}
    return left_out


def admit_further(
    state: State, watch: Watch, member: Member, owned: Collection[Further]
) -> list[Further]:
    """Check and map them in an index that a stored watch meets. Returns those that it may write.

    One that this index cannot take is left out in all, so that a search over them works.
    """
    narrowed = watch.model_copy()
    narrowed.leave_out(check_further(state.engine, narrowed, member, owned))
    narrowed.leave_out(map_further(state.engine, narrowed, member))
    if causes := {f: cause for f, cause in narrowed.left_out.items() if f in watch.further}:
        state.update(Watch, watch.name, lambda stored: stored.leave_out(causes))
    return narrowed.further


def _definitions(target: str, field: Further, mapped: Json) -> dict[str, Json]:
    """By the path of each of its keyword fields. Empty for one that is not mapped."""
    top: Json = mapped.get(top_key(target, field), {})
    inner = top.get("properties", {})
    return {
        name: top if field == "topics" else inner.get(name.rpartition(".")[2], {})
        for name in keyword_paths(target, field)
    }


def _wrong_mapping(target: str, field: Further, mapped: Json) -> str | None:
    key = top_key(target, field)
    top = mapped.get(key, {})
    if stamp_field(key) in mapped:
        return "is the target of another watch"
    if field != "topics":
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
    engine: Engine, watch: Watch, member: Member, field: Further, mapping: Json
) -> bool:
    not_ours = none_of(has_label(watch.target, "field", field))
    mapped = mapping.get("properties", {})
    ours = [name for name, found in _definitions(watch.target, field, mapped).items() if found]
    queries = [{"exists": {"field": name}} for name in _owners_paths(watch.target, field, mapped)]
    if ours:
        queries.append(all_of(not_ours, any_of(*({"exists": {"field": name}} for name in ours))))
    for filled in queries:
        if any(engine.count(member.index.name, filled, shard.number) for shard in member.shards):
            return True
    if maps_every_field(mapping) and top_key(watch.target, field) not in mapped:
        return False
    # The field may be stored without being searchable, so look into some documents.
    return any(hit.has_foreign_value(field) for hit in _some(engine, watch, member, not_ours))


def _owners_paths(target: str, field: Further, mapped: Json) -> list[str]:
    """The owner's fields in the object that would hold ours."""
    key = top_key(target, field)
    sharing = NAME_FIELDS if field in NAME_FIELDS else [field]
    ours = {name for other in sharing for name in keyword_paths(target, other)}
    inner = (f"{key}.{name}" for name in mapped.get(key, {}).get("properties", {}))
    return [name for name in inner if name not in ours]


def _some(engine: Engine, watch: Watch, member: Member, query: Json) -> Iterator[Hit]:
    fields = [stamp_field(watch.target), *watch.further_keys]
    for shard in member.shards:
        reader = ShardReader(engine, member.index.name, shard.number)
        listed = reader.page(all_of(query, watch.query), sample_size(shard.document_bytes)).hits
        for page in reader.with_sources(listed, fields, shard.document_bytes):
            yield from (Hit(hit, watch) for hit in page)
