"""A phrase that could become a tag."""

from dataclasses import dataclass
from typing import Literal

from attentionrank.results import NameKind
from attentionrank.text.segmentation import Span, longest

DropReason = Literal[
    "df",
    "boilerplate",
    "block list",
    "vocabulary",
    "length",
    "grammar",
    "vague",
    "duplicate",
    "low score",
]


@dataclass(slots=True)
class Candidate:
    tag: str
    places: list[Span]
    """Word ranges in reading order, also those inside longer phrases."""
    whole: list[Span]
    """The places where it is a whole match of the grammar."""
    words: int = 1
    defined: bool = False
    """Whether the text gives it an acronym, or a shorter name."""
    listed: bool = False
    """Whether it is in the owner's vocabulary."""
    blocked: bool = False
    kind: NameKind | None = None
    """The kind of name, if it is one."""
    renamed_from: tuple[str, ...] = ()
    """The tags that it had before the owner's lists. Frequencies are counted under these."""
    needs_df: bool = False
    """Whether it competes only where the corpus uses it widely."""

    @property
    def shown(self) -> Span:
        """The place that gives its text as written: the first, unless that is a short form."""
        places = self.whole or self.places
        return longest(places) if self.defined else places[0]

    def absorb(self, other: "Candidate") -> None:
        self.places = sorted({*self.places, *other.places})
        self.whole = sorted({*self.whole, *other.whole})
        self.defined |= other.defined
        self.kind = self.kind or other.kind
