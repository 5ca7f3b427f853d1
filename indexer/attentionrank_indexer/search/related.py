"""Weigh the topics, names and keyphrases that two documents share."""

import math

from attentionrank_indexer.search import Group, is_list
from attentionrank_indexer.search.results import Facet, SearchHit

_LEAST_TOPIC_WEIGHT = 1 / 3
"""The least weight of a shared topic. Three always outweigh the rarest keyphrase, which has 1."""


def values_to_share(hit: SearchHit) -> dict[Group, list[str]]:
    """A hit's values by group, without the keyphrases that are names too and would count twice."""
    names = {name.lower() for kind in hit.groups.keys() - {"topic"} for name in hit.groups[kind]}
    return {**hit.groups, "tag": [tag for tag in hit.tags if tag not in names]}


def weight(facet: Facet, place: int) -> float:
    """A shared value's weight: more if it is rare, or a name or keyphrase that leads its list."""
    if is_list(facet.group):
        return _LEAST_TOPIC_WEIGHT + 1 / math.sqrt(facet.count)
    return 1 / facet.count / (1 + place / 2)
