"""Weigh the evidence that a text is about each topic: its words, and its meaning."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from attentionrank.model.encoder import Floats, Ints
from attentionrank.taxonomy import Topic
from attentionrank.topics.arrays import from_bytes
from attentionrank.topics.calibration import Calibration, calibrate
from attentionrank.topics.matching import Match, Matcher
from attentionrank.topics.network import chance, load_network
from attentionrank.topics.prototypes import Prototypes, find_prototypes
from attentionrank.topics.stems import phrase_stems
from attentionrank.topics.summary import Summary

_SHORTLIST = 60
"""Of a large taxonomy, only so many of the most alike are weighed, and those that the text names."""


@dataclass(frozen=True)
class Evidence:
    topics: Ints
    """The numbers of the topics that were weighed."""
    signals: Floats
    """A row for each of them."""
    matches: dict[int, Match]
    cosines: Floats
    is_named: NDArray[np.bool_]
    in_title: NDArray[np.bool_]


class TopicScorer:
    """One list of topics, for texts in one language."""

    def __init__(
        self,
        topics: Sequence[Topic],
        language: str,
        label_bytes: NDArray[np.int8],
        learnt: tuple[Calibration, Prototypes] | None = None,
    ) -> None:
        self.label_bytes, self.labels = label_bytes, from_bytes(label_bytes)
        self.matcher, self.learnt = Matcher(topics, language), learnt
        self.label_stems = [phrase_stems(topic.label, language) for topic in topics]
        self._is_one_word = np.array([len(own) == 1 for own in self.label_stems])

    @cached_property
    def is_broad(self) -> NDArray[np.bool_]:
        """Whether a label is neither a name, nor another label with more words."""
        labels = [frozenset(own) for own in self.label_stems]
        is_narrow = np.array([any(other and other < own for other in labels) for own in labels])
        return ~is_narrow & self.learnt[0].is_common_noun if self.learnt else ~is_narrow

    def learn_from(self, sample: Sequence[Summary]) -> None:
        """From now on, judge a text beside the documents of this sample."""
        matches = list(map(self.matcher.matches, sample))
        guesses = ((own.topics, _first_guess(own)) for own in map(self._alone, sample, matches))
        self.learnt = (
            calibrate(self.labels, self.label_stems, sample, matches),
            find_prototypes(self.labels, sample, guesses),
        )

    def log_odds(self, evidence: Evidence) -> Floats:
        return load_network("in corpus" if self.learnt else "alone").log_odds(evidence.signals)

    def evidence(self, summary: Summary, every_topic: bool = False) -> Evidence:
        alone = self._alone(summary, self.matcher.matches(summary), every_topic)
        if not self.learnt:
            return alone
        more = np.array(self._beside_the_sample(summary, alone, *self.learnt), np.float32).T
        return replace(alone, signals=np.hstack([alone.signals, more]))

    def _alone(
        self, summary: Summary, matches: dict[int, Match], every_topic: bool = False
    ) -> Evidence:
        cosines = np.einsum("td,d->t", self.labels, summary.vector)
        topics = np.arange(len(cosines))
        if len(topics) > _SHORTLIST and not every_topic:
            leading = np.argpartition(-cosines, _SHORTLIST)[:_SHORTLIST]
            topics = np.union1d(leading, np.fromiter(matches, np.int64))
        words = np.zeros((len(topics), 1 + len(Match._fields)), np.float32)
        if matches:
            words[topics.searchsorted(list(matches))] = [(1, *own) for own in matches.values()]
        times, cosine = words[:, 1].copy(), cosines[topics]
        words[:, 1], words[:, 4:] = np.log1p(times), np.sqrt(words[:, 4:])
        columns = [
            *words.T,
            times > 0,
            np.sqrt(times / (len(summary.stems) + 20)),
            self._is_one_word[topics],
            self._is_one_word[topics] * (times > 0),
            np.full(len(topics), words[:, 2].max()),  # Whether the title names any topic.
            cosine,
            cosine - cosine.max(),
            np.log1p(np.minimum(np.sort(-cosine).searchsorted(-cosine), _SHORTLIST)),
            np.full(len(topics), np.log(min(max(len(cosines), 5), 400) / 50)),
        ]
        signals = np.array(columns, np.float32).T
        return Evidence(topics, signals, matches, cosine, times > 0, words[:, 2] > 0)

    def _beside_the_sample(
        self, summary: Summary, alone: Evidence, usage: Calibration, typical: Prototypes
    ) -> list[Floats]:
        topics, own = alone.topics, summary.vector - usage.average
        to_label = np.einsum("td,d->t", self.labels[topics], own) / usage.spread[topics]
        to_centre = np.einsum("td,d->t", typical.centres[topics], own)
        to_words = typical.word_likeness(summary, topics)
        share = np.log(usage.share[topics] + 0.005)
        title_share = np.log(usage.title_share[topics] + 0.003)
        return [
            to_label,
            to_label - to_label.max(),
            share,
            title_share,
            usage.lean[topics],
            alone.is_named * to_label,
            alone.is_named * usage.lean[topics],
            alone.is_named * share,
            alone.in_title * title_share,
            to_centre / typical.centre_spread[topics],
            to_centre,
            to_centre - to_centre.max(),
            np.arcsinh(to_words / typical.word_spread[topics]),
            to_words,
            to_words - to_words.max(),
            np.log(typical.expected_share[topics] + 0.001),
        ]


def _first_guess(alone: Evidence) -> Floats:
    """The chance of each topic, from the text and the label alone."""
    return chance(load_network("alone").log_odds(alone.signals))
