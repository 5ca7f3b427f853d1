from dataclasses import asdict
from typing import Annotated

from typer import Argument, Option

from attentionrank_indexer.search import FacetOrder
from attentionrank_worker.cli.flags.common import AsJson, IndexName, Servers
from attentionrank_worker.cli.output import say, say_json, show_table


def search(
    index: IndexName,
    servers: Servers,
    query: Annotated[str, Argument(help="Words that a hit must hold.")] = "",
    tag: Annotated[
        list[str] | None, Option(help="A tag that a hit must have. May be repeated.")
    ] = None,
    size: Annotated[int, Option(min=0, help="Hits to show.")] = 10,
    facets: Annotated[int, Option(min=0, max=1000, help="Facets to show.")] = 15,
    offset: Annotated[int, Option(min=0, help="Hits to pass over.")] = 0,
    order: Annotated[
        FacetOrder,
        Option(help="The commonest facets, or those that set these hits apart."),
    ] = "common",
    as_json: AsJson = False,
) -> None:
    """Show hits and keyphrase facets.

    Example: attentionrank search articles winter --tag "heat pump"
    """
    from attentionrank_indexer.search.searcher import Searcher

    searcher = Searcher(servers.state(), index)
    results = searcher.search(
        query, tag or [], size=size, offset=offset, facets=facets, order=order
    )
    if as_json:
        say_json(asdict(results))
        return
    say(f"{results.total:,} {'document' if results.total == 1 else 'documents'}")
    for hit in results.hits:
        say(f"  {hit.title}")
        say(f"      {', '.join(hit.tags)}")
    if results.facets:
        say()
        show_table(
            ["Keyphrase", "Documents"], ((facet.tag, facet.count) for facet in results.facets)
        )
