"""The probability that a visitor accepts a topic for a text, by weights fitted on judgements.

An owner's list is made to suit its corpus, so `Prior` gives most texts their best topic. Nobody
vouches for a found list, and so each of its topics must earn its place in each text.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np

from attentionrank.model.encoder import Floats, Ints
from attentionrank.taxonomy import Topic
from attentionrank.topics.arrays import in_chunks, pack_array, unpack_array
from attentionrank.topics.assignment import ancestor_numbers
from attentionrank.topics.evidence import Evidence
from attentionrank.topics.groups import Groups
from attentionrank.topics.labels import LabelEmbedder, embed_topics
from attentionrank.topics.lookalikes import Lookalikes
from attentionrank.topics.own_evidence import OwnEvidence
from attentionrank.topics.subjects import subject_directions
from attentionrank.topics.summary import Summary, vectors_of
from attentionrank.topics.tf_idf import Vocabulary
from attentionrank.topics.usage import TopicUsage
from attentionrank.topics.weights import judged_weights, sigmoid, weighted_sum

LEAST_SCORE = 0.8
LEAST_FIRST_SCORE = 0.65
"""The least score of a text's best topic.

A doubtful topic beside a better one is mostly only its neighbour.
"""
_COMMON_GROUND = 0.2
"""The weight of the log odds by which other subjects lead, once the sample's mean is taken out."""
_RULED_OUT = 8
"""What a lookalike or a stray text loses, in log odds."""

Ancestry = Mapping[str, Sequence[str]]
"""The ids of each topic's ancestors, by the topic's id."""


@dataclass(frozen=True)
class JudgedPrior:
    topics: Sequence[Topic]
    embed: LabelEmbedder
    reader: OwnEvidence
    vocabulary: Vocabulary
    groups: Groups | None = None
    usage: TopicUsage | None = None
    found_ancestry: Ancestry | None = None
    """The tree as it was found, once the owner has edited it. So a move changes no topic's score."""
    kind: ClassVar[str] = "judged prior"
    least_scores: ClassVar[tuple[float, float]] = LEAST_FIRST_SCORE, LEAST_SCORE

    @classmethod
    def of(cls, topics: Sequence[Topic], embed: LabelEmbedder) -> Self:
        """The prior from the labels alone."""
        vectors = embed_topics(topics, embed), subject_directions(embed)
        return cls(topics, embed, OwnEvidence(topics, embed.language, *vectors), Vocabulary.of([]))

    def calibrated(self, sample: Sequence[Summary], numbers: Ints) -> Self:
        """Judge a text beside this sample from now on. `numbers` has each document's group."""
        vectors, vocabulary = vectors_of(sample), Vocabulary.of(sample)
        groups, tf_idf = Groups.of(vectors, numbers), vocabulary.sparse_tf_idf(sample)
        usage = TopicUsage.of(self.reader, self.probabilities(sample), vectors, tf_idf, numbers)
        return replace(self, vocabulary=vocabulary, groups=groups, usage=usage)

    def only(self, topics: Sequence[Topic]) -> Self:
        """The prior of some of the topics, which may have got other parents."""
        row_of = {topic.id: row for row, topic in enumerate(self.topics)}
        rows = [row_of[topic.id] for topic in topics]
        vectors = self.reader.labels[rows], self.reader.subjects
        reader = OwnEvidence(topics, self.embed.language, *vectors)
        usage = self.usage and self.usage.only(rows)
        return replace(self, topics=topics, reader=reader, usage=usage)

    @property
    def average(self) -> Floats:
        width = self.reader.labels.shape[1]
        return self.groups.average if self.groups else np.zeros(width, np.float32)

    def signals(self, evidence: Evidence, tf_idf: Floats) -> dict[str, Floats]:
        if not (self.groups and self.usage):
            return evidence.signals
        centred = self.groups.centred(evidence.vectors)
        shares = self.groups.shares(evidence.vectors)
        return evidence.signals | self.usage.signals(centred, shares, tf_idf)

    def probabilities(self, sample: Sequence[Summary]) -> Floats:
        """The probabilities, a row a document and a column a topic, whatever else is listed."""
        parts = ((self.reader.read(c), self.vocabulary.tf_idf(c)) for c in in_chunks(sample))
        return np.concatenate([sigmoid(self._sum(*part)) for part in parts])

    def log_odds(self, evidence: Evidence, tf_idf: Floats) -> Floats:
        log_odds = self._sum(evidence, tf_idf)
        if self.groups:
            log_odds[self.groups.is_stray(evidence.vectors)] -= _RULED_OUT
        # A topic brings its ancestors, so it must be the surer, the more doubtful one of them is.
        own = log_odds.copy()
        for number, ancestors in enumerate(self._ancestors):
            log_odds[:, number] = (own[:, number] + own[:, [number, *ancestors]].min(axis=1)) / 2
        # This comes last, since a parent such as "Bank cards" may look like its child "Virtual card".
        for row, summary in enumerate(evidence.summaries):
            lookalikes = self._lookalikes.ruled_out(summary, evidence.matches[row])
            log_odds[row, list(lookalikes)] -= _RULED_OUT
        return log_odds

    def _sum(self, evidence: Evidence, tf_idf: Floats) -> Floats:
        weights = judged_weights(self.embed.embedder.model)
        chosen = weights.in_sample if self.usage else weights.alone
        signals = self.signals(evidence, tf_idf)
        subject, phrase = (weighted_sum(chosen[kind], signals) for kind in ("subject", "phrase"))
        if self.groups:
            # Every recipe is like "Cooking techniques", but that sets none apart from the others.
            apart = self.reader.meaning_signals(self.groups.centred(evidence.vectors))
            subject += _COMMON_GROUND * np.minimum(apart["lead over other subjects"], 0)
        return np.where(self.reader.is_subject, subject, phrase)

    @cached_property
    def _lookalikes(self) -> Lookalikes:
        return Lookalikes(self.topics, self.embed)

    @cached_property
    def _ancestors(self) -> list[frozenset[int]]:
        row_of, above = {topic.id: row for row, topic in enumerate(self.topics)}, self.ancestry
        return [
            frozenset(row_of[i] for i in above.get(t.id, ()) if i in row_of) for t in self.topics
        ]

    @property
    def ancestry(self) -> Ancestry:
        """The ancestors that each topic's score goes by."""
        if self.found_ancestry is not None:
            return self.found_ancestry
        pairs = zip(self.topics, ancestor_numbers(self.topics), strict=True)
        return {topic.id: sorted(self.topics[row].id for row in rows) for topic, rows in pairs}

    def as_json(self) -> dict[str, Any]:
        parts = {"vocabulary": self.vocabulary, "groups": self.groups, "usage": self.usage}
        vectors = {"labels": self.reader.labels, "subjects": self.reader.subjects}
        packed = {name: pack_array(array) for name, array in vectors.items()}
        stored = {name: part and part.as_json() for name, part in parts.items()}
        return packed | stored | {"found_ancestry": self.found_ancestry}

    @classmethod
    def from_json(
        cls, stored: dict[str, Any], topics: Sequence[Topic], embed: LabelEmbedder
    ) -> Self:
        vectors = unpack_array(stored["labels"]), unpack_array(stored["subjects"])
        return cls(
            topics,
            embed,
            OwnEvidence(topics, embed.language, *vectors),
            Vocabulary.from_json(stored["vocabulary"]),
            stored["groups"] and Groups.from_json(stored["groups"]),
            stored["usage"] and TopicUsage.from_json(stored["usage"]),
            stored.get("found_ancestry"),
        )
