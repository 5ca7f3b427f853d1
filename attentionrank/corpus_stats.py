"""Document frequencies: how many documents of a corpus hold each phrase."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from zlib import crc32

MIN_DOCUMENTS = 100
"""Below this, frequencies say too little and are ignored."""
CEILING = 0.4
"""A phrase or a sentence in a larger share of the documents tells none of them apart."""
_SENTENCE_MARK = "¶"


@dataclass
class Frequencies:
    documents: int = 0
    counts: Counter[str] = field(default_factory=Counter)
    """By tag. Checksums of sentences are counted too, to recognise boilerplate."""

    def add(self, keys: Iterable[str]) -> None:
        self.documents += 1
        self.counts.update(keys)

    @property
    def ceiling(self) -> float:
        return CEILING * self.documents

    @property
    def widely_used(self) -> float:
        """From this count on, a phrase is one of the corpus's own terms."""
        return max(3, 0.002 * self.documents)

    def commonest(self, count: int, min_words: int) -> list[tuple[str, int]]:
        tags = (
            key
            for key in self.counts
            if key[0] != _SENTENCE_MARK and key.count(" ") + 1 >= min_words
        )
        return sorted(
            ((tag, self.counts[tag]) for tag in tags), key=lambda item: (-item[1], item[0])
        )[:count]


@dataclass
class CorpusStats:
    """Document frequencies, counted apart for each language."""

    by_language: dict[str, Frequencies] = field(default_factory=dict)

    @property
    def documents(self) -> int:
        return sum(frequencies.documents for frequencies in self.by_language.values())

    def usable(self, language: str) -> Frequencies | None:
        frequencies = self.by_language.get(language)
        return frequencies if frequencies and frequencies.documents >= MIN_DOCUMENTS else None


def sentence_key(words: Iterable[str]) -> str:
    return f"{_SENTENCE_MARK}{crc32(' '.join(words).encode()):x}"
