"""The only writes that we make to an owner's documents: guarded partial updates, in bulk."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from attentionrank_indexer.cluster.client import Engine, Json, judge
from attentionrank_indexer.cluster.indices import read_metadata
from attentionrank_indexer.cluster.shards import Shard, started_shards
from attentionrank_indexer.cluster.sizes import in_groups, json_bytes
from attentionrank_indexer.documents.stamp import stamp_field
from attentionrank_indexer.errors import (
    Blocked,
    Forbidden,
    IndexerError,
    Missing,
    Refused,
    Unavailable,
)

BY_QUERY_JOB = (
    "An update-by-query or delete-by-query job runs on the index. Tagging goes on after it."
)
_DOCUMENT_ERRORS = (
    "mapper_parsing_exception",
    "document_parsing_exception",
    "strict_dynamic_mapping_exception",
)


@dataclass(frozen=True)
class Update:
    hit: Json
    """As it was read, without its source."""
    body: Json
    source_bytes: int = 0


@dataclass
class Written:
    seq_nos: list[int] = field(default_factory=list)
    rejected: dict[int, str] = field(default_factory=dict)
    """By the hit's sequence number: the engine will never take this document's update."""
    obstacle: IndexerError | None = None
    """Some updates failed for a cause that is no document's fault."""


def write(engine: Engine, shard: Shard, target: str, updates: list[Update]) -> Written:
    """Update documents that were read from this shard, unless they have changed since."""
    written = Written()

    def cost(update: Update) -> int:
        """The engine holds the whole of each document of a bulk in memory."""
        return json_bytes(update.body) + max(update.source_bytes, shard.document_bytes)

    unexplained: dict[int, str] = {}
    for bulk in in_groups(updates, cost):
        _check_shard_unchanged(engine, shard)
        lines = (line for u in bulk for line in ({"update": guarded_address(u.hit)}, u.body))
        for update, item in zip(bulk, engine.bulk(shard.index, lines), strict=True):
            if "error" not in item:
                if item["result"] != "noop":
                    written.seq_nos.append(item["_seq_no"])
            elif not _lost_race(item):
                error = judge(item["status"], item["error"], "a tag write")
                if item["status"] != 400 or isinstance(error, Unavailable | Forbidden):
                    written.obstacle = error
                else:
                    is_own = _is_documents_fault(item["error"], target)
                    results = written.rejected if is_own else unexplained
                    results[update.hit["_seq_no"]] = item["error"]["type"]
        if written.obstacle:
            return written
    # Where other documents took their update, the fault cannot be the whole index's.
    if written.seq_nos:
        written.rejected |= unexplained
    elif unexplained:
        written.obstacle = Refused(
            f"The index rejects every update ({next(iter(unexplained.values()))}). "
            "See the cluster's log for the cause."
        )
    return written


def _is_documents_fault(error: Json, target: str) -> bool:
    """The mapping rejects one of the owner's own values."""
    reason = str(error.get("reason"))
    names_ours = any(f"[{name}]" in reason for name in (target, stamp_field(target)))
    return (error["type"] in _DOCUMENT_ERRORS and not names_ours) or "immense term" in reason


def guarded_address(hit: Json) -> Json:
    """With no upsert, so that a deleted document stays so."""
    guard = {"if_seq_no": hit["_seq_no"], "if_primary_term": hit["_primary_term"]}
    return address(hit) | guard


def address(hit: Json) -> Json:
    """Within the hit's own index."""
    return {"_id": hit["_id"]} | ({"routing": hit["_routing"]} if "_routing" in hit else {})


def _lost_race(item: Json) -> bool:
    """The newer write is further up the line of sequence numbers, and gets its own turn."""
    return bool(item["status"] == 409 or item["error"]["type"] == "document_missing_exception")


def _check_shard_unchanged(engine: Engine, shard: Shard) -> None:
    if shard.index in indices_under_by_query_jobs(engine):
        raise Unavailable(BY_QUERY_JOB)
    # A write would create a deleted index again, and in a new one our guard could fit a stranger.
    try:
        histories = {(s.uuid, s.number, s.history) for s in started_shards(engine, [shard.index])}
    except Missing:
        histories = set()
    if (shard.uuid, shard.number, shard.history) not in histories:
        raise Unavailable(
            "The shard is down, or its index was deleted or restored. Work follows what is there."
        )


def indices_under_by_query_jobs(engine: Engine) -> set[str]:
    """Such a job aborts, or skips a document, when one of our writes gets between."""
    return {index for names in set(_by_query_targets(engine)) for index in _concrete(engine, names)}


def _by_query_targets(engine: Engine) -> Iterator[str]:
    wanted = "nodes.*.tasks.*.description"
    reply = engine.request(
        "GET", "/_tasks", actions="*byquery", detailed="true", filter_path=wanted
    )
    for node in reply.get("nodes", {}).values():
        for task in node["tasks"].values():
            match = re.match(r"[\w-]+ \[([^\]]*)\]", task["description"])
            yield (match[1].replace(" ", "") if match else "") or "*"


def _concrete(engine: Engine, names: str) -> list[str]:
    """By the cluster state, since our role need not cover the alias that the job names."""
    try:
        return list(read_metadata(engine, names.split(",")))
    except (Forbidden, Missing, Blocked):
        return names.split(",")
