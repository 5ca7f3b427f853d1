"""The pages. Their whole state is in the URL, and all but completion work without a script."""

from typing import Annotated
from urllib.parse import parse_qs

from fastapi import APIRouter, Depends, Query, Request, Response
from markupsafe import Markup

from attentionrank import Document
from attentionrank.explanation import render, style
from attentionrank_indexer.operations.status import failures
from attentionrank_indexer.search import FacetOrder
from attentionrank_indexer.search.searcher import MAX_RESULTS, Searcher
from attentionrank_indexer.watches.watch import Watch, find_watch
from attentionrank_worker.monitoring.status import system_status
from attentionrank_worker.tasks.watch_extractor import as_document
from attentionrank_worker.web.api import MAX_BATCH, Index, Tags, Words
from attentionrank_worker.web.guards import MAX_BODY_BYTES
from attentionrank_worker.web.responses import Json, page
from attentionrank_worker.web.services import MAX_EXTRACTIONS, Services, Shared

_PAGE_SIZE = 10
_LAST_PAGE = MAX_RESULTS // _PAGE_SIZE

router = APIRouter(include_in_schema=False)


@router.get("/")
def search(
    services: Shared,
    tag: Tags,
    index: str = "",
    query: Words = "",
    order: FacetOrder = "common",
    number: Annotated[int, Query(alias="page", ge=1, le=_LAST_PAGE)] = 1,
) -> Response:
    indices = services.state.keys(Watch)
    if not (indices or index):
        return page("welcome")
    index, tags = index or indices[0], list(dict.fromkeys(filter(None, tag)))
    offset = (number - 1) * _PAGE_SIZE
    results = Searcher(services.state, index).search(
        query, tags, size=_PAGE_SIZE, offset=offset, order=order
    )
    pages = min(-(-results.total // _PAGE_SIZE), _LAST_PAGE)
    return page(
        "search",
        indices=indices,
        index=index,
        query=query,
        tags=tags,
        order=order,
        number=number,
        pages=pages,
        results=results,
    )


@router.get("/document")
def document(
    services: Shared,
    index: Index,
    id: Annotated[str, Query(min_length=1)],
    within: str = "",
    routing: str = "",
) -> Response:
    searcher = Searcher(services.state, index)
    hit, content = searcher.document(id, within, routing)
    why = _why(services, index, as_document(content))
    return page("document", index=index, hit=hit, related=searcher.related(hit), why=why)


async def _form(request: Request) -> dict[str, str]:
    fields = parse_qs((await request.body()).decode(errors="replace"))
    return {name: values[0] for name, values in fields.items()}


@router.api_route("/explain", methods=["GET", "POST"])
def explain(
    services: Shared, form: Annotated[dict[str, str], Depends(_form)], index: str = ""
) -> Response:
    text, index = form.get("text", ""), form.get("index", index)
    why = _why(services, index, Document([text])) if text else None
    return page("explain", indices=services.state.keys(Watch), index=index, text=text, why=why)


def _why(services: Services, index: str, document: Document) -> Markup:
    with services.watch_extractor(
        find_watch(services.state, index) if index else None
    ) as watch_extractor:
        return Markup(
            render(
                watch_extractor.extractor.explain(
                    document, watch_extractor.top, watch_extractor.stats
                )
            )
        )


@router.get("/status")
def status(services: Shared) -> Response:
    system = system_status(services.state, services.coordination)
    failed = {
        watch.index: failures(services.state, find_watch(services.state, watch.index), limit=10)
        for watch in system.watches
        if watch.statuses["failed"] or watch.set_aside
    }
    return page("status", system=system, failed=failed)


@router.get("/docs")
def docs(request: Request) -> Response:
    return page(
        "docs",
        schema=request.app.openapi(),
        body=MAX_BODY_BYTES,
        batch=MAX_BATCH,
        extractions=MAX_EXTRACTIONS,
    )


@router.get("/explanation.css")
def explanation_style() -> Response:
    return Response(style(), media_type="text/css")


@router.get("/health")
def health() -> Response:
    return Json({"status": "ok"})
