"""Cut the next batch off one end of what a shard is owed."""

from dataclasses import dataclass
from uuid import uuid4

from attentionrank_indexer.cluster.client import Engine
from attentionrank_indexer.documents.reads import PAGE, ShardReader
from attentionrank_indexer.progress.batch import BATCH_SECONDS, CRASHES_TO_ISOLATE, Batch
from attentionrank_indexer.progress.ledger import Ledger, Work
from attentionrank_indexer.progress.seq_ranges import (
    MOST_IN_A_QUERY,
    SeqRange,
    SeqRanges,
    width,
    within,
    without,
)
from attentionrank_indexer.watches.watch import Watch

MAX_BATCH = PAGE - 1
_FIRST_BATCH = 32
_SUSPECT_BATCH = 16


@dataclass(frozen=True)
class Planner:
    engine: Engine
    watch: Watch
    ledger: Ledger
    work: Work
    oldest_first: bool

    def plan(self, visible: int, busy: SeqRanges, most: int) -> Batch | None:
        """A batch of at most about `most` documents up to `visible`, clear of the `busy` ranges.

        It spans the gaps that our own writes leave in what is owed.
        """
        owed = without(self.ledger.owed(self.work, self.watch, visible), busy)
        if not owed:
            return None
        first = owed[0][0] if self.oldest_first else owed[-1][1]
        tried = [seq_range for ranges in self.ledger.attempts.values() for seq_range in ranges]
        crashes = sum(low <= first <= high for low, high in tried)
        # Keep suspect documents apart from the others, so that they can be narrowed down to one.
        owed = within(owed, _up_to_an_edge(first, [*busy, *tried], (owed[0][0], owed[-1][1])))
        owed = owed[:MOST_IN_A_QUERY] if self.oldest_first else owed[-MOST_IN_A_QUERY:]
        size = min(most, self._size(crashes))
        if width(owed) <= size and most == MAX_BATCH:
            # It is small, and no rate limit needs to know its documents.
            seq_range, documents = (owed[0][0], owed[-1][1]), width(owed)
        else:
            seq_range, documents = self._first_documents(owed, size)
        return Batch(
            id=uuid4().hex[:12],
            watch=self.watch.name,
            index=self.ledger.index,
            ledger=self.ledger.key,
            generation=self.ledger.generation,
            work=self.work,
            seq_range=seq_range,
            size=documents,
            crashes=crashes,
            oldest_first=self.oldest_first,
        )

    def _size(self, crashes: int) -> int:
        if crashes >= CRASHES_TO_ISOLATE:
            return 1
        pace = self.ledger.pace
        usual = max(2, int(pace * BATCH_SECONDS)) if pace else _FIRST_BATCH
        return min(usual, _SUSPECT_BATCH if crashes else MAX_BATCH)

    def _first_documents(self, owed: SeqRanges, count: int) -> tuple[SeqRange, int]:
        """The range of about `count` documents, and their number. A much-edited shard is mostly gaps."""
        reader = ShardReader(self.engine, self.ledger.index, self.ledger.shard, self.oldest_first)
        low, high, reach = owed[0][0], owed[-1][1], count * 4
        while True:
            # Look near the end first, so that the cost does not grow with the shard.
            near = (low, low + reach) if self.oldest_first else (high - reach, high)
            page = reader.page(self.ledger.query(self.work, self.watch, within(owed, near)), count)
            if not page.is_last:
                last = page.hits[-1]["_seq_no"]
                return (low, last) if self.oldest_first else (last, high), len(page.hits)
            if reach >= high - low:
                return (low, high), len(page.hits)
            reach *= 16


def _up_to_an_edge(number: int, ranges: SeqRanges, limits: SeqRange) -> SeqRange:
    """The widest range around `number` in which none of `ranges` begins or ends."""
    edges = [edge for low, high in ranges for edge in (low, high + 1)]
    return (
        max([limits[0], *(edge for edge in edges if edge <= number)]),
        min([limits[1], *(edge - 1 for edge in edges if edge > number)]),
    )
