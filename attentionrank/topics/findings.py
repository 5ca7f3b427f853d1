"""What the owner is told of their facets. A review, a fit and the teaching queue make findings."""

import hashlib
from dataclasses import dataclass
from typing import Literal, NamedTuple


class Term(NamedTuple):
    """A tag or a topic that a finding names."""

    value: str
    """The value as the index holds it."""
    entry: str
    """The value as a list should have it: an acronym is in capitals, so "US" is not "us"."""
    group: Literal["tag", "topic"] = "topic"


@dataclass(frozen=True)
class Finding:
    action: Literal["block", "merge", "add", "none"]
    reason: str
    """The kind of finding, in a word or two, for programs."""
    why: str
    """The sentence for the owner."""
    about: Term | None = None
    """What to block, merge or add. None for advice on a whole list."""
    into: Term | None = None
    count: int = 0
    """The number of documents that it concerns."""
    share: float | None = None
    """The share of documents with both of two overlapping topics, among those with either."""
    example: str = ""
    """An excerpt that shows it, from the document `example_id`."""
    example_id: str = ""

    @property
    def key(self) -> str:
        """A name that stays when counts, examples, capitals or the direction of a merge change."""
        values = sorted(term.value.casefold() for term in (self.about, self.into) if term)
        return hashlib.sha256(ascii([self.action, values or self.why]).encode()).hexdigest()[:16]


def advice(sentence: str) -> Finding:
    """A finding on a whole list, which proposes no edit."""
    return Finding("none", "advice", sentence)
