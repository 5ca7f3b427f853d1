"""Decide which fits outlast a change of a watch's lists."""

from attentionrank_indexer.corpus.examples import stored_examples
from attentionrank_indexer.documents.content import short_hash
from attentionrank_indexer.documents.facet_fields import TOPICS
from attentionrank_indexer.watches.store import State
from attentionrank_indexer.watches.watch import Watch
from attentionrank_worker.tagging.recipes import fit_version
from attentionrank_worker.tagging.tag_settings import TagSettings
from attentionrank_worker.tagging.topic_list import all_taxonomies


def keep_fits(
    state: State, stored: Watch, before: TagSettings, watch: Watch, settings: TagSettings
) -> None:
    """Let the changed `watch` keep the stored fit of each list whose topics mean what they did.

    An example teaches its topic's ancestors too. So a list with examples needs a fit after a move.
    """
    if not (settings.owners_list or settings.facet_list):
        return
    old, new = all_taxonomies(state, stored, before), all_taxonomies(state, watch, settings)

    def version(field: str, has_labels: bool = False) -> str | None:
        is_moved = old[field].arrangement != new[field].arrangement
        if is_moved and (has_labels or stored.pin_field or stored_examples(state, stored, field)):
            return short_hash([stored.fit_versions[field], new[field].arrangement])
        return stored.fit_versions[field]

    # Found topics mean the same when the owner hands them back as a list.
    as_given = before.model_copy(update={"topics": list(old[TOPICS.name].topics)})
    if stored.topics_version and fit_version(as_given) == watch.topics_version:
        watch.topics_version = version(TOPICS.name, bool(watch.label_field))
    for field in watch.facet_list.keys() & stored.fit_versions:
        if old[field].meaning == new[field].meaning:
            watch.facet_list[field].fit_version = version(field)
