"""Checks that an index can be tagged without harm, and the mapping of the tags and the stamp."""

from collections.abc import Sequence
from difflib import get_close_matches

from attentionrank_indexer.cluster.client import Engine, Json, all_of, none_of, path
from attentionrank_indexer.cluster.dialect import PULL_BASED, is_pull_based, unsupported_setting
from attentionrank_indexer.cluster.indices import Index
from attentionrank_indexer.cluster.mappings import field_definitions, get_mapping, types_of
from attentionrank_indexer.cluster.sizes import read_in_pages
from attentionrank_indexer.cluster.survey import Member, Searchable, searchable
from attentionrank_indexer.documents.content import strings_at
from attentionrank_indexer.documents.facet_fields import optional_keys
from attentionrank_indexer.documents.reads import ShardReader, refuse_external_versions
from attentionrank_indexer.documents.stamp import (
    field_mappings,
    is_stamped,
    labels_field,
    stamp_field,
)
from attentionrank_indexer.errors import WITHOUT_WRITE_BACK, Refused
from attentionrank_indexer.watches.hit import Hit
from attentionrank_indexer.watches.readable_text import unreadable_text
from attentionrank_indexer.watches.vector_faults import vector_warnings
from attentionrank_indexer.watches.watch import Watch

_SAMPLE = 200
_SAMPLE_BYTES = 20_000_000
_TEXT_TYPES = (
    "text",
    "keyword",
    "match_only_text",
    "wildcard",
    "search_as_you_type",
    "semantic_text",
)


def check_index(engine: Engine, watch: Watch, member: Member, owned: Json | None = None) -> None:
    """Raise `Refused`, with the cause, if the index cannot be tagged safely. Only reads.

    `owned` is the query for the documents in which the watch owns its field already.
    """
    index = member.index
    mapping = read_mapping(engine, index)
    if cause := unreadable_text(watch, index.settings, mapping.get("_source", {})):
        raise Refused(
            f"{index.name} {cause}. Reindex into an ordinary index, or tag before you write."
        )
    if watch.writes_back and is_pull_based(index.settings):
        raise Refused(f"{index.name} {PULL_BASED}")
    cause = unsupported_setting(index.settings) or _unsafe_source(mapping.get("_source", {}))
    if cause and watch.writes_back:
        raise Refused(f"{index.name} {cause}. {WITHOUT_WRITE_BACK}")
    check_target(engine, watch, member, owned)
    if watch.writes_back and not watch.allow_external_versions:
        for shard in member.shards:
            reader = ShardReader(engine, index.name, shard.number)
            hits = reader.page(all_of(index.filter, watch.query), _SAMPLE).hits
            refuse_external_versions(index.name, hits, index.is_resized)


def check_target(engine: Engine, watch: Watch, member: Member, owned: Json | None) -> None:
    """Refuse a target field that is the owner's."""
    index, mapping = member.index, read_mapping(engine, member.index)
    _check_target_mapping(watch, index, mapping.get("properties", {}))
    unowned = none_of(owned) if owned else all_of()
    for shard in member.shards:
        reader = ShardReader(engine, index.name, shard.number)
        if _holds_other_data(reader, watch, mapping, unowned, shard.document_bytes):
            raise _occupied(watch, index, "holds data that is not ours")


def _holds_other_data(
    reader: ShardReader, watch: Watch, mapping: Json, unowned: Json, document_bytes: int
) -> bool:
    unstamped = all_of(unowned, none_of(is_stamped(watch.target)))
    is_mapped = watch.target in mapping.get("properties", {})
    filled = all_of(unstamped, {"exists": {"field": watch.target}})
    if is_mapped and reader.engine.count(reader.index, filled, reader.shard):
        return True
    if maps_every_field(mapping) and not is_mapped:
        return False
    # The field may be stored without being searchable, so look into some documents.
    size = sample_size(document_bytes)
    listed = reader.page(all_of(unstamped, watch.query), size).hits
    pages = reader.with_sources(listed, [watch.target, stamp_field(watch.target)], document_bytes)
    return any(Hit(hit, watch).has_unstamped_data for page in pages for hit in page)


def maps_every_field(mapping: Json) -> bool:
    is_dynamic = str(mapping.get("dynamic", True)).lower() in ("true", "strict")
    return is_dynamic and mapping.get("enabled") is not False


