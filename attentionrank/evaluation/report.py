"""Score an extractor on labelled documents."""

from dataclasses import dataclass

from attentionrank.corpus import Corpus
from attentionrank.evaluation.datasets import Dataset
from attentionrank.evaluation.scoring import Protocol, Score

RANKS = (5, 10, 15)
CURVE_RANK = 60


@dataclass(frozen=True)
class RankScore(Score):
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


def evaluate_corpus(corpus: Corpus, dataset: Dataset, protocol: Protocol) -> EvaluationReport:
    predictions, candidates = [], []
    for outcome in corpus.outcomes(CURVE_RANK):
        ranked = outcome.ranked
        texts = ranked.candidate_texts(outcome.document.text) if ranked else []
        candidates.append(texts)
        predictions.append([texts[number] for number, _ in ranked.choice.chosen] if ranked else [])
    counts = {
        rank: protocol.counts(predictions, dataset.gold, rank) for rank in range(1, CURVE_RANK + 1)
    }
    curve = {rank: protocol.score(counts[rank]) for rank in counts}
    scores = {
        n: RankScore(**vars(curve[n]), f1_interval=protocol.interval(counts[n])) for n in RANKS
    }
    ceiling = protocol.score(protocol.counts(candidates, dataset.gold, None)).recall
    return EvaluationReport(protocol.name, len(predictions), scores, ceiling, list(curve.values()))
