"""What an edit of the lists or of the topics means for a document that is already tagged."""

from functools import cache

from attentionrank.candidates.list_change import ListChange
from attentionrank.text.document import Document
from attentionrank.text.prose import cleaned, split
from attentionrank.topics.model import TopicModel
from attentionrank_worker.tagging.tag_settings import TagSettings


class SmallEdit:
    def __init__(
        self, before: TagSettings, after: TagSettings, topics: TopicModel | None, same_fit: bool
    ) -> None:
        self._lists = cache(lambda language: ListChange(before.rules, after.rules, language))
        self._has_same_rules = before.rules == after.rules
        old, new = (
            {
                topic.id: (topic.label, topic.parents)
                for topic in topics.listed(s.rules, s.owners_list)
            }
            if topics
            else {}
            for s in (before, after)
        )
        self.changes_list = old != new
        """A topic has another label or parent, or has gone. The stamp's ids are enough for that."""
        # Topics compete with each other and go by meaning, so no word shows whom a new one suits.
        has_new_topic = not new.keys() <= old.keys()
        self._affects_all = not same_fit or has_new_topic or before.limits != after.limits

    def needs_model(self, document: Document, language: str) -> bool:
        if self._affects_all or self._has_same_rules:
            return self._affects_all
        return self._lists(language).affects(split(cleaned(document), language).words)
