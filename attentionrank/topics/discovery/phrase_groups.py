"""Gather the shared phrases that say one thing, and rank them as topics."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from attentionrank.taxonomy import Topic
from attentionrank.topics.labels import MOST_SYNONYMS, LabelEmbedder
from attentionrank.topics.merging import same_thing
from attentionrank.topics.phrases import SharedPhrase, considered_phrases, phrase_signals
from attentionrank.topics.summary import Summary
from attentionrank.topics.weights import weighted_sum, weights_for


@dataclass
class PhraseGroup:
    phrases: list[SharedPhrase]

    @cached_property
    def lead(self) -> SharedPhrase:
        """The most used phrase, though a full name makes a better label than a surname."""
        first = max(self.phrases, key=lambda phrase: phrase.weight)
        people = (phrase for phrase in self.phrases if phrase.kind == "person")
        return next((phrase for phrase in people if phrase.tag.endswith(f" {first.tag}")), first)

    @cached_property
    def documents(self) -> set[int]:
        return {number for phrase in self.phrases for number in phrase.documents}

    @cached_property
    def topic(self) -> Topic:
        label, labels = self.lead.label, dict.fromkeys(phrase.label for phrase in self.phrases)
        synonyms = [name for name in labels if name.casefold() != label.casefold()]
        return Topic(label, tuple(synonyms[:MOST_SYNONYMS]))


def find_phrase_groups(
    sample: Sequence[Summary], embed: LabelEmbedder, count: int
) -> list[PhraseGroup]:
    """Group the phrases. The groups that people would most likely use as topics come first."""
    phrases = considered_phrases(sample, embed, count)
    if not phrases:
        return []
    weights = weights_for(embed.embedder.model).phrase
    log_odds = weighted_sum(weights, phrase_signals(phrases, sample))
    groups: list[PhraseGroup] = []
    for phrase in (phrases[number] for number in np.argsort(-log_odds, kind="stable")):
        if twin := next((group for group in groups if _takes(group, phrase, embed)), None):
            twin.phrases.append(phrase)
        else:
            groups.append(PhraseGroup([phrase]))
    return groups


def _takes(phrase_group: PhraseGroup, phrase: SharedPhrase, embed: LabelEmbedder) -> bool:
    """Whether a phrase joins a group.

    Similarity counts only with a group's first phrase, so that no chain joins unlike things.
    """
    if any(phrase.label.casefold() == other.label.casefold() for other in phrase_group.phrases):
        return True
    reason = same_thing(phrase_group.phrases[0], phrase, embed)
    # Two people may share a surname.
    return bool(reason) and not (
        reason == "short name" and " " in phrase.tag and phrase_group.phrases[1:]
    )
