"""Precision, recall and F1 of ranked phrases against gold keys."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from attentionrank.errors import SettingsError

ProtocolName = Literal["standard", "paper"]
_RESAMPLES = 1000


@dataclass(frozen=True)
class Score:
    """Precision, recall and F1, as percentages."""

    precision: float
    recall: float
    f1: float


@dataclass(frozen=True)
class Protocol:
    """A way to score: `standard` stems and micro-averages, `paper` is exact and macro-averages."""

    name: ProtocolName = "standard"
    language: str = "english"

    def normalize(self, phrase: str) -> str:
        if self.name == "paper":
            return " ".join(phrase.lower().split())
        return _stemmed(phrase, self.language)

    def distinct(self, phrases: Sequence[str]) -> list[str]:
        return list(dict.fromkeys(filter(None, map(self.normalize, phrases))))

    def counts(
        self, predictions: Sequence[Sequence[str]], gold: Sequence[Sequence[str]], rank: int | None
    ) -> NDArray[np.float64]:
        """A row a document: right, predicted and gold phrases, up to a rank."""
        rows = []
        for predicted, keys in zip(predictions, gold, strict=True):
            best, right = self.distinct(predicted)[:rank], self.distinct(keys)
            rows.append((len(set(best) & set(right)), len(best), len(right)))
        return np.array(rows, np.float64)

    def score(self, counts: NDArray[np.float64]) -> Score:
        if self.name == "paper":
            precision, recall = (counts[:, :1] / np.maximum(counts[:, 1:], 1)).mean(axis=0)
        else:
            precision, recall = counts[:, 0].sum() / np.maximum(counts[:, 1:].sum(axis=0), 1)
        f1 = 2 * precision * recall / (precision + recall) if precision else 0.0
        return Score(float(100 * precision), float(100 * recall), float(100 * f1))

    def interval(
        self, counts: NDArray[np.float64], against: NDArray[np.float64] | None = None
    ) -> tuple[float, float]:
        """The 95% bootstrap interval, over documents, of F1 or of its gain against other counts."""
        draws = np.random.default_rng(0).integers(len(counts), size=(_RESAMPLES, len(counts)))
        values = [
            self.score(counts[draw]).f1 - (0 if against is None else self.score(against[draw]).f1)
            for draw in draws
        ]
        low, high = np.percentile(values, [2.5, 97.5])
        return float(low), float(high)


@lru_cache(200_000)
def _stemmed(phrase: str, language: str) -> str:
    return " ".join(map(_stemmer(language), re.findall(r"\w+", phrase.lower())))


@cache
def _stemmer(language: str) -> Callable[[str], str]:
    from nltk.stem import PorterStemmer, SnowballStemmer

    if language not in SnowballStemmer.languages:
        raise SettingsError(
            f"There is no stemmer for {language}. Use one of: {', '.join(SnowballStemmer.languages)}."
        )
    stemmer = PorterStemmer() if language == "english" else SnowballStemmer(language)
    return lru_cache(200_000)(stemmer.stem)
