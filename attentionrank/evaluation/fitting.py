"""Fit the weights of the signals: logistic regression, with an intercept for each document."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from attentionrank.candidates.candidate import Candidate
from attentionrank.candidates.filters import document_frequencies
from attentionrank.evaluation.scoring import Protocol
from attentionrank.frequencies import Frequencies
from attentionrank.model.encoder import Floats
from attentionrank.pipeline import Outcome, Pipeline
from attentionrank.ranking.scoring import facet_bonus, fitted_score, weigh
from attentionrank.ranking.selection import choose
from attentionrank.ranking.signals import Signals, df_signal

Weights = dict[str, Floats]
Doubles = NDArray[np.float64]

SIGNALS = ("attention", "wording", "count", "position", "length", "shape", "kind", "df")
"""The signals that are fitted. Relevance is left out: beside these it earns nothing."""
# Per gold key, on standardised columns. The many columns of the wording need a firm hand.
_PENALTIES = {"wording": 0.3, "attention": 0.004, "shape": 0.005}
_LEAST_PENALTY = 1e-3
_MOST_STEPS = 20
_CURVATURE_ROWS = 60_000
_TOLERANCE = 1e-4


@dataclass(frozen=True)
class Case:
    """One document, measured once, so that weights can be tried without the model."""

    candidates: list[Candidate]
    texts: list[str]
    signals: Signals
    is_key: Floats
    frequencies: Frequencies | None

    @property
    def teaches(self) -> bool:
        return bool(0 < self.is_key.sum() < len(self.is_key))

    def predict(self, pipeline: Pipeline, weights: Mapping[str, Floats], top: int) -> list[str]:
        if not self.candidates:
            return []
        parts = weigh(self.signals, weights) | {"facet": self.signals["facet"]}
        scores = fitted_score(parts).scores.tolist()
        return [
            self.texts[n]
            for n, _ in choose(
                self.candidates,
                scores,
                top,
                pipeline.rules,
                self.frequencies,
                replace(pipeline.profile, acceptance=None),
            ).chosen
        ]


def measure_case(outcome: Outcome, keys: Sequence[str], protocol: Protocol) -> Case:
    ranked, gold = outcome.ranked, set(protocol.distinct(keys))
    if ranked is None or not ranked.kept:
        return Case([], [], {}, np.empty(0, np.float32), None)
    candidates, texts = ranked.kept, ranked.candidate_texts(outcome.document.text)
    frequencies, words = ranked.frequencies, np.array([candidate.words for candidate in candidates])
    df = np.array(document_frequencies(candidates, frequencies or Frequencies()))
    signals = ranked.pipeline.scorer.signals(
        ranked.detail.reading, ranked.detail.phrases, candidates
    )
    signals |= {
        "df": df_signal(df, words == 1, frequencies),
        "facet": facet_bonus(words, df, frequencies),
    }
    is_key = np.array([protocol.normalize(text) in gold for text in texts], np.float32)
    return Case(candidates, texts, signals, is_key, ranked.frequencies)


class _Choice:
    """One document as the regression sees it: which of these rows are keys?"""

    def __init__(self, case: Case, importance: float, names: Sequence[str]) -> None:
        matrix = np.concatenate([case.signals[name] for name in names], axis=1)
        self.rows: Floats = matrix - matrix.mean(axis=0)
        self._is_key, self.importance, self.keys = case.is_key, importance, float(case.is_key.sum())

    def loss(self, weights: Doubles) -> float:
        log_odds = self._log_odds(weights)
        return self.importance * float(np.logaddexp(0, log_odds).sum() - self._is_key @ log_odds)

    def newton_terms(self, weights: Doubles) -> tuple[Floats, Floats]:
        """The gradient, and rows whose product is the curvature."""
        probability = _sigmoid(self._log_odds(weights))
        spread = probability * (1 - probability) + 1e-9
        centred = self.rows - spread @ self.rows / spread.sum()
        return self.importance * (probability - self._is_key) @ centred, centred * np.sqrt(
            self.importance * spread
        )[:, None]

    def _log_odds(self, weights: Doubles) -> Floats:
        """The log odds, with an intercept that makes the probabilities add up to the key count."""
        log_odds = self.rows @ weights.astype(np.float32)
        log_odds -= np.partition(log_odds, -int(self.keys))[-int(self.keys)] + 1
        for _ in range(4):
            probability = _sigmoid(log_odds)
            log_odds += min(
                1,
                max(-1, (self.keys - probability.sum()) / (probability @ (1 - probability) + 1e-9)),
            )
        return np.asarray(log_odds)


def fit(
    cases: Sequence[tuple[Case, float]],
    names: Sequence[str],
    prior: Mapping[str, Floats] | None = None,
    prior_keys: float = 0,
) -> Weights:
    """Fit weights to cases, each with its importance. A prior counts as `prior_keys` gold keys."""
    choices = [_Choice(case, importance, names) for case, importance in cases if case.teaches]
    widths = [
        next(case for case, _ in cases if case.teaches).signals[name].shape[1] for name in names
    ]
    keys = sum(choice.importance * choice.keys for choice in choices)
    variance = (
        sum((c.rows**2).sum(axis=0) for c in choices) / sum(len(c.rows) for c in choices) + 0.02
    )
    firmness = np.repeat([_PENALTIES.get(name, _LEAST_PENALTY) for name in names], widths)
    penalty = variance * (firmness * keys + (firmness + 0.02) * prior_keys)
    start = np.concatenate([prior[name] for name in names]) if prior else np.zeros(sum(widths))
    weights = _minimize(choices, penalty, start.astype(np.float64))
    return dict(
        zip(names, np.split(weights.astype(np.float32), np.cumsum(widths)[:-1]), strict=True)
    )


def _minimize(choices: list[_Choice], penalty: Doubles, start: Doubles) -> Doubles:
    """Newton's method, halving a step that overshoots."""

    def loss(weights: Doubles) -> float:
        return (
            sum(choice.loss(weights) for choice in choices)
            + float(penalty @ (weights - start) ** 2) / 2
        )

    # The curvature only steers the search, so a part of the documents is enough for it.
    stride = 1 + sum(len(choice.rows) for choice in choices) // _CURVATURE_ROWS
    weights, best = start, loss(start)
    for _ in range(_MOST_STEPS):
        gradient, curvature = penalty * (weights - start), np.diag(penalty)
        for first in range(0, len(choices), 64):
            terms = (choice.newton_terms(weights) for choice in choices[first : first + 64])
            gradients, rows = zip(*terms, strict=True)
            stacked = np.concatenate(rows[::stride])
            gradient = gradient + sum(gradients)
            curvature = curvature + stride * (stacked.T @ stacked)
        step = np.linalg.solve(curvature, gradient)
        if gradient @ step < _TOLERANCE * best:
            break
        while (reached := loss(weights - step)) > best and np.abs(step).max() > 1e-6:
            step /= 2
        weights, best = weights - step, reached
    return weights


def _sigmoid(log_odds: Floats) -> Floats:
    return np.asarray(1 / (1 + np.exp(-np.clip(log_odds, -20, 20))))


def stored_form(weights: Mapping[str, Floats]) -> dict[str, list[float]]:
    return {name: [round(value, 4) for value in row.tolist()] for name, row in weights.items()}
