"""The route that an ingest pipeline calls for each document."""

import asyncio
from typing import Any

from fastapi import APIRouter, FastAPI, HTTPException, Request
from pydantic import BaseModel, Field

from attentionrank_indexer.ingest.protocol import (
    MOST_WAITING,
    ROUTE,
    WAIT_SECONDS,
    packed_fields,
    source_keys,
    unescaped,
)
from attentionrank_indexer.watches.tagged_fields import tagged_fields
from attentionrank_indexer.watches.watch import find_watch
from attentionrank_worker.settings import Settings
from attentionrank_worker.tagging.loading import WatchExtractors
from attentionrank_worker.web.guards import MAX_BODY_BYTES
from attentionrank_worker.web.ingest_queue import IngestQueue, Job
from attentionrank_worker.web.replies import errors
from attentionrank_worker.web.responses import Json

router = APIRouter(default_response_class=Json)


class Write(BaseModel):
    index: str = Field(min_length=1, max_length=400, description="The watch.")
    keys: list[str] = Field(
        description="The keys of `_source` that the caller sends where a document has them."
    )
    source: dict[str, Any] = Field(description="Those keys of the document.")


class Call(BaseModel):
    plain: Write | None = Field(
        None,
        description="The watch in `index`, the document in `source`, and in `keys` the keys that "
        "the caller sends where a document has them.",
    )
    escaped: Write | None = Field(
        None, description="Instead of `plain`: the same, with %25 for each % and %24 for each $."
    )


class Tagged(BaseModel):
    fields: str = Field(description="What to merge into the document, as JSON.")


_ERRORS = errors(400, 401, 403, 404, 409, 413, 422, 429, 503)
_ERRORS[409]["description"] = "The watch has a query, or reads a field that is not in `keys`."
_ERRORS[413]["description"] = f"The body has over {MAX_BODY_BYTES:,} bytes."
_ERRORS[429]["description"] = f"The queue is full: it takes {MOST_WAITING} documents."
_ERRORS[503]["description"] = (
    f"No tags came in {WAIT_SECONDS} s, or the cluster or the model is not available."
)


def add_route(app: FastAPI, settings: Settings) -> None:
    app.state.ingest_queue = IngestQueue(_Tagger(settings).tag)
    app.include_router(router)


@router.post(ROUTE, response_model=Tagged, responses=_ERRORS)
async def ingest(call: Call, request: Request) -> Json:
    """For `attentionrank pipeline`: the `fields` that a worker would write, as JSON in a string."""
    write = Write(**unescaped(call.escaped.model_dump())) if call.escaped else call.plain
    if write is None:
        raise HTTPException(422, "Give `plain` or `escaped`.")
    size = int(request.headers.get("content-length", MAX_BODY_BYTES))
    job = Job(write.index, write.keys, write.source, size)
    if not request.app.state.ingest_queue.offer(job):
        raise HTTPException(
            429, f"The queue is full: it takes {MOST_WAITING} documents. Send smaller bulks."
        )
    try:
        fields = await asyncio.wait_for(asyncio.wrap_future(job.fields), WAIT_SECONDS)
    except TimeoutError:
        raise HTTPException(
            503, f"The document got no tags in {WAIT_SECONDS} s. Send smaller bulks."
        ) from None
    return Json({"fields": packed_fields(fields)})


class _Tagger:
    def __init__(self, settings: Settings) -> None:
        self._state = settings.state()
        self._extractors = WatchExtractors(self._state, settings.device, settings.threads or 1)

    def tag(self, jobs: list[Job]) -> None:
        watch = find_watch(self._state, jobs[0].index)
        if watch.query or not set(source_keys(watch)) <= set(jobs[0].keys):
            raise HTTPException(
                409, f"The watch {watch.name} has changed. Run `attentionrank pipeline` again."
            )
        extractor = self._extractors.get(watch)
        for chunk in extractor.extractor.batch_size.split(jobs, lambda job: job.size_in_bytes):
            wanted = [job for job in chunk if job.fields.set_running_or_notify_cancel()]
            contents = [watch.content(job.source) for job in wanted]
            results = extractor.extract(contents)
            for job, content, result in zip(wanted, contents, results, strict=True):
                job.fields.set_result(tagged_fields(watch, result, content.digest))
