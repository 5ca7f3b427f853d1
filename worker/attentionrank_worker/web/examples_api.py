"""The examples of a watch, for programs and for the pages."""

from typing import Annotated, Literal, Self

from fastapi import Query
from pydantic import BaseModel, Field, model_validator

from attentionrank_indexer.watches.watch import find_watch
from attentionrank_worker.teaching.answers import Answer, store_answers
from attentionrank_worker.teaching.applying import apply
from attentionrank_worker.teaching.watch_queue import Question, stored_questions
from attentionrank_worker.web.api import Index
from attentionrank_worker.web.replies import api_router, errors
from attentionrank_worker.web.responses import Json
from attentionrank_worker.web.services import Shared

_MOST_CHARACTERS = 6000

router = api_router()


class GivenExample(BaseModel):
    id: str | int
    topics: list[str] | None = Field(
        None, description="Labels or ids. Without `facets`, null forgets the example."
    )
    facets: dict[str, list[str] | None] = Field(
        {}, description="Likewise by each facet's name. One that is left out is not taught."
    )
    member: str | None = Field(None, description="Its index, where ids repeat.")
    routing: str | None = Field(None, description='Where ids repeat. "" stands for none.')
    model: str | None = Field(
        None, max_length=200, description="The language model that labelled it."
    )

    @model_validator(mode="after")
    def _require_an_answer(self) -> Self:
        if not ("topics" in self.model_fields_set or self.facets):
            raise ValueError("Give `topics` or `facets`.")
        return self


class GivenExamples(BaseModel):
    index: str = Field(min_length=1, max_length=400, description="The watch.")
    examples: list[GivenExample] = Field(
        [],
        max_length=1000,
        description="Each with `id` and all its `topics`; null forgets one. `facets` has its values "
        "by each facet's name. Where ids repeat, add `member` or `routing`. `model` marks one as model-labelled.",
    )
    apply: bool = Field(False, description="Then fit the topics again, and retag.")

    @property
    def answers(self) -> list[Answer]:
        return [
            Answer(f"examples[{n}]", str(e.id), e.topics, e.member, e.routing, e.model, e.facets)
            for n, e in enumerate(self.examples)
        ]


class Stored(BaseModel):
    stored: int


class Labelled(BaseModel):
    id: str
    member: str
    routing: str
    topics: list[str] | None = Field(description="null if only facets are taught.")
    facets: dict[str, list[str]] = Field({}, description="By each facet's name.")
    by: Literal["person", "model"] | None = Field(description="null for a proposal of ours.")
    model: str | None

    @classmethod
    def of(cls, question: Question) -> Self:
        example, (member, id_, routing) = question.example, question.address
        labels = {name: [t.label for t in some.topics] for name, some in question.lists.items()}
        return cls(
            id=id_,
            member=member,
            routing=routing or "",
            topics=labels.pop("topics", None),
            facets=labels,
            by=example.by if example else None,
            model=example.model if example else None,
        )


class ToLabel(Labelled):
    further: list[str] = Field([], description="The next likeliest topics.")
    title: str = ""
    text: str = ""

    @classmethod
    def of(cls, question: Question) -> Self:
        made, is_cut = super().of(question), len(question.text) > _MOST_CHARACTERS
        if topics := question.lists.get("topics"):
            made.further = [topic.label for topic in topics.further]
        made.title, made.text = question.title, question.text[:_MOST_CHARACTERS] + " …" * is_cut
        return made


class Examples(BaseModel):
    examples: list[Labelled]
    documents: list[ToLabel]


@router.get("/examples", response_model=Examples)
def examples(
    services: Shared,
    index: Index,
    size: Annotated[int, Query(ge=0, le=200, description="Documents to propose.")] = 0,
) -> Json:
    """The stored `examples`, and in `documents` those most worth labelling next."""
    watch, questions = find_watch(services.state, index), list[Question]()
    stored = list(map(Labelled.of, stored_questions(services.state, watch)))
    if size:
        with services.teaching_queues.of(watch) as taught:
            questions = taught.questions(taught.choose(), size)
    return Json(Examples(examples=stored, documents=list(map(ToLabel.of, questions))).model_dump())


@router.post("/examples", response_model=Stored, responses=errors(403, 413))
def store(given: GivenExamples, services: Shared) -> Json:
    """Store examples in the state index: all of them, or none."""
    watch = services.writable_watch(given.index)
    stored = store_answers(services.state, watch, given.answers)
    if given.apply:
        apply(services.state, watch, {})
    return Json({"stored": stored})
