"""The Topics page: the topics in use, what a review proposes, and the files to edit."""

import math
import shlex
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Query, Response
from fastapi.responses import RedirectResponse

from attentionrank.files.topics import topics_csv
from attentionrank.taxonomy import Taxonomy, Topic
from attentionrank_indexer.documents.facet_fields import facet_field
from attentionrank_indexer.search.results import SearchHit
from attentionrank_indexer.search.searcher import Searcher
from attentionrank_indexer.watches.watch import Watch, find_watch
from attentionrank_worker.errors import WorkerError
from attentionrank_worker.logs import as_obstacle
from attentionrank_worker.operations.review import SAMPLE_SIZE, Review
from attentionrank_worker.operations.review_files import (
    BLOCK_FILE,
    SYNONYMS_FILE,
    block_text,
    synonyms_text,
)
from attentionrank_worker.operations.topics import (
    TopicsInUse,
    list_title,
    topics_in_use,
    topics_named,
)
from attentionrank_worker.tagging.topic_list import field_of_list, list_name
from attentionrank_worker.teaching.report import quality_report
from attentionrank_worker.web.api import Index
from attentionrank_worker.web.links import link
from attentionrank_worker.web.problems import EXPECTED, status_and_message
from attentionrank_worker.web.responses import download, page
from attentionrank_worker.web.search_state import SearchState
from attentionrank_worker.web.services import Services, Shared

_PAGE_SIZE = 20
_ROOTS_SHOWN = 40
_TOPICS_FILE = "topics.csv"

router = APIRouter(prefix="/topics", include_in_schema=False)


@dataclass(frozen=True)
class _Row:
    topic: Topic
    depth: int
    documents: int
    examples: list[SearchHit]


