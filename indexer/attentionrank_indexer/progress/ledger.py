"""The ledger: which ranges of one shard's sequence numbers are done, and which are owed."""

import time
from dataclasses import dataclass, field
from typing import Literal, Self

from attentionrank_indexer.cluster.client import Json, all_of, any_of
from attentionrank_indexer.cluster.indices import Index, Shard
from attentionrank_indexer.progress.seq_ranges import SeqRange, SeqRanges, merged, without
from attentionrank_indexer.watches.store import StateRecord
from attentionrank_indexer.watches.watch import Drift, Retag, Watch

Work = Literal["live", "backfill", "retag"]
WORK: tuple[Work, ...] = ("live", "retag", "backfill")

_RECENT_SECONDS = 300
_RATE_SECONDS = 30
_SET_ASIDE_KEPT = 500


@dataclass
class Progress:
    """What one batch achieved."""

    seq_range: SeqRange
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
    """By sequence number: why a document could not even be stamped."""
    drift: Drift = Drift()
    pace: float | None = None
    """Documents a second that one process managed in the last batch."""
    written: int = 0
    written_by_second: dict[int, int] = {}

    @classmethod
    def open(cls, watch: Watch, index: Index, shard: Shard, origin: int = -1) -> Self:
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
        )

    def owed(self, work: Work, watch: Watch, checkpoint: int) -> SeqRanges:
        if work == "live":
            return without([(self.origin + 1, checkpoint)], self.done)
        if work == "backfill":
            return without([(0, min(self.origin, checkpoint))], self.done) if watch.backfill else []
        return without(self.redo, [(checkpoint + 1, 2**63)])

    def query(self, work: Work, watch: Watch, ranges: SeqRanges) -> Json:
        clauses = [{"range": {"_seq_no": {"gte": low, "lte": high}}} for low, high in ranges]
        return all_of(
            any_of(*clauses), self.scope, watch.stale(self.retag) if work == "retag" else None
        )

    def catch_up(self, watch: Watch, index: Index, shard: Shard) -> None:
        """Reopen what a new primary, a new filter or a retag calls for."""
        term, scope = index.terms[self.shard], all_of(index.filter, watch.query)
        if term > self.term:
            # An edit that the old primary never replicated may have hidden a document from us.
            self.done = without(self.done, [*self.recent[0], *self.recent[1]])
            self.term, self.generation = term, self.generation + 1
        if scope != self.scope:
            self.done, self.scope, self.generation = [], scope, self.generation + 1
        for number in sorted(number for number in watch.retags if number > self.last_retag):
            self._begin_retag(watch.retags[number], shard.checkpoint)
            self.last_retag, self.generation = number, self.generation + 1

    def _begin_retag(self, retag: Retag, checkpoint: int) -> None:
        if retag == Retag():
            self.redo = []
            return
        self.retag = self.retag | retag if self.redo else retag
        self.redo = merged([(0, max([checkpoint, *(high for _, high in self.done)]))])
        if "failed" in retag.statuses:
            self.done = without(self.done, [(number, number) for number in self.set_aside])
            self.set_aside = {}

    def finish(self, work: Work, progress: Progress) -> None:
        # Our own writes need no second look, and the bulk reply has told us their numbers.
        finished = [(number, number) for number in progress.own_writes]
        if work == "retag":
            self.redo = without(self.redo, [progress.seq_range])
        else:
            finished.append(progress.seq_range)
        self.done = merged([*self.done, *finished])
        self._remember(finished)
        left = {
            batch: without(tried, [progress.seq_range]) for batch, tried in self.attempts.items()
        }
        self.attempts = {batch: tried for batch, tried in left.items() if tried}
        self.set_aside = dict([*(self.set_aside | progress.set_aside).items()][-_SET_ASIDE_KEPT:])
        self.drift = Drift(
            new=self.drift.new + progress.drift.new,
            edited=self.drift.edited + progress.drift.edited,
        )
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
