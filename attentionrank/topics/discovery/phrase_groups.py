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
    log_odds: float
    """That people would use it as a topic."""

    @cached_property
    def lead(self) -> SharedPhrase:
        """The most used, but a full name makes a better label than a surname."""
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
    """Best first. Of two equally good ones, that in more documents makes the better facet."""
    phrases = considered_phrases(sample, embed, count)
    if not phrases:
        return []
    weights = weights_for(embed.embedder.model).phrase
    log_odds = weighted_sum(weights, phrase_signals(phrases, sample))
    log_odds -= np.sort(log_odds)[-min(30, len(log_odds))]
    worth = log_odds + 0.6 * np.log([len(phrase.documents) for phrase in phrases])
    phrase_groups: list[PhraseGroup] = []
    for number in np.argsort(-worth, kind="stable"):
        phrase = phrases[number]
        if twin := next(
            (phrase_group for phrase_group in phrase_groups if _takes(phrase_group, phrase, embed)),
            None,
        ):
            twin.phrases.append(phrase)
        else:
            phrase_groups.append(PhraseGroup([phrase], float(log_odds[number])))
    return phrase_groups


def _takes(phrase_group: PhraseGroup, phrase: SharedPhrase, embed: LabelEmbedder) -> bool:
    """Likeness counts only with an idea's first phrase, so that no chain joins unlike things."""
    if any(phrase.label.casefold() == other.label.casefold() for other in phrase_group.phrases):
        return True
    reason = same_thing(phrase_group.phrases[0], phrase, embed)
    # Two people may share a surname.
    return bool(reason) and not (
        reason == "short name" and " " in phrase.tag and phrase_group.phrases[1:]
    )
