"""The ledger: which ranges of one shard's sequence numbers are done, and which are owed."""

import time
from dataclasses import dataclass, field
from typing import Literal, Self

from attentionrank_indexer.cluster.client import Json, all_of, any_of
from attentionrank_indexer.cluster.indices import Index
from attentionrank_indexer.cluster.shards import Shard
from attentionrank_indexer.documents.further import Further
from attentionrank_indexer.progress.seq_ranges import (
    SeqRange,
    SeqRanges,
    coarsened,
    merged,
    within,
    without,
)
from attentionrank_indexer.watches.snapshot import Drift
from attentionrank_indexer.watches.store import StateRecord
from attentionrank_indexer.watches.watch import Retag, Watch

Work = Literal["live", "backfill", "retag"]
WORK: tuple[Work, ...] = ("live", "retag", "backfill")
OTHER_DATA = "field_holds_other_data"

_RECENT_SECONDS = 300
_RATE_SECONDS = 30
_MOST_RANGES_SET_ASIDE = 5000
_FORMAT_1_SET_ASIDE = 500


@dataclass
class Progress:
    """What one batch achieved."""

    seq_range: SeqRange
    """What it went through."""
    is_closed: bool = True
    """False if documents of the range are left for another batch."""
    needs_writes: bool = False
    own_writes: list[int] = field(default_factory=list)
    drift: Drift = field(default_factory=Drift)
    set_aside: dict[int, str] = field(default_factory=dict)
    pace: float | None = None


