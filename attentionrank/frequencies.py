"""Document frequencies: how many documents of a corpus hold each phrase."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import TypeVar, cast
from zlib import crc32

MIN_DOCUMENTS = 100
"""The fewest documents whose frequencies say enough to be used."""
LEAST_COUNT = 3
"""The least count of a key in a stored snapshot."""
_SENTENCE_MARK = "¶"
_NAME_MARK = "§"
_PROMINENT_MARK = "†"
_MARKS = (_SENTENCE_MARK, _NAME_MARK, _PROMINENT_MARK)
_T = TypeVar("_T")


@dataclass
class Frequencies:
    documents: int = 0
    counts: Counter[str] = field(default_factory=Counter)
    """The count of each tag. Also counted: checksums of sentences, for boilerplate; what is known
    of names; and the documents in which a tag is prominent."""
    _derived: dict[object, object] = field(
        default_factory=dict, init=False, repr=False, compare=False
    )

    def add(self, keys: Iterable[str]) -> None:
        self.documents += 1
        self.counts.update(keys)
        self._derived.clear()

    def derived(self, make: Callable[["Frequencies"], _T]) -> _T:
        """What `make` gives for these frequencies. It is made once, until they change."""
        if make not in self._derived:
            self._derived[make] = make(self)
        return cast(_T, self._derived[make])

    def name_counts(self) -> Iterator[tuple[str, str, int]]:
        """The two parts of each `name_key` that enough documents share, and its count."""
        for key, count in self.counts.items():
            if count >= LEAST_COUNT and key[0] == _NAME_MARK:
                subject, _, value = key[1:].partition("\t")
                yield subject, value, count

    @property
    def widely_used(self) -> float:
        """The count from which a phrase is one of the corpus's own terms."""
        return max(3, 0.002 * self.documents)

    def prominent(self, tag: str) -> int:
        """The number of documents in which a tag stands in the title, or more than once."""
        count = self.counts.get(_PROMINENT_MARK + tag, 0)
        return count if count >= LEAST_COUNT else 0

    def commonest(self, count: int, min_words: int) -> list[tuple[str, int]]:
        tags = (tag for tag in self.tags() if tag.count(" ") + 1 >= min_words)
        in_order = sorted(tags, key=lambda tag: (-self.counts[tag], tag))
        return [(tag, self.counts[tag]) for tag in in_order[:count]]

    def tags(self, least: int = 0) -> Iterator[str]:
        """The phrases that at least so many documents have."""
        return (key for key, n in self.counts.items() if n >= least and key[0] not in _MARKS)


def sentence_key(words: Iterable[str]) -> str:
    return f"{_SENTENCE_MARK}{crc32(' '.join(words).encode()):x}"


def prominence_keys(tags: Iterable[str]) -> list[str]:
    return [_PROMINENT_MARK + tag for tag in tags]


def name_key(subject: str, value: str) -> str:
    return f"{_NAME_MARK}{subject}\t{value}"
