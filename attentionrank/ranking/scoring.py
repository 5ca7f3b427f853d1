"""Weigh: give each candidate a score, and keep the parts that it is made of."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from attentionrank.candidates.candidate import Candidate
from attentionrank.candidates.phrases import Phrases
from attentionrank.errors import SettingsError
from attentionrank.frequencies import Frequencies
from attentionrank.model.encoder import Floats, Ints
from attentionrank.model.reader import Reader, Reading
from attentionrank.profile import Profile
from attentionrank.ranking import acceptance_signals
from attentionrank.ranking.acceptance import load_acceptance
from attentionrank.ranking.acceptance_signals import Columns, joined
from attentionrank.ranking.occurrences import Occurrences
from attentionrank.ranking.relevance import by_cosine, by_cross_attention, of_words
from attentionrank.ranking.self_attention import accumulated_attention
from attentionrank.ranking.signals import (
    SIGNAL_WIDTHS,
    Signals,
    df_signal,
    text_signals,
    weighed_wording,
    wording,
)

_FACET_BONUS = math.log(1.5)
"""Labels judge one document at a time, but a phrase that others share makes a better facet."""
_MOST_LOG_ODDS = 60


@dataclass(frozen=True)
class Scored:
    scores: Floats
    """From 0 to 1."""
    parts: dict[str, Floats]
    """With fitted weights, these add up to log odds; without, to the score."""
    hidden: Floats | None = None
    """The sums of the acceptance network's hidden units, where the scores are its probabilities."""


@dataclass(frozen=True)
class Measured:
    """What the model says of each candidate. It holds for any corpus."""

    parts: dict[str, Floats]
    """With fitted weights, each signal's part of the log odds; without, a and r."""
    df_weights: Floats | None
    """None without fitted weights."""
    hidden: Floats | None = None
    """What the text adds to the sums of the acceptance network's hidden units."""


def min_max(values: Floats) -> Floats:
    """Normalise within the document. A lone candidate gets 1."""
    spread = values.max() - values.min()
    return np.asarray((values - values.min()) / spread) if spread > 0 else np.ones_like(values)


def published_score(attention: Floats, relevance: Floats, d: float) -> Scored:
    """s = d·a + (1 − d)·r."""
    parts = {"attention": d * min_max(attention), "relevance": (1 - d) * min_max(relevance)}
    return Scored(parts["attention"] + parts["relevance"], parts)


def fitted_score(parts: dict[str, Floats]) -> Scored:
    """The odds of being a keyphrase, as a share of the best candidate's odds."""
    log_odds = sum(parts.values(), np.zeros(1, np.float32))
    return Scored(np.exp(log_odds - log_odds.max()), parts)


def weigh(signals: Signals, weights: Mapping[str, Floats]) -> dict[str, Floats]:
    return {n: np.einsum("cs,s->c", signals[n], row) for n, row in weights.items() if n in signals}


def facet_bonus(words: Ints, df: Ints, frequencies: Frequencies | None) -> Floats:
    is_shared = (words > 1) & (df >= (frequencies.widely_used if frequencies else math.inf))
    return (is_shared * _FACET_BONUS).astype(np.float32)


