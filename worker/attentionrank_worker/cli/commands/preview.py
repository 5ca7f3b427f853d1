from dataclasses import asdict, astuple
from typing import TYPE_CHECKING, Annotated

from typer import Option

from attentionrank_indexer.documents.facet_fields import LISTED
from attentionrank_worker.cli.flags.common import AsJson, IndexName, Servers
from attentionrank_worker.cli.flags.tags import WatchTagFlags
from attentionrank_worker.cli.flags.watch import WatchFlags
from attentionrank_worker.cli.output import (
    complain,
    indented,
    say,
    say_json,
    show_section,
    show_table,
    warn,
)
from attentionrank_worker.presentation.reasons import cause_and_cure
from attentionrank_worker.presentation.units import duration, size_of_list

if TYPE_CHECKING:
    from attentionrank_worker.operations.preview import Preview

_TITLES = {
    "topics": "Topic",
    "person": "Person",
    "place": "Place",
    "organization": "Organisation",
    "tags": "Keyphrase",
}


def preview(
    index: IndexName,
    scope: WatchFlags,
    tags: WatchTagFlags,
    servers: Servers,
    size: Annotated[int, Option(min=1, help="Random documents to tag.")] = 500,
    as_json: AsJson = False,
) -> None:
    """Show what tagging would give, and what it would cost. Writes nothing.

    Given other settings for a tagged index, it shows the top values before and after.

    Example: attentionrank preview articles --fields title,body
    """
    from attentionrank_worker.operations.preview import draft_to_preview, make_preview

    state, tell = servers.state(), complain if as_json else say
    draft, warnings = draft_to_preview(state, index, scope, tags.over, tell)
    for warning in warnings:
        warn(warning)
    if "topics" in tags.model_fields_set and draft.settings.owners_list:
        tell(size_of_list(draft.settings.owners_list))
    result = make_preview(state, draft, size)
    if as_json:
        say_json(asdict(result))
        return
    titles = _TITLES | {name: facet.label for name, facet in draft.watch.facet_list.items()}
    _show_examples(result, titles)
    _show_facets(result, titles)
    say()
    if result.too_common:
        say(
            f"In over {draft.settings.max_df:.0%} of the documents, and so no keyphrases "
            f"(--max-df): {', '.join(result.too_common)}."
        )
    for advice in result.topic_advice:
        say(advice)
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


def _show_examples(result: "Preview", titles: dict[str, str]) -> None:
    examples = result.examples
    columns = {
        "Topics": [example.topics for example in examples],
        **{
            titles[LISTED + name]: [example.facets[name] for example in examples]
            for name in (examples[0].facets if examples else ())
        },
        "Names": [example.names for example in examples],
    }
    shown = {title: column for title, column in columns.items() if any(column)}
    shown["Tags"] = [example.tags for example in examples]
    rows = zip(examples, *shown.values(), strict=True)
    show_table(
        ["Document", *shown], ((doc.opening, *map(", ".join, lists)) for doc, *lists in rows)
    )


def _show_facets(result: "Preview", titles: dict[str, str]) -> None:
    for name, facets in {**result.further, "tags": result.facets}.items():
        if result.changes and result.changes[name]:
            rows = map(astuple, result.changes[name])
            show_section([titles[name], "Before", "After"], rows)
        else:
            tree = [(indented(label, depth), count) for depth, label, count in result.tree]
            counts = tree if name == "topics" and tree else facets.items()
            show_section([titles[name], "Documents in the sample"], counts)
