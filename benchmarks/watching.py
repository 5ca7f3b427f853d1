"""Time a backfill, and watch memory and the ledger while it runs."""

import time
from dataclasses import dataclass, field

import redis

from attentionrank_indexer.cluster.client import Engine
from attentionrank_indexer.cluster.connection import Connection
from attentionrank_indexer.operations.status import WatchProgress
from attentionrank_indexer.watches.store import State
from attentionrank_indexer.watches.watch import find_watch
from attentionrank_worker.demo.process import Process
from benchmarks.common import Stack
from harness.commands import children_of
from harness.owner import eventually

_LOOK_SECONDS = 1.0
"""Always the same, so that a share of the samples is that share of the run."""


@dataclass
class Run:
    seconds: float = 0
    pool_mb: list[float] = field(default_factory=list)
    dispatcher_mb: list[float] = field(default_factory=list)
    redis_mb: list[float] = field(default_factory=list)
    ledger_bytes: list[int] = field(default_factory=list)


def watch_and_count(stack: Stack, index: str, *flags: str) -> None:
    """The df snapshot costs the same at any size, so it is taken before the clock starts."""
    stack.cli("watch", index, "--fields", "text", *flags)
    state = State(Engine(Connection(stack.search.url)))
    eventually(lambda: find_watch(state, index).has_snapshot, patience=600)


def timed_backfill(stack: Stack, worker: Process, index: str) -> Run:
    state, broker = (
        State(Engine(Connection(stack.search.url))),
        redis.Redis.from_url(stack.broker.url),
    )
    run, started = Run(), time.monotonic()
    stack.cli("backfill", index)
    while (watch_progress := WatchProgress(state, find_watch(state, index))).owes("backfill"):
        dispatchers, pool = children_of(worker)
        run.pool_mb.append(max(process.memory_info().rss for process in pool) / 1e6)
        run.dispatcher_mb.append(dispatchers[0].memory_info().rss / 1e6)
        run.redis_mb.append(broker.info("memory")["used_memory"] / 1e6)
        run.ledger_bytes.append(
            max(len(ledger.model_dump_json()) for ledger in watch_progress.ledgers)
        )
        time.sleep(_LOOK_SECONDS)
    run.seconds = time.monotonic() - started
    stack.owner.call("POST", f"/{index}/_refresh")
    assert stack.cli.status(index)["coverage"] == 1
    return run
