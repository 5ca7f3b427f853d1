from dataclasses import asdict
from typing import Annotated

from typer import Argument, Option

from attentionrank_indexer.search import FacetOrder, facet_filter
from attentionrank_worker.cli.flags.common import AsJson, IndexName, Servers
from attentionrank_worker.cli.output import say, say_json, show_table
from attentionrank_worker.errors import WorkerError


def search(
    index: IndexName,
    servers: Servers,
    query: Annotated[
        str, Argument(help="Words that a hit must hold. Put a phrase in double quotes.")
    ] = "",
    tag: Annotated[
        list[str] | None, Option(help="A tag that a hit must have. May be repeated.")
    ] = None,
    topic: Annotated[list[str] | None, Option(help="Likewise, a topic.")] = None,
    in_facet: Annotated[
        list[str] | None, Option("--in", help="Likewise, a facet's value, such as course=Dessert.")
    ] = None,
    person: Annotated[list[str] | None, Option(help="Likewise, a person.")] = None,
    place: Annotated[list[str] | None, Option(help="Likewise, a place.")] = None,
    organization: Annotated[list[str] | None, Option(help="Likewise, an organisation.")] = None,
    size: Annotated[int, Option(min=0, help="Hits to show.")] = 10,
    facets: Annotated[int, Option(min=0, max=1000, help="Facets to show in each group.")] = 15,
    offset: Annotated[int, Option(min=0, help="Hits to pass over.")] = 0,
    order: Annotated[
        FacetOrder,
        Option(help="The commonest keyphrases, or those that set these hits apart."),
    ] = "common",
    as_json: AsJson = False,
) -> None:
    """Show hits, and the counts of topics, facets, names and keyphrases.

    Example: attentionrank search articles winter --tag "heat pump"
    """
    from attentionrank_indexer.search.searcher import Searcher
    from attentionrank_indexer.search.topic_tree import topic_tree

    given = {"topic": topic, "person": person, "place": place, "organization": organization}
    filters = {group: values for group, values in given.items() if values}
    for text in in_facet or ():
        if not (chosen := facet_filter(text, "=")):
            raise WorkerError("--in takes a facet's name and a value, such as course=Dessert.")
        filters.setdefault(chosen[0], []).append(chosen[1])
    searcher = Searcher(servers.state(), index)
    results = searcher.search(
        query, tag or [], filters=filters, size=size, offset=offset, facets=facets, order=order
    )
    if as_json:
        say_json(asdict(results))
        return
    say(f"{results.total:,} {'document' if results.total == 1 else 'documents'}")
    if not results.has_all_words:
        say("No document has all the words, so these have at least half of them.")
    for hit in results.hits:
        say(f"  {hit.title}")
        say(f"      {', '.join(hit.tags)}")
    for group, found in results.groups.items():
        roots = topic_tree(found, filters.get(group, ()))[:facets]
        rows = [row for root in roots for row in root.walk()]
        _show_facets(searcher.titles[group], [("· " * depth + f.tag, f.count) for depth, f in rows])
    _show_facets("Keyphrase", [(facet.tag, facet.count) for facet in results.facets])


def _show_facets(title: str, rows: list[tuple[str, int]]) -> None:
    if rows:
        say()
        show_table([title, "Documents"], rows)
