"""What an Apply would do to each topic: the workers' own fit and scoring, tried on the sample."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from attentionrank.taxonomy import Taxonomy
from attentionrank_indexer.documents.facet_fields import facet_field
from attentionrank_indexer.watches.store import State
from attentionrank_indexer.watches.watch import Watch
from attentionrank_worker.operations.index_sample import stored_or_random_sample
from attentionrank_worker.operations.trial_fit import WITHOUT_SAMPLE, trial_tagger
from attentionrank_worker.operations.watching import draft_edit
from attentionrank_worker.tagging.recipes import stored_settings
from attentionrank_worker.tagging.topic_list import all_taxonomies, list_name

_COUNTED = 2000
_FEW = 3
"""A loss or gain of fewer documents than this may be chance."""


@dataclass(frozen=True)
class TopicCount:
    list: str
    """The name of its list: "topics", or a facet's NAME."""
    label: str
    before: int
    after: int
    is_removed: bool = False
    warning: Literal["collapses", "floods"] | None = None

    @property
    def change(self) -> int:
        return abs(self.after - self.before)


@dataclass(frozen=True)
class Forecast:
    sampled: int
    counts: list[TopicCount]


def forecast(state: State, watch: Watch, changes: Mapping[str, Any]) -> Forecast:
    """Count the sample's topics now, and after these changed settings and the stored examples."""
    draft, size = draft_edit(state, watch, changes), _COUNTED if watch.fits else WITHOUT_SAMPLE
    tagger = trial_tagger(state, watch, draft)
    hits = [d.hit for d in stored_or_random_sample(state, watch, size) if d.hit.stamp]
    lacks_vectors = tagger.needs_vectors and not watch.fit_versions
    results = tagger.extract([hit.content for hit in hits]) if lacks_vectors else tagger.score(hits)
    before = all_taxonomies(state, watch, stored_settings(state, watch))
    after = all_taxonomies(state, draft.watch, draft.settings)
    counts: list[TopicCount] = []
    for field in map(facet_field, after | before):
        lists = before.get(field.name, Taxonomy()), after.get(field.name, Taxonomy())
        labels = [hit.values(field) for hit in hits], [result.values(field) for result in results]
        counts += _counts(list_name(field.name), *lists, *labels)
    return Forecast(len(hits), counts)


def _counts(
    name: str,
    before: Taxonomy,
    after: Taxonomy,
    old_labels: Sequence[Sequence[str]],
    new_labels: Sequence[Sequence[str]],
) -> Iterator[TopicCount]:
    """Compare one list. A topic that takes in another is expected to get the documents of both."""
    old, new = (Counter(label for some in of for label in some) for of in (old_labels, new_labels))
    heirs = {topic.label: after.successor(topic) for topic in before.topics}
    expected = Counter(heir for some in old_labels for heir in {heirs.get(label) for label in some})
    for topic in after.topics:
        earlier, count = before.by_id.get(topic.id), new[topic.label]
        warning = _warning(expected[topic], count, len(old_labels))
        yield TopicCount(
            name, topic.label, old[earlier.label] if earlier else 0, count, False, warning
        )
    for topic in before.topics:
        if topic.id not in after.by_id:
            yield TopicCount(name, topic.label, old[topic.label], 0, is_removed=True)


def _warning(expected: int, count: int, sampled: int) -> Literal["collapses", "floods"] | None:
    """A topic collapses if it loses over half. It floods if it doubles, and gains a tenth of all.

    One that has no documents yet floods if it gets a third of all.
    """
    if 2 * count < expected and expected - count >= _FEW:
        return "collapses"
    least_gain = max(_FEW, sampled / 10 if expected else sampled / 3)
    return "floods" if count > 2 * expected and count - expected >= least_gain else None
