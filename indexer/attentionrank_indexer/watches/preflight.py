"""Check that an index can be tagged without harm, and map our fields in it.

A keyphrase field that cannot be ours is refused. Any other is left out, and tagging goes on.
"""

from collections.abc import Collection, Iterator

from attentionrank_indexer.cluster.client import Engine, Json, all_of, any_of, exists, none_of, path
from attentionrank_indexer.cluster.mappings import get_mapping
from attentionrank_indexer.cluster.survey import Member
from attentionrank_indexer.documents.facet_fields import (
    BUILT_IN_FIELDS,
    MOST_LEVELS,
    PATHS,
    FacetField,
    facet_mappings,
    listed_facet,
)
from attentionrank_indexer.documents.reads import ShardReader, refuse_external_versions
from attentionrank_indexer.documents.stamp import field_mappings, has_label, is_stamped, stamp_field
from attentionrank_indexer.errors import Forbidden, Missing, Refused
from attentionrank_indexer.watches.hit import Hit
from attentionrank_indexer.watches.index_modes import refuse_mode
from attentionrank_indexer.watches.vector_faults import semantic_text_warnings, vector_warnings
from attentionrank_indexer.watches.watch import Watch

LeftOut = dict[str, str]
"""The names of facet fields, each with the cause."""
_SAMPLE = 200
_SAMPLE_BYTES = 20_000_000
_NOT_OURS = "holds data that is not ours"


