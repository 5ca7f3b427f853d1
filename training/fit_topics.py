"""Fit the networks that assign topics and that judge subjects, on the tuning sets.

python -m training.fit_topics KEYPHRASE-DATA
"""

import argparse
import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch

from attentionrank import Extractor, Topic
from attentionrank.analysis import Analysis
from attentionrank.evaluation.clicks import commonest_keys
from attentionrank.evaluation.datasets import Dataset
from attentionrank.evaluation.scoring import Protocol
from attentionrank.model.encoder import Floats
from attentionrank.model.meaning import Meanings
from attentionrank.topics.discovery import considered_subjects, usual_count
from attentionrank.topics.evidence import TopicScorer
from attentionrank.topics.labels import Embedder, embed_label, embed_topics
from attentionrank.topics.network import Network, load_network
from attentionrank.topics.subjects import subject_signals
from attentionrank.topics.summary import Summary
from training.subject_words import NO_SUBJECT, SUBJECT
from training.tuning_sets import DATA, section_sets, tuning_set

# kpcrowd's keys are any words that stand out, which teaches little about subjects.
IMPORTANCE = {
    "se-mixed": 1.5,
    "digitalgov": 1.0,
    "18f-blog": 0.7,
    "inspec-train": 1.0,
    "kdd": 0.5,
    "kpbiomed": 0.7,
}
SECTION_IMPORTANCE = 0.7
LISTS = {6: (0.3, 25), 50: (1.0, 5), 250: (0.4, 5)}
"""By a list's size: its importance, and one in how many of the documents without a topic is kept.

A real list of topics covers most of its corpus.
"""
STRANGERS = 6
"""From each other set, to teach that a text may be about none of the topics."""
STANDARD = Protocol()


@dataclass(frozen=True)
class Labelled:
    summaries: list[Summary]
    gold: list[list[str]]


@dataclass(frozen=True)
class Rows:
    signals: Floats
    wanted: Floats
    importance: float


def summarise_set(extractor: Extractor, dataset: Dataset) -> Labelled:
    pairs = zip(extractor.analyse(dataset.documents, for_topics=True), dataset.gold, strict=True)
    read = [(own.summary, keys) for (_, own), keys in pairs if isinstance(own, Analysis)]
    return Labelled(*map(list, zip(*read, strict=True)))


def assignment_rows(
    own: Labelled, strangers: list[Summary], meanings: Meanings, importance: float
) -> Iterator[Rows]:
    gold = [set(STANDARD.distinct(keys)) for keys in own.gold]
    for size, (share, uncovered_every) in LISTS.items():
        labels = commonest_keys(own.gold, STANDARD, size)
        topics, keys = list(map(Topic, labels)), list(map(STANDARD.normalize, labels))
        scorer = TopicScorer(topics, "en", embed_topics(topics, meanings, "en"))
        covered = [
            n
            for n, right in enumerate(gold)
            if n % uncovered_every == 0 or right.intersection(keys)
        ]
        sample = [own.summaries[n] for n in covered]
        # Most documents of a real index are not in its sample.
        scorer.learn_from([summary for n, summary in enumerate(sample) if n % 3])
        weighed = [scorer.evidence(summary) for summary in [*sample, *strangers]]
        has = [*(gold[n] for n in covered), *[set()] * len(strangers)]
        wanted = [keys[n] in right for e, right in zip(weighed, has, strict=True) for n in e.topics]
        yield Rows(
            np.concatenate([e.signals for e in weighed]),
            np.array(wanted, np.float32),
            importance * share,
        )


def subject_rows(own: Labelled, meanings: Meanings, importance: float) -> Rows:
    """A subject is good if people gave it as a key to a fair part of the documents that it leads."""
    embed = Embedder(meanings, "en")
    subjects = considered_subjects(own.summaries, usual_count(len(own.summaries)), embed)
    uses = Counter(key for keys in own.gold for key in STANDARD.distinct(keys))
    least = max(2, len(own.gold) / 400)
    wanted = [uses[STANDARD.normalize(s.label)] >= max(least, 0.2 * s.weight) for s in subjects]
    return Rows(subject_signals(subjects, own.summaries), np.array(wanted, np.float32), importance)


