"""Tag one range of one shard: read it, skip what is current, extract, write, record."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from typing import Protocol

from pydantic import BaseModel, ConfigDict, Field

from attentionrank_indexer.cluster.client import Json
from attentionrank_indexer.cluster.shards import Shard
from attentionrank_indexer.cluster.sizes import json_bytes
from attentionrank_indexer.documents.content import Address, Content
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
from attentionrank_indexer.watches.kept_analyses import KeptAnalyses
from attentionrank_indexer.watches.snapshot import Drift
from attentionrank_indexer.watches.store import State
from attentionrank_indexer.watches.tagged_fields import (
    changes_nothing,
    fields_to_update,
    lists_to_update,
)
from attentionrank_indexer.watches.target import Observed, Step, plan
from attentionrank_indexer.watches.watch import Watch

BATCH_SECONDS = 2.0
"""The time a batch should take. Nothing is pre-empted, so live documents wait about this long."""
CRASHES_TO_ISOLATE = 2
CRASHES_TO_FAIL = 4
_CRASHES_TO_SET_ASIDE = 7


class Batch(BaseModel):
    """A task's message. It names a range and holds no text. The aliases are the stored keys."""

    model_config = ConfigDict(validate_by_name=True, serialize_by_alias=True)

    id: str
    watch: str
    index: str
    ledger: str
    generation: int
    work: Work
    seq_range: SeqRange = Field(alias="stretch")
    size: int
    crashes: int = Field(default=0, alias="strikes")
    """How often a process died, or hung, on this range."""
    oldest_first: bool = False
    read_only: bool = False
    """Whether the index has a write block: then close what is current, and stop at what is not."""
    document_bytes: int = 0


class ContentExtractor(Protocol):
    """The steps that `plan` chooses among, and what it asks of the settings."""

    def chunks(self, hits: list[Hit]) -> Iterator[list[Hit]]:
        """Split the hits into the batches that the extractor prefers."""

    def extract(self, documents: list[Content]) -> list[DocumentResult]: ...

    def score(self, hits: list[Hit]) -> list[DocumentResult]:
        """Keep the stored keyphrases and names, and score each list from the stored vector."""

    def relabel(self, hit: Hit) -> DocumentResult:
        """Keep all that is stored, with the topics as the list now names and arranges them."""

    def is_affected(self, hit: Hit, since: str) -> bool:
        """Whether the edits of the owner's lists since that version can change its keyphrases."""

    def is_example(self, content: Content) -> bool: ...


def run_batch(
    state: State,
    batch: Batch,
    extractor_for: Callable[[Watch], ContentExtractor],
    before_write: Callable[[], None],
) -> None:
    """Tag a batch's range. It is safe to run twice, late, or beside any other batch."""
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
    if batch.work == "retag" and ledger.aim.inputs != watch.wanted.inputs:
        raise Withdrawn("The watch has a new target, which the ledger has yet to take up.")
    run = _Pass(state, watch, ledger, batch, extractor)
    if updates := run.updates():
        before_write()
        run.write(updates)
    state.update(Ledger, batch.ledger, lambda ledger: _finish(ledger, batch, run.progress))


class Withdrawn(Unavailable):
    """The watch was paused, cancelled or changed while the batch ran."""


def _watch_if_wanted(state: State, batch: Batch) -> Watch | None:
    watch = state.get(Watch, batch.watch)
    if watch is None or watch.paused or not watch.writes_back:
        return None
    if not batch.ledger.startswith(watch.watch_id):
        return None
    is_stopped = {"live": False, "backfill": not watch.backfill, "retag": watch.is_retag_stopped}
    return None if is_stopped[batch.work] else watch


def _begin(ledger: Ledger, batch: Batch) -> None:
    if ledger.generation == batch.generation:
        ledger.attempts[batch.id] = [batch.seq_range]


def _finish(ledger: Ledger, batch: Batch, progress: Progress) -> None:
    ledger.attempts.pop(batch.id, None)
    if ledger.generation == batch.generation:
        ledger.finish(batch.work, progress)


