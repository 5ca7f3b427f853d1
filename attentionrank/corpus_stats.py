"""What a corpus says of each text in it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from attentionrank.frequencies import MIN_DOCUMENTS, Frequencies
from attentionrank.model.embedder import Embedder
from attentionrank.rules import Rules
from attentionrank.topics.assignment import Assignment
from attentionrank.topics.model import TopicModel
from attentionrank.topics.summary import ReadText


class Assigned(NamedTuple):
    """One text's topics, and the values of each facet by its name, with the evidence for each."""

    topics: list[Assignment]
    facets: dict[str, list[Assignment]]


@dataclass
class CorpusStats:
    """Document frequencies by language, and the models of the topics and of each facet."""

    by_language: dict[str, Frequencies] = field(default_factory=dict)
    topics: TopicModel | None = None
    facets: dict[str, TopicModel] = field(default_factory=dict)

    @property
    def documents(self) -> int:
        return sum(frequencies.documents for frequencies in self.by_language.values())

    @property
    def needs_vectors(self) -> bool:
        """Whether a text must be read for topics. Facets that go by words need no more than tags."""
        has_topics = bool(self.topics and self.topics.topics)
        return has_topics or any(model.by_meaning for model in self.facets.values())

    def assign(
        self, texts: Sequence[ReadText], embedder: Callable[[str], Embedder], rules: Rules
    ) -> list[Assigned]:
        topics = self.topics.topics_of(texts, embedder, rules) if self.topics else None
        facets = {name: m.topics_of(texts, embedder, rules) for name, m in self.facets.items()}
        return [
            Assigned(topics[n] if topics else [], {name: of[n] for name, of in facets.items()})
            for n in range(len(texts))
        ]

    def usable(self, language: str) -> Frequencies | None:
        frequencies = self.by_language.get(language)
        return frequencies if frequencies and frequencies.documents >= MIN_DOCUMENTS else None
