"""The settings that shape tags. Each is also a flag, and a watch stores them as its recipe."""

from dataclasses import fields
from enum import Flag, auto
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from attentionrank.profile import Profile
from attentionrank.results import NAME_KINDS, NameKind
from attentionrank.rules import Rules
from attentionrank.taxonomy import Topic
from attentionrank.topics.facets import Facet
from attentionrank_worker.errors import WrongVersion
from attentionrank_worker.migrations import RECIPE_FORMAT, migrated_settings

if TYPE_CHECKING:
    from attentionrank import Extractor
    from attentionrank.topics.assignment import Limits
    from attentionrank.topics.fitting import TopicRequest

NEW_WATCH = {"topics": "auto", "paths": "on"}
"""The settings with which a new watch begins, in place of their defaults."""
_RULES = {field.name for field in fields(Rules)}


class Stale(Flag):
    """The results that go stale when a setting changes. Each setting declares its own."""

    COUNTS = auto()
    """The sample is read again, and then every document."""
    TAGS = auto()
    """The model reads every document again."""
    SOME_TAGS = auto()
    """The model reads the documents that `ListEdit` picks out."""
    SCORES = auto()
    """Each document's topics are scored again, from the vector in its stamp."""
    FIT = auto()
    """The topics are fitted again. Only the documents whose topics then differ are written."""
    FACETS = auto()
    """Each facet that differs is scored again, after a new fit if its meaning differs."""


class TagSettings(BaseModel):
    """The settings of the tags. The docstring of each is the help of its flag."""

    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True)

    top: Annotated[int, Stale.TAGS, Field(ge=1, le=1000)] = 10
    """The most tags that a document gets."""
    # A tuned profile is held whole, since the workers do not have its file.
    profile: Annotated[str | dict[str, Any], Stale.COUNTS] = "fast"
    """The model and the ranking: fast, turbo, unfitted, paper, or a file from tune."""
    model: Annotated[str | None, Stale.COUNTS] = None
    """Another encoder than the profile's: a hub name or a folder."""
    languages: Annotated[str, Stale.COUNTS] = "en"
    """The languages to tag: a list such as en,de,fr, or auto for all."""
    language: Annotated[str | None, Stale.COUNTS] = None
    """Read every text as this language. With auto, each text's is detected."""
    block: Annotated[list[str], Stale.SOME_TAGS] = []
    """A file of phrases that never become tags."""
    synonyms: Annotated[dict[str, str], Stale.SOME_TAGS] = {}
    """A file of lines such as: k8s => kubernetes"""
    vocabulary: Annotated[list[str], Stale.SOME_TAGS] = []
    """A file of the tags that you want."""
    vocabulary_mode: Annotated[Literal["restrict", "prefer"], Stale.SOME_TAGS] = (
        Rules.vocabulary_mode
    )
    """Give only tags of the vocabulary (restrict), or rank them higher (prefer)."""
    min_words: Annotated[int, Stale.COUNTS] = Rules.min_words
    """The fewest words in a tag."""
    max_words: Annotated[int, Stale.COUNTS] = Rules.max_words
    """The most words in a tag."""
    min_score: Annotated[float | Literal["auto"], Stale.TAGS] = "auto"
    """The least score of a tag, from 0 to 1. With auto, a document keeps its best tag and those
    that are likely worth showing."""
    diversity: Annotated[float, Stale.TAGS] = Rules.diversity
    """How much to prefer tags that share fewer words, from 0 to 1."""
    grammar: Annotated[str | None, Stale.COUNTS] = None
    """NLTK chunk rules for the candidate phrases, such as '{<JJ>*<NN.*>+}'."""
    max_df: Annotated[float, Stale.TAGS, Field(ge=0, le=1)] = Rules.max_df
    """Drop a keyphrase that is in more than this share of the documents."""
    topics: Annotated[Literal["auto", "off"] | list[Topic], Stale.FIT] = "off"
    """A file of your topics, auto to find them in the documents, or off."""
    topic_count: Annotated[int | None, Stale.FIT, Field(ge=1, le=2000)] = None
    """The most topics that auto finds, by default 80. To lower a watch's, also run topics --reset."""
    topics_from: Annotated[str | None, Stale.FIT] = None
    """Your field with labels, which serve as examples. Without --topics, they are the list too."""
    max_topics: Annotated[int | None, Stale.SCORES, Field(ge=1, le=1000)] = None
    """The most topics that a document gets, before their ancestors. By default 5, or more where
    examples have many."""
    min_topic_score: Annotated[float | None, Stale.SCORES, Field(ge=0, le=1)] = None
    """The least score of a topic. By default 0.3, or 0.8 for found topics, and less for a
    document's first."""
    facet_list: Annotated[list[Facet], Stale.FACETS] = []
    """A topics file whose roots name further facets, such as: Course > Dessert"""
    paths: Annotated[Literal["on", "off"], Stale.SCORES] = "off"
    """Whether a watch also writes each topic's path, for a hierarchical menu: on or off."""
    names: Annotated[list[NameKind], Stale.TAGS] = list(NAME_KINDS)
    """The kinds of name to give: all, off, or some of person,place,organization."""
    drop_names: Annotated[list[NameKind], Stale.COUNTS | Stale.FIT] = []
    """Kinds of name to keep out of keyphrases, found topics and names, such as person."""

    @classmethod
    def from_recipe(cls, stored: dict[str, Any]) -> Self:
        settings = migrated_settings(stored)
        if stored.get("format", 1) > RECIPE_FORMAT:
            settings["format"] = stored["format"]  # Refused below, as any unknown setting is.
        try:
            return cls.model_validate(settings)
        except ValidationError as error:
            names = ", ".join(sorted({str(problem["loc"][0]) for problem in error.errors()}))
            raise WrongVersion(
                f"The watch has settings from a newer attentionrank ({names}). Upgrade this one."
            ) from None

    def as_recipe(self) -> dict[str, Any]:
        """The settings as a watch stores them, without those at their default."""
        changed = self.model_dump(mode="json", exclude_defaults=True)
        rules = {name: changed.pop(name) for name in _RULES & changed.keys()}
        return changed | {"rules": rules, "format": RECIPE_FORMAT}

    def that_make(self, stale: Stale) -> dict[str, Any]:
        """The values of the settings that any of these results depend on."""
        names = {
            name
            for name, field in TagSettings.model_fields.items()
            if any(isinstance(mark, Stale) and mark & stale for mark in field.metadata)
        }
        return self.model_dump(mode="json", include=names)

    @property
    def has_topics(self) -> bool:
        return bool(self.topics_from) or self.topics != "off"

    @property
    def owners_list(self) -> list[Topic] | None:
        return self.topics if isinstance(self.topics, list) else None

    @property
    def limits(self) -> "Limits":
        from attentionrank.topics.assignment import Limits

        return Limits(self.max_topics, self.min_topic_score)

    def topic_request(self) -> "TopicRequest | None":
        from attentionrank.topics.fitting import TopicRequest

        if not self.has_topics:
            return None
        choice = "labels" if self.topics == "off" else self.topics
        return TopicRequest(choice, self.topic_count, limits=self.limits)

    def facet_requests(self) -> "dict[str, TopicRequest]":
        from attentionrank.topics.facet_models import facet_requests

        return facet_requests(self.facet_list, self.min_topic_score)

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
