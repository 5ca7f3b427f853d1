"""A watch's stored tag settings, and the versions that they amount to."""

from typing import TYPE_CHECKING

from attentionrank.taxonomy import Taxonomy
from attentionrank.topics.facets import Facet
from attentionrank_indexer.documents.content import short_hash
from attentionrank_indexer.documents.facet_fields import NAME_FIELDS, PATHS, TOPICS, listed_facet
from attentionrank_indexer.watches.store import State
from attentionrank_indexer.watches.watch import (
    MIN_DOCUMENTS,
    ListedFacet,
    Recipe,
    Watch,
    recipe_key,
)
from attentionrank_worker.errors import WorkerError
from attentionrank_worker.tagging.tag_settings import Stale, TagSettings

if TYPE_CHECKING:  # `status` must start without the model's libraries.
    from attentionrank import Extractor

_LEVELS_OF_A_FOUND_TREE = 3


def stored_settings(state: State, watch: Watch) -> TagSettings:
    if settings := earlier_settings(state, watch, watch.version):
        return settings
    raise WorkerError(f"The settings of {watch.name} are gone. Unwatch it and watch it again.")


def earlier_settings(state: State, watch: Watch, version: str) -> TagSettings | None:
    """The settings of one of the watch's versions. None for a version that it never had."""
    recipe = state.get(Recipe, recipe_key(watch, version))
    return TagSettings.from_recipe(recipe.settings) if recipe else None


def version_of(watch: Watch, settings: TagSettings, extractor: "Extractor") -> str:
    """A hash of all that a document's tags depend on, apart from its text and the snapshot."""
    # The extractor's version covers the other settings, and knows a model by its weights, not by its folder.
    others = settings.that_make(~Stale.COUNTS)
    return short_hash([extractor.version, others, _reading(watch), _editing(watch)])


def fit_version(settings: TagSettings) -> str:
    """A hash of what a fit depends on, apart from the sample, labels and parents. See `keep_fits`."""
    values = settings.that_make(Stale.FIT)
    if settings.owners_list is not None:
        values["topics"] = Taxonomy(settings.owners_list).meaning
    return short_hash(values)


def apply_settings(watch: Watch, settings: TagSettings, extractor: "Extractor") -> None:
    """Note in a watch what follows from its tag settings."""
    watch.version, watch.label_field = version_of(watch, settings, extractor), settings.topics_from
    watch.facet_fields = [field.name for field in NAME_FIELDS if field.name in settings.names]
    reader = TagSettings(**settings.that_make(Stale.COUNTS)).extractor(device="cpu")
    watch.reader_version, watch.left_out = reader.version, {}
    reading = [watch.reader_version, _reading(watch), watch.label_field]
    watch.sample_version = short_hash([reading, watch.query])
    watch.base_version = short_hash([reading, settings.that_make(Stale.TAGS), _editing(watch)], 8)
    watch.topics_version = watch.scoring_version = watch.topics_origin = None
    watch.list_depth = 0
    if settings.has_topics:
        _apply_topic_settings(watch, settings)
    watch.levels = watch.list_depth
    watch.facet_list = {
        listed_facet(facet.name).name: _versions_of(facet, settings)
        for facet in settings.facet_list
    }
    watch.facet_fields += watch.facet_list


def _versions_of(facet: Facet, settings: TagSettings) -> ListedFacet:
    taxonomy, values = Taxonomy(facet.topics), [topic.as_json() for topic in facet.topics]
    return ListedFacet(
        label=facet.label,
        count=len(values),
        fit_version=short_hash(taxonomy.meaning) if taxonomy.by_meaning else None,
        scoring_version=short_hash([values, facet.max, settings.min_topic_score]),
    )


def _apply_topic_settings(watch: Watch, settings: TagSettings) -> None:
    is_found, given = settings.topics == "auto", settings.owners_list
    watch.facet_fields.insert(0, TOPICS.name)
    if settings.paths == "on":
        watch.facet_fields.append(PATHS.name)
        depth = max(Taxonomy(given or ()).levels.values(), default=1)
        watch.list_depth = _LEVELS_OF_A_FOUND_TREE if is_found else depth
    watch.topics_version = fit_version(settings)
    # The phrase lists block and merge found topics, and leave the owner's own alone.
    scoring = Stale.SCORES | Stale.SOME_TAGS if is_found else Stale.SCORES
    # Where topics go by words, their parents bear on which of them fit under `max_topics`.
    tree = [topic.parents for topic in given or ()] if Taxonomy(given or ()).by_words else None
    merges = [[topic.id, part.id] for topic in given or () for part in topic.merged]
    watch.scoring_version = short_hash([settings.that_make(scoring), tree, *merges])
    watch.topics_wait_for = MIN_DOCUMENTS if is_found else 0
    watch.topics_origin = "found" if is_found else "given" if given else "learnt"


def _reading(watch: Watch) -> list[object]:
    return [list(watch.fields.items()), watch.language_field]


def _editing(watch: Watch) -> list[object]:
    return [watch.pin_field, watch.exclude_field]
