"""The topics and the facets' values that a watch has in use, with their documents."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from operator import itemgetter

from attentionrank.taxonomy import Taxonomy, Topic
from attentionrank_indexer.documents.facet_fields import TOPICS, facet_field
from attentionrank_indexer.operations.facet_counts import MOST_VALUES, facet_counts
from attentionrank_indexer.watches.store import State
from attentionrank_indexer.watches.watch import Watch
from attentionrank_worker.errors import WorkerError
from attentionrank_worker.monitoring.topic_health import facet_advice, stray_pins
from attentionrank_worker.tagging.recipes import stored_settings
from attentionrank_worker.tagging.topic_list import (
    all_taxonomies,
    field_of_list,
    list_name,
    listed_topics,
)


@dataclass(frozen=True)
class TopicsInUse:
    taxonomy: Taxonomy
    counts: dict[str, int]
    """The number of documents that have each label."""
    advice: list[str]

    @property
    def commonest_first(self) -> list[Topic]:
        return sorted(self.taxonomy.topics, key=lambda topic: -self.documents(topic))

    @property
    def tree(self) -> list[tuple[int, Topic]]:
        """Each topic with its depth, listed under its parent."""
        return self.taxonomy.as_tree(self.commonest_first)

    def documents(self, topic: Topic) -> int:
        return self.counts.get(topic.label, 0)


def require_topics(watch: Watch) -> None:
    if not watch.topics_field:
        cure = f"To find some, run: attentionrank backfill {watch.name} --topics auto"
        raise WorkerError(f"{watch.name} has no topics. {' '.join(watch.left_out_notes) or cure}")


def watch_taxonomy(state: State, watch: Watch) -> Taxonomy:
    """The watch's topics. Raises `WorkerError` if it has none, or none yet."""
    require_topics(watch)
    if topics := listed_topics(state, watch, stored_settings(state, watch)):
        return Taxonomy(topics)
    raise _no_topics_yet(watch)


def _no_topics_yet(watch: Watch) -> WorkerError:
    return WorkerError(
        f"{watch.name} has no topics yet. See what they wait for: attentionrank status {watch.name}"
    )


def watch_lists(state: State, watch: Watch) -> dict[str, Taxonomy]:
    """The lists in use, under "topics" and each facet's NAME. Raises `WorkerError` without any."""
    lists = all_taxonomies(state, watch, stored_settings(state, watch))
    if in_use := {
        list_name(f): t for f, t in lists.items() if t.topics and f in watch.facet_fields
    }:
        return in_use
    require_topics(watch)
    raise _no_topics_yet(watch)


def list_title(watch: Watch, name: str) -> str:
    return "Topics" if name == TOPICS.name else watch.facet_list[field_of_list(name)].label


def topics_in_use(state: State, watch: Watch, name: str = TOPICS.name) -> TopicsInUse:
    """The topics, or the values of the facet that has this NAME."""
    if name == TOPICS.name:
        return _counted(state, watch, name, watch_taxonomy(state, watch))
    if field_of_list(name) not in watch.facet_list:
        raise WorkerError(f"{watch.name} has no facet {name}. Add it to the watch's --facet-list.")
    return _counted(state, watch, name, watch_lists(state, watch)[name])


def lists_in_use(state: State, watch: Watch) -> dict[str, TopicsInUse]:
    return {name: _counted(state, watch, name, t) for name, t in watch_lists(state, watch).items()}


def _counted(state: State, watch: Watch, name: str, taxonomy: Taxonomy) -> TopicsInUse:
    field = facet_field(field_of_list(name))
    counts = facet_counts(state, watch, field.path(watch.target), MOST_VALUES)
    if field is not TOPICS:
        return TopicsInUse(taxonomy, counts, facet_advice(watch, field.name))
    advice = watch.topics.advice if watch.topics else []
    return TopicsInUse(taxonomy, counts, [*advice, *stray_pins(watch, taxonomy, counts)])


def topics_named(topics: Sequence[Topic], typed: str) -> list[Topic]:
    """The topics whose label or synonym has the typed text, closest first.

    Accents do not matter, nor does singular or plural.
    """
    wanted = re.compile(r"\w* ".join(re.escape(_singular(word)) for word in _folded(typed).split()))

    def distance(topic: Topic) -> tuple[int, ...] | None:
        matches = enumerate(wanted.search(_folded(name)) for name in (topic.label, *topic.synonyms))
        ranks = ((min(n, 1), min(m.start(), 1), len(m.string)) for n, m in matches if m)
        return min(ranks, default=None)

    found = [(rank, topic) for topic in topics if (rank := distance(topic))]
    return [topic for _, topic in sorted(found, key=itemgetter(0))]


def _singular(word: str) -> str:
    """The part that the singular and the plural share: "batteries" and "battery" give "batter"."""
    return re.sub(r"(?i)(?<=\w{3})(ies|es|s|y)$", "", word)


def _folded(text: str) -> str:
    letters = unicodedata.normalize("NFKD", " ".join(text.casefold().split()))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))
