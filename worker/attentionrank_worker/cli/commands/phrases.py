from typing import Annotated

from typer import Option

from attentionrank.frequencies import Frequencies
from attentionrank_indexer.corpus.tables import load_tables
from attentionrank_indexer.operations.facet_counts import facet_counts
from attentionrank_indexer.watches.watch import find_watch
from attentionrank_worker.cli.flags.common import AsJson, IndexName, Servers
from attentionrank_worker.cli.output import say_json, show_table
from attentionrank_worker.errors import WorkerError


def phrases(
    index: IndexName,
    servers: Servers,
    limit: Annotated[int, Option(min=1, help="The most to list for each language.")] = 50,
    min_words: Annotated[int, Option(min=1, help="The fewest words in a phrase.")] = 1,
    in_use: Annotated[
        bool, Option("--in-use", help="List the tags that documents have instead.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Show the commonest phrases and how many documents have each, for --block and --synonyms.

    Example: attentionrank phrases articles --min-words 2
    """
    state = servers.state()
    watch = find_watch(state, index)
    if in_use:
        counts = facet_counts(state, watch, watch.target, limit, min_words)
        if as_json:
            for tag, count in counts.items():
                say_json({"phrase": tag, "count": count})
        else:
            show_table(["Tag", "Documents"], counts.items())
        return
    tables = load_tables(state, watch)
    if not tables:
        raise WorkerError(
            f"{index} has no df snapshot yet. It needs 100 documents and a running worker."
        )
    rows = []
    for language, table in sorted(tables.items()):
        commonest = Frequencies(table.documents, table.frequencies).commonest(limit, min_words)
        rows += [(phrase, df, round(df / table.documents, 4), language) for phrase, df in commonest]
    if as_json:
        for row in rows:
            say_json(dict(zip(("phrase", "df", "share", "language"), row, strict=True)))
    else:
        shown = ((phrase, df, f"{share:.1%}", code) for phrase, df, share, code in rows)
        show_table(["Phrase", "df in the sample", "Share", "Language"], shown)
