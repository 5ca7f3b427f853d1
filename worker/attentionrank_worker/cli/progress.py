"""Show the workers' progress until an index is tagged."""

from attentionrank_indexer.operations.lifecycle import refresh
from attentionrank_indexer.operations.status import coverage
from attentionrank_indexer.watches.store import State
from attentionrank_indexer.watches.watch import find_watch
from attentionrank_worker.cli.output import complain, progress_bar, say
from attentionrank_worker.monitoring.language_health import language_cure
from attentionrank_worker.operations.waiting import documents_left
from attentionrank_worker.presentation.reasons import cause_and_cure
from attentionrank_worker.queue.coordination import Coordination


def wait_until_tagged(state: State, coordination: Coordination, index: str) -> None:
    """Wait for the backfill, any fit and retag, and every write that had been made by then."""
    with progress_bar() as progress:
        bar, most = progress.add_task(f"Tagging {index}", total=None), 0
        for left in documents_left(state, coordination, index, complain):
            most, waits = max(most, left.documents), left.awaited and not left.documents
            doing = f"Waiting for {left.awaited}" if waits else f"Tagging {index}"
            progress.update(bar, description=doing, total=most, completed=most - left.documents)
    refresh(state, index)
    watch = find_watch(state, index)
    covered = coverage(state, watch)
    counts = ", ".join(f"{count:,} {status}" for status, count in covered.statuses.items() if count)
    say(
        f"{index}: {covered.stamped:,} of {covered.documents:,} documents are stamped ({counts or 'none'})."
    )
    if covered.outdated and watch.older_wait and watch.writes_back:
        say(
            f"  {covered.outdated:,} keep their earlier tags until you run: attentionrank retag {index}"
        )
    skipped = covered.reasons.get("skipped", {})
    for reason, count in skipped.items():
        say(f"  {count:,} skipped: {cause_and_cure(reason)}")
    for cure in language_cure(state, watch, skipped):
        say(cure)
