"""Score an extractor on labelled documents."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from attentionrank.evaluation.datasets import Dataset
from attentionrank.evaluation.scoring import Protocol, Score
from attentionrank.extractor import Extractor
from attentionrank.pipeline import Ranked
from attentionrank.text.document import Document

T = TypeVar("T")
Track = Callable[[Iterable[T], str], Iterable[T]]
"""Wraps a loop over the documents, to show progress under a name."""
RANKS = (5, 10, 15)
CURVE_RANK = 60


@dataclass(frozen=True)
class RankScore:
    precision: float
    recall: float
    f1: float
    f1_interval: tuple[float, float]


@dataclass(frozen=True)
class EvaluationReport:
    """Percentages."""

    protocol: str
    documents: int
    scores: dict[int, RankScore]
    recall_ceiling: float
    """The recall if every candidate were a tag."""
    curve: list[Score]


def untracked(items: Iterable[T], _: str) -> Iterable[T]:
    return items


def rank_all(
    extractor: Extractor, dataset: Dataset, track: Track[Document]
) -> Iterator[Ranked | None]:
    """The documents are their own corpus for df."""
    stats = extractor.corpus_stats(track(dataset.documents, "Counting phrases"))
    return (
        outcome.ranked
        for outcome in extractor.outcomes(track(dataset.documents, "Ranking"), CURVE_RANK, stats)
    )


def evaluate(
    extractor: Extractor, dataset: Dataset, protocol: Protocol, track: Track[Document] = untracked
) -> EvaluationReport:
    predictions, candidates = [], []
    for ranked, document in zip(
        rank_all(extractor, dataset, track), dataset.documents, strict=True
    ):
        texts = ranked.candidate_texts(document.text) if ranked else []
        candidates.append(texts)
        predictions.append([texts[number] for number, _ in ranked.choice.chosen] if ranked else [])
    return EvaluationReport(
        protocol=protocol.name,
        documents=len(predictions),
        scores={
            rank: rank_score(protocol, protocol.counts(predictions, dataset.gold, rank))
            for rank in RANKS
        },
        recall_ceiling=protocol.score(protocol.counts(candidates, dataset.gold, None)).recall,
        curve=[
            protocol.score(protocol.counts(predictions, dataset.gold, rank))
            for rank in range(1, CURVE_RANK + 1)
        ],
    )


def rank_score(protocol: Protocol, counts: np.typing.NDArray[np.float64]) -> RankScore:
    score = protocol.score(counts)
    return RankScore(score.precision, score.recall, score.f1, protocol.interval(counts))
