"""The labels that a group could get, and how well each fits each cluster."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from attentionrank.model.encoder import Floats
from attentionrank.taxonomy import Topic
from attentionrank.topics.discovery.clustering import Clustered
from attentionrank.topics.discovery.ideas import Idea
from attentionrank.topics.discovery.subjects import load_subjects, subject_cosines
from attentionrank.topics.labels import Embedder
from attentionrank.topics.stems import phrase_stems
from attentionrank.topics.weights import chance
import os,json
K=dict(share=.62,true=.32,bonus=.10,rival=.5,smooth=.3,a=.7,b=.6,alpha=.65,rootsub=1.15,plaus=.26,groups=8,least=.008,gain=.03,narrow=.5,inside=.55,odds=.02,big=6,w=.04,kids=20,wr=.35,wg=.6,far=.3,slack=.12,general=.62,sib=.68,child=.8,root=1.2)|json.loads(os.environ.get("K","{}"))

MOST_SHARE = K["share"]
"""A label that is true of more of the index than this is a word for the whole index."""
TRUE = K["true"]
"""From this fit on, a label is more likely true of a cluster than not."""
_SUBJECT_BONUS = K["bonus"]
"""A broad subject has a lower cosine with a text than one of its own phrases has."""
_ONLY_CHILD = 0.8


@dataclass
class Name:
    topic: Topic
    vector: Floats
    fit: Floats
    """For each cluster: its cosine with the label, adjusted so that all labels compare."""
    line: tuple[str, ...] = ()
    """Of a general subject: the labels from its root down to itself."""


def truth(fit: Floats) -> Floats:
    """About what share of a cluster's documents the label is true of."""
    return chance((fit - TRUE) * 20)


def possible_names(ideas: Sequence[Idea], clustered: Clustered, embed: Embedder) -> list[Name]:
    names = {}
    for name in (*_subjects(clustered, embed), *_phrases(ideas, clustered)):
        name.fit = clustered.smoothed(name.fit, K["smooth"])
        key = phrase_stems(name.topic.label, embed.language)
        if twin := names.get(key):
            twin.fit = np.maximum(twin.fit, name.fit)
            twin.topic = Topic(twin.topic.label, name.topic.synonyms)
        else:
            names[key] = name
    sizes = clustered.sizes
    telling = [
        name
        for stems, name in names.items()
        if truth(name.fit) @ sizes <= MOST_SHARE * sizes.sum()
        if clustered.share_with(stems) <= MOST_SHARE
    ]
    # Where some name fits far better, a cosine is only chance: "top-up" is no start-up.
    best = np.max([name.fit for name in telling], axis=0, initial=0)
    for name in telling:
        name.fit = name.fit - K["far"] * np.maximum(best - name.fit - K["slack"], 0)
    return [name for name in telling if name.fit.max() > TRUE]


def _subjects(clustered: Clustered, embed: Embedder) -> Iterator[Name]:
    subjects, cosines = load_subjects(), subject_cosines(clustered.centres, embed)
    sizes, alone = clustered.sizes, cosines + _SUBJECT_BONUS
    # What is true of the whole index, as "Film" is of film reviews, is no rival to the others.
    is_general = truth(alone) @ sizes > K["general"] * sizes.sum()
    alone -= K["rival"] * np.maximum(alone[~is_general].max(axis=0) - alone - 0.05, 0)
    fits = alone.copy()
    for number in reversed(range(len(subjects))):
        for parent in subjects[number].ancestors[-1:]:
            fits[parent] = np.maximum(fits[parent], fits[number] - 0.01)
    documents = (fits > TRUE) * sizes
    # Where one narrower subject suits nearly all of its documents better, that is the label.
    too_broad = {
        parent
        for number, subject in enumerate(subjects)
        for parent in subject.ancestors
        if documents[number] @ (fits[number] > alone[parent]) > _ONLY_CHILD * documents[parent].sum()
    }
    for number, subject in enumerate(subjects):
        if number not in too_broad and documents[number].any():
            label = subject.labels[embed.language]
            broader = tuple(subjects[n].labels[embed.language] for n in subject.ancestors)
            yield Name(Topic(label), embed(label), fits[number], (*broader, label))


def _phrases(ideas: Sequence[Idea], clustered: Clustered) -> Iterator[Name]:
    """A phrase that few of a cluster's documents hold may be like them, and still too narrow."""
    for idea in ideas:
        if not idea.lead.must_be_named:
            held = np.asarray(clustered.members[:, sorted(idea.documents)].sum(axis=1))
            fit = (clustered.centres @ idea.lead.vector) * (K["a"] + K["b"] * np.sqrt(held))
            yield Name(idea.topic, idea.lead.vector, fit * (1 - K["w"] * idea.lead.tag.count(" ")) + K["odds"] * min(idea.log_odds, 0))
