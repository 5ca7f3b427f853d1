"""The declaration of each facet field: its place, its mapping, and where its values come from.

Nothing else lists the fields. The rest of the indexer goes through these declarations.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from attentionrank_indexer.cluster.client import Json
from attentionrank_indexer.documents.content import strings_at

Origin = Literal["text", "topics"]
"""The source of a field's values: the encoder's reading of the text, or a list of topics."""
PATH_SEPARATOR = " > "
MOST_LEVELS = 20
"""The greatest depth of a list of topics."""
LISTED = "facets."
"""The prefix of the name, and of the group, of each facet in the owner's facet list."""
_LISTED_SUFFIX = "_facets"
_MAX_VALUE_CHARACTERS = 256
_KEYWORD = {"type": "keyword"}


@dataclass(frozen=True)
class FacetField:
    """A keyword field. In each method, `target` is the name of the watch's keyphrase field."""

    name: str
    """The field's name in watches and stamps."""
    suffix: str
    """The text that follows the target's name in the field's key of `_source`."""
    origin: Origin
    """The source of the values, which also says which of the watch's fingerprints covers them."""
    group: str | None = None
    """The field's name in a search. None if it is not searched."""
    inner: str | None = None
    """The field's key within an object that it shares with other fields."""

    def key(self, target: str) -> str:
        return target + self.suffix

    def path(self, target: str) -> str:
        return f"{self.key(target)}.{self.inner}" if self.inner else self.key(target)

    def keyword_paths(self, target: str, levels: int = MOST_LEVELS) -> list[str]:
        """The keyword fields that it is made of, for a list of topics of that many levels."""
        return [self.path(target)]

    def mapping(self, levels: int) -> Json:
        """The mapping of its key."""
        return {"properties": {self.inner: _KEYWORD}} if self.inner else _KEYWORD

    def value_in(self, source: Json, target: str) -> object:
        """The stored value. A shared key that holds no object counts as each inner field's value."""
        value = source.get(self.key(target))
        if not self.inner:
            return value
        inner = value.get(self.inner) if isinstance(value, dict) else value
        return source.get(self.path(target), inner)

    def strings_in(self, source: Json, target: str) -> list[str]:
        return list(strings_at(source, self.path(target)))

    def put(self, update: Json, target: str, values: Sequence[str], stored: Json) -> None:
        """Add its values to an update of the document whose source is `stored`."""
        holder = update.setdefault(self.key(target), {}) if self.inner else update
        short = [value for value in values if len(value) <= _MAX_VALUE_CHARACTERS]
        holder[self.inner or self.key(target)] = short


class _PathsField(FacetField):
    """An object with a keyword field for each level of the tree."""

    def keyword_paths(self, target: str, levels: int = MOST_LEVELS) -> list[str]:
        return [f"{self.key(target)}.{level}" for level in _levels(levels)]

    def mapping(self, levels: int) -> Json:
        """Map only the levels in use, since each field costs the owner's queries a clause.

        A deeper level is stored without being indexed, so it never fails a write.
        """
        return {"dynamic": "false", "properties": dict.fromkeys(_levels(levels), _KEYWORD)}

    def value_in(self, source: Json, target: str) -> object:
        value = source.get(self.key(target))
        is_emptied = isinstance(value, dict) and all(level == [] for level in value.values())
        return [] if is_emptied else value

    def strings_in(self, source: Json, target: str) -> list[str]:
        value = source.get(self.key(target))
        used = [level for level in _levels() if level in value] if isinstance(value, dict) else []
        return [path for level in used for path in strings_at(value, level)]

    def put(self, update: Json, target: str, values: Sequence[str], stored: Json) -> None:
        """Add the paths to an update, and empty old levels, which a partial update would keep."""
        before, levels = stored.get(self.key(target)), _levels()
        in_use = {levels[0], *(before if isinstance(before, dict) else ())}
        paths: dict[str, list[str]] = {level: [] for level in levels if level in in_use}
        for path in values:
            paths.setdefault(levels[path.count(PATH_SEPARATOR)], []).append(path)
        update[self.key(target)] = paths


def _levels(count: int = MOST_LEVELS) -> list[str]:
    return [f"lvl{depth}" for depth in range(count)]


KEYPHRASES = FacetField("keyphrases", "", "text", "tag")
TOPICS = FacetField("topics", "_topics", "topics", "topic")
PATHS = _PathsField("paths", "_paths", "topics")
NAME_FIELDS = tuple(
    FacetField(kind, "_names", "text", group=kind, inner=kind)
    for kind in ("person", "place", "organization")
)
BUILT_IN_FIELDS = (TOPICS, *NAME_FIELDS, PATHS)
"""The fields that a watch may write beside its keyphrases and the facets of its facet list."""
_BY_NAME = {field.name: field for field in (KEYPHRASES, *BUILT_IN_FIELDS)}


def listed_facet(name: str) -> FacetField:
    """The field of the facet that has this NAME in the owner's facet list."""
    return FacetField(LISTED + name, _LISTED_SUFFIX, "topics", group=LISTED + name, inner=name)


def facet_field(name: str) -> FacetField:
    return listed_facet(name.removeprefix(LISTED)) if name.startswith(LISTED) else _BY_NAME[name]


def is_declared(name: str) -> bool:
    return name in _BY_NAME or name.startswith(LISTED)


def optional_keys(target: str) -> dict[str, str]:
    """The keys of `_source` that can hold optional fields, by the prefix of those fields' names."""
    return {f.name: f.key(target) for f in BUILT_IN_FIELDS} | {LISTED: target + _LISTED_SUFFIX}


def possible_fields(source: Json, target: str) -> list[FacetField]:
    """The optional fields that a document may hold, whichever facet list it was tagged under."""
    listed = source.get(target + _LISTED_SUFFIX)
    return [*BUILT_IN_FIELDS, *map(listed_facet, listed if isinstance(listed, dict) else ())]


def facet_mappings(target: str, fields: Iterable[FacetField], levels: int) -> Json:
    """The mappings of these fields, by key. Fields that share a key share its object."""
    mappings: Json = {}
    for field in fields:
        mapping, key = field.mapping(levels), field.key(target)
        if key in mappings:
            mapping = mapping | {"properties": mappings[key]["properties"] | mapping["properties"]}
        mappings[key] = mapping
    return mappings
