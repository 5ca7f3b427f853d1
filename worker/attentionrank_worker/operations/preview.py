"""Tag a random sample here, to show what a watch would give."""

import time
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass

from attentionrank import Extractor
from attentionrank_indexer.cluster.client import Engine, Json, all_of
from attentionrank_indexer.cluster.sizes import json_bytes
from attentionrank_indexer.cluster.survey import Searchable, searchable
from attentionrank_indexer.df.sample import draw_from_each, fetch, population
from attentionrank_indexer.errors import Forbidden, Unavailable
from attentionrank_indexer.operations.lifecycle import check_watch, open_indices
from attentionrank_indexer.watches.store import State
from attentionrank_indexer.watches.watch import Watch
from attentionrank_indexer.watches.watch_settings import WatchSettings
from attentionrank_worker.monitoring.status import language_advice
from attentionrank_worker.operations.watching import Change, Draft, draft_watch
from attentionrank_worker.tasks.watch_extractor import WatchExtractor, as_document

_EXAMPLES = 8
_FACETS = 15
_SAMPLE_BYTES = 100_000_000
# Measured by benchmarks/workers.py: stored source, terms, doc values and the text sub-field.
_BYTES_PER_TAG_BYTE = 2.6
_STAMP_BYTES = 50


@dataclass(frozen=True)
class Example:
    id: str
    opening: str
    tags: list[str]


@dataclass(frozen=True)
class Preview:
    documents: int
    sampled: int
    examples: list[Example]
    facets: dict[str, int]
    outcomes: dict[str, int]
    advice: list[str]
    one_off_share: float
    core_seconds: float
    added_bytes: int


def draft_to_preview(
    state: State, index: str, scope: WatchSettings, change: Change
) -> tuple[Draft, list[str]]:
    """Also returns warnings. Credentials that can only search the index are enough."""
    stored = None
    with suppress(Forbidden):
        open_indices(state, index)
        stored = state.get(Watch, index)
    draft = draft_watch(state, index, scope, change, stored)
    try:
        return draft, check_watch(state, draft.watch, stored)[1]
    except Forbidden:
        return draft, ["These credentials cannot run the safety checks. `watch` will run them."]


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


def make_preview(
    engine: Engine, watch: Watch, extractor: Extractor, top: int, size: int
) -> Preview:
    parts, counts = _readable_parts(engine, watch)
    total = sum(counts)
    addresses = draw_from_each(engine, parts, counts, size, seed=0) if total else []
    found = list(_within_memory(fetch(engine, addresses, watch.source_fields)))
    texts = [watch.content(document.get("_source", {})) for document in found]
    watch_extractor = WatchExtractor(extractor, top)
    watch_extractor.stats = extractor.corpus_stats(map(as_document, texts))
    started = time.process_time()
    verdicts = watch_extractor.extract(texts)
    seconds, scale = time.process_time() - started, total / max(len(found), 1)
    tags = Counter(tag for verdict in verdicts for tag in verdict.tags)
    tag_bytes = sum(len(tag.encode()) * count for tag, count in tags.items())
    examples = [
        Example(
            document["_id"],
            " ".join(" ".join(text for text, _ in own.texts).split())[:70],
            list(verdict.tags),
        )
        for document, own, verdict in zip(found[:_EXAMPLES], texts, verdicts, strict=False)
    ]
    return Preview(
        documents=total,
        sampled=len(found),
        examples=examples,
        facets=dict(tags.most_common(_FACETS)),
        outcomes=dict(Counter(v.status + (f" ({v.reason})" if v.reason else "") for v in verdicts)),
        advice=language_advice(verdict.reason or "" for verdict in verdicts),
        one_off_share=sum(count == 1 for count in tags.values()) / max(len(tags), 1),
        core_seconds=seconds * scale,
        added_bytes=round((tag_bytes * _BYTES_PER_TAG_BYTE + len(found) * _STAMP_BYTES) * scale),
    )
