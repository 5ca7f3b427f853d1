"""Find out what the credentials lack before the first write, by requests that change nothing.

OpenSearch 2 cannot be asked what a user may do, and a trial serves every engine and gateway alike.
"""

import re
from collections.abc import Callable
from typing import ParamSpec
from uuid import uuid4

from attentionrank_indexer.cluster.client import Engine, Json, all_of, path, raise_if_forbidden
from attentionrank_indexer.cluster.mappings import get_mapping
from attentionrank_indexer.cluster.privileges import HIDDEN_DOCUMENTS
from attentionrank_indexer.cluster.survey import Member
from attentionrank_indexer.documents.content import strings_at
from attentionrank_indexer.documents.stamp import field_mappings
from attentionrank_indexer.documents.writes import (
    FAILING_GUARD,
    indices_under_by_query_jobs,
    try_update,
)
from attentionrank_indexer.errors import Forbidden, IndexerError
from attentionrank_indexer.watches.store import State
from attentionrank_indexer.watches.watch import Watch

_MASK = re.compile(r"[\da-f]{64}")
P = ParamSpec("P")


def check_access(state: State, watch: Watch, members: list[Member]) -> None:
    """Raise `Forbidden`, naming the privilege or restriction, if the credentials fall short."""
    engine = state.engine
    if not engine.has_credentials:
        return
    _try_state_index(state)
    if watch.writes_back:
        indices_under_by_query_jobs(engine)
    for index in (member.index for member in members if not member.read_obstacle):
        refuse_hidden_documents(engine, index.name)
        _try(_read_nobody, engine, index.name)
        if not watch.writes_back:
            _try(_refuse_masked_text, engine, watch, index.name)
            continue
        _try(try_update, engine, index.name, _nobody())
        if not index.refresh_obstacle:
            _try(engine.refresh, index.name)
        mapped = get_mapping(engine, index.name).get("properties", {})
        if not field_mappings(watch.target).keys() <= mapped.keys():
            _try(engine.request, "PUT", path(index.name, "_mapping"), {"properties": "no mapping"})


def refuse_hidden_documents(engine: Engine, name: str) -> None:
    """Refuse a role that hides documents. Its searches look whole, but cannot be profiled."""
    if engine.has_credentials:
        _try(engine.search, name, {"query": {"match_none": {}}, "size": 0, "profile": True})


def hides_documents(engine: Engine, name: str) -> bool:
    try:
        refuse_hidden_documents(engine, name)
    except Forbidden as error:
        return str(error) == HIDDEN_DOCUMENTS
    return False


def may_write_state(state: State) -> bool:
    try:
        if state.engine.has_credentials:
            trial = path(state.index, "_doc", "trial")
            _try(state.engine.request, "PUT", trial, {}, require_alias="true")
    except Forbidden:
        return False
    return True


def _try_state_index(state: State) -> None:
    """Try each privilege on the state index. It may not exist yet, and no request here makes it."""
    engine, trial = state.engine, path(state.index, "_doc", "trial")
    state.keys(Watch)
    if not state.exists():
        _try(engine.request, "PUT", path(state.index), {"settings": {"number_of_shards": 0}})
    _try(engine.refresh, state.index)
    _try(engine.request, "PUT", trial, {}, require_alias="true")
    _try(engine.request, "DELETE", trial, None, **FAILING_GUARD)


def _read_nobody(engine: Engine, index: str) -> None:
    (item,) = engine.request("POST", path(index, "_mget"), {"docs": [_nobody()]})["docs"]
    raise_if_forbidden(item.get("error", {}), f"reading a document of {index}")


def _refuse_masked_text(engine: Engine, watch: Watch, index: str) -> None:
    """Refuse a role that masks a text field. OpenSearch gives a hash for each masked value."""
    body = {"query": all_of(watch.query), "size": 5, "_source": list(watch.fields)}
    sources = [hit.get("_source") for hit in engine.search(index, body)["hits"]["hits"]]
    for field in watch.fields:
        texts = list(strings_at(sources, field))
        if texts and all(map(_MASK.fullmatch, texts)):
            raise Forbidden(
                f"{field} of {index} comes as hashes, as masked fields do. Use a role without "
                "masked fields: `attentionrank privileges INDEX` prints one."
            )


def _nobody() -> Json:
    """The address of a document that does not exist."""
    return {"_id": f"attentionrank-trial-{uuid4().hex}", "routing": "trial"}


def _try(request: Callable[P, object], *args: P.args, **params: P.kwargs) -> None:
    """Let only `Forbidden` through. A trial is meant to fail; other errors show it was allowed."""
    try:
        request(*args, **params)
    except Forbidden:
        raise
    except IndexerError:
        pass