class _Pass:
    """One pass through a range from one end, which lasts as long as a batch should take."""

    def __init__(
        self, state: State, watch: Watch, ledger: Ledger, batch: Batch, extractor: ContentExtractor
    ) -> None:
        self._state, self._watch, self._ledger, self._batch = state, watch, ledger, batch
        self.progress = Progress(batch.seq_range)
        self._reader = ShardReader(state.engine, ledger.index, ledger.shard, batch.oldest_first)
        self._tenants, self._extractor = Tenants(state, ledger), extractor
        self._kept = KeptAnalyses(state, watch)
        of_retag = ledger.aim.after(ledger.reached)
        self._target = of_retag if batch.work == "retag" else watch.wanted.for_new_writes()
        self._started = time.monotonic()

    def updates(self) -> list[Update]:
        listed = self._list()
        if self._batch.crashes >= _CRASHES_TO_SET_ASIDE:
            self.progress.set_aside = {hit["_seq_no"]: "crashed" for hit in listed}
            return []
        if self._batch.work != "live":  # A new write is in no sample yet.
            self._kept.addresses = list(map(Address.of, listed))
        updates: list[Update] = []
        seen, last_number = 0, None
        for chunk in self._chunks(listed):
            number = chunk[0].seq_no
            # Documents that share a number stay in one batch, since the ledger cannot part them.
            if last_number not in (None, number) and self._elapsed > 2 * BATCH_SECONDS:
                self._stop_before(number)
                break
            by_step: dict[Step, list[Hit]] = defaultdict(list)
            for hit in chunk:
                by_step[self._step(hit)].append(hit)
            to_extract = by_step["extract"]
            if self._batch.read_only and (to_extract or any(self._needed_updates(by_step))):
                self._stop_before(number)
                self.progress.needs_writes = True
                return []
            if to_extract and self._batch.crashes >= CRASHES_TO_ISOLATE:
                self.progress.is_closed = len(listed) == 1
                return [self._update(to_extract[0], self._judge_suspect(to_extract[0]), "extract")]
            updates += self._needed_updates(by_step)
            seen, last_number = seen + len(chunk), chunk[-1].seq_no
        if seen and (seen * 2 >= self._batch.size or self._elapsed > BATCH_SECONDS):
            self.progress.pace = seen / self._elapsed
        return updates

    def write(self, updates: list[Update]) -> None:
        state, watch, ledger, batch = self._state, self._watch, self._ledger, self._batch
        now = _watch_if_wanted(state, batch)
        if (
            now is None
            or (now.version, now.query) != (watch.version, watch.query)
            or now.facet_fields != watch.facet_fields
            or not owns_field(state, watch, ledger.uuid)
        ):
            raise Withdrawn("The watch has changed.")
        place = ledger.index, ledger.uuid, ledger.shard, ledger.history
        shard = Shard(*place, checkpoint=batch.seq_range[1], document_bytes=batch.document_bytes)
        written = write(state.engine, shard, watch.target, updates)
        if written.obstacle:
            raise written.obstacle
        self.progress.own_writes = written.seq_nos
        self.progress.set_aside |= written.rejected
        # A rejected document stays at its number, so leaving that open would repeat this for ever.
        self.progress.is_closed |= bool(written.rejected)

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

    def _chunks(self, listed: list[Json]) -> Iterator[list[Hit]]:
        fields = self._watch.source_fields
        for page in self._reader.with_sources(listed, fields, self._batch.document_bytes):
            yield from self._extractor.chunks([Hit(hit, self._watch) for hit in page])

    def _stop_before(self, number: int) -> None:
        """End the pass before this number. The rest stays owed, and the dispatcher cuts it anew."""
        low, high = self._batch.seq_range
        is_upward = self._batch.oldest_first
        self.progress.seq_range = (low, number - 1) if is_upward else (number + 1, high)

    def _step(self, hit: Hit) -> Step:
        if hit.has_newer_stamp:
            self.progress.set_aside[hit.seq_no] = "newer_stamp_format"
            return "skip"
        if hit.has_unstamped_data and not self._ledger.owns(hit.seq_no):
            self.progress.set_aside[hit.seq_no] = OTHER_DATA
            return "skip"
        if self._tenants.keep(hit):
            return "skip"
        is_example = bool(self._watch.fits) and self._extractor.is_example(hit.content)
        content = Observed(hit.digest, hit.missing, is_example, partial(self._is_affected, hit))
        step = plan(hit.stamp, content, self._target)
        if self._batch.work == "live" and step != "extract":
            # It came with its tags, as from the ingest pipeline.
            self.progress.drift += Drift(new=1) if hit.raw["_version"] == 1 else Drift(pretagged=1)
        return step

    def _is_affected(self, hit: Hit, stamped_version: str) -> bool:
        """Whether list edits since a document was last checked can change its keyphrases.

        A retag leaves the old stamp on a document whose tags stay, so the ledger knows better.
        """
        checked = self._ledger.checked_version(hit.seq_no) if self._batch.work == "retag" else None
        since = checked or stamped_version
        return since != self._watch.version and self._extractor.is_affected(hit, since)

    def _needed_updates(self, by_step: dict[Step, list[Hit]]) -> Iterator[Update]:
        extractor = self._extractor
        for step, hits in by_step.items():
            if step == "skip" or not hits:
                continue
            if step == "extract":
                results = extractor.extract([self._kept.attach(hit.content) for hit in hits])
            elif step == "relabel":
                results = list(map(extractor.relabel, hits))
            else:
                results = extractor.score(hits)
            for hit, result in zip(hits, results, strict=True):
                update = self._update(hit, result, step)
                if self._needs_new_stamp(hit, step) or not changes_nothing(hit, update.body["doc"]):
                    yield update

    def _needs_new_stamp(self, hit: Hit, step: Step) -> bool:
        """Whether to write a document even if its values stay, so that its next look is cheap."""
        is_older = hit.stamp is not None and hit.stamp.version != self._watch.version
        return self._batch.work == "live" if is_older else step == "extract"

    def _judge_suspect(self, hit: Hit) -> DocumentResult:
        if self._batch.crashes >= CRASHES_TO_FAIL:
            return DocumentResult("failed", reason="crashed")
        return self._extractor.extract([hit.content])[0]

    def _update(self, hit: Hit, result: DocumentResult, step: Step) -> Update:
        if self._batch.work == "live":
            stamp = hit.stamp
            is_edited = stamp is not None and stamp.digest != hit.digest
            has_other_labels = stamp and hit.content.labels and stamp.topic_ids != result.topic_ids
            self.progress.drift += Drift(
                new=stamp is None,
                edited=is_edited,
                relabelled=result.has_new_label or bool(is_edited and has_other_labels),
            )
        if step == "score_lists_alone":
            fields = lists_to_update(hit, result)
        else:
            owns_unstamped = self._ledger.owns(hit.seq_no)
            fields = fields_to_update(hit, result, owns_unstamped, keeps_tags=step != "extract")
        address = {key: value for key, value in hit.raw.items() if key != "_source"}
        return Update(address, {"doc": fields}, json_bytes(hit.source))
