"""The fields of topics and names that a watch writes beside its keyphrases."""

from dataclasses import dataclass

from attentionrank_indexer.cluster.client import Json
from attentionrank_indexer.corpus.topics import load_taxonomy
from attentionrank_indexer.documents.further import field_path
from attentionrank_indexer.search import Group
from attentionrank_indexer.watches.store import State
from attentionrank_indexer.watches.watch import Watch


@dataclass(frozen=True)
class FurtherFields:
    paths: dict[Group, str]
    taxonomy: list[Json]
    """Each topic's label, synonyms, description and parents."""


def further_fields(state: State, watch: Watch) -> FurtherFields:
    paths: dict[Group, str] = {
        "topic" if field == "topics" else field: field_path(watch.target, field)
        for field in watch.further
        if field != "paths"
    }
    return FurtherFields(paths, load_taxonomy(state, watch))
