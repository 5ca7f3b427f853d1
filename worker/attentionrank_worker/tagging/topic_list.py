"""The list of topics that a watch has in use. Reading it needs no model."""

from attentionrank.taxonomy import Topic
from attentionrank.topics.listing import as_listed
from attentionrank_indexer.corpus.topics import fitted_list
from attentionrank_indexer.watches.store import State
from attentionrank_indexer.watches.watch import Watch
from attentionrank_worker.tagging.tag_settings import TagSettings


def listed_topics(state: State, watch: Watch, settings: TagSettings) -> list[Topic]:
    """Found topics are given as the watch's lists block and rename them."""
    if settings.owners_list is not None:
        return settings.owners_list
    fitted = watch.own_list
    topics = list(map(Topic.from_json, fitted_list(state, watch)))
    if fitted and settings.topics == "auto":
        return list(as_listed(topics, settings.rules, fitted.languages))
    return topics
