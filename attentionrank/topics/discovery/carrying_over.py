"""Carry the topics in use over to a new sample, with their ids and their kind of documents."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from attentionrank.frequencies import MIN_DOCUMENTS
from attentionrank.taxonomy import Taxonomy, Topic
from attentionrank.topics.discovery.clustering import Clustered
from attentionrank.topics.discovery.tree import Node
from attentionrank.topics.groups import ClusterMembership
from attentionrank.topics.labels import LabelEmbedder
from attentionrank.topics.matching import Matcher
from attentionrank.topics.model import TopicModel
from attentionrank.topics.scorer import Scorer
from attentionrank.topics.summary import Summary


def with_membership_of(earlier: Scorer | None, scorer: Scorer, sample: Sequence[Summary]) -> Scorer:
    """Found topics that the owner has made their own keep their kind of documents."""
    if not (earlier and earlier.membership) or len(sample) < MIN_DOCUMENTS:
        return scorer
    taxonomy, numbers = Taxonomy(scorer.topics), {t.id: n for n, t in enumerate(scorer.topics)}
    successors = ((row, taxonomy.successor(topic)) for row, topic in enumerate(earlier.topics))
    pairs = [(row, numbers[successor.id]) for row, successor in successors if successor]
    if 2 * len(pairs) < len(scorer.topics):
        return scorer  # It is another list, which only happens to share some labels.
    clustered = Clustered(sample, scorer.prior.vocabulary)
    old, new = _membership_under(earlier, clustered), _anywhere(len(numbers), len(clustered.sizes))
    new.allowed_in[[number for _, number in pairs]] = False
    for row, number in pairs:
        new.made_of[number] |= old.made_of[row]
        new.allowed_in[number] |= old.allowed_in[row]
        new.must_be_named[number] |= old.must_be_named[row]
    return replace(scorer, clusters=clustered.clusters, membership=new)


def _anywhere(topics: int, clusters: int) -> ClusterMembership:
    nowhere = np.zeros((topics, clusters), bool)
    return ClusterMembership(nowhere, ~nowhere, np.zeros(topics, bool))


def living_topics(
    clustered: Clustered, embed: LabelEmbedder, earlier: TopicModel | None, taught: Collection[str]
) -> Node:
    """The top of a tree with the earlier topics that still have documents."""
    top = Node(Topic("top"), np.empty(0, np.float32), np.ones(len(clustered.sizes), bool))
    if earlier is None:
        return top
    scorer = earlier.by_language.get(embed.language)
    topics = scorer.topics if scorer else () if earlier.by_language else earlier.topics
    membership = (
        _membership_under(scorer, clustered)
        if scorer
        else _anywhere(len(topics), len(top.clusters))
    )
    matcher = Matcher(topics, embed.language)
    matches = (matcher.matches(summary).items() for summary in clustered.sample)
    named = {number for found in matches for number, match in found if match.times}
    nodes, numbers = {"": top}, {topic.id: number for number, topic in enumerate(topics)}
    taxonomy = Taxonomy(earlier.topics)
    lines = (taxonomy.lineage(taxonomy.by_id[id_]) for id_ in taught if id_ in taxonomy.by_id)
    with_examples = {topic.id for line in lines for topic in line}
    for _, topic in taxonomy.as_tree(topics):
        number, parent = numbers[topic.id], nodes.get(next(iter(topic.parents), ""))
        is_group = (
            scorer is not None and scorer.membership and scorer.membership.made_of[number].any()
        )
        is_held = membership.made_of[number].any() or (
            number in named and not (is_group and parent is top)
        )
        if parent and (is_held or topic.id in with_examples):
            must_be_named = bool(membership.must_be_named[number]) or scorer is None
            nodes[topic.label] = Node(
                topic,
                embed(topic.label),
                membership.made_of[number],
                must_be_named,
                True,
                topic.id in with_examples,
            )
            parent.children.append(nodes[topic.label])
    return top


def _membership_under(earlier: Scorer, clustered: Clustered) -> ClusterMembership:
    """Where the earlier topics live among these clusters."""
    if not (earlier.clusters and earlier.membership):
        return _anywhere(len(earlier.topics), len(clustered.sizes))
    tf_idf, membership = (
        earlier.prior.vocabulary.sparse_tf_idf(clustered.sample),
        earlier.membership,
    )
    shares = (clustered.members @ earlier.clusters.shares_of_sample(clustered.vectors, tf_idf)).T
    allowed_in = (membership.allowed_in @ shares > 0.5) | membership.allowed_in.all(
        axis=1, keepdims=True
    )
    return ClusterMembership(
        membership.made_of @ shares > 0.5, allowed_in, membership.must_be_named
    )
