"""Document frequencies: how many documents of a corpus hold each phrase."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from zlib import crc32

MIN_DOCUMENTS = 100
"""Below this, frequencies say too little and are ignored."""
LEAST_COUNT = 3
"""A stored snapshot has no rarer key."""
_SENTENCE_MARK = "¶"
_NAME_MARK = "§"
_MARKS = (_SENTENCE_MARK, _NAME_MARK)


@dataclass
class Frequencies:
    documents: int = 0
    counts: Counter[str] = field(default_factory=Counter)
    """By tag. Also counted: checksums of sentences, for boilerplate, and the spellings of names."""
    _commonest: dict[Callable[[str], str], dict[str, str]] = field(
        default_factory=dict, init=False, repr=False, compare=False
    )

    def add(self, keys: Iterable[str]) -> None:
        self.documents += 1
        self.counts.update(keys)
        vars(self).pop("name_spellings", None)
        self._commonest.clear()

    @cached_property
    def name_spellings(self) -> dict[str, str]:
        """From a name's tag to the way that most documents write it."""
        names = sorted((n, key) for key, n in self.counts.items() if key[0] == _NAME_MARK and n > 1)
        return {tag: written for _, key in names for tag, _, written in [key[1:].partition("\t")]}

    @property
    def widely_used(self) -> float:
        """From this count on, a phrase is one of the corpus's own terms."""
        return max(3, 0.002 * self.documents)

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


def name_key(tag: str, written: str) -> str:
    return f"{_NAME_MARK}{tag}\t{written}"
