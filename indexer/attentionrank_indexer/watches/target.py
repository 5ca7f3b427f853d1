"""The target of a watch's documents, and the one decision of which step a document needs for it.

Nobody queues work. A watch has a target, each ledger has the target that it has reached, and work
is owed wherever the two differ. So a cancelled, lost or overtaken task cannot leave anything stale.
"""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict

from attentionrank_indexer.cluster.client import Json, all_of, any_of, none_of
from attentionrank_indexer.documents.facet_fields import Origin, facet_field
from attentionrank_indexer.documents.stamp import (
    NO_SNAPSHOT,
    Stamp,
    has_label,
    is_stamped,
    label,
    labels_field,
)

Step = Literal["skip", "relabel", "score", "score_lists_alone", "extract"]
"""A document's step, from cheap to dear: nothing, the stored topics spelled anew, the topics
scored from the stored vector, or a run of the encoder. With "score_lists_alone", the document's other
tags and its stamp go on waiting for a retag.
"""


class Requests(BaseModel):
    """The owner's requests to tag documents again. Each request raises its counter."""

    model_config = ConfigDict(frozen=True)

    settings: int = 0
    """The counter of requests to retag the documents that have the tags of earlier settings."""
    failed: int = 0
    skipped: int = 0
    old_df: int = 0
    """The number of the oldest df snapshot that may stay in use."""

    @property
    def last(self) -> int:
        return max(self.settings, self.failed, self.skipped)

    def beyond(self, answered: "Requests") -> "Requests":
        """The counters that have risen since `answered`. The others are 0."""
        return Requests(**{name: n for name, n in self if n > getattr(answered, name)})


class Target(BaseModel):
    model_config = ConfigDict(frozen=True)

    version: str = ""
    fingerprints: dict[str, str] = {}
    """The fingerprint of each facet field's inputs, by name. A list awaiting its fit has none."""
    has_df: bool = False
    needs_vector: bool = True
    """Whether scoring needs the vector. Where all lists go by words, it takes only the text."""
    older_wait: bool = False
    """Whether documents with the tags of another version are left alone until the owner asks."""
    edited_from: list[str] = []
    """The versions that differ from this one only by edits of the lists. Their documents do not wait.

    If there are any, the other older documents get the edited lists too, but nothing else.
    """
    tenants: list[str] = []
    """The marks of the other watches on the same field, whose tags rest on another sample."""
    requests: Requests = Requests()

    @property
    def inputs(self) -> tuple[object, ...]:
        """The parts of the target that decide a worker's results, not which documents get them."""
        return self.version, self.fingerprints, self.has_df

    def fingerprints_of(self, origin: Origin) -> set[str]:
        return {fp for name, fp in self.fingerprints.items() if facet_field(name).origin == origin}

    def for_new_writes(self) -> Self:
        """The target of a live write or a backfill, which never waits and retries nothing."""
        return self.model_copy(update={"older_wait": False, "requests": Requests()})

    def after(self, reached: "Target") -> Self:
        """The target without the requests that `reached` has answered."""
        return self.model_copy(update={"requests": self.requests.beyond(reached.requests)})

    def without_requests(self, reached: "Target") -> Self:
        """The target of a cancelled retag. The requests stay in the watch, and so stay owed."""
        has_taken_older = reached.version == self.version and not reached.older_wait
        older_wait = self.older_wait or not has_taken_older
        return self.model_copy(update={"requests": reached.requests, "older_wait": older_wait})

    def in_common_with(self, other: "Target") -> Self:
        """The target that all documents still meet, once some of them were brought to `other`."""
        shared = dict(self.fingerprints.items() & other.fingerprints.items())
        version = self.version if self.version == other.version else ""
        has_df = self.has_df and other.has_df
        return self.model_copy(
            update={"version": version, "fingerprints": shared, "has_df": has_df}
        )


@dataclass(frozen=True)
class Observed:
    """The facts of a document's content that `plan` needs."""

    digest: str
    missing: Collection[Origin] = ()
    """The origins of the facet fields that it should have and lacks."""
    is_example: bool = False
    is_affected: Callable[[str], bool] = lambda version: True
    """Whether the edits of the owner's lists since that version can change its keyphrases."""


