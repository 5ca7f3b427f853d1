"""The state of a watch, read from the index and the ledgers themselves."""

import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import get_args

from pydantic import BaseModel

from attentionrank_indexer.cluster.client import Json, all_of
from attentionrank_indexer.cluster.indices import shards_of
from attentionrank_indexer.documents.reads import read_newest
from attentionrank_indexer.documents.stamp import (
    Status,
    has_label,
    label,
    labels_field,
    stamp_field,
)
from attentionrank_indexer.progress.ledger import WORK, Ledger, Work
from attentionrank_indexer.progress.seq_ranges import SeqRanges, width
from attentionrank_indexer.watches.store import State
from attentionrank_indexer.watches.watch import Watch

_MAX_RANGES = 200


class Coverage(BaseModel):
    documents: int
    stamped: int
    outdated: int
    """Stamped under other settings or another model."""
    statuses: dict[str, int]
    reasons: dict[str, dict[str, int]]
    languages: dict[str, int]


@dataclass(frozen=True)
class Failure:
    index: str
    id: str
    reason: str


class WatchProgress:
    """Each shard's ledger as of now, whether or not a dispatcher has looked yet."""

    def __init__(self, state: State, watch: Watch) -> None:
        self._engine, self.watch = state.engine, watch
        indices = state.resolve(watch.name)
        shards = shards_of(state.engine, indices)
        stored = state.get_many(Ledger, [shard.ledger_key(watch.watch_id) for _, shard in shards])
        self.ledgers: list[Ledger] = []
        self.checkpoints: dict[str, int] = {}
        for index, shard in shards:
            ledger = stored.get(shard.ledger_key(watch.watch_id)) or Ledger.open(
                watch, index, shard
            )
            ledger.catch_up(watch, index, shard)
            self.ledgers.append(ledger)
            self.checkpoints[ledger.key] = shard.checkpoint
        running = Counter(index.name for index, _ in shards)
        self.obstacles = {
            index.name: index.obstacle
            or "A primary shard is not running. Check the cluster's health."
            for index in indices
            if index.obstacle or running[index.name] < len(index.terms)
        }
        self.is_whole = all(
            running[index.name] == len(index.terms) for index in indices if index.is_open
        )
        if not indices:
            self.obstacles[watch.name] = "No index has this name now. Tagging goes on when one has."

    def owes(self, work: Work, up_to: dict[str, int] | None = None) -> bool:
        limits = up_to or self.checkpoints
        return any(
            ledger.owed(work, self.watch, limits.get(ledger.key, -1)) for ledger in self.ledgers
        )

    def waiting(self) -> dict[Work, int]:
        """Documents that are owed a look. Live writes may not be searchable yet, so those are writes."""
        return {work: sum(self._waiting(ledger, work) for ledger in self.ledgers) for work in WORK}

    def _waiting(self, ledger: Ledger, work: Work) -> int:
        owed = ledger.owed(work, self.watch, self.checkpoints[ledger.key])
        if work == "live" or not owed:
            return width(owed)
        return self._engine.count(
            ledger.index, ledger.query(work, self.watch, _fewer(owed)), ledger.shard
        )

    @property
    def rate(self) -> float:
        """Documents written a second, over the last half minute."""
        counts = [item for ledger in self.ledgers for item in ledger.written_lately().items()]
        since = min((second for second, _ in counts), default=0) - 1
        return sum(count for _, count in counts) / max(time.time() - since, 1)

    def set_aside(self) -> Iterator[Failure]:
        """Documents that could not even be stamped, and have not changed since."""
        for ledger in self.ledgers:
            if ledger.set_aside:
                query = {"terms": {"_seq_no": list(ledger.set_aside)}}
                for hit in read_newest(self._engine, ledger.index, ledger.shard, query, False):
                    yield Failure(hit["_index"], hit["_id"], ledger.set_aside[hit["_seq_no"]])


def _fewer(ranges: SeqRanges) -> SeqRanges:
    """A query has a limit of clauses; joining the last ranges overcounts a little."""
    if len(ranges) <= _MAX_RANGES:
        return ranges
    return [*ranges[:_MAX_RANGES], (ranges[_MAX_RANGES][0], ranges[-1][1])]


def coverage(state: State, watch: Watch) -> Coverage:
    terms = {
        "field": labels_field(watch.target),
        "size": 1000,
        "exclude": label("(snapshot|watch)", ".*"),
    }
    body = {
        "query": all_of(watch.query),
        "size": 0,
        "track_total_hits": True,
        "aggs": {"labels": {"terms": terms}},
    }
    # An index in which our fields are mapped wrongly is refused, and must not hide the others.
    reply = state.engine.search(watch.name, body, partial=True)
    buckets = reply.get("aggregations", {}).get("labels", {}).get("buckets", [])

    def counts(name: str) -> dict[str, int]:
        prefix = label(name, "")
        return {
            b["key"].removeprefix(prefix): b["doc_count"]
            for b in buckets
            if b["key"].startswith(prefix)
        }

    statuses = dict.fromkeys(get_args(Status), 0) | counts("status")
    return Coverage(
        documents=reply["hits"]["total"]["value"],
        stamped=sum(statuses.values()),
        outdated=sum(statuses.values()) - counts("version").get(watch.version, 0),
        statuses=statuses,
        reasons={status: found for status in statuses if (found := counts(f"reason_{status}"))},
        languages=counts("language"),
    )


def failures(state: State, watch: Watch, limit: int) -> list[Failure]:
    field = stamp_field(watch.target)
    query = all_of(watch.query, has_label(watch.target, "status", "failed"))
    body: Json = {"query": query, "size": limit, "_source": [field]}
    hits = state.engine.search(watch.name, body)["hits"]["hits"]
    stamped = [Failure(hit["_index"], hit["_id"], hit["_source"][field]["reason"]) for hit in hits]
    return [*stamped, *WatchProgress(state, watch).set_aside()][:limit]
