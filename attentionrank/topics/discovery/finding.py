"""Find a corpus's topics: group like documents, name the groups, and hang narrow phrases in them."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

import numpy as np

from attentionrank.frequencies import MIN_DOCUMENTS
from attentionrank.taxonomy import Topic
from attentionrank.topics.assignment import Limits
from attentionrank.topics.discovery.carrying_over import living_topics
from attentionrank.topics.discovery.clustering import Clustered
from attentionrank.topics.discovery.leaves import hang_leaves
from attentionrank.topics.discovery.naming import possible_names
from attentionrank.topics.discovery.phrase_groups import find_phrase_groups
from attentionrank.topics.discovery.tree import Grower, Mask, Node
from attentionrank.topics.groups import ClusterMembership
from attentionrank.topics.labels import LabelEmbedder
from attentionrank.topics.model import TopicModel
from attentionrank.topics.scored_sample import ScoredSample
from attentionrank.topics.scorer import Scorer, list_scorer
from attentionrank.topics.summary import Summary
from attentionrank.topics.tf_idf import LEAST_DOCUMENTS, Vocabulary

MOST_ROOTS = 12


def usual_count(documents: int) -> int:
    """30 topics for 100 documents, and 300 from 1,000 on."""
    return min(max(round(0.3 * documents), 30), 300)


def find_topics(
    samples: Mapping[str, Sequence[Summary]],
    embedders: Mapping[str, LabelEmbedder],
    count: int | None,
    earlier: TopicModel | None,
    taught: Collection[str] = (),
) -> TopicModel:
    """Each language gets topics of its own, and its share of the roots.

    The earlier topics with the ids in `taught` have examples, and so they stay.
    """
    large = {code: sample for code, sample in samples.items() if len(sample) >= MIN_DOCUMENTS}
    total, listed, scorers = sum(map(len, large.values())), dict[str, Topic](), {}
    for code in sorted(large, key=lambda code: (-len(large[code]), code)):
        sample, embed = large[code], embedders[code]
        clustered = Clustered(sample, Vocabulary.of(sample))
        top = living_topics(clustered, embed, earlier, taught)
        roots = max(1, MOST_ROOTS * len(sample) // total)
        _grow(top, clustered, embed, roots, count or usual_count(len(sample)))
        if top.children and not _is_flat(top):
            _prune(top, _scorer_of(top, clustered, embed, {}), sample)
        if top.children:
            scorers[code] = _scorer_of(top, clustered, embed, listed)
    return TopicModel(list(listed.values()), scorers, is_found=True)


def _scorer_of(
    top: Node, clustered: Clustered, embed: LabelEmbedder, listed: dict[str, Topic]
) -> Scorer:
    lines = list(top.walk())
    scorer = list_scorer(_as_topics(lines, listed), embed, clustered.vocabulary, clustered.sample)
    membership = ClusterMembership(
        np.array([line[-1].clusters for line in lines]),
        np.array([_allowed_in(line) for line in lines]),
        np.array([line[-1].must_be_named for line in lines]),
    )
    return replace(scorer, clusters=clustered.clusters, membership=membership)


def _prune(top: Node, scorer: Scorer, sample: Sequence[Summary]) -> None:
    """Take out the leaves that a click would find next to nothing under."""
    scored = ScoredSample(scorer, sample).taught({}, Limits())
    counts = Counter(number for given in scored.given for number in given)
    for number, line in enumerate(list(top.walk())):
        leaf, parent = line[-1], line[-2] if line[1:] else top
        least = 1 if leaf.is_kept else LEAST_DOCUMENTS
        if counts[number] < least and not (leaf.clusters.any() or leaf.has_examples):
            parent.children.remove(leaf)


def _is_flat(top: Node) -> bool:
    """The list of an earlier release stays flat until its owner asks for a tree."""
    return bool(top.children) and not any(root.clusters.any() for root in top.children)


def _grow(top: Node, clustered: Clustered, embed: LabelEmbedder, roots: int, count: int) -> None:
    phrase_groups = find_phrase_groups(clustered.sample, embed, count)
    kept = len(list(top.walk()))
    is_flat = _is_flat(top)
    # A full list still has room for a new subject.
    count = max(count, min(kept + count // 10, 2 * count))
    if not is_flat and (names := possible_names(phrase_groups, clustered, embed)):
        grower = Grower(names, clustered)
        grower.grow(top, roots + 3 * bool(kept), count - kept)
        # The smallest roots give way to a new subject that is larger.
        top.children.sort(
            key=lambda root: (not root.has_examples, -(clustered.sizes @ root.clusters))
        )
        del top.children[roots:]
    hang_leaves(top, phrase_groups, clustered.numbers, count - len(list(top.walk())), is_flat)


def _allowed_in(line: tuple[Node, ...]) -> Mask:
    """Within its root, or anywhere in a flat list."""
    return line[0].clusters if line[0].clusters.any() else ~line[0].clusters


def _as_topics(lines: Sequence[tuple[Node, ...]], listed: dict[str, Topic]) -> list[Topic]:
    """A label that two languages share is one topic, with the parent that it had first.

    `listed` has the topics of the languages so far, by id, and gains these.
    """
    ids: dict[str, None] = {}
    for *above, node in lines:
        parents = tuple(listed[parent.topic.id].label for parent in above[-1:])
        listed.setdefault(node.topic.id, replace(node.topic, parents=parents))
        ids[node.topic.id] = None
    return [listed[id_] for id_ in ids]
