"""Fit the weights of the signals: logistic regression, with an intercept for each document."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from attentionrank.evaluation.datasets import Labelled
from attentionrank.evaluation.scoring import Protocol
from attentionrank.model.encoder import Floats
from attentionrank.pipeline import Pipeline
from attentionrank.ranking.candidates import Candidate
from attentionrank.ranking.frequency import Frequencies
from attentionrank.ranking.screening import screen
from attentionrank.ranking.selection import choose
from attentionrank.ranking.signals import Signals
from attentionrank.ranking.weighing import fitted_score
from attentionrank.text.prose import split

Weights = dict[str, Floats]
Doubles = NDArray[np.float64]

# Per gold key, on standardised columns. The many columns of the wording need a firm hand.
_PENALTIES = {"wording": 0.3, "attention": 0.004, "shape": 0.005}
_LEAST_PENALTY = 1e-3
_STEPS = 6


@dataclass(frozen=True)
class Case:
    """One document, measured once, so that weights can be tried without the model."""

    candidates: list[Candidate]
    texts: list[str]
    signals: Signals
    is_key: Floats
    frequencies: Frequencies | None

    def predict(self, pipeline: Pipeline, weights: Mapping[str, Floats], top: int) -> list[str]:
        if not self.candidates:
            return []
        scores = fitted_score(self.signals, weights).scores.tolist()
        return [self.texts[n] for n, _ in choose(self.candidates, scores, top, pipeline.rules, self.frequencies).chosen]


def measure_case(pipeline: Pipeline, example: Labelled, corpora: Sequence[Frequencies | None], protocol: Protocol) -> Iterator[Case]:
    """One case for each of the corpora, from one reading."""
    prose, gold = split(example.document), set(protocol.distinct(example.keys))
    reading = pipeline.read([prose])[0] if prose.words else None
    phrases = pipeline.phrases(reading) if reading else None
    for frequencies in corpora:
        kept = screen(phrases, frequencies, pipeline.profile, pipeline.rules).kept if phrases else []
        signals = pipeline.scale.signals(reading, phrases, kept, frequencies) if reading and phrases and kept else {}
        texts = [example.document.text[slice(*prose.span(*candidate.shown))] for candidate in kept]
        is_key = np.array([protocol.normalize(text) in gold for text in texts], np.float32)
        yield Case(kept, texts, signals, is_key, frequencies)


def fit(
    cases: Sequence[tuple[Case, float]], names: Sequence[str], prior: Mapping[str, Floats] | None = None, prior_keys: float = 0
) -> Weights:
    """Cases come with their importance. A prior counts as much as `prior_keys` gold keys."""
    usable = [(case, importance) for case, importance in cases if 0 < case.is_key.sum() < len(case.is_key)]
    widths = [usable[0][0].signals[name].shape[1] for name in names]
    rows = [_centred(case, names) for case, _ in usable]
    keys = sum(importance * case.is_key.sum() for case, importance in usable)
    variance = sum((matrix**2).sum(axis=0) for matrix in rows) / sum(map(len, rows)) + 0.02
    penalty = np.repeat([_PENALTIES.get(name, _LEAST_PENALTY) for name in names], widths) * keys + prior_keys * np.repeat(
        [_PENALTIES.get(name, 0) + 0.02 for name in names], widths
    )
    start = np.concatenate([prior[name] for name in names]).astype(np.float64) if prior else np.zeros(sum(widths))
    weights = start.copy()
    for _ in range(_STEPS):
        gradient, curvature = penalty * variance * (weights - start), np.diag(penalty * variance)
        for chunk in range(0, len(rows), 64):
            terms = [_newton_terms(m, c.is_key, weights, i) for m, (c, i) in zip(rows[chunk : chunk + 64], usable[chunk : chunk + 64], strict=True)]
            stacked = np.concatenate([scaled for _, scaled in terms])
            gradient, curvature = gradient + sum(own for own, _ in terms), curvature + stacked.T @ stacked
        step = np.linalg.solve(curvature, gradient)
        # A full step overshoots while it would still change a typical score by much.
        weights -= step / max(1.0, float(np.mean([(matrix @ step).std() for matrix in rows[:: len(rows) // 50 + 1]])))
    return dict(zip(names, np.split(weights.astype(np.float32), np.cumsum(widths)[:-1]), strict=True))


def _centred(case: Case, names: Sequence[str]) -> Floats:
    matrix = np.concatenate([case.signals[name] for name in names], axis=1)
    return np.asarray(matrix - matrix.mean(axis=0))


def _newton_terms(matrix: Floats, is_key: Floats, weights: Doubles, importance: float) -> tuple[Floats, Floats]:
    """One document's gradient, and rows whose product is its curvature."""
    log_odds = matrix @ weights.astype(np.float32)
    intercept = np.log(is_key.sum() / np.exp(log_odds).sum())
    for _ in range(5):
        chance = 1 / (1 + np.exp(-log_odds - intercept))
        spread = chance * (1 - chance) + 1e-9
        intercept += np.clip((is_key.sum() - chance.sum()) / spread.sum(), -1, 1)
    centred = matrix - spread @ matrix / spread.sum()
    return importance * (chance - is_key) @ centred, centred * np.sqrt(importance * spread)[:, None]


def stored_form(weights: Mapping[str, Floats]) -> dict[str, list[float]]:
    return {name: [round(value, 4) for value in row.tolist()] for name, row in weights.items()}
