"""A general tree of subjects. It gives found topics their best labels, and their parents.

`data/subjects.tsv` is model-written. It has some hundreds of rows, since the nearest of thousands
of labels is often absurd.
"""

import csv
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from numpy.typing import NDArray

from attentionrank.taxonomy import Topic
from attentionrank.text.languages import ENGLISH
from attentionrank.topics.labels import LabelEmbedder, cached_vectors
from attentionrank.topics.matching import Matcher
from attentionrank.topics.stems import phrase_stems
from attentionrank.topics.weights import read_data


@dataclass(frozen=True)
class Subject:
    labels: dict[str, str]
    """The subject's label in each language."""
    cues: str
    """English words that go with it. The multilingual encoder gives a translation a like vector."""
    ancestors: tuple[int, ...]
    """The rows of its ancestors, from the root down."""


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


def subject_directions(embed: LabelEmbedder) -> NDArray[np.int8]:
    """The vector of each subject with its cues. They take seconds to make, and are kept on disk."""
    english = LabelEmbedder(embed.embedder, ENGLISH)
    described = [(subject.labels[ENGLISH], subject.cues) for subject in load_subjects()]
    return cached_vectors(
        [embed.embedder.name, described],
        lambda: [english(name) + 2 * english(f"{name}: {cues}") for name, cues in described],
    )


def subject_named(label: str, language: str) -> int | None:
    """The row of the subject that has this label."""
    return _rows_by_label(language).get(label.casefold())


def family_of(topic: Topic, language: str) -> list[int]:
    """The rows of the subjects that a topic's label or synonyms name, and of their descendants."""
    named = {subject_named(name, language) for name in topic.names_in(language)} - {None}
    subjects = enumerate(load_subjects() if named else ())
    return [row for row, subject in subjects if not named.isdisjoint((row, *subject.ancestors))]


def with_cues(topics: Sequence[Topic], language: str) -> list[Topic]:
    """Describe each topic that is one of the subjects, and has no description, by its cues."""
    cues = {phrase_stems(s.labels[language], language): s.cues for s in load_subjects()}
    return [
        topic
        if topic.description
        else replace(topic, description=cues.get(phrase_stems(topic.first_label, language), ""))
        for topic in topics
    ]


@cache
def subject_matcher(language: str) -> Matcher:
    """A matcher for the subjects' labels, and in English for their cues too."""
    topics = [
        Topic(s.labels[language], tuple(s.cues.split(", ")) if language == ENGLISH else ())
        for s in load_subjects()
    ]
    return Matcher(topics, language)


@cache
def _rows_by_label(language: str) -> dict[str, int]:
    return {s.labels[language].casefold(): row for row, s in enumerate(load_subjects())}
