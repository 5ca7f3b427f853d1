"""Find a corpus's topics: group similar documents, name the groups, and arrange the names."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from attentionrank.frequencies import MIN_DOCUMENTS
from attentionrank.taxonomy import Taxonomy, Topic
from attentionrank.topics.discovery.clustering import cluster
from attentionrank.topics.discovery.entries import Entry, EntryCheck
from attentionrank.topics.discovery.naming import names_of_groups, possible_labels
from attentionrank.topics.discovery.renewal import (
    entries_to_add,
    lines_of,
    living_entries,
    topics_by_language,
)
from attentionrank.topics.discovery.tree import new_entries
from attentionrank.topics.judged_prior import Ancestry, JudgedPrior
from attentionrank.topics.labels import LabelEmbedder
from attentionrank.topics.model import TopicModel
from attentionrank.topics.scorer import Scorer
from attentionrank.topics.summary import Summary

USUAL_COUNT = 80
"""The most topics of a new tree, in all its languages together."""


@dataclass(frozen=True)
class Finder:
    earlier: TopicModel
    """The topics in use, if there are any. Those that live on keep their ids, labels and parents."""
    count: int | None = None
    """The most topics of each language."""
    keeps: Collection[str] = ()
    """The ids of earlier topics that stay even without documents."""

    def find(
        self, samples: Mapping[str, Sequence[Summary]], embedders: Mapping[str, LabelEmbedder]
    ) -> TopicModel:
        """Find topics for each language. A label that two languages share is one topic."""
        large = {code: len(some) for code, some in samples.items() if len(some) >= MIN_DOCUMENTS}
        earlier = self.earlier
        in_use = topics_by_language(earlier, {code: samples[code] for code in large or samples})
        listed, scorers = {topic.id: topic for topic in earlier.topics}, dict[str, Scorer]()
        for code in sorted(large, key=lambda code: (-large[code], code)):
            count = self.count or max(1, USUAL_COUNT * large[code] // sum(large.values()))
            menu, prior = self._menu(samples[code], embedders[code], in_use.get(code, ()), count)
            if topics := _as_topics(menu, listed):
                scorers[code] = Scorer(topics, embedders[code].embedder.model, prior.only(topics))
        for code, some in in_use.items():
            # Too few documents cannot show that the index has moved on, unless others have come.
            has_left = large and code not in samples and not lines_of(self.keeps, some)
            if some and code not in large and not has_left:
                scorers[code] = earlier.by_language.get(code) or Scorer(
                    some, embedders[code].embedder.model, JudgedPrior.of(some, embedders[code])
                )
        scored = {topic.id for scorer in scorers.values() for topic in scorer.topics}
        topics = lines_of(scored if large else listed, list(listed.values()))
        return TopicModel(topics, scorers, is_found=True, may_grow=earlier.may_grow or not topics)

    def _menu(
        self, sample: Sequence[Summary], embed: LabelEmbedder, in_use: Sequence[Topic], count: int
    ) -> tuple[list[Entry], JudgedPrior]:
        groups = cluster(sample)
        labels, prior = possible_labels(sample, groups, embed, in_use)
        # Of a list without its scorers, nobody can tell which topics had documents until now.
        keeps = self.keeps if self.earlier.by_language else [topic.id for topic in in_use]
        kept = living_entries(in_use, labels, sample, keeps)
        names = names_of_groups(labels, groups, count) if self.earlier.may_grow else []
        new = new_entries(names, kept, EntryCheck(prior))
        return kept + entries_to_add(new, kept, count, bool(self.earlier.by_language)), prior


def _as_topics(menu: Sequence[Entry], listed: dict[str, Topic]) -> list[Topic]:
    """The menu's topics. `listed` has those so far, which keep their parents, and gains the others."""
    for entry in menu:
        parents = tuple(listed[above.label.topic.id].label for above in entry.line[-2:-1])
        listed.setdefault(entry.label.topic.id, replace(entry.label.topic, parents=parents))
    ids = {entry.label.topic.id for entry in menu}
    return [topic for topic in listed.values() if topic.id in ids]


def adopted(
    topics: Sequence[Topic], model: TopicModel, language: str, sample: Sequence[Summary]
) -> Scorer | None:
    """The scorer of a found list that the owner has edited, so that it keeps its kind of documents."""
    earlier = model.by_language.get(language)
    if not (earlier and isinstance(earlier.prior, JudgedPrior)):
        return None
    of_other_languages = {t.id for t in model.by_meaning} - {t.id for t in earlier.topics}
    topics = [topic for topic in topics if topic.id not in of_other_languages]
    successors = set(map(Taxonomy(topics).successor, earlier.topics)) - {None}
    if not topics or 2 * len(successors) < len(topics):
        return None  # It is another list, which only happens to share some labels.
    return _found_scorer(topics, earlier.prior.ancestry, earlier.prior.embed, sample)


def replaced_tree(topics: Sequence[Topic], earlier: TopicModel) -> Mapping[str, Ancestry]:
    """What a model of these topics must remember of the found ones before it."""
    is_same = {topic.id for topic in topics} == {topic.id for topic in earlier.topics}
    return earlier.replaced_tree if is_same else earlier.found_tree


def restored(
    topics: Sequence[Topic], earlier: TopicModel, embed: LabelEmbedder, sample: Sequence[Summary]
) -> Scorer | None:
    """The scorer of a found list that comes back without its model, as it does in an undo."""
    tree = earlier.replaced_tree
    found, listed = set[str]().union(*tree.values()), {topic.id for topic in topics}
    ancestry = tree.get(embed.language)
    # The owner may have added some topics, and the block list may hide some.
    if not ancestry or 2 * len(listed & found) <= max(len(listed), len(found)):
        return None
    own = [topic for topic in topics if topic.id in ancestry or topic.id not in found]
    return _found_scorer(own, ancestry, embed, sample) if own else None


def _found_scorer(
    topics: Sequence[Topic], ancestry: Ancestry, embed: LabelEmbedder, sample: Sequence[Summary]
) -> Scorer:
    prior = replace(JudgedPrior.of(topics, embed), found_ancestry=ancestry)
    if len(sample) >= MIN_DOCUMENTS:
        prior = prior.calibrated(sample, cluster(sample))
    return Scorer(topics, embed.embedder.model, prior)
