"""The known faults of OpenSearch's k-NN plugin that a tag write can meet.

From 3.0 the plugin leaves vectors out of the stored `_source`, and derives them from the vector
index when they are read. An update reads them, and writes them back.
"""

from collections.abc import Iterator

from attentionrank_indexer.cluster.client import Json
from attentionrank_indexer.cluster.dialect import DERIVED_VECTORS, Dialect

_UNTAGGED = "may read such a vector as the number 1, and then rejects that document's tag write"


def vector_warnings(
    dialect: Dialect, index: str, settings: dict[str, str], mapping: Json
) -> list[str]:
    """Warn of the k-NN faults that this index can meet. `settings` are its flat ones."""
    if not (dialect.is_opensearch and dialect.derives_vectors(settings)):
        return []
    version = dialect.release
    vectors = dict(_vector_fields(mapping))
    templates = (t for named in mapping.get("dynamic_templates", []) for t in named.values())
    faults = []
    if version == (3, 0, 0) and any(vectors.values()):
        faults.append(("nested vectors", "may fail nested k-NN queries after a tag write", "3.1"))
    if (3, 0) <= version < (3, 6) and any(_is_vector(t.get("mapping", {})) for t in templates):
        faults.append(("a dynamic template for vectors", _UNTAGGED, "3.6"))
    if version == (3, 6, 0) and any(path != path.lower() for path in vectors):
        faults.append(("a vector with capitals in its path", _UNTAGGED, "3.7"))
    return [
        f"{index} has {what}. OpenSearch {dialect.version} {fault}. Upgrade to {mended_in} or "
        f"later, or load the documents into an index with {DERIVED_VECTORS} set to false."
        for what, fault, mended_in in faults
    ]


def _is_vector(field: Json) -> bool:
    return field.get("type") == "knn_vector"


def _vector_fields(
    parent: Json, prefix: str = "", is_nested: bool = False
) -> Iterator[tuple[str, bool]]:
    """The path of each vector field, and whether it lies within a nested field."""
    for name, field in parent.get("properties", {}).items():
        if _is_vector(field):
            yield prefix + name, is_nested
        within_nested = is_nested or field.get("type") == "nested"
        yield from _vector_fields(field, f"{prefix}{name}.", within_nested)
