"""A general tree of broad subjects, for groups that no phrase of their own names well.

`data/subjects.tsv` is model-written. It is kept small: the nearest of thousands of labels is often
absurd.
"""

import csv
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from attentionrank.model.embedder import unit
from attentionrank.model.encoder import Floats
from attentionrank.taxonomy import Topic
from attentionrank.text.languages import ENGLISH
from attentionrank.topics.labels import LabelEmbedder
from attentionrank.topics.stems import phrase_stems
from attentionrank.topics.weights import read_data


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


def subject_directions(embed: LabelEmbedder) -> Floats:
    """A row a subject."""
    english = LabelEmbedder(embed.embedder, ENGLISH)
    described = ((subject.labels[ENGLISH], subject.cues) for subject in load_subjects())
    directions = np.stack(
        [english(name) + 2 * english(f"{name}: {cues}") for name, cues in described]
    )
    return unit(directions)


def with_cues(topics: Sequence[Topic], language: str) -> list[Topic]:
    """A topic that is one of the subjects, and has no description, gets the subject's cues as one."""
    cues = {phrase_stems(s.labels[language], language): s.cues for s in load_subjects()}
    return [
        topic
        if topic.description
        else replace(topic, description=cues.get(phrase_stems(topic.first_label, language), ""))
        for topic in topics
    ]
