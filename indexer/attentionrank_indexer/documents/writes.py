"""The only writes that we make to an owner's documents. They are guarded, and go in bulk.

A write is a partial update. Where that would change one of the owner's numbers, the document is
written whole with its numbers as they were, or else left untouched.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from attentionrank_indexer.cluster.client import Engine, Json, judge, raise_if_forbidden
from attentionrank_indexer.cluster.indices import read_metadata
from attentionrank_indexer.cluster.shards import Shard, started_shards
from attentionrank_indexer.cluster.sizes import in_groups, json_bytes
from attentionrank_indexer.documents import edits, verbatim
from attentionrank_indexer.documents.numbers import NumberCheck
from attentionrank_indexer.documents.reads import address
from attentionrank_indexer.documents.rejections import NOT_PLAIN_JSON, number_reason
from attentionrank_indexer.documents.stamp import stamp_field
from attentionrank_indexer.errors import (
    Blocked,
    Forbidden,
    IndexerError,
    Missing,
    Refused,
    Unavailable,
)

BY_QUERY_JOB = (
    "An update-by-query or delete-by-query job runs on the index. Tagging goes on after it."
)
_DOCUMENT_ERRORS = (
    "mapper_parsing_exception",
    "document_parsing_exception",
    "strict_dynamic_mapping_exception",
)
FAILING_GUARD = {"if_seq_no": 2**62, "if_primary_term": 1}
"""A guard that no document passes, for a write that only tries a privilege."""


@dataclass(frozen=True)
class Update:
    hit: Json
    """The document's hit as it was read, without its source."""
    body: Json
    """The body of the update: `{"doc": fields}`, or one from `edits.removing`."""
    source_bytes: int = 0


@dataclass
class Written:
    seq_nos: list[int] = field(default_factory=list)
    rejected: dict[int, str] = field(default_factory=dict)
    """Why each untouched document was left, by its sequence number. See `explain_rejection`."""
    obstacle: IndexerError | None = None
    """The error that failed some updates, if it is no document's fault."""


@dataclass(frozen=True)
class _Write:
    hit: Json
    body: Json | bytes
    size: int
    """The whole document's size, since the engine holds each document of a bulk in memory."""
    field_at_risk: str | None = None
    """The field that an update would change. With one, the body is the whole document."""


def write(engine: Engine, shard: Shard, target: str, updates: list[Update]) -> Written:
    """Update documents that were read from this shard, unless they have changed since."""
    written = Written()
    unexplained: dict[int, str] = {}
    writes = _lossless_writes(engine, shard, updates, written.rejected)
    for group in in_groups(writes, lambda planned: planned.size):
        for planned, item in _send(engine, shard, group):
            number = planned.hit["_seq_no"]
            if "error" not in item:
                if item["result"] != "noop":
                    written.seq_nos.append(item["_seq_no"])
            elif not _lost_race(item):
                error = judge(item["status"], item["error"], "a tag write")
                if isinstance(error, Forbidden) and (name := planned.field_at_risk) is not None:
                    written.rejected[number] = number_reason("number_needs_privilege", name)
                elif item["status"] != 400 or isinstance(error, Unavailable | Forbidden):
                    written.obstacle = error
                else:
                    is_own = _is_documents_fault(item["error"], target)
                    (written.rejected if is_own else unexplained)[number] = item["error"]["type"]
        if written.obstacle:
            return written
    if updates and not written.seq_nos:  # The documents may have gone with their index.
        _check_shard_unchanged(engine, shard)
    # Where other documents took their update, the fault cannot be the whole index's.
    if written.seq_nos:
        written.rejected |= unexplained
    elif unexplained:
        written.obstacle = Refused(
            f"The index rejects every update ({next(iter(unexplained.values()))}). "
            "See the cluster's log for the cause."
        )
    return written


