"""Start a watch, or change its settings."""

from collections.abc import Callable
from dataclasses import dataclass
from uuid import uuid4

from attentionrank import Extractor, Topic
from attentionrank.taxonomy import remember_labels
from attentionrank_indexer.operations.lifecycle import open_indices, save_watch
from attentionrank_indexer.watches.store import State
from attentionrank_indexer.watches.watch import Watch
from attentionrank_indexer.watches.watch_settings import WatchSettings
from attentionrank_worker.errors import WorkerError
from attentionrank_worker.operations.languages import Tell, with_languages
from attentionrank_worker.tagging.recipes import apply_settings, fit_version, stored_settings
from attentionrank_worker.tagging.tag_settings import TagSettings
from attentionrank_worker.tagging.topic_list import listed_topics

Change = Callable[[TagSettings], TagSettings]
"""From the stored settings, or the defaults of a new watch, to the wanted ones."""


@dataclass(frozen=True)
class Draft:
    """A watch as it would be. Nothing of it is saved."""

    watch: Watch
    settings: TagSettings
    extractor: Extractor
    stored: Watch | None
    renamed: dict[str, str]
    """The new label of each topic that gets one, by its old label."""


def draft_watch(
    state: State, index: str, scope: WatchSettings, change: Change, stored: Watch | None, tell: Tell
) -> Draft:
    """The stored watch with the settings that were given laid over it, or a new one."""
    if not (stored or scope.fields):
        raise WorkerError(
            f"{index} is not watched yet. Name the fields to read: --fields title,body"
        )
    watch = stored or Watch(key=index, watch_id=uuid4().hex[:12], version="")
    watch = watch.model_copy(update=scope.model_dump(exclude_unset=True))
    before = stored_settings(state, stored) if stored else TagSettings(topics="auto", paths="on")
    settings, in_use = change(before), list[Topic]()
    if stored and settings.owners_list:
        in_use = listed_topics(state, stored, before)
        remembered = remember_labels(settings.owners_list, in_use)
        settings = settings.model_copy(update={"topics": remembered})
    settings = with_languages(state.engine, watch, settings, before if stored else None, tell)
    extractor = settings.extractor(device="cpu")
    apply_settings(watch, settings, extractor)
    if stored and in_use and _means_the_same(stored, before, in_use) == watch.topics_version:
        watch.topics_version = stored.topics_version
    labels = {topic.id: topic.label for topic in in_use}
    given = settings.owners_list or ()
    renamed = {labels[t.id]: t.label for t in given if t.former_labels and labels[t.id] != t.label}
    return Draft(watch, settings, extractor, stored, renamed)


def _means_the_same(stored: Watch, before: TagSettings, in_use: list[Topic]) -> str:
    """The version of the topics in use, had the owner given them as a list. It keeps their fit."""
    return fit_version(stored, before.model_copy(update={"topics": in_use}))


def start_watch(
    state: State, index: str, scope: WatchSettings, change: Change, tell: Tell
) -> tuple[Draft, list[str]]:
    """Returns what was saved, and warnings."""
    open_indices(state, index)
    draft = draft_watch(state, index, scope, change, state.get(Watch, index), tell)
    return draft, save_watch(state, draft.watch, draft.settings.as_recipe())
