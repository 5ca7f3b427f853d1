"""Look over the facets that a watch has in use, and propose what to merge and block. Only reads."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from attentionrank import Extractor
from attentionrank.topics.review import Proposal, review
from attentionrank.topics.summary import Summary
from attentionrank_indexer.operations.facet_counts import facet_counts
from attentionrank_indexer.watches.hit import Hit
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
_CONTEXT = 40
Group = Literal["tag", "topic"]


@dataclass(frozen=True)
class Finding:
    action: Literal["block", "merge"]
    phrase: str
    """The phrase as a list should have it: an acronym is in capitals, so "US" is not "us"."""
    into: str | None
    group: Group
    count: int
    reason: str
    why: str
    example: str
    example_id: str
    value: str
    """The value as the index holds it."""
    into_value: str | None
    into_group: Group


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
    facets = tags | (facet_counts(state, watch, field, _TOPICS) if field else {})
    extractor = extractor or settings.extractor(device="cpu")
    by_language: dict[str, list[tuple[Summary, Hit]]] = defaultdict(list)
    documents = stored_or_random_sample(state, watch, size)
    for document, (summary, _) in SampleReader(extractor).read(documents):
        by_language[summary.language].append((summary, document.hit))
    chosen = {entry.casefold() for entry in (*settings.vocabulary, *settings.synonyms.values())}
    findings: dict[str, Finding] = {}
    for code, pairs in by_language.items():
        sample = [summary for summary, _ in pairs]
        for proposal in review(facets, sample, extractor.embedder(code)):
            if proposal.phrase.casefold() not in chosen:
                finding = _finding(proposal, tags, sample, pairs[proposal.example][1])
                findings.setdefault(proposal.phrase.casefold(), finding)
    # Languages are reviewed apart, and one may block or merge what another merges into.
    kept = [
        finding for finding in findings.values() if (finding.into or "").casefold() not in findings
    ]
    return Review(
        sorted(kept, key=lambda finding: -finding.count),
        settings,
        sum(map(len, by_language.values())),
    )


def _finding(
    proposal: Proposal, tags: Collection[str], sample: Sequence[Summary], hit: Hit
) -> Finding:
    written = next(_spellings(proposal.phrase, [sample[proposal.example]]), proposal.phrase)
    return Finding(
        "merge" if proposal.into else "block",
        _as_entry(proposal.phrase, sample),
        proposal.into and _as_entry(proposal.into, sample),
        "tag" if proposal.phrase in tags else "topic",
        proposal.count,
        proposal.reason,
        proposal.why,
        _excerpt(as_document(hit.content).text, written),
        hit.raw["_id"],
        proposal.phrase,
        proposal.into,
        "tag" if proposal.into in tags else "topic",
    )


def _spellings(facet: str, sample: Sequence[Summary]) -> Iterator[str]:
    wanted, mentions = (
        facet.casefold(),
        (mention for summary in sample for mention in summary.mentions),
    )
    return (
        mention.written
        for mention in mentions
        if wanted in (mention.tag, mention.written.casefold())
    )


def _as_entry(facet: str, sample: Sequence[Summary]) -> str:
    in_capitals = Counter(
        written.removesuffix("s").isupper() for written in _spellings(facet, sample)
    )
    return facet.upper() if in_capitals[True] > in_capitals[False] else facet


def _excerpt(text: str, written: str) -> str:
    text = " ".join(text.split())
    match = re.search(rf"(?<![a-z]){re.escape(written)}(?![a-z])", text, re.IGNORECASE)
    start, end = match.span() if match else (0, _CONTEXT)
    left, right = max(0, start - _CONTEXT), end + _CONTEXT
    # At a space, where the language has any.
    start = (text.find(" ", left, start) + 1 or left) if left else 0
    end = space if right < len(text) and (space := text.rfind(" ", end, right)) > 0 else right
    return "…" * (start > 0) + text[start:end] + "…" * (end < len(text))
