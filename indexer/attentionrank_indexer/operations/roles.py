"""The least role for an index, in the form that the engine takes."""

import re
from fnmatch import fnmatchcase
from typing import Literal

from attentionrank_indexer.cluster.client import Json
from attentionrank_indexer.cluster.indices import read_metadata
from attentionrank_indexer.cluster.privileges import (
    CLUSTER,
    PREDICT,
    STATE_INDEX,
    WATCHED_INDEX,
    Privilege,
    Use,
)
from attentionrank_indexer.errors import Forbidden, Refused
from attentionrank_indexer.watches.store import State
from attentionrank_indexer.watches.watch import Watch

Holder = Literal["worker", "reader", "teacher", "writer"]
_ROLLED_OVER = re.compile(r"(-[\d.]+)*-\d{6}$")
WRITER_ROLE = {"cluster_permissions": [PREDICT]}
"""The role for writing through the ingest pipeline, beside the one that lets a user write."""


def least_role(state: State, name: str, holder: Holder) -> tuple[Json, list[str]]:
    """The least role that the holder needs for this name, and any warnings."""
    names = [part for part in name.split(",") if part and not part.startswith("-")]
    if not names or re.search(r'[\\/?"<>| #]|\$\{', name):
        raise Refused(f"{name} is not a plain name of an index, alias, pattern or data stream.")
    if holder == "writer":
        if not state.engine.dialect.is_opensearch:
            raise Refused("Elasticsearch has no `ml_inference`, so a writer needs no role of ours.")
        return WRITER_ROLE, []
    uses = _uses(state, name, holder)
    cluster = [privilege for privilege in CLUSTER if privilege.needed_to in uses]
    watched = [privilege for privilege in WATCHED_INDEX if privilege.needed_to in uses]
    records = [privilege for privilege in STATE_INDEX if privilege.needed_to in uses]
    if state.engine.dialect.is_opensearch:
        on_state = ["indices_all"] if holder == "worker" else [p.opensearch for p in records]
        return {
            "cluster_permissions": [privilege.opensearch for privilege in cluster],
            "index_permissions": [
                {"index_patterns": names, "allowed_actions": [p.opensearch for p in watched]},
                {"index_patterns": [state.index], "allowed_actions": on_state},
            ],
        }, []
    # Our writes and reads by id name the index itself, which a privilege on its alias omits.
    behind = _behind_aliases(state, names) if "fetch" in uses else []
    on_state = ["all"] if holder == "worker" else _elasticsearch_names(records)
    role = {
        "cluster": _elasticsearch_names(cluster),
        "indices": [
            {"names": sorted({*names, *behind}), "privileges": _elasticsearch_names(watched)},
            {"names": [state.index], "privileges": on_state},
        ],
    }
    warning = f"{name} is an alias. The role must also name each index that joins it later."
    return role, [warning] if behind else []


def _uses(state: State, name: str, holder: Holder) -> set[Use]:
    if holder == "reader":
        return {"search"}
    if holder == "teacher":
        return {"search", "fetch", "record"}
    try:
        watch = state.get(Watch, name)
    except Forbidden:  # Whoever asks may not have the role yet.
        watch = None
    to_follow: set[Use] = {"search", "fetch", "record", "follow"}
    return to_follow if watch and not watch.writes_back else to_follow | {"write"}


def _elasticsearch_names(privileges: list[Privilege]) -> list[str]:
    return list(dict.fromkeys(p.elasticsearch for p in privileges if p.elasticsearch))


def _behind_aliases(state: State, names: list[str]) -> list[str]:
    """The indices behind aliases. A rolled-over one becomes a pattern for its successors too."""
    return [
        _ROLLED_OVER.sub("-*", index)
        for index in read_metadata(state.engine, names)
        if not any(fnmatchcase(index, n) or fnmatchcase(index, f".ds-{n}-*") for n in names)
    ]
