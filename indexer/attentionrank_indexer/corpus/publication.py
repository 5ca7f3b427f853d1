"""The last steps of a sampling: sum its parts, and put it to use."""

from attentionrank_indexer.corpus.blobs import delete_blobs
from attentionrank_indexer.corpus.sample import Part, Sampling
from attentionrank_indexer.corpus.tables import (
    StoredTables,
    Tables,
    add_tables,
    pack,
    tables_key,
    trim,
    unpack,
)
from attentionrank_indexer.documents.stamp import NO_SNAPSHOT
from attentionrank_indexer.watches.store import State
from attentionrank_indexer.watches.watch import Retag, Watch

_MOST_PHRASES = 200_000
_LEAST_DOCUMENTS = 3
"""A rarer phrase could give away a document's words. Ranking takes it for an unseen one."""
_MOST_DROPPED = 200


def sum_parts(state: State, watch: Watch, sampling: Sampling) -> Sampling | None:
    """None if a part is gone. Parts can be large, so they are read one at a time."""
    tables: Tables = {}
    snapshot = sampling.snapshot
    for key in sampling.parts:
        part = state.get(Part, key)
        if part is None:
            return None
        add_tables(tables, unpack(part.packed))
        trim(tables, 3 * _MOST_PHRASES)
        if snapshot.sample is not None:
            snapshot.sample += part.sample or []
    trim(tables, _MOST_PHRASES)
    snapshot.documents = sum(table.documents for table in tables.values())
    key, packed = tables_key(watch, snapshot.number), pack(tables, _LEAST_DOCUMENTS)
    state.create(StoredTables(key=key, watch_id=watch.watch_id, packed=packed))
    summed = sampling.model_copy(update={"parts": []})
    state.put(summed)
    state.delete(Part, sampling.parts)
    return summed


def publish(state: State, watch: Watch, sampling: Sampling) -> None:
    now = state.update(Watch, watch.name, lambda now: _adopt(now, sampling))
    # The one before stays for the tasks that have already read its number. One of an earlier
    # release, which has no scope, holds rare phrases and must go.
    before = watch.snapshot if watch.snapshot and watch.snapshot.scope else None
    kept = list(filter(None, [before, now.snapshot if now else None]))
    in_use = {tables_key(watch, snapshot.number) for snapshot in kept}
    state.delete(StoredTables, sorted(set(state.keys(StoredTables, watch.watch_id)) - in_use))
    delete_blobs(state, watch.watch_id, but={key for snapshot in kept for key in snapshot.blobs})


def _adopt(watch: Watch, sampling: Sampling) -> None:
    snapshot, last = sampling.snapshot, watch.snapshot
    if watch.watch_id != sampling.watch_id or (last and last.number > snapshot.number):
        return
    had_df, languages = watch.snapshot_in_use != NO_SNAPSHOT, set(watch.topic_languages)
    was_asked, goes_on = watch.refit_answered < sampling.refit.number, watch.topics is not None
    watch.snapshot = snapshot
    has_grown = bool(snapshot.topics and snapshot.topics.grown_at == snapshot.number)
    dropped = sampling.dropped if goes_on else []
    has_df = watch.snapshot_in_use != NO_SNAPSHOT
    retag = Retag(
        no_snapshot=has_df > had_df or bool(set(watch.topic_languages) - languages),
        old_topics=was_asked or len(dropped) > _MOST_DROPPED,
        topics=dropped[:_MOST_DROPPED],
        without_topic=goes_on and has_grown,
    )
    if retag != Retag():
        watch.request(retag)


def remove_stored_text(state: State, watch: Watch) -> None:
    """Delete what format 2 kept of each sampled document, and the model with its rare words.

    The list stays, and the next fit goes on from it.
    """
    sampling = state.get(Sampling, watch.watch_id)
    of_format_2 = [s for s in (watch.snapshot, sampling and sampling.snapshot) if s and not s.scope]
    if not any(snapshot.summaries is not None for snapshot in of_format_2):
        return

    def forget(now: Watch) -> None:
        if now.snapshot and not now.snapshot.scope:
            now.snapshot.summaries = None
            if now.snapshot.topics:
                now.snapshot.topics.model = None

    now = state.update(Watch, watch.name, forget)
    if sampling:
        state.delete(Sampling, [sampling.key])
        state.delete(Part, sampling.parts)
    delete_blobs(state, watch.watch_id, but=now.snapshot.blobs if now and now.snapshot else set())
