"""F1 against the paper's two parameters, d and θ, on this profile's attention and relevance."""

from dataclasses import dataclass

import numpy as np

from attentionrank.corpus import Corpus
from attentionrank.corpus_stats import CorpusStats
from attentionrank.evaluation.datasets import Dataset
from attentionrank.evaluation.report import RANKS
from attentionrank.evaluation.scoring import Protocol
from attentionrank.model.encoder import Floats, Ints
from attentionrank.profile import Profile
from attentionrank.ranking.scoring import published_score

Sweep = dict[float, dict[int, float]]
"""F1 by the parameter's value, and then by rank."""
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
        in_order = kept[np.argsort(-scores, kind="stable")]
        return [self.texts[number] for number in in_order[: 2 * max(RANKS)]]


def sweep(
    corpus: Corpus, profile: Profile, dataset: Dataset, protocol: Protocol
) -> tuple[Sweep, Sweep]:
    """Sweep d and θ, each with the other at the profile's value.

    The corpus must have kept the detail.
    """
    measured: list[_Measured | None] = []
    for outcome in corpus.outcomes(1, CorpusStats()):
        ranked = outcome.ranked
        if ranked is None or not ranked.kept:
            measured.append(None)
            continue
        counts = corpus.stats.by_language[ranked.analysis.prose.language].counts
        signals = ranked.pipeline.scorer.published_signals(
            ranked.detail.reading, ranked.detail.phrases, ranked.kept
        )
        df = np.array([counts[candidate.tag] for candidate in ranked.kept])
        measured.append(_Measured(ranked.candidate_texts(outcome.document.text), *signals, df))

    def f1(d: float, theta: float) -> dict[int, float]:
        predictions = [document.best(d, theta) if document else [] for document in measured]
        counts = {rank: protocol.counts(predictions, dataset.gold, rank) for rank in RANKS}
        return {rank: protocol.score(counts[rank]).f1 for rank in RANKS}

    documents = len(measured)
    thetas = sorted({*(theta for theta in _THETAS if theta < documents), documents})
    by_d = {step / 10: f1(step / 10, profile.df_threshold(documents)) for step in range(11)}
    return by_d, {theta: f1(profile.d, theta) for theta in thetas}
