"""Wait for the workers, and say what holds them up."""

import time
from collections.abc import Callable, Iterator
from typing import NamedTuple

from attentionrank_indexer.errors import Unavailable
from attentionrank_indexer.operations.lifecycle import refresh
from attentionrank_indexer.operations.status import WatchProgress
from attentionrank_indexer.watches.store import State
from attentionrank_indexer.watches.watch import find_watch
from attentionrank_worker.errors import BrokerError, WorkerError
from attentionrank_worker.monitoring.blockers import Blockers, Workers, awaited_work
from attentionrank_worker.queue.coordination import Coordination

STUCK_SECONDS = 10
"""How long to wait when only stuck indices are left. A shard that is moving is back by then."""
_POLL_SECONDS = 0.25
_RELABELLED, _TIME = "relabelled", "time"
"""Two keys of the goal, which a wait sets once the backfill is done. Each ledger has a key there too."""


class Left(NamedTuple):
    documents: int
    awaited: str | None = None
    """The work that must be done before the last documents can be tagged, such as a fit."""


def documents_left(
    state: State, coordination: Coordination, index: str, on_blocker: Callable[[str], None]
) -> Iterator[Left]:
    """Yield what is left from time to time, until nothing is.

    Raises `WorkerError` when the healthy members of a pattern are done and others are stuck.
    """
    told: set[str] = set()
    goal: dict[str, int] = {}
    last_move = time.monotonic()
    while True:
        started = time.monotonic()
        try:
            progress = WatchProgress(state, find_watch(state, index))
            if progress.watch.cancelled_at:
                raise WorkerError(f"The backfill of {index} was cancelled.")
            blockers = Blockers(progress, Workers(coordination))
            stuck = blockers.stuck
            is_all_stuck = len(stuck) == len(progress.members) > 0
            if not _is_done(progress, goal, but=set(stuck)) or is_all_stuck:
                last_move = started
            elif not stuck:
                yield Left(0)
                return
            elif started - last_move > STUCK_SECONDS:
                refresh(state, index)
                raise WorkerError(f"{index} is tagged, except for: {' '.join(stuck.values())}")
            documents = min(sum(progress.waiting().values()), progress.documents)
            yield Left(documents, awaited_work(progress))
            causes = {*blockers.causes, *blockers.notes}
        except (Unavailable, BrokerError) as error:
            causes = {str(error)}
        for cause in sorted(causes - told):
            on_blocker(cause)
        told = causes
        time.sleep(max(_POLL_SECONDS, 5 * min(1.0, time.monotonic() - started)))


def _is_done(progress: WatchProgress, goal: dict[str, int], but: set[str]) -> bool:
    """Whether the wait is over.

    Live writes count up to `goal`, which is set here when the backfill is first seen done.
    """
    if progress.owes("backfill", but=but) or progress.owes("retag", but=but):
        return False
    for ledger, checkpoint in progress.checkpoints.items():
        goal.setdefault(ledger, checkpoint)
    if progress.owes("live", up_to=goal, but=but):
        return False
    # A busy index is always about to be renewed, so only one further sample is waited for.
    snapshot = progress.watch.snapshot
    is_recent = snapshot is not None and snapshot.number > goal.setdefault(_TIME, int(time.time()))
    awaits_fit = progress.awaits_snapshot or (progress.awaits_renewal and not is_recent)
    return bool(but) or not (awaits_fit or _awaits_labels(progress, goal))


def _awaits_labels(progress: WatchProgress, goal: dict[str, int]) -> bool:
    """Whether the owner has changed labels since the fit. Changes during our wait do not count."""
    fitted, relabelled = progress.watch.topics, goal.setdefault(_RELABELLED, progress.relabelled)
    return bool(
        progress.watch.label_field and fitted and fitted.model and fitted.relabelled < relabelled
    )
