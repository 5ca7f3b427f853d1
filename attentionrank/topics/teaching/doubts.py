"""The documents that one topic most likely has by mistake, or lacks by mistake."""

from dataclasses import dataclass

from attentionrank.taxonomy import Topic
from attentionrank.topics.teaching.queue import TeachingQueue


@dataclass(frozen=True)
class Doubt:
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
        scored, taught, answered = part.scored, part.taught, set(part.answered)
        own = {n for n in range(len(scored.above)) if topic in part.listed([n])}
        branch = {n for n, above in enumerate(scored.above) if own & {n, *above}}
        for row, number in enumerate(part.numbers):
            weighed = zip(
                scored.topics[row].tolist(), taught.probabilities[row].tolist(), strict=True
            )
            probability = max((p for n, p in weighed if n in branch), default=0)
            is_given = not own.isdisjoint(taught.given[row])
            is_mistake = row in answered and is_given == own.isdisjoint(taught.examples[row].right)
            if is_mistake or (row not in answered and probability):
                found.append(Doubt(number, probability, is_given, is_mistake))
    return sorted(
        found,
        key=lambda d: (not d.is_known_mistake, d.probability if d.is_given else -d.probability),
    )
