"""Which documents can get other tags after an edit of the lists or of the topics."""

from collections.abc import Sequence

from attentionrank.candidates.list_change import ListChange
from attentionrank.candidates.phrase_lists import PhraseLists
from attentionrank.text.document import Document
from attentionrank.text.languages import load_language
from attentionrank.text.prose import cleaned, split
from attentionrank.topics.index import TopicIndex
from attentionrank_worker.tagging.tag_settings import TagSettings


class SmallEdit:
    """For the documents of one language."""

    def __init__(
        self, before: TagSettings, after: TagSettings, topics: TopicIndex | None, language: str
    ) -> None:
        self._language, self._lists = language, ListChange(before.rules, after.rules, language)
        # Topics compete with each other and go by meaning, so no word shows whom a new one suits.
        self._affects_all = (before.topics, before.topic_count) != (after.topics, after.topic_count)
        self._labels: set[str] = set()
        """The found topics that the lists now block or name otherwise, as documents hold them."""
        if topics and topics.origin == "found":
            old, new = (PhraseLists(own.rules, load_language(language)) for own in (before, after))
            for topic in topics.topics:
                label = topics.listed_label(topic.label, old)
                if label != topics.listed_label(topic.label, new):
                    self._affects_all |= label is None  # No document shows a blocked topic.
                    self._labels.add(label or "")

    def affects(self, document: Document, stored_topics: Sequence[str]) -> bool:
        if self._affects_all or not self._labels.isdisjoint(stored_topics):
            return True
        return self._lists.affects(split(cleaned(document), self._language).words)
