"""Fit the weights that assign topics and that judge phrases, on the tuning sets.

python -m training.fit_topics KEYPHRASE-DATA [--cache FOLDER] [--vagueness]
"""

import argparse
import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np

from attentionrank import Extractor, Topic
from attentionrank.evaluation.clicks import commonest_keys
from attentionrank.evaluation.scoring import Protocol
from attentionrank.model.encoder import Floats
from attentionrank.topics.evidence import Evidence, ListReader, ranks
from attentionrank.topics.examples import TrainingExample, learn, logistic_regression
from attentionrank.topics.labels import LabelEmbedder
from attentionrank.topics.phrases import considered_phrases, phrase_signals
from attentionrank.topics.prior import Prior
from attentionrank.topics.tf_idf import Vocabulary
from attentionrank.topics.weights import BIAS, Linear, Signals, Weights, sigmoid, weighted_sum
from training.subject_words import NO_SUBJECT, SUBJECT
from training.topic_sets import ReadSet, read_set
from training.tuning_sets import DATA

IMPORTANCE = {
    "arxiv-cs": 1.0,
    "aws-datasets": 1.0,
    "banking77": 1.0,
    "movies": 1.0,
    "news": 0.7,
    "manual": 0.7,
    "se-mixed": 1.5,
    "inspec-train": 0.7,
    "kpbiomed": 0.4,
    "18f-blog": 0.5,
    "digitalgov-train": 0.7,
}
TAGGED_SETS = (
    "se-mixed",
    "inspec-train",
    "kpbiomed",
    "18f-blog",
    "digitalgov-train",
    "aws-datasets",
)
"""The sets whose keys stand in the texts, and so show which phrases make good topics."""
LISTS = {50: 1.0, 8: 0.3}
"""The importance of a list of each size."""
EXAMPLE_COUNTS = (3, 10, 30, 100, 1000)
ALONE = ("named", "earliness", "one word", "cosine", "cosine lead", "centrality")
IN_SAMPLE = (
    *ALONE,
    *("usual cosine", "label spread", "centre cosine", "centre lead", "centre rank", "word cosine"),
)
STANDARD = Protocol()


@dataclass(frozen=True)
class Task:
    """One list of topics for one set."""

    name: str
    importance: float
    reader: ListReader
    vocabulary: Vocabulary
    evidence: Evidence
    tf_idf: Floats
    wanted: Floats

    def prior(self, weights: Weights) -> Prior:
        prior = Prior(self.reader, weights, self.vocabulary)
        return prior.calibrated(self.evidence.summaries)


@dataclass(frozen=True)
class Rows:
    signals: dict[str, Floats]
    wanted: Floats
    offsets: Floats
    importance: Floats


def tasks_of(name: str, read: ReadSet, embed: LabelEmbedder) -> Iterator[Task]:
    gold = [set(STANDARD.distinct(keys)) for keys in read.gold]
    vocabulary = Vocabulary.of(read.summaries)
    for size, share in LISTS.items():
        labels = commonest_keys(read.gold, STANDARD, size, least=5)
        keys, topics = list(map(STANDARD.normalize, labels)), list(map(Topic, labels))
        wanted = np.array([[key in right for key in keys] for right in gold], np.float32)
        # A real list covers most of its corpus.
        is_covered = wanted.any(axis=1)
        rows = np.flatnonzero(
            is_covered | (np.arange(len(gold)) % (1 if is_covered.mean() > 0.5 else 8) == 0)
        )
        if len(rows) >= 100:
            summaries = [read.summaries[row] for row in rows]
            reader = Prior.of(topics, embed, ()).reader
            evidence, tf_idf = reader.read(summaries), vocabulary.tf_idf(summaries)
            yield Task(
                name, IMPORTANCE[name] * share, reader, vocabulary, evidence, tf_idf, wanted[rows]
            )


def some_rows(
    signals: Signals,
    wanted: Floats,
    doubt: Floats,
    importance: float,
    offsets: Floats | float = 0.0,
) -> Rows:
    """Most pairs are easy refusals, so a few of them, drawn by their `doubt`, stand for all.

    Each group of rows counts by its importance, however many right answers it has.
    """
    right = wanted.sum()
    share = min(1, 500 / right)
    drawn = np.minimum((0.7 * doubt / doubt.sum() + 0.3 / doubt.size) * 5 * right * share, 1)
    drawn = np.where(wanted > 0, share, drawn)
    kept = np.random.default_rng(0).random(wanted.shape) < drawn
    return Rows(
        {name: np.broadcast_to(values, kept.shape)[kept] for name, values in signals.items()},
        wanted[kept],
        np.broadcast_to(offsets, kept.shape)[kept],
        importance / right / drawn[kept],
    )


