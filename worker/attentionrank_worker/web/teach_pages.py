"""The Teach page, and what its script asks for. Answers go to /api/examples."""

from dataclasses import asdict
from itertools import chain, zip_longest
from typing import Annotated, Any

from fastapi import APIRouter, Query, Response

from attentionrank.topics.teaching.quality import LEAST_EXAMPLES, judged_examples, overall
from attentionrank_indexer.corpus.lookup import Lookup
from attentionrank_indexer.watches.watch import Watch, find_watch
from attentionrank_worker.errors import WorkerError
from attentionrank_worker.operations.topics import list_title, topics_named, watch_lists
from attentionrank_worker.tagging.topic_list import field_of_list
from attentionrank_worker.teaching.answers import Answer, find_address, read_only_reason
from attentionrank_worker.teaching.watch_queue import Question, WatchQueue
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
        watch_lists(services.state, watch)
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
        document = question and ToLabel.of(question).model_dump() | {
            "lists": _lists(question, watch)
        }
        return Json({"document": document, "progress": _progress(taught, watch)})


@router.get("/teach/progress")
def progress(services: Shared, index: Index) -> Response:
    watch = find_watch(services.state, index)
    with services.teaching_queues.of(watch) as taught:
        return Json(_progress(taught, watch))


def _lists(question: Question, watch: Watch) -> list[dict[str, Any]]:
    """What the page offers for the topics and for each facet."""
    return [
        {
            "name": name,
            "title": list_title(watch, name),
            "given": [topic.label for topic in proposed.topics],
            "further": [topic.label for topic in proposed.further],
            "example": proposed.example and {"model": proposed.example.model},
        }
        for name, proposed in question.lists.items()
    ]


def _progress(taught: WatchQueue, watch: Watch) -> dict[str, Any]:
    estimates, examples, not_applied = [], 0, set()
    for name, queue in taught.queues.items():
        before, now = (judged_examples(queue, is_taught) for is_taught in (False, True))
        examples = max(examples, len(now))
        if (was := overall(before)) and (is_now := overall(now)):
            title = list_title(watch, name) if taught.queues.keys() != {"topics"} else None
            estimates.append({"title": title, "before": asdict(was.f1), "now": asdict(is_now.f1)})
    for (number, name), example in taught.examples.items():
        fit = watch.fits.get(field_of_list(name))
        if example.at > (fit.began if fit else 0):
            not_applied.add(number)
    return {
        "examples": examples,
        "least": LEAST_EXAMPLES,
        "model_labelled": len(taught.model_labelled()),
        "not_applied": len(not_applied),
        "is_applying": watch.owes_refit,
        "estimates": estimates,
    }


@router.get("/teach/topics")
def complete(
    services: Shared, index: Index, query: Annotated[str, Query(max_length=200)]
) -> Response:
    watch = find_watch(services.state, index)
    by_list = [
        [
            {"list": name, "label": t.label, "parents": [*facet, *t.parents]}
            for t in topics_named(taxonomy.topics, query)[:_SUGGESTIONS]
        ]
        for name, taxonomy in watch_lists(services.state, watch).items()
        if field_of_list(name) in watch.fit_versions
        for facet in [[list_title(watch, name)] * (name != "topics")]
    ]
    return Json(list(filter(None, chain(*zip_longest(*by_list))))[:_SUGGESTIONS])
