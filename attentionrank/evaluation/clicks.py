"""Click F1: does a click on a facet find the documents that people gave that key?"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from attentionrank.corpus import Corpus
from attentionrank.errors import InputError
from attentionrank.evaluation.datasets import Dataset
from attentionrank.evaluation.scoring import Protocol, Score

CLICKED_KEYS = 50
Values = Sequence[Sequence[str]]
"""For each document."""


@dataclass(frozen=True)
class ClickReport:
    keys: int
    documents: int
    topics: Score
    keyphrases: Score
    word_match: Score
    with_topic: float
    """The percentage of the documents that have one."""
    topics_each: float
    """Before ancestors."""


def training_labels(gold: Values) -> list[Sequence[str]]:
    """To score learnt topics, every third document keeps its labels back."""
    return [() if _is_held_out(number) else keys for number, keys in enumerate(gold)]


def _is_held_out(number: int) -> bool:
    return number % 3 == 2


def evaluate_clicks(
    corpus: Corpus, dataset: Dataset, protocol: Protocol, top: int = 10
) -> ClickReport:
    is_learnt = corpus.stats.topics is not None and corpus.stats.topics.origin == "learnt"
    clicked = commonest_keys(dataset.gold, protocol)
    gold, texts, topics, tags, earned = [], [], [], [], []
    for number, outcome in enumerate(corpus.outcomes(top)):
        if _is_held_out(number) or not is_learnt:
            gold.append(dataset.examples[number].keys)
            texts.append(outcome.document.text)
            topics.append([own.label for own in outcome.topics])
            tags.append([own.tag for own in outcome.result.keyphrases])
            earned.append(sum(own.child is None for own in outcome.topics))
    if not gold:
        raise InputError("Scoring learnt topics needs at least three labelled documents.")
    ways = (topics, tags, word_matches(texts, clicked, protocol))
    by_topics, by_tags, by_words = (click_score(found, gold, clicked, protocol) for found in ways)
    with_topic = 100 * sum(map(bool, topics)) / len(gold)
    return ClickReport(
        len(clicked), len(gold), by_topics, by_tags, by_words, with_topic, sum(earned) / len(gold)
    )


def commonest_keys(gold: Values, protocol: Protocol, count: int = CLICKED_KEYS) -> list[str]:
    """Each as it is most often written."""
    uses = Counter(key for own in gold for key in protocol.distinct(own))
    spellings = Counter(key for own in gold for key in own).most_common()
    written = {protocol.normalize(key): key for key, _ in reversed(spellings)}
    return [written[key] for key in sorted(uses, key=lambda key: (-uses[key], key))[:count]]


def click_score(found: Values, gold: Values, clicked: Sequence[str], protocol: Protocol) -> Score:
    """Over all the clicks together."""
    keys = set(protocol.distinct(clicked))
    ours, theirs = (
        [keys.intersection(protocol.distinct(own)) for own in side] for side in (found, gold)
    )
    right = sum(len(own & wanted) for own, wanted in zip(ours, theirs, strict=True))
    return protocol.score(
        np.array([[right, sum(map(len, ours)), sum(map(len, theirs))]], np.float64)
    )


def word_matches(
    texts: Sequence[str], clicked: Sequence[str], protocol: Protocol
) -> list[list[str]]:
    """What a plain search finds: the keys whose stemmed words stand together in each text."""
    keys = {key: f" {protocol.normalize(key)} " for key in clicked}
    stemmed = (
        f" {' '.join(filter(None, map(protocol.normalize, text.split())))} " for text in texts
    )
    return [[key for key, words in keys.items() if words in text] for text in stemmed]
