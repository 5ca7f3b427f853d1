"""Arrange the names of the groups in a tree, and keep the entries that pass the check."""

from collections.abc import Iterable, Sequence

import numpy as np

from attentionrank.topics.discovery.entries import Entry, EntryCheck, share_within
from attentionrank.topics.discovery.naming import Label
from attentionrank.topics.subjects import load_subjects

MOST_LEVELS = 3
_LEAST_PROBABILITY = 0.65
"""The least probability that an editor would keep an entry, for it to join the tree."""


def new_entries(names: Sequence[Label], kept: Sequence[Entry], check: EntryCheck) -> list[Entry]:
    """The entries that could join the `kept` ones, each after its parent.

    The subjects go first, since their labels and parents are the surest. Phrases fill what they
    leave open: first those that are good labels for many documents.
    """
    menu, taken = list(kept), {entry.label for entry in kept}
    subjects = [label for label in names if label.subject is not None]
    phrases = [label for label in names if label.phrase]
    phrases.sort(key=lambda label: -label.size * check.probability(Entry(label), ()) ** 2)
    for label in (*subjects, *phrases):
        places = _places_of_phrase(label, menu) if label.phrase else _place_of_subject(label, menu)
        scored = {
            entry: check.probability(entry, menu)
            for entry in places
            if label not in taken and len(entry.line) <= MOST_LEVELS
        }
        if scored and max(scored.values()) >= _LEAST_PROBABILITY:
            menu.append(max(scored, key=scored.__getitem__))
    return menu[len(kept) :]


def _place_of_subject(label: Label, menu: Sequence[Entry]) -> list[Entry]:
    """A subject's place, if it has one: under the nearest of its ancestors that the menu has."""
    assert label.subject is not None
    subjects, listed = load_subjects(), {e.label.subject: e for e in menu}
    if any(row is not None and label.subject in subjects[row].ancestors for row in listed):
        return []  # A topic in use keeps its parent, so no new one can come above it.
    if any(entry.label.stems == label.stems for entry in menu):
        return []  # An earlier list has it as a phrase, in the singular or the plural.
    above = [listed[row] for row in subjects[label.subject].ancestors if row in listed]
    return [Entry(label, above[-1] if above else None)]


def _places_of_phrase(label: Label, menu: Sequence[Entry]) -> list[Entry]:
    """The places at which a phrase adds something to its parent and to its siblings."""
    places = [
        Entry(label, parent)
        for parent in menu
        if 2 * share_within(label, parent.label) > 1 and _differs(parent.label, [Entry(label)])
        if _differs(label, (entry for entry in menu if entry.parent is parent))
    ]
    # A phrase that spans several smaller topics is a broad one, and repeats none of them.
    parents = {entry.parent for entry in menu}
    leaves = (entry for entry in menu if entry not in parents and entry.label.size >= label.size)
    # "Costume" is no root beside Clothing > Child costume, nor beside a topic with its documents.
    is_repeated = any(
        label.stems <= entry.label.stems
        or not (_differs(label, [entry]) or _differs(entry.label, [Entry(label)]))
        for entry in menu
    )
    return places + [Entry(label)] * (_differs(label, leaves) and not is_repeated)


def _differs(label: Label, entries: Iterable[Entry]) -> bool:
    """Whether over a quarter of a label's documents have none of these entries."""
    return 4 * uncovered(label, entries) > label.size


def uncovered(label: Label, entries: Iterable[Entry]) -> int:
    """How many of a label's documents have none of these entries."""
    return int((label.documents & ~np.any([e.label.documents for e in entries], axis=0)).sum())
