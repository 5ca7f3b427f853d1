"""A watch's stored tag settings, and the version that they amount to."""

from attentionrank import Extractor
from attentionrank_indexer.documents.content import short_hash
from attentionrank_indexer.documents.further import FURTHER
from attentionrank_indexer.watches.store import State
from attentionrank_indexer.watches.watch import Recipe, Watch, recipe_key
from attentionrank_worker.errors import WorkerError
from attentionrank_worker.tagging.tag_settings import TagSettings

_OF_TOPICS = ("topics", "topic_count", "topics_from")
_LISTS = ("block", "synonyms", "vocabulary", "vocabulary_mode")
_WITHOUT_EFFECT_ON_DF = {
    name: TagSettings.model_fields[name].default
    for name in (*_LISTS, "min_score", "diversity", "max_df")
}


def stored_settings(state: State, watch: Watch, version: str | None = None) -> TagSettings:
    """The present ones, or those of an earlier version."""
    recipe = state.get(Recipe, recipe_key(watch, version or watch.version))
    if recipe is None:
        raise WorkerError(f"The settings of {watch.name} are gone. Unwatch it and watch it again.")
    return TagSettings.from_recipe(recipe.settings)


def version_of(watch: Watch, settings: TagSettings, extractor: Extractor) -> str:
    """Covers all that a document's tags depend on, apart from its text and the df snapshot."""
    further = settings.model_dump(mode="json", include={*_OF_TOPICS, "names"})
    editors = [watch.pin_field, watch.exclude_field]
    found_in = watch.query if settings.topics == "auto" else None
    return short_hash(
        [extractor.version, settings.top, _reading(watch), further, editors, found_in]
    )


def apply_settings(watch: Watch, settings: TagSettings, extractor: Extractor) -> None:
    """Note in a watch what follows from its tag settings."""
    watch.version, watch.label_field = version_of(watch, settings, extractor), settings.topics_from
    watch.further = [field for field in FURTHER if field in settings.names]
    watch.left_out, watch.topics_version, watch.topics_origin = {}, None, None
    for_counting = settings.model_copy(update=_WITHOUT_EFFECT_ON_DF).extractor(device="cpu")
    watch.sample_version = short_hash(
        [for_counting.version, _reading(watch), watch.query, watch.label_field]
    )
    others = settings.model_dump(mode="json", exclude={*_LISTS, *_OF_TOPICS})
    editors = [watch.pin_field, watch.exclude_field]
    watch.base_version = short_hash([watch.sample_version, others, editors, settings.has_topics])
    if settings.has_topics:
        watch.further.insert(0, "topics")
        # With other documents, or without some names, the topics found earlier must not be kept.
        own = settings.model_dump(mode="json", include={*_OF_TOPICS, "drop_names"})
        watch.topics_version = short_hash([own, watch.query])
        is_found = settings.topics == "auto"
        watch.topics_origin = "learnt" if watch.label_field else "found" if is_found else "given"


def _reading(watch: Watch) -> list[object]:
    return [list(watch.fields.items()), watch.language_field]
