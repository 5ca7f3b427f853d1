"""The documents that one topic most likely has by mistake, or lacks by mistake."""

from typing import NamedTuple

from attentionrank.taxonomy import Topic
from attentionrank.topics.teaching.queue import TeachingQueue


class Doubt(NamedTuple):
    number: int
    """The document's place in the sample."""
    probability: float
    """The highest probability of the topic and its descendants. An example's is from the others."""
    is_given: bool
    is_known_mistake: bool
    """Whether the document is an example that says otherwise."""


def doubts(queue: TeachingQueue, topic: Topic) -> list[Doubt]:
    """The known mistakes, and then the documents that are no examples, the closest calls first."""
    found = []
    for part in queue.by_language.values():
        taught, answered, above = part.taught, set(part.answered), part.scorer.ancestors
        own = {n for n in range(len(above)) if topic in part.listed([n])}
        branch = {n for n, ancestors in enumerate(above) if own & {n, *ancestors}}
        for row, number in enumerate(part.numbers):
            weighed = zip(taught.topics[row].tolist(), taught.probabilities[row], strict=True)
            probability = max((float(p) for n, p in weighed if n in branch), default=0)
            is_given = not own.isdisjoint(taught.given(row))
            is_mistake = row in answered and is_given == own.isdisjoint(part.examples[row].right)
            if is_mistake or (row not in answered and probability):
                found.append(Doubt(number, probability, is_given, is_mistake))
    return sorted(
        found,
        key=lambda d: (not d.is_known_mistake, d.probability if d.is_given else -d.probability),
    )
