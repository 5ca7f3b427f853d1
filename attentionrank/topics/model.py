"""A corpus's topics, ready to assign: the list, and what was fitted for it in each language."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

from attentionrank.migrations import TOPIC_MODEL_FORMAT, current_topic_model
from attentionrank.model.embedder import Embedder
from attentionrank.rules import Rules
from attentionrank.taxonomy import Taxonomy, Topic
from attentionrank.topics.assignment import Assignment, Limits, limited, with_ancestors
from attentionrank.topics.by_words import WordMatcher
from attentionrank.topics.findings import Finding
from attentionrank.topics.judged_prior import Ancestry, JudgedPrior
from attentionrank.topics.labels import LabelEmbedder
from attentionrank.topics.listing import as_listed
from attentionrank.topics.scorer import Scorer, list_scorer
from attentionrank.topics.summary import ReadText, Summary


@dataclass
class TopicModel:
    topics: Sequence[Topic]
    """The topics as fitted. The list in use may have other labels and parents for their ids."""
    by_language: dict[str, Scorer] = field(default_factory=dict)
    is_found: bool = False
    """Whether the topics were found. Those serve only their language, and obey the block list."""
    may_grow: bool = True
    """Whether a renewal may add found topics."""
    findings: Sequence[Finding] = ()
    """What the owner should know of the fit."""
    owners_list: Sequence[Topic] | None = None
    """The list in use, where the owner has renamed or moved topics since the fit."""
    limits: Limits = field(default_factory=Limits)
    replaced_tree: Mapping[str, Ancestry] = field(default_factory=dict)
    """An earlier `found_tree`, whose model is gone. A later list may bring that tree back."""
    _listed: tuple[Rules, Taxonomy] | None = field(default=None, init=False, compare=False)
    _word_matchers: dict[tuple[Taxonomy, str], WordMatcher] = field(
        default_factory=dict, init=False, compare=False
    )

    @property
    def advice(self) -> list[str]:
        """The findings' sentences, which a watch stores beside the model."""
        return [finding.why for finding in self.findings]

    @property
    def found_tree(self) -> dict[str, Ancestry]:
        """The topics that are scored as found ones, by language, even if the owner has edited them."""
        trees: dict[str, Ancestry] = {}
        for code, scorer in self.by_language.items():
            if isinstance(scorer.prior, JudgedPrior):
                ancestry = scorer.prior.ancestry
                trees[code] = {topic.id: ancestry.get(topic.id, ()) for topic in scorer.topics}
        return trees

    def taxonomy(self, rules: Rules) -> Taxonomy:
        """The list in use."""
        if self._listed is None or self._listed[0] is not rules:
            listed = self.topics if self.owners_list is None else self.owners_list
            if self.is_found and self.owners_list is None:
                listed = as_listed(listed, rules, self.by_language)
            self._listed = rules, Taxonomy(listed)
        return self._listed[1]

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
    def by_meaning(self) -> list[Topic]:
        """The topics that need a text's vector, and a fit."""
        return Taxonomy(self.topics).by_meaning

    def assign_all(
        self, summaries: Sequence[Summary], embedder: Callable[[str], Embedder], rules: Rules
    ) -> list[list[Assignment]]:
        """The topics that each text earns by meaning, best first, as the list in use has them.

        A text gets the same in any batch.
        """
        taxonomy, earned = self.taxonomy(rules), [list[Assignment]() for _ in summaries]
        for language in {summary.language for summary in summaries}:
            if scorer := self.scorer_for(language, embedder):
                numbers = [n for n, summary in enumerate(summaries) if summary.language == language]
                assigned = scorer.assign([summaries[number] for number in numbers], self.limits)
                for number, assignments in zip(numbers, assigned, strict=True):
                    earned[number] = _as_in_use(assignments, taxonomy)
        return earned

    def scorer_for(self, language: str, embedder: Callable[[str], Embedder]) -> Scorer | None:
        if language not in self.by_language and self.by_meaning and not self.is_found:
            # The sample had no text in this language.
            embed = LabelEmbedder(embedder(language), language)
            self.by_language[language] = list_scorer(self.by_meaning, embed)
        return self.by_language.get(language)

    def as_json(self) -> dict[str, Any]:
        numbers = {topic.id: number for number, topic in enumerate(self.topics)}
        return {
            "format": TOPIC_MODEL_FORMAT,
            "topics": [topic.as_json() for topic in self.topics],
            "is_found": self.is_found,
            "may_grow": self.may_grow,
            "replaced_tree": self.replaced_tree,
            "languages": {
                code: scorer.as_json([numbers[topic.id] for topic in scorer.topics])
                for code, scorer in self.by_language.items()
            },
        }

    @staticmethod
    def can_run(stored: Mapping[str, Any], encoders: Mapping[str, str]) -> bool:
        """Whether a stored model was fitted for these encoders, which are given by language."""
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
        tree = stored.get("replaced_tree", {})
        return cls(topics, scorers, stored["is_found"], stored["may_grow"], replaced_tree=tree)


def _as_in_use(assignments: Sequence[Assignment], taxonomy: Taxonomy) -> list[Assignment]:
    """Replace each fitted topic by its successor in the list in use, if that goes by meaning."""
    in_use = []
    for assignment in assignments:
        if (topic := taxonomy.successor(assignment.topic)) and topic.id not in taxonomy.by_words:
            in_use.append(replace(assignment, topic=topic))
    return in_use
