"""What a corpus knows of the names that its documents share: spelling, kind and long form.

It is counted with the document frequencies, under keys that no phrase can have.
"""

from collections.abc import Iterator

from attentionrank.frequencies import Frequencies, name_key
from attentionrank.results import NAME_KINDS, NameKind

_SHARED = 3
"""The fewest documents whose word counts. A stored table has no rarer key."""
_LEAST_SHARE_AS_NAME = 0.2


def keys_of(tag: str, spelling: str, kind: NameKind, acronyms: set[str]) -> Iterator[str]:
    yield name_key(tag, spelling)
    yield _kind_key(tag, kind)
    yield from (name_key(f"={acronym}", tag) for acronym in sorted(acronyms))


def _kind_key(tag: str, kind: NameKind) -> str:
    return name_key(f":{tag}", kind)


class NameTable:
    def __init__(self, frequencies: Frequencies | None) -> None:
        self._frequencies = frequencies or Frequencies()

    def spelling(self, tag: str) -> str | None:
        return self._frequencies.name_spellings.get(tag)

    def long_form(self, tag: str) -> str:
        """The tag that most documents give for this acronym, or else the tag itself."""
        long = self.spelling(f"={tag}")
        return long if long and self._count(name_key(f"={tag}", long)) else tag

    def kind(self, tag: str) -> NameKind | None:
        """The kind in most documents. A kind that is the head's guess when in doubt counts half.

        That is "other", and "person" for a name of one word, since people mostly come with two.
        """
        guesses = ("other",) if " " in tag else ("other", "person")
        votes = {
            kind: self._count(_kind_key(tag, kind)) / (2 if kind in guesses else 1)
            for kind in NAME_KINDS
        }
        return max(votes, key=votes.__getitem__) if any(votes.values()) else None

    def is_plain_word(self, tag: str) -> bool:
        """Whether few of the documents that have the phrase take it for a name, as with "Email"."""
        named = sum(self._count(_kind_key(tag, kind)) for kind in NAME_KINDS)
        return max(named, _SHARED) < _LEAST_SHARE_AS_NAME * self._count(tag) and self._has_kinds()

    def _has_kinds(self) -> bool:
        """A table of an earlier release has none."""
        return any(key[0] == ":" for key in reversed(self._frequencies.name_spellings))

    def _count(self, key: str) -> int:
        count = self._frequencies.counts.get(key, 0)
        return count if count >= _SHARED else 0
