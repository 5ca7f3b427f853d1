"""The pages. Their whole state is in the URL, and all but completion work without a script."""

import math
from contextlib import suppress
from dataclasses import replace
from typing import Annotated
from urllib.parse import parse_qs

from fastapi import APIRouter, Depends, Query, Request, Response

from attentionrank import Document
from attentionrank.explanation import style
from attentionrank_indexer.errors import IndexerError
from attentionrank_indexer.operations.status import failures
from attentionrank_indexer.search import is_list
from attentionrank_indexer.search.results import SearchResults
from attentionrank_indexer.search.searcher import MAX_RESULTS, Searcher
from attentionrank_indexer.search.topic_tree import topic_tree
from attentionrank_indexer.watches.watch import MIN_DOCUMENTS, Watch, find_watch
from attentionrank_worker.monitoring.status import system_status
from attentionrank_worker.tagging.documents import as_document
from attentionrank_worker.web.api import Index
from attentionrank_worker.web.explanations import Why, explained
from attentionrank_worker.web.guards import MAX_BODY_BYTES
from attentionrank_worker.web.responses import Json, page
from attentionrank_worker.web.search_state import MAX_QUERY_LENGTH, SearchState
from attentionrank_worker.web.services import Services, Shared

_PAGE_SIZE = 10
_LAST_PAGE = MAX_RESULTS // _PAGE_SIZE

router = APIRouter(include_in_schema=False)


@router.get("/")
def search(services: Shared, request: Request) -> Response:
    indices, state = services.state.keys(Watch), SearchState.of(request.query_params)
    if not (indices or state.index):
        return page("welcome")
    state = replace(state, index=state.index or indices[0])
    searcher = Searcher(services.state, state.index)
    state = replace(state, titles=searcher.titles)
    results = _page_of_results(searcher, state)
    pages = max(1, min(math.ceil(results.total / _PAGE_SIZE), _LAST_PAGE))
    if state.page > pages:
        notice = f"There is no page {state.page}, so this is the last."
        state = replace(state, page=pages, notices=(*state.notices, notice))
        results = _page_of_results(searcher, state)
    return page(
        "search",
        indices=indices,
        index=state.index,
        state=state,
        pages=pages,
        max_query_length=MAX_QUERY_LENGTH,
        results=results,
        trees={
            group: topic_tree(found, state.values(group))
            for group, found in results.groups.items()
            if is_list(group)
        },
        untagged=searcher.count_untagged(),
    )


def _page_of_results(searcher: Searcher, state: SearchState) -> SearchResults:
    offset = (min(state.page, _LAST_PAGE) - 1) * _PAGE_SIZE
    return searcher.search(
        state.query, filters=state.filters, size=_PAGE_SIZE, offset=offset, order=state.order
    )


@router.get("/document")
def document(
    services: Shared,
    index: Index,
    id: Annotated[str, Query(min_length=1)],
    within: str = "",
    routing: str = "",
    why: bool = False,
    phrase: str = "",
) -> Response:
    """The model runs only for `why`, which the page's script asks for once the page shows."""
    searcher = Searcher(services.state, index)
    stored = searcher.document(id, within, routing)
    answer = explained(services, index, as_document(stored.content), phrase) if why else Why()
    return page(
        "document",
        answer.status_code,
        index=index,
        state=SearchState(index, titles=searcher.titles),
        can_teach=bool(find_watch(services.state, index).fit_versions),
        stored=stored,
        related=searcher.related(stored.hit),
        address={"index": index, "id": id, "within": within, "routing": routing},
        phrase=phrase,
        why=answer,
    )


async def _form(request: Request) -> dict[str, str]:
    fields = parse_qs((await request.body()).decode(errors="replace"))
    return {name: values[0] for name, values in fields.items()}


@router.api_route("/explain", methods=["GET", "POST"])
def explain(
    services: Shared, form: Annotated[dict[str, str], Depends(_form)], index: str = ""
) -> Response:
    text, index, phrase = form.get("text", ""), form.get("index", index), form.get("phrase", "")
    answer = explained(services, index, Document([text]), phrase, is_pasted=True) if text else Why()
    return page(
        "explain",
        answer.status_code,
        indices=_watched(services) or list(filter(None, [index])),
        index=index,
        text=text,
        phrase=phrase,
        why=answer,
        max_bytes=MAX_BODY_BYTES,
    )


def _watched(services: Services) -> list[str]:
    """The watches' names, or none if the cluster fails, for the pages that work without it."""
    with suppress(IndexerError):
        return services.state.keys(Watch)
    return []


@router.get("/status")
def status(services: Shared) -> Response:
    system = system_status(services.state, services.coordination)
    failed = {
        watch.index: failures(services.state, find_watch(services.state, watch.index), limit=10)
        for watch in system.watches
        if watch.statuses["failed"] or watch.set_aside
    }
    return page("status", system=system, failed=failed, min_documents=MIN_DOCUMENTS)


@router.get("/docs")
def docs() -> Response:
    return page("docs")


@router.get("/explanation.css")
def explanation_style() -> Response:
    return Response(style(), media_type="text/css")


@router.get("/health")
def health() -> Response:
    return Json({"status": "ok"})
