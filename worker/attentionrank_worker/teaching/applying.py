"""Apply edits and examples, undo that, and follow the workers. The role `teacher` suffices."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any
from uuid import uuid4

from pydantic import Field

from attentionrank_indexer.corpus.examples import (
    ExampleChange,
    revert_examples,
    unapplied_examples,
)
from attentionrank_indexer.errors import Conflict
from attentionrank_indexer.operations.status import share_retagged
from attentionrank_indexer.watches.store import State, StateRecord
from attentionrank_indexer.watches.watch import Watch
from attentionrank_worker.errors import WorkerError
from attentionrank_worker.monitoring.blockers import CANCELLED, Workers, standstill_causes
from attentionrank_worker.operations.topics import list_title, lists_in_use
from attentionrank_worker.operations.watching import Draft, edit_watch
from attentionrank_worker.queue.coordination import Coordination
from attentionrank_worker.tagging.recipes import stored_settings
from attentionrank_worker.tagging.tag_settings import TagSettings
from attentionrank_worker.tagging.topic_list import listed_topics

TopicCounts = dict[str, tuple[str, int]]
"""Each topic's label and number of documents, under a key that outlasts a rename."""


class LastApply(StateRecord):
    """What it takes to undo a watch's last Apply. An undo is an Apply too, and can be undone."""

    kind = "apply"
    id: str = Field(default_factory=lambda: uuid4().hex[:12])
    version: str
    """The watch's version after the Apply."""
    before: dict[str, Any]
    """The earlier values of the settings that it changed."""
    examples: list[ExampleChange] = []
    """The examples that it applied, if it changed no list. So undoing an edit costs no answer."""
    handed_on: list[ExampleChange] = []
    """The examples of the topics that it deleted, which it gave to their parents."""
    counts: TopicCounts
    """The topics' documents before the Apply."""
    is_undo: bool = False
    edited: set[str] = set()
    """The settings that the editor or the API, and not a command, was the last to change."""


def apply(
    state: State,
    watch: Watch,
    changes: Mapping[str, Any],
    undone: Sequence[ExampleChange] | None = None,
) -> Watch:
    """Have the workers take up these changed settings and the stored examples.

    For an undo, `undone` has the examples that it took back.
    Returns the watch as saved. Raises `Conflict` if someone else has changed it since it was read.
    """
    settings, counts = stored_settings(state, watch), topic_counts(state, watch)
    # A found tree is kept as a list, since it would not be found in just that way again.
    topics = listed_topics(state, watch, settings) or settings.topics
    before = settings.model_copy(update={"topics": topics})
    examples = unapplied_examples(state, watch) if undone is None else undone
    saved, handed_on = edit_watch(state, watch, changes)
    earlier = state.get(LastApply, watch.watch_id)
    if saved.version == watch.version:  # A list that was only reordered leaves nothing to undo.
        changes = {}
    last = LastApply(
        key=watch.watch_id,
        watch_id=watch.watch_id,
        version=saved.version,
        before=before.model_dump(mode="json", include=set(changes)),
        examples=[] if changes else list(examples),
        handed_on=handed_on,
        counts=counts,
        is_undo=undone is not None,
        edited={*changes, *(earlier.edited if earlier else ())},
    )
    if changes or examples:
        state.put(last)
    return saved


def keep_replaced_edits(state: State, draft: Draft) -> bool:
    """If a command has replaced edited lists, make that the last Apply, and so let it be undone."""
    stored, key = draft.stored, draft.watch.watch_id
    if not (stored and (last := state.get(LastApply, key))):
        return False
    old, new = stored_settings(state, stored), draft.settings
    if replaced := {name for name in last.edited if getattr(old, name) != getattr(new, name)}:
        command = LastApply(
            key=key,
            watch_id=key,
            version=draft.watch.version,
            before=old.model_dump(mode="json", include=replaced),
            handed_on=list(draft.handed_on),
            counts=topic_counts(state, stored),
            edited=last.edited - replaced,
        )
        state.put(command)
    return bool(replaced)


def undo(state: State, watch: Watch, id_: str) -> None:
    """Undo the Apply that has this id, unless the watch has been changed since."""
    last = state.get(LastApply, watch.watch_id)
    if last is None or (last.id, last.version) != (id_, watch.version):
        raise Conflict("Someone has changed the watch since that Apply, so nothing was undone.")
    changes = {name: value for name, value in TagSettings(**last.before) if name in last.before}
    revert_examples(state, last.handed_on)
    apply(state, watch, changes, revert_examples(state, last.examples))


@dataclass(frozen=True)
class Applying:
    share_retagged: float | None
    """None while the topics are fitted, since a fit cannot tell how far it is."""
    blocking: list[str]


def applying(state: State, coordination: Coordination, watch: Watch) -> Applying | None:
    """The work that the workers still owe. None once the documents have the topics of the last fit."""
    share = None if watch.owes_refit or not watch.has_fits else share_retagged(state, watch)
    if share == 1:
        return None
    workers = Workers(coordination)
    blocking = standstill_causes(watch, workers)
    blocking += [obstacle.cause for obstacle in workers.obstacles(watch.name).values()]
    blocking += [CANCELLED.format(watch.name)] * (watch.cancelled_at is not None)
    return Applying(share, blocking)


def topic_counts(state: State, watch: Watch) -> TopicCounts:
    """Count the topics that have documents. A facet's value is named with its facet."""
    counts = {}
    with suppress(WorkerError):  # It has no list.
        for name, in_use in lists_in_use(state, watch).items():
            title = "" if name == "topics" else f"{list_title(watch, name)}: "
            for topic in filter(in_use.documents, in_use.taxonomy.topics):
                counts[f"{name}:{topic.id}"] = title + topic.label, in_use.documents(topic)
    return counts
