from contextlib import suppress
from dataclasses import asdict
from typing import Annotated

from typer import Option

from attentionrank_indexer.errors import Forbidden
from attentionrank_worker.cli.flags import AsJson, IndexName, Servers
from attentionrank_worker.cli.output import complain, say, say_json, show_table
from attentionrank_worker.cli.tag_flags import TagFlags
from attentionrank_worker.cli.watch_flags import WatchFlags
from attentionrank_worker.units import duration


def preview(
    index: IndexName,
    scope: WatchFlags,
    tags: TagFlags,
    servers: Servers,
    size: Annotated[int, Option(min=1, help="Random documents to tag.")] = 500,
    as_json: AsJson = False,
) -> None:
    """Show what tagging would give, and what it would cost. Writes nothing.

    Example: attentionrank preview articles --fields title,body
    """
    from attentionrank_indexer.control import check_watch, open_indices
    from attentionrank_indexer.watch import Watch
    from attentionrank_worker.preview import make_preview

    state = servers.state()
    # Credentials that can only search the index are enough.
    stored = None
    with suppress(Forbidden):
        open_indices(state, index)
        stored = state.get(Watch, index)
    watch, tagging, extractor = scope.draft(state, index, tags, stored)
    try:
        _, warnings = check_watch(state, watch)
    except Forbidden:
        warnings = ["These credentials cannot run the safety checks. `watch` will run them."]
    for warning in warnings:
        complain(f"Warning: {warning}")
    result = make_preview(state.engine, watch, extractor, tagging.top, size)
    if as_json:
        say_json(asdict(result))
        return
    show_table(
        ["Document", "Tags"],
        ((example.opening, ", ".join(example.tags)) for example in result.examples),
    )
    say()
    show_table(["Keyphrase", "Documents in the sample"], result.facets.items())
    say()
    outcomes = ", ".join(f"{count:,} {outcome}" for outcome, count in result.outcomes.items())
    say(f"Sampled {result.sampled:,} of {result.documents:,} documents: {outcomes or 'none'}.")
    for advice in result.advice:
        say(f"  {advice}")
    say(
        f"One-off tags: {result.one_off_share:.0%} of the sample's distinct tags; fewer in a larger set."
    )
    say(
        f"Time: about {duration(result.core_seconds)} on one core like this one; divide by your cores."
    )
    say(f"Disk: about {result.added_bytes / 1e6:,.1f} MB more for each copy of the index.")
    say("Each document is written anew, so until merges catch up the index can be twice its size.")
