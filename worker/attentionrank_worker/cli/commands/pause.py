from attentionrank_indexer.operations.lifecycle import set_paused
from attentionrank_worker.cli.flags.common import IndexName, Servers
from attentionrank_worker.cli.output import say
from attentionrank_worker.operations.pausing import stop_writes


def pause(index: IndexName, servers: Servers) -> None:
    """Stop writing tags to an index, and return once the last write has been made.

    Example: attentionrank pause articles
    """
    stop_writes(servers.state(), servers.coordination(), index)
    say(f"{index} is paused. Go on with: attentionrank resume {index}")


def resume(index: IndexName, servers: Servers) -> None:
    """Go on tagging, beginning with what was written during the pause.

    Example: attentionrank resume articles
    """
    set_paused(servers.state(), index, False)
    say(f"{index} is being tagged again.")
