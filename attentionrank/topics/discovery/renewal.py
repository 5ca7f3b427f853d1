"""What a new sample changes in a list: topics without documents go, and new subjects come."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np

from attentionrank.model.encoder import Ints
from attentionrank.taxonomy import Taxonomy, Topic
from attentionrank.topics.assignment import ancestor_numbers
from attentionrank.topics.discovery.entries import Entry
from attentionrank.topics.discovery.naming import Label
from attentionrank.topics.discovery.tree import uncovered
from attentionrank.topics.matching import Matcher
from attentionrank.topics.model import TopicModel
from attentionrank.topics.subjects import subject_named
from attentionrank.topics.summary import Summary
from attentionrank.topics.tf_idf import LEAST_DOCUMENTS

_NEW_SUBJECT_PERCENT = 3
"""The percentage of the sample that a new topic needs to be worth a change of the list."""


def topics_by_language(
    earlier: TopicModel, samples: Mapping[str, Sequence[Summary]]
) -> dict[str, Sequence[Topic]]:
    """The topics in use. A list that has lost its scorers is shared out by its labels' language."""
    if earlier.by_language or not (samples and earlier.topics):
        return {code: scorer.topics for code, scorer in earlier.by_language.items()}
    named = {code: _times_named(earlier.topics, code, sample) for code, sample in samples.items()}
    ids = {code: set[str]() for code in samples}
    for number, topic in enumerate(earlier.topics):
        codes = [code for code in samples if subject_named(topic.label, code) is not None]
        for code in codes or [max(samples, key=lambda c: (named[c][number], len(samples[c])))]:
            ids[code].add(topic.id)
    return {code: lines_of(some, earlier.topics) for code, some in ids.items()}


def living_entries(
    in_use: Sequence[Topic],
    labels: Sequence[Label],
    sample: Sequence[Summary],
    keeps: Collection[str],
) -> list[Entry]:
    """The topics in use that some document probably has or several name, with their ancestors."""
    by_id = {label.topic.id: label for label in labels}
    named = _times_named(in_use, sample[0].language, sample)
    living = {
        topic.id
        for topic, times in zip(in_use, named, strict=True)
        if times >= LEAST_DOCUMENTS or 2 * by_id[topic.id].probabilities.max() >= 1
    }
    entries: dict[str, Entry] = {}
    for _, topic in Taxonomy().as_tree(lines_of({*living, *keeps}, in_use)):
        entries[topic.label] = Entry(by_id[topic.id], entries.get(next(iter(topic.parents), "")))
    return list(entries.values())


def entries_to_add(
    new: Sequence[Entry], kept: Sequence[Entry], count: int, is_in_use: bool
) -> list[Entry]:
    """The new entries that a list of `count` topics takes, each after its parent.

    A change of the list has every document scored again. So a list whose model `is_in_use` stays as
    it is, unless there is a new subject or it would grow by half. With a new subject it takes all
    that a fresh list would have, even beyond `count`, since no living topic gives way.
    """
    fresh = _largest([*kept, *new], (), count)
    if any(_is_a_new_subject(entry, kept) for entry in new if entry in fresh):
        return [entry for entry in new if entry in fresh]
    grown = _largest(new, kept, count)
    stays = is_in_use and 2 * len(grown) < 3 * len(kept)
    return [] if stays else [entry for entry in new if entry in grown]


def _largest(entries: Sequence[Entry], kept: Sequence[Entry], count: int) -> set[Entry]:
    """Fill the `kept` up to `count`, with whole lines. A deeper entry must have more documents."""
    chosen = set(kept)
    for entry in sorted(entries, key=lambda entry: -entry.label.size / len(entry.line)):
        if len(chosen.union(entry.line)) <= count:
            chosen.update(entry.line)
    return chosen


def _is_a_new_subject(entry: Entry, kept: Sequence[Entry]) -> bool:
    """Whether many of an entry's documents have no topic yet. A subject may also open up a bare root."""
    documents = len(entry.label.documents)
    narrow = (other for other in kept if 2 * other.label.size <= documents)
    gained = uncovered(entry.label, (e for e in narrow if entry.label.phrase or e.parent))
    return 100 * gained >= _NEW_SUBJECT_PERCENT * documents


def lines_of(ids: Collection[str], topics: Sequence[Topic]) -> list[Topic]:
    """The topics with these ids, and their ancestors, in the order of `topics`."""
    above = ancestor_numbers(topics)
    lines = ({number, *above[number]} for number, topic in enumerate(topics) if topic.id in ids)
    return [topics[number] for number in sorted(set[int]().union(*lines))]


def _times_named(topics: Sequence[Topic], language: str, sample: Sequence[Summary]) -> Ints:
    """How many documents name each topic."""
    matches = map(Matcher(topics, language).matches, sample)
    named = [number for of_text in matches for number, match in of_text.items() if match.times]
    return np.bincount(np.array(named, int), minlength=len(topics))
