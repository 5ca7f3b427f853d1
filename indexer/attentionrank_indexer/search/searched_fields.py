"""The fields of topics and names that a search counts beside the keyphrases."""

from dataclasses import dataclass
from typing import cast

from attentionrank_indexer.cluster.client import Json
from attentionrank_indexer.corpus.topics import load_taxonomy
from attentionrank_indexer.search import Group
from attentionrank_indexer.watches.store import State
from attentionrank_indexer.watches.watch import Watch


@dataclass(frozen=True)
class SearchedFields:
    paths: dict[Group, str]
    taxonomy: list[Json]
    """Each topic's label, synonyms, description and parents."""


def searched_fields(state: State, watch: Watch) -> SearchedFields:
    paths = {cast(Group, f.group): f.path(watch.target) for f in watch.optional_fields if f.group}
    return SearchedFields(paths, load_taxonomy(state, watch))
