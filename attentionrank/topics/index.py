"""A corpus's topics, ready to assign: the list, and what the sample said of it in each language."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, Self

from attentionrank.candidates.phrase_lists import PhraseLists
from attentionrank.errors import SettingsError
from attentionrank.model.meaning import Meanings
from attentionrank.taxonomy import Topic
from attentionrank.topics.arrays import pack_array, unpack_array
from attentionrank.topics.assignment import (
    Assignment,
    found_margins,
    given_margins,
    pick,
    with_ancestors,
)
from attentionrank.topics.calibration import Calibration
from attentionrank.topics.evidence import TopicScorer
from attentionrank.topics.examples import FEW_EXAMPLES, Regression
from attentionrank.topics.labels import embed_topics
from attentionrank.topics.prototypes import Prototypes
from attentionrank.topics.summary import Summary

FORMAT = 1
Origin = Literal["found", "given", "learnt"]


@dataclass(frozen=True)
class LanguageTopics:
    topics: Sequence[Topic]
    scorer: TopicScorer
    regression: Regression | None = None

    def assign(self, summary: Summary, most: int, are_found: bool) -> list[Assignment]:
        evidence = self.scorer.evidence(summary, every_topic=self.regression is not None)
        if are_found:
            margins = found_margins(self.scorer, evidence)
        elif self.regression:
            margins = self.regression.log_odds(summary, self.scorer.log_odds(evidence))
        else:
            margins = given_margins(self.scorer, evidence)
        return pick(self.topics, evidence, margins, most)


@dataclass
class TopicIndex:
    origin: Origin
    topics: Sequence[Topic]
    """Found topics are those of all the languages together. Others serve every language."""
    by_language: dict[str, LanguageTopics] = field(default_factory=dict)
    examples: Mapping[str, int] = field(default_factory=dict)
    """For learnt topics: how many documents of the sample had each label."""

    @property
    def too_few_examples(self) -> list[str]:
        return [label for label, count in self.examples.items() if count < FEW_EXAMPLES]

    def assign(
        self, summary: Summary, most: int, meanings: Callable[[], Meanings], lists: PhraseLists
    ) -> list[Assignment]:
        language = summary.language
        if language not in self.by_language:
            if self.origin == "found" or not self.topics:
                return []
            # The sample had no text in this language.
            scorer = TopicScorer(
                self.topics, language, embed_topics(self.topics, meanings(), language)
            )
            self.by_language[language] = LanguageTopics(self.topics, scorer)
        chosen = self.by_language[language].assign(summary, most, self.origin == "found")
        assigned = with_ancestors(chosen, self._parents)
        return self._as_listed(assigned, lists) if self.origin == "found" else assigned

    def listed_label(self, label: str, lists: PhraseLists) -> str | None:
        """What the owner's lists make of a found topic. None if they block it."""
        listed = lists.label_for(label)
        return listed and self._by_lower_case.get(listed.lower(), listed)

    def _as_listed(self, assigned: list[Assignment], lists: PhraseLists) -> list[Assignment]:
        if not (lists.blocks or lists.renames):
            return assigned
        kept: dict[str, Assignment] = {}
        for assignment in assigned:
            if label := self.listed_label(assignment.label, lists):
                kept.setdefault(label, replace(assignment, label=label))
        return list(kept.values())

    @cached_property
    def _parents(self) -> dict[str, Sequence[str]]:
        return {topic.label: topic.parents for topic in self.topics}

    @cached_property
    def _by_lower_case(self) -> dict[str, str]:
        return {topic.label.lower(): topic.label for topic in self.topics}

    def as_json(self) -> dict[str, Any]:
        languages = {
            code: {
                "topics": list(map(asdict, own.topics)) if self.origin == "found" else None,
                "vectors": pack_array(own.scorer.label_bytes),
                "sample": own.scorer.learnt and [part.as_json() for part in own.scorer.learnt],
                "regression": own.regression and own.regression.as_json(),
            }
            for code, own in self.by_language.items()
        }
        return {
            "format": FORMAT,
            "origin": self.origin,
            "topics": list(map(asdict, self.topics)),
            "examples": dict(self.examples),
            "languages": languages,
        }

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        if stored["format"] > FORMAT:
            raise SettingsError(
                "The topics were stored by a newer attentionrank. Upgrade this one."
            )
        index = cls(stored["origin"], _topics(stored["topics"]), examples=stored["examples"])
        for code, own in stored["languages"].items():
            topics = _topics(own["topics"]) if own["topics"] else index.topics
            learnt = own["sample"] and (
                Calibration.from_json(own["sample"][0]),
                Prototypes.from_json(own["sample"][1]),
            )
            scorer = TopicScorer(topics, code, unpack_array(own["vectors"]), learnt)
            regression = own["regression"] and Regression.from_json(own["regression"])
            index.by_language[code] = LanguageTopics(topics, scorer, regression)
        return index


def _topics(stored: Sequence[Mapping[str, Any]]) -> list[Topic]:
    return [
        Topic(own["label"], tuple(own["synonyms"]), own["description"], tuple(own["parents"]))
        for own in stored
    ]
