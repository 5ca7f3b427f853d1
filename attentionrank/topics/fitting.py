"""From a sample of documents to topics that are ready to assign."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from attentionrank.corpus_stats import MIN_DOCUMENTS
from attentionrank.errors import SettingsError
from attentionrank.model.meaning import Meanings
from attentionrank.taxonomy import Topic, check_topics
from attentionrank.topics.discovery import discover
from attentionrank.topics.evidence import TopicScorer
from attentionrank.topics.examples import LEAST_LABELLED, MOST_EXAMPLES, label_counts, learn
from attentionrank.topics.index import LanguageTopics, TopicIndex
from attentionrank.topics.labels import Embedder, embed_topics
from attentionrank.topics.summary import Summary

MOST_FOUND = 2000
TopicChoice = Literal["auto", "labels"] | Sequence[Topic | str]


@dataclass(frozen=True)
class TopicRequest:
    topics: TopicChoice
    """Find them, learn them from the documents' own labels, or take these."""
    count: int | None = None
    """How many to find in each language. None suits the size of the sample."""
    earlier: TopicIndex | None = None
    """The topics in use, which a renewal keeps."""

    def __post_init__(self) -> None:
        if isinstance(self.topics, str) and self.topics not in ("auto", "labels"):
            raise SettingsError('topics must be "auto", or a list of labels or of Topic objects.')
        if self.count is not None and not 1 <= self.count <= MOST_FOUND:
            raise SettingsError(f"The number of topics must lie between 1 and {MOST_FOUND:,}.")
        check_topics(self.given)

    @property
    def given(self) -> list[Topic]:
        listed = () if isinstance(self.topics, str) else self.topics
        return [Topic(topic) if isinstance(topic, str) else topic for topic in listed]


def fit_topics(
    request: TopicRequest, sample: Sequence[Summary], meanings: Callable[[str], Meanings]
) -> TopicIndex:
    """`meanings` gives the model of a language."""
    by_language: dict[str, list[Summary]] = {}
    for summary in sample:
        by_language.setdefault(summary.language, []).append(summary)
    if request.topics == "auto":
        return _find(request, by_language, meanings)
    if request.topics == "labels":
        counts = label_counts(sample)
        index = TopicIndex("learnt", list(map(Topic, counts)), examples=counts)
    else:
        index = TopicIndex("given", request.given)
    for code, own in by_language.items() if index.topics else ():
        index.by_language[code] = _prepare(index.topics, own, meanings(code))
        if index.origin == "learnt":
            index.by_language[code] = _with_examples(index.by_language[code], own)
    return index


def _find(
    request: TopicRequest,
    by_language: dict[str, list[Summary]],
    meanings: Callable[[str], Meanings],
) -> TopicIndex:
    is_renewal = request.earlier is not None and request.earlier.origin == "found"
    found = dict(request.earlier.by_language) if request.earlier and is_renewal else {}
    for code, sample in by_language.items():
        if len(sample) >= MIN_DOCUMENTS:
            embed = Embedder(meanings(code), code)
            earlier = found[code].topics if code in found else ()
            if topics := discover(sample, embed, request.count, earlier):
                found[code] = _prepare(topics, sample, meanings(code))
    return TopicIndex("found", *_one_list(found))


def _one_list(found: dict[str, LanguageTopics]) -> tuple[list[Topic], dict[str, LanguageTopics]]:
    """A label that two languages share has one spelling, and the parents that it had first."""
    first: dict[str, Topic] = {}

    def respelled(topic: Topic) -> Topic:
        parents = tuple(first.get(label.casefold(), Topic(label)).label for label in topic.parents)
        shared = first.setdefault(topic.label.casefold(), replace(topic, parents=parents))
        return replace(topic, label=shared.label, parents=shared.parents)

    by_language = {
        code: replace(own, topics=list(map(respelled, own.topics))) for code, own in found.items()
    }
    return list(first.values()), by_language


def _prepare(
    topics: Sequence[Topic], sample: Sequence[Summary], meanings: Meanings
) -> LanguageTopics:
    language = sample[0].language
    scorer = TopicScorer(topics, language, embed_topics(topics, meanings, language))
    if len(sample) >= MIN_DOCUMENTS:
        scorer.learn_from(sample)
    return LanguageTopics(topics, scorer)


def _with_examples(plain: LanguageTopics, sample: Sequence[Summary]) -> LanguageTopics:
    examples, scorer = [own for own in sample if own.labels][:MOST_EXAMPLES], plain.scorer
    if len(examples) < LEAST_LABELLED:
        return plain
    from_labels = np.stack(
        [scorer.log_odds(scorer.evidence(own, every_topic=True)) for own in examples]
    )
    return replace(
        plain, regression=learn(examples, [topic.label for topic in plain.topics], from_labels)
    )
