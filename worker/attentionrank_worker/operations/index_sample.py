"""Read random documents of a watch here, for a preview or a review."""

from collections.abc import Iterable, Iterator

from attentionrank_indexer.cluster.client import Engine, Json, all_of
from attentionrank_indexer.cluster.sizes import json_bytes
from attentionrank_indexer.cluster.survey import Searchable, searchable
from attentionrank_indexer.corpus.sample import draw_sample, fetch, population
from attentionrank_indexer.errors import Unavailable
from attentionrank_indexer.watches.hit import Hit
from attentionrank_indexer.watches.store import State
from attentionrank_indexer.watches.watch import Watch

_SAMPLE_BYTES = 100_000_000


def read_sample(engine: Engine, watch: Watch, size: int) -> tuple[int, list[Hit]]:
    """How many documents there are, and some of them. Labelled ones get up to half the places."""
    parts, counts = _readable_parts(engine, watch)
    if not any(counts):
        return 0, []
    addresses = draw_sample(engine, parts, counts, size, 0, watch.label_field, size // 2)
    found = _within_memory(fetch(engine, addresses, watch.source_fields))
    return sum(counts), [Hit(document, watch) for document in found]


def _readable_parts(engine: Engine, watch: Watch) -> tuple[list[Searchable], list[int]]:
    """The members are looked at only if a search fails, since that needs further privileges."""
    parts = [Searchable(watch.name, all_of(watch.query))]
    try:
        return parts, population(engine, parts)
    except Unavailable:
        parts = searchable(watch.name, watch.query, State(engine).members(watch.name))
        return parts, population(engine, parts)


def _within_memory(documents: Iterable[Json]) -> Iterator[Json]:
    """A sample of very large documents ends early."""
    left = _SAMPLE_BYTES
    for document in documents:
        yield document
        left -= json_bytes(document)
        if left <= 0:
            return
