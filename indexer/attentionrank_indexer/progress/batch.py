"""Tag one range of one shard: read it, skip what is current, extract, write, record."""

import time
from collections.abc import Callable, Iterator
from typing import Protocol

from pydantic import BaseModel, ConfigDict, Field

from attentionrank_indexer.cluster.client import Json
from attentionrank_indexer.cluster.shards import Shard
from attentionrank_indexer.cluster.sizes import json_bytes
from attentionrank_indexer.documents.content import Content
from attentionrank_indexer.documents.further import strings_in
from attentionrank_indexer.documents.reads import ShardReader, refuse_external_versions
from attentionrank_indexer.documents.stamp import DocumentResult
from attentionrank_indexer.documents.writes import Update, write
from attentionrank_indexer.errors import Unavailable
from attentionrank_indexer.progress.ledger import OTHER_DATA, Ledger, Progress, Work
from attentionrank_indexer.progress.seq_ranges import MOST_IN_A_QUERY, SeqRange, coarsened, within
from attentionrank_indexer.progress.tenants import Tenants
from attentionrank_indexer.watches.access import refuse_hidden_documents
from attentionrank_indexer.watches.field_ownership import owns_field
from attentionrank_indexer.watches.hit import Hit
from attentionrank_indexer.watches.snapshot import Drift
from attentionrank_indexer.watches.store import State
from attentionrank_indexer.watches.tagged_fields import changes_nothing, fields_to_update
from attentionrank_indexer.watches.watch import Watch

BATCH_SECONDS = 2.0
"""What a batch should take. Nothing is pre-empted, so live documents wait about this long."""
CRASHES_TO_ISOLATE = 2
CRASHES_TO_FAIL = 4
_CRASHES_TO_SET_ASIDE = 7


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
    crashes: int = Field(default=0, alias="strikes")
    """How often a process died, or hung, on this range."""
    oldest_first: bool = False
    read_only: bool = False
    """The index has a write block: close what is current, and stop at what is not."""
    document_bytes: int = 0


class ContentExtractor(Protocol):
    def chunks(self, hits: list[Hit]) -> Iterator[list[Hit]]:
        """As it likes to get them at once."""

    def extract(self, documents: list[Content]) -> list[DocumentResult]: ...

    def is_affected(self, hit: Hit, since: str) -> bool:
        """Whether the small edits since that version can change the document's tags."""

    def revise(self, hit: Hit, since: str) -> DocumentResult | None:
        """What those edits make of its stored tags. None if the model must read it again."""

    def contradicts_fit(self, hit: Hit) -> bool:
        """Whether it has a topic that has left the list, or as an example other than its own."""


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
    refuse_hidden_documents(state.engine, batch.index)  # Or their range would count as done.
    extractor = extractor_for(watch)
    ledger = state.update(Ledger, batch.ledger, lambda ledger: _begin(ledger, batch))
    if ledger is None or ledger.generation != batch.generation:
        return
    if not (batch.read_only or ledger.has_fields_of(watch)):
        raise Withdrawn("The watch has gained a field that is not yet mapped in this index.")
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
    if watch is None or watch.paused or not watch.writes_back:
        return None
    if not batch.ledger.startswith(watch.watch_id):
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
        or (now.version, now.query, now.further) != (watch.version, watch.query, watch.further)
        or not owns_field(state, watch, ledger.uuid)
    ):
        raise Withdrawn("The watch has changed.")
    place = ledger.index, ledger.uuid, ledger.shard, ledger.history
    shard = Shard(*place, checkpoint=batch.seq_range[1], document_bytes=batch.document_bytes)
    written = write(state.engine, shard, watch.target, updates)
    if written.obstacle:
        raise written.obstacle
    progress.own_writes = written.seq_nos
    progress.set_aside |= written.rejected
    # A rejected document stays at its number, so leaving that open would repeat this for ever.
    progress.is_closed |= bool(written.rejected)


