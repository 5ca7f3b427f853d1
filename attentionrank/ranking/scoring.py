"""Weigh: give each candidate a score, and keep the parts that it is made of."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

import numpy as np

from attentionrank.candidates.candidate import Candidate
from attentionrank.candidates.phrases import Phrases
from attentionrank.errors import SettingsError
from attentionrank.frequencies import Frequencies
from attentionrank.model.encoder import Floats, Ints
from attentionrank.model.reader import Reader, Reading
from attentionrank.profile import Profile
from attentionrank.ranking import acceptance_signals
from attentionrank.ranking.acceptance import Acceptance, load_acceptance
from attentionrank.ranking.acceptance_signals import Columns, joined
from attentionrank.ranking.candidate_table import CandidateTable, TextCandidates, as_floats
from attentionrank.ranking.occurrences import Occurrences
from attentionrank.ranking.relevance import by_cosine, by_cross_attention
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
"""What a shared phrase gains. It makes a better facet, which labels of one document miss."""
_LEAST_LOG_ODDS = -60


@dataclass(frozen=True)
class Scored:
    scores: Floats
    """Each candidate's score, from 0 to 1."""
    parts: dict[str, Floats]
    """Each signal's part: of the log odds with fitted weights, and of the score without."""
    hidden: Floats | None = None
    """The sums of the acceptance network's hidden units, where the scores are its probabilities."""


@dataclass(frozen=True)
class Measured:
    """What the model says of each candidate. It holds for any corpus."""

    parts: dict[str, Floats]
    """Each signal's part of the log odds. Without fitted weights, the paper's a and r."""
    df_weights: Floats | None
    """The weights of the signal df. None without fitted weights."""
    hidden: Floats | None = None
    """What the text adds to the sums of the acceptance network's hidden units."""


@dataclass(frozen=True)
class Competitors:
    """The candidates of one text that a corpus lets compete."""

    candidates: list[Candidate]
    df: list[int]
    measured: Measured
    competes: list[bool]
    """For each row of `measured`, whether it is one of them."""


def min_max(values: Floats) -> Floats:
    """Normalise within the document. A lone candidate gets 1."""
    spread = values.max() - values.min()
    return np.asarray((values - values.min()) / spread) if spread > 0 else np.ones_like(values)


def published_score(attention: Floats, relevance: Floats, d: float) -> Scored:
    """The paper's score: s = d·a + (1 − d)·r."""
    parts = {"attention": d * min_max(attention), "relevance": (1 - d) * min_max(relevance)}
    return Scored(parts["attention"] + parts["relevance"], parts)


def fitted_score(parts: dict[str, Floats]) -> Scored:
    """The odds of being a keyphrase, as a share of the best candidate's odds."""
    log_odds = sum(parts.values(), np.zeros(1, np.float32))
    return Scored(np.exp(log_odds - log_odds.max()), parts)


def weigh(signals: Signals, weights: Mapping[str, Floats]) -> dict[str, Floats]:
    """Each signal's part of the log odds. Its weights are one row, or a row a candidate."""
    # With its rows in one piece, a product is summed in the same order for any number of rows.
    return {
        name: np.multiply(signals[name], row, order="C").sum(axis=1)
        for name, row in weights.items()
        if name in signals
    }


def facet_bonus(words: Ints, df: Ints, frequencies: Frequencies | None) -> Floats:
    is_shared = (words > 1) & (df >= (frequencies.widely_used if frequencies else math.inf))
    return (is_shared * _FACET_BONUS).astype(np.float32)


