"""Weigh the evidence that a text is about each topic: its words, and its meaning."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from attentionrank.model.encoder import Floats, Ints
from attentionrank.taxonomy import Topic
from attentionrank.topics.arrays import from_bytes
from attentionrank.topics.calibration import Calibration
from attentionrank.topics.matching import Match, Matcher
from attentionrank.topics.network import load_network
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


class TopicScorer:
    """One list of topics, for texts in one language."""

    def __init__(
        self,
        topics: Sequence[Topic],
        language: str,
        label_bytes: NDArray[np.int8],
        calibration: Calibration | None = None,
    ) -> None:
        self.label_bytes, self.labels = label_bytes, from_bytes(label_bytes)
        self.matcher, self.calibration = Matcher(topics, language), calibration
        self.is_one_word = np.array([len(phrase_stems(t.label, language)) == 1 for t in topics])

    def log_odds(self, evidence: Evidence) -> Floats:
        return load_network("in corpus" if self.calibration else "alone").log_odds(evidence.signals)

    def evidence(self, summary: Summary, every_topic: bool = False) -> Evidence:
        vector, matches = summary.vector, self.matcher.matches(summary)
        cosines = np.einsum("td,d->t", self.labels, vector)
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
            self.is_one_word[topics],
            self.is_one_word[topics] * (times > 0),
            np.full(len(topics), words[:, 2].max()),  # Whether the title names any topic.
            cosine,
            cosine - cosine.max(),
            np.log1p(np.minimum(np.sort(-cosine).searchsorted(-cosine), _SHORTLIST)),
            np.full(len(topics), np.log(min(max(len(cosines), 5), 400) / 50)),
        ]
        if self.calibration:
            columns += self._against_the_sample(
                self.calibration, vector, topics, times > 0, words[:, 2]
            )
        return Evidence(topics, np.array(columns, np.float32).T, matches, cosine)

    def _against_the_sample(
        self,
        sample: Calibration,
        vector: Floats,
        topics: Ints,
        is_named: NDArray[np.bool_],
        in_title: Floats,
    ) -> list[Floats]:
        own = vector - sample.average
        to_label = np.einsum("td,d->t", self.labels[topics], own) / sample.spread[topics]
        to_centre = np.einsum("td,d->t", sample.centres[topics], own)
        return [
            to_label,
            to_label - to_label.max(),
            to_centre / sample.centre_spread[topics],
            to_centre,
            to_centre - to_centre.max(),
            np.log(sample.share[topics] + 0.005),
            np.log(sample.title_share[topics] + 0.003),
            sample.lean[topics],
            is_named * to_label,
            is_named * sample.lean[topics],
            is_named * np.log(sample.share[topics] + 0.005),
            in_title * np.log(sample.title_share[topics] + 0.003),
        ]
