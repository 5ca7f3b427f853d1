"""Look over the facets that a watch has in use, and propose what to merge and block. Only reads."""

from dataclasses import dataclass

from attentionrank import Extractor
from attentionrank.topics.findings import Finding
from attentionrank.topics.review import ReviewedText, review
from attentionrank_indexer.operations.facet_counts import facet_counts
from attentionrank_indexer.watches.store import State
from attentionrank_indexer.watches.watch import Watch
from attentionrank_worker.errors import WorkerError
from attentionrank_worker.operations.index_sample import stored_or_random_sample
from attentionrank_worker.tagging.documents import SampleReader, as_document
from attentionrank_worker.tagging.recipes import stored_settings
from attentionrank_worker.tagging.tag_settings import TagSettings

SAMPLE_SIZE = 1500
_TAGS = 300
_TOPICS = 2000


@dataclass(frozen=True)
class Review:
    findings: list[Finding]
    """The findings, commonest first."""
    settings: TagSettings
    """The watch's settings, with the lists that it has now."""
    sampled: int


def review_watch(
    state: State, watch: Watch, size: int = SAMPLE_SIZE, extractor: Extractor | None = None
) -> Review:
    """Review a watch on `size` documents of its sample. `extractor` must have its settings."""
    settings = stored_settings(state, watch)
    tags = facet_counts(state, watch, watch.target, _TAGS)
    if not tags:
        raise WorkerError(
            f"No document of {watch.name} has tags yet. Run: attentionrank backfill {watch.name} --wait"
        )
    field = watch.topics_field if watch.topics_origin == "found" else None
    topics = facet_counts(state, watch, field, _TOPICS) if field else {}
    extractor = extractor or settings.extractor(device="cpu")
    read = SampleReader(extractor).read(stored_or_random_sample(state, watch, size))
    sample = [
        ReviewedText(document.hit.raw["_id"], as_document(document.hit.content).text, summary)
        for document, (summary, _) in read
    ]
    chosen = [*settings.vocabulary, *settings.synonyms.values()]
    return Review(review(tags, topics, sample, extractor.embedder, chosen), settings, len(sample))
