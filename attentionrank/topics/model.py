"""A corpus's topics, ready to assign: the list, and what was fitted for it in each language."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

from attentionrank.migrations import TOPIC_MODEL_FORMAT, current_topic_model
from attentionrank.model.embedder import Embedder
from attentionrank.rules import Rules
from attentionrank.taxonomy import Taxonomy, Topic
from attentionrank.topics.arrays import in_chunks
from attentionrank.topics.assignment import (
    Assignment,
    Limits,
    ancestor_numbers,
    limited,
    pick,
    with_ancestors,
)
from attentionrank.topics.by_words import WordMatcher
from attentionrank.topics.labels import LabelEmbedder
from attentionrank.topics.listing import as_listed
from attentionrank.topics.scorer import Scorer, Scores, list_scorer
from attentionrank.topics.summary import ReadText, Summary
from attentionrank.topics.tf_idf import Vocabulary
from attentionrank.topics.weights import sigmoid


@dataclass
class TopicModel:
    topics: Sequence[Topic]
    """The topics as fitted. The list in use may have other labels and parents for their ids."""
    by_language: dict[str, Scorer] = field(default_factory=dict)
    is_found: bool = False
    """Whether the topics were found. Those serve only their language, and obey the block list."""
    may_grow: bool = True
    """Whether a renewal may add found topics."""
    advice: Sequence[str] = ()
    """What the owner should know of the fit."""
    owners_list: Sequence[Topic] | None = None
    """The list in use, where the owner has renamed or moved topics since the fit."""
    limits: Limits = field(default_factory=Limits)
    _listed: tuple[Rules, Taxonomy] | None = field(default=None, init=False, compare=False)

    def taxonomy(self, rules: Rules) -> Taxonomy:
        """The list in use."""
        if self._listed is None or self._listed[0] is not rules:
            self._listed = rules, Taxonomy(self.listed(rules, self.owners_list))
        return self._listed[1]

    def listed(self, rules: Rules, owners_list: Sequence[Topic] | None) -> Sequence[Topic]:
        """The list under these settings."""
        if owners_list is not None:
            return owners_list
        return as_listed(self.topics, rules, self.by_language) if self.is_found else self.topics

    def topics_of(
        self, texts: Sequence[ReadText], embedder: Callable[[str], Embedder], rules: Rules
    ) -> list[list[Assignment]]:
        """Each text's topics by words and by meaning, with their ancestors."""
        taxonomy = self.taxonomy(rules)
        summaries = [summary for _, summary in texts if summary]
        by_meaning, found = iter(self.assign_all(summaries, embedder, rules)), []
        for prose, summary in texts:
            earned = next(by_meaning) if summary else []
            if taxonomy.by_words:
                by_words = self._word_matcher(taxonomy, prose.language).assign(prose)
                earned = limited([*by_words, *earned], taxonomy, self.limits.most)
            found.append(with_ancestors(earned, taxonomy))
        return found

    def _word_matcher(self, taxonomy: Taxonomy, language: str) -> WordMatcher:
        if (taxonomy, language) not in self._word_matchers:
            topics = [topic for topic in taxonomy.topics if topic.id in taxonomy.by_words]
            self._word_matchers[taxonomy, language] = WordMatcher(topics, language)
        return self._word_matchers[taxonomy, language]

    @cached_property
    def _word_matchers(self) -> dict[tuple[Taxonomy, str], WordMatcher]:
        return {}

    @cached_property
    def by_meaning(self) -> list[Topic]:
        """The topics that need a text's vector, and a fit."""
        return Taxonomy(self.topics).by_meaning

    def assign_all(
        self, summaries: Sequence[Summary], embedder: Callable[[str], Embedder], rules: Rules
    ) -> list[list[Assignment]]:
        """The topics that each text earns by meaning, best first, as the list in use has them.

        A text gets the same in any batch.
        """
        earned: list[list[Assignment]] = [[] for _ in summaries]
        for language in {summary.language for summary in summaries}:
            if scorer := self.scorer_for(language, embedder):
                numbers = [n for n, summary in enumerate(summaries) if summary.language == language]
                for chunk in in_chunks(numbers):
                    scores = scorer.score([summaries[number] for number in chunk])
                    for row, number in enumerate(chunk):
                        earned[number] = self._earned(language, scores, row, rules)
        return earned

    def _earned(self, language: str, scores: Scores, row: int, rules: Rules) -> list[Assignment]:
        scorer, taxonomy, earned = self.by_language[language], self.taxonomy(rules), []
        topics, matches = scores.evidence.topics[row], scores.evidence.matches[row]
        after, before = sigmoid(scores.log_odds[row]), sigmoid(scores.before_examples[row])
        above, most = self._above(language), scorer.most_topics()
        for column in pick(topics, after, above, scorer.limits(self.limits), most):
            topic = taxonomy.successor(scorer.topics[topics[column]])
            if topic and topic.id not in taxonomy.by_words:
                tipped = bool(before[column] < scorer.threshold <= after[column])
                found = Assignment(topic, float(after[column]), by_examples=tipped)
                if (match := matches.get(topics[column])) and match.times:
                    found = replace(
                        found, times=match.times, in_title=match.in_title, name=match.name
                    )
                earned.append(found)
        return earned

    def scorer_for(self, language: str, embedder: Callable[[str], Embedder]) -> Scorer | None:
        if language not in self.by_language and self.by_meaning and not self.is_found:
            # The sample had no text in this language.
            embed = LabelEmbedder(embedder(language), language)
            self.by_language[language] = list_scorer(self.by_meaning, embed, Vocabulary.of([]))
        return self.by_language.get(language)

    def _above(self, language: str) -> list[frozenset[int]]:
        if language not in self._ancestors:
            self._ancestors[language] = ancestor_numbers(self.by_language[language].topics)
        return self._ancestors[language]

    @cached_property
    def _ancestors(self) -> dict[str, list[frozenset[int]]]:
        return {}

    def as_json(self) -> dict[str, Any]:
        numbers = {topic.id: number for number, topic in enumerate(self.topics)}
        return {
            "format": TOPIC_MODEL_FORMAT,
            "topics": [topic.as_json() for topic in self.topics],
            "is_found": self.is_found,
            "may_grow": self.may_grow,
            "languages": {
                code: scorer.as_json([numbers[topic.id] for topic in scorer.topics])
                for code, scorer in self.by_language.items()
            },
        }

    @staticmethod
    def can_run(stored: Mapping[str, Any], encoders: Mapping[str, str]) -> bool:
        """Whether it was fitted for these encoders, which are given by language."""
        scorers = current_topic_model(stored)["languages"].items()
        return bool(scorers) and all(encoders.get(code) == s["encoder"] for code, s in scorers)

    @classmethod
    def from_json(cls, stored: Mapping[str, Any], embedder: Callable[[str], Embedder]) -> Self:
        """Open a stored model. `embedder` gives the encoder of a language."""
        stored = current_topic_model(stored)
        topics = list(map(Topic.from_json, stored["topics"]))
        scorers = {
            code: Scorer.from_json(scorer, topics, LabelEmbedder(embedder(code), code))
            for code, scorer in stored["languages"].items()
        }
        return cls(topics, scorers, stored["is_found"], stored["may_grow"])
