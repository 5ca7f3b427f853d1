"""Weigh: give each candidate a score, and keep the parts that it is made of."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from attentionrank.candidates.phrases import Candidate, Phrases
from attentionrank.corpus_stats import Frequencies
from attentionrank.errors import SettingsError
from attentionrank.model.encoder import Floats
from attentionrank.model.reader import Reading
from attentionrank.profile import Profile
from attentionrank.ranking.occurrences import Occurrences
from attentionrank.ranking.relevance import Embed, by_cosine, by_cross_attention
from attentionrank.ranking.self_attention import accumulated_attention
from attentionrank.ranking.signals import Signals, measure

_FACET_BONUS = math.log(1.5)
"""Labels judge one document at a time, but a phrase that others share makes a better facet."""


@dataclass(frozen=True)
class Scored:
    scores: Floats
    """From 0 to 1."""
    parts: dict[str, Floats]
    """With fitted weights, these add up to log odds; without, to the score."""


def min_max(values: Floats) -> Floats:
    """Normalise within the document. A lone candidate gets 1."""
    spread = values.max() - values.min()
    return np.asarray((values - values.min()) / spread) if spread > 0 else np.ones_like(values)


def published_score(attention: Floats, relevance: Floats, d: float) -> Scored:
    """s = d·a + (1 − d)·r."""
    parts = {"attention": d * min_max(attention), "relevance": (1 - d) * min_max(relevance)}
    return Scored(parts["attention"] + parts["relevance"], parts)


def fitted_score(signals: Signals, weights: Mapping[str, Floats]) -> Scored:
    """The odds of being a keyphrase, as a share of the best candidate's odds."""
    parts = {name: np.einsum("cs,s->c", signals[name], weight) for name, weight in weights.items()}
    parts["facet"] = signals["facet"] * _FACET_BONUS
    log_odds = np.sum(list(parts.values()), axis=0)
    return Scored(np.exp(log_odds - log_odds.max()), parts)


class Scorer:
    """Weighs candidates as one profile says."""

    def __init__(self, profile: Profile, heads: int, embed: Embed) -> None:
        self._profile, self._heads = profile, heads
        self._embed = embed if profile.as_published else None
        self._weights = {
            name: np.array(row, np.float32) for name, row in (profile.weights or {}).items()
        }

    def score(
        self,
        reading: Reading,
        phrases: Phrases,
        candidates: Sequence[Candidate],
        frequencies: Frequencies | None,
    ) -> Scored:
        if self._weights:
            try:
                return fitted_score(
                    self.signals(reading, phrases, candidates, frequencies), self._weights
                )
            except (KeyError, ValueError) as error:
                raise SettingsError(
                    "The profile's weights do not fit its model. Run `tune` again."
                ) from error
        scored = published_score(
            *self.published_signals(reading, phrases, candidates), self._profile.d
        )
        if frequencies is None or self._profile.as_published:
            return scored
        # A threshold would remove the very phrases that make useful facets, so only discount them.
        shares = np.array(
            [frequencies.counts.get(c.tag, 0) / frequencies.documents for c in candidates],
            np.float32,
        )
        discount = (scored.scores * (1 / (1 + 5 * shares) - 1)).astype(np.float32)
        return Scored(scored.scores + discount, scored.parts | {"df": discount})

    def published_signals(
        self, reading: Reading, phrases: Phrases, candidates: Sequence[Candidate]
    ) -> tuple[Floats, Floats]:
        """a and r: the last layer's attention over all its heads, and the relevance."""
        places = Occurrences(candidates)
        attention = accumulated_attention(reading.attention[:, -self._heads :], places).sum(axis=1)
        if self._profile.d == 1:
            return attention, np.zeros_like(attention)
        return attention, self._relevance(reading, phrases, candidates, places, attention)

    def signals(
        self,
        reading: Reading,
        phrases: Phrases,
        candidates: Sequence[Candidate],
        frequencies: Frequencies | None,
    ) -> Signals:
        places = Occurrences(candidates)
        attention = accumulated_attention(reading.attention, places)
        signals = measure(reading, phrases, candidates, places, attention, frequencies)
        if "relevance" in self._weights or not self._weights:
            signals["relevance"] = self._relevance(
                reading, phrases, candidates, places, attention.sum(axis=1)
            )[:, None]
        return signals

    def word_attention(self, reading: Reading) -> Floats:
        """What a heat map should show: each word's attention from the heads that count."""
        if "attention" not in self._weights:
            return np.asarray(reading.attention[:, -self._heads :].mean(axis=1))
        weights = np.maximum(self._weights["attention"], 1e-6)
        return np.asarray(reading.attention @ weights / weights.sum())

    def _relevance(
        self,
        reading: Reading,
        phrases: Phrases,
        candidates: Sequence[Candidate],
        places: Occurrences,
        attention: Floats,
    ) -> Floats:
        if self._profile.relevance == "cosine":
            return by_cosine(reading, places)
        return by_cross_attention(reading, phrases, candidates, attention, self._embed)
