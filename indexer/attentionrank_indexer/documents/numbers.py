"""Find the numbers of a document that a partial update would change.

An update parses each number that is not an integer to a double, and spells it anew as Java does.
That loses the digits beyond a double. And `1.10` becomes `1.1`, which is the same value in a
numeric field, but another term in a keyword field.
"""

import sys
from collections.abc import Iterator
from decimal import Decimal, InvalidOperation
from functools import cached_property

from attentionrank_indexer.cluster.client import Engine, Json
from attentionrank_indexer.cluster.indices import index_settings
from attentionrank_indexer.cluster.mappings import (
    field_definitions,
    get_mapping,
    paths_down_to,
    types_of,
)

_OBJECTS = {"object", "nested", "passthrough"}
_VECTORS = {"knn_vector", "dense_vector", "sparse_vector", "rank_vectors"}
"""The vector types. Their floats have 32 bits or fewer, so a double loses nothing of them."""
_INDEXED_BY_VALUE = {
    *("byte", "short", "integer", "long", "unsigned_long"),
    *("half_float", "float", "double", "scaled_float"),
    *("integer_range", "long_range", "float_range", "double_range"),
    *("geo_point", "geo_shape", "point", "shape", "xy_point", "xy_shape"),
    *("rank_feature", "rank_features", "histogram", "aggregate_metric_double"),
    *_OBJECTS,
    *_VECTORS,
}
"""The types that index a number by its value.

Any other type may index its spelling, as `keyword`, `text`, `date` and `flattened` do.
"""
_INFERRED = {"semantic_text", "semantic"}


def keeps_value(number: bytes) -> bool:
    """Whether the number is equal to the double that an update makes of it."""
    if number == b"-0":  # It is read as the integer 0.
        return False
    double, text = float(number), number.decode()
    if 0 < abs(double) < sys.float_info.min:  # Java spells some of these with other digits.
        return False
    try:
        return repr(double) == text or Decimal(repr(double)) == Decimal(text)
    except InvalidOperation:  # Its exponent is beyond even a decimal's.
        return False


def keeps_spelling(number: bytes) -> bool:
    """Whether the number is spelled as Java spells its double."""
    double = float(number)
    # Before version 19, Java gives some large doubles more digits than they need.
    if abs(double) >= 1e15 or not keeps_value(number):
        return False
    if double == 0 or 1e-3 <= abs(double) < 1e7:
        return number.decode() == repr(double)
    digits, _, exponent = f"{Decimal(repr(double)).normalize():E}".partition("E")
    return number.decode() == f"{digits if '.' in digits else digits + '.0'}E{int(exponent)}"


class NumberCheck:
    """A check of one index's documents for numbers that an update would change.

    It asks for the mapping only once a document has such a number.
    """

    def __init__(self, engine: Engine, index: str) -> None:
        self._engine, self._index = engine, index

    def field_at_risk(self, source: Json) -> str | None:
        """The first field in which an update would change a value, or what a query finds."""
        for key_path, numbers in _numbers_by_path(source):
            name, types = self._field_of(key_path)
            if types and types <= _VECTORS:
                continue
            if types <= _INDEXED_BY_VALUE:
                is_safe = all(map(keeps_value, numbers))
            else:
                is_safe = all(map(keeps_spelling, numbers)) and not self.derives_vectors
            if not is_safe:
                return name
        return None

    @cached_property
    def derives_vectors(self) -> bool:
        """Whether the engine takes the vectors out of each source before it stores that.

        It spells the numbers anew then, so the source does not show which spelling was indexed.
        """
        if self._types.isdisjoint(_VECTORS):
            return False
        return self._engine.dialect.derives_vectors(self._settings)

    @property
    def has_final_pipeline(self) -> bool:
        """Whether a whole write would run something of the owner's again, whatever it asks for."""
        is_set = self._settings.get("index.final_pipeline", "_none") != "_none"
        return is_set or not self._types.isdisjoint(_INFERRED)

    def _field_of(self, key_path: str) -> tuple[str, set[str]]:
        """The field that holds the value at this path, and all types as which it is indexed.

        The keys within a field, or within an object that is not parsed, are the owner's data
        and stay out of the name. A field that is not mapped has no type.
        """
        names = paths_down_to(key_path)
        depth = max((n for n, name in enumerate(names) if name in self._fields), default=-1)
        if depth < 0:
            return names[0], set()
        field = self._fields[names[depth]]
        if field.get("type", "object") in _OBJECTS and field.get("enabled") is not False:
            return names[min(depth + 1, len(names) - 1)], set()
        copies = (self._fields.get(name, {}) for name in field.get("copy_to", []))
        return names[depth], types_of(field).union(*map(types_of, copies))

    @cached_property
    def _fields(self) -> dict[str, Json]:
        return dict(field_definitions(get_mapping(self._engine, self._index)))

    @cached_property
    def _types(self) -> set[str]:
        return {kind for field in self._fields.values() for kind in types_of(field)}

    @cached_property
    def _settings(self) -> dict[str, str]:
        return index_settings(self._engine, self._index)


def _numbers_by_path(value: object, key_path: str = "") -> Iterator[tuple[str, list[bytes]]]:
    """The numbers at each path. An array's come together, so a vector costs one mapping lookup."""
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _numbers_by_path(inner, f"{key_path}.{key}" if key_path else key)
    elif isinstance(value, bytes):
        yield key_path, [value]
    elif isinstance(value, list):
        if numbers := [item for item in value if isinstance(item, bytes)]:
            yield key_path, numbers
        for item in value if len(numbers) < len(value) else ():
            if isinstance(item, dict | list):
                yield from _numbers_by_path(item, key_path)
