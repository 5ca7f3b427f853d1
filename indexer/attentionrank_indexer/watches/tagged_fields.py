"""What a verdict becomes in a document. Workers, the API and the ingest pipeline all write this."""

from collections.abc import Sequence
from dataclasses import replace

from attentionrank_indexer.cluster.client import Json
from attentionrank_indexer.documents.content import strings_at
from attentionrank_indexer.documents.further import FURTHER, Further, as_source, field_path
from attentionrank_indexer.documents.stamp import Verdict, make_stamp, stamp_field
from attentionrank_indexer.watches.hit import Hit
from attentionrank_indexer.watches.watch import Watch

_MAX_TAG_CHARACTERS = 256


def tagged_fields(watch: Watch, verdict: Verdict, digest: str) -> Json:
    """For a document that is written whole."""
    return _fields(watch, verdict, digest, watch.further)


def fields_to_update(hit: Hit, verdict: Verdict, owns_unstamped: bool) -> Json:
    """For a stored document. A further field is left alone where it holds the owner's data.

    With `owns_unstamped`, values without a stamp are our own, which the owner wrote back.
    """
    watch, is_written_back = hit.watch, owns_unstamped and hit.stamp is None
    ours = [f for f in watch.further if is_written_back or not hit.has_foreign_value(f)]
    emptied = [f for f in FURTHER if f not in watch.further and hit.has_label("field", f)]
    if verdict.status == "failed":  # A fault never costs a document what it has.
        stored = {f: list(strings_at(hit.source, field_path(watch.target, f))) for f in ours}
        verdict = replace(verdict, further=stored)
    fields = _fields(watch, verdict, hit.digest, ours, emptied)
    if verdict.status == "failed" and hit.source.get(watch.target):
        del fields[watch.target]
    return fields


def changes_nothing(hit: Hit, fields: Json) -> bool:
    """Whether the document has these values already. The stamp does not count."""
    target, stamp = hit.watch.target, hit.stamp or {}
    paths = [target, *(field_path(target, field) for field in FURTHER)]
    written = (path for path in paths if path.partition(".")[0] in fields)
    return stamp.get("status") == fields[stamp_field(target)]["status"] and all(
        list(strings_at(fields, path)) == list(strings_at(hit.source, path)) for path in written
    )


def _fields(
    watch: Watch,
    verdict: Verdict,
    digest: str,
    ours: Sequence[Further],
    emptied: Sequence[Further] = (),
) -> Json:
    was_read = verdict.status in ("tagged", "empty") and verdict.language is not None
    stamp = make_stamp(
        verdict,
        version=watch.version,
        snapshot=watch.snapshot_in_use,
        digest=digest,
        watch=watch.mark,
        further=ours,
        awaits_topics="topics" in ours and was_read and not watch.has_topics_for(verdict.language),
    )
    further = {field: _short(verdict.further.get(field, ())) for field in ours}
    return {
        watch.target: _short(verdict.tags),
        **as_source(watch.target, further | dict.fromkeys(emptied, ())),
        stamp_field(watch.target): stamp,
    }


def _short(values: Sequence[str]) -> list[str]:
    return [value for value in values if len(value) <= _MAX_TAG_CHARACTERS]