def semantic_text_warnings(index: str, properties: Json) -> list[str]:
    """Warn of `semantic_text` fields and multi-fields, where Elasticsearch restricts updates."""
    definitions = dict(field_definitions(properties))
    semantic = {name for name, field in definitions.items() if "semantic_text" in types_of(field)}
    warnings = []
    if semantic:
        warnings.append(
            f"{index} has a semantic_text field, so Elasticsearch refuses scripted updates on it "
            "and `unwatch --remove-tags` cannot take the tags out again."
        )
    if any(semantic.intersection(field.get("copy_to", [])) for field in definitions.values()):
        warnings.append(
            f"{index} copies text to a semantic_text field. If the index has the older format of "
            "that type, Elasticsearch refuses every tag write, and `status` will say so."
        )
    return warnings


def map_fields(engine: Engine, watch: Watch, index: Index) -> None:
    mapped = read_mapping(engine, index).get("properties", {})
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


def check_fields(engine: Engine, watch: Watch, members: list[Member]) -> list[str]:
    """Refuse a source field that no readable index has. Returns warnings."""
    readable = [member for member in members if not member.read_obstacle]
    whole = {m.index.name: read_mapping(engine, m.index) for m in readable}
    mappings = {index: mapping.get("properties", {}) for index, mapping in whole.items()}
    mapped = {
        name: definition.get("type", "object")
        for properties in mappings.values()
        for name, definition in field_definitions(properties)
    }
    parts = searchable(watch.name, None, members)
    document_bytes = max((s.document_bytes for m in readable for s in m.shards), default=0)
    targets = [watch.target, *(name for name in mapped if labels_field(name) in mapped)]
    ours = {
        *targets,
        *map(stamp_field, targets),
        *(field.key(watch.target) for field in watch.optional_fields),
    }
    facet_keys = {key for target in targets for key in optional_keys(target).values()}
    types = {name: kind for name, kind in mapped.items() if name.partition(".")[0] not in ours}
    warnings = [w for index in mappings for w in semantic_text_warnings(index, mappings[index])]
    for index in (member.index for member in readable if watch.writes_back):
        warnings += vector_warnings(engine.dialect, index.name, index.settings, whole[index.name])
    is_bare = all(name.partition(".")[0] in facet_keys for name in types)
    for name in watch.read_fields:
        if name.partition(".")[0] in ours or "*" in name:
            raise Refused(f"{name} cannot be a source field. Name the fields that hold your text.")
        if types.get(name) in _TEXT_TYPES or any(
            _in_some_source(engine, part, name, document_bytes) for part in parts
        ):
            continue
        if name in watch.editors_fields and name not in types:
            warnings.append(
                f"No document of {watch.name} has the field {name} yet. Check the name."
            )
        elif name in types and types[name] not in ("object", "nested", "alias"):
            warnings.append(f"The field {name} has the type {types[name]}; only text gives tags.")
        elif is_bare and not any(engine.count(part.indices, part.query) for part in parts):
            warnings.append(f"{watch.name} is empty, so the field {name} could not be checked.")
        else:
            texts = [
                other
                for other, kind in types.items()
                if kind in _TEXT_TYPES and other.partition(".")[0] not in facet_keys
            ]
            alike = [other for other in texts if other.startswith(f"{name}.")] or get_close_matches(
                name, texts
            )
            choices = ", ".join((alike or texts)[:10]) or "none"
            hint = " Field-level security may hide it." * engine.has_credentials
            raise Refused(
                f"{watch.name} has no text field {name}. Text fields to choose from: {choices}.{hint}"
            )
    return warnings


def sample_size(document_bytes: int) -> int:
    return max(1, min(_SAMPLE, _SAMPLE_BYTES // max(document_bytes, 1)))


def read_mapping(engine: Engine, index: Index) -> Json:
    return get_mapping(engine, index.name)


def _unsafe_source(source: Json) -> str | None:
    if source.get("includes") or source.get("excludes"):
        return "filters its `_source`, so an update would drop the fields that are left out"
    if source.get("mode") == "synthetic":
        return "rebuilds `_source` from its fields, so an update could change them"
    return None


def _check_target_mapping(watch: Watch, index: Index, mapped: Json) -> None:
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


def _occupied(watch: Watch, index: Index, cause: str) -> Refused:
    return Refused(
        f"The field {watch.target} of {index.name} {cause}. Choose another with --target."
    )


def _in_some_source(engine: Engine, part: Searchable, name: str, document_bytes: int) -> bool:
    """Whether a sampled source has the field, which `dynamic: false` can leave unmapped."""

    def read(places: Sequence[int]) -> list[Json]:
        body = {"query": part.query, "from": places[0], "size": len(places), "_source": [name]}
        return list(engine.search(part.indices, body)["hits"]["hits"])

    size = sample_size(document_bytes)
    pages = read_in_pages(range(size), read, document_bytes)
    return any(any(strings_at(hit.get("_source"), name)) for page in pages for hit in page)
