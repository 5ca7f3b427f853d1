"""Check that the fields which a watch is to read hold text."""

from collections.abc import Sequence
from difflib import get_close_matches

from attentionrank_indexer.cluster.client import Engine, Json
from attentionrank_indexer.cluster.mappings import field_definitions, get_mapping
from attentionrank_indexer.cluster.sizes import read_in_pages
from attentionrank_indexer.cluster.survey import Member, Searchable, population, searchable
from attentionrank_indexer.documents.content import strings_at
from attentionrank_indexer.documents.facet_fields import optional_keys
from attentionrank_indexer.documents.stamp import labels_field, stamp_field
from attentionrank_indexer.errors import Refused
from attentionrank_indexer.watches.preflight import sample_size
from attentionrank_indexer.watches.watch import Watch

_TEXT_TYPES = (
    "text",
    "match_only_text",
    "search_as_you_type",
    "semantic_text",
    "keyword",
    "wildcard",
)


def check_source_fields(engine: Engine, watch: Watch, members: list[Member]) -> list[str]:
    """Refuse a source field that no readable index has. Returns warnings."""
    readable = [member for member in members if not member.read_obstacle]
    mapped = {
        name: definition.get("type", "object")
        for member in readable
        for name, definition in field_definitions(get_mapping(engine, member.index.name))
    }
    targets = [watch.target, *(name for name in mapped if labels_field(name) in mapped)]
    written = (field.key(watch.target) for field in watch.optional_fields)
    ours = {*targets, *map(stamp_field, targets), *written}
    types = {name: kind for name, kind in mapped.items() if name.partition(".")[0] not in ours}
    facet_keys = {key for target in targets for key in optional_keys(target).values()}
    owners = [name for name in types if name.partition(".")[0] not in facet_keys]
    parts, warnings = searchable(watch.name, None, members), []
    document_bytes = max((s.document_bytes for m in readable for s in m.shards), default=0)
    for name in watch.read_fields:
        if name.partition(".")[0] in ours or "*" in name:
            raise Refused(f"{name} cannot be a source field. Name the fields that hold your text.")
        in_sources = (_in_some_source(engine, part, name, document_bytes) for part in parts)
        if types.get(name) in _TEXT_TYPES or any(in_sources):
            continue
        if name in watch.editors_fields and name not in types:
            warning = f"No document of {watch.name} has the field {name} yet. Check the name."
        elif name in types and types[name] not in ("object", "nested", "alias"):
            warning = f"The field {name} has the type {types[name]}; only text gives tags."
        elif not owners and not any(population(engine, parts)):
            warning = f"{watch.name} is empty, so the field {name} could not be checked."
        else:
            texts = [other for other in owners if types[other] in _TEXT_TYPES]
            within = [other for other in texts if other.startswith(f"{name}.")]
            choices = ", ".join((within or get_close_matches(name, texts) or texts)[:10]) or "none"
            hint = " Field-level security may hide it." * engine.has_credentials
            raise Refused(
                f"{watch.name} has no text field {name}. Text fields to choose from: {choices}.{hint}"
            )
        warnings.append(warning)
    return warnings


def _in_some_source(engine: Engine, part: Searchable, name: str, document_bytes: int) -> bool:
    """Whether a sampled source has the field, which `dynamic: false` can leave unmapped."""

    def read(places: Sequence[int]) -> list[Json]:
        body = {"query": part.query, "from": places[0], "size": len(places), "_source": [name]}
        return list(engine.search(part.indices, body)["hits"]["hits"])

    size = sample_size(document_bytes)
    pages = read_in_pages(range(size), read, document_bytes)
    return any(any(strings_at(hit.get("_source"), name)) for page in pages for hit in page)
