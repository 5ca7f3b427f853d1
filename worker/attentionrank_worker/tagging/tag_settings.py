"""The settings that shape tags. Each is also a flag, and a watch stores them as its recipe."""

from dataclasses import fields
from typing import TYPE_CHECKING, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from attentionrank.profile import Profile
from attentionrank.results import NAME_KINDS, NameKind
from attentionrank.rules import Rules
from attentionrank.taxonomy import Topic
from attentionrank_worker.errors import WrongVersion

if TYPE_CHECKING:
    from attentionrank import Extractor
    from attentionrank.topics.fitting import TopicRequest
    from attentionrank.topics.index import TopicIndex

_FORMAT = 2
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

    max_df: float = Field(
        default=Rules.max_df,
        ge=0,
        le=1,
        description="Drop a keyphrase that a larger share of the documents hold.",
    )
    topics: Literal["auto", "off"] | list[Topic] = Field(
        default="off",
        description="auto, off, or a file of your topics. A new watch and the demo take auto.",
    )
    topic_count: int | None = Field(
        default=None,
        ge=1,
        le=2000,
        description="How many topics auto finds; else it goes by the size of the sample.",
    )
    topics_from: str | None = Field(
        default=None,
        description="Learn the topics from the documents that have your labels in this field.",
    )
    names: list[NameKind] = Field(
        default=list(NAME_KINDS),
        description="The kinds of name to give: all, off, or some of person,place,organization.",
    )
    drop_names: list[NameKind] = Field(
        default=[],
        description="Kinds of name to keep out of keyphrases, found topics and names, such as person.",
    )

    @classmethod
    def from_recipe(cls, stored: dict[str, Any]) -> Self:
        others = {name: value for name, value in stored.items() if name not in ("rules", "format")}
        settings = others | stored.get("rules", {})
        if stored.get("format", 1) > _FORMAT:
            settings["format"] = stored["format"]  # Refused below, as any unknown setting is.
        try:
            parsed = cls.model_validate(settings)
            return parsed if "format" in stored else parsed._as_format_1_meant_it()
        except ValidationError as error:
            names = ", ".join(sorted({str(problem["loc"][0]) for problem in error.errors()}))
            raise WrongVersion(
                f"The watch has settings from a newer attentionrank ({names}). Upgrade this one."
            ) from None

    def as_recipe(self) -> dict[str, Any]:
        """Without the defaults, so that only a watch that uses a new setting needs a new worker."""
        changed = self.model_dump(mode="json", exclude_defaults=True)
        rules = {name: changed.pop(name) for name in _RULES & changed.keys()}
        return changed | {"rules": rules, "format": _FORMAT}

    def _as_format_1_meant_it(self) -> Self:
        """It wrote no names, and its lists gave no meaning to capitals or stars."""

        def plain(entry: str) -> str:
            return entry.lower() if entry.isupper() else entry

        return self.model_copy(
            update={
                "names": [],
                "block": [plain(entry).replace("*", " ") for entry in self.block],
                "vocabulary": list(map(plain, self.vocabulary)),
                "synonyms": {plain(entry): plain(tag) for entry, tag in self.synonyms.items()},
            }
        )

    @property
    def has_topics(self) -> bool:
        return bool(self.topics_from) or self.topics != "off"

    def topic_request(self, earlier: "TopicIndex | None" = None) -> "TopicRequest | None":
        from attentionrank.topics.fitting import TopicRequest

        if self.topics_from:
            return TopicRequest("labels")
        return (
            None if self.topics == "off" else TopicRequest(self.topics, self.topic_count, earlier)
        )

    @property
    def rules(self) -> Rules:
        return Rules(**{name: getattr(self, name) for name in _RULES})

    def load_profile(self) -> Profile:
        if isinstance(self.profile, str):
            return Profile.load(self.profile)
        return Profile.parse(self.profile)

    def extractor(self, **runtime: Any) -> "Extractor":
        from attentionrank import Extractor

        return Extractor(
            self.load_profile(),
            model=self.model,
            rules=self.rules,
            languages=self.languages,
            language=self.language,
            **runtime,
        )
