"""Tag one range of one shard: read it, skip what is current, extract, write, record."""

import time
from collections.abc import Callable
from typing import Protocol

from pydantic import BaseModel, ConfigDict, Field

from attentionrank_indexer.cluster.client import Json
from attentionrank_indexer.cluster.indices import Shard
from attentionrank_indexer.documents.content import Content
from attentionrank_indexer.documents.reads import PAGE, read_newest, refuse_external_versions
from attentionrank_indexer.documents.stamp import Verdict, make_stamp, stamp_field
from attentionrank_indexer.documents.writes import Update, write
from attentionrank_indexer.errors import Unavailable
from attentionrank_indexer.progress.ledger import Ledger, Progress, Work
from attentionrank_indexer.progress.seq_ranges import SeqRange
from attentionrank_indexer.watches.field_ownership import owns_field
from attentionrank_indexer.watches.hit import Hit
from attentionrank_indexer.watches.store import State
from attentionrank_indexer.watches.watch import Watch

BATCH_SECONDS = 2.0
"""What a batch should take. Nothing is pre-empted, so live documents wait about this long."""
STRIKES_TO_FAIL = 4
_STRIKES_TO_SET_ASIDE = 7
_MAX_TAG_CHARACTERS = 256


class Batch(BaseModel):
    """A task's message. It names a range and holds no text."""

    model_config = ConfigDict(validate_by_name=True, serialize_by_alias=True)

    id: str
    watch: str
    index: str
    ledger: str
    generation: int
    work: Work
    seq_range: SeqRange = Field(alias="stretch")
    """Queued tasks keep the key that format 1 gave it."""
    size: int
    strikes: int = 0
    """How often a process died, or hung, on this range."""


class ContentExtractor(Protocol):
    chunk: int
    """How many documents it likes to get at once."""

    def extract(self, documents: list[Content]) -> list[Verdict]: ...


def run_batch(
    state: State,
    batch: Batch,
    extractor_for: Callable[[Watch], ContentExtractor],
    before_write: Callable[[], None],
) -> None:
    """Safe to run twice, late, or beside any other batch."""
    watch = _watch_if_wanted(state, batch)
    if watch is None:
        return
    extractor = extractor_for(watch)
    ledger = state.update(Ledger, batch.ledger, lambda ledger: _begin(ledger, batch))
    if ledger is None or ledger.generation != batch.generation:
        return
    progress = Progress(batch.seq_range)
    updates = _Pass(state, watch, ledger, batch, progress).updates(extractor)
    if updates:
        before_write()
        _write(state, watch, ledger, batch, updates, progress)
    state.update(Ledger, batch.ledger, lambda ledger: _finish(ledger, batch, progress))


class Withdrawn(Unavailable):
    """The watch was paused, cancelled or changed while the batch ran."""


def _watch_if_wanted(state: State, batch: Batch) -> Watch | None:
    watch = state.get(Watch, batch.watch)
    if watch is None or watch.paused or not batch.ledger.startswith(watch.watch_id):
        return None
    return watch if watch.backfill or batch.work != "backfill" else None


def _begin(ledger: Ledger, batch: Batch) -> None:
    if ledger.generation == batch.generation:
        ledger.attempts[batch.id] = [batch.seq_range]


def _finish(ledger: Ledger, batch: Batch, progress: Progress) -> None:
    ledger.attempts.pop(batch.id, None)
    if ledger.generation == batch.generation:
        ledger.finish(batch.work, progress)


def _write(
    state: State,
    watch: Watch,
    ledger: Ledger,
    batch: Batch,
    updates: list[Update],
    progress: Progress,
) -> None:
    now = _watch_if_wanted(state, batch)
    if (
        now is None
        or (now.version, now.query) != (watch.version, watch.query)
        or not owns_field(state, watch, ledger.uuid)
    ):
        raise Withdrawn("The watch has changed.")
    shard = Shard(ledger.index, ledger.uuid, ledger.shard, ledger.history, batch.seq_range[1])
    written = write(state.engine, shard, updates)
    if written.obstacle:
        raise written.obstacle
    progress.own_writes = written.seq_nos
    progress.set_aside |= written.rejected


class _Pass:
    """Goes down a range from its newest document, for as long as a batch should take."""

    def __init__(
        self, state: State, watch: Watch, ledger: Ledger, batch: Batch, progress: Progress
    ) -> None:
        self._engine, self._watch, self._ledger = state.engine, watch, ledger
        self._batch, self._progress = batch, progress
        self._started = time.monotonic()

    def updates(self, extractor: ContentExtractor) -> list[Update]:
        if self._batch.strikes >= _STRIKES_TO_SET_ASIDE:
            self._progress.set_aside = {hit.seq_no: "crashed" for hit in self._read(source=False)}
            return []
        hits = self._read(self._watch.source_fields)
        due = [hit for hit in hits if self._is_due(hit)]
        if self._batch.strikes >= STRIKES_TO_FAIL and len(due) == 1:
            return [self._update(due[0], Verdict("failed", reason="crashed"))]
        updates: list[Update] = []
        while len(updates) < len(due) and not (updates and self._elapsed > 2 * BATCH_SECONDS):
            chunk = due[len(updates) : len(updates) + extractor.chunk]
            updates += map(self._update, chunk, extractor.extract([hit.content for hit in chunk]))
        if len(updates) < len(due):
            self._stop_at(due[len(updates)].seq_no + 1)
        if len(hits) * 2 >= self._batch.size or self._elapsed > BATCH_SECONDS:
            self._progress.pace = (len(hits) - len(due) + len(updates)) / self._elapsed
        return updates

    @property
    def _elapsed(self) -> float:
        return time.monotonic() - self._started

    def _read(self, source: list[str] | bool) -> list[Hit]:
        ledger = self._ledger
        query = ledger.query(self._batch.work, self._watch, [self._batch.seq_range])
        hits = read_newest(self._engine, ledger.index, ledger.shard, query, source)
        if not self._watch.allow_external_versions:
            refuse_external_versions(ledger.index, hits)
        if len(hits) == PAGE:
            self._stop_at(hits[-1]["_seq_no"])
        return [Hit(hit, self._watch) for hit in hits]

    def _stop_at(self, low: int) -> None:
        """The rest of the range stays owed, and the dispatcher cuts it anew."""
        self._progress.seq_range = (low, self._batch.seq_range[1])

    def _is_due(self, hit: Hit) -> bool:
        if hit.not_ours:
            self._progress.set_aside[hit.seq_no] = hit.not_ours
            return False
        return self._batch.work == "retag" or not hit.is_current

    def _update(self, hit: Hit, verdict: Verdict) -> Update:
        if self._batch.work == "live":
            self._progress.drift.new += hit.stamp is None
            self._progress.drift.edited += (
                hit.stamp is not None and hit.stamp["digest"] != hit.digest
            )
        return hit.raw, {"doc": tagged_fields(self._watch, verdict, hit.digest)}


def tagged_fields(watch: Watch, verdict: Verdict, digest: str) -> Json:
    stamp = make_stamp(
        verdict,
        version=watch.version,
        snapshot=watch.snapshot_in_use,
        digest=digest,
        watch=watch.mark,
    )
    tags = [tag for tag in verdict.tags if len(tag) <= _MAX_TAG_CHARACTERS]
    return {watch.target: tags, stamp_field(watch.target): stamp}
