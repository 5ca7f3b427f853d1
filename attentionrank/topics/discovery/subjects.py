"""A general tree of broad subjects, for groups that no phrase of their own names well.

`data/subjects.tsv` is model-written. It is kept small: the nearest of thousands of labels is often
absurd. Documents vote for subjects, and votes pass up to the ancestors.
"""

import csv
from dataclasses import dataclass
from functools import cache

import numpy as np

from attentionrank.model.encoder import Floats
from attentionrank.model.meaning import unit
from attentionrank.text.languages import ENGLISH
from attentionrank.topics.labels import Embedder
from attentionrank.topics.weights import read_data

_TEMPERATURE = 0.03
_NO_SUBJECT = 0.13
"""The cosine with which "none of these" takes part in each vote."""


@dataclass(frozen=True)
class Subject:
    labels: dict[str, str]
    """By language."""
    cues: str
    """English words that go with it. The multilingual encoder gives a translation a like vector."""
    ancestors: tuple[int, ...]


@cache
def load_subjects() -> list[Subject]:
    subjects: list[Subject] = []
    line: list[int] = []
    for row in csv.DictReader(read_data("subjects.tsv").decode().splitlines(), delimiter="\t"):
        del line[int(row.pop("level")) - 1 :]
        cues = row.pop("cues")
        subjects.append(Subject(row, cues, tuple(line)))
        line.append(len(subjects) - 1)
    return subjects


def votes(vectors: Floats, embed: Embedder, most_share: float) -> Floats:
    """For each document, the share of its vote that each subject gets, with its descendants'.

    A subject that would get over `most_share` of all votes tells no document from another. It takes
    none of its own, so that a site of film reviews is parted by what the films are about.
    """
    subjects, english = load_subjects(), Embedder(embed.meanings, ENGLISH)
    names = (subject.labels[ENGLISH] for subject in subjects)
    pairs = zip(names, subjects, strict=True)
    directions = unit(np.stack([english(n) + 2 * english(f"{n}: {s.cues}") for n, s in pairs]))
    upward = np.eye(len(subjects), dtype=np.float32)
    for number, subject in enumerate(subjects):
        upward[number, list(subject.ancestors)] = 1

    def shares(cosines: Floats) -> Floats:
        weights = np.exp((cosines - _NO_SUBJECT) / _TEMPERATURE)
        return np.asarray(weights / (weights.sum(axis=1, keepdims=True) + 1) @ upward)

    is_general = shares(vectors @ directions.T).mean(axis=0) > most_share
    cosines = (vectors - 0.6 * vectors.mean(axis=0)) @ directions.T
    return np.where(is_general, 0, shares(np.where(is_general, -1, cosines)))
