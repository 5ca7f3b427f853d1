"""What a corpus says of each text in it."""

from dataclasses import dataclass, field

from attentionrank.frequencies import MIN_DOCUMENTS, Frequencies
from attentionrank.topics.model import TopicModel


@dataclass
class CorpusStats:
    """Document frequencies by language, and topics."""

    by_language: dict[str, Frequencies] = field(default_factory=dict)
    topics: TopicModel | None = None

    @property
    def documents(self) -> int:
        return sum(frequencies.documents for frequencies in self.by_language.values())

    def usable(self, language: str) -> Frequencies | None:
        frequencies = self.by_language.get(language)
        return frequencies if frequencies and frequencies.documents >= MIN_DOCUMENTS else None
