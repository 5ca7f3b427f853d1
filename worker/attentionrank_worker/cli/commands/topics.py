import shlex
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from attentionrank_worker.cli.commands.backfill import Wait, see_through
from attentionrank_worker.cli.flags.common import AsJson, IndexName, Servers
from attentionrank_worker.cli.flags.llm import LlmFlags, announce, sum_up
from attentionrank_worker.cli.output import complain, indented, say, say_json, show_table
from attentionrank_worker.errors import WorkerError

if TYPE_CHECKING:
    from attentionrank_indexer.search.searcher import Searcher
    from attentionrank_worker.operations.topics import TopicsInUse
    from attentionrank_worker.teaching.language_model import LanguageModel

_IN_JSON = ("label", "synonyms", "description", "parents", "id")


def topics(
    index: IndexName,
    servers: Servers,
    llm: LlmFlags,
    output: Annotated[
        Path | None, Option(help="Write them as a topics file, to edit and give to --topics.")
    ] = None,
    quality: Annotated[
        bool, Option("--quality", help="Estimate precision and recall from the examples.")
    ] = False,
    refit: Annotated[bool, Option("--refit", help="Fit them again now, and retag.")] = False,
    reset: Annotated[bool, Option("--reset", help="The same, and find the list anew.")] = False,
    wait: Wait = False,
    as_json: AsJson = False,
) -> None:
    """Show the tree of topics in use, with the number of documents that have each.

    Example: attentionrank topics articles --output topics.csv
    """
    from attentionrank.files.topics import write_topics
    from attentionrank_indexer.operations.lifecycle import request_refit
    from attentionrank_indexer.search.searcher import Searcher
    from attentionrank_indexer.watches.watch import find_watch
    from attentionrank_worker.operations.topics import require_topics, topics_in_use

    model = llm.model(servers)
    if sum(map(bool, [output, quality, refit or reset])) > 1 or (model and not output):
        raise WorkerError(
            "Give one of --output, --quality, --refit and --reset. --llm needs --output."
        )
    state = servers.state()
    watch = find_watch(state, index)
    if refit or reset:
        require_topics(watch)
        request_refit(state, index, new_sample=True, new_list=reset)
        see_through(index, servers, wait)
        return
    in_use = topics_in_use(state, watch)
    if quality:
        from attentionrank_worker.cli.quality import show_report
        from attentionrank_worker.teaching.report import quality_report
        from attentionrank_worker.teaching.watch_queue import open_queue

        report = quality_report(open_queue(state, watch), in_use)
        say_json(asdict(report)) if as_json else show_report(report)
        return
    if output:
        write_topics((topic for _, topic in in_use.tree), output)
    if model and output:
        _name_by(model, in_use, Searcher(state, index), output)
    if as_json:
        for topic in in_use.commonest_first:
            fields = {name: getattr(topic, name) for name in _IN_JSON}
            say_json(fields | {"count": in_use.documents(topic)})
    elif output:
        say(f"Wrote {len(in_use.taxonomy.topics):,} topics. Edit them, and then run:")
        say(f"  {shlex.join(['attentionrank', 'backfill', index, '--topics', str(output)])}")
    else:
        _show_tree(in_use)
    for advice in in_use.advice:
        complain(advice)


def _show_tree(in_use: "TopicsInUse") -> None:
    rows = [
        (
            indented(t.label, depth),
            in_use.documents(t),
            ", ".join(t.synonyms),
            ", ".join(t.parents[1:]),
        )
        for depth, t in in_use.tree
    ]
    width = 4 if any(row[3] for row in rows) else 3
    show_table(
        ["Topic", "Documents", "Synonyms", "Also under"][:width], (row[:width] for row in rows)
    )


def _name_by(
    model: "LanguageModel", in_use: "TopicsInUse", searcher: "Searcher", output: Path
) -> None:
    from attentionrank.files.topics import write_topics
    from attentionrank_worker.teaching.model_naming import Naming

    naming = Naming(in_use, searcher)
    announce(model, naming.documents, naming.prompts)
    try:
        tally = naming.run(model)
    finally:
        write_topics(naming.topics, output)
    sum_up(tally)
    if tally.stopped:
        raise WorkerError(f"{tally.stopped} {output} has the proposals so far.")