class Ledger(StateRecord):
    kind = "ledger"
    index: str
    uuid: str
    shard: int
    history: str
    term: int
    scope: Json
    """The alias's filter and the watch's query."""
    origin: int
    """The checkpoint when the watch began: live work lies above, backfill at and below."""
    generation: int = 0
    """Rises whenever ranges are reopened, so that a late task cannot close them again."""
    done: SeqRanges = []
    redo: SeqRanges = []
    retag: Retag = Retag()
    last_retag: int = 0
    recent: tuple[SeqRanges, SeqRanges] = ([], [])
    recent_since: float = 0
    attempts: dict[str, SeqRanges] = {}
    """By batch: begun and never finished."""
    set_aside: dict[int, str] = {}
    """How the first release kept `unstamped`, by sequence number. `catch_up` moves it there."""
    unstamped: dict[str, SeqRanges] = {}
    """By reason: the documents that were set aside, since they could not even be stamped."""
    retry: SeqRanges = []
    """What was set aside and is owed again, as live work."""
    is_checked: bool = True
    """The index has passed the preflight since this history began."""
    further: list[Further] = []
    """The further fields that have been checked and mapped in the index."""
    is_resized: bool = False
    needs_writes: bool = False
    """The index has a write block, and a document here is due."""
    has_other_data: bool = False
    """Our field held the owner's data before the watch began, where the preflight missed it."""
    drift: Drift = Drift()
    pace: float | None = None
    """Documents a second that one process managed in the last batch."""
    written: int = 0
    written_by_second: dict[int, int] = {}

    @classmethod
    def open(
        cls, watch: Watch, index: Index, shard: Shard, origin: int = -1, is_checked: bool = True
    ) -> Self:
        return cls(
            key=shard.ledger_key(watch.watch_id),
            watch_id=watch.watch_id,
            index=shard.index,
            uuid=shard.uuid,
            shard=shard.number,
            history=shard.history,
            term=index.terms[shard.number],
            scope=all_of(index.filter, watch.query),
            origin=origin,
            last_retag=watch.last_retag,
            is_checked=is_checked,
            further=watch.further if is_checked else [],
            is_resized=index.is_resized,
        )

    def mark_checked(self, further: list[Further]) -> None:
        self.is_checked, self.further = True, further

    def has_fields_of(self, watch: Watch) -> bool:
        return set(watch.further) <= set(self.further)

    def owns(self, seq_no: int) -> bool:
        """Whether what this write put into our field without a stamp counts as our own old tags."""
        return seq_no > self.origin and not self.has_other_data

    def owed(self, work: Work, watch: Watch, checkpoint: int) -> SeqRanges:
        if not watch.writes_back:
            return []
        if work == "live":
            new = without([(self.origin + 1, checkpoint)], self.done)
            return merged([*new, *within(self.retry, (0, checkpoint))])
        if work == "backfill":
            return without([(0, min(self.origin, checkpoint))], self.done) if watch.backfill else []
        return within(self.redo, (0, checkpoint))

    def query(self, work: Work, watch: Watch, ranges: SeqRanges) -> Json:
        clauses = [{"range": {"_seq_no": {"gte": low, "lte": high}}} for low, high in ranges]
        return all_of(
            any_of(*clauses), self.scope, watch.stale(self.retag) if work == "retag" else None
        )

    def catch_up(self, watch: Watch, index: Index, shard: Shard) -> None:
        """Reopen what a new primary, a new filter or a retag calls for."""
        term, scope = index.terms[self.shard], all_of(index.filter, watch.query)
        generation = self.generation
        if index.is_resized and not self.is_resized:
            # The first release could close a number before all documents that share it were done.
            self.done, self.is_resized, self.generation = [], True, self.generation + 1
        if self.set_aside:
            self._adopt_set_aside()
        if term > self.term:
            # An edit that the old primary never replicated may have hidden a document from us.
            self.done = without(self.done, [*self.recent[0], *self.recent[1]])
            self.term, self.generation = term, self.generation + 1
        if scope != self.scope:
            self.done, self.scope, self.generation = [], scope, self.generation + 1
        for number in sorted(number for number in watch.retags if number > self.last_retag):
            self._begin_retag(watch.retags[number], shard.checkpoint)
            self.last_retag, self.generation = number, self.generation + 1
        if self.generation != generation or not index.write_obstacle:
            self.needs_writes = False

    def _adopt_set_aside(self) -> None:
        if len(self.set_aside) >= _FORMAT_1_SET_ASIDE:
            self.retry = self.done  # It kept no more than that, so the others must be found again.
        self._put_aside(self.set_aside)
        self.set_aside = {}

    def _put_aside(self, reasons: dict[int, str]) -> None:
        numbers = [(number, number) for number in reasons]
        kept = {reason: without(ranges, numbers) for reason, ranges in self.unstamped.items()}
        for number, reason in reasons.items():
            kept.setdefault(reason, []).append((number, number))
            self.has_other_data |= reason == OTHER_DATA and number <= self.origin
        self.unstamped = {
            reason: coarsened(merged(ranges), _MOST_RANGES_SET_ASIDE)
            for reason, ranges in kept.items()
            if ranges
        }

    def unfinished_retag(self, watch: Watch) -> Retag | None:
        retag = self.retag if self.redo else Retag()
        for number in sorted(number for number in watch.retags if number > self.last_retag):
            retag = Retag() if watch.retags[number] == Retag() else retag | watch.retags[number]
        return None if retag == Retag() else retag

    def inherit(self, retag: Retag, checkpoint: int) -> None:
        self._begin_retag(retag, checkpoint)
        self.generation += 1

    def _begin_retag(self, retag: Retag, checkpoint: int) -> None:
        if retag == Retag():
            self.redo = []
            return
        self.retag = self.retag | retag if self.redo else retag
        self.redo = merged([(0, max([checkpoint, *(high for _, high in self.done)]))])
        if "failed" in retag.statuses:
            aside = (seq_range for ranges in self.unstamped.values() for seq_range in ranges)
            self.retry, self.unstamped = merged([*self.retry, *aside]), {}

    def finish(self, work: Work, progress: Progress) -> None:
        # Our own writes need no second look, and the bulk reply has told us their numbers.
        finished = [(number, number) for number in progress.own_writes]
        closed = [progress.seq_range] if progress.is_closed else []
        # A batch spans gaps, and what lies in them may be owed as another kind of work.
        if work == "retag":
            self.redo = without(self.redo, closed)
        elif work == "live":
            self.retry = without(self.retry, closed)
            finished += without(closed, [(0, self.origin)])
        else:
            finished += closed
        self.needs_writes |= progress.needs_writes
        self.done = merged([*self.done, *finished])
        self._remember(finished)
        left = {
            batch: without(tried, [progress.seq_range]) for batch, tried in self.attempts.items()
        }
        self.attempts = {batch: tried for batch, tried in left.items() if tried}
        if progress.set_aside:
            self._put_aside(progress.set_aside)
        self.drift += progress.drift
        self.pace = progress.pace or self.pace
        self._count(len(progress.own_writes))

    def _remember(self, finished: SeqRanges) -> None:
        older, newer = self.recent
        if time.time() - self.recent_since > _RECENT_SECONDS:
            older, newer, self.recent_since = newer, [], time.time()
        self.recent = (older, merged([*newer, *finished]))

    def _count(self, written: int) -> None:
        if written:
            now = int(time.time())
            counts = self.written_lately()
            self.written_by_second = counts | {now: counts.get(now, 0) + written}
            self.written += written

    def written_lately(self) -> dict[int, int]:
        since = time.time() - _RATE_SECONDS
        return {second: count for second, count in self.written_by_second.items() if second > since}
