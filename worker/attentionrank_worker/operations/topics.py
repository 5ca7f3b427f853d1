"""The topics that a watch has in use."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from attentionrank.candidates.phrase_lists import PhraseLists
from attentionrank.taxonomy import Topic
from attentionrank.text.languages import load_language
from attentionrank.topics.index import TopicIndex
from attentionrank_indexer.operations.facet_counts import MOST_VALUES, facet_counts
from attentionrank_indexer.watches.store import State
from attentionrank_indexer.watches.watch import Watch
from attentionrank_worker.errors import WorkerError
from attentionrank_worker.tagging.recipes import stored_settings
from attentionrank_worker.tagging.tag_settings import TagSettings
from attentionrank_worker.tagging.watch_extractor import load_topics


@dataclass(frozen=True)
class TopicInUse:
    topic: Topic
    documents: int


def topics_in_use(state: State, watch: Watch) -> list[TopicInUse]:
    """Commonest first. Found topics are given as the watch's lists block and rename them."""
    if not watch.topics_field:
        cure = f"To find some, run: attentionrank backfill {watch.name} --topics auto"
        raise WorkerError(f"{watch.name} has no topics. {' '.join(watch.left_out_notes) or cure}")
    settings = stored_settings(state, watch)
    if isinstance(settings.topics, list):
        topics: Sequence[Topic] = settings.topics
    elif (index := load_topics(state, watch)) and index.topics:
        topics = as_listed(index, settings) if index.origin == "found" else index.topics
    else:
        raise WorkerError(
            f"{watch.name} has no topics yet. See what they wait for: attentionrank status {watch.name}"
        )
    counts = facet_counts(state, watch, watch.topics_field, MOST_VALUES)
    in_use = [TopicInUse(topic, counts.get(topic.label, 0)) for topic in topics]
    return sorted(in_use, key=lambda own: -own.documents)


def as_listed(index: TopicIndex, settings: TagSettings) -> list[Topic]:
    """A topic that is merged into another becomes its synonym, so the list can be handed back."""
    labels: dict[str, str | None] = {}
    for code, own in index.by_language.items():
        lists = PhraseLists(settings.rules, load_language(code))
        labels = {t.label: index.listed_label(t.label, lists) for t in own.topics} | labels
    merged: dict[str, Topic] = {}
    # Those that keep their label go first. Only they keep parents, so no cycle can arise.
    for topic in sorted(index.topics, key=lambda topic: labels[topic.label] != topic.label):
        if label := labels[topic.label]:
            parents = [own for own in topic.parents if labels[own] == own and label == topic.label]
            kept = merged.setdefault(label.casefold(), Topic(label, parents=tuple(parents)))
            names = dict.fromkeys([*kept.synonyms, topic.label, *topic.synonyms])
            synonyms = tuple(name for name in names if name != kept.label)
            merged[label.casefold()] = replace(kept, synonyms=synonyms)
    return list(merged.values())
