from typing import Annotated

from typer import Option

from attentionrank_indexer.operations.lifecycle import (
    cancel_backfill,
    change_watch,
    check_may_tag,
    start_backfill,
)
from attentionrank_worker.cli.commands.watch import start_watching
from attentionrank_worker.cli.flags.common import IndexName, Servers, Wait
from attentionrank_worker.cli.flags.tags import WatchTagFlags
from attentionrank_worker.cli.flags.watch import WatchFlags
from attentionrank_worker.cli.output import say
from attentionrank_worker.cli.progress import see_through
from attentionrank_worker.errors import WorkerError


def backfill(
    index: IndexName,
    scope: WatchFlags,
    tags: WatchTagFlags,
    servers: Servers,
    wait: Wait = False,
    rate: Annotated[
        float | None,
        Option(
            min=0, help="The most documents a second, over all workers. It stays until you give 0."
        ),
    ] = None,
    cancel: Annotated[
        bool, Option("--cancel", help="Stop the backfill or retag. New writes are still tagged.")
    ] = False,
) -> None:
    """Tag the documents that are already there, newest first. With --fields it runs watch first.

    Example: attentionrank backfill articles --fields title,body --wait
    """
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
    failed: Annotated[bool, Option("--failed", help="Retry the failed documents.")] = False,
    skipped: Annotated[bool, Option("--skipped", help="Retry the skipped ones.")] = False,
    old_df: Annotated[
        bool, Option("--old-df", help="Redo those tagged with earlier phrase counts (df).")
    ] = False,
    wait: Wait = False,
) -> None:
    """Tag documents again: without a flag, those that have the tags of earlier settings.

    Example: attentionrank retag articles --failed --wait
    """
    state, settings = servers.state(), not (failed or skipped or old_df)
    check_may_tag(state, index)
    change_watch(state, index, lambda watch: watch.request_retag(settings, failed, skipped, old_df))
    see_through(index, servers, wait)
