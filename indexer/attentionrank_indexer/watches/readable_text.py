"""What even a watch that never writes needs of an index: sequence numbers, and its text."""

from fnmatch import fnmatchcase
from itertools import accumulate

from attentionrank_indexer.cluster.client import Json
from attentionrank_indexer.watches.watch import Watch


def unreadable_text(watch: Watch, settings: dict[str, str], source: Json) -> str | None:
    """Why the index's text cannot be read or followed, or None if it can.

    `settings` are flat, and `source` is the mapping of `_source`.
    """
    if settings.get("index.disable_sequence_numbers", "").lower() == "true":
        return "has sequence numbers turned off, so changes cannot be followed"
    mode = settings.get("index.mapping.source.mode") or source.get("mode", "")
    if source.get("enabled") is False or mode.lower() == "disabled":
        return "has `_source` disabled, so its text cannot be read"
    for field in [*watch.fields, *filter(None, [watch.language_field])]:
        is_included = not source.get("includes") or _covers(source["includes"], field)
        if not is_included or _covers(source.get("excludes", []), field):
            return f"filters its `_source` and leaves out {field}, so that text cannot be read"
    return None


def _covers(patterns: list[str], field: str) -> bool:
    """Whether a pattern matches the field, or an object that the field lies within."""
    paths = accumulate(field.split("."), "{}.{}".format)
    return any(fnmatchcase(path, pattern) for path in paths for pattern in patterns)
