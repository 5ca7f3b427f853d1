"""Resolve a name to its concrete indices, with their filters and their blocks."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from fnmatch import fnmatchcase

from attentionrank_indexer.cluster.client import Engine, Json, any_of, path
from attentionrank_indexer.cluster.sizes import name_groups
from attentionrank_indexer.errors import Blocked, Missing

Metadata = dict[str, Json]
"""Each index's entry in the cluster state, by the index's name."""

_SECONDS = {"nanos": 1e-9, "micros": 1e-6, "ms": 1e-3, "s": 1, "m": 60, "h": 3600, "d": 86400}
_LENIENT = {"ignore_unavailable": "true", "expand_wildcards": "open,closed"}
_METADATA_KEYS = ("state", "settings", "primary_terms", "aliases", "aliases_version")


@dataclass(frozen=True)
class Index:
    name: str
    settings: dict[str, str]
    is_open: bool
    filter: Json | None
    """The filter of the alias through which we reach the index."""
    terms: dict[int, int]
    """The primary term of each shard that the name reaches."""

    @property
    def uuid(self) -> str:
        return self.settings["index.uuid"]

    @property
    def is_resized(self) -> bool:
        """Whether the index was made from another by a shrink, a split or a clone.

        Elasticsearch 8 forgets the source once the shards have started. What stays is that a resize
        writes out the partition size, even where it is the default of 1.
        """
        has_written_default = self.settings.get("index.routing_partition_size") == "1"
        return has_written_default or "index.resize.source.uuid" in self.settings

    @property
    def refresh_interval(self) -> float | None:
        """The seconds between refreshes, or None if the owner has turned refresh off."""
        match = re.fullmatch(r"([\d.]+)\s*([a-z]*)", self.setting("refresh_interval") or "1s")
        return float(match[1]) * _SECONDS.get(match[2], 1) if match else None

    def setting(self, name: str) -> str:
        """The value of `index.NAME` in lower case, or "" if it is not set."""
        return str(self.settings.get(f"index.{name}", "")).lower()

    def block(self, *kinds: str) -> str | None:
        """The setting of the first of these blocks that the index has."""
        names = (f"index.blocks.{kind}" for kind in kinds)
        return next((name for name in names if self.settings.get(name) == "true"), None)

    @property
    def takes_mappings(self) -> bool:
        return not self.block("read_only", "read_only_allow_delete", "metadata")

    @property
    def write_obstacle(self) -> str | None:
        block = self.block("write", "read_only", "read_only_allow_delete")
        return block and f"The index has a write block ({block}). Lift it, or free disk space."

    @property
    def read_obstacle(self) -> str | None:
        if not self.is_open:
            return "The index is closed. Open it."
        block = self.block("read", "metadata")
        return block and f"The index has a block that stops our reads ({block}). Lift it."

    @property
    def refresh_obstacle(self) -> str | None:
        if self.refresh_interval is None:
            return "Refresh is turned off. Set index.refresh_interval once your bulk load is done."
        return None


def read_metadata(engine: Engine, names: Iterable[str]) -> Metadata:
    """Read the metadata of the names' indices, closed ones too. No block stops this request."""
    wanted = ",".join(f"metadata.indices.*.{key}" for key in _METADATA_KEYS)
    metadata: Metadata = {}
    for group in name_groups(names):
        url = path("_cluster", "state", "metadata", ",".join(group))
        reply = engine.request("GET", url, filter_path=wanted, **_LENIENT)
        metadata |= reply.get("metadata", {}).get("indices", {})
    return metadata


def index_settings(engine: Engine, index: str) -> dict[str, str]:
    """The flat settings of one concrete index. They are empty if it is gone."""
    return dict(_flat(read_metadata(engine, [index]).get(index, {}).get("settings", {})))


def resolve(engine: Engine, name: str, metadata: Metadata) -> list[Index]:
    """The indices of a name. `metadata` must cover the name; a plain index needs no request."""
    if name in metadata:
        return [_index(name, metadata[name])]
    try:
        routes = _routes(engine, name)
    except Missing:
        return []
    except Blocked:
        members = sorted(read_metadata(engine, [name]).items())
        return [_resolve_member(engine, name, index, facts) for index, facts in members]
    if engine.has_credentials and not routes.get("indices"):
        _check_not_forbidden(engine, name)
    reached = _reached(routes)
    return [
        _index(index, metadata[index], route.get("filter"), reached.get(index, set()))
        for index, route in sorted(routes.get("indices", {}).items())
        if index in metadata
    ]


def _check_not_forbidden(engine: Engine, name: str) -> None:
    """Raise if the name is forbidden: Elasticsearch passes over such an index as if missing."""
    for index in list(read_metadata(engine, name.split(",")))[:1]:
        with suppress(Missing, Blocked):
            url = path(index if "*" in name else name, "_search_shards")
            engine.request("GET", url, ignore_unavailable="false")


def _resolve_member(engine: Engine, name: str, index: str, facts: Json) -> Index:
    """Work out one member's filter and shards, as any member's metadata block hides all routes."""
    whole, parts = _index(index, facts), name.split(",")
    is_named = any(fnmatchcase(index, p) or fnmatchcase(index, f".ds-{p}-*") for p in parts)
    if is_named or whole.block("metadata"):
        return whole
    stored = engine.request("GET", path(index, "_alias")).get(index, {}).get("aliases", {})
    aliases = [stored[alias] for alias in stored if any(fnmatchcase(alias, p) for p in parts)]
    if not aliases:
        raise Blocked(f"An index of {name} has a block (index.blocks.metadata). Lift it.")
    filters = [alias.get("filter") for alias in aliases]
    routings = [alias.get("search_routing") for alias in aliases]
    shards = None
    if all(routings):
        shards = _reached(_routes(engine, index, routing=",".join(routings))).get(index, set())
    if not all(filters):
        return _index(index, facts, None, shards)
    return _index(index, facts, filters[0] if len(filters) == 1 else any_of(*filters), shards)


def _routes(engine: Engine, name: str, **params: str) -> Json:
    wanted = "indices,shards.index,shards.shard"
    url = path(name, "_search_shards")
    return engine.request("GET", url, filter_path=wanted, **_LENIENT, **params)


def _reached(routes: Json) -> dict[str, set[int]]:
    reached: dict[str, set[int]] = {}
    for copies in routes.get("shards", []):
        for copy in copies:
            reached.setdefault(copy["index"], set()).add(copy["shard"])
    return reached


def _index(
    name: str, facts: Json, alias_filter: Json | None = None, shards: set[int] | None = None
) -> Index:
    terms = {int(number): term for number, term in facts["primary_terms"].items()}
    reached = {number: term for number, term in terms.items() if not shards or number in shards}
    return Index(
        name, dict(_flat(facts["settings"])), facts["state"] == "open", alias_filter, reached
    )


def _flat(settings: Json, prefix: str = "") -> Iterator[tuple[str, str]]:
    for name, value in settings.items():
        if isinstance(value, dict):
            yield from _flat(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value
