"""The settings that shape tags. Each is also a flag, and a watch stores them as its recipe."""

from dataclasses import fields
from typing import TYPE_CHECKING, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from attentionrank.profile import Profile
from attentionrank.rules import Rules
from attentionrank_worker.errors import WrongVersion

if TYPE_CHECKING:
    from attentionrank import Extractor

_RULES = {field.name for field in fields(Rules)}


class TagSettings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    top: int = Field(default=10, ge=1, le=1000, description="The most tags that a document gets.")
    profile: str | dict[str, Any] = Field(
        default="fast", description="fast, turbo, unfitted, paper, or a file from tune."
    )
    """A name, or a tuned profile itself: workers do not have its file."""
    model: str | None = Field(default=None, description="Another encoder: a hub name or a folder.")
    languages: str = Field(default="en", description="auto, or a list such as en,de,fr.")
    language: str | None = Field(
        default=None, description="Take every text for this language; auto detects it."
    )
    block: list[str] = Field(default=[], description="A file of phrases that never become tags.")
    synonyms: dict[str, str] = Field(
        default={}, description="A file of lines such as: k8s => kubernetes"
    )
    vocabulary: list[str] = Field(default=[], description="A file of the tags that you want.")
    vocabulary_mode: Literal["restrict", "prefer"] = Field(
        default=Rules.vocabulary_mode, description="restrict tags to the vocabulary, or prefer it."
    )
    min_words: int = Field(default=Rules.min_words, description="The fewest words in a tag.")
    max_words: int = Field(default=Rules.max_words, description="The most words in a tag.")
    min_score: float = Field(
        default=Rules.min_score, description="From 0 to 1: drop tags that score less."
    )
    diversity: float = Field(
        default=Rules.diversity, description="From 0 to 1: prefer tags that share fewer words."
    )
    grammar: str | None = Field(
        default=None, description="NLTK chunk rules, such as '{<JJ>*<NN.*>+}'."
    )

    @classmethod
    def from_recipe(cls, stored: dict[str, Any]) -> Self:
        others = {name: value for name, value in stored.items() if name != "rules"}
        try:
            return cls.model_validate(others | stored.get("rules", {}))
        except ValidationError as error:
            names = ", ".join(sorted({str(problem["loc"][0]) for problem in error.errors()}))
            raise WrongVersion(
                f"The watch has settings from a newer attentionrank ({names}). Upgrade this one."
            ) from None

    def as_recipe(self) -> dict[str, Any]:
        """Without the defaults, so that only a watch that uses a new setting needs a new worker."""
        changed = self.model_dump(mode="json", exclude_defaults=True)
        rules = {name: changed.pop(name) for name in _RULES & changed.keys()}
        return changed | {"rules": rules}

    def load_profile(self) -> Profile:
        if isinstance(self.profile, str):
            return Profile.load(self.profile)
        return Profile.parse(self.profile)

    def extractor(self, **runtime: Any) -> "Extractor":
        from attentionrank import Extractor

        return Extractor(
            self.load_profile(),
            model=self.model,
            rules=Rules(**{name: getattr(self, name) for name in _RULES}),
            languages=self.languages,
            language=self.language,
            **runtime,
        )
