"""The HTTP API."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from functools import partial
from typing import Annotated, Any, Self

from fastapi import Depends, HTTPException, Query
from pydantic import BaseModel, Field, model_validator

from attentionrank_indexer.documents.content import Content
from attentionrank_indexer.search import FacetOrder, facet_filter
from attentionrank_indexer.search.results import Facet, SearchResults
from attentionrank_indexer.search.searcher import MAX_RESULTS, Searcher
from attentionrank_indexer.watches.tagged_fields import tagged_fields
from attentionrank_indexer.watches.watch import Watch, find_watch
from attentionrank_worker.monitoring.status import SystemStatus, system_status
from attentionrank_worker.presentation.result_lines import result_line
from attentionrank_worker.tagging.documents import as_document
from attentionrank_worker.web.problems import place_in_batch
from attentionrank_worker.web.replies import (
    MAX_BATCH,
    Extracted,
    ExtractedBatch,
    api_router,
    errors,
)
from attentionrank_worker.web.responses import Json
from attentionrank_worker.web.search_state import MAX_FILTERS, MAX_QUERY_LENGTH
from attentionrank_worker.web.services import Shared

Index = Annotated[
    str,
    Query(
        description="A watched index, alias, pattern or data stream.", min_length=1, max_length=400
    ),
]
Words = Annotated[
    str,
    Query(
        description="What the user typed. Double quotes make a phrase.", max_length=MAX_QUERY_LENGTH
    ),
]


def _values(kind: str, alias: str | None = None) -> Any:
    description = f"{kind} that a hit must have. May be repeated."
    return Query(alias=alias, description=description, max_length=MAX_FILTERS, default_factory=list)


def _filters(
    tag: Annotated[list[str], _values("A keyphrase")],
    topic: Annotated[list[str], _values("A topic")],
    person: Annotated[list[str], _values("A person")],
    place: Annotated[list[str], _values("A place")],
    organization: Annotated[list[str], _values("An organisation")],
    in_facet: Annotated[list[str], _values("A facet's value, such as course:Dessert,", "in")],
) -> dict[str, list[str]]:
    filters = {
        "topic": topic,
        "person": person,
        "place": place,
        "organization": organization,
        "tag": tag,
    }
    for text in in_facet:
        if not (chosen := facet_filter(text, ":")):
            raise HTTPException(
                422, "`in` takes a facet's name and a value, such as course:Dessert."
            )
        filters.setdefault(chosen[0], []).append(chosen[1])
    return filters


Filters = Annotated[dict[str, list[str]], Depends(_filters)]

router = api_router()


class Text(BaseModel):
    text: str | None = Field(None, description="The text.")
    title: str | None = Field(None, description="Read before the text.")
    id: str | int | None = Field(None, description="Given back with the result.")
    language: str | None = Field(None, description="Such as de; else it is detected.")
    source: dict[str, Any] | None = Field(
        None,
        description="With `index`: the document as you would write it, instead of text and title.",
    )
    top: int | None = Field(
        None,
        ge=1,
        le=1000,
        description="The most keyphrases for a text. By default 10, or the watch's number. "
        "With `index`, the topics, names and `fields` follow the watch whatever `top` is.",
    )


class Extraction(Text):
    model_config = {
        "json_schema_extra": {"examples": [{"text": "A heat pump warms a house in Oslo."}]}
    }

    documents: list[Text] | None = Field(
        None,
        description=f"A batch of up to {MAX_BATCH}, each with the fields above. "
        "A `language` or `top` beside it holds for those that give none.",
    )
    index: str | None = Field(
        None, description="Use this watch's settings and df, and also return the `fields` to write."
    )

    @model_validator(mode="after")
    def _give_the_batch_its_defaults(self) -> Self:
        for document in self.documents or []:
            document.language = document.language or self.language
            document.top = document.top or self.top
        return self


@router.post("/extract", response_model=Extracted | ExtractedBatch, responses=errors(403, 413, 429))
def extract(request: Extraction, services: Shared) -> Json:
    """Keyphrases, topics, facets and names for one text, or for each of `documents`. Nothing is written."""
    texts: Sequence[Text] = [request] if request.documents is None else request.documents
    if len(texts) > MAX_BATCH:
        raise HTTPException(413, f"A batch may have {MAX_BATCH} documents. Send fewer at a time.")
    watch = find_watch(services.state, request.index) if request.index else None
    places = (
        [""] if request.documents is None else [f"{place_in_batch(n)}: " for n in range(len(texts))]
    )
    contents = [_content(text, watch, place) for text, place in zip(texts, places, strict=True)]
    documents, lines = list(map(as_document, contents)), []
    with services.watch_extractor(watch) as tagger:
        analysed = tagger.extractor.analyse(documents, for_topics=tagger.needs_vectors)
        for text, content, (document, analysis) in zip(texts, contents, analysed, strict=True):
            finish = partial(tagger.extractor.finish, document, analysis, stats=tagger.stats)
            asked = stored = finish(text.top or tagger.top)
            if watch and text.top:  # The stamp vouches for the watch's own `top`.
                stored = finish(tagger.top)
            shown = replace(stored.result, keyphrases=asked.result.keyphrases)
            line = result_line(
                text.id, shown, document, text.source is not None, tagger.settings.names
            )
            if watch:
                result = tagger.result(stored, content)
                line["fields"] = tagged_fields(watch, result, content.digest)
            lines.append(line)
    return Json(lines[0] if request.documents is None else {"documents": lines})


def _content(given: Text, watch: Watch | None, place: str = "") -> Content:
    if given.source is not None and watch:
        return watch.content(given.source)
    if given.text is None:
        raise HTTPException(
            422, f"{place}There is no text. Give `text`, or `source` together with `index`."
        )
    weights = watch.fields if watch else {}
    title = [(given.title, weights.get("title", 1.0))] if given.title else []
    return Content([*title, (given.text, weights.get("text", 1.0))], given.language)


@router.get("/search", response_model=SearchResults)
def search(
    services: Shared,
    index: Index,
    filters: Filters,
    query: Words = "",
    size: Annotated[int, Query(ge=0, le=100, description="Hits to return.")] = 10,
    offset: Annotated[
        int, Query(ge=0, description=f"Hits to pass over. With `size`, at most {MAX_RESULTS:,}.")
    ] = 0,
    facets: Annotated[int, Query(ge=0, le=200, description="Facets to return in each group.")] = 20,
    order: Annotated[
        FacetOrder,
        Query(description="The commonest keyphrases, or those that set these hits apart."),
    ] = "common",
) -> Json:
    """Hits, facets, and the request that was sent to the cluster."""
    results = Searcher(services.state, index).search(
        query, filters=filters, size=size, offset=offset, facets=facets, order=order
    )
    return Json(asdict(results))


@router.get("/complete", response_model=list[Facet])
def complete(services: Shared, index: Index, query: Words, filters: Filters) -> Json:
    """The commonest topics, facet values, names and keyphrases with a word that begins as typed."""
    facets = Searcher(services.state, index).complete(query, filters=filters)
    return Json(list(map(asdict, facets)))


@router.get("/status")
def status(
    services: Shared,
    index: Annotated[str | None, Query(description="All watches by default.")] = None,
) -> SystemStatus:
    """Coverage, lag, rate, workers, and what is blocking."""
    return system_status(services.state, services.coordination, index)
