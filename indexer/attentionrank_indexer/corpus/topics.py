"""Read back a watch's lists, from its settings or from what a fit has stored."""

from attentionrank_indexer.cluster.client import Json
from attentionrank_indexer.corpus.blobs import load_blob
from attentionrank_indexer.documents.facet_fields import TOPICS, listed_facet
from attentionrank_indexer.watches.store import State
from attentionrank_indexer.watches.watch import Recipe, Watch

_PLAIN = {"synonyms": [], "description": "", "parents": []}
_WATCHES_KEPT = 16
_lists: dict[tuple[str, str | None], dict[str, list[Json]]] = {}


def load_lists(state: State, watch: Watch) -> dict[str, list[Json]]:
    """The topics, and each facet's values, by the name of their field. Read once for each process."""
    if not (watch.topics_version or watch.facet_list):
        return {}
    fitted = watch.own_list
    key = watch.recipe_key, fitted.taxonomy if fitted else None
    lists = _lists.get(key)
    if lists is None:
        if len(_lists) >= _WATCHES_KEPT:
            _lists.clear()
        lists = {TOPICS.name: owners_list(state, watch) or fitted_list(state, watch)}
        for facet in owners_facets(state, watch) if watch.facet_list else ():
            lists[listed_facet(facet["name"]).name] = [_PLAIN | topic for topic in facet["topics"]]
        _lists[key] = lists
    return lists


def owners_list(state: State, watch: Watch) -> list[Json]:
    """The list in the watch's settings. After a rename, it is newer than the fitted one."""
    recipe = state.get(Recipe, watch.recipe_key)
    topics = recipe.settings.get("topics") if recipe else None
    return [_PLAIN | topic for topic in topics] if isinstance(topics, list) else []


def owners_facets(state: State, watch: Watch) -> list[Json]:
    """The facet list, as the watch's settings have it."""
    recipe = state.get(Recipe, watch.recipe_key)
    return list(recipe.settings.get("facet_list", ())) if recipe else []


def fitted_list(state: State, watch: Watch) -> list[Json]:
    """The list of the last fit, if the watch's settings go on from it."""
    key = watch.own_list.taxonomy if watch.own_list else None
    return list(load_blob(state, key)) if key else []
