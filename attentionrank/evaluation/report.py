"""Score an extractor on labelled documents."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from attentionrank.corpus import Corpus
from attentionrank.evaluation.datasets import Dataset
from attentionrank.evaluation.scoring import Protocol, Score
from attentionrank.extractor import Extractor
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
    """An extractor's scores on a dataset, as percentages."""

    protocol: str
    documents: int
    scores: dict[int, RankScore]
    recall_ceiling: float
    """The recall if every candidate were a tag."""
    curve: list[Score]


def untracked(items: Iterable[T], _: str) -> Iterable[T]:
    return items


def evaluate(
    extractor: Extractor, dataset: Dataset, protocol: Protocol, track: Track[Document] = untracked
) -> EvaluationReport:
    """Score an extractor on a dataset, whose documents are their own corpus for df."""
    with Corpus(extractor, track(dataset.documents, "Reading")) as corpus:
        return evaluate_corpus(corpus, dataset, protocol)


def evaluate_corpus(corpus: Corpus, dataset: Dataset, protocol: Protocol) -> EvaluationReport:
    predictions, candidates = [], []
    for outcome in corpus.outcomes(CURVE_RANK):
        ranked = outcome.ranked
        texts = ranked.candidate_texts(outcome.document.text) if ranked else []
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
