from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from attentionrank.files.topics import write_topics
from attentionrank_indexer.operations.lifecycle import request_refit
from attentionrank_indexer.search.searcher import Searcher
from attentionrank_indexer.watches.store import State
from attentionrank_indexer.watches.watch import Watch, find_watch
from attentionrank_worker.cli.flags.common import AsJson, IndexName, Servers, Wait
from attentionrank_worker.cli.flags.llm import LlmFlags, announce, sum_up
from attentionrank_worker.cli.output import (
    complain,
    indented,
    say,
    say_command,
    say_json,
    show_table,
    warn,
)
from attentionrank_worker.cli.progress import see_through
from attentionrank_worker.errors import WorkerError
from attentionrank_worker.presentation.units import counted
from attentionrank_worker.teaching.language_model import LanguageModel

if TYPE_CHECKING:
    from attentionrank_worker.operations.topics import TopicsInUse

_IN_JSON = ("label", "synonyms", "description", "parents", "id")
_VALUES_SHOWN = 50
"""The most values shown of each facet. A list by words can have many thousands."""


def topics(
    index: IndexName,
    servers: Servers,
    llm: LlmFlags,
    output: Annotated[
        Path | None, Option(help="Write the topics to this file, to edit and give to --topics.")
    ] = None,
    quality: Annotated[
        bool, Option("--quality", help="Estimate precision and recall from the examples.")
    ] = False,
    refit: Annotated[bool, Option("--refit", help="Fit the topics again, and retag.")] = False,
    reset: Annotated[bool, Option("--reset", help="Find the topics anew, and retag.")] = False,
    wait: Wait = False,
    as_json: AsJson = False,
) -> None:
    """Show the topics and each facet's values, with the number of documents that have each.

    Example: attentionrank topics articles --output topics.csv
    """
    from attentionrank_worker.operations.topics import lists_in_use, require_topics, topics_in_use

    model = llm.model(servers)
    if sum(map(bool, [output, quality, refit or reset])) > 1 or (model and not output):
        raise WorkerError(
            "Give one of --output, --quality, --refit and --reset. --llm needs --output."
        )
    state = servers.state()
    watch = find_watch(state, index)
    if refit or reset:
        if not watch.fit_versions:
            require_topics(watch)
        is_own_list = watch.topics_origin == "given"
        if reset and is_own_list:
            warn(
                f"{index} has your own list, which stays and is only fitted again. To find a tree "
                f"in its place, run: attentionrank backfill {index} --topics auto"
            )
        request_refit(state, index, new_sample=True, new_list=reset and not is_own_list)
        see_through(index, servers, wait)
        return
    lists = {"topics": topics_in_use(state, watch)} if output else lists_in_use(state, watch)
    if quality:
        _show_quality(state, watch, lists, as_json)
        return
    if output:
        write_topics((topic for _, topic in lists["topics"].tree), output)
    if model and output:
        _name_by(model, lists["topics"], Searcher(state, index), output)
    for name, in_use in lists.items():
        if as_json:
            facet = {} if name == "topics" else {"facet": name}
            for topic in in_use.commonest_first:
                fields = {key: getattr(topic, key) for key in _IN_JSON}
                say_json(fields | {"count": in_use.documents(topic)} | facet)
        elif output:
            say(f"Wrote {counted(len(in_use.taxonomy.topics), 'topic')}. Edit them, and then run:")
            say_command("backfill", index, "--topics", output)
        elif name == "topics":
            _show_tree("Topic", in_use)
        else:
            say()
            _show_tree(f"Facet {name}", in_use, _VALUES_SHOWN)
        for advice in in_use.advice:
            complain(advice)


def _show_quality(
    state: State, watch: Watch, lists: Mapping[str, "TopicsInUse"], as_json: bool
) -> None:
    from attentionrank_worker.cli.quality import report_as_json, show_report
    from attentionrank_worker.teaching.report import quality_report
    from attentionrank_worker.teaching.watch_queue import open_queue

    taught = open_queue(state, watch)
    reports = {name: quality_report(taught, lists[name], name) for name in taught.queues}
    if as_json:
        of_facets = {name: report_as_json(report) for name, report in reports.items()}
        say_json(of_facets.pop("topics", {}) | {"facets": of_facets})
        return
    for name, report in reports.items():
        if name != "topics":
            say("", f"== Facet {name}")
        show_report(report)


def _show_tree(title: str, in_use: "TopicsInUse", most: int | None = None) -> None:
    rows = [
        (
            indented(t.label, depth),
            in_use.documents(t),
            ", ".join(t.synonyms),
            ", ".join(t.parents[1:]),
        )
        for depth, t in in_use.taxonomy.as_tree(in_use.commonest_first[:most])
    ]
    headers = [title, "Documents", "Synonyms", "Also under"]
    width = 4 if any(row[3] for row in rows) else 3
    show_table(headers[:width], (row[:width] for row in rows))
    if rest := len(in_use.taxonomy.topics) - len(rows):
        say(f"These are the commonest values. --json has the other {rest:,} too.")


def _name_by(model: LanguageModel, in_use: "TopicsInUse", searcher: Searcher, output: Path) -> None:
    from attentionrank_worker.teaching.model_naming import Naming

    naming = Naming(in_use, searcher)
    announce(model, naming.documents, naming.prompts)
    try:
        usage = naming.run(model)
    finally:
        write_topics(naming.topics, output)
    sum_up(usage)
    if usage.stopped:
        raise WorkerError(f"{usage.stopped} {output} has the proposals so far.")
