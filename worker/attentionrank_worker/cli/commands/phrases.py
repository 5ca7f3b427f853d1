from typing import TYPE_CHECKING, Annotated

from typer import Option

from attentionrank_worker.cli.flags.common import AsJson, IndexName, Servers
from attentionrank_worker.cli.output import say_json, show_table
from attentionrank_worker.errors import WorkerError

if TYPE_CHECKING:
    from attentionrank_indexer.watches.store import State
    from attentionrank_indexer.watches.watch import Watch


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
    """Show an index's commonest phrases with their df, to build block lists and synonyms from.

    Example: attentionrank phrases articles --min-words 2
    """
    from attentionrank.frequencies import Frequencies
    from attentionrank_indexer.corpus.tables import load_tables
    from attentionrank_indexer.watches.watch import find_watch

    state = servers.state()
    if in_use:
        _show_tags(state, find_watch(state, index), limit, min_words, as_json)
        return
    tables = load_tables(state, find_watch(state, index))
    if not tables:
        raise WorkerError(
            f"{index} has no df snapshot yet. It needs 100 documents and a running worker."
        )
    rows = [
        (phrase, df, round(df / table.documents, 4), language)
        for language, table in sorted(tables.items())
        for phrase, df in Frequencies(table.documents, table.frequencies).commonest(
            limit, min_words
        )
    ]
    if as_json:
        for row in rows:
            say_json(dict(zip(("phrase", "df", "share", "language"), row, strict=True)))
    else:
        show_table(
            ["Phrase", "df in the sample", "Share", "Language"],
            ((p, n, f"{s:.1%}", c) for p, n, s, c in rows),
        )


def _show_tags(state: "State", watch: "Watch", limit: int, min_words: int, as_json: bool) -> None:
    from attentionrank_indexer.operations.facet_counts import facet_counts

    counts = facet_counts(state, watch, watch.target, limit, min_words)
    if as_json:
        for tag, count in counts.items():
            say_json({"phrase": tag, "count": count})
    else:
        show_table(["Tag", "Documents"], counts.items())
