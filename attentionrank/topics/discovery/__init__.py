"""Find a corpus's topics: group like documents, name the groups, and hang narrow phrases in them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from attentionrank.corpus_stats import MIN_DOCUMENTS
from attentionrank.model.encoder import Floats
from attentionrank.model.meaning import unit
from attentionrank.taxonomy import Taxonomy, Topic
from attentionrank.topics.arrays import by_topic
from attentionrank.topics.discovery.clustering import Clustered
from attentionrank.topics.discovery.ideas import find_ideas
from attentionrank.topics.discovery.leaves import hang_leaves
from attentionrank.topics.discovery.naming import possible_names
from attentionrank.topics.discovery.tree import Grower, Mask, Node
from attentionrank.topics.groups import Clusters, Homes
from attentionrank.topics.labels import Embedder
from attentionrank.topics.matching import Matcher
from attentionrank.topics.model import TopicModel
from attentionrank.topics.phrases import vectors_of
from attentionrank.topics.scorer import Scorer, list_scorer
from attentionrank.topics.summary import Summary
from attentionrank.topics.tf_idf import LEAST_DOCUMENTS, Vocabulary
from attentionrank.topics.assignment import Limits
from attentionrank.topics.scored_sample import ScoredSample
from collections import Counter

MOST_ROOTS = 12


def usual_count(documents: int) -> int:
    """30 topics for 100 documents, and 300 from 1,000 on."""
    return min(max(round(0.3 * documents), 30), 300)


def _homes_under(earlier: Scorer, clustered: Clustered) -> Homes:
    """Where the earlier topics live among these clusters."""
    if not (earlier.clusters and earlier.homes):
        return _anywhere(len(earlier.topics), len(clustered.sizes))
    tf_idf, homes = earlier.prior.vocabulary.sparse_tf_idf(clustered.sample), earlier.homes
    shares = (clustered.members @ earlier.clusters.shares_of_sample(clustered.vectors, tf_idf)).T
    allowed_in = (homes.allowed_in @ shares > 0.5) | homes.allowed_in.all(axis=1, keepdims=True)
    return Homes(homes.made_of @ shares > 0.5, allowed_in, homes.must_be_named)


def find_topics(
    samples: Mapping[str, Sequence[Summary]],
    embedders: Mapping[str, Embedder],
    count: int | None,
    earlier: TopicModel | None,
) -> TopicModel:
    """Each language gets topics of its own, and its share of the roots."""
    large = {code: sample for code, sample in samples.items() if len(sample) >= MIN_DOCUMENTS}
    total, listed, scorers = sum(map(len, large.values())), dict[str, Topic](), {}
    for code in sorted(large, key=lambda code: (-len(large[code]), code)):
        sample, embed = large[code], embedders[code]
        clustered = Clustered(sample, Vocabulary.of(sample))
        top = _living(clustered, embed, earlier)
        roots = max(1, MOST_ROOTS * len(sample) // total)
        _grow(top, clustered, embed, roots, count or usual_count(len(sample)))
        if top.children and not _is_flat(top):
            _prune(top, _scorer_of(top, clustered, embed, {}), sample)
        if top.children:
            scorers[code] = _scorer_of(top, clustered, embed, listed)
    return TopicModel(list(listed.values()), scorers, is_found=True)


def _scorer_of(top: Node, clustered: Clustered, embed: Embedder, listed: dict[str, Topic]) -> Scorer:
    lines = list(top.walk())
    scorer = list_scorer(_as_topics(lines, listed), embed, clustered.vocabulary, clustered.sample)
    homes = Homes(
        np.array([line[-1].clusters for line in lines]),
        np.array([_allowed_in(line) for line in lines]),
        np.array([line[-1].must_be_named for line in lines]),
    )
    return replace(scorer, clusters=clustered.clusters, homes=homes)


def _prune(top: Node, scorer: Scorer, sample: Sequence[Summary]) -> None:
    """Take out the leaves that a click would find next to nothing under."""
    scored = ScoredSample(scorer, sample).taught({}, Limits())
    counts = Counter(number for given in scored.given for number in given)
    for number, line in enumerate(list(top.walk())):
        leaf, parent = line[-1], line[-2] if line[1:] else top
        least = 1 if leaf.is_kept else LEAST_DOCUMENTS
        if counts[number] < least and not leaf.clusters.any():
            parent.children.remove(leaf)


def _is_flat(top: Node) -> bool:
    """The list of an earlier release stays flat until its owner asks for a tree."""
    return bool(top.children) and not any(root.clusters.any() for root in top.children)


def with_homes_of(earlier: Scorer | None, scorer: Scorer, sample: Sequence[Summary]) -> Scorer:
    """Found topics that the owner has made their own keep their kind of documents."""
    if not (earlier and earlier.homes) or len(sample) < MIN_DOCUMENTS:
        return scorer
    taxonomy, numbers = Taxonomy(scorer.topics), {t.id: n for n, t in enumerate(scorer.topics)}
    successors = ((row, taxonomy.successor(topic)) for row, topic in enumerate(earlier.topics))
    pairs = [(row, numbers[successor.id]) for row, successor in successors if successor]
    if 2 * len(pairs) < len(scorer.topics):
        return scorer  # It is another list, which only happens to share some labels.
    clustered = Clustered(sample, scorer.prior.vocabulary)
    old, new = _homes_under(earlier, clustered), _anywhere(len(numbers), len(clustered.sizes))
    new.allowed_in[[number for _, number in pairs]] = False
    for row, number in pairs:
        new.made_of[number] |= old.made_of[row]
        new.allowed_in[number] |= old.allowed_in[row]
        new.must_be_named[number] |= old.must_be_named[row]
    return replace(scorer, clusters=clustered.clusters, homes=new)


def _anywhere(topics: int, clusters: int) -> Homes:
    nowhere = np.zeros((topics, clusters), bool)
    return Homes(nowhere, ~nowhere, np.zeros(topics, bool))


def _living(clustered: Clustered, embed: Embedder, earlier: TopicModel | None) -> Node:
    """The top of a tree with the earlier topics that still have documents."""
    top = Node(Topic("top"), np.empty(0, np.float32), np.ones(len(clustered.sizes), bool))
    if earlier is None:
        return top
    scorer = earlier.by_language.get(embed.language)
    topics = scorer.topics if scorer else () if earlier.by_language else earlier.topics
    homes = _homes_under(scorer, clustered) if scorer else _anywhere(len(topics), len(top.clusters))
    matcher = Matcher(topics, embed.language)
    matches = (matcher.matches(summary).items() for summary in clustered.sample)
    named = {number for found in matches for number, match in found if match.times}
    nodes, numbers = {"": top}, {topic.id: number for number, topic in enumerate(topics)}
    for _, topic in Taxonomy(topics).as_tree(topics):
        number, parent = numbers[topic.id], nodes.get(next(iter(topic.parents), ""))
        is_group = scorer is not None and scorer.homes and scorer.homes.made_of[number].any()
        is_held = homes.made_of[number].any() or (
            number in named and not (is_group and parent is top)
        )
        if parent and is_held:
            must_be_named = bool(homes.must_be_named[number]) or scorer is None
            nodes[topic.label] = Node(
                topic, embed(topic.label), homes.made_of[number], must_be_named, is_kept=True
            )
            parent.children.append(nodes[topic.label])
    return top


def _grow(top: Node, clustered: Clustered, embed: Embedder, roots: int, count: int) -> None:
    ideas = find_ideas(clustered.sample, embed, count)
    kept = len(list(top.walk()))
    is_flat = _is_flat(top)
    count = max(
        count, min(kept + count // 10, 2 * count)
    )  # A full list has room for a new subject.
    if not is_flat:
        names = possible_names(ideas, clustered, embed)
        grower = Grower(names, clustered)
        grower.grow(top, roots + 3 * bool(kept), count - kept)
        # The smallest roots give way to a new subject that is larger.
        top.children.sort(key=lambda root: -(clustered.sizes @ root.clusters))
        del top.children[roots:]
    hang_leaves(top, ideas, clustered.numbers, count - len(list(top.walk())), is_flat)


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
