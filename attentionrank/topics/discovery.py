"""Find a corpus's topics among the phrases that its documents share."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from attentionrank.taxonomy import MAX_LABEL_LENGTH, Topic
from attentionrank.text.languages import load_language
from attentionrank.topics.arrays import as_bytes
from attentionrank.topics.assignment import found_margins
from attentionrank.topics.evidence import TopicScorer
from attentionrank.topics.labels import Embedder
from attentionrank.topics.merging import repeats_topic, same_thing
from attentionrank.topics.network import load_network
from attentionrank.topics.subjects import Subject, add_vectors, shared_phrases, subject_signals
from attentionrank.topics.summary import Mention, Summary

_MOST_BY_DEFAULT = 300
_CONSIDERED_PER_TOPIC = 3
_LEAST_LOG_ODDS = -3.5
_SIZE_WEIGHT = 0.6
"""Of two equally good subjects, the one in more documents makes the better facet."""
_GROWTH = 1.1
"""A renewal may lengthen a full list by a tenth, up to twice its size."""
_SPARE = 1.3
"""More are tried than wanted, since some turn out to repeat others."""
_LEAST_WHOLE = 0.2
"""Below this share, a word is only a piece of longer terms, as "learning" is."""
_LEAST_DOCUMENTS = 2
_PARENT_LIKENESS = 0.7
_MOST_SYNONYMS = 8


@dataclass
class _Group:
    """The ways to say one thing."""

    members: list[Subject]
    kept: Topic | None = None
    """Set if an earlier list had it."""
    parents: list[str] = field(default_factory=list)

    @property
    def lead(self) -> Subject:
        """The most used, but a full name makes a better label than a surname."""
        if self.kept or len(self.members) == 1:
            return self.members[0]
        first = max(self.members, key=lambda own: own.weight)
        fuller = (
            own
            for own in self.members
            if own.kind == "person" and own.tag.endswith(f" {first.tag}")
        )
        return next(fuller, first)

    @property
    def label(self) -> str:
        return self.kept.label if self.kept else self.lead.label

    def topic(self) -> Topic:
        earlier = self.kept or Topic("")
        names = dict.fromkeys([*earlier.synonyms, *(own.label for own in self.members)])
        synonyms = [name for name in names if name.casefold() != self.label.casefold()]
        return Topic(self.label, tuple(synonyms[:_MOST_SYNONYMS]), parents=tuple(self.parents))


def usual_count(documents: int) -> int:
    """30 topics for 100 documents, and 300 from 1,000 on."""
    return min(max(round(0.3 * documents), 30), _MOST_BY_DEFAULT)


def considered_subjects(sample: Sequence[Summary], count: int, embed: Embedder) -> list[Subject]:
    usable = (
        own
        for own in shared_phrases(sample)
        if not own.is_template and own.times_whole >= _LEAST_WHOLE * len(own.documents)
    )
    subjects = [own for own in usable if len(own.label) <= MAX_LABEL_LENGTH]
    del subjects[max(count, usual_count(len(sample))) * _CONSIDERED_PER_TOPIC :]
    add_vectors(subjects, sample, embed)
    return [own for own in subjects if not own.is_vague(embed)]


def discover(
    sample: Sequence[Summary],
    embed: Embedder,
    count: int | None = None,
    earlier: Sequence[Topic] = (),
) -> list[Topic]:
    """The sample is in one language. Topics found `earlier` stay, since documents carry them."""
    count = count or usual_count(len(sample))
    subjects = considered_subjects(sample, count, embed)
    if not subjects:
        return list(earlier)
    log_odds = load_network("subject").log_odds(subject_signals(subjects, sample))
    most = min(max(count, round(_GROWTH * len(earlier))), 2 * count)
    groups = [_kept(topic, embed) for topic in earlier]
    worth = log_odds + _SIZE_WEIGHT * np.log([len(own.documents) for own in subjects])
    for number in np.argsort(-worth, kind="stable"):
        subject = subjects[number]
        if twin := _group_of(subject, groups, embed):
            twin.members.append(subject)
        elif len(groups) < _SPARE * most and log_odds[number] > _LEAST_LOG_ODDS:
            groups.append(_Group([subject]))
    groups = _distinct(groups, sample, embed)[: max(most, len(earlier))]
    _add_parents(groups, sample)
    return [group.topic() for group in groups]


def _kept(topic: Topic, embed: Embedder) -> _Group:
    tag = topic.label.lower()
    mention = Mention(tag, topic.label, None, 0, 0, True, False, False, ())
    return _Group(
        [Subject(tag, [], [mention], vector=embed(topic.label))], topic, list(topic.parents)
    )


def _group_of(subject: Subject, groups: Sequence[_Group], embed: Embedder) -> _Group | None:
    """Likeness counts only with a group's first member, so that no chain joins unlike things."""
    for group in groups:
        first = group.members[0]
        if subject.label.casefold() == group.label.casefold():
            return group
        # Two people may share a surname.
        if (
            subject.kind == "person"
            and " " in subject.tag
            and " " in group.lead.tag
            and " " not in first.tag
        ):
            continue
        if same_thing(first, subject, embed):
            return group
        if any(same_thing(own, subject, embed) == "spelling" for own in group.members[1:]):
            return group
    return None


def _distinct(groups: list[_Group], sample: Sequence[Summary], embed: Embedder) -> list[_Group]:
    """Try the topics on the sample. Like labels that find the same documents are one idea."""
    topics = [Topic(group.label) for group in groups]
    if not topics:
        return []
    scorer = TopicScorer(
        topics, embed.language, as_bytes(np.stack([embed(own.label) for own in topics]))
    )
    scorer.learn_from(sample)
    found: dict[str, set[int]] = {topic.label: set() for topic in topics}
    for number, summary in enumerate(sample):
        evidence = scorer.evidence(summary)
        for row in np.flatnonzero(found_margins(scorer, evidence) > 0):
            found[topics[evidence.topics[row]].label].add(number)
    kept = [group for group in groups if group.kept]
    for group in groups:
        own = found[group.label]
        repeats = (repeats_topic(group.lead, own, other.lead, found[other.label]) for other in kept)
        if not group.kept and len(own) >= _LEAST_DOCUMENTS and not any(repeats):
            kept.append(group)
    return kept


def _add_parents(groups: Sequence[_Group], sample: Sequence[Summary]) -> None:
    """ "Schengen visa" goes under "Visa". "Ice cream" is no cream, as its documents show."""
    head_first = bool(load_language(sample[0].language).links)
    by_tag = {own.tag: group for group in groups for own in group.members}

    def likeness(parent: Subject, of: Subject) -> float:
        return float(np.mean([sample[n].vector @ parent.vector for n in of.documents]))

    for group in groups:
        child = group.lead
        words = child.tag.split() if not group.kept and child.kind in (None, "other") else []
        for size in range(len(words) - 1, 0, -1):
            head = " ".join(words[:size] if head_first else words[-size:])
            if (parent := by_tag.get(head)) and len(parent.lead.tag.split()) < len(words):
                own = max(parent.members, key=lambda member: len(member.documents))
                if own.documents and likeness(own, child) >= _PARENT_LIKENESS * likeness(own, own):
                    group.parents = [parent.label]
                    break
