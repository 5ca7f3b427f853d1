"""The Teach page, and what its scripts ask for."""

import time
from dataclasses import asdict
from itertools import chain, zip_longest
from typing import Annotated, Any

from fastapi import APIRouter, Query, Response

from attentionrank.taxonomy import Taxonomy, Topic
from attentionrank.topics.teaching.quality import LEAST_EXAMPLES, judged_examples, overall
from attentionrank_indexer.corpus.examples import count_documents, unapplied_examples
from attentionrank_indexer.corpus.lookup import Lookup
from attentionrank_indexer.watches.store import State
from attentionrank_indexer.watches.watch import Watch, find_watch
from attentionrank_worker.errors import WorkerError
from attentionrank_worker.operations.topics import list_title, topics_named, watch_lists
from attentionrank_worker.tagging.topic_list import field_of_list
from attentionrank_worker.teaching.answers import (
    Answer,
    find_address,
    read_only_reason,
    store_answers,
)
from attentionrank_worker.teaching.watch_queue import Question, WatchQueue
from attentionrank_worker.web.api import Index
from attentionrank_worker.web.examples_api import GivenExamples, ToLabel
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
            places = Lookup(services.state, watch).addresses([id]).get(id, ())
            wanted = Answer("", id, None, member or None, routing or ("" if member else None))
            address = find_address(watch, wanted, places)
            question = services.teaching_queues.question_about(taught, editor, address)
        else:
            question = services.teaching_queues.next_question(taught, editor, check)
        document = question and ToLabel.of(question).model_dump() | {
            "lists": _lists(question, taught),
            "seen": taught.caught_up_at,
        }
        return Json({"document": document, "progress": _progress(services.state, taught, watch)})


class Answered(GivenExamples):
    seen: float
    """When the page last read or wrote these examples, by the server's clock."""


@router.post("/teach/answer")
def answer(given: Answered, services: Shared) -> Response:
    """Store or forget examples, unless that would replace an answer which this editor has not seen.

    It needs no teaching queue, so it does not wait for the choice of the next document.
    """
    watch = services.writable_watch(given.index)
    with services.answering:
        store_answers(services.state, watch, given.answers, given.seen)
        return Json({"seen": time.time()})


@router.get("/teach/progress")
def progress(services: Shared, index: Index) -> Response:
    watch = find_watch(services.state, index)
    with services.teaching_queues.of(watch) as taught:
        return Json(_progress(services.state, taught, watch))


def _lists(question: Question, taught: WatchQueue) -> list[dict[str, Any]]:
    """What the page offers for the topics and for each facet."""
    return [
        {
            "name": name,
            "title": list_title(taught.watch, name),
            "given": [_choice(taught.queues[name].taxonomy, topic) for topic in proposed.topics],
            "further": [_choice(taught.queues[name].taxonomy, topic) for topic in proposed.further],
            "example": proposed.example and {"model": proposed.example.model},
        }
        for name, proposed in question.lists.items()
    ]


def _choice(taxonomy: Taxonomy, topic: Topic) -> dict[str, Any]:
    """A topic to tick, and the ancestors that the document then gets too."""
    return {"label": topic.label, "ancestors": [t.label for t in taxonomy.lineage(topic)[:-1]]}


def _progress(state: State, taught: WatchQueue, watch: Watch) -> dict[str, Any]:
    estimates, examples = [], 0
    for name, queue in taught.queues.items():
        before, now = (judged_examples(queue, is_taught) for is_taught in (False, True))
        examples = max(examples, len(now))
        if (was := overall(before)) and (is_now := overall(now)):
            title = list_title(watch, name) if taught.queues.keys() != {"topics"} else None
            estimates.append({"title": title, "before": asdict(was.f1), "now": asdict(is_now.f1)})
    return {
        "examples": examples,
        "least": LEAST_EXAMPLES,
        "model_labelled": len(taught.model_labelled()),
        "not_applied": count_documents(unapplied_examples(state, watch)),
        "estimates": estimates,
    }


@router.get("/teach/topics")
def complete(
    services: Shared, index: Index, query: Annotated[str, Query(max_length=200)]
) -> Response:
    watch = find_watch(services.state, index)
    by_list = [
        [
            {"list": name, "facet": facet, **_choice(taxonomy, t)}
            for t in topics_named(taxonomy.by_meaning, query)[:_SUGGESTIONS]
        ]
        for name, taxonomy in watch_lists(services.state, watch).items()
        if field_of_list(name) in watch.fit_versions
        for facet in [None if name == "topics" else list_title(watch, name)]
    ]
    return Json(list(filter(None, chain(*zip_longest(*by_list))))[:_SUGGESTIONS])
