"""Tag a random sample here, to show what a watch would give."""

import time
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field

from attentionrank import CorpusStats, Document, Topic
from attentionrank.corpus import Corpus
from attentionrank.pipeline import Outcome
from attentionrank.taxonomy import Taxonomy
from attentionrank_indexer.corpus.examples import ExampleTopics
from attentionrank_indexer.documents.content import Content
from attentionrank_indexer.documents.facet_fields import KEYPHRASES, LISTED, NAME_FIELDS, TOPICS
from attentionrank_indexer.documents.stamp import DocumentResult
from attentionrank_indexer.errors import Forbidden
from attentionrank_indexer.operations.lifecycle import check_watch, open_indices
from attentionrank_indexer.watches.hit import Hit
from attentionrank_indexer.watches.store import State
from attentionrank_indexer.watches.watch import Watch
from attentionrank_indexer.watches.watch_settings import WatchSettings
from attentionrank_worker.monitoring.language_health import language_advice
from attentionrank_worker.operations.index_sample import random_documents
from attentionrank_worker.operations.languages import Tell
from attentionrank_worker.operations.trial_fit import trial_tagger
from attentionrank_worker.operations.watching import Change, Draft, draft_watch
from attentionrank_worker.tagging.documents import as_document
from attentionrank_worker.tagging.loading import load_facets, load_frequencies, load_topics
from attentionrank_worker.tagging.results import ResultMaker, annotations_of

_EXAMPLES = 8
_FACETS = 15
_TOPICS = 45
_MOVED = 5
_TOO_COMMON = 30
_TAGS = "tags"
# A value is stored four times: in the source, the terms, the doc values and the text sub-field.
_BYTES_PER_TAG_BYTE = 2.6
_STAMP_BYTES = 50
_VECTOR_BYTES = 500
_Values = Mapping[str, Sequence[str]]


@dataclass(frozen=True)
class PreviewedDocument:
    id: str
    opening: str
    tags: list[str]
    topics: list[str]
    names: list[str]
    facets: dict[str, list[str]]
    """The values of each facet in the facet list, by its NAME."""


@dataclass(frozen=True)
class FacetChange:
    value: str
    before: int
    after: int


@dataclass(frozen=True)
class Preview:
    documents: int
    sampled: int
    examples: list[PreviewedDocument]
    facets: dict[str, int]
    further: dict[str, dict[str, int]]
    """The commonest values of the topics, of each kind of name, and of each `facets.NAME`."""
    tree: list[tuple[int, str, int]]
    """The commonest topics, each with its depth and its documents, under its parent."""
    changes: dict[str, list[FacetChange]] | None
    """The changes that other settings would make in a tagged index, for `tags` and each other facet field."""
    too_common: list[str]
    """The phrases that `max_df` removes."""
    outcomes: dict[str, int]
    advice: list[str]
    topic_advice: list[str]
    one_off_share: float
    core_seconds: float
    added_bytes: int


@dataclass
class _Tagged:
    results: list[DocumentResult] = field(default_factory=list)
    too_common: Counter[str] = field(default_factory=Counter)
    advice: list[str] = field(default_factory=list)
    taxonomy: Taxonomy = field(default_factory=Taxonomy)
    seconds: float = 0


def draft_to_preview(
    state: State, index: str, scope: WatchSettings, change: Change, tell: Tell
) -> tuple[Draft, list[str]]:
    """The watch to preview, and warnings. Credentials that can only search the index are enough."""
    stored = None
    with suppress(Forbidden):
        open_indices(state, index)
        stored = state.get(Watch, index)
    draft = draft_watch(state, index, scope, change, stored, tell)
    try:
        return draft, check_watch(state, draft.watch, stored)[1] + draft.watch.left_out_notes
    except Forbidden:
        return draft, ["These credentials cannot run the safety checks. `watch` will run them."]


def make_preview(state: State, draft: Draft, size: int) -> Preview:
    watch = draft.watch
    total, hits = random_documents(state, watch, size)
    tagged = _tag(state, draft, [hit.content for hit in hits])
    results, scale = tagged.results, total / max(len(hits), 1)
    counts = _count(watch, map(_values, results))
    value_bytes = sum(
        len(v.encode()) * n for by_value in counts.values() for v, n in by_value.items()
    )
    tags, stamp_bytes = counts[_TAGS], _STAMP_BYTES + _VECTOR_BYTES * bool(watch.fit_versions)
    return Preview(
        documents=total,
        sampled=len(hits),
        examples=[_example(watch, *pair) for pair in zip(hits[:_EXAMPLES], results, strict=False)],
        facets=dict(tags.most_common(_FACETS)),
        further={name: dict(counts[name].most_common(_FACETS)) for name in _shown(watch)},
        tree=_tree(tagged.taxonomy, counts.get("topics", Counter())),
        changes=_changes(draft, hits, results),
        too_common=[tag for tag, _ in tagged.too_common.most_common(_TOO_COMMON)],
        outcomes=dict(Counter(r.status + (f" ({r.reason})" if r.reason else "") for r in results)),
        advice=language_advice(result.reason or "" for result in results),
        topic_advice=tagged.advice,
        one_off_share=sum(count == 1 for count in tags.values()) / max(len(tags), 1),
        core_seconds=tagged.seconds * scale,
        added_bytes=round((value_bytes * _BYTES_PER_TAG_BYTE + len(hits) * stamp_bytes) * scale),
    )


