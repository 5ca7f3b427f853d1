"""What a name stands for right now: concrete indices, their filters and their shards."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from attentionrank_indexer.cluster.client import Engine, Json, path
from attentionrank_indexer.errors import Missing

_SECONDS = {"nanos": 1e-9, "micros": 1e-6, "ms": 1e-3, "s": 1, "m": 60, "h": 3600, "d": 86400}
_WRITE_BLOCKS = ("write", "read_only", "read_only_allow_delete")


@dataclass(frozen=True)
class Index:
    name: str
    settings: dict[str, str]
    is_open: bool
    filter: Json | None
    """Of the alias through which we reach it."""
    terms: dict[int, int]
    """The primary term of each shard that the name reaches."""

    @property
    def uuid(self) -> str:
        return self.settings["index.uuid"]

    @property
    def refresh_interval(self) -> float | None:
        """In seconds; None where the owner has turned refresh off."""
        match = re.fullmatch(
            r"([\d.]+)\s*([a-z]*)", self.settings.get("index.refresh_interval", "1s").lower()
        )
        return float(match[1]) * _SECONDS.get(match[2], 1) if match else None

    @property
    def obstacle(self) -> str | None:
        if not self.is_open:
            return "The index is closed. Open it."
        for block in _WRITE_BLOCKS:
            if self.settings.get(f"index.blocks.{block}") == "true":
                return f"The index has a write block (index.blocks.{block}). Lift it, or free disk space."
        if self.refresh_interval is None:
            return "Refresh is turned off. Set index.refresh_interval once your bulk load is done."
        return None


@dataclass(frozen=True)
class Shard:
    """One history of one shard. A restore starts another under the same index UUID."""

    index: str
    uuid: str
    number: int
    history: str
    checkpoint: int
    """Every write up to this sequence number is on every copy."""

    def ledger_key(self, watch_id: str) -> str:
        return f"{watch_id}:{self.uuid}:{self.number}:{self.history}"


def resolve(engine: Engine, name: str) -> list[Index]:
    """Closed indices are included."""
    lenient = {"ignore_unavailable": "true", "expand_wildcards": "open,closed"}
    wanted = ",".join(f"metadata.indices.*.{key}" for key in ("state", "settings", "primary_terms"))
    try:
        routes = engine.request(
            "GET",
            path(name, "_search_shards"),
            filter_path="indices,shards.index,shards.shard",
            **lenient,
        )
    except Missing:
        return []
    if not routes.get("indices"):
        return []
    reached = {
        (copy["index"], copy["shard"]) for copies in routes.get("shards", []) for copy in copies
    }
    cluster = engine.request(
        "GET", path("_cluster", "state", "metadata", name), filter_path=wanted, **lenient
    )
    return [
        Index(
            index,
            dict(_flat(facts["settings"])),
            facts["state"] == "open",
            routes["indices"][index].get("filter"),
            {
                int(n): term
                for n, term in facts["primary_terms"].items()
                if (index, int(n)) in reached
            },
        )
        for index, facts in sorted(cluster.get("metadata", {}).get("indices", {}).items())
        if index in routes["indices"]
    ]


def started_shards(engine: Engine, indices: list[str]) -> Iterator[Shard]:
    """Those whose primary is running."""
    wanted = ("routing", "seq_no.global_checkpoint", "commit.user_data.history_uuid")
    filter_path = ",".join(["indices.*.uuid", *(f"indices.*.shards.*.{key}" for key in wanted)])
    # Twelve names of the greatest length still fit a request line.
    for start in range(0, len(indices), 12):
        names = ",".join(indices[start : start + 12])
        reply = engine.request(
            "GET", path(names, "_stats", "docs"), level="shards", filter_path=filter_path
        )
        for index, stats in reply.get("indices", {}).items():
            for number, copies in stats.get("shards", {}).items():
                for copy in filter(_is_serving_primary, copies):
                    history = copy["commit"]["user_data"]["history_uuid"]
                    yield Shard(
                        index,
                        stats["uuid"],
                        int(number),
                        history,
                        copy["seq_no"]["global_checkpoint"],
                    )


def shards_of(engine: Engine, indices: list[Index]) -> list[tuple[Index, Shard]]:
    by_name = {index.name: index for index in indices if index.is_open}
    return [
        (index, shard)
        for shard in started_shards(engine, list(by_name))
        if (index := by_name.get(shard.index))
        and index.uuid == shard.uuid
        and shard.number in index.terms
    ]


def _flat(settings: Json, prefix: str = "") -> Iterator[tuple[str, str]]:
    for name, value in settings.items():
        yield from (
            _flat(value, f"{prefix}{name}.")
            if isinstance(value, dict)
            else [(prefix + name, value)]
        )


def _is_serving_primary(copy: Json) -> bool:
    routing = copy["routing"]
    return (
        routing["primary"]
        and routing["state"] in ("STARTED", "RELOCATING")
        and {"commit", "seq_no"} <= copy.keys()
    )
