"""The pages that list documents to correct: the examples, and the doubtful documents of a topic."""

import math
import time
from typing import Annotated

from fastapi import APIRouter, HTTPException, Query, Response

from attentionrank.topics.teaching.doubts import doubts
from attentionrank_indexer.watches.watch import find_watch
from attentionrank_worker.errors import WorkerError
from attentionrank_worker.operations.topics import list_title
from attentionrank_worker.teaching.answers import Answer, store_answers
from attentionrank_worker.teaching.watch_queue import Question, stored_questions
from attentionrank_worker.web.api import Index
from attentionrank_worker.web.responses import page
from attentionrank_worker.web.services import Shared
from attentionrank_worker.web.topics_view import View, WritableView, search_address

_PAGE_SIZE = 50
_DOUBTS_SHOWN = 15

PageNumber = Annotated[int, Query(alias="page", ge=1)]
router = APIRouter(prefix="/topics", include_in_schema=False)


@router.get("/examples")
def examples(services: Shared, view: View, number: PageNumber = 1) -> Response:
    watch, seen = view.watch, time.time()
    try:
        stored, why_none = stored_questions(services.state, watch)[::-1], ""
    except WorkerError as error:
        stored, why_none = list[Question](), str(error)
    pages = max(1, math.ceil(len(stored) / _PAGE_SIZE))
    number = min(number, pages)
    return view.page(
        "examples",
        why_none=why_none,
        total=len({question.address for question in stored}),
        questions=stored[(number - 1) * _PAGE_SIZE : number * _PAGE_SIZE],
        title_of=lambda name: list_title(watch, name),
        number=number,
        pages=pages,
        seen=seen,
    )


@router.post("/examples")
def remove_example(
    services: Shared,
    view: WritableView,
    id: str,
    member: str,
    seen: float,
    routing: str = "",
    number: PageNumber = 1,
) -> Response:
    forgotten = Answer("The example", id, None, member, routing)
    with services.answering:
        store_answers(services.state, view.watch, [forgotten], seen)
    return view.redirect("/topics/examples", "#stored", page=number)


@router.get("/doubts")
def doubtful_documents(services: Shared, index: Index, topic: str, facet: str = "") -> Response:
    watch, name = find_watch(services.state, index), facet or "topics"
    with services.teaching_queues.of(watch) as taught:
        queue = taught.queue_of(name)
        if not (wanted := queue.taxonomy.find(topic)):
            raise HTTPException(404, f"{watch.name} has no such topic. It may have been deleted.")
        by_address = {taught.address_of(doubt.number): doubt for doubt in doubts(queue, wanted)}
        given, missed = (
            taught.questions(
                (a for a, d in by_address.items() if d.is_given == side), _DOUBTS_SHOWN
            )
            for side in (True, False)
        )
    return page(
        "doubts",
        index=watch.name,
        facet=facet,
        list_name=name,
        topic=wanted.label,
        search=search_address(watch, name, wanted.label),
        given=given,
        missed=missed,
        doubts=by_address,
    )
