import shlex
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Option

from attentionrank_worker.cli.flags.common import AsJson, IndexName, Servers
from attentionrank_worker.cli.output import complain, say, say_json, show_table


def topics(
    index: IndexName,
    servers: Servers,
    output: Annotated[
        Path | None, Option(help="Write them as a topics file, to edit and give to --topics.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """List the topics in use, with the number of documents that have each.

    Example: attentionrank topics articles --output topics.csv
    """
    from attentionrank.files.topics import write_topics
    from attentionrank_indexer.watches.watch import find_watch
    from attentionrank_worker.operations.topics import topics_in_use

    state = servers.state()
    watch = find_watch(state, index)
    in_use = topics_in_use(state, watch)
    for advice in watch.topics.advice if watch.topics else ():
        complain(advice)
    if output:
        write_topics((own.topic for own in in_use), output)
    if as_json:
        for own in in_use:
            say_json(asdict(own.topic) | {"count": own.documents})
    elif output:
        say(f"Wrote {len(in_use):,} topics. Edit them, and then run:")
        say(f"  {shlex.join(['attentionrank', 'backfill', index, '--topics', str(output)])}")
    else:
        rows = (
            (
                own.topic.label,
                own.documents,
                ", ".join(own.topic.parents),
                ", ".join(own.topic.synonyms),
            )
            for own in in_use
        )
        show_table(["Topic", "Documents", "Under", "Synonyms"], rows)
