"""The labels that a group could get, and how true each is of each cluster."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from attentionrank.model.encoder import Floats
from attentionrank.model.meaning import unit
from attentionrank.taxonomy import Topic
from attentionrank.topics.discovery.ideas import Idea
from attentionrank.topics.discovery.subjects import load_subjects, votes
from attentionrank.topics.labels import Embedder
from attentionrank.topics.stems import phrase_stems
from attentionrank.topics.weights import chance

MOST_SHARE = 0.62
"""A label that is true of more of the index than this is a word for the whole index."""


@dataclass
class Name:
    topic: Topic
    vector: Floats
    truth: Floats
    """For each cluster: about what share of its documents are about it."""
    broader: frozenset[str] = frozenset()
    """The labels of its ancestors among the general subjects."""


def possible_names(ideas: Sequence[Idea], vectors: Floats, members: Any, embed: Embedder) -> list[Name]:
    """`members` has a row a cluster, which averages over its documents."""
    names, language = {}, embed.language
    subjects, shares = load_subjects(), members @ votes(vectors, embed, MOST_SHARE)
    for subject, truth in zip(subjects, shares.T, strict=True):
        if truth.max() > 0.2:
            label = subject.labels[language]
            broader = frozenset(subjects[number].labels[language] for number in subject.ancestors)
            names[phrase_stems(label, language)] = Name(Topic(label), embed(label), truth, broader)
    # What all documents share must not count, or "Film" would be true of each group of films.
    centres = unit(members @ vectors - 0.7 * vectors.mean(axis=0))
    for idea in ideas:
        if idea.lead.must_be_named or len(idea.documents) > MOST_SHARE * len(vectors):
            continue
        named = np.asarray(members[:, sorted(idea.documents)].sum(axis=1))
        meant = chance((centres @ idea.lead.vector - 0.3) / 0.06)
        truth = np.sqrt(meant * np.minimum(named + 0.05, 1)) * min(1, 0.9 + 0.05 * idea.log_odds) 
        key = phrase_stems(idea.topic.label, language)
        if twin := names.get(key):
            twin.truth = np.maximum(twin.truth, truth)
            twin.topic = Topic(twin.topic.label, idea.topic.synonyms)
        else:
            names[key] = Name(idea.topic, idea.lead.vector, truth)
    return list(names.values())
