"""Which topics a text gets."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from attentionrank.model.encoder import Floats
from attentionrank.taxonomy import Topic
from attentionrank.topics.evidence import Evidence, TopicScorer
from attentionrank.topics.network import chance

THRESHOLD = -1.0
"""In log odds. F1 is highest where the chance is about half of F1, and so well below a half."""
FOUND_THRESHOLD = -1.8
"""Found topics are many and overlap, so each is less likely, and yet they should cover the corpus."""
FIRST_TOPIC_LEEWAY = 0.7
"""A text's best topic may fall this far short of the threshold."""
MOST_TOPICS = 5
_LEAST_COSINE = 0.16
"""Unrelated texts come this close to a label by chance, and one label is always the closest."""


@dataclass(frozen=True)
class Assignment:
    label: str
    score: float
    times: int = 0
    """How often the text names it. With 0 it was assigned by meaning."""
    in_title: bool = False
    child: str | None = None
    """The narrower topic that brought it, if it did not earn its place."""
    name: str = ""
    """The label or synonym that the text names most often, if it names any."""
    by_examples: bool = False
    """The owner's examples tipped the balance."""


def given_margins(scorer: TopicScorer, evidence: Evidence) -> Floats:
    """How far each topic of the owner's list is above its threshold."""
    may_fit = (evidence.cosines > _LEAST_COSINE) | np.isin(evidence.topics, list(evidence.matches))
    return np.where(may_fit, scorer.log_odds(evidence) - THRESHOLD, -np.inf)


def found_margins(scorer: TopicScorer, evidence: Evidence) -> Floats:
    """By meaning alone, any visa would be a "Schengen visa", and any dress would be "Vogue"."""
    by_meaning = scorer.is_broad[evidence.topics] & (evidence.cosines > _LEAST_COSINE)
    may_fit = by_meaning | evidence.is_named
    return np.where(may_fit, scorer.log_odds(evidence) - FOUND_THRESHOLD, -np.inf)


def pick(
    topics: Sequence[Topic], evidence: Evidence, margins: Floats, most: int
) -> list[Assignment]:
    """`margins` says how far each weighed topic is above its threshold."""
    chosen = []
    for rank, row in enumerate(np.argsort(-margins, kind="stable")[: min(most, MOST_TOPICS)]):
        if margins[row] > (0 if rank else -FIRST_TOPIC_LEEWAY):
            number = int(evidence.topics[row])
            match, score = evidence.matches.get(number), float(chance(margins[row] + THRESHOLD))
            named = (match.times, match.in_title) if match else ()
            chosen.append(Assignment(topics[number].label, score, *named))
    return chosen


def with_ancestors(
    chosen: Sequence[Assignment], parents: Mapping[str, Sequence[str]]
) -> list[Assignment]:
    """Best first. An ancestor has the score of its best descendant, and stands before it."""
    own = {assignment.label: assignment for assignment in chosen}
    found: dict[str, Assignment] = {}
    for assignment in chosen:
        line = [assignment.label]
        for label in line:  # It grows as it is read.
            line += [up for up in parents.get(label, ()) if up not in line and up not in found]
        for label in reversed(line):
            brought = Assignment(label, assignment.score, child=assignment.label)
            if label in own:
                brought = Assignment(label, assignment.score, own[label].times, own[label].in_title)
            found.setdefault(label, brought)
    return list(found.values())
