"""Follow the work that a command has asked of the workers."""

from attentionrank_indexer.operations.lifecycle import refresh
from attentionrank_indexer.operations.status import WatchProgress
from attentionrank_indexer.watches.watch import find_watch
from attentionrank_worker.cli.flags.common import Servers
from attentionrank_worker.cli.output import complain, progress_bar, say, warn
from attentionrank_worker.errors import BrokerError
from attentionrank_worker.monitoring.blockers import NO_WORKER
from attentionrank_worker.monitoring.language_health import language_cure
from attentionrank_worker.operations.waiting import documents_left
from attentionrank_worker.presentation.reasons import cause_and_cure


def see_through(index: str, servers: Servers, wait: bool) -> None:
    if wait:
        wait_until_tagged(index, servers)
    else:
        say(f"Started. Follow it with: attentionrank status {index}")
        mention_missing_workers(servers)


def mention_missing_workers(servers: Servers) -> None:
    try:
        if not servers.coordination().processes():
            say(NO_WORKER)
    except BrokerError as error:
        warn(str(error))


def wait_until_tagged(index: str, servers: Servers) -> None:
    """Wait for the backfill, any fit and retag, and every write that had been made by then."""
    state = servers.state()
    with progress_bar() as progress:
        bar, most = progress.add_task(f"Tagging {index}", total=None), 0
        for left in documents_left(state, servers.coordination(), index, complain):
            most, waits = max(most, left.documents), left.awaited and not left.documents
            doing = f"Waiting for {left.awaited}" if waits else f"Tagging {index}"
            progress.update(bar, description=doing, total=most, completed=most - left.documents)
    refresh(state, index)
    watch = find_watch(state, index)
    covered = WatchProgress(state, watch).coverage()
    counts = ", ".join(f"{count:,} {status}" for status, count in covered.statuses.items() if count)
    stamped = f"{covered.stamped:,} of {covered.documents:,} documents"
    say(f"{index}: {stamped} are stamped ({counts or 'none'}).")
    if covered.outdated and watch.older_wait and watch.writes_back:
        say(
            f"  {covered.outdated:,} keep their earlier tags until you run: attentionrank retag {index}"
        )
    skipped = covered.reasons.get("skipped", {})
    for reason, count in skipped.items():
        say(f"  {count:,} skipped: {cause_and_cure(reason)}")
    for cure in language_cure(state, watch, skipped):
        say(cure)
