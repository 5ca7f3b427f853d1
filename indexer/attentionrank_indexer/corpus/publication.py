"""The last steps of a sampling: sum its parts, put it to use, and delete what it replaces."""

from attentionrank_indexer.corpus.blobs import Piece, blob_of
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
from attentionrank_indexer.documents.facet_fields import TOPICS
from attentionrank_indexer.watches.snapshot import Refit
from attentionrank_indexer.watches.store import State
from attentionrank_indexer.watches.watch import Watch

_MOST_PHRASES = 200_000
_LEAST_DOCUMENTS = 3
"""The fewest documents that a stored phrase must be in.

A rarer phrase could give away a document's words. Ranking takes it for an unseen one.
"""


def sum_parts(state: State, watch: Watch, sampling: Sampling) -> Sampling | None:
    """Sum the parts' counts and store them. Returns None if a part is gone.

    Parts can be large, so they are read one at a time.
    """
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
    """Put a sampling to use. The watch's target follows from it, and so does any retag."""

    def adopt(now: Watch) -> None:
        if now.watch_id != sampling.watch_id or now.has_replaced(sampling.snapshot):
            return
        fits = now.fitted_facets | sampling.fits
        now.snapshot, now.fitted = sampling.snapshot, fits.pop(TOPICS.name, now.fitted)
        now.fitted_facets = {name: f for name, f in fits.items() if name in now.fit_versions}
        if now.fitted and not now.topics_version:
            now.fitted = now.fitted.list_alone()
        if sampling.purpose != "forgetting":
            now.renewed_at = sampling.snapshot.number
            if sampling.refit == now.refit:  # Or a later fit could take it for a new reset.
                now.refit = Refit(number=now.refit.number)

    state.update(Watch, watch.name, adopt)


def delete_unused(state: State, name: str, watch_id: str) -> None:
    """Delete the tables and blobs that the watch does not name, unless a sampling is under way."""
    # Listed first: whatever a sampling had stored by then is published or given up once it is gone.
    tables, pieces = state.keys(StoredTables, watch_id), state.keys(Piece, watch_id)
    watch = None if state.get(Sampling, watch_id) else state.get(Watch, name)
    if watch is None or watch.watch_id != watch_id:
        return
    snapshot, fits = watch.snapshot, [watch.fitted, *watch.fitted_facets.values()]
    blobs = {key for fit in fits if fit for key in fit.blobs}
    blobs.update(snapshot.sample or () if snapshot else ())
    in_use = tables_key(watch, snapshot.number) if snapshot else None
    state.delete(StoredTables, [key for key in tables if key != in_use])
    state.delete(Piece, [key for key in pieces if blob_of(key) not in blobs])
