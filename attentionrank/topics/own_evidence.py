"""What a text says of a topic by itself, whatever else the list and the sample hold.

The general subjects stand in for all that a text could be about. A label counts for little where
one of them fits far better, even if it is the best of its own list.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from attentionrank.model.encoder import Floats
from attentionrank.taxonomy import Topic
from attentionrank.topics.arrays import by_row, from_bytes
from attentionrank.topics.evidence import Evidence
from attentionrank.topics.matching import Match, Matcher, match_arrays
from attentionrank.topics.subjects import family_of, load_subjects, subject_matcher
from attentionrank.topics.summary import Summary, vectors_of

_SHARPNESS = 2
"""The inverse temperature of the softmax over the subjects, for cosines in standard deviations."""


class OwnEvidence:
    """Reads texts for one list of topics. `labels` and `subjects` are the vectors of each."""

    def __init__(
        self,
        topics: Sequence[Topic],
        language: str,
        labels: NDArray[np.int8],
        subjects: NDArray[np.int8],
    ) -> None:
        self.labels, self.subjects = labels, subjects
        self._labels, self._subjects = from_bytes(labels), from_bytes(subjects)
        self._matcher, self._subject_matcher = Matcher(topics, language), subject_matcher(language)
        self._families = [family_of(topic, language) for topic in topics]
        self._in_family = np.zeros((len(subjects), len(topics)), np.float32)
        self._is_rival = np.ones_like(self._in_family)
        for number, family in enumerate(self._families):
            self._in_family[family, number] = 1
            for row in family[:1]:
                self._is_rival[[*family, *load_subjects()[row].ancestors], number] = 0
        self.is_subject = self._in_family.any(axis=0)

    def read(self, summaries: Sequence[Summary], favoured: Floats | None = None) -> Evidence:
        """Gather the texts' evidence. Every topic is weighed, so none need be `favoured`."""
        vectors, matches = vectors_of(summaries), list(map(self._matcher.matches, summaries))
        signals = self.meaning_signals(vectors) | self._word_signals(summaries, matches)
        topics = np.tile(np.arange(len(self.labels)), (len(summaries), 1))
        return Evidence(summaries, vectors, topics, matches, np.zeros(topics.shape, bool), signals)

    def meaning_signals(self, vectors: Floats) -> dict[str, Floats]:
        """The signals from the vectors. A subject is as close as the closest of its family.

        A standard cosine is counted in standard deviations of the text's cosines with all subjects.
        """
        to_subjects, to_labels = by_row(vectors, self._subjects.T), by_row(vectors, self._labels.T)
        closest = to_labels.copy()
        for number in np.flatnonzero(self.is_subject):
            closest[:, number] = to_subjects[:, self._families[number]].max(axis=1)
        mean, spread = to_subjects.mean(axis=1)[:, None], to_subjects.std(axis=1)[:, None] + 1e-6
        best = to_subjects.max(axis=1, keepdims=True)
        odds, own = (np.exp(_SHARPNESS * (c - best) / spread) for c in (to_subjects, to_labels))
        family, others = by_row(odds, self._in_family), by_row(odds, self._is_rival) + 1e-3
        lead = np.log(np.where(self.is_subject, family, own) / others + 1e-4)
        return {
            "cosine": closest,
            "standard cosine": (closest - mean) / spread,
            "standard cosine of the label": (to_labels - mean) / spread,
            "lead over other subjects": lead,
            "centrality": self._labels @ self._subjects.mean(axis=0),
        }

    def _word_signals(
        self, summaries: Sequence[Summary], matches: Sequence[dict[int, Match]]
    ) -> dict[str, Floats]:
        times, earliness = match_arrays(matches, len(self.labels))
        cued = list(map(self._subject_matcher.matches, summaries))
        cue_times, cue_earliness = match_arrays(cued, len(self.subjects))
        cues = np.log1p(cue_times) * cue_earliness
        return {
            "named": np.minimum(times, 1),
            "times named": np.log1p(times),
            "earliness": earliness,
            "share of cues": by_row(cues, self._in_family) / (cues.sum(axis=1, keepdims=True) + 1),
        }
