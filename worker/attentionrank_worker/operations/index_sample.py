"""Read documents of a watch here, for a preview, a review or a teaching queue."""

from collections.abc import Iterable, Iterator

from attentionrank_indexer.cluster.client import Json
from attentionrank_indexer.cluster.sizes import json_bytes
from attentionrank_indexer.corpus.fitting import SampledDocument, read_sample
from attentionrank_indexer.corpus.lookup import Lookup
from attentionrank_indexer.corpus.sample import draw_sample, fetch
from attentionrank_indexer.watches.hit import Hit
from attentionrank_indexer.watches.store import State
from attentionrank_indexer.watches.watch import Watch

_SAMPLE_BYTES = 100_000_000


def random_documents(state: State, watch: Watch, size: int) -> tuple[int, list[Hit]]:
    """How many documents there are, and some of them. Labelled ones get up to half the places."""
    engine, lookup = state.engine, Lookup(state, watch)
    if not any(lookup.counts):
        return 0, []
    small = watch.model_copy(update={"sample_size": size})
    addresses = draw_sample(engine, small, lookup.parts, 0, most_marked=size // 2)
    found = _within_memory(fetch(engine, addresses, watch.source_fields))
    return sum(lookup.counts), [Hit(document, watch) for document in found]


def stored_or_random_sample(state: State, watch: Watch, size: int) -> Iterable[SampledDocument]:
    """The stored sample, which only a watch with topics has, or else a new one to be read."""
    if snapshot := watch.sampled_snapshot:
        return read_sample(state, Lookup(state, watch), snapshot, most=size)
    return [SampledDocument(hit, None) for hit in random_documents(state, watch, size)[1]]


def _within_memory(documents: Iterable[Json]) -> Iterator[Json]:
    """Yield documents up to a limit in bytes, so that a sample of very large ones ends early."""
    left = _SAMPLE_BYTES
    for document in documents:
        yield document
        left -= json_bytes(document)
        if left <= 0:
            return