def fit_linear(
    groups: Sequence[Rows], names: Sequence[str], penalty: float, has_bias: bool = True
) -> dict[str, float]:
    """Fit weights. With a bias, each group has its own too, so that they learn only to rank."""
    rows = np.concatenate([np.stack([g.signals[name] for name in names], axis=1) for g in groups])
    wanted, offsets, importance = (
        np.concatenate([getattr(group, part) for group in groups]).astype(np.float32)
        for part in ("wanted", "offsets", "importance")
    )
    mean, spread = (rows.mean(axis=0), rows.std(axis=0) + 1e-3) if has_bias else (0, 1)
    rows, penalties = (rows - mean) / spread, [penalty] * len(names)
    if has_bias:
        of_group = np.eye(len(groups)).repeat([len(group.wanted) for group in groups], axis=0)
        rows = np.hstack([rows, np.ones((len(rows), 1)), of_group])
        penalties += [1e-6, *[2e-4] * len(groups)]
    fitted = logistic_regression(
        rows.astype(np.float32),
        wanted,
        offsets,
        np.zeros(rows.shape[1]),
        np.array(penalties),
        importance / (importance @ wanted),
    )
    weights = dict(zip(names, fitted[: len(names)] / spread, strict=True))
    if has_bias:
        weights[BIAS] = fitted[len(names)] - (fitted[: len(names)] / spread) @ mean
    return {name: round(float(weight), 4) for name, weight in weights.items()}


def list_rows(task: Task, signals: Signals) -> Rows:
    doubt = 1 / (1 + ranks(task.evidence.signals["cosine"]))
    return some_rows(signals, task.wanted, doubt, task.importance)


def f1(is_chosen: Floats, wanted: Floats) -> float:
    return float(200 * (is_chosen * wanted).sum() / (is_chosen.sum() + wanted.sum()))


def fit_leeway(tasks: Sequence[Task], priors: Sequence[Prior], in_sample: Linear) -> Linear:
    """A line through each list's best leeway."""
    tried, best = np.arange(-1.5, 4, 0.25), []
    for task, prior in zip(tasks, priors, strict=True):
        sums = weighted_sum(in_sample, prior.signals(task.evidence, task.tf_idf))
        usual, may_fit = np.median(sums.max(axis=1)), ranks(sums) < 5
        scores = np.array([f1((sums > usual - leeway) & may_fit, task.wanted) for leeway in tried])
        best.append(np.average(tried, weights=np.exp((scores / scores.max() - 1) / 0.02)))
    contrasts = [prior.calibration.contrast.item() for prior in priors]
    slope, bias = np.polyfit(contrasts, best, 1, w=np.sqrt([task.importance for task in tasks]))
    return {"contrast": round(slope, 4), BIAS: round(bias, 4)}


