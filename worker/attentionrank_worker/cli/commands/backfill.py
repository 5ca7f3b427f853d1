from typing import Annotated

from typer import Option

from attentionrank_worker.cli.commands.watch import mention_missing_workers, start_watching
from attentionrank_worker.cli.flags.common import IndexName, Servers
from attentionrank_worker.cli.flags.tags import TagFlags
from attentionrank_worker.cli.flags.watch import WatchFlags
from attentionrank_worker.cli.output import say
from attentionrank_worker.errors import WorkerError

Wait = Annotated[bool, Option("--wait", help="Show progress until it is done.")]


def backfill(
    index: IndexName,
    scope: WatchFlags,
    tags: TagFlags,
    servers: Servers,
    wait: Wait = False,
    rate: Annotated[
        float | None, Option(min=0, help="Documents a second over all workers; 0 lifts the limit.")
    ] = None,
    cancel: Annotated[
        bool, Option("--cancel", help="Stop the backfill or retag. Live tagging goes on.")
    ] = False,
) -> None:
    """Tag the documents that are already there, newest first. With --fields it watches first.

    Example: attentionrank backfill articles --fields title,body --wait
    """
    from attentionrank_indexer.operations.lifecycle import (
        cancel_backfill,
        check_may_tag,
        start_backfill,
    )

    state = servers.state()
    if cancel:
        cancel_backfill(state, index)
        say(f"The backfill of {index} is cancelled. A new one goes on from where this one stopped.")
        return
    if scope.write_back == "off":
        raise WorkerError(f"A backfill writes. Use: attentionrank watch {index} --write-back off")
    if wait:
        servers.coordination().processes()  # An unreachable broker should stop us before anything changes.
    if scope.model_fields_set or tags.model_fields_set:
        start_watching(state, index, scope, tags, will_retag=True)
    check_may_tag(state, index)
    start_backfill(state, index, rate)
    see_through(index, servers, wait)


def retag(
    index: IndexName,
    servers: Servers,
    failed: Annotated[bool, Option("--failed", help="Retry the documents that failed.")] = False,
    skipped: Annotated[
        bool, Option("--skipped", help="Retry the documents that were skipped.")
    ] = False,
    old_df: Annotated[
        bool, Option("--old-df", help="Redo those tagged with an earlier df snapshot.")
    ] = False,
    wait: Wait = False,
) -> None:
    """Tag again what is stale: without a flag, what has the tags of earlier settings.

    Example: attentionrank retag articles --failed --wait
    """
    from attentionrank_indexer.operations.lifecycle import change_watch, check_may_tag

    settings = not (failed or skipped or old_df)
    check_may_tag(servers.state(), index)
    change_watch(
        servers.state(), index, lambda watch: watch.request_retag(settings, failed, skipped, old_df)
    )
    see_through(index, servers, wait)


def see_through(index: str, servers: Servers, wait: bool) -> None:
    from attentionrank_worker.cli.progress import wait_until_tagged

    if wait:
        wait_until_tagged(servers.state(), servers.coordination(), index)
    else:
        say(f"Started. Follow it with: attentionrank status {index}")
        mention_missing_workers(servers)
