"""A watch's stored tag settings, and the versions that they amount to."""

from typing import TYPE_CHECKING

from attentionrank_indexer.documents.content import short_hash
from attentionrank_indexer.documents.further import NAME_FIELDS
from attentionrank_indexer.watches.store import State
from attentionrank_indexer.watches.watch import MIN_DOCUMENTS, Recipe, Watch, recipe_key
from attentionrank_worker.errors import WorkerError
from attentionrank_worker.tagging.tag_settings import Stale, TagSettings

if TYPE_CHECKING:  # `status` must start without the model's libraries.
    from attentionrank import Extractor


def stored_recipe(state: State, watch: Watch, version: str | None = None) -> Recipe:
    """The present one, or that of an earlier version."""
    recipe = state.get(Recipe, recipe_key(watch, version or watch.version))
    if recipe is None:
        raise WorkerError(f"The settings of {watch.name} are gone. Unwatch it and watch it again.")
    return recipe


def stored_settings(state: State, watch: Watch) -> TagSettings:
    return TagSettings.from_recipe(stored_recipe(state, watch).settings)


def version_of(watch: Watch, settings: TagSettings, extractor: "Extractor") -> str:
    """Covers all that a document's tags depend on, apart from its text and the snapshot."""
    # The extractor's version covers the other settings, and knows a model by its weights, not by its folder.
    others = settings.that_make(Stale.TAGS | Stale.SOME_TAGS | Stale.FIT)
    found_in = watch.query if settings.topics == "auto" else None
    return short_hash([extractor.version, others, _reading(watch), _editing(watch), found_in])


def fit_version(watch: Watch, settings: TagSettings) -> str:
    """Covers what a fit depends on, apart from the sample. A label or a parent is no part of it."""
    values = settings.that_make(Stale.FIT)
    if settings.owners_list is not None:
        values["topics"] = sorted((t.meaning for t in settings.owners_list), key=repr)
    return short_hash([values, watch.query])


def apply_settings(watch: Watch, settings: TagSettings, extractor: "Extractor") -> None:
    """Note in a watch what follows from its tag settings."""
    watch.version, watch.label_field = version_of(watch, settings, extractor), settings.topics_from
    watch.further = [field for field in NAME_FIELDS if field in settings.names]
    watch.left_out, watch.topics_version, watch.topics_origin = {}, None, None
    for_counting = TagSettings(**settings.that_make(Stale.COUNTS)).extractor(device="cpu")
    watch.sample_version = short_hash(
        [for_counting.version, _reading(watch), watch.query, watch.label_field]
    )
    for_all = settings.that_make(Stale.TAGS)
    watch.base_version = short_hash(
        [watch.sample_version, for_all, _editing(watch), settings.has_topics]
    )
    if settings.has_topics:
        watch.further.insert(0, "topics")
        if settings.paths == "on":
            watch.further.append("paths")
        watch.topics_version = fit_version(watch, settings)
        is_found = settings.topics == "auto"
        watch.topics_wait_for = MIN_DOCUMENTS if is_found else 0
        watch.topics_origin = "found" if is_found else "given" if settings.owners_list else "learnt"


def _reading(watch: Watch) -> list[object]:
    return [list(watch.fields.items()), watch.language_field]


def _editing(watch: Watch) -> list[object]:
    return [watch.pin_field, watch.exclude_field]