class _Pass:
    """Goes through a range from one end, for as long as a batch should take."""

    def __init__(
        self, state: State, watch: Watch, ledger: Ledger, batch: Batch, progress: Progress
    ) -> None:
        self._watch, self._ledger, self._batch, self._progress = watch, ledger, batch, progress
        self._reader = ShardReader(state.engine, ledger.index, ledger.shard, batch.oldest_first)
        self._tenants = Tenants(state, ledger)
        self._started = time.monotonic()

    def updates(self, extractor: ContentExtractor) -> list[Update]:
        listed = self._list()
        if self._batch.crashes >= _CRASHES_TO_SET_ASIDE:
            self._progress.set_aside = {hit["_seq_no"]: "crashed" for hit in listed}
            return []
        updates: list[Update] = []
        seen, last_number = 0, None
        for chunk in self._chunks(listed, extractor):
            number = chunk[0].seq_no
            # Documents that share a number stay in one batch, since the ledger cannot part them.
            if last_number not in (None, number) and self._elapsed > 2 * BATCH_SECONDS:
                self._stop_before(number)
                break
            due = [hit for hit in chunk if self._is_due(hit, extractor)]
            if due and self._batch.read_only:
                self._stop_before(due[0].seq_no)
                self._progress.needs_writes = True
                return []
            if due and self._batch.crashes >= CRASHES_TO_ISOLATE:
                self._progress.is_closed = len(listed) == 1
                return [self._update(due[0], self._judge_suspect(due[0], extractor))]
            if due:
                updates += self._needed_updates(due, extractor)
            seen, last_number = seen + len(chunk), chunk[-1].seq_no
        if seen and (seen * 2 >= self._batch.size or self._elapsed > BATCH_SECONDS):
            self._progress.pace = seen / self._elapsed
        return updates

    def _needed_updates(self, due: list[Hit], extractor: ContentExtractor) -> Iterator[Update]:
        to_read = []
        for hit in due:
            since = self._last_good_version(hit)
            if result := extractor.revise(hit, since) if since else None:
                update = self._update(hit, result, is_revised=True)
                yield from [update] * self._is_needed(hit, update)
            else:
                to_read.append(hit)
        results = extractor.extract([hit.content for hit in to_read]) if to_read else []
        for hit, result in zip(to_read, results, strict=True):
            update = self._update(hit, result)
            yield from [update] * self._is_needed(hit, update)

    @property
    def _elapsed(self) -> float:
        return time.monotonic() - self._started

    def _list(self) -> list[Json]:
        ledger, batch = self._ledger, self._batch
        owed = within(ledger.owed(batch.work, self._watch, batch.seq_range[1]), batch.seq_range)
        if not owed:
            return []
        query = ledger.query(batch.work, self._watch, coarsened(owed, MOST_IN_A_QUERY))
        page = self._reader.page(query)
        if not (self._watch.allow_external_versions or batch.read_only):
            refuse_external_versions(ledger.index, page.hits, ledger.is_resized)
        if not page.is_last:
            self._stop_before(page.hits[-1]["_seq_no"] + (1 if batch.oldest_first else -1))
        return page.hits

    def _chunks(self, listed: list[Json], extractor: ContentExtractor) -> Iterator[list[Hit]]:
        fields = self._watch.source_fields
        for page in self._reader.with_sources(listed, fields, self._batch.document_bytes):
            yield from extractor.chunks([Hit(hit, self._watch) for hit in page])

    def _stop_before(self, number: int) -> None:
        """The rest of the range stays owed, and the dispatcher cuts it anew."""
        low, high = self._batch.seq_range
        is_upward = self._batch.oldest_first
        self._progress.seq_range = (low, number - 1) if is_upward else (number + 1, high)

    def _judge_suspect(self, hit: Hit, extractor: ContentExtractor) -> DocumentResult:
        if self._batch.crashes >= CRASHES_TO_FAIL:
            return DocumentResult("failed", reason="crashed")
        return extractor.extract([hit.content])[0]

    def _is_due(self, hit: Hit, extractor: ContentExtractor) -> bool:
        if hit.has_newer_stamp:
            self._progress.set_aside[hit.seq_no] = "newer_stamp_format"
            return False
        if hit.has_unstamped_data and not self._ledger.owns(hit.seq_no):
            self._progress.set_aside[hit.seq_no] = OTHER_DATA
            return False
        if self._tenants.keep(hit):
            return False
        if since := self._last_good_version(hit):
            return extractor.is_affected(hit, since) or self._contradicts_fit(hit, extractor)
        if self._batch.work == "retag" or not hit.is_current:
            return True
        if self._batch.work == "live":  # It came with its tags, as from the ingest pipeline.
            self._progress.drift += Drift(new=1) if hit.raw["_version"] == 1 else Drift(pretagged=1)
        return self._contradicts_fit(hit, extractor)

    def _contradicts_fit(self, hit: Hit, extractor: ContentExtractor) -> bool:
        """A retag misses an old copy that is written back after it, and a late batch's write."""
        return self._watch.topics is not None and extractor.contradicts_fit(hit)

    def _last_good_version(self, hit: Hit) -> str | None:
        """The version whose tags the document has, if only small edits have been made since."""
        watch, stamp, version = self._watch, hit.stamp, hit.version
        if not (stamp and version and version in watch.earlier and hit.is_whole):
            return None
        if stamp.get("status") == "failed" or self._batch.crashes or not watch.has_snapshot:
            return None
        if self._batch.work != "retag":
            return version  # The owner may have written back an old copy.
        retag = self._ledger.retag
        has_old_df = retag.old_snapshot and stamp.get("snapshot") != watch.snapshot_in_use
        is_asked_for = (
            has_old_df or stamp.get("status") in retag.statuses or self._has_old_topics(hit)
        )
        return None if is_asked_for else watch.earlier[version]

    def _has_old_topics(self, hit: Hit) -> bool:
        """Whether the retag is after the topics of an earlier fit, and this document has them."""
        retag, watch = self._ledger.retag, self._watch
        if self._batch.work != "retag" or not watch.topics or hit.fit == watch.topics.number:
            return False
        stored = strings_in(hit.source, watch.target, "topics")
        has_dropped_topic = not set(retag.topics).isdisjoint(stored)
        return retag.old_topics or has_dropped_topic or (retag.without_topic and not stored)

    def _is_needed(self, hit: Hit, update: Update) -> bool:
        """A live write gets its new stamp in any case, so that the next one needs no model."""
        is_only_refitted = self._has_old_topics(hit) and hit.is_current
        may_skip = self._batch.work != "live" and (
            self._last_good_version(hit)
            or (is_only_refitted and not self._ledger.retag.old_snapshot)
        )
        return not (may_skip and changes_nothing(hit, update.body["doc"]))

    def _update(self, hit: Hit, result: DocumentResult, is_revised: bool = False) -> Update:
        if self._batch.work == "live":
            is_edited = hit.stamp is not None and hit.stamp["digest"] != hit.digest
            has_other_labels = hit.content.labels and hit.topic_ids != list(result.topic_ids)
            self._progress.drift += Drift(
                new=hit.stamp is None,
                edited=is_edited,
                relabelled=result.has_new_label or bool(is_edited and has_other_labels),
            )
        fields = fields_to_update(hit, result, self._ledger.owns(hit.seq_no), is_revised)
        address = {key: value for key, value in hit.raw.items() if key != "_source"}
        return Update(address, {"doc": fields}, json_bytes(hit.source))
