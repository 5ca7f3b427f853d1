"""A watch's lists, for programs."""

from dataclasses import asdict

from pydantic import BaseModel, ConfigDict, Field

from attentionrank.taxonomy import Topic
from attentionrank_indexer.errors import Conflict
from attentionrank_indexer.watches.watch import find_watch
from attentionrank_worker.operations.list_edits import Lists
from attentionrank_worker.teaching.applying import apply
from attentionrank_worker.teaching.forecast import TopicCount, forecast
from attentionrank_worker.web.api import Index
from attentionrank_worker.web.replies import api_router, errors
from attentionrank_worker.web.responses import Json
from attentionrank_worker.web.services import Shared

router = api_router()


class WatchLists(BaseModel):
    model_config = ConfigDict(extra="forbid")  # A misspelt `dry_run` must not apply anything.

    index: str = Field(min_length=1, max_length=400, description="The watch.")
    version: str = Field(description="It changes with any of the lists, whoever changes them.")
    topics: list[Topic] | None = Field(None, description="A topic that keeps its `id` lives on.")
    facets: dict[str, list[Topic]] = Field({}, description="The values, by each facet's name.")
    block: list[str] | None = Field(None, description="The phrases that never become tags.")


class NewLists(WatchLists):
    dry_run: bool = Field(False, description="Change nothing, and give `counts`.")


class Outcome(BaseModel):
    version: str = Field(description="The version of the lists that the watch has now.")
    sampled: int | None = Field(None, description="How many documents `counts` is of.")
    counts: list[TopicCount] | None = Field(None, description="Only with `dry_run`.")


@router.get("/topics", response_model=WatchLists)
def read_lists(services: Shared, index: Index) -> Json:
    """The topics, each facet's values and the blocked phrases. PUT takes the same object."""
    lists = Lists.in_use(services.state, find_watch(services.state, index))
    facets = {facet.name: list(facet.topics) for facet in lists.facet_list}
    given = WatchLists(
        index=index, version=lists.version, topics=lists.topics, facets=facets, block=lists.block
    )
    return Json(given.model_dump(mode="json"))


@router.put("/topics", response_model=Outcome, responses=errors(403, 409, 413, 429))
def replace_lists(given: NewLists, services: Shared) -> Json:
    """Replace the lists that are given, if `version` is the present one. The workers then retag."""
    state, index = services.state, given.index
    watch = find_watch(state, index) if given.dry_run else services.writable_watch(index)
    lists = in_use = Lists.in_use(state, watch)
    if given.version != in_use.version:
        raise Conflict("Someone else has changed the lists. Read them again, and redo your change.")
    for name, topics in {"topics": given.topics, **given.facets}.items():
        lists = lists if topics is None else lists.with_list(name, topics)
    if given.block is not None:
        lists = lists.model_copy(update={"block": given.block})
    with services.watch_extractor(watch):
        if given.dry_run:
            counted = forecast(state, watch, lists.changes_from(in_use))
            return Json({"version": in_use.version, **asdict(counted)})
        saved = apply(state, watch, lists.changes_from(in_use))
    return Json({"version": Lists.in_use(state, saved).version})
