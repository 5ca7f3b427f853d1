"""What an extraction gives."""

from dataclasses import dataclass, field
from typing import Literal, get_args

NameKind = Literal["person", "place", "organization", "other"]
NAME_KINDS: tuple[NameKind, ...] = get_args(NameKind)


@dataclass(frozen=True)
class Keyphrase:
    text: str
    """The phrase as the text writes it."""
    tag: str
    """The facet value, which all ways to write the phrase share."""
    score: float
    """The probability that the tag is worth showing. With a profile that is tuned or not fitted,
    a share of the text's best score."""
    spans: tuple[tuple[int, int], ...]
    """Each occurrence, as character offsets into the text as given."""


@dataclass(frozen=True)
class Name:
    text: str
    """The name as the text writes it, in its fullest form."""
    label: str
    """The facet value: the spelling that the corpus uses most."""
    type: NameKind
    spans: tuple[tuple[int, int], ...]


@dataclass(frozen=True)
class TopicScore:
    label: str
    score: float
    """The probability that the text is about the topic. A parent has that of its best child."""
    id: str = ""
    parents: tuple[str, ...] = ()
    """The labels of its broader topics."""


@dataclass(frozen=True)
class Result:
    """The keyphrases, topics and names of one text, each best first, or why it has none."""

    status: Literal["tagged", "empty", "skipped"]
    keyphrases: list[Keyphrase]
    reason: str | None = None
    language: str | None = None
    topics: list[TopicScore] = field(default_factory=list)
    names: list[Name] = field(default_factory=list)
    facets: dict[str, list[TopicScore]] = field(default_factory=dict)
    """The values of each of the owner's facets, by the facet's name."""
