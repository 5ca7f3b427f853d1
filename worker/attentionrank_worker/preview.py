"""Tag a random sample here, to show what a watch would give."""

import time
from collections import Counter
from dataclasses import dataclass

from attentionrank import Extractor
from attentionrank_indexer.engine import Engine
from attentionrank_indexer.sample import draw, fetch, population
from attentionrank_indexer.watch import Watch
from attentionrank_worker.status import language_advice
from attentionrank_worker.taggers import WatchTagger, as_document

_EXAMPLES = 8
_FACETS = 15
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


def make_preview(
    engine: Engine, watch: Watch, extractor: Extractor, top: int, size: int
) -> Preview:
    total, found = (
        population(engine, watch),
        fetch(engine, draw(engine, watch.name, watch.query, size, seed=0), watch.source_fields),
    )
    texts = [watch.content(document.get("_source", {})) for document in found]
    tagger = WatchTagger(extractor, top)
    tagger.stats = extractor.corpus_stats(map(as_document, texts))
    started = time.process_time()
    verdicts = tagger.tag(texts)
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
