"""F1 against the paper's two parameters, d and θ, on this profile's attention and relevance."""

from dataclasses import dataclass

import numpy as np

from attentionrank.corpus_stats import Frequencies
from attentionrank.evaluation.datasets import Dataset
from attentionrank.evaluation.report import RANKS, Track
from attentionrank.evaluation.scoring import Protocol
from attentionrank.extractor import Extractor
from attentionrank.model.encoder import Floats, Ints
from attentionrank.ranking.scoring import published_score
from attentionrank.text.document import Document

Sweep = dict[float, dict[int, float]]
"""By the parameter's value, then by rank: F1."""
_THETAS = (1, 2, 3, 5, 10, 20, 44, 100, 250)


@dataclass(frozen=True)
class _Measured:
    texts: list[str]
    attention: Floats
    relevance: Floats
    df: Ints

    def best(self, d: float, theta: float) -> list[str]:
        kept = np.flatnonzero(self.df <= theta)
        if not len(kept):
            return []
        scores = published_score(self.attention[kept], self.relevance[kept], d).scores
        return [
            self.texts[number]
            for number in kept[np.argsort(-scores, kind="stable")][: 2 * max(RANKS)]
        ]


def sweep(
    extractor: Extractor, dataset: Dataset, protocol: Protocol, track: Track[Document]
) -> tuple[Sweep, Sweep]:
    """Each with the other parameter at the profile's value."""
    stats = extractor.corpus_stats(track(dataset.documents, "Counting phrases"))
    measured: list[_Measured | None] = []
    for outcome in extractor.outcomes(track(dataset.documents, "Sweeping d and θ"), 1):
        ranked = outcome.ranked
        if ranked is None or not ranked.filtered.kept:
            measured.append(None)
            continue
        counts = stats.by_language.get(outcome.result.language or "", Frequencies()).counts
        signals = ranked.pipeline.scorer.published_signals(
            ranked.reading, ranked.phrases, ranked.filtered.kept
        )
        df = np.array([counts[candidate.tag] for candidate in ranked.filtered.kept])
        measured.append(_Measured(ranked.candidate_texts(outcome.document.text), *signals, df))

    def f1(d: float, theta: float) -> dict[int, float]:
        predictions = [document.best(d, theta) if document else [] for document in measured]
        return {
            rank: protocol.score(protocol.counts(predictions, dataset.gold, rank)).f1
            for rank in RANKS
        }

    profile, documents = extractor.pipeline.profile, len(measured)
    thetas = sorted({*(theta for theta in _THETAS if theta < documents), documents})
    return (
        {step / 10: f1(step / 10, profile.df_threshold(documents)) for step in range(11)},
        {theta: f1(profile.d, theta) for theta in thetas},
    )
