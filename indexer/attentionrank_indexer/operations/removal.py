"""Take our two fields out of every document again."""

import time
from collections.abc import Callable, Iterator

from attentionrank_indexer.cluster.client import Engine, Json, all_of, any_of
from attentionrank_indexer.cluster.indices import Index, Shard, shards_of
from attentionrank_indexer.documents.reads import read_newest
from attentionrank_indexer.documents.stamp import has_label, is_stamped, stamp_field
from attentionrank_indexer.documents.writes import write
from attentionrank_indexer.errors import Refused, Unavailable
from attentionrank_indexer.watches.store import State
from attentionrank_indexer.watches.watch import Watch

_RETRY_SECONDS = (1, 2, 4, 8, 16, 30, 30, 30)
_REMOVE = "for (field in params.fields) { ctx._source.remove(field) }"


def remove_tags(state: State, watch: Watch) -> Iterator[int]:
    """Yields the count of each bulk. If it is stopped, running it again goes on from there."""
    indices = state.resolve(watch.name)
    if closed := [index.name for index in indices if not index.is_open]:
        raise Refused(f"{closed[0]} is closed, so its tags cannot be removed. Open it.")
    shards = shards_of(state.engine, indices)
    if len(shards) < sum(len(index.terms) for index in indices):
        raise Unavailable(
            f"Some primary shards of {watch.name} are not running. Check the cluster's health."
        )
    for index, shard in shards:
        while True:
            # A document that its owner edits meanwhile moves up the line, so look again.
            state.engine.refresh(index.name)
            found = False
            for removed in _sweep(state.engine, watch, index, shard):
                found = True
                yield removed
            if not found:
                break


def _sweep(engine: Engine, watch: Watch, index: Index, shard: Shard) -> Iterator[int]:
    # A document that has left the filter since we tagged it is still ours to clean.
    ours = any_of(all_of(index.filter, watch.query), has_label(watch.target, "watch", watch.mark))
    script = {"source": _REMOVE, "params": {"fields": [watch.target, stamp_field(watch.target)]}}
    below: Json | None = None
    while hits := read_newest(
        engine, index.name, shard.number, all_of(is_stamped(watch.target), ours, below), False
    ):
        written = write(engine, shard, [(hit, {"script": script}) for hit in hits])
        if written.obstacle:
            raise written.obstacle
        if written.rejected:
            cause = next(iter(written.rejected.values()))
            raise Refused(
                f"{index.name} rejects the removal of tags ({cause}). It needs inline scripts allowed."
            )
        below = {"range": {"_seq_no": {"lt": hits[-1]["_seq_no"]}}}
        yield len(written.seq_nos)


def remove_tags_patiently(
    state: State, watch: Watch, on_wait: Callable[[str], None]
) -> Iterator[int]:
    """As `remove_tags`, but it waits out an outage of up to two minutes."""
    waits = list(_RETRY_SECONDS)
    while True:
        try:
            for count in remove_tags(state, watch):
                waits = list(_RETRY_SECONDS)
                yield count
            return
        except Unavailable as error:
            if not waits:
                raise
            on_wait(str(error))
            time.sleep(waits.pop(0))
