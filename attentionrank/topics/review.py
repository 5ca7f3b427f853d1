"""Look over the facets in use, and propose what to merge and what to block."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from attentionrank.model.embedder import Embedder
from attentionrank.topics.findings import Finding, Term
from attentionrank.topics.labels import LabelEmbedder
from attentionrank.topics.merging import same_thing
from attentionrank.topics.phrases import SharedPhrase, add_vectors, shared_phrases
from attentionrank.topics.summary import Summary

_SURELY_VAGUE = 1.5
"""The log odds of a surely vague facet. A review accepted unread must not block a good one."""
_ABOUT_IT = 0.32
"""The closeness at which pages are about a phrase, even if it stands in a repeated sentence."""
_CONTEXT = 40
_SENTENCES = {
    "template": "It mostly stands in a heading or a sentence that many documents repeat.",
    "credit": "It mostly stands alone in brackets, as the credit of a source does.",
    "no subject": "It could stand in a text on any subject.",
    "spelling": "They are two ways to write one word or phrase.",
    "acronym": "One is the acronym of the other.",
    "short name": "One is the surname of the other.",
    "meaning": "The model finds that they mean the same.",
}


class ReviewedText(NamedTuple):
    id: str
    text: str
    summary: Summary


def review(
    tags: Mapping[str, int],
    topics: Mapping[str, int],
    sample: Sequence[ReviewedText],
    embedder: Callable[[str], Embedder],
    chosen: Collection[str] = (),
) -> list[Finding]:
    """Propose merges and blocks, commonest first. `tags` and `topics` count their documents.

    Nothing is proposed for a facet that the sample hardly holds, or that the owner has `chosen`.
    """
    by_language: dict[str, list[ReviewedText]] = defaultdict(list)
    for text in sample:
        by_language[text.summary.language].append(text)
    spared, found = {entry.casefold() for entry in chosen}, dict[str, Finding]()
    for code, texts in by_language.items():
        for facet, finding in _findings(tags, topics, texts, LabelEmbedder(embedder(code), code)):
            if facet.casefold() not in spared:
                found.setdefault(facet.casefold(), finding)
    # Languages are reviewed apart, and one may block or merge what another merges into.
    kept = (f for f in found.values() if not (f.into and f.into.value.casefold() in found))
    return sorted(kept, key=lambda finding: -finding.count)


def _findings(
    tags: Mapping[str, int],
    topics: Mapping[str, int],
    texts: Sequence[ReviewedText],
    embed: LabelEmbedder,
) -> Iterator[tuple[str, Finding]]:
    """Each facet to block or merge, with its finding. The texts are in one language."""
    counts, sample = {**tags, **topics}, [text.summary for text in texts]

    def term(facet: str) -> Term:
        return Term(facet, _as_entry(facet, sample), "tag" if facet in tags else "topic")

    kept: list[tuple[str, SharedPhrase]] = []
    for facet, phrase in _in_use(counts, sample, embed):
        into, reason = None, _reason_to_block(phrase, embed)
        if not reason:
            twins = (
                (name, same_thing(other, phrase, embed, is_strict=True)) for name, other in kept
            )
            into, reason = next(((term(name), why) for name, why in twins if why), (None, None))
        if not reason:
            kept.append((facet, phrase))
            continue
        shown = texts[phrase.documents[0]]
        finding = Finding(
            "merge" if into else "block",
            reason,
            _SENTENCES[reason],
            term(facet),
            into,
            counts[facet],
            example=_excerpt(shown.text, next(_spellings(facet, [shown.summary]), facet)),
            example_id=shown.id,
        )
        yield facet, finding


def _in_use(
    counts: Mapping[str, int], sample: Sequence[Summary], embed: LabelEmbedder
) -> list[tuple[str, SharedPhrase]]:
    """Each facet that the sample's documents share, with its phrase, commonest first."""
    shared = shared_phrases(sample)
    known = {p.label.casefold(): p for p in shared} | {p.tag: p for p in shared}
    in_use: dict[str, tuple[str, SharedPhrase]] = {}
    for facet in sorted(counts, key=lambda facet: (-counts[facet], facet)):
        if phrase := known.get(facet.casefold()):
            in_use.setdefault(phrase.tag, (facet, phrase))
    add_vectors((phrase for _, phrase in in_use.values()), sample, embed)
    return list(in_use.values())


def _reason_to_block(phrase: SharedPhrase, embed: LabelEmbedder) -> str | None:
    if 2 * sum(mention.in_brackets for mention in phrase.mentions) > len(phrase.mentions):
        return "credit"
    if phrase.is_template and phrase.closeness < _ABOUT_IT:
        return "template"
    return "no subject" if phrase.is_vague(embed, _SURELY_VAGUE) else None


def _spellings(facet: str, sample: Sequence[Summary]) -> Iterator[str]:
    for summary in sample:
        for mention in summary.mentions:
            if facet.casefold() in (mention.tag, mention.written.casefold()):
                yield mention.written


def _as_entry(facet: str, sample: Sequence[Summary]) -> str:
    in_capitals = Counter(form.removesuffix("s").isupper() for form in _spellings(facet, sample))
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
