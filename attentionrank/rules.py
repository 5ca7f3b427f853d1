"""The owner's say in which tags may appear."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from attentionrank.errors import SettingsError
from attentionrank.results import NAME_KINDS, NameKind


@dataclass(frozen=True)
class Rules:
    """The owner's rules for tags. Their phrases may be singular or plural, with hyphens or spaces.

    A phrase in capitals matches only capitals. Any other matches every letter case.
    """

    block: Sequence[str] = ()
    """Phrases that are never tags. A star stands for any letters or words."""
    synonyms: Mapping[str, str] = field(default_factory=dict)
    """The tag that each of these phrases gets."""
    vocabulary: Sequence[str] = ()
    vocabulary_mode: Literal["restrict", "prefer"] = "restrict"
    min_words: int = 1
    max_words: int = 6
    min_score: float | Literal["auto"] = 0.0
    """The least score of a tag. "auto", as in a watch, is 0.5 for probabilities, and else 0.

    With "auto" a text keeps its best tag and the vocabulary's terms, whatever they score.
    """
    diversity: float = 0.0
    """How much a phrase loses for the words that it shares with better ones, from 0 to 1."""
    grammar: str | None = None
    """NLTK chunk rules, one a line, in place of the profile's."""
    max_df: float = 0.4
    """A phrase in a larger share of the documents tells none of them apart, and is dropped."""
    drop_names: Sequence[NameKind] = ()
    """Kinds of name that stay out of keyphrases, found topics and names."""

    def __post_init__(self) -> None:
        if isinstance(self.block, str) or isinstance(self.vocabulary, str):
            raise SettingsError(
                "block and vocabulary are lists of phrases. Put the phrase in a list."
            )
        if self.vocabulary_mode not in ("restrict", "prefer"):
            raise SettingsError("vocabulary_mode must be restrict or prefer.")
        if isinstance(self.drop_names, str) or not set(self.drop_names) <= set(NAME_KINDS):
            raise SettingsError(f"drop_names is a list of some of: {', '.join(NAME_KINDS)}.")
        if not 1 <= self.min_words <= self.max_words <= 12:
            raise SettingsError("Phrase length needs 1 <= min_words <= max_words <= 12.")
        for name in ("min_score", "diversity", "max_df"):
            value = getattr(self, name)
            if (name, value) == ("min_score", "auto"):
                continue
            if isinstance(value, str) or not 0 <= value <= 1:
                raise SettingsError(f"{name} must lie between 0 and 1.")

    def changes(self) -> dict[str, object]:
        """The rules that differ from their defaults, so that a rule added later changes no version."""
        default = Rules()._comparable()
        return {name: rule for name, rule in self._comparable().items() if rule != default[name]}

    def _comparable(self) -> dict[str, object]:
        lists = {
            name: sorted(getattr(self, name)) for name in ("block", "vocabulary", "drop_names")
        }
        return vars(self) | lists | {"synonyms": dict(self.synonyms)}
