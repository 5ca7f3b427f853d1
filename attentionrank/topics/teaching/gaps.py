"""What a sample shows of a list of topics without any example."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

from attentionrank.topics.discovery.ideas import find_ideas
from attentionrank.topics.labels import Embedder
from attentionrank.topics.stems import phrase_stems
from attentionrank.topics.teaching.lesson import LanguageLesson, Lesson
from attentionrank.topics.tf_idf import LEAST_DOCUMENTS

_MOST = 10
_MUCH_THE_SAME = 0.5


@dataclass(frozen=True)
class NewTopic:
    label: str
    documents: int
    """Of the sample, which have this phrase and no topic."""


@dataclass(frozen=True)
class Overlap:
    labels: tuple[str, str]
    share: float
    """Of the documents with either topic, those that get both."""


def new_topics(lesson: Lesson) -> list[NewTopic]:
    """What the documents without a topic are about."""
    found = (
        new for code, part in lesson.by_language.items() for new in _new_in(lesson, code, part)
    )
    return sorted(found, key=lambda new: -new.documents)[:_MOST]


def _new_in(lesson: Lesson, code: str, part: LanguageLesson) -> Iterator[NewTopic]:
    taught = part.taught
    topics = dict(enumerate(taught.given)) | {r: taught.examples[r].right for r in part.answered}
    left = [part.scored.summaries[row] for row, given in topics.items() if not part.listed(given)]
    if len(left) < LEAST_DOCUMENTS:
        return
    known = {phrase_stems(topic.label, code) for topic in lesson.taxonomy.topics}
    covered: set[int] = set()
    for idea in find_ideas(left, Embedder(lesson.meanings(code), code), _MOST)[: 5 * _MOST]:
        is_fresh = len(idea.documents - covered) >= max(LEAST_DOCUMENTS, len(idea.documents) / 2)
        if is_fresh and phrase_stems(idea.topic.label, code) not in known:
            covered |= idea.documents
            yield NewTopic(idea.topic.label, len(idea.documents))


def overlaps(lesson: Lesson) -> list[Overlap]:
    """Pairs that the model hardly tells apart, though neither is under the other."""
    each, both, taxonomy = Counter[str](), Counter[tuple[str, str]](), lesson.taxonomy
    for part in lesson.by_language.values():
        for given in part.taught.given:
            topics = sorted(part.listed(given), key=lambda topic: topic.label)
            each.update(topic.label for topic in topics)
            both.update(
                (first.label, second.label)
                for first, second in combinations(topics, 2)
                if first not in taxonomy.lineage(second) and second not in taxonomy.lineage(first)
            )
    found = [
        Overlap(pair, round(share, 2))
        for pair, count in both.most_common()
        if count >= LEAST_DOCUMENTS
        if (share := count / (each[pair[0]] + each[pair[1]] - count)) >= _MUCH_THE_SAME
    ]
    return found[:_MOST]
