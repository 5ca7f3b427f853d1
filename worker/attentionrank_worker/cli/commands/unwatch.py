from typing import Annotated

from typer import Option

from attentionrank_indexer.errors import IndexerError
from attentionrank_indexer.ingest.installation import is_installed
from attentionrank_indexer.operations.lifecycle import end_watch, forget_ended_watch
from attentionrank_indexer.operations.removal import check_removal, remove_tags_patiently
from attentionrank_indexer.operations.status import WatchProgress
from attentionrank_indexer.watches.store import State
from attentionrank_indexer.watches.watch import Watch, find_watch
from attentionrank_worker.cli.flags.common import IndexName, Servers
from attentionrank_worker.cli.output import complain, progress_bar, say, warn
from attentionrank_worker.errors import BrokerError, WorkerError
from attentionrank_worker.operations.pausing import stop_writes
from attentionrank_worker.presentation.units import counted


def unwatch(
    index: IndexName,
    servers: Servers,
    remove_tags: Annotated[
        bool, Option("--remove-tags", help="Also take the tags out of every document.")
    ] = False,
    forget: Annotated[
        bool, Option("--forget", help="Also drop the topics, the facet list and the examples.")
    ] = False,
) -> None:
    """Stop tagging an index. The mapping stays, and so do the topics, facet list and examples.

    Example: attentionrank unwatch articles --remove-tags
    """
    state = servers.state()
    if forget and not remove_tags and state.get(Watch, index) is None:
        forget_ended_watch(state, index)
        say(f"The lists and the examples of {index} are dropped.")
        return
    watch = find_watch(state, index)
    if is_installed(state, watch):
        raise WorkerError(
            f"The ingest pipeline of {index} needs the watch. "
            f"First run: attentionrank pipeline {index} --remove"
        )
    if remove_tags:
        check_removal(state, watch)
        servers.coordination().processes()  # An unreachable broker stops us before the pause.
    try:
        stop_writes(state, servers.coordination(), index)
    except BrokerError as error:
        if remove_tags:
            raise
        warn(f"A write under way may still arrive. {error}")
    if remove_tags:
        try:
            say(f"Removed the tags of {counted(_remove_tags(state, watch), 'document')}.")
        except IndexerError as error:
            raise WorkerError(
                f"{error} The watch stays paused: run this again, or `attentionrank resume {index}`."
            ) from error
    kept = end_watch(state, watch, forget)
    say(f"{index} is no longer watched.")
    if kept:
        topics = kept.topics.count if kept.topics else 0
        facets = f", {counted(kept.facets, 'facet')}" * bool(kept.facets)
        say(
            f"Its {counted(topics, 'topic')}{facets} and {counted(kept.examples, 'example')} are kept, and a "
            f"new watch of it goes on with them. To drop them: attentionrank unwatch {index} --forget"
        )


def _remove_tags(state: State, watch: Watch) -> int:
    """Remove the tags, and return from how many documents.

    The watch stays, paused, until the last tag is gone, so that the command can be run again.
    """
    removed, stamped = 0, WatchProgress(state, watch).coverage().stamped
    with progress_bar() as progress:
        bar = progress.add_task("Removing tags", total=stamped)
        for count in remove_tags_patiently(state, watch, complain):
            removed += count
            progress.update(bar, completed=removed)
    return removed
