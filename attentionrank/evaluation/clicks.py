"""Click F1: does a click on a facet find the documents that people gave that key?"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from attentionrank.corpus import Corpus
from attentionrank.errors import InputError
from attentionrank.evaluation.datasets import Dataset
from attentionrank.evaluation.scoring import Protocol, Score
from attentionrank.topics.annotations import Annotations

CLICKED_KEYS = 50
Values = Sequence[Sequence[str]]
"""A list of values for each document."""


@dataclass(frozen=True)
class ClickReport:
    keys: int
    documents: int
    topics: Score
    keyphrases: Score
    word_match: Score
    with_topic: float
    """The percentage of the documents that have a topic."""
    topics_each: float
    """The mean number of topics of a document, without their ancestors."""


def training_labels(gold: Values) -> list[Annotations]:
    """The labels to learn topics from. Every third document keeps its own back, for scoring."""
    return [
        Annotations(labels=() if _is_held_out(number) else keys) for number, keys in enumerate(gold)
    ]


def _is_held_out(number: int) -> bool:
    return number % 3 == 2


def evaluate_clicks(
    corpus: Corpus, dataset: Dataset, protocol: Protocol, top: int = 10, is_learnt: bool = False
) -> ClickReport:
    """Score clicks on topics, keyphrases and word matches.

    With `is_learnt`, only the documents that `training_labels` holds back are scored.
    """
    clicked = commonest_keys(dataset.gold, protocol)
    gold, texts, topics, tags, earned = [], [], [], [], []
    for number, outcome in enumerate(corpus.outcomes(top)):
        if _is_held_out(number) or not is_learnt:
            gold.append(dataset.examples[number].keys)
            texts.append(outcome.document.text)
            topics.append([topic.label for topic in outcome.topics])
            tags.append([keyphrase.tag for keyphrase in outcome.result.keyphrases])
            earned.append(sum(topic.child is None for topic in outcome.topics))
    if not gold:
        raise InputError("Scoring learnt topics needs at least three labelled documents.")
    ways = (topics, tags, word_matches(texts, clicked, protocol))
    by_topics, by_tags, by_words = (click_score(found, gold, clicked, protocol) for found in ways)
    with_topic = 100 * sum(map(bool, topics)) / len(gold)
    return ClickReport(
        len(clicked), len(gold), by_topics, by_tags, by_words, with_topic, sum(earned) / len(gold)
    )


def evaluate_facets(
    corpus: Corpus, dataset: Dataset, protocol: Protocol
) -> dict[str, Score | None]:
    """Click F1 of each facet, over those of its values that are gold keys. None if it has none."""
    keys = {key for of_text in dataset.gold for key in protocol.distinct(of_text)}
    found = [outcome.result.facets for outcome in corpus.outcomes(1)]
    scores: dict[str, Score | None] = {}
    for name, model in corpus.stats.facets.items():
        clicked = [t.label for t in model.topics if protocol.normalize(t.label) in keys]
        values = [[value.label for value in of_text[name]] for of_text in found]
        scores[name] = click_score(values, dataset.gold, clicked, protocol) if clicked else None
    return scores


def commonest_keys(
    gold: Values, protocol: Protocol, count: int = CLICKED_KEYS, least: int = 1
) -> list[str]:
    """The commonest gold keys, each as it is most often written."""
    uses = Counter(key for keys in gold for key in protocol.distinct(keys))
    spellings = Counter(key for keys in gold for key in keys).most_common()
    written = {protocol.normalize(key): key for key, _ in reversed(spellings)}
    commonest = sorted(uses, key=lambda key: (-uses[key], key))[:count]
    return [written[key] for key in commonest if uses[key] >= least]


def click_score(found: Values, gold: Values, clicked: Sequence[str], protocol: Protocol) -> Score:
    """Precision, recall and F1 over all the clicks together."""
    keys = set(protocol.distinct(clicked))
    ours, theirs = (
        [keys.intersection(protocol.distinct(values)) for values in side] for side in (found, gold)
    )
    right = sum(len(given & wanted) for given, wanted in zip(ours, theirs, strict=True))
    counts = [right, sum(map(len, ours)), sum(map(len, theirs))]
    return protocol.score(np.array([counts], np.float64))


def word_matches(
    texts: Sequence[str], clicked: Sequence[str], protocol: Protocol
) -> list[list[str]]:
    """What a plain search finds: the keys whose stemmed words stand together in each text."""
    keys = {key: f" {protocol.normalize(key)} " for key in clicked}
    stemmed = (
        f" {' '.join(filter(None, map(protocol.normalize, text.split())))} " for text in texts
    )
    return [[key for key, words in keys.items() if words in text] for text in stemmed]