def _lossless_writes(
    engine: Engine, shard: Shard, updates: list[Update], rejected: dict[int, str]
) -> Iterator[_Write]:
    """How each update can be made without a loss. Those that cannot are added to `rejected`."""
    check = NumberCheck(engine, shard.index)
    documents = verbatim.read_documents(engine, shard, [update.hit for update in updates])
    for update, document in zip(updates, documents, strict=True):
        number = update.hit["_seq_no"]
        if document is None:
            continue  # The guard would stop this write.
        if document.source is None:
            rejected[number] = NOT_PLAIN_JSON
        elif (name := check.field_at_risk(document.source)) is None:
            size = json_bytes(update.body) + max(update.source_bytes, document.size)
            yield _Write(update.hit, update.body, size)
        elif check.derives_vectors:
            rejected[number] = number_reason("number_beside_vectors", name)
        elif check.has_final_pipeline:
            rejected[number] = number_reason("number_behind_pipeline", name)
        else:
            before = verbatim.dumps(document.source)
            edits.apply(update.body, document.source)
            if (whole := verbatim.dumps(document.source)) != before:
                yield _Write(update.hit, whole, len(whole), name)


def _send(engine: Engine, shard: Shard, group: list[_Write]) -> Iterator[tuple[_Write, Json]]:
    """Send the writes, and yield each with its result.

    Whole writes get a bulk of their own, since OpenSearch refuses all of a bulk for one action
    that the role lacks. They pass the index's default pipeline by.
    """
    partial = [planned for planned in group if planned.field_at_risk is None]
    whole = [planned for planned in group if planned.field_at_risk is not None]
    for action, bulk, params in (("update", partial, {}), ("index", whole, {"pipeline": "_none"})):
        if bulk:
            _check_shard_unchanged(engine, shard)
            if bulk is whole:
                # A role that hides fields may write a document, and would drop those fields.
                try_update(engine, shard.index, address(bulk[0].hit))
            lines = (line for w in bulk for line in ({action: guarded_address(w.hit)}, w.body))
            yield from zip(bulk, engine.bulk(shard.index, lines, **params), strict=True)


def try_update(engine: Engine, index: str, where: Json) -> None:
    """Raise `Forbidden` if the role may not update, or hides fields. It changes nothing."""
    (item,) = engine.bulk(index, [{"update": where | FAILING_GUARD}, {"doc": {}}])
    raise_if_forbidden(item.get("error", {}), f"a tag write to {index}")


def _is_documents_fault(error: Json, target: str) -> bool:
    """Whether the error says that the mapping rejects one of the owner's own values."""
    reason = str(error.get("reason"))
    names_ours = any(f"[{name}]" in reason for name in (target, stamp_field(target)))
    return (error["type"] in _DOCUMENT_ERRORS and not names_ours) or "immense term" in reason


def guarded_address(hit: Json) -> Json:
    """The hit's address and version guard, with no upsert, so a deleted document stays deleted."""
    return address(hit) | {"if_seq_no": hit["_seq_no"], "if_primary_term": hit["_primary_term"]}


def _lost_race(item: Json) -> bool:
    """Whether another write came first. That one has a later sequence number, and its own turn."""
    return bool(item["status"] == 409 or item["error"]["type"] == "document_missing_exception")


def _check_shard_unchanged(engine: Engine, shard: Shard) -> None:
    if shard.index in indices_under_by_query_jobs(engine):
        raise Unavailable(BY_QUERY_JOB)
    # A write would create a deleted index again, and in a new one our guard could fit a stranger.
    try:
        histories = {(s.uuid, s.number, s.history) for s in started_shards(engine, [shard.index])}
    except Missing:
        histories = set()
    if (shard.uuid, shard.number, shard.history) not in histories:
        raise Unavailable(
            "The shard is down, or its index was deleted or restored. Work follows what is there."
        )


def indices_under_by_query_jobs(engine: Engine) -> set[str]:
    """The indices under a by-query job, which aborts or skips a document if we write between."""
    wanted = "nodes.*.tasks.*.description"
    reply = engine.request(
        "GET", "/_tasks", actions="*byquery", detailed="true", filter_path=wanted
    )
    targets = set()
    for node in reply.get("nodes", {}).values():
        for task in node["tasks"].values():
            match = re.match(r"[\w-]+ \[([^\]]*)\]", task["description"])
            targets.add((match[1].replace(" ", "") if match else "") or "*")
    return {index for names in targets for index in _concrete(engine, names)}


def _concrete(engine: Engine, names: str) -> list[str]:
    """The indices of these names, from the cluster state: our role need not cover a job's alias."""
    try:
        return list(read_metadata(engine, names.split(",")))
    except (Forbidden, Missing, Blocked):
        return names.split(",")