def plan(stamp: Stamp | None, content: Observed, target: Target) -> Step:
    """The cheapest step that gives a document the values that the target calls for."""
    if stamp is None or _is_requested(stamp, target.requests):
        return "extract"
    is_older = stamp.version != target.version
    if is_older and target.older_wait and stamp.version not in target.edited_from:
        can_score = stamp.vector if target.needs_vector else stamp.was_read
        return "score_lists_alone" if target.edited_from and can_score else "skip"
    inputs = stamp.label_values("inputs")
    if (
        stamp.digest != content.digest
        or "text" in content.missing
        or not target.fingerprints_of("text") <= inputs
        or not stamp.label_values("watch").isdisjoint(target.tenants)
        or (stamp.rests_on_df and stamp.snapshot == NO_SNAPSHOT and target.has_df)
    ):
        return "extract"
    if stamp.status == "failed":
        return "extract" if is_older else "skip"
    if is_older and content.is_affected(str(stamp.version)):
        return "extract"
    topic_inputs = target.fingerprints_of("topics")
    # The ingest pipeline does not know the examples, and a copy of an example is none itself.
    concerns_example = topic_inputs and (content.is_example or stamp.has_label("is", "example"))
    if "topics" in content.missing or not topic_inputs <= inputs or concerns_example:
        lacks_vector = target.needs_vector and stamp.was_read and not stamp.vector
        return "extract" if lacks_vector else "score"
    return "relabel" if is_older else "skip"


def _is_requested(stamp: Stamp, requests: Requests) -> bool:
    return bool(
        (requests.failed and stamp.status == "failed")
        or (requests.skipped and stamp.status == "skipped")
        or (stamp.rests_on_df and stamp.snapshot < requests.old_df)
    )


def stamps_behind(field: str, target: Target, reached: Target) -> Json:
    """The query for the stamps that a retag from `reached` to `target` must show to `plan`.

    It only spares reading, so it may match too much. `field` is the watch's keyphrase field.
    """
    requests = target.after(reached).requests
    requested = [
        has_label(field, "status", s) for s in ("failed", "skipped") if getattr(requests, s)
    ]
    if requests.old_df:
        requested.append(_snapshot_before(field, requests.old_df))
    # A document whose values stay is not written, so an old stamp says nothing once it was seen.
    has_seen_all = reached.version == target.version and (
        target.older_wait or not (reached.older_wait or requests.settings)
    )
    seen = reached if has_seen_all else Target()
    new_inputs = sorted({*target.fingerprints.values()} - {*seen.fingerprints.values()})
    stale = [none_of(has_label(field, "inputs", fingerprint)) for fingerprint in new_inputs]
    stale += [
        none_of(has_label(field, "field", name))
        for name in target.fingerprints
        if name not in seen.fingerprints and facet_field(name).suffix
    ]
    if target.has_df and not seen.has_df:
        stale.append(_snapshot_before(field, NO_SNAPSHOT + 1))
    is_this_version = has_label(field, "version", target.version)
    skips_older = target.older_wait and not target.edited_from
    if not (has_seen_all or skips_older):
        stale += [none_of(is_this_version), *(has_label(field, "watch", m) for m in target.tenants)]
    may_change = is_this_version if skips_older else None
    is_stale = all_of(may_change, any_of({"match_none": {}}, *stale))
    return all_of(is_stamped(field), any_of(is_stale, *requested))


def _snapshot_before(field: str, number: int) -> Json:
    """The query for the documents that were read under an earlier df snapshot than this.

    Snapshot numbers are Unix times with equally many digits, so their labels sort as they do.
    """
    bounds = {"gte": label("snapshot", NO_SNAPSHOT), "lt": label("snapshot", number)}
    was_read = any_of(*(has_label(field, "status", status) for status in ("tagged", "empty")))
    return all_of(was_read, {"range": {labels_field(field): bounds}})
