"""Cut the next batch off the top of what a shard is owed."""

from uuid import uuid4

from attentionrank_indexer.cluster.client import Engine
from attentionrank_indexer.documents.reads import NEWEST_FIRST, PAGE
from attentionrank_indexer.progress.batch import BATCH_SECONDS, Batch
from attentionrank_indexer.progress.ledger import Ledger, Work
from attentionrank_indexer.progress.seq_ranges import SeqRange
from attentionrank_indexer.watches.watch import Watch

MAX_BATCH = PAGE - 1
_FIRST_BATCH = 32
_SUSPECT_BATCH = 16


def plan_batch(
    engine: Engine, watch: Watch, ledger: Ledger, work: Work, owed: SeqRange, most: int
) -> Batch:
    low, high = owed
    tried = [seq_range for ranges in ledger.attempts.values() for seq_range in ranges]
    strikes = sum(start <= high <= end for start, end in tried)
    # Keep suspect documents apart from the others, and narrow them down to one.
    low = max([low, *(edge for start, end in tried for edge in (start, end + 1) if edge <= high)])
    usual = max(2, int(ledger.pace * BATCH_SECONDS)) if ledger.pace else _FIRST_BATCH
    size = min(most, usual, MAX_BATCH if not strikes else _SUSPECT_BATCH if strikes == 1 else 1)
    return Batch(
        id=uuid4().hex[:12],
        watch=watch.name,
        index=ledger.index,
        ledger=ledger.key,
        generation=ledger.generation,
        work=work,
        seq_range=(_start_of_newest(engine, watch, ledger, work, (low, high), size), high),
        size=min(size, high - low + 1),
        strikes=strikes,
    )


def _start_of_newest(
    engine: Engine, watch: Watch, ledger: Ledger, work: Work, owed: SeqRange, count: int
) -> int:
    """Where the newest `count` documents begin. A much-edited shard is mostly gaps."""
    low, high = owed
    start, reach = high + 1, count * 4
    while start > low and high - low >= count:
        # Look near the top first, so that the cost does not grow with the shard.
        start, reach = max(low, high - reach), reach * 16
        body = {
            "query": ledger.query(work, watch, [(start, high)]),
            "sort": NEWEST_FIRST,
            "from": count,
            "size": 1,
            "_source": False,
            "track_total_hits": False,
        }
        if next_older := engine.search(ledger.index, body, ledger.shard)["hits"]["hits"]:
            return int(next_older[0]["sort"][0]) + 1
    return low
