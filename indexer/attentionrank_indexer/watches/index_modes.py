"""The settings of an index under which its text cannot be followed, or an update does harm."""

from fnmatch import fnmatchcase

from attentionrank_indexer.cluster.client import Json
from attentionrank_indexer.cluster.indices import Index
from attentionrank_indexer.cluster.mappings import paths_down_to
from attentionrank_indexer.errors import WITHOUT_WRITE_BACK, Refused
from attentionrank_indexer.watches.watch import Watch


def refuse_mode(watch: Watch, index: Index, source: Json) -> None:
    """Raise `Refused` if the index cannot serve the watch. `source` is the mapping of `_source`."""
    if cause := _unreadable_text(watch, index, source):
        raise Refused(
            f"{index.name} {cause}. Reindex into an ordinary index, or tag before you write."
        )
    if watch.writes_back:
        refuse_pull_based(index)
        if cause := _unsafe_update(index, source):
            raise Refused(f"{index.name} {cause}. {WITHOUT_WRITE_BACK}")


def refuse_pull_based(index: Index) -> None:
    if index.setting("ingestion_source.type") not in ("none", ""):
        raise Refused(
            f"{index.name} is pull-based (index.ingestion_source.type): it reads its documents from "
            "a stream, and rejects every other write. Watch it with --write-back off, and have your "
            "producer get the tags from POST /api/extract before it sends a document to the stream."
        )


def _unreadable_text(watch: Watch, index: Index, source: Json) -> str | None:
    if index.setting("disable_sequence_numbers") == "true":
        return "has sequence numbers turned off, so changes cannot be followed"
    mode = index.setting("mapping.source.mode") or source.get("mode", "").lower()
    if source.get("enabled") is False or mode == "disabled":
        return "has `_source` disabled, so its text cannot be read"
    for field in [*watch.fields, *filter(None, [watch.language_field])]:
        is_included = not source.get("includes") or _covers(source["includes"], field)
        if not is_included or _covers(source.get("excludes", []), field):
            return f"filters its `_source` and leaves out {field}, so that text cannot be read"
    return None


def _covers(patterns: list[str], field: str) -> bool:
    """Whether a pattern matches the field, or an object that the field lies within."""
    return any(fnmatchcase(path, pattern) for path in paths_down_to(field) for pattern in patterns)


def _unsafe_update(index: Index, source: Json) -> str | None:
    mode, source_mode = index.setting("mode"), index.setting("mapping.source.mode")
    leader = index.setting("plugins.replication.follower.leader_index")
    if leader or index.setting("xpack.ccr.following_index") == "true":
        return "is a cross-cluster follower, which takes no writes but its leader's"
    if mode in ("columnar", "logsdb_columnar"):
        return f"has the mode {mode} and so rebuilds `_source`, which an update could change"
    if index.setting("append_only.enabled") == "true" or mode == "time_series":
        return "takes no updates"
    if (
        "synthetic" in (source_mode, source.get("mode"))
        or index.setting("derived_source.enabled") == "true"
        or (mode == "logsdb" and source_mode != "stored")
    ):
        return "rebuilds `_source` from its fields, so an update could change them"
    if source.get("includes") or source.get("excludes"):
        return "filters its `_source`, so an update would drop the fields that are left out"
    return None
