"""Wait for the workers, and say what holds them up."""

import time
from collections.abc import Callable, Iterator

from attentionrank_indexer.errors import Unavailable
from attentionrank_indexer.operations.status import WatchProgress
from attentionrank_indexer.watches.store import State
from attentionrank_indexer.watches.watch import Retag, find_watch
from attentionrank_worker.errors import BrokerError, WorkerError
from attentionrank_worker.monitoring.status import blocking
from attentionrank_worker.queue.coordination import Coordination

_POLL_SECONDS = 0.4


def documents_left(
    state: State, coordination: Coordination, index: str, on_blocker: Callable[[str], None]
) -> Iterator[int]:
    """Yields the count from time to time, until none is left."""
    told: set[str] = set()
    goal: dict[str, int] | None = None
    first = find_watch(state, index)
    while True:
        started = time.monotonic()
        try:
            watch_progress = WatchProgress(state, find_watch(state, index))
            if any(
                n > first.last_retag and retag == Retag()
                for n, retag in watch_progress.watch.retags.items()
            ):
                raise WorkerError(f"The backfill of {index} was cancelled.")
            if watch_progress.is_whole and not (
                watch_progress.owes("backfill") or watch_progress.owes("retag")
            ):
                goal = goal or watch_progress.checkpoints
                if not watch_progress.owes("live", up_to=goal):
                    yield 0
                    return
            yield sum(watch_progress.waiting().values())
            causes = set(blocking(watch_progress, coordination))
        except (Unavailable, BrokerError) as error:
            causes = {str(error)}
        for cause in sorted(causes - told):
            on_blocker(cause)
        told = causes
        time.sleep(max(_POLL_SECONDS, 10 * min(1.0, time.monotonic() - started)))
