from dataclasses import asdict
from typing import Annotated

from typer import Option

from attentionrank_worker.cli.flags.common import AsJson, IndexName, Servers
from attentionrank_worker.cli.flags.tags import TagFlags
from attentionrank_worker.cli.flags.watch import WatchFlags
from attentionrank_worker.cli.output import complain, say, say_json, show_table
from attentionrank_worker.reasons import cause_and_cure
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
    from attentionrank_worker.operations.preview import draft_to_preview, make_preview

    state = servers.state()
    draft, warnings = draft_to_preview(state, index, scope, tags.over)
    for warning in warnings:
        complain(f"Warning: {warning}")
    result = make_preview(state.engine, draft.watch, draft.extractor, draft.settings.top, size)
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
    say(f"Sampled {result.sampled:,} of {result.documents:,} documents.")
    for outcome, count in result.outcomes.items():
        status, _, reason = outcome.removesuffix(")").partition(" (")
        say(f"  {count:,} {status}" + (f": {cause_and_cure(reason)}" if reason else ""))
    say(
        f"One-off tags: {result.one_off_share:.0%} of the sample's distinct tags; fewer in a larger set."
    )
    say(
        f"Time: about {duration(result.core_seconds)} on one core like this one; divide by your cores."
    )
    say(f"Disk: about {result.added_bytes / 1e6:,.1f} MB more for each copy of the index.")
    say("Each document is written anew, so until merges catch up the index can be twice its size.")
