"""The fields of topics and names that a watch writes beside its keyphrases."""

from dataclasses import dataclass

from attentionrank_indexer.cluster.client import Json, path
from attentionrank_indexer.search import Group
from attentionrank_indexer.watches.store import State
from attentionrank_indexer.watches.watch import Watch


@dataclass(frozen=True)
class FurtherFields:
    paths: dict[Group, str]
    taxonomy: list[Json]
    """Each topic's label, synonyms, description and parents."""


def further_fields(state: State, watch: Watch) -> FurtherFields:
    """Those that the index maps as keywords."""
    paths: dict[Group, str] = {
        "topic": f"{watch.target}_topics",
        "person": f"{watch.target}_names.person",
        "place": f"{watch.target}_names.place",
        "organization": f"{watch.target}_names.organization",
    }
    url, fields = path(watch.name, "_field_caps"), ",".join(paths.values())
    types = state.engine.request("GET", url, fields=fields, ignore_unavailable="true")["fields"]
    mapped = {
        group: name for group, name in paths.items() if list(types.get(name, ())) == ["keyword"]
    }
    return FurtherFields(mapped, taxonomy=[])
