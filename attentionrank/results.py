"""What an extraction gives."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Keyphrase:
    text: str
    """As written."""
    tag: str
    """The facet value, which all ways to write the phrase share."""
    score: float
    """From 0 to 1, within its text."""
    spans: tuple[tuple[int, int], ...]
    """Each occurrence, as character offsets into the text as given."""


@dataclass(frozen=True)
class Result:
    """The keyphrases of one text, or why it has none."""

    status: Literal["tagged", "empty", "skipped"]
    keyphrases: list[Keyphrase]
    reason: str | None = None
    language: str | None = None