def fit_network(
    groups: Sequence[Rows], units: int, penalty: float, columns: int | None = None
) -> Network:
    """Each group counts by its importance, however many right answers it has."""
    torch.manual_seed(0)
    chance, rows, wanted, weights = np.random.default_rng(0), [], [], []
    for group in groups:
        # Most rows are easy refusals, so a part of the refusals stands for all.
        share = min(1, 15 * group.wanted.mean())
        kept = (group.wanted > 0) | (chance.random(len(group.wanted)) < share)
        rows.append(group.signals[kept, :columns])
        wanted.append(group.wanted[kept])
        weights.append(
            np.where(wanted[-1] > 0, 1, 1 / share) * group.importance / group.wanted.sum()
        )
    x, y, weight = (
        torch.tensor(np.concatenate(own), dtype=torch.float32) for own in (rows, wanted, weights)
    )
    mean, spread = x.mean(0), x.std(0) + 1e-3
    x, weight = (x - mean) / spread, weight / (weight @ y)
    hidden, output, direct = (
        torch.nn.Linear(x.shape[1], units),
        torch.nn.Linear(units, 1, bias=False),
        torch.nn.Linear(x.shape[1], 1),
    )
    parameters = [*hidden.parameters(), *output.parameters(), *direct.parameters()]
    optimizer = torch.optim.LBFGS(parameters, max_iter=150, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimizer.zero_grad()
        log_odds = (output(hidden(x).tanh()) + direct(x))[:, 0]
        total = torch.nn.functional.binary_cross_entropy_with_logits(
            log_odds, y, weight, reduction="sum"
        )
        total += penalty * sum(layer.weight.square().sum() for layer in (hidden, output, direct))
        total.backward()
        return total

    optimizer.step(loss)
    first, second = hidden.weight / spread, direct.weight[0] / spread
    parts = (
        first.T,
        hidden.bias - first @ mean,
        output.weight[0],
        second,
        direct.bias - second @ mean,
    )
    return Network(*(part.detach().numpy() for part in parts))


def all_rows(sets: dict[str, Labelled], meanings: Meanings) -> dict[str, list[Rows]]:
    def strangers(name: str) -> list[Summary]:
        return [
            s for other, own in sets.items() if other != name for s in own.summaries[:STRANGERS]
        ]

    return {
        name: list(
            assignment_rows(
                own, strangers(name), meanings, IMPORTANCE.get(name, SECTION_IMPORTANCE)
            )
        )
        for name, own in sets.items()
    }


def usual_keys(folder: Path) -> list[str]:
    """What people often gave as a key is a subject, unless it is a listed example of none."""
    keys = {
        key
        for name in IMPORTANCE
        for key in commonest_keys(tuning_set(folder, name).gold, STANDARD, 120)
    }
    vague = set(STANDARD.distinct(NO_SUBJECT))
    return sorted(key for key in keys if STANDARD.normalize(key) not in vague)


def fit_vagueness(meanings: Meanings, keys: list[str]) -> list[float]:
    """English examples serve the multilingual model too, since it gives a translation a like vector."""
    from sklearn.linear_model import LogisticRegression

    vectors = [embed_label(label, meanings, "en") for label in (*NO_SUBJECT, *SUBJECT, *keys)]
    is_vague = np.arange(len(vectors)) < len(NO_SUBJECT)
    fitted = LogisticRegression(C=10, class_weight="balanced").fit(vectors, is_vague)
    return [round(float(weight), 3) for weight in (*fitted.coef_[0], *fitted.intercept_)]


def save(part: dict[str, object]) -> None:
    path = DATA / "topics.json"
    path.write_text(json.dumps(json.loads(path.read_bytes()) | part) + "\n")


def save_network(name: str, network: Network) -> None:
    parts = network._asdict().items()
    save({name: {part: values.astype(float).round(4).tolist() for part, values in parts}})
    load_network.cache_clear()


def fit_all(sets: dict[str, Labelled], meanings: Meanings) -> None:
    def groups() -> list[Rows]:
        return [rows for own in all_rows(sets, meanings).values() for rows in own]

    alone = TopicScorer([Topic("a")], "en", embed_topics([Topic("a")], meanings, "en"))
    columns_alone = alone.evidence(sets["kdd"].summaries[0]).signals.shape[1]
    # In this order, since the first network's guesses shape the signals of the second.
    save_network("alone", fit_network(groups(), units=8, penalty=0.1, columns=columns_alone))
    save_network("in corpus", fit_network(groups(), units=16, penalty=0.03))
    subjects = [subject_rows(sets[name], meanings, weight) for name, weight in IMPORTANCE.items()]
    save_network("subject", fit_network(subjects, units=2, penalty=0.05))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    folder, extractor = parser.parse_args().data, Extractor(language="en")
    torch.set_num_threads(1)
    models = [own.pipeline.meanings for own in (extractor, Extractor(language="de"))]
    save({"vagueness": {own.model: fit_vagueness(own, usual_keys(folder)) for own in models}})
    sets = {name: tuning_set(folder, name) for name in IMPORTANCE} | section_sets(folder)
    fit_all(
        {name: summarise_set(extractor, own) for name, own in sets.items()},
        extractor.pipeline.meanings,
    )


if __name__ == "__main__":
    main()
