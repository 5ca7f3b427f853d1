"""Read an index's mapping, and list its fields."""

from collections.abc import Iterator

from attentionrank_indexer.cluster.client import Engine, Json, path


def get_mapping(engine: Engine, index: str) -> Json:
    return dict(engine.request("GET", path(index, "_mapping"))[index]["mappings"])


def field_definitions(properties: Json, prefix: str = "") -> Iterator[tuple[str, Json]]:
    """The dotted name and the definition of each field and object, at any depth."""
    for name, definition in properties.items():
        yield prefix + name, definition
        yield from field_definitions(definition.get("properties", {}), f"{prefix}{name}.")


def types_of(definition: Json) -> set[str]:
    """The types as which a field is indexed: its own, and those of its multi-fields."""
    multi_fields = definition.get("fields", {}).values()
    return {definition.get("type", "object")}.union(*map(types_of, multi_fields))
