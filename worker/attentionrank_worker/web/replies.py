"""The types of the API's replies, for openapi.json."""

from typing import Any, Literal

from fastapi import APIRouter
from pydantic import BaseModel, Field

from attentionrank_worker.web.guards import MAX_BODY_BYTES
from attentionrank_worker.web.responses import Json
from attentionrank_worker.web.services import MAX_EXTRACTIONS

MAX_BATCH = 100
Span = tuple[int, int]


class Problem(BaseModel):
    detail: str = Field(description="The cause and the cure.")


class ExtractedKeyphrase(BaseModel):
    text: str = Field(description="As written.")
    tag: str = Field(description="The facet's value.")
    score: float
    spans: list[Span] = Field(description="Character offsets into the text.")
    title_spans: list[Span]


class ExtractedTopic(BaseModel):
    id: str = Field("", description="It stays the same when the label changes.")
    label: str = Field(description="The facet's value.")
    score: float
    parents: list[str] = Field([], description="The labels of the broader topics.")


class ExtractedName(BaseModel):
    text: str = Field(description="As written.")
    label: str = Field(description="The facet's value.")
    type: Literal["person", "place", "organization", "other"]
    spans: list[Span]
    title_spans: list[Span] = []


class Extracted(BaseModel):
    id: str | int | None
    status: Literal["tagged", "empty", "skipped"]
    reason: str | None
    language: str | None
    keyphrases: list[ExtractedKeyphrase]
    topics: list[ExtractedTopic] = []
    names: list[ExtractedName] = []
    facets: dict[str, list[ExtractedTopic]] = Field({}, description="By each facet's name.")
    fields: dict[str, Any] = Field({}, description="With `index`: what to merge into the document.")


class ExtractedBatch(BaseModel):
    documents: list[Extracted]


_ERRORS = {
    400: "The request cannot be served, such as one for hits past the first 10,000.",
    401: "The token is missing or wrong.",
    403: "A page of another site sent the request, or the role may not write to the state index.",
    404: "The index is not watched.",
    409: "Someone else has changed the lists since that `version`.",
    413: f"The body has over {MAX_BODY_BYTES:,} bytes, or the batch over {MAX_BATCH} documents.",
    422: "A value is missing or not valid.",
    429: f"{MAX_EXTRACTIONS} extractions are running already. Try again after Retry-After.",
    503: "The cluster, the broker or the model is not available. Try again after Retry-After.",
}


def errors(*codes: int) -> dict[int | str, dict[str, Any]]:
    """Describe these error codes for a route's `responses`."""
    return {code: {"model": Problem, "description": _ERRORS[code]} for code in codes}


def api_router() -> APIRouter:
    responses = errors(400, 401, 404, 422, 503)
    return APIRouter(prefix="/api", default_response_class=Json, responses=responses)
