"""The Topics page: the topics in use, what a review proposes, and the files to edit."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated

from fastapi import APIRouter, HTTPException, Query, Response

from attentionrank.files.topics import topics_csv
from attentionrank.taxonomy import Taxonomy, Topic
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
    topics_in_use,
    topics_named,
)
from attentionrank_worker.tagging.topic_list import field_of_list
from attentionrank_worker.teaching.drafts import unrejected
from attentionrank_worker.teaching.report import quality_report
from attentionrank_worker.web.api import Index
from attentionrank_worker.web.problems import EXPECTED, status_and_message
from attentionrank_worker.web.responses import download, page
from attentionrank_worker.web.services import Services, Shared
from attentionrank_worker.web.topics_view import Editor, TopicsView, View, group_of

_PAGE_SIZE = 20
_ROOTS_SHOWN = 40
_TOPICS_FILE = "topics.csv"

router = APIRouter(prefix="/topics", include_in_schema=False)


@dataclass(frozen=True)
class _Row:
    topic: Topic
    depth: int
    label_in_use: str = ""
    """Empty for a topic that waits for Apply."""
    documents: int = 0
    examples: Sequence[SearchHit] = ()


@router.get("")
def topics(
    services: Shared,
    editor: Editor = "",
    index: str = "",
    facet: str = "",
    query: str = "",
    edited: str = "",
    number: Annotated[str, Query(alias="page")] = "",
) -> Response:
    """The list as this editor's edits make it. With `edited`, the page that has that topic."""
    if not (index := index or next(iter(services.state.keys(Watch)), "")):
        return page("welcome")
    view = TopicsView(services, index, facet, editor)
    watch, name = view.watch, view.list_name
    try:
        in_use, why_none = topics_in_use(services.state, watch, name), ""
    except WorkerError as error:
        in_use, why_none = TopicsInUse(Taxonomy(), {}, []), str(error)
    if name not in view.draft.lists.by_name:
        why_none = "This facet is removed when you apply your edits."
    taxonomy, stored = view.taxonomy, in_use.taxonomy.by_id

    def label_now(topic: Topic) -> str:
        """The label that the index has for it until the next Apply."""
        return stored.get(topic.id, topic).label

    named = set(topics_named(taxonomy.topics, query))
    named |= {t for t in taxonomy.topics if not named.isdisjoint(taxonomy.parents(t))}
    counts = {t: in_use.counts.get(label_now(t), 0) for t in taxonomy.topics if t in named}
    tree = taxonomy.as_tree(sorted(counts, key=lambda topic: -counts[topic]))
    page_of = {topic.label: n // _PAGE_SIZE + 1 for n, (_, topic) in enumerate(tree)}
    pages = max(page_of.values(), default=1)
    shown = min(max(1, int(number[:9])), pages) if number.isdecimal() else page_of.get(edited, 1)
    searcher = Searcher(services.state, watch.name)
    rows = [
        _Row(t, depth, label_now(t), *searcher.examples(label_now(t), group=group_of(name)))
        if t.id in stored
        else _Row(t, depth)
        for depth, t in tree
        if page_of[t.label] == shown
    ]
    roots = [(page_of[t.label], t, counts[t]) for depth, t in tree if not depth]
    return view.page(
        "topics",
        origin=watch.origin_of(field_of_list(name)) or "given",
        advice=in_use.advice if stored or not watch.topics else watch.topics.advice,
        why_none="" if taxonomy.topics else why_none,
        total=len(taxonomy.topics),
        matching=len(tree),
        rows=rows,
        roots=roots[:_ROOTS_SHOWN] if len(roots) < len(tree) and pages > 1 else [],
        query=query,
        edited=edited,
        number=shown,
        pages=pages,
        untagged=searcher.count_untagged(),
    )


@router.get("/quality")
def quality(services: Shared, view: View) -> Response:
    try:
        in_use = topics_in_use(services.state, view.watch, view.list_name)
        with services.teaching_queues.of(view.watch) as taught:
            report = quality_report(taught, in_use, view.list_name)
    except WorkerError as error:
        return view.page("quality", why_none=str(error))
    return view.page("quality", report=report, rejections=view.rejections)


@router.get("/review")
def review(services: Shared, view: View) -> Response:
    return _review_page(services, view)


@router.post("/review")
def start_review(services: Shared, view: View) -> Response:
    try:
        services.reviews.start(view.watch)
    except HTTPException as busy:
        return _review_page(services, view, busy)
    return view.redirect("/topics/review")


def _review_page(
    services: Services, view: TopicsView, refusal: Exception | None = None
) -> Response:
    latest = services.reviews.latest(view.watch)
    is_done = latest is not None and latest.done()
    failure = latest.exception() if latest and is_done else None
    error = refusal or failure
    return view.page(
        "review",
        status_and_message(refusal)[0] if refusal else 200,
        facet="",
        lists={},
        is_running=latest is not None and not is_done,
        review=_finished_review(services, view.watch) if is_done and not failure else None,
        problem=_message(error) if isinstance(error, Exception) else "",
        sample_size=SAMPLE_SIZE,
        rejections=view.rejections,
    )


def _message(error: Exception) -> str:
    return status_and_message(error)[1] if isinstance(error, EXPECTED) else as_obstacle(error).cause


@router.get(f"/{_TOPICS_FILE}")
def topics_file(services: Shared, index: Index, facet: str = "") -> Response:
    in_use = topics_in_use(services.state, find_watch(services.state, index), facet or "topics")
    # Excel needs the byte-order mark to see that it is UTF-8.
    text = "\ufeff" + topics_csv(topic for _, topic in in_use.tree)
    return download(_TOPICS_FILE, text, "text/csv")


@router.get(f"/{BLOCK_FILE}")
def block_file(services: Shared, index: Index) -> Response:
    review = _finished_review(services, find_watch(services.state, index))
    return download(BLOCK_FILE, block_text(review))


@router.get(f"/{SYNONYMS_FILE}")
def synonyms_file(services: Shared, index: Index) -> Response:
    review = _finished_review(services, find_watch(services.state, index))
    return download(SYNONYMS_FILE, synonyms_text(review))


def _finished_review(services: Services, watch: Watch) -> Review:
    """The last review, without the proposals that were rejected."""
    latest = services.reviews.latest(watch)
    if not (latest and latest.done()) or latest.exception():
        raise HTTPException(
            404,
            f"There is no review of {watch.name} with its present settings. Start one under Topics.",
        )
    review = latest.result()
    return replace(review, findings=unrejected(services.state, watch, review.findings))
