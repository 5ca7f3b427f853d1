"""A watch's stored tag settings, and the version that they amount to."""

from attentionrank import Extractor
from attentionrank_indexer.documents.content import short_hash
from attentionrank_indexer.watches.store import State
from attentionrank_indexer.watches.watch import Recipe, Watch
from attentionrank_worker.errors import WorkerError
from attentionrank_worker.tasks.tag_settings import TagSettings


def stored_settings(state: State, watch: Watch) -> TagSettings:
    recipe = state.get(Recipe, watch.recipe_key)
    if recipe is None:
        raise WorkerError(f"The settings of {watch.name} are gone. Unwatch it and watch it again.")
    return TagSettings.from_recipe(recipe.settings)


def version_of(watch: Watch, settings: TagSettings, extractor: Extractor) -> str:
    """Covers all that a document's tags depend on, apart from its text and the df snapshot."""
    return short_hash(
        [extractor.version, settings.top, list(watch.fields.items()), watch.language_field]
    )
