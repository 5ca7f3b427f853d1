"""The labels that a group could get, and how well each fits each cluster."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from attentionrank.model.embedder import unit
from attentionrank.model.encoder import Floats
from attentionrank.taxonomy import Topic
from attentionrank.topics.discovery.clustering import Clustered
from attentionrank.topics.discovery.phrase_groups import PhraseGroup
from attentionrank.topics.labels import LabelEmbedder
from attentionrank.topics.stems import Stems, phrase_stems
from attentionrank.topics.subjects import load_subjects, subject_directions
from attentionrank.topics.weights import sigmoid

MOST_SHARE = 0.62
"""A label that is true of more of the index than this is a word for the whole index."""
TRUE = 0.32
"""From this fit on, a label is more likely true of a cluster than not."""
_SUBJECT_BONUS = 0.1
"""A broad subject has a lower cosine with a text than one of its own phrases has."""
_CHILD_LEAD = 0.1
"""By so much a narrower subject may fit a cluster better than its parent does, and vouch for it."""
_LEADS_ALL = 0.15
"""A phrase that leads all documents of a cluster is true of it, whatever its cosine."""
NEARLY_ALL = 0.8


@dataclass
class GroupLabel:
    topic: Topic
    vector: Floats
    fit: Floats
    """For each cluster: its cosine with the label, adjusted so that all labels compare."""
    line: tuple[str, ...] = ()
    """Of a general subject: the labels from its root down to itself."""
    stems: frozenset[int] = frozenset()


def truth(fit: Floats) -> Floats:
    """About what share of a cluster's documents the label is true of."""
    return sigmoid((fit - TRUE) * 20)


def possible_names(
    phrase_groups: Sequence[PhraseGroup], clustered: Clustered, embed: LabelEmbedder
) -> list[GroupLabel]:
    names: dict[Stems, GroupLabel] = {}
    for name in (*_subjects(clustered, embed), *_phrases(phrase_groups, clustered)):
        name.fit = clustered.smoothed(name.fit)
        key = phrase_stems(name.topic.label, embed.language)
        if twin := names.get(key):
            twin.fit = np.maximum(twin.fit, name.fit)
            twin.topic = Topic(twin.topic.label, name.topic.synonyms)
        else:
            names[key], name.stems = name, frozenset(key)
    sizes = clustered.sizes
    salient = [
        name
        for stems, name in names.items()
        if truth(name.fit) @ sizes <= MOST_SHARE * sizes.sum()
        if clustered.share_with(stems) <= MOST_SHARE
    ]
    # Where some name fits far better, a cosine is only chance: "top-up" is no start-up.
    best = np.max([name.fit for name in salient], axis=0, initial=0)
    for name in salient:
        name.fit = name.fit - 0.3 * np.maximum(best - name.fit - 0.12, 0)
    return [name for name in salient if name.fit.max() > TRUE]


def _subjects(clustered: Clustered, embed: LabelEmbedder) -> Iterator[GroupLabel]:
    subjects, directions, sizes = load_subjects(), subject_directions(embed), clustered.sizes
    alone = directions @ clustered.centres.T + _SUBJECT_BONUS
    # One that is true of the whole index, as "Film" is of film reviews, is no use, nor its ancestors.
    as_they_are = directions @ unit(clustered.members @ clustered.vectors).T + _SUBJECT_BONUS
    general = np.flatnonzero(truth(as_they_are) @ sizes > NEARLY_ALL * sizes.sum()).tolist()
    general += [parent for number in general for parent in subjects[number].ancestors]
    alone[general] = 0
    as_parent = alone + _CHILD_LEAD
    # Baseball and basketball are both like a report of either, so the runner-up loses more.
    alone -= 0.5 * np.maximum(alone.max(axis=0) - alone - 0.05, 0)
    fits = alone.copy()
    for number in reversed(range(len(subjects))):
        for parent in subjects[number].ancestors[-1:]:
            # Bank fraud is like "Security and privacy", and still no "Technology".
            doubt = 0.01 + 0.5 * np.maximum(fits[number] - as_parent[parent], 0)
            fits[parent] = np.maximum(fits[parent], fits[number] - doubt)
    fits[general] = 0
    documents = (fits > TRUE) * sizes
    # Where one narrower subject suits nearly all of its documents better, that is the label.
    too_broad = {
        parent
        for number, subject in enumerate(subjects)
        for parent in subject.ancestors
        if documents[number] @ (fits[number] > alone[parent]) > NEARLY_ALL * documents[parent].sum()
    }
    for number, subject in enumerate(subjects):
        if number not in too_broad and documents[number].any():
            label = subject.labels[embed.language]
            broader = tuple(subjects[n].labels[embed.language] for n in subject.ancestors)
            yield GroupLabel(Topic(label), embed(label), fits[number], (*broader, label))


def _phrases(phrase_groups: Sequence[PhraseGroup], clustered: Clustered) -> Iterator[GroupLabel]:
    """A phrase that few of a cluster's documents hold may be like them, and still too narrow."""
    for phrase_group in phrase_groups:
        if not phrase_group.lead.must_be_named:
            held = np.asarray(clustered.members[:, sorted(phrase_group.documents)].sum(axis=1))
            fit = (clustered.centres @ phrase_group.lead.vector) * (0.7 + 0.6 * np.sqrt(held))
            # A short phrase that people would use as a tag suits a menu best.
            fit = fit * (1 - 0.04 * phrase_group.lead.tag.count(" ")) + 0.02 * min(
                phrase_group.log_odds, 0
            )
            yield GroupLabel(
                phrase_group.topic, phrase_group.lead.vector, fit + _LEADS_ALL * held**4
            )