class PhraseScorer:
    """Weighs candidates as one profile says: first by their text, and then by the corpus."""

    def __init__(self, profile: Profile, heads: int, reader: Reader) -> None:
        self._profile, self._heads = profile, heads
        self._tokenizer = reader.tokenizer
        self._embed = reader.embed if profile.as_published else None
        self.network = (
            load_acceptance(str(profile.acceptance)) if profile.gives_probabilities else None
        )
        self._weights, self._forum_weights = (
            {name: np.array(row, np.float32) for name, row in (weights or {}).items()}
            for weights in (profile.weights, profile.forum_weights)
        )
        self._gate = np.array(profile.forum_gate or [], np.float32)

    def forum_share(self, reading: Reading) -> float:
        """From 0 to 1: how far the text reads like a forum post."""
        if not self._forum_weights:
            return 0.0
        log_odds = float(reading.mean_vector @ self._gate[:-1] + self._gate[-1])
        return (1 + math.tanh(log_odds / 2)) / 2

    def weights_at(self, forum_share: float) -> dict[str, Floats]:
        return {
            name: row + forum_share * (self._forum_weights.get(name, row) - row)
            for name, row in self._weights.items()
        }

    def measure(
        self, reading: Reading, phrases: Phrases, candidates: Sequence[Candidate]
    ) -> Measured:
        if not candidates:
            return Measured({}, None)
        if not self._weights:
            attention, relevance = self.published_signals(reading, phrases, candidates)
            return Measured({"attention": attention, "relevance": relevance}, None)
        places, weights = Occurrences(candidates), self.weights_at(self.forum_share(reading))
        signals = self._signals(reading, phrases, candidates, places)
        parts, hidden = weigh(signals, weights), None
        if "wording" in weights:
            parts["wording"] = weighed_wording(reading.vectors, places, weights["wording"])[:, 0]
        if network := self.network:
            columns = self._columns(reading, phrases, candidates, places, signals, network.centre)
            hidden = weighed_wording(reading.vectors, places, network.wording)
            hidden += joined(columns) @ network.text
            hidden += reading.mean_vector @ network.gist + network.bias
        return Measured(parts, weights.get("df", np.zeros(4, np.float32)), hidden)

    def score(
        self,
        measured: Measured,
        kept: Ints,
        candidates: Sequence[Candidate],
        df: Ints,
        frequencies: Frequencies | None,
    ) -> Scored:
        """`kept` has the numbers of the `candidates` that compete, and `df` is theirs."""
        parts = {name: values[kept] for name, values in measured.parts.items()}
        if measured.df_weights is not None:
            words = np.array([candidate.words for candidate in candidates])
            parts["df"] = df_signal(df, words == 1, frequencies) @ measured.df_weights
            parts["facet"] = facet_bonus(words, df, frequencies)
            if self.network is None or measured.hidden is None:
                return fitted_score(parts)
            columns = acceptance_signals.of_corpus(candidates, parts, df, frequencies)
            hidden = measured.hidden[kept] + joined(columns) @ self.network.corpus
            log_odds = np.clip(self.network.log_odds(hidden), -_MOST_LOG_ODDS, _MOST_LOG_ODDS)
            return Scored(1 / (1 + np.exp(-log_odds)), parts, hidden)
        scored = published_score(parts["attention"], parts["relevance"], self._profile.d)
        if frequencies is None or self._profile.as_published:
            return scored
        # A threshold would remove the very phrases that make useful facets, so only discount them.
        shares = df / frequencies.documents
        discount = (scored.scores * (1 / (1 + 5 * shares) - 1)).astype(np.float32)
        return Scored(scored.scores + discount, scored.parts | {"df": discount})

    def odds_alone(self, measured: Measured) -> Floats:
        """Each candidate's score relative to the best, before any corpus has its say."""
        if not measured.parts:
            return np.empty(0, np.float32)
        if measured.df_weights is None:
            return published_score(
                measured.parts["attention"], measured.parts["relevance"], self._profile.d
            ).scores
        return fitted_score(measured.parts).scores

    def check_fit(self, heads: int, width: int) -> None:
        """Refuse weights that do not have the shape of their signals."""
        widths = SIGNAL_WIDTHS | {"attention": heads, "wording": 2 * width}
        rows = [*self._weights.items(), *self._forum_weights.items()]
        if any(len(row) != widths.get(name) for name, row in rows) or len(self._gate) not in (
            0,
            width + 1,
        ):
            raise SettingsError("The profile's weights do not fit its model. Run `tune` again.")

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
        self, reading: Reading, phrases: Phrases, candidates: Sequence[Candidate]
    ) -> Signals:
        """All that the text gives, for fitting weights."""
        places = Occurrences(candidates)
        signals = self._signals(reading, phrases, candidates, places)
        return signals | {"wording": wording(reading.vectors, places)}

    def text_columns(
        self, reading: Reading, phrases: Phrases, candidates: Sequence[Candidate], centre: Floats
    ) -> Columns:
        """What the acceptance network reads of the text, for fitting it and for explanations."""
        places = Occurrences(candidates)
        signals = self._signals(reading, phrases, candidates, places)
        return self._columns(reading, phrases, candidates, places, signals, centre)

    def _columns(
        self,
        reading: Reading,
        phrases: Phrases,
        candidates: Sequence[Candidate],
        places: Occurrences,
        signals: Signals,
        centre: Floats,
    ) -> Columns:
        weighed = {name: signals[name] for name in self._weights.keys() & signals.keys()}
        relevance = of_words(reading, phrases, centre)
        return acceptance_signals.of_text(
            phrases, candidates, places, weighed, relevance, self._tokenizer
        )

    def _signals(
        self,
        reading: Reading,
        phrases: Phrases,
        candidates: Sequence[Candidate],
        places: Occurrences,
    ) -> Signals:
        attention = accumulated_attention(reading.attention, places)
        signals = text_signals(phrases, candidates, places, attention)
        if "relevance" in self._weights or not self._weights:
            total = attention.sum(axis=1)
            signals["relevance"] = self._relevance(reading, phrases, candidates, places, total)[
                :, None
            ]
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
