"""Wait for the workers, and say what holds them up."""

import time
from collections.abc import Iterator

from attentionrank_indexer.control import refresh
from attentionrank_indexer.errors import Unavailable
from attentionrank_indexer.state import State
from attentionrank_indexer.status import Standing, coverage
from attentionrank_indexer.watch import Retag, find_watch
from attentionrank_worker.board import Board
from attentionrank_worker.cli.output import complain, progress_bar, say
from attentionrank_worker.errors import BrokerError, WorkerError
from attentionrank_worker.status import blocking

_POLL_SECONDS = 0.4


def wait_until_tagged(state: State, board: Board, index: str) -> None:
    """Until the backfill and any retag are done, and every write that had been made by then."""
    with progress_bar() as progress:
        bar, most = progress.add_task(f"Tagging {index}", total=None), 0
        for left in _documents_left(state, board, index):
            most = max(most, left)
            progress.update(bar, total=most, completed=most - left)
    refresh(state, index)
    covered = coverage(state, find_watch(state, index))
    counts = ", ".join(f"{count:,} {status}" for status, count in covered.statuses.items() if count)
    say(
        f"{index}: {covered.stamped:,} of {covered.documents:,} documents are stamped ({counts or 'none'})."
    )


def _documents_left(state: State, board: Board, index: str) -> Iterator[int]:
    told: set[str] = set()
    goal: dict[str, int] | None = None
    first = find_watch(state, index)
    while True:
        started = time.monotonic()
        try:
            standing = Standing(state, find_watch(state, index))
            if any(
                n > first.last_retag and retag == Retag()
                for n, retag in standing.watch.retags.items()
            ):
                raise WorkerError(f"The backfill of {index} was cancelled.")
            if standing.is_whole and not (standing.owes("backfill") or standing.owes("retag")):
                goal = goal or standing.checkpoints
                if not standing.owes("live", up_to=goal):
                    yield 0
                    return
            yield sum(standing.waiting().values())
            causes = set(blocking(standing, board))
        except (Unavailable, BrokerError) as error:
            causes = {str(error)}
        for cause in sorted(causes - told):
            complain(cause)
        told = causes
        time.sleep(max(_POLL_SECONDS, 10 * min(1.0, time.monotonic() - started)))


def drain(board: Board, index: str) -> None:
    """Wait for the tasks that may have looked at the watch before it was paused."""
    started = {message.task.id for message in board.running() if message.task.watch == index}
    while started & {message.task.id for message in board.running()}:
        time.sleep(0.1)
