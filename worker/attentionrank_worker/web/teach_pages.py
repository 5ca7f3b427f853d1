"""The Teach page, and what its script asks for. Answers go to /api/examples."""

from dataclasses import asdict
from typing import Annotated, Any

from fastapi import APIRouter, Query, Response

from attentionrank.topics.teaching.quality import LEAST_EXAMPLES, judged_examples, overall
from attentionrank_indexer.corpus.lookup import Lookup
from attentionrank_indexer.watches.watch import Watch, find_watch
from attentionrank_worker.errors import WorkerError
from attentionrank_worker.operations.topics import topics_named, watch_taxonomy
from attentionrank_worker.teaching.answers import Answer, find_address, read_only_reason
from attentionrank_worker.teaching.watch_queue import WatchQueue
from attentionrank_worker.web.api import Index
from attentionrank_worker.web.examples_api import ToLabel
from attentionrank_worker.web.responses import Json, page
from attentionrank_worker.web.services import Shared

_SUGGESTIONS = 8

router = APIRouter(include_in_schema=False)


@router.get("/teach")
def teach(services: Shared, index: str = "", check: bool = False) -> Response:
    indices = services.state.keys(Watch)
    if not (indices or index):
        return page("welcome")
    watch, why_none = find_watch(services.state, index or indices[0]), ""
    try:
        watch_taxonomy(services.state, watch)
    except WorkerError as error:
        why_none = str(error)
    return page(
        "teach",
        indices=indices,
        index=watch.name,
        why_none=why_none,
        read_only=read_only_reason(services.state, watch),
        checks_model=check,
    )


@router.get("/teach/next")
def next_document(
    services: Shared,
    index: Index,
    editor: Annotated[str, Query(max_length=40)],
    check: bool = False,
    id: str = "",
    member: str = "",
    routing: str | None = None,
) -> Response:
    """With `id`, that document."""
    watch = find_watch(services.state, index)
    with services.teaching_queues.of(watch) as taught:
        if id:
            places = Lookup(services.state.engine, watch).addresses([id]).get(id, ())
            wanted = Answer("", id, None, member or None, routing or ("" if member else None))
            question = next(iter(taught.questions([find_address(watch, wanted, places)], 1)), None)
        else:
            question = services.teaching_queues.next_question(taught, editor, check)
        document = question and ToLabel.of(question).model_dump()
        return Json({"document": document, "progress": _progress(taught, watch)})


@router.get("/teach/progress")
def progress(services: Shared, index: Index) -> Response:
    watch = find_watch(services.state, index)
    with services.teaching_queues.of(watch) as taught:
        return Json(_progress(taught, watch))


def _progress(taught: WatchQueue, watch: Watch) -> dict[str, Any]:
    before, now = (judged_examples(taught.queue, is_taught) for is_taught in (False, True))
    estimates = {"before": overall(before), "now": overall(now)}
    fit_began = watch.topics.began if watch.topics else 0
    return {
        "examples": len(now),
        "least": LEAST_EXAMPLES,
        "model_labelled": len(taught.model_labelled()),
        "not_applied": sum(example.at > fit_began for example in taught.examples.values()),
        "is_applying": watch.owes_refit,
        **{name: estimate and asdict(estimate.f1) for name, estimate in estimates.items()},
    }


@router.get("/teach/topics")
def complete(
    services: Shared, index: Index, query: Annotated[str, Query(max_length=200)]
) -> Response:
    taxonomy = watch_taxonomy(services.state, find_watch(services.state, index))
    found = topics_named(taxonomy.topics, query)[:_SUGGESTIONS]
    return Json([{"label": topic.label, "parents": topic.parents} for topic in found])