def _tag(state: State, draft: Draft, contents: list[Content]) -> _Tagged:
    """Tag the texts, reading each once. The watch's df and topics serve where they would stay."""
    watch, settings, tagged = draft.watch, draft.settings, _Tagged()
    stats = CorpusStats(load_frequencies(state, watch))
    is_fitted = watch.has_snapshot
    if draft.stored and _lacks_only_fits_of_lists(watch):
        tried, is_fitted = trial_tagger(state, draft.stored, draft).stats, True
        stats.topics, stats.facets = tried.topics, tried.facets
    else:
        stats.topics = load_topics(state, watch, settings, draft.extractor)
        stats.facets = load_facets(state, watch, settings, draft.extractor)

    def timed_texts() -> Iterator[Document]:
        """Yield the texts and time only their reading: a fit is done once, not per document."""
        started = time.process_time()
        yield from map(as_document, contents)
        tagged.seconds += time.process_time() - started

    with ExitStack() as stack:
        if is_fitted:
            outcomes = draft.extractor.outcomes(map(as_document, contents), settings.top, stats)
        else:
            outcomes = _fit_and_tag(stack, draft, contents, timed_texts(), stats)
        # A stored model has left its advice in the watch.
        tagged.advice = list(stats.topics.advice if stats.topics else ()) or (
            watch.topics.advice if watch.topics else []
        )
        if stats.topics:
            tagged.taxonomy = stats.topics.taxonomy(draft.extractor.rules)
        maker = ResultMaker(settings, tagged.taxonomy, ExampleTopics.load(state, watch).of)
        started = time.process_time()
        for outcome, content in zip(outcomes, contents, strict=True):
            tagged.results.append(maker.of(outcome, content))
            dropped = outcome.ranked.dropped if outcome.ranked else {}
            tagged.too_common.update(tag for tag, reason in dropped.items() if reason == "df")
        tagged.seconds += time.process_time() - started
    return tagged


def _lacks_only_fits_of_lists(watch: Watch) -> bool:
    """Whether only the owner's lists are new. The stored sample and examples then serve their fit."""
    unfitted = watch.fit_versions.keys() - watch.fits
    return watch.sampled_snapshot is not None and set(map(watch.origin_of, unfitted)) == {"given"}


def _fit_and_tag(
    stack: ExitStack,
    draft: Draft,
    contents: list[Content],
    texts: Iterable[Document],
    stats: CorpusStats,
) -> Iterator[Outcome]:
    """Complete `stats` with what the watch has yet to count or fit. Its other models stay."""
    watch, settings = draft.watch, draft.settings
    unfitted = watch.fit_versions.keys() - (watch.fits if watch.has_counts else ())
    request = settings.topic_request() if TOPICS.name in unfitted else None
    facets = {name: r for name, r in settings.facet_requests().items() if LISTED + name in unfitted}
    annotations = map(annotations_of, contents)
    corpus = Corpus(draft.extractor, texts, request, annotations, facets=facets)
    fitted = stack.enter_context(corpus).stats
    stats.by_language = stats.by_language or fitted.by_language
    stats.topics, stats.facets = fitted.topics or stats.topics, stats.facets | fitted.facets
    return corpus.outcomes(settings.top, stats)


def _shown(watch: Watch) -> list[str]:
    """The names of the fields to show. The paths only repeat the topics."""
    return [field.name for field in watch.optional_fields if field.group]


def _tree(taxonomy: Taxonomy, counts: Counter[str]) -> list[tuple[int, str, int]]:
    shown = (taxonomy.find(label) or Topic(label) for label, _ in counts.most_common(_TOPICS))
    return [(depth, topic.label, counts[topic.label]) for depth, topic in taxonomy.as_tree(shown)]


def _values(result: DocumentResult) -> _Values:
    return {_TAGS: result.tags, **result.facets}


def _stored_values(hit: Hit) -> _Values:
    ours = {
        f.name: hit.values(f) for f in hit.watch.optional_fields if f.name in hit.stamped_fields
    }
    return {_TAGS: hit.values(KEYPHRASES), **ours}


def _count(watch: Watch, documents: Iterable[_Values]) -> dict[str, Counter[str]]:
    counts = {name: Counter[str]() for name in (*watch.facet_fields, _TAGS)}
    for values in documents:
        for name, by_value in counts.items():
            by_value.update(values.get(name, ()))
    return counts


def _changes(
    draft: Draft, hits: list[Hit], results: list[DocumentResult]
) -> dict[str, list[FacetChange]] | None:
    """The facet counts before and after, both in the sampled documents that are tagged."""
    pairs = [pair for pair in zip(hits, results, strict=True) if pair[0].stamp]
    if not (pairs and draft.stored and draft.stored.version != draft.watch.version):
        return None
    before = _count(draft.watch, (_stored_values(hit) for hit, _ in pairs))
    after = _count(draft.watch, (_values(result) for _, result in pairs))
    return {name: _compared(before[name], after[name]) for name in (*_shown(draft.watch), _TAGS)}


def _compared(before: Counter[str], after: Counter[str]) -> list[FacetChange]:
    """The top facets of either side, and those further down that change most."""
    moved = (before - after) + (after - before)
    leading = after.most_common(_FACETS) + before.most_common(_FACETS) + moved.most_common(_MOVED)
    return [FacetChange(value, before[value], after[value]) for value in dict(leading)]


def _example(watch: Watch, hit: Hit, result: DocumentResult) -> PreviewedDocument:
    opening = " ".join(" ".join(text for text, _ in hit.content.texts).split())[:70]
    facets = {name: list(result.facets.get(name, ())) for name in _shown(watch)}
    topics = facets.pop("topics", [])
    names = [name for field in NAME_FIELDS for name in facets.get(field.name, ())]
    listed = {name.removeprefix(LISTED): facets[name] for name in watch.facet_list}
    return PreviewedDocument(hit.raw["_id"], opening, list(result.tags), topics, names, listed)
