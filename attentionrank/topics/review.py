"""Look over the facets in use, and propose what to merge and what to block."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal

from attentionrank.model.embedder import Embedder
from attentionrank.topics.labels import LabelEmbedder
from attentionrank.topics.merging import MergeReason, same_thing
from attentionrank.topics.phrases import SharedPhrase, add_vectors, shared_phrases
from attentionrank.topics.summary import Summary

BlockReason = Literal["template", "credit", "no subject"]
_SURELY_VAGUE = 1.5
"""The log odds of a surely vague facet. A review accepted unread must not block a good one."""
_ABOUT_IT = 0.32
"""The closeness at which pages are about a phrase, even if it stands in a repeated sentence."""
_SENTENCES: dict[BlockReason | MergeReason, str] = {
    "template": "It mostly stands in a heading or a sentence that many documents repeat.",
    "credit": "It mostly stands alone in brackets, as the credit of a source does.",
    "no subject": "It could stand in a text on any subject.",
    "spelling": "They are two ways to write one word or phrase.",
    "acronym": "One is the acronym of the other.",
    "short name": "One is the surname of the other.",
    "meaning": "The model finds that they mean the same.",
}


@dataclass(frozen=True)
class Proposal:
    phrase: str
    """A tag or a topic's label, as the index holds it."""
    into: str | None
    """What to merge it into. None proposes to block it."""
    count: int
    """The number of documents that have the phrase as a facet."""
    example: int
    """The position in the sample of a document that shows it."""
    reason: BlockReason | MergeReason

    @property
    def why(self) -> str:
        return _SENTENCES[self.reason]


def review(
    facets: Mapping[str, int], sample: Sequence[Summary], embedder: Embedder
) -> list[Proposal]:
    """Propose merges and blocks, commonest first. `facets` counts the tags and found topics.

    The sample is in one language. Nothing is proposed for a facet that it hardly holds.
    """
    if not sample:
        return []
    embed = LabelEmbedder(embedder, sample[0].language)
    shared = shared_phrases(sample)
    known = {p.label.casefold(): p for p in shared} | {p.tag: p for p in shared}
    in_use: dict[str, tuple[str, SharedPhrase]] = {}
    for facet in sorted(facets, key=lambda facet: (-facets[facet], facet)):
        if phrase := known.get(facet.casefold()):
            in_use.setdefault(phrase.tag, (facet, phrase))
    add_vectors((phrase for _, phrase in in_use.values()), sample, embed)
    proposals = list(_proposals(list(in_use.values()), facets, embed))
    return sorted(proposals, key=lambda proposal: -proposal.count)


def _proposals(
    in_use: Sequence[tuple[str, SharedPhrase]],
    facets: Mapping[str, int],
    embed: LabelEmbedder,
) -> Iterator[Proposal]:
    kept: list[tuple[str, SharedPhrase]] = []
    for facet, phrase in in_use:
        proposal = partial(Proposal, facet, count=facets[facet], example=phrase.documents[0])
        twins = ((name, same_thing(other, phrase, embed, is_strict=True)) for name, other in kept)
        if reason := _reason_to_block(phrase, embed):
            yield proposal(into=None, reason=reason)
        elif twin := next(((name, why) for name, why in twins if why), None):
            yield proposal(into=twin[0], reason=twin[1])
        else:
            kept.append((facet, phrase))


def _reason_to_block(phrase: SharedPhrase, embed: LabelEmbedder) -> BlockReason | None:
    if 2 * sum(mention.in_brackets for mention in phrase.mentions) > len(phrase.mentions):
        return "credit"
    if phrase.is_template and phrase.closeness < _ABOUT_IT:
        return "template"
    return "no subject" if phrase.is_vague(embed, _SURELY_VAGUE) else None
