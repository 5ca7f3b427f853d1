from dataclasses import asdict
from typing import Annotated

from typer import Argument, Option

from attentionrank_indexer.search import FacetOrder, facet_filter
from attentionrank_indexer.search.searcher import Searcher
from attentionrank_indexer.search.topic_tree import topic_tree
from attentionrank_worker.cli.flags.common import AsJson, IndexName, Servers
from attentionrank_worker.cli.output import say, say_json, show_section
from attentionrank_worker.errors import WorkerError
from attentionrank_worker.presentation.units import counted


def search(
    index: IndexName,
    servers: Servers,
    query: Annotated[str, Argument(help="Words to find. Put a phrase in double quotes.")] = "",
    tag: Annotated[list[str] | None, Option(help="Only hits with this tag.")] = None,
    topic: Annotated[list[str] | None, Option(help="Only hits with this topic.")] = None,
    in_facet: Annotated[
        list[str] | None, Option("--in", help="Only hits with a facet's value, as course=Dessert.")
    ] = None,
    person: Annotated[list[str] | None, Option(help="Only hits that name this person.")] = None,
    place: Annotated[list[str] | None, Option(help="Only hits that name this place.")] = None,
    organization: Annotated[
        list[str] | None, Option(help="Only hits that name this organisation.")
    ] = None,
    size: Annotated[int, Option(min=0, help="Hits to show.")] = 10,
    facets: Annotated[int, Option(min=0, max=1000, help="Values to show in each group.")] = 15,
    offset: Annotated[int, Option(min=0, help="Hits to skip.")] = 0,
    order: Annotated[
        FacetOrder, Option(help="The commonest keyphrases, or those that set these hits apart.")
    ] = "common",
    as_json: AsJson = False,
) -> None:
    """Show hits, and the counts of topics, facets, names and keyphrases. Filters may be repeated.

    Example: attentionrank search articles winter --tag "heat pump"
    """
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
    say(counted(results.total, "document"))
    if not results.has_all_words:
        say("No document has all the words, so these have at least half of them.")
    for hit in results.hits:
        say(f"  {hit.title}", f"      {', '.join(hit.tags)}")
    for group, found in results.groups.items():
        roots = topic_tree(found, filters.get(group, ()))[:facets]
        rows = (("· " * depth + f.tag, f.count) for root in roots for depth, f in root.walk())
        show_section([searcher.titles[group], "Documents"], rows)
    show_section(["Keyphrase", "Documents"], ((f.tag, f.count) for f in results.facets))
