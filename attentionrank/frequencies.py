"""Document frequencies: how many documents of a corpus hold each phrase."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TypeVar, cast
from zlib import crc32

MIN_DOCUMENTS = 100
"""Below this, frequencies say too little and are ignored."""
LEAST_COUNT = 3
"""A stored snapshot has no rarer key."""
_SENTENCE_MARK = "¶"
_NAME_MARK = "§"
_PROMINENT_MARK = "†"
_MARKS = (_SENTENCE_MARK, _NAME_MARK, _PROMINENT_MARK)
_USUAL_PROMINENCE = 0.3
_T = TypeVar("_T")


@dataclass
class Frequencies:
    documents: int = 0
    counts: Counter[str] = field(default_factory=Counter)
    """By tag. Also counted: checksums of sentences, for boilerplate; what is known of names; and
    the documents in which a tag is prominent."""
    _commonest: dict[Callable[[str], str], dict[str, str]] = field(
        default_factory=dict, init=False, repr=False, compare=False
    )
    _derived: dict[object, object] = field(
        default_factory=dict, init=False, repr=False, compare=False
    )

    def add(self, keys: Iterable[str]) -> None:
        self.documents += 1
        self.counts.update(keys)
        self._derived.clear()
        self._commonest.clear()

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
        """From this count on, a phrase is one of the corpus's own terms."""
        return max(3, 0.002 * self.documents)

    def prominent(self, tags: Sequence[str], df: Sequence[int]) -> list[float]:
        """In how many documents each tag is prominent. Where none has said, it is estimated."""
        if _PROMINENT_MARK not in self.counts:
            return [_USUAL_PROMINENCE * count for count in df]
        keys = (_PROMINENT_MARK + tag if count else "" for tag, count in zip(tags, df, strict=True))
        return [n if (n := self.counts.get(key, 0)) >= LEAST_COUNT else 0 for key in keys]

    def commonest(self, count: int, min_words: int) -> list[tuple[str, int]]:
        tags = (tag for tag in self._tags() if tag.count(" ") + 1 >= min_words)
        return sorted(
            ((tag, self.counts[tag]) for tag in tags), key=lambda item: (-item[1], item[0])
        )[:count]

    def commonest_by(self, group_of: Callable[[str], str]) -> dict[str, str]:
        """For each group of tags, the one that most documents have."""
        if group_of not in self._commonest:
            tags = sorted((self.counts[tag], tag) for tag in self._tags(LEAST_COUNT))
            self._commonest[group_of] = {group_of(tag): tag for _, tag in tags}
        return self._commonest[group_of]

    def _tags(self, least: int = 0) -> Iterator[str]:
        return (key for key, n in self.counts.items() if n >= least and key[0] not in _MARKS)


def sentence_key(words: Iterable[str]) -> str:
    return f"{_SENTENCE_MARK}{crc32(' '.join(words).encode()):x}"


def prominence_keys(tags: Iterable[str]) -> list[str]:
    """What a text with these prominent tags counts. The bare mark says that it has been asked."""
    return [_PROMINENT_MARK + tag for tag in ("", *tags)]


def name_key(subject: str, value: str) -> str:
    return f"{_NAME_MARK}{subject}\t{value}"
