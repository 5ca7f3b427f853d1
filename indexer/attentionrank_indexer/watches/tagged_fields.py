"""What a result becomes in a document. Workers, the API and the ingest pipeline all write this."""

from collections.abc import Sequence
from dataclasses import replace

from attentionrank_indexer.cluster.client import Json
from attentionrank_indexer.documents.content import strings_at
from attentionrank_indexer.documents.further import FURTHER, Further, as_source, strings_in, top_key
from attentionrank_indexer.documents.stamp import DocumentResult, make_stamp, stamp_field
from attentionrank_indexer.watches.hit import Hit
from attentionrank_indexer.watches.watch import Watch

_MAX_TAG_CHARACTERS = 256


def tagged_fields(watch: Watch, result: DocumentResult, digest: str) -> Json:
    """For a document that is written whole."""
    return _values(watch, result, watch.further) | _stamp(watch, result, digest, watch.further)


def fields_to_update(
    hit: Hit, result: DocumentResult, owns_unstamped: bool, is_revised: bool = False
) -> Json:
    """For a stored document. A further field is left alone where it holds the owner's data.

    With `owns_unstamped`, values without a stamp are our own, which the owner wrote back.
    A result that `is_revised` was made from the stored tags, and keeps their snapshot and fit.
    """
    watch, is_written_back = hit.watch, owns_unstamped and hit.stamp is None
    ours = [f for f in watch.further if is_written_back or not hit.has_foreign_value(f)]
    emptied = [f for f in FURTHER if f not in watch.further and hit.has_label("field", f)]
    if result.status == "failed":  # A fault never costs a document what it has.
        stored = {field: strings_in(hit.source, watch.target, field) for field in ours}
        result = replace(result, further=stored, topic_ids=hit.topic_ids)
    fields = _values(watch, result, ours, emptied, hit.source)
    fields |= _stamp(watch, result, hit.digest, ours, hit if is_revised else None)
    if result.status == "failed" and hit.source.get(watch.target):
        del fields[watch.target]
    return fields


def changes_nothing(hit: Hit, fields: Json) -> bool:
    """Whether the document has these values already. Its stamp's version does not count."""
    target, stamp = hit.watch.target, fields[stamp_field(hit.watch.target)]
    written = [field for field in FURTHER if top_key(target, field) in fields]
    return (
        (hit.stamp or {}).get("status") == stamp["status"]
        and hit.topic_ids == stamp["topics"]
        and fields.get(target, []) == list(strings_at(hit.source, target))
        and all(strings_in(fields, target, f) == strings_in(hit.source, target, f) for f in written)
    )


def _values(
    watch: Watch,
    result: DocumentResult,
    ours: Sequence[Further],
    emptied: Sequence[Further] = (),
    stored: Json | None = None,
) -> Json:
    # A path is made of at most 20 labels, which keeps it within a keyword's limit.
    further = {
        field: values if field == "paths" else _short(values)
        for field in ours
        for values in [result.further.get(field, ())]
    }
    further |= dict.fromkeys(emptied, ())
    return {watch.target: _short(result.tags), **as_source(watch.target, further, stored or {})}


def _stamp(
    watch: Watch,
    result: DocumentResult,
    digest: str,
    ours: Sequence[Further],
    revised: Hit | None = None,
) -> Json:
    was_read = result.status in ("tagged", "empty") and result.language is not None
    fit = watch.topics.number if watch.topics and watch.topics.model else None
    stamp = make_stamp(
        result if "topics" in ours else replace(result, topic_ids=()),
        version=watch.version,
        snapshot=revised.stamp["snapshot"] if revised and revised.stamp else watch.snapshot_in_use,
        fit=revised.fit if revised else fit,
        digest=digest,
        watch=watch.mark,
        further=ours,
        awaits_topics="topics" in ours and was_read and not watch.has_topics_for(result.language),
    )
    return {stamp_field(watch.target): stamp}


def _short(values: Sequence[str]) -> list[str]:
    return [value for value in values if len(value) <= _MAX_TAG_CHARACTERS]
