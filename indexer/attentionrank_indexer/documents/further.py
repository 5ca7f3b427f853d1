"""The further fields, beside the keyphrases: topics, their paths, and one for each kind of name."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, get_args

from attentionrank_indexer.cluster.client import Json
from attentionrank_indexer.documents.content import strings_at

Further = Literal["topics", "person", "place", "organization", "paths"]
FURTHER: tuple[Further, ...] = get_args(Further)
NAME_FIELDS: tuple[Further, ...] = ("person", "place", "organization")
PATH_SEPARATOR = " > "
LEVELS = tuple(f"lvl{depth}" for depth in range(20))
"""The keys of the paths' object. No list of topics is deeper."""
_KEYWORD = {"type": "keyword"}


def top_key(target: str, field: Further) -> str:
    """The key of `_source` that holds it. The kinds of name share one."""
    return f"{target}_names" if field in NAME_FIELDS else f"{target}_{field}"


def field_path(target: str, field: Further) -> str:
    return f"{top_key(target, field)}.{field}" if field in NAME_FIELDS else top_key(target, field)


def keyword_paths(target: str, field: Further) -> list[str]:
    """The keyword fields that it is made of."""
    path = field_path(target, field)
    return [f"{path}.{level}" for level in LEVELS] if field == "paths" else [path]


def value_in(source: Json, target: str, field: Further) -> object:
    """Where the names' key holds something other than an object, that is the value of each kind."""
    value = source.get(top_key(target, field))
    if field == "paths" and isinstance(value, dict) and all(v == [] for v in value.values()):
        return []
    if field not in NAME_FIELDS:
        return value
    inner = value.get(field) if isinstance(value, dict) else value
    return source.get(field_path(target, field), inner)


def strings_in(source: Json, target: str, field: Further) -> list[str]:
    return [text for path in keyword_paths(target, field) for text in strings_at(source, path)]


def as_source(target: str, values: Mapping[Further, Sequence[str]], stored: Json) -> Json:
    """`stored` is the document's source. An update keeps each level that it does not name."""
    source: Json = {}
    for field, texts in values.items():
        key = top_key(target, field)
        if field in NAME_FIELDS:
            source.setdefault(key, {})[field] = list(texts)
        elif field == "paths":
            in_use = stored[key] if isinstance(stored.get(key), dict) else {}
            source[key] = {level: [] for level in LEVELS if level == LEVELS[0] or level in in_use}
            for path in texts:
                source[key].setdefault(LEVELS[path.count(PATH_SEPARATOR)], []).append(path)
        else:
            source[key] = list(texts)
    return source


def further_mappings(target: str, fields: Iterable[Further]) -> Json:
    mappings: Json = {}
    for field in fields:
        key = top_key(target, field)
        if field in NAME_FIELDS:
            mappings.setdefault(key, {"properties": {}})["properties"][field] = _KEYWORD
        else:
            levels = {"properties": dict.fromkeys(LEVELS, _KEYWORD)}
            mappings[key] = levels if field == "paths" else _KEYWORD
    return mappings
