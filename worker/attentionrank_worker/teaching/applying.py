"""What has become of an Apply. All of it can be read under the role `teacher`, unlike the status."""

from dataclasses import dataclass
from typing import Literal

from attentionrank_indexer.operations.status import share_retagged
from attentionrank_indexer.watches.store import State
from attentionrank_indexer.watches.watch import Watch
from attentionrank_worker.monitoring.blockers import CANCELLED, Workers, standstill_causes
from attentionrank_worker.operations.topics import list_title, lists_in_use
from attentionrank_worker.queue.coordination import Coordination


@dataclass(frozen=True)
class Applying:
    step: Literal["fit", "retag"]
    share_done: float | None
    """The share of the retag that is done. A fit cannot tell its own."""
    blocking: list[str]


def applying(state: State, coordination: Coordination, watch: Watch) -> Applying | None:
    """The work that the workers still owe. None once the documents have the topics of the last fit."""
    share = None if watch.owes_refit else share_retagged(state, watch)
    if share == 1:
        return None
    workers = Workers.read(coordination)
    blocking = standstill_causes(watch, workers)
    blocking += [obstacle.cause for obstacle in workers.obstacles(watch.name).values()]
    blocking += [CANCELLED.format(watch.name)] * (watch.cancelled_at is not None)
    return Applying("fit" if share is None else "retag", share, blocking)


def topic_counts(state: State, watch: Watch) -> dict[str, int]:
    """The number of documents of each topic. A facet's value is named with its facet."""
    return {
        label if name == "topics" else f"{list_title(watch, name)}: {label}": count
        for name, in_use in lists_in_use(state, watch).items()
        for label, count in in_use.counts.items()
    }
