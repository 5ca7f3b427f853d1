"""Start a watch, or change its settings."""

from collections.abc import Callable
from dataclasses import dataclass
from uuid import uuid4

from attentionrank import Extractor
from attentionrank_indexer.operations.lifecycle import open_indices, save_watch
from attentionrank_indexer.watches.store import State
from attentionrank_indexer.watches.watch import Watch
from attentionrank_indexer.watches.watch_settings import WatchSettings
from attentionrank_worker.errors import WorkerError
from attentionrank_worker.tagging.recipes import apply_settings, stored_settings
from attentionrank_worker.tagging.tag_settings import TagSettings

Change = Callable[[TagSettings], TagSettings]
"""From the stored settings, or the defaults of a new watch, to the wanted ones."""


@dataclass(frozen=True)
class Draft:
    """A watch as it would be. Nothing of it is saved."""

    watch: Watch
    settings: TagSettings
    extractor: Extractor
    stored: Watch | None


def draft_watch(
    state: State, index: str, scope: WatchSettings, change: Change, stored: Watch | None
) -> Draft:
    """The stored watch with the settings that were given laid over it, or a new one."""
    if not (stored or scope.fields):
        raise WorkerError(
            f"{index} is not watched yet. Name the fields to read: --fields title,body"
        )
    watch = stored or Watch(key=index, watch_id=uuid4().hex[:12], version="")
    watch = watch.model_copy(update=scope.model_dump(exclude_unset=True))
    settings = change(stored_settings(state, stored) if stored else TagSettings(topics="auto"))
    extractor = settings.extractor(device="cpu")
    apply_settings(watch, settings, extractor)
    return Draft(watch, settings, extractor, stored)


def start_watch(
    state: State, index: str, scope: WatchSettings, change: Change
) -> tuple[Draft, list[str]]:
    """Returns what was saved, and warnings."""
    open_indices(state, index)
    draft = draft_watch(state, index, scope, change, state.get(Watch, index))
    return draft, save_watch(state, draft.watch, draft.settings.as_recipe())