@router.get("")
def topics(
    services: Shared,
    index: str = "",
    facet: str = "",
    query: str = "",
    number: Annotated[str, Query(alias="page")] = "",
) -> Response:
    indices = services.state.keys(Watch)
    if not (indices or index):
        return page("welcome")
    watch = find_watch(services.state, index or indices[0])
    name = _shown_list(watch, facet)
    try:
        in_use, why_none = topics_in_use(services.state, watch, name), ""
    except WorkerError as error:
        in_use, why_none = TopicsInUse(Taxonomy(), {}, []), str(error)
    named = set(topics_named(in_use.taxonomy.topics, query))
    named |= {t for t in in_use.taxonomy.topics if not named.isdisjoint(in_use.taxonomy.parents(t))}
    wanted = in_use.taxonomy.as_tree(topic for topic in in_use.commonest_first if topic in named)
    pages = max(1, math.ceil(len(wanted) / _PAGE_SIZE))
    shown = min(max(1, int(number[:9])), pages) if number.isdecimal() else 1
    searcher = Searcher(services.state, watch.name)
    rows = [
        _Row(topic, depth, *searcher.examples(topic.label, group=_group(name)))
        for depth, topic in wanted[(shown - 1) * _PAGE_SIZE : shown * _PAGE_SIZE]
    ]
    roots = [
        (n // _PAGE_SIZE + 1, t, in_use.documents(t))
        for n, (depth, t) in enumerate(wanted)
        if not depth
    ]
    return page(
        "topics",
        indices=indices,
        index=watch.name,
        **_about_list(watch, name),
        origin=watch.origin_of(field_of_list(name)),
        advice=in_use.advice if in_use.taxonomy.topics or not watch.topics else watch.topics.advice,
        why_none=why_none,
        total=len(in_use.taxonomy.topics),
        matching=len(wanted),
        rows=rows,
        roots=roots[:_ROOTS_SHOWN] if len(roots) < len(wanted) and pages > 1 else [],
        query=query,
        number=shown,
        pages=pages,
        untagged=searcher.count_untagged(),
        command=_backfill(watch, "--topics", _TOPICS_FILE),
    )


@router.get("/quality")
def quality(services: Shared, index: Index, facet: str = "") -> Response:
    watch, report, why_none = find_watch(services.state, index), None, ""
    name = _shown_list(watch, facet)
    try:
        in_use = topics_in_use(services.state, watch, name)
        with services.teaching_queues.of(watch) as taught:
            report = quality_report(taught, in_use, name)
    except WorkerError as error:
        why_none = str(error)
    indices = services.state.keys(Watch)
    return page(
        "quality",
        indices=indices,
        index=watch.name,
        report=report,
        why_none=why_none,
        **_about_list(watch, name),
    )


def _shown_list(watch: Watch, facet: str) -> str:
    """The facet that is asked for, if this watch has it. Otherwise its first list."""
    names = _list_names(watch)
    return facet if facet in names else next(iter(names), "topics")


def _list_names(watch: Watch) -> list[str]:
    return ["topics"] * bool(watch.topics_field) + list(map(list_name, watch.facet_list))


def _group(name: str) -> str:
    return str(facet_field(field_of_list(name)).group)


def search_address(watch: Watch, name: str, label: str) -> str:
    """The address of the search for a topic, or for a value of the facet with this NAME."""
    return SearchState(watch.name).toggled(_group(name), label)


def _about_list(watch: Watch, name: str) -> dict[str, Any]:
    """What a page needs to switch between the lists, and to link to a search for a value."""
    return {
        "facet": "" if name == "topics" else name,
        "lists": {other: list_title(watch, other) for other in _list_names(watch)},
        "search_for": partial(search_address, watch, name),
    }


@router.get("/review")
def review(services: Shared, index: Index) -> Response:
    watch = find_watch(services.state, index)
    return _review_page(services, watch)


@router.post("/review")
def start_review(services: Shared, index: Index) -> Response:
    watch = find_watch(services.state, index)
    try:
        services.reviews.start(watch)
    except HTTPException as busy:
        return _review_page(services, watch, busy)
    return RedirectResponse(link("/topics/review", index=index), 303)


def _review_page(services: Services, watch: Watch, refusal: Exception | None = None) -> Response:
    latest = services.reviews.latest(watch)
    is_done = latest is not None and latest.done()
    failure = latest.exception() if latest and is_done else None
    error = refusal or failure
    return page(
        "review",
        status_and_message(refusal)[0] if refusal else 200,
        indices=services.state.keys(Watch),
        index=watch.name,
        is_running=latest is not None and not is_done,
        review=latest.result() if latest and is_done and not failure else None,
        problem=_message(error) if isinstance(error, Exception) else "",
        sample_size=SAMPLE_SIZE,
        command=_backfill(watch, "--block", BLOCK_FILE, "--synonyms", SYNONYMS_FILE),
    )


def _message(error: Exception) -> str:
    return status_and_message(error)[1] if isinstance(error, EXPECTED) else as_obstacle(error).cause


@router.get(f"/{_TOPICS_FILE}")
def topics_file(services: Shared, index: Index) -> Response:
    in_use = topics_in_use(services.state, find_watch(services.state, index))
    # Excel needs the byte-order mark to see that it is UTF-8.
    return download(
        _TOPICS_FILE, "\ufeff" + topics_csv(topic for _, topic in in_use.tree), "text/csv"
    )


@router.get(f"/{BLOCK_FILE}")
def block_file(services: Shared, index: Index) -> Response:
    return download(BLOCK_FILE, block_text(_finished_review(services, index)))


@router.get(f"/{SYNONYMS_FILE}")
def synonyms_file(services: Shared, index: Index) -> Response:
    return download(SYNONYMS_FILE, synonyms_text(_finished_review(services, index)))


def _finished_review(services: Services, index: str) -> Review:
    latest = services.reviews.latest(find_watch(services.state, index))
    if not (latest and latest.done()) or latest.exception():
        raise HTTPException(
            404, f"There is no review of {index} with its present settings. Start one under Topics."
        )
    return latest.result()


def _backfill(watch: Watch, *flags: str) -> str:
    return shlex.join(["attentionrank", "backfill", watch.name, *flags])
