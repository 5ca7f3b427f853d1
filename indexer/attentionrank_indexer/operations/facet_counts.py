"""Count the values that a watch has written."""

from collections import Counter

from attentionrank_indexer.cluster.client import all_of, none_of
from attentionrank_indexer.corpus.lookup import Lookup
from attentionrank_indexer.documents.stamp import is_stamped
from attentionrank_indexer.watches.store import State
from attentionrank_indexer.watches.watch import Watch

MOST_VALUES = 50_000
"""The most values that are counted. The engine gives 65,535 buckets at most."""
_MOST_WORDS = 130


def facet_counts(
    state: State, watch: Watch, field: str, size: int, min_words: int = 1
) -> dict[str, int]:
    """The commonest values of one of the watch's fields, with the number of their documents."""
    size = min(size, MOST_VALUES)
    terms = {"field": field, "size": size, "shard_size": min(MOST_VALUES, max(1000, 5 * size))}
    pattern = f"[^ ]+( [^ ]+){{{min(min_words, _MOST_WORDS) - 1},}}"
    aggregation = {"terms": terms | ({"include": pattern} if min_words > 1 else {})}
    counts = Counter[str]()
    for part in Lookup(state, watch).parts:
        query = all_of(part.query, is_stamped(watch.target), none_of(watch.of_other_tenants))
        body = {"query": query, "size": 0, "aggs": {"values": aggregation}}
        found = state.engine.search(part.indices, body).get("aggregations", {}).get("values", {})
        counts.update({bucket["key"]: bucket["doc_count"] for bucket in found.get("buckets", [])})
    return dict(counts.most_common(size))
