"""Read back what a fit has stored."""

from attentionrank_indexer.cluster.client import Json
from attentionrank_indexer.corpus.blobs import load_blob
from attentionrank_indexer.watches.store import State
from attentionrank_indexer.watches.watch import Recipe, Watch

_TAXONOMIES_KEPT = 16
_taxonomies: dict[tuple[str, str | None], list[Json]] = {}


def load_taxonomy(state: State, watch: Watch) -> list[Json]:
    """Each topic's label, synonyms, description and parents. Read once for each process."""
    if not watch.topics_version:
        return []
    fitted = watch.own_list
    key = watch.recipe_key, fitted.taxonomy if fitted else None
    taxonomy = _taxonomies.get(key)
    if taxonomy is None:
        if len(_taxonomies) >= _TAXONOMIES_KEPT:
            _taxonomies.clear()
        taxonomy = _taxonomies[key] = owners_list(state, watch) or fitted_list(state, watch)
    return taxonomy


def owners_list(state: State, watch: Watch) -> list[Json]:
    """The list in the watch's settings. After a rename, it is newer than the fitted one."""
    recipe = state.get(Recipe, watch.recipe_key)
    topics = recipe.settings.get("topics") if recipe else None
    plain = {"synonyms": [], "description": "", "parents": []}
    return [plain | topic for topic in topics] if isinstance(topics, list) else []


def owners_facets(state: State, watch: Watch) -> list[Json]:
    """The facet list, as the watch's settings have it."""
    recipe = state.get(Recipe, watch.recipe_key)
    return list(recipe.settings.get("facet_list", ())) if recipe else []


def fitted_list(state: State, watch: Watch) -> list[Json]:
    """The list of the last fit, if the watch's settings go on from it."""
    key = watch.own_list.taxonomy if watch.own_list else None
    return list(load_blob(state, key)) if key else []
