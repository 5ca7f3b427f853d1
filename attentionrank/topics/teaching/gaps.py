"""What a sample shows of a list of topics without any example."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

from attentionrank.topics.discovery.phrase_groups import find_phrase_groups
from attentionrank.topics.labels import LabelEmbedder
from attentionrank.topics.stems import phrase_stems
from attentionrank.topics.teaching.queue import LanguageQueue, TeachingQueue
from attentionrank.topics.tf_idf import LEAST_DOCUMENTS

_MOST = 10
_MUCH_THE_SAME = 0.5


@dataclass(frozen=True)
class NewTopic:
    label: str
    documents: int
    """The number of the sample's documents that have this phrase and no topic."""


@dataclass(frozen=True)
class Overlap:
    labels: tuple[str, str]
    share: float
    """The share that get both topics, among the documents with either."""


def new_topics(queue: TeachingQueue) -> list[NewTopic]:
    """What the documents without a topic are about."""
    found = (new for code, part in queue.by_language.items() for new in _new_in(queue, code, part))
    return sorted(found, key=lambda new: -new.documents)[:_MOST]


def _new_in(queue: TeachingQueue, code: str, part: LanguageQueue) -> Iterator[NewTopic]:
    taught = part.taught
    topics = dict(enumerate(taught.given)) | {r: taught.examples[r].right for r in part.answered}
    left = [part.scored.summaries[row] for row, given in topics.items() if not part.listed(given)]
    if len(left) < LEAST_DOCUMENTS:
        return
    known = {phrase_stems(topic.label, code) for topic in queue.taxonomy.topics}
    covered: set[int] = set()
    for phrase_group in find_phrase_groups(left, LabelEmbedder(queue.embedder(code), code), _MOST)[
        : 5 * _MOST
    ]:
        is_fresh = len(phrase_group.documents - covered) >= max(
            LEAST_DOCUMENTS, len(phrase_group.documents) / 2
        )
        if is_fresh and phrase_stems(phrase_group.topic.label, code) not in known:
            covered |= phrase_group.documents
            yield NewTopic(phrase_group.topic.label, len(phrase_group.documents))


def overlaps(queue: TeachingQueue) -> list[Overlap]:
    """Pairs that the model hardly tells apart, though neither is under the other."""
    each, both, taxonomy = Counter[str](), Counter[tuple[str, str]](), queue.taxonomy
    for part in queue.by_language.values():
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