class PhraseScorer:
    """One profile's way to score candidates: first by their text, and then by the corpus."""

    def __init__(self, profile: Profile, heads: int, reader: Reader) -> None:
        self._profile, self._heads = profile, heads
        self._embed = reader.embed if profile.as_published else None
        network = profile.acceptance
        self.network = load_acceptance(network) if network and profile.weights else None
        self._weights, self._forum_weights = (
            {name: np.array(row, np.float32) for name, row in (weights or {}).items()}
            for weights in (profile.weights, profile.forum_weights)
        )
        self._gate = np.array(profile.forum_gate or [], np.float32)

    def forum_share(self, reading: Reading) -> float:
        """How far the text reads like a forum post, from 0 to 1."""
        if not self._forum_weights:
            return 0.0
        log_odds = float(reading.mean_vector @ self._gate[:-1] + self._gate[-1])
        return (1 + math.tanh(log_odds / 2)) / 2

    def weights_at(self, forum_share: float | Floats) -> dict[str, Floats]:
        """The weights for one text, or a row of them for each in a column of shares."""
        return {
            name: row + forum_share * (self._forum_weights.get(name, row) - row)
            for name, row in self._weights.items()
        }

    def measure(self, texts: Sequence[TextCandidates]) -> list[Measured]:
        """Measure the candidates of several texts. Each gets what it would get alone."""
        measurable = [text for text in texts if text.candidates]
        if self._weights and measurable:
            measured = self._by_weights(CandidateTable(measurable))
        else:
            signals = (self.published_signals(*text) for text in measurable)
            measured = (Measured({"attention": a, "relevance": r}, None) for a, r in signals)
        return [next(measured) if text.candidates else Measured({}, None) for text in texts]

    def _by_weights(self, table: CandidateTable) -> Iterator[Measured]:
        vectors, signals = [reading.vectors for reading in table.readings], self._signals(table)
        weights = self.weights_at(as_floats(list(map(self.forum_share, table.readings)))[:, None])
        parts = weigh(signals, {n: table.for_rows(w) for n, w in weights.items() if n in signals})
        if "wording" in weights:
            (parts["wording"],) = weighed_wording(vectors, table.places, [*weights["wording"]]).T
        hidden = self._hidden(table, signals, self.network) if self.network else None
        df_weights = weights.get("df", np.zeros((len(vectors), 4), np.float32))
        for rows, its_df_weights in zip(table.rows, df_weights, strict=True):
            its_parts = {name: values[rows] for name, values in parts.items()}
            yield Measured(its_parts, its_df_weights, None if hidden is None else hidden[rows])

    def _hidden(self, table: CandidateTable, signals: Signals, network: Acceptance) -> Floats:
        vectors = [reading.vectors for reading in table.readings]
        hidden = weighed_wording(vectors, table.places, [network.wording] * len(vectors))
        columns = joined(self._columns(table, signals, network.centre))
        for rows, reading in zip(table.rows, table.readings, strict=True):
            of_text = reading.mean_vector @ network.gist + network.bias
            hidden[rows] += columns[rows] @ network.text + of_text
        return hidden

    def score(self, texts: Sequence[Competitors], frequencies: Frequencies | None) -> list[Scored]:
        """Score the competitors of several texts. Each text gets what it would get alone."""
        filled = [text for text in texts if text.candidates]
        if self._weights and filled:
            scored = self._score_fitted(filled, frequencies)
        else:
            scored = (self._score_published(text, frequencies) for text in filled)
        return [next(scored) if t.candidates else Scored(as_floats([]), {}) for t in texts]

    def _score_fitted(
        self, texts: Sequence[Competitors], frequencies: Frequencies | None
    ) -> Iterator[Scored]:
        measured, sizes = [t.measured for t in texts], [len(t.candidates) for t in texts]
        edges = [0, *accumulate(sizes)]
        kept = np.array([is_kept for text in texts for is_kept in text.competes])
        candidates = [candidate for text in texts for candidate in text.candidates]
        df = np.array([count for text in texts for count in text.df])
        words = np.array([candidate.words for candidate in candidates])
        parts = {n: np.concatenate([m.parts[n] for m in measured])[kept] for n in measured[0].parts}
        df_weights = np.array([m.df_weights for m in measured]).repeat(sizes, axis=0)
        parts |= weigh({"df": df_signal(df, words == 1, frequencies)}, {"df": df_weights})
        parts["facet"] = facet_bonus(words, df, frequencies)
        by_text = [{n: values[a:b] for n, values in parts.items()} for a, b in pairwise(edges)]
        if self.network is None:
            return map(fitted_score, by_text)
        columns = joined(
            acceptance_signals.of_corpus(candidates, parts, df, frequencies, edges[:-1])
        )
        hidden = np.concatenate([m.hidden for m in measured if m.hidden is not None])[kept]
        for start, end in pairwise(edges):
            hidden[start:end] += columns[start:end] @ self.network.corpus
        scores = 1 / (1 + np.exp(-np.maximum(self.network.log_odds(hidden), _LEAST_LOG_ODDS)))
        return map(Scored, np.split(scores, edges[1:-1]), by_text, np.split(hidden, edges[1:-1]))

    def _score_published(self, text: Competitors, frequencies: Frequencies | None) -> Scored:
        parts = {name: values[text.competes] for name, values in text.measured.parts.items()}
        scored = published_score(parts["attention"], parts["relevance"], self._profile.d)
        if frequencies is None or self._profile.as_published:
            return scored
        # A threshold would remove the very phrases that make useful facets, so only discount them.
        shares = np.array(text.df) / frequencies.documents
        discount = (scored.scores * (1 / (1 + 5 * shares) - 1)).astype(np.float32)
        return Scored(scored.scores + discount, scored.parts | {"df": discount})

    def odds_alone(self, measured: Measured) -> Floats:
        """Each candidate's score relative to the best, before any corpus has its say."""
        if not (parts := measured.parts):
            return np.empty(0, np.float32)
        if measured.df_weights is None:
            return published_score(parts["attention"], parts["relevance"], self._profile.d).scores
        return fitted_score(parts).scores

    def check_fit(self, heads: int, width: int) -> None:
        """Refuse weights that do not have the shape of their signals."""
        widths = SIGNAL_WIDTHS | {"attention": heads, "wording": 2 * width}
        rows = [*self._weights.items(), *self._forum_weights.items()]
        has_odd_gate = len(self._gate) not in (0, width + 1)
        if has_odd_gate or any(len(row) != widths.get(name) for name, row in rows):
            raise SettingsError("The profile's weights do not fit its model. Run `tune` again.")

    def published_signals(
        self, reading: Reading, phrases: Phrases, candidates: Sequence[Candidate]
    ) -> tuple[Floats, Floats]:
        """The paper's a and r: the last layer's attention over all its heads, and the relevance."""
        last_layer = reading.attention[:, -self._heads :]
        attention = accumulated_attention(last_layer, Occurrences(candidates)).sum(axis=1)
        if self._profile.d == 1:
            return attention, np.zeros_like(attention)
        return attention, self._relevance(TextCandidates(reading, phrases, candidates), attention)

    def signals(
        self, reading: Reading, phrases: Phrases, candidates: Sequence[Candidate]
    ) -> Signals:
        """All that the text gives, for fitting weights."""
        table = CandidateTable([TextCandidates(reading, phrases, candidates)])
        return self._signals(table) | {"wording": wording(reading.vectors, table.places)}

    def text_columns(
        self, reading: Reading, phrases: Phrases, candidates: Sequence[Candidate], centre: Floats
    ) -> Columns:
        """What the acceptance network reads of the text, for fitting it and for explanations."""
        table = CandidateTable([TextCandidates(reading, phrases, candidates)])
        return self._columns(table, self._signals(table), centre)

    def _columns(self, table: CandidateTable, signals: Signals, centre: Floats) -> Columns:
        weighed = {name: signals[name] for name in self._weights.keys() & signals.keys()}
        return acceptance_signals.of_text(table, weighed, centre)

    def _signals(self, table: CandidateTable) -> Signals:
        by_word = np.concatenate([reading.attention for reading in table.readings])
        attention = accumulated_attention(by_word, table.places)
        signals = text_signals(table, attention)
        if "relevance" in self._weights or not self._weights:
            totals = (attention[rows].sum(axis=1) for rows in table.rows)
            relevance = list(map(self._relevance, table.texts, totals))
            signals["relevance"] = np.concatenate(relevance)[:, None]
        return signals

    def word_attention(self, reading: Reading) -> Floats:
        """What a heat map should show: each word's attention from the heads that count."""
        if "attention" not in self._weights:
            return np.asarray(reading.attention[:, -self._heads :].mean(axis=1))
        weights = np.maximum(self._weights["attention"], 1e-6)
        return np.asarray(reading.attention @ weights / weights.sum())

    def _relevance(self, text: TextCandidates, attention: Floats) -> Floats:
        if self._profile.relevance == "cosine":
            return by_cosine(text)
        return by_cross_attention(text, attention, self._embed)
