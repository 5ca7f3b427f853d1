"""Fit the weights of the signals: logistic regression, with an intercept for each document."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit, logsumexp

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
        profile = replace(pipeline.profile, acceptance=None)
        choice = choose(self.candidates, scores, top, pipeline.rules, self.frequencies, profile)
        return [self.texts[number] for number, _ in choice.chosen]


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


def fit(
    cases: Sequence[tuple[Case, float]],
    names: Sequence[str],
    prior: Mapping[str, Floats] | None = None,
    prior_keys: float = 0,
) -> Weights:
    """Fit weights to cases, each with its importance. A prior counts as `prior_keys` gold keys."""
    cases = [(case, importance) for case, importance in cases if case.teaches]
    widths = [cases[0][0].signals[name].shape[1] for name in names]
    matrices = (np.hstack([case.signals[name] for name in names]) for case, _ in cases)
    centred = [matrix - matrix.mean(axis=0) for matrix in matrices]
    keys = np.array([importance * case.is_key.sum() for case, importance in cases], np.float64)
    variance = sum((rows**2).sum(axis=0) for rows in centred) / sum(map(len, centred)) + 0.02
    firmness = np.repeat([_PENALTIES.get(name, _LEAST_PENALTY) for name in names], widths)
    penalty = variance * (firmness * keys.sum() + (firmness + 0.02) * prior_keys)
    start = np.concatenate([prior[name] for name in names]) if prior else np.zeros(sum(widths))
    # The search begins with intercepts that make a document's odds add up to its number of keys.
    log_keys = np.log([case.is_key.sum() for case, _ in cases])
    origin = np.concatenate([start, log_keys - [logsumexp(rows @ start) for rows in centred]])
    # L-BFGS is quickest where the loss curves alike in all directions.
    scale = np.concatenate([variance * keys.sum() + penalty, keys]) ** -0.5

    def loss_and_gradient(step: Doubles) -> tuple[float, Doubles]:
        weights, intercepts = np.split(origin + scale * step, [len(start)])
        loss, by_weight = penalty @ (weights - start) ** 2 / 2, penalty * (weights - start)
        by_intercept = []
        for (case, importance), rows, intercept in zip(cases, centred, intercepts, strict=True):
            log_odds = rows @ weights.astype(np.float32) + intercept
            loss += importance * (np.logaddexp(0, log_odds).sum() - case.is_key @ log_odds)
            errors = importance * (expit(log_odds) - case.is_key)
            by_weight += errors.astype(np.float32) @ rows
            by_intercept.append(errors.sum())
        return loss, scale * np.concatenate([by_weight, by_intercept])

    best = minimize(loss_and_gradient, np.zeros_like(origin), jac=True, method="L-BFGS-B", tol=1e-6)
    weights = (origin + scale * best.x)[: len(start)].astype(np.float32)
    return dict(zip(names, np.split(weights, np.cumsum(widths)[:-1]), strict=True))


def stored_form(weights: Mapping[str, Floats]) -> dict[str, list[float]]:
    return {name: [round(value, 4) for value in row.tolist()] for name, row in weights.items()}
