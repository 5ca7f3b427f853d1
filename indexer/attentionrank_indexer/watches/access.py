"""Find out what the credentials lack before the first write, by requests that change nothing.

OpenSearch 2 cannot be asked what a user may do, and a trial serves every engine and gateway alike.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from uuid import uuid4

from attentionrank_indexer.cluster.client import Engine, Json, all_of, path, raise_if_forbidden
from attentionrank_indexer.cluster.indices import Index
from attentionrank_indexer.cluster.mappings import get_mapping
from attentionrank_indexer.cluster.privileges import HIDDEN_DOCUMENTS
from attentionrank_indexer.cluster.survey import Member
from attentionrank_indexer.documents.content import strings_at
from attentionrank_indexer.documents.stamp import field_mappings
from attentionrank_indexer.documents.writes import indices_under_by_query_jobs, try_update
from attentionrank_indexer.errors import Forbidden, IndexerError
from attentionrank_indexer.watches.store import State
from attentionrank_indexer.watches.watch import Watch

_MASK = re.compile(r"[\da-f]{64}")
_NEVER = 2**62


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
        _try_read(engine, index.name)
        if watch.writes_back:
            _try_writes(engine, watch, index)
        else:
            with _only_refusals():
                _refuse_masked_text(engine, watch, index.name)


def refuse_hidden_documents(engine: Engine, name: str) -> None:
    """Refuse a role that hides documents. Its searches look whole, but cannot be profiled."""
    if engine.has_credentials:
        with _only_refusals():
            engine.search(name, {"query": {"match_none": {}}, "size": 0, "profile": True})


def hides_documents(engine: Engine, name: str) -> bool:
    try:
        refuse_hidden_documents(engine, name)
    except Forbidden as error:
        return str(error) == HIDDEN_DOCUMENTS
    return False


def may_write_state(state: State) -> bool:
    try:
        if state.engine.has_credentials:
            with _only_refusals():
                where = path(state.index, "_doc", "trial")
                state.engine.request("PUT", where, {}, require_alias="true")
    except Forbidden:
        return False
    return True


def _try_state_index(state: State) -> None:
    """Try each privilege on the state index. It may not exist yet, and no request here makes it."""
    engine, index = state.engine, state.index
    state.keys(Watch)
    if not state.exists():
        with _only_refusals():
            engine.request("PUT", path(index), {"settings": {"number_of_shards": 0}})
    with _only_refusals():
        engine.refresh(index)
    with _only_refusals():
        engine.request("PUT", path(index, "_doc", "trial"), {}, require_alias="true")
    with _only_refusals():
        engine.request("DELETE", path(index, "_doc", "trial"), if_seq_no=_NEVER, if_primary_term=1)


def _try_read(engine: Engine, index: str) -> None:
    with _only_refusals():
        (item,) = engine.request("POST", path(index, "_mget"), {"docs": [_nobody()]})["docs"]
        raise_if_forbidden(item.get("error", {}), f"reading a document of {index}")


def _try_writes(engine: Engine, watch: Watch, index: Index) -> None:
    with _only_refusals():
        try_update(engine, index.name, _nobody())
    if not index.refresh_obstacle:
        with _only_refusals():
            engine.refresh(index.name)
    mappings = get_mapping(engine, index.name)
    if not field_mappings(watch.target).keys() <= mappings.get("properties", {}).keys():
        with _only_refusals():
            engine.request("PUT", path(index.name, "_mapping"), {"properties": "not a mapping"})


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


@contextmanager
def _only_refusals() -> Iterator[None]:
    """Let only `Forbidden` through. A trial is meant to fail; other errors show it was allowed."""
    try:
        yield
    except Forbidden:
        raise
    except IndexerError:
        pass
