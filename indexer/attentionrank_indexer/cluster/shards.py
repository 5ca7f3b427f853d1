"""The primary shards that are running, and how far each has got."""

from collections.abc import Iterator
from dataclasses import dataclass

from attentionrank_indexer.cluster.client import Engine, Json, path

_KEYS = (
    "routing",
    "seq_no.global_checkpoint",
    "commit.user_data.history_uuid",
    "docs",
    "store.size_in_bytes",
)


@dataclass(frozen=True)
class Shard:
    """A shard in one of its histories. A restore starts another under the same index UUID."""

    index: str
    uuid: str
    number: int
    history: str
    checkpoint: int
    """The global checkpoint: every write up to this sequence number is on every copy."""
    document_bytes: int = 0
    """The average size of a document on disk, including the fields that we do not read."""

    def ledger_key(self, watch_id: str) -> str:
        return f"{watch_id}:{self.uuid}:{self.number}:{self.history}"


def started_shards(engine: Engine, indices: list[str]) -> Iterator[Shard]:
    """The shards whose primary is running. The index names must fit a single request line."""
    wanted = ",".join(["indices.*.uuid", *(f"indices.*.shards.*.{key}" for key in _KEYS)])
    url = path(",".join(indices), "_stats", "docs,store")
    reply = engine.request("GET", url, level="shards", filter_path=wanted)
    for index, stats in reply.get("indices", {}).items():
        for number, copies in stats.get("shards", {}).items():
            for copy in filter(_is_serving_primary, copies):
                yield Shard(
                    index,
                    stats["uuid"],
                    int(number),
                    history=copy["commit"]["user_data"]["history_uuid"],
                    checkpoint=copy["seq_no"]["global_checkpoint"],
                    document_bytes=_document_bytes(copy),
                )


def _document_bytes(copy: Json) -> int:
    counts = copy.get("docs", {})
    documents = counts.get("count", 0) + counts.get("deleted", 0)
    return int(copy.get("store", {}).get("size_in_bytes", 0) // documents) if documents else 0


def _is_serving_primary(copy: Json) -> bool:
    is_running = copy["routing"]["state"] in ("STARTED", "RELOCATING")
    return copy["routing"]["primary"] and is_running and {"commit", "seq_no"} <= copy.keys()
