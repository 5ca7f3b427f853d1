"""The ledger: which ranges of one shard's sequence numbers are done, and which are owed."""

import time
from dataclasses import dataclass, field
from typing import Literal, Self

from pydantic import Field

from attentionrank_indexer.cluster.client import Json, all_of, any_of
from attentionrank_indexer.cluster.indices import Index
from attentionrank_indexer.cluster.shards import Shard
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
from attentionrank_indexer.watches.target import Target, stamps_behind
from attentionrank_indexer.watches.watch import Watch

Work = Literal["live", "backfill", "retag"]
WORK: tuple[Work, ...] = ("live", "retag", "backfill")
OTHER_DATA = "field_holds_other_data"

_RECENT_SECONDS = 300
_RATE_SECONDS = 30
_MOST_RANGES_SET_ASIDE = 5000


@dataclass
class Progress:
    """The outcome of one batch."""

    seq_range: SeqRange
    """The range that the batch went through."""
    is_closed: bool = True
    """Whether the range is finished, with no document left for another batch."""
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
    """A counter that rises whenever ranges are reopened, so a late task cannot close them again."""
    done: SeqRanges = []
    reached: Target = Target()
    """The target that the stamped documents have reached."""
    aim: Target = Target()
    """The target of the retag that is under way, or that was the last."""
    aim_up_to: int = -1
    """The highest number that this retag covers."""
    redo: SeqRanges = []
    """The ranges that this retag has yet to go through."""
    checked: tuple[str, int] = ("", -1)
    """A version, and the number up to which documents have its right tags, whatever their stamp."""
    recent: tuple[SeqRanges, SeqRanges] = ([], [])
    recent_since: float = 0
    attempts: dict[str, SeqRanges] = {}
    """The ranges that were begun and never finished, by batch."""
    unstamped: dict[str, SeqRanges] = {}
    """The documents that were set aside since they could not even be stamped, by reason."""
    retry: SeqRanges = []
    """The ranges that were set aside and are owed again, as live work."""
    is_checked: bool = True
    """Whether the index has passed the preflight since this history began."""
    facet_fields: list[str] = Field(default=[], alias="further")
    """The optional fields that have been checked and mapped in the index."""
    levels: int = 0
    """How many levels of paths have been mapped in it."""
    is_resized: bool = False
    needs_writes: bool = False
    """Whether the index has a write block while a document of this shard needs a write."""
    has_other_data: bool = False
    """Whether our field held the owner's data before the watch began, unseen by the preflight."""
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
            is_checked=is_checked,
            facet_fields=watch.facet_fields if is_checked else [],
            levels=watch.levels if is_checked else 0,
            is_resized=index.is_resized,
        )

    def mark_checked(self, admitted: Watch) -> None:
        self.is_checked = True
        self.facet_fields, self.levels = admitted.facet_fields, admitted.levels

    def has_fields_of(self, watch: Watch) -> bool:
        return set(watch.facet_fields) <= set(self.facet_fields) and watch.levels <= self.levels

    def owns(self, seq_no: int) -> bool:
        """Whether what this write put into our field without a stamp counts as our own old tags."""
        return seq_no > self.origin and not self.has_other_data

    @property
    def last_seen(self) -> int:
        """The highest sequence number that the ledger knows of."""
        return max([self.origin, *(high for _, high in self.done)])

    def owed(self, work: Work, watch: Watch, checkpoint: int) -> SeqRanges:
        if not watch.writes_back:
            return []
        if work == "live":
            new = without([(self.origin + 1, checkpoint)], self.done)
            return merged([*new, *within(self.retry, (0, checkpoint))])
        if work == "backfill":
            return without([(0, min(self.origin, checkpoint))], self.done) if watch.backfill else []
        return [] if watch.is_retag_stopped else within(self.redo, (0, checkpoint))

    def drift_of(self, watch: Watch, checkpoint: int) -> Drift:
        """The drift. Without write-back no batch tells new from edited, so all count as new."""
        return self.drift if watch.writes_back else Drift(new=checkpoint - self.origin)

    def query(self, work: Work, watch: Watch, ranges: SeqRanges) -> Json:
        clauses = [{"range": {"_seq_no": {"gte": low, "lte": high}}} for low, high in ranges]
        behind = stamps_behind(watch.target, self.aim, self.reached) if work == "retag" else None
        return all_of(any_of(*clauses), self.scope, behind)

    def checked_version(self, seq_no: int) -> str | None:
        """The version that a finished retag found this document's tags right for, if one did."""
        version, up_to = self.checked
        is_done = seq_no <= self.origin or within(self.done, (seq_no, seq_no))
        doubtful = (self.retry, *self.unstamped.values())
        was_seen = is_done and not any(within(ranges, (seq_no, seq_no)) for ranges in doubtful)
        return version if seq_no <= up_to and was_seen else None

    def catch_up(self, watch: Watch, index: Index, shard: Shard) -> None:
        """Reopen what a new primary, a new filter or a new target calls for."""
        term, scope = index.terms[self.shard], all_of(index.filter, watch.query)
        generation = self.generation
        if index.is_resized and not self.is_resized:
            # Ranges were closed without regard to documents that share a number.
            self.done, self.is_resized, self.generation = [], True, self.generation + 1
        if term > self.term:
            # An edit that the old primary never replicated may have hidden a document from us.
            self.done = without(self.done, [*self.recent[0], *self.recent[1]])
            self.term, self.generation = term, self.generation + 1
        if scope != self.scope:
            self.done, self.scope, self.generation = [], scope, self.generation + 1
            # No retag has seen the documents that the filter now lets in.
            self.aim, self.checked = Target(), ("", -1)
        target = watch.wanted.without_requests(self.reached) if watch.cancelled_at else watch.wanted
        if target != self.aim and not watch.is_retag_stopped:
            self._begin_retag(target, shard.checkpoint)
        if self.generation != generation or not index.write_obstacle:
            self.needs_writes = False

    def _begin_retag(self, target: Target, checkpoint: int) -> None:
        if target.requests.failed > max(self.aim.requests.failed, self.reached.requests.failed):
            aside = (seq_range for ranges in self.unstamped.values() for seq_range in ranges)
            self.retry, self.unstamped = merged([*self.retry, *aside]), {}
        self.reached, self.aim = self.reached.in_common_with(self.aim), target
        self.aim_up_to = max([checkpoint, *(high for _, high in self.done)])
        self.generation += 1
        self._leave_to_redo(merged([(0, self.aim_up_to)]))

    def _leave_to_redo(self, ranges: SeqRanges) -> None:
        self.redo = ranges
        if not ranges:
            self.reached = self.aim
            if not self.aim.older_wait:
                self.checked = self.aim.version, self.aim_up_to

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

    def finish(self, work: Work, progress: Progress) -> None:
        # Our own writes need no second look, and the bulk reply has told us their numbers.
        finished = [(number, number) for number in progress.own_writes]
        closed = [progress.seq_range] if progress.is_closed else []
        # A batch spans gaps, and what lies in them may be owed as another kind of work.
        if work == "retag":
            self._leave_to_redo(without(self.redo, closed))
        elif work == "live":
            self.retry = without(self.retry, closed)
            finished += without(closed, [(0, self.origin)])
        else:
            finished += closed
        self.needs_writes |= progress.needs_writes
        self.done = merged([*self.done, *finished])
        self._remember(finished)
        left = {b: without(tried, [progress.seq_range]) for b, tried in self.attempts.items()}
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
