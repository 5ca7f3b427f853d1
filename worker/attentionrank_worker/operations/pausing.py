"""Stop our writes to an index."""

import time

from attentionrank_indexer.operations.lifecycle import refresh, set_paused
from attentionrank_indexer.watches.store import State
from attentionrank_worker.queue.coordination import Coordination


def stop_writes(state: State, coordination: Coordination, index: str) -> None:
    """Pause the watch, and return once the last write has been made."""
    watch = set_paused(state, index, True)
    # These tasks may have looked at the watch before it was paused.
    started = {message.task.id for message in coordination.running() if message.task.watch == index}
    while started & {message.task.id for message in coordination.running()}:
        time.sleep(0.1)
    # A by-query job starts from the last refresh, and would trip over writes made since.
    if watch.writes_back:
        refresh(state, index)