class Preflight:
    """The checks and the mapping of one index. Its mapping is read once, and checks only read."""

    def __init__(self, engine: Engine, watch: Watch, member: Member) -> None:
        self._engine, self._watch, self._target = engine, watch, watch.target
        self._index, self._shards = member.index, member.shards
        self._mapping = get_mapping(engine, member.index.name)
        self._mapped: Json = self._mapping.get("properties", {})

    def check_index(self, owned: Json | None) -> None:
        """Raise `Refused`, with the cause, if the index cannot be tagged safely.

        `owned` is the query for the documents in which the watch owns its field already.
        """
        watch, index = self._watch, self._index
        refuse_mode(watch, index, self._mapping.get("_source", {}))
        self.check_target(owned)
        if watch.writes_back and not watch.allow_external_versions:
            for shard in self._shards:
                reader = ShardReader(self._engine, index.name, shard.number)
                hits = reader.page(all_of(index.filter, watch.query), _SAMPLE).hits
                refuse_external_versions(index.name, hits, index.is_resized)

    def check_target(self, owned: Json | None) -> None:
        """Refuse a keyphrase field that is the owner's."""
        if cause := self._wrong_target_mapping() or self._target_data(owned):
            raise Refused(
                f"The field {self._target} of {self._index.name} {cause}. Choose another with --target."
            )

    def check_facet_fields(self, owned: Collection[str]) -> LeftOut:
        """Find the fields that cannot be ours. `owned` names those that we write there already."""
        left_out = LeftOut()
        for field in self._watch.optional_fields:
            cause = self._wrong_facet_mapping(field)
            if cause := cause or (None if field.name in owned else self._facet_data(field)):
                left_out[field.name] = f"in {self._index.name} it {cause}"
        return left_out

    def warnings(self) -> list[str]:
        index, mapping = self._index, self._mapping
        warnings = semantic_text_warnings(index.name, mapping)
        if self._watch.writes_back:
            warnings += vector_warnings(self._engine.dialect, index.name, index.settings, mapping)
        return warnings

    def map_target(self) -> None:
        target, wanted = self._target, field_mappings(self._target)
        tags = self._mapped.get(target, {})
        if "text" not in tags.get("fields", {}) or stamp_field(target) not in self._mapped:
            # Keep the owner's parameters, such as a normalizer, which cannot be changed.
            wanted[target] |= {name: value for name, value in tags.items() if name != "fields"}
            self._map(wanted)

    def map_facet_fields(self) -> LeftOut:
        """Map each key apart, since the index may lack room for some of them.

        Where only deeper levels of paths find no room, `watch.levels` falls to those that are mapped.
        """
        watch, target, left_out = self._watch, self._target, LeftOut()
        fields = watch.optional_fields
        missing = [f for f in fields if not all(self._definitions(f, watch.levels).values())]
        for key, definition in facet_mappings(target, missing, watch.levels).items():
            try:
                self._map({key: definition})
            except (Forbidden, Missing):
                raise
            except Refused as error:
                if key == PATHS.key(target) and self.mapped_levels:
                    watch.levels = self.mapped_levels
                    continue
                cause = f"it cannot be mapped in {self._index.name} ({str(error).rstrip('.')})"
                left_out |= {field.name: cause for field in missing if field.key(target) == key}
        return left_out

    @property
    def mapped_levels(self) -> int:
        definitions = self._definitions(PATHS).values()
        return next((depth for depth, found in enumerate(definitions) if not found), MOST_LEVELS)

    def _map(self, properties: Json) -> None:
        self._engine.request("PUT", path(self._index.name, "_mapping"), {"properties": properties})

    def _definitions(self, field: FacetField, levels: int = MOST_LEVELS) -> dict[str, Json]:
        """The mapping of each keyword field of a facet field, by path. Empty if it has none."""
        key = field.key(self._target)
        top: Json = self._mapped.get(key, {})
        return {
            name: top if name == key else top.get("properties", {}).get(name.rpartition(".")[2], {})
            for name in field.keyword_paths(self._target, levels)
        }

    def _wrong_target_mapping(self) -> str | None:
        key = stamp_field(self._target)
        tags, stamp = self._mapped.get(self._target), self._mapped.get(key)
        if tags and (tags.get("type") != "keyword" or tags.get("doc_values") is False):
            return f"is mapped as {tags.get('type', 'an object')}, not as our keyword"
        ours = field_mappings(self._target)[key]["properties"], "false"
        if stamp and (stamp.get("properties"), str(stamp.get("dynamic")).lower()) != ours:
            return f"has a {key} that is not mapped as our stamp"
        return None

    def _wrong_facet_mapping(self, field: FacetField) -> str | None:
        key = field.key(self._target)
        top = self._mapped.get(key, {})
        if stamp_field(key) in self._mapped:
            return "is the target of another watch"
        is_plain_object = top.get("type", "object") == "object" and top.get("enabled") is not False
        if key not in field.keyword_paths(self._target) and not is_plain_object:
            return f"lies in a field of the type {top.get('type', 'disabled object')}"
        for found in filter(None, self._definitions(field).values()):
            if found.get("type") != "keyword":
                return f"is mapped as {found.get('type', 'an object')}, not as our keyword"
            if False in (found.get("doc_values"), found.get("index")) or "copy_to" in found:
                return "is mapped otherwise than our keyword"
        return None

    def _target_data(self, owned: Json | None) -> str | None:
        target = self._target
        unstamped = all_of(none_of(owned) if owned else None, none_of(is_stamped(target)))
        if target in self._mapped and self.has_any(all_of(unstamped, exists(target))):
            return _NOT_OURS
        sampled = self._sample_if_unsearchable(target, unstamped)
        return _NOT_OURS if any(hit.has_unstamped_data for hit in sampled) else None

    def _facet_data(self, field: FacetField) -> str | None:
        target, key = self._target, field.key(self._target)
        fields = (*BUILT_IN_FIELDS, *self._watch.optional_fields)
        our_paths = {name for other in fields for name in other.keyword_paths(target)}
        # The object that would hold our field must not be the owner's. A facet that has left the
        # facet list stays mapped there, and its stamps say that it was ours.
        queries = [
            all_of(exists(f"{key}.{name}"), self._is_not_ours(listed_facet(name)))
            for name in self._mapped.get(key, {}).get("properties", {})
            if f"{key}.{name}" not in our_paths
        ]
        if mapped := [name for name, found in self._definitions(field).items() if found]:
            queries.append(all_of(self._is_not_ours(field), any_of(*map(exists, mapped))))
        if any(map(self.has_any, queries)):
            return _NOT_OURS
        sampled = self._sample_if_unsearchable(key, self._is_not_ours(field))
        return _NOT_OURS if any(hit.has_foreign_value(field) for hit in sampled) else None

    def _is_not_ours(self, field: FacetField) -> Json:
        return none_of(has_label(self._target, "field", field.name))

    def has_any(self, query: Json) -> bool:
        return any(self._engine.count(self._index.name, query, s.number) for s in self._shards)

    def _sample_if_unsearchable(self, key: str, query: Json) -> Iterator[Hit]:
        """Some documents to look into, if the key may be stored without being searchable."""
        is_dynamic = str(self._mapping.get("dynamic", True)).lower() in ("true", "strict")
        if is_dynamic and self._mapping.get("enabled") is not False and key not in self._mapped:
            return
        watch, fields = self._watch, [key, stamp_field(self._target)]
        for shard in self._shards:
            reader = ShardReader(self._engine, self._index.name, shard.number)
            listed = reader.page(all_of(query, watch.query), sample_size(shard.document_bytes)).hits
            for page in reader.with_sources(listed, fields, shard.document_bytes):
                yield from (Hit(hit, watch) for hit in page)


def sample_size(document_bytes: int) -> int:
    return max(1, min(_SAMPLE, _SAMPLE_BYTES // max(document_bytes, 1)))


def unmapped_level_notes(engine: Engine, watch: Watch, members: list[Member]) -> list[str]:
    """Name the first level of the list that an index does not map, with the cure."""
    is_sure = watch.writes_back and watch.levels == watch.list_depth
    if is_sure or PATHS not in watch.optional_fields:
        return []
    for member in (member for member in members if not member.read_obstacle):
        levels = Preflight(engine, watch, member).mapped_levels
        if missing := PATHS.keyword_paths(watch.target, watch.list_depth)[levels:]:
            return [
                f"The list has {watch.list_depth} levels, but we may not map {', '.join(missing)} "
                f"in {member.index.name}, so a menu ends above them. Map them as keyword, or "
                "raise index.mapping.total_fields.limit, and run `watch` again."
            ]
    return []
