"""The owner's say in which tags may appear."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from attentionrank.errors import SettingsError
from attentionrank.text.normal_form import spellings


@dataclass(frozen=True)
class Rules:
    """Phrases may be written in any letter case and number, with hyphens or spaces."""

    block: Sequence[str] = ()
    synonyms: Mapping[str, str] = field(default_factory=dict)
    """From a phrase to the tag that it gets."""
    vocabulary: Sequence[str] = ()
    vocabulary_mode: Literal["restrict", "prefer"] = "restrict"
    min_words: int = 1
    max_words: int = 6
    min_score: float = 0.0
    diversity: float = 0.0
    """From 0 to 1: how much a phrase loses for the words that it shares with better ones."""
    grammar: str | None = None
    """NLTK chunk rules, one a line, in place of the profile's."""

    def __post_init__(self) -> None:
        if isinstance(self.block, str) or isinstance(self.vocabulary, str):
            raise SettingsError(
                "block and vocabulary are lists of phrases. Put the phrase in a list."
            )
        if self.vocabulary_mode not in ("restrict", "prefer"):
            raise SettingsError("vocabulary_mode must be restrict or prefer.")
        if not 1 <= self.min_words <= self.max_words <= 12:
            raise SettingsError("Phrase length needs 1 <= min_words <= max_words <= 12.")
        for name in ("min_score", "diversity"):
            if not 0 <= getattr(self, name) <= 1:
                raise SettingsError(f"{name} must lie between 0 and 1.")

    @cached_property
    def renamed(self) -> dict[str, str]:
        """From each spelling of a listed phrase to the owner's own, in lower case."""
        own = [*self.vocabulary, *self.synonyms.values()]
        renamed = {form: _as_tag(phrase) for phrase in own for form in spellings(phrase)}
        for phrase, target in self.synonyms.items():
            renamed |= dict.fromkeys(spellings(phrase), renamed[spellings(target)[0]])
        return {form: tag for form, tag in renamed.items() if form and tag}

    @cached_property
    def blocked(self) -> frozenset[str]:
        forms = {form for phrase in self.block for form in spellings(phrase)}
        return frozenset(
            forms | {tag for tag in self.renamed.values() if spellings(tag)[0] in forms}
        )

    @cached_property
    def terms(self) -> frozenset[str]:
        return frozenset(self.renamed.get(spellings(phrase)[0], "") for phrase in self.vocabulary)

    @cached_property
    def listed_lengths(self) -> dict[str, int]:
        """The most words that a listed phrase has, by its first word."""
        lengths: dict[str, int] = {}
        for form in self.renamed:
            words = form.replace("-", " ").split() or [form]
            lengths[words[0]] = max(lengths.get(words[0], 0), len(words) + 1)
        return lengths


def _as_tag(phrase: str) -> str:
    return " ".join(phrase.lower().split())[:200]