def example_rows(task: Task, prior: Prior) -> Iterator[Rows]:
    """The last third of the documents, as the first few teach them."""
    evidence, scored = task.evidence, slice(2 * len(task.wanted) // 3, None)
    before = prior.log_odds(evidence, task.tf_idf)
    for count in (min(count, scored.start) for count in EXAMPLE_COUNTS):
        summaries = evidence.summaries[:count]
        rights = (frozenset(np.flatnonzero(row).tolist()) for row in task.wanted)
        correction, _ = learn(
            list(map(TrainingExample, summaries, rights)),
            evidence.topics[:count],
            before[:count],
            task.vocabulary.sparse_tf_idf(summaries),
            prior.calibration.average,
            task.wanted.shape[1],
        )
        errors = correction.errors(evidence.vectors[scored], task.tf_idf[scored])
        signals = correction.signals(evidence.topics[scored], before[scored], errors)
        doubt = sigmoid(before[scored]) + np.maximum(errors, 0)
        yield some_rows(signals, task.wanted[scored], doubt, task.importance, before[scored])


def phrase_rows(name: str, read: ReadSet, embed: LabelEmbedder) -> Rows:
    """A phrase is good if people gave it as a key to a fair part of the documents that it leads."""
    phrases = considered_phrases(read.summaries, embed)
    uses = Counter(key for keys in read.gold for key in STANDARD.distinct(keys))
    least = max(2, len(read.gold) / 400)
    wanted = np.array(
        [uses[STANDARD.normalize(p.label)] >= max(least, p.weight / 5) for p in phrases]
    )
    importance = np.full(len(wanted), IMPORTANCE[name] / max(wanted.sum(), 10))
    return Rows(phrase_signals(phrases, read.summaries), wanted, np.zeros(len(wanted)), importance)


class Trainer:
    """Reads the tuning sets once, and fits weights on all of them, or on all but one."""

    def __init__(self, sets: Mapping[str, ReadSet], embed: LabelEmbedder) -> None:
        self.tasks = [task for name, read in sets.items() for task in tasks_of(name, read, embed)]
        tagged = [name for name in TAGGED_SETS if name in sets]
        self._phrases = {name: phrase_rows(name, sets[name], embed) for name in tagged}

    def fit(self, left_out: str | None = None) -> Weights:
        tasks = [task for task in self.tasks if task.name != left_out]
        alone = fit_linear([list_rows(task, task.evidence.signals) for task in tasks], ALONE, 0.02)
        # In this order, since each set of weights shapes the signals of the next.
        weights = Weights(alone, alone, {BIAS: 0}, {}, {})
        priors = [task.prior(weights) for task in tasks]
        pairs = list(zip(tasks, priors, strict=True))
        rows = [list_rows(task, prior.signals(task.evidence, task.tf_idf)) for task, prior in pairs]
        weights = replace(weights, in_sample=fit_linear(rows, IN_SAMPLE, 0.02))
        weights = replace(weights, leeway=fit_leeway(tasks, priors, weights.in_sample))
        long_lists = [task for task in tasks if task.importance == IMPORTANCE[task.name]]
        rows = [rows for task in long_lists for rows in example_rows(task, task.prior(weights))]
        phrases = [rows for name, rows in self._phrases.items() if name != left_out]
        return replace(
            weights,
            examples=fit_linear(rows, list(rows[0].signals), 0.002, has_bias=False),
            phrase=fit_linear(phrases, list(phrases[0].signals), 0.05),
        )


def read_tuning_sets(extractor: Extractor, folder: Path, cache: Path | None) -> dict[str, ReadSet]:
    return {name: read_set(extractor, folder, name, cache) for name in IMPORTANCE}


def fit_vagueness(embed: LabelEmbedder, sets: Mapping[str, ReadSet]) -> list[float]:
    """English examples serve the multilingual model too, since it gives a translation a like vector.

    What people often gave as a key is a subject, unless it is a listed example of none.
    """
    from sklearn.linear_model import LogisticRegression

    tagged = (sets[name] for name in TAGGED_SETS if name in sets)
    usual = {key for read in tagged for key in commonest_keys(read.gold, STANDARD, 120)}
    vague = set(STANDARD.distinct(NO_SUBJECT))
    keys = sorted(key for key in usual if STANDARD.normalize(key) not in vague)
    vectors = list(map(embed, (*NO_SUBJECT, *SUBJECT, *keys)))
    is_vague = np.arange(len(vectors)) < len(NO_SUBJECT)
    fitted = LogisticRegression(C=10, class_weight="balanced").fit(vectors, is_vague)
    return [round(float(weight), 3) for weight in (*fitted.coef_[0], *fitted.intercept_)]


def save(**parts: object) -> None:
    path = DATA / "topics.json"
    path.write_text(json.dumps(json.loads(path.read_bytes()) | parts) + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--cache", type=Path, help="a folder that keeps the encoded sets")
    parser.add_argument("--vagueness", action="store_true", help="fit that head, and nothing else")
    arguments, extractor = parser.parse_args(), Extractor(language="en")
    sets = read_tuning_sets(extractor, arguments.data, arguments.cache)
    english = extractor.pipeline.embedder
    if arguments.vagueness:
        others = Extractor(language="de"), Extractor("turbo")
        each = english, *(other.pipeline.embedder for other in others)
        vagueness = {m.model: fit_vagueness(LabelEmbedder(m, "en"), sets) for m in each}
        save(vagueness=vagueness, fitted_for=list(vagueness))
    else:
        save(weights=asdict(Trainer(sets, LabelEmbedder(english, "en")).fit()))


if __name__ == "__main__":
    main()
