"""Which tagged documents an edit of the owner's phrase lists can affect."""

from functools import cache

from attentionrank.candidates.list_change import ListChange
from attentionrank.rules import Rules
from attentionrank.text.prose import cleaned, split
from attentionrank_indexer.documents.content import Content
from attentionrank_worker.tagging.documents import as_document


class ListEdit:
    def __init__(self, before: Rules, after: Rules) -> None:
        self._change = cache(lambda language: ListChange(before, after, language))
        self._is_none = before == after

    def affects(self, content: Content, language: str) -> bool:
        """Whether the document has the words of a changed entry, in its text or among its pins."""
        if self._is_none:
            return False
        words = split(cleaned(as_document(content)), language).words
        return self._change(language).affects([*words, *content.pinned])
