"""Read an index's mapping, and list its fields."""

from collections.abc import Iterator
from itertools import accumulate

from attentionrank_indexer.cluster.client import Engine, Json, path


def get_mapping(engine: Engine, index: str) -> Json:
    return dict(engine.request("GET", path(index, "_mapping"))[index]["mappings"])


def field_definitions(mapping: Json, prefix: str = "") -> Iterator[tuple[str, Json]]:
    """The dotted name and the definition of each field and object, at any depth."""
    for name, definition in mapping.get("properties", {}).items():
        yield prefix + name, definition
        yield from field_definitions(definition, f"{prefix}{name}.")


def paths_down_to(field: str) -> list[str]:
    """The paths of the objects that a field lies within, outermost first, and then its own."""
    return list(accumulate(field.split("."), "{}.{}".format))


def types_of(definition: Json) -> set[str]:
    """The types as which a field is indexed: its own, and those of its multi-fields."""
    multi_fields = definition.get("fields", {}).values()
    return {definition.get("type", "object")}.union(*map(types_of, multi_fields))
