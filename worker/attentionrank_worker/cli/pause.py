from attentionrank_worker.cli.flags import IndexName, Servers
from attentionrank_worker.cli.output import say


def pause(index: IndexName, servers: Servers) -> None:
    """Stop all our writes to an index, and return once the last has been made.

    Example: attentionrank pause articles
    """
    stop_writes(index, servers)
    say(f"{index} is paused. Go on with: attentionrank resume {index}")


def resume(index: IndexName, servers: Servers) -> None:
    """Go on tagging, beginning with what was written during the pause.

    Example: attentionrank resume articles
    """
    from attentionrank_indexer.control import set_paused

    set_paused(servers.state(), index, False)
    say(f"{index} is being tagged again.")


def stop_writes(index: str, servers: Servers) -> None:
    from attentionrank_indexer.control import refresh, set_paused
    from attentionrank_worker.cli.waiting import drain

    state = servers.state()
    set_paused(state, index, True)
    drain(servers.board(), index)
    # A by-query job starts from the last refresh, and would trip over writes made since.
    refresh(state, index)
