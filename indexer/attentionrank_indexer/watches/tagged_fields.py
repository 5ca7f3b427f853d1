"""Turn a result into a document's fields, for workers, the API and the ingest pipeline alike."""

from collections.abc import Sequence
from dataclasses import replace

from attentionrank_indexer.cluster.client import Json
from attentionrank_indexer.documents.facet_fields import (
    KEYPHRASES,
    PATH_SEPARATOR,
    PATHS,
    TOPICS,
    FacetField,
    facet_field,
    is_declared,
)
from attentionrank_indexer.documents.stamp import (
    DocumentResult,
    Stamp,
    label,
    make_stamp,
    stamp_field,
)
from attentionrank_indexer.watches.hit import Hit
from attentionrank_indexer.watches.watch import Watch


def tagged_fields(watch: Watch, result: DocumentResult, digest: str) -> Json:
    """Our fields for a document that is written whole."""
    ours = watch.optional_fields
    stamp = _stamp(watch, result, digest, ours, watch.snapshot_in_use)
    return _values(watch, result, ours, stored={}) | stamp


def fields_to_update(
    hit: Hit, result: DocumentResult, owns_unstamped: bool, keeps_tags: bool = False
) -> Json:
    """Our fields for a stored document, but for those that hold the owner's data.

    With `owns_unstamped`, values without a stamp are our own, which the owner wrote back.
    A result that `keeps_tags` has the stored keyphrases, and so keeps their df snapshot.
    """
    watch, stamp, is_written_back = hit.watch, hit.stamp, owns_unstamped and hit.stamp is None
    ours = [f for f in watch.optional_fields if is_written_back or not hit.has_foreign_value(f)]
    if result.status == "failed":  # A fault never costs a document what it has.
        stored = {field.name: hit.values(field) for field in ours}
        result = replace(result, facets=stored, topic_ids=stamp.topic_ids if stamp else ())
    fields = _values(watch, result, ours, hit.source)
    for field in _given_up(hit):
        field.put(fields, watch.target, (), hit.source)
    if result.status == "failed" and hit.source.get(watch.target):
        del fields[watch.target]
    snapshot = stamp.snapshot if stamp and keeps_tags else watch.snapshot_in_use
    return fields | _stamp(watch, result, hit.digest, ours, snapshot)


def lists_to_update(hit: Hit, result: DocumentResult) -> Json:
    """The topics and facets of a document whose other tags wait. Its stamp keeps its version."""
    watch, key = hit.watch, stamp_field(hit.watch.target)
    listed = (field for field in watch.optional_fields if field.origin == "topics")
    ours = [field for field in listed if not hit.has_foreign_value(field)]
    fields = _values(watch, replace(result, tags=hit.values(KEYPHRASES)), ours, hit.source)
    labels = dict.fromkeys([*hit.source[key]["labels"], *(label("field", f.name) for f in ours)])
    return fields | {key: hit.source[key] | {"topics": [*result.topic_ids], "labels": [*labels]}}


def changes_nothing(hit: Hit, fields: Json) -> bool:
    """Whether the document has these values already, and a stamp that `plan` can go on from."""
    watch = hit.watch
    old, new = hit.stamp, Stamp.parse(fields[stamp_field(watch.target)])
    if old is None or new is None or hit.missing or _lasting(old, watch) != _lasting(new, watch):
        return False
    written = (f for f in (KEYPHRASES, *watch.optional_fields) if f.key(watch.target) in fields)
    return all(field.strings_in(fields, watch.target) == hit.values(field) for field in written)


def _lasting(stamp: Stamp, watch: Watch) -> list[object]:
    """The parts of a stamp that are worth a write. Its version, df snapshot and fit are not.

    Nor are its topics' ids: a stamp of an older fit is scored again, and never relabelled.
    """
    labels = [stamp.label_values(name) for name in ("field", "watch", "awaits", "is")]
    has_settings = stamp.has_label("inputs", watch.base_version)
    return [stamp.digest, stamp.status, stamp.vector, labels, has_settings]


def _given_up(hit: Hit) -> list[FacetField]:
    """The fields that are ours in the document, and that the watch does not write."""
    names = sorted(hit.stamped_fields - set(hit.watch.facet_fields))
    return [facet_field(name) for name in names if is_declared(name)]


def _values(watch: Watch, result: DocumentResult, ours: Sequence[FacetField], stored: Json) -> Json:
    fields: Json = {}
    for field in (KEYPHRASES, *ours):
        values = result.values(field)
        if field is PATHS:
            values = [path for path in values if path.count(PATH_SEPARATOR) < watch.levels]
        field.put(fields, watch.target, values, stored)
    return fields


def _stamp(
    watch: Watch, result: DocumentResult, digest: str, ours: Sequence[FacetField], snapshot: int
) -> Json:
    was_read = result.status in ("tagged", "empty") and result.language is not None
    topic_ids = result.topic_ids if TOPICS in ours else ()
    vector = result.vector if any(field.name in watch.fit_versions for field in ours) else None
    stamp = make_stamp(
        replace(result, topic_ids=topic_ids, vector=vector),
        version=watch.version,
        snapshot=snapshot,
        fit=watch.topics.number if watch.topics and watch.topics.model else None,
        digest=digest,
        watch=watch.mark,
        facet_fields=[field.name for field in ours],
        fingerprints=watch.wanted.fingerprints.values(),
        awaits_topics=TOPICS in ours and was_read and not watch.has_topics_for(result.language),
    )
    return {stamp_field(watch.target): stamp}
