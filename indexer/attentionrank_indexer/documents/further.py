"""The further fields, beside the keyphrases: one for topics, and one for each kind of name."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, get_args

from attentionrank_indexer.cluster.client import Json

Further = Literal["topics", "person", "place", "organization"]
FURTHER: tuple[Further, ...] = get_args(Further)


def top_key(target: str, field: Further) -> str:
    """The key of `_source` that holds it. The kinds of name share one."""
    return f"{target}_topics" if field == "topics" else f"{target}_names"


def field_path(target: str, field: Further) -> str:
    return top_key(target, field) if field == "topics" else f"{top_key(target, field)}.{field}"


def value_in(source: Json, target: str, field: Further) -> object:
    """Where the names' key holds something other than an object, that is the value of each kind."""
    value = source.get(top_key(target, field))
    if field == "topics":
        return value
    inner = value.get(field) if isinstance(value, dict) else value
    return source.get(field_path(target, field), inner)


def as_source(target: str, values: Mapping[Further, Sequence[str]]) -> Json:
    source: Json = {}
    for field, own in values.items():
        if field == "topics":
            source[top_key(target, field)] = list(own)
        else:
            source.setdefault(top_key(target, field), {})[field] = list(own)
    return source


def further_mappings(target: str, fields: Iterable[Further]) -> Json:
    mappings: Json = {}
    for field in fields:
        if field == "topics":
            mappings[top_key(target, field)] = {"type": "keyword"}
        else:
            names = mappings.setdefault(top_key(target, field), {"properties": {}})
            names["properties"][field] = {"type": "keyword"}
    return mappings
