"""Name the groups: find the subjects and phrases that are true of most documents of some group."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from attentionrank.model.encoder import Floats, Ints
from attentionrank.taxonomy import Taxonomy, Topic
from attentionrank.topics.arrays import from_bytes
from attentionrank.topics.discovery.phrase_groups import find_phrase_groups
from attentionrank.topics.groups import group_means
from attentionrank.topics.judged_prior import LEAST_FIRST_SCORE, LEAST_SCORE, JudgedPrior
from attentionrank.topics.labels import LabelEmbedder
from attentionrank.topics.phrases import SharedPhrase
from attentionrank.topics.stems import phrase_stems
from attentionrank.topics.subjects import load_subjects, subject_named
from attentionrank.topics.summary import Summary
from attentionrank.topics.tf_idf import LEAST_DOCUMENTS

_MOST_PHRASES = 300
_LEAST_DOCUMENTS = 4
_LEAST_PHRASE_DOCUMENTS = 8
"""The fewest documents of a phrase. One with fewer is a keyphrase, which has its own facet."""
_MOST_SHARE = 2 / 3
"""The largest share of the index that a label may be true of. Beyond, it names the whole index."""

Mask = NDArray[np.bool_]


@dataclass(eq=False)
class Label:
    """A topic that the tree has or could have, as the sample shows it."""

    topic: Topic
    row: int
    """The label's place in the prior that scored it."""
    stems: frozenset[int]
    vector: Floats
    probabilities: Floats
    """The label's probability for each document of the sample."""
    subject: int | None
    """The label's row among the general subjects."""
    phrase: SharedPhrase | None

    @cached_property
    def documents(self) -> Mask:
        return self.probabilities >= LEAST_FIRST_SCORE

    @cached_property
    def size(self) -> int:
        return int(self.documents.sum())


def possible_labels(
    sample: Sequence[Summary], groups: Ints, embed: LabelEmbedder, kept: Sequence[Topic] = ()
) -> tuple[list[Label], JudgedPrior]:
    """The general subjects, the sample's phrases and the `kept` topics, and the prior of them all."""
    subjects = [Topic(subject.labels[embed.language]) for subject in load_subjects()]
    found = [g for g in find_phrase_groups(sample, embed, 0) if not g.lead.is_name][:_MOST_PHRASES]
    phrases = {group.topic.id: group.lead for group in found}
    topics, in_use = dict[str, Topic](), Taxonomy(kept)
    for topic in (*subjects, *(group.topic for group in found), *kept):
        known = in_use.successor(topic) or topic
        topics.setdefault(known.id, known)
    prior = JudgedPrior.of(list(topics.values()), embed).calibrated(sample, groups)
    probabilities, vectors = prior.probabilities(sample).T, from_bytes(prior.reader.labels)
    labels = []
    for row, topic in enumerate(prior.topics):
        subject = subject_named(topic.first_label, embed.language)
        phrase = phrases.get(topic.id) if subject is None else None
        stems = frozenset(phrase_stems(topic.first_label, embed.language))
        labels.append(Label(topic, row, stems, vectors[row], probabilities[row], subject, phrase))
    return labels, prior


def names_of_groups(labels: Sequence[Label], groups: Ints, count: int) -> list[Label]:
    """The labels that name a group, and are large enough for a tree of `count` topics.

    A label that is too narrow for its group leaves it to a broader one.
    """
    means, least = group_means(groups), max(_LEAST_DOCUMENTS, len(groups) // (2 * count))
    return [
        label
        for label in labels
        if label.subject is not None or (label.phrase and label.size >= _LEAST_PHRASE_DOCUMENTS)
        if least <= label.size <= _MOST_SHARE * len(groups)
        if (label.probabilities >= LEAST_SCORE).sum() >= LEAST_DOCUMENTS
        if 2 * (means @ label.documents).max() >= 1
    ]
