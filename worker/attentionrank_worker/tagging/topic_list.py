"""The lists that a watch has in use. Reading them needs no model."""

from attentionrank.taxonomy import Taxonomy, Topic
from attentionrank.topics.listing import as_listed
from attentionrank_indexer.corpus.topics import fitted_list
from attentionrank_indexer.documents.facet_fields import LISTED, TOPICS, listed_facet
from attentionrank_indexer.watches.store import State
from attentionrank_indexer.watches.watch import Watch
from attentionrank_worker.tagging.tag_settings import TagSettings


def list_name(field: str) -> str:
    """What people call the list of a field: "topics", or a facet's NAME."""
    return field.removeprefix(LISTED)


def field_of_list(name: str) -> str:
    return name if name == TOPICS.name else listed_facet(name).name


def facet_taxonomies(settings: TagSettings) -> dict[str, Taxonomy]:
    """The values of each facet in the facet list, by the name of its field."""
    return {listed_facet(f.name).name: Taxonomy(f.topics) for f in settings.facet_list}


def all_taxonomies(state: State, watch: Watch, settings: TagSettings) -> dict[str, Taxonomy]:
    """The topics, which may be none, and then each facet. By the name of their field."""
    topics = Taxonomy(listed_topics(state, watch, settings))
    return {TOPICS.name: topics, **facet_taxonomies(settings)}


def listed_topics(state: State, watch: Watch, settings: TagSettings) -> list[Topic]:
    """The watch's topics. Found ones are given as the watch's lists block and rename them."""
    if settings.owners_list is not None:
        return settings.owners_list
    fitted = watch.own_list
    topics = list(map(Topic.from_json, fitted_list(state, watch)))
    if fitted and settings.topics == "auto":
        return list(as_listed(topics, settings.rules, fitted.languages))
    return topics
