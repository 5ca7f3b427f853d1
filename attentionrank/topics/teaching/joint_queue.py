"""One teaching queue for the topics and all facets that go by meaning. A document answers them all."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence

from attentionrank.model.embedder import Embedder
from attentionrank.rules import Rules
from attentionrank.topics.annotations import Annotations
from attentionrank.topics.fitting import Sampled
from attentionrank.topics.model import TopicModel
from attentionrank.topics.teaching.queue import SuggestedTopics, TeachingQueue, choose_for_all

TOPICS = "topics"
"""The name of the list of topics. No facet may have it."""


class JointQueue:
    """The teaching queues of all lists. Documents go by their place in `sample`, lists by name."""

    def __init__(
        self,
        models: Mapping[str, TopicModel],
        sample: Sequence[Sampled],
        embedder: Callable[[str], Embedder],
        rules: Rules,
    ) -> None:
        self.sample = list(sample)
        self.queues = {
            name: TeachingQueue(
                model,
                model.taxonomy(rules),
                [_seen_by(name, sampled) for sampled in sample],
                embedder,
                labels_are_whole=not model.is_found,
            )
            for name, model in models.items()
            if model.by_meaning
        }
        """The queue of each list that can be taught. The report on its quality reads it."""

    def add(self, sampled: Sampled) -> int:
        """Add a document from outside the sample, and give its place."""
        self.sample.append(sampled)
        for name, queue in self.queues.items():
            queue.add(_seen_by(name, sampled))
        return len(self.sample) - 1

    def annotate(self, number: int, annotations: Annotations) -> None:
        self.sample[number] = self.sample[number]._replace(annotations=annotations)
        for name, queue in self.queues.items():
            queue.annotate(number, _seen_by(name, self.sample[number]).annotations)

    def choose(self, taken: Collection[int] = (), barred: Collection[int] = ()) -> Iterator[int]:
        """The documents most worth an answer, best first. One that leaves a list out comes again."""
        return choose_for_all(list(self.queues.values()), taken, barred)

    def proposals(self, number: int, further: int = 5) -> dict[str, SuggestedTopics]:
        return {name: queue.proposal(number, further) for name, queue in self.queues.items()}


def _seen_by(name: str, sampled: Sampled) -> Sampled:
    summary, annotations = sampled
    return sampled if name == TOPICS else Sampled(summary, annotations.of_facet(name))
