"""The only writes that we make to an owner's documents: guarded partial updates, in bulk."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from attentionrank_indexer.cluster.client import Engine, Json, judge, path
from attentionrank_indexer.cluster.indices import Shard, started_shards
from attentionrank_indexer.errors import Forbidden, IndexerError, Missing, Unavailable

Update = tuple[Json, Json]
"""A hit as it was read, and the body of its update."""
BY_QUERY_JOB = (
    "An update-by-query or delete-by-query job runs on the index. Tagging goes on after it."
)


@dataclass
class Written:
    seq_nos: list[int] = field(default_factory=list)
    rejected: dict[int, str] = field(default_factory=dict)
    """By the hit's sequence number: the engine will never take this document's update."""
    obstacle: IndexerError | None = None
    """Some updates failed for a cause that is no document's fault."""


def write(engine: Engine, shard: Shard, updates: list[Update]) -> Written:
    """Update documents that were read from this shard, unless they have changed since."""
    written = Written()
    if not updates:
        return written
    _check_shard_unchanged(engine, shard)
    lines = (line for hit, body in updates for line in ({"update": guarded_address(hit)}, body))
    for (hit, _), item in zip(updates, engine.bulk(lines), strict=True):
        if "error" not in item:
            if item["result"] != "noop":
                written.seq_nos.append(item["_seq_no"])
        elif not _lost_race(item):
            error = judge(item["status"], item["error"], "a tag write")
            if item["status"] == 400 and not isinstance(error, Unavailable):
                written.rejected[hit["_seq_no"]] = item["error"]["type"]
            else:
                written.obstacle = error
    return written


def guarded_address(hit: Json) -> Json:
    """The hit's own index, not an alias; and no upsert, so that a deleted document stays so."""
    guard = {"if_seq_no": hit["_seq_no"], "if_primary_term": hit["_primary_term"]}
    return address(hit) | guard


def address(hit: Json) -> Json:
    return {"_index": hit["_index"], "_id": hit["_id"]} | (
        {"routing": hit["_routing"]} if "_routing" in hit else {}
    )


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
    try:
        reply = engine.request(
            "GET",
            "/_tasks",
            actions="*byquery",
            detailed="true",
            filter_path="nodes.*.tasks.*.description",
        )
    except Forbidden:
        raise Forbidden(
            "The credentials cannot list tasks. Grant the cluster privilege `monitor`."
        ) from None
    for node in reply.get("nodes", {}).values():
        for task in node["tasks"].values():
            match = re.match(r"[\w-]+ \[([^\]]*)\]", task["description"])
            yield (match[1].replace(" ", "") if match else "") or "*"


def _concrete(engine: Engine, names: str) -> list[str]:
    try:
        reply = engine.request(
            "GET", path(names, "_search_shards"), filter_path="indices", ignore_unavailable="true"
        )
    except (Forbidden, Missing):
        return names.split(",")
    return list(reply.get("indices", {}))
