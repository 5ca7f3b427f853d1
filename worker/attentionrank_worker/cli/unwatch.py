import time
from typing import TYPE_CHECKING, Annotated

from typer import Option

from attentionrank_indexer.errors import Unavailable
from attentionrank_worker.cli.flags import IndexName, Servers
from attentionrank_worker.cli.output import complain, progress_bar, say
from attentionrank_worker.cli.pause import stop_writes
from attentionrank_worker.errors import BrokerError

if TYPE_CHECKING:
    from attentionrank_indexer.state import State
    from attentionrank_indexer.watch import Watch

_RETRY_SECONDS = (1, 2, 4, 8, 16, 30, 30, 30)


def unwatch(
    index: IndexName,
    servers: Servers,
    remove_tags: Annotated[
        bool, Option("--remove-tags", help="Also take our two fields out of every document.")
    ] = False,
) -> None:
    """Stop tagging an index. The mapping stays.

    Example: attentionrank unwatch articles --remove-tags
    """
    from attentionrank_indexer.control import end_watch
    from attentionrank_indexer.watch import find_watch

    state = servers.state()
    watch = find_watch(state, index)
    try:
        stop_writes(index, servers)
    except BrokerError as error:
        if remove_tags:
            raise
        complain(f"Warning: a write under way may still arrive. {error}")
    if remove_tags:
        say(f"Removed the tags of {_remove_tags(state, watch):,} documents.")
    end_watch(state, watch)
    say(f"{index} is no longer watched.")


def _remove_tags(state: "State", watch: "Watch") -> int:
    """The watch stays, paused, until the last tag is gone, so that the command can be run again."""
    from attentionrank_indexer.removal import remove_tags
    from attentionrank_indexer.status import coverage

    removed, waits = 0, list(_RETRY_SECONDS)
    with progress_bar() as progress:
        bar = progress.add_task("Removing tags", total=coverage(state, watch).stamped)
        while True:
            try:
                for count in remove_tags(state, watch):
                    removed, waits = removed + count, list(_RETRY_SECONDS)
                    progress.update(bar, completed=removed)
                return removed
            except Unavailable as error:
                if not waits:
                    raise
                complain(str(error))
                time.sleep(waits.pop(0))
