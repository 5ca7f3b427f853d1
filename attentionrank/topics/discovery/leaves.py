"""Hang the good narrow phrases in the tree: Sport > Football > Champions League."""

from collections.abc import Sequence

import numpy as np

from attentionrank.model.encoder import Ints
from attentionrank.text.languages import load_language
from attentionrank.topics.discovery.naming import MOST_SHARE
from attentionrank.topics.discovery.phrase_groups import PhraseGroup
from attentionrank.topics.discovery.tree import MOST_LEVELS, Node
from attentionrank.topics.stems import phrase_stems

_MOST_CHILDREN = 16
_LEAST_LOG_ODDS = -2.5
_WITHIN_ROOT, _WITHIN_GROUP = 0.4, 0.6
"""The share of a leaf's documents that its parent must hold."""


def hang_leaves(
    top: Node, phrase_groups: Sequence[PhraseGroup], numbers: Ints, room: int, is_flat: bool
) -> None:
    """`numbers` has each document's cluster. In a list that `is_flat`, a leaf needs no parent."""
    if not phrase_groups:
        return
    language, lines = phrase_groups[0].lead.language, list(top.walk())
    documents = {
        line[-1]: set(np.flatnonzero(line[-1].clusters[numbers]).tolist()) for line in lines
    }
    by_stems = {
        phrase_stems(name, language): line
        for line in lines
        for name in (line[-1].topic.label, *line[-1].topic.synonyms)
    }
    for phrase_group in phrase_groups:
        stems = phrase_stems(phrase_group.topic.label, language)
        if known := by_stems.get(stems):
            documents[known[-1]] = documents[known[-1]] or phrase_group.documents
            continue
        is_poor = phrase_group.log_odds < _LEAST_LOG_ODDS or len(
            phrase_group.documents
        ) > MOST_SHARE * len(numbers)
        if (
            room <= 0
            or is_poor
            or any(_repeats(phrase_group, n, held) for n, held in documents.items())
        ):
            continue
        head = by_stems.get(stems[:1] if load_language(language).links else stems[-1:])
        line = _home(phrase_group, lines, documents, head if len(stems) > 1 else None)
        if line or is_flat:
            is_narrower = any(set(other) < set(stems) for other in by_stems if other)
            leaf = Node(
                phrase_group.topic,
                phrase_group.lead.vector,
                ~top.clusters,
                phrase_group.lead.must_be_named or is_narrower,
            )
            (line[-1] if line else top).children.append(leaf)
            documents[leaf], by_stems[stems], room = phrase_group.documents, (*line, leaf), room - 1


def _repeats(phrase_group: PhraseGroup, node: Node, held: set[int]) -> bool:
    """Whether a click on either would find much the same documents, for much the same reason."""
    if node.clusters.any() and phrase_group.lead.must_be_named:
        return False
    overlap = len(phrase_group.documents & held) / len(phrase_group.documents | held)
    cosine = float(phrase_group.lead.vector @ node.vector)
    label, other = phrase_group.topic.label.lower(), node.topic.label.lower()
    if other in label:
        return overlap > 0.65
    # "Top" is only a piece of "Top-up".
    return (label in other and overlap > 0.4) or (cosine > 0.5 and overlap > 2 * (0.75 - cosine))


def _home(
    phrase_group: PhraseGroup,
    lines: Sequence[tuple[Node, ...]],
    documents: dict[Node, set[int]],
    head: tuple[Node, ...] | None,
) -> tuple[Node, ...]:
    """The deepest group that holds most of its documents. "Schengen visa" goes under "Visa"."""

    def share(line: tuple[Node, ...]) -> float:
        return len(phrase_group.documents & documents[line[-1]]) / len(phrase_group.documents)

    membership = [
        line
        for line in [*filter(None, [head]), *(line for line in lines if line[-1].clusters.any())]
        if len(line) < MOST_LEVELS and len(line[-1].children) < _MOST_CHILDREN
        if share(line) >= (_WITHIN_ROOT if len(line) == 1 else _WITHIN_GROUP)
    ]
    return max(membership, key=lambda line: (line == head, len(line), share(line)), default=())
