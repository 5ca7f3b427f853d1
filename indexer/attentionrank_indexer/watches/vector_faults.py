"""The known faults of each engine's vector fields that a tag write can meet.

From 3.0, OpenSearch's k-NN plugin leaves vectors out of the stored `_source`, and derives them from
the vector index when they are read. An update reads them, and writes them back.
"""

from attentionrank_indexer.cluster.client import Json
from attentionrank_indexer.cluster.dialect import DERIVED_VECTORS, Dialect
from attentionrank_indexer.cluster.mappings import field_definitions, paths_down_to, types_of

_UNTAGGED = "may read such a vector as the number 1, and then rejects that document's tag write"


def vector_warnings(
    dialect: Dialect, index: str, settings: dict[str, str], mapping: Json
) -> list[str]:
    """Warn of the k-NN faults that this index can meet. `settings` are its flat ones."""
    if not (dialect.is_opensearch and dialect.derives_vectors(settings)):
        return []
    types = {name: field.get("type") for name, field in field_definitions(mapping)}
    vectors = [name for name, kind in types.items() if kind == "knn_vector"]
    is_nested = any(types.get(p) == "nested" for name in vectors for p in paths_down_to(name))
    templates = (t for named in mapping.get("dynamic_templates", []) for t in named.values())
    has_template = any(t.get("mapping", {}).get("type") == "knn_vector" for t in templates)
    version, faults = dialect.release, []
    if version == (3, 0, 0) and is_nested:
        faults.append(("nested vectors", "may fail nested k-NN queries after a tag write", "3.1"))
    if (3, 0) <= version < (3, 6) and has_template:
        faults.append(("a dynamic template for vectors", _UNTAGGED, "3.6"))
    if version == (3, 6, 0) and any(name != name.lower() for name in vectors):
        faults.append(("a vector with capitals in its path", _UNTAGGED, "3.7"))
    return [
        f"{index} has {what}. OpenSearch {dialect.version} {fault}. Upgrade to {mended_in} or "
        f"later, or load the documents into an index with {DERIVED_VECTORS} set to false."
        for what, fault, mended_in in faults
    ]


def semantic_text_warnings(index: str, mapping: Json) -> list[str]:
    """Warn of `semantic_text` fields and multi-fields, where Elasticsearch restricts updates."""
    definitions = dict(field_definitions(mapping))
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
