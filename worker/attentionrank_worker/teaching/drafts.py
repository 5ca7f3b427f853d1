"""The edits that wait for Apply, and the rejected proposals. The state index keeps both."""

import time
from collections.abc import Callable, Collection, Sequence
from typing import Any

from attentionrank.errors import AttentionRankError
from attentionrank.topics.findings import Finding
from attentionrank_indexer.documents.content import short_hash
from attentionrank_indexer.watches.store import State, StateRecord
from attentionrank_indexer.watches.watch import Watch
from attentionrank_worker.operations.list_edits import Edit, Lists

DRAFT_SECONDS = 30 * 86400
"""How long edits wait for an editor who does not come back."""


class StoredEdits(StateRecord):
    kind = "edits"
    version: str = ""
    """The version of the lists that the first edit was made on."""
    edits: list[Edit] = []
    changed_at: float = 0


class Rejection(StateRecord):
    """A rejected proposal. Its key is made of the watch's id, the list's name and the finding's."""

    kind = "rejection"


class EditorsDraft:
    """One editor's edits, laid over the lists in use. So they outlast another editor's Apply."""

    def __init__(self, state: State, watch: Watch, editor: str) -> None:
        self._state, key = state, f"{watch.watch_id}:{short_hash(editor)}"
        new = StoredEdits(key=key, watch_id=watch.watch_id, changed_at=time.time())
        self._stored = state.get(StoredEdits, key) or new
        self.edits, self.in_use = self._stored.edits, Lists.in_use(state, watch)
        self.lists = self.in_use
        self.problems: dict[str, str] = {}
        """Why an edit no longer fits and is left out, by its id."""
        for edit in self.edits:
            try:
                self.lists = edit.applied_to(self.lists)
            except AttentionRankError as error:
                self.problems[edit.id] = str(error)

    @property
    def changes(self) -> dict[str, Any]:
        return self.lists.without_unused_labels(self.in_use).changes_from(self.in_use)

    @property
    def is_overtaken(self) -> bool:
        """Whether someone else has changed the lists since the first of these edits."""
        return bool(self.edits) and self._stored.version != self.in_use.version

    @property
    def fingerprint(self) -> str:
        """What an Apply must name, to show that its editor has seen these lists and edits."""
        return short_hash([self.in_use.version, [edit.id for edit in self.edits]])

    def add(self, edit: Edit) -> None:
        edit.applied_to(self.lists)
        self._change(lambda edits: [*edits, edit])

    def drop(self, ids: Collection[str]) -> None:
        if ids:
            self._change(lambda edits: [edit for edit in edits if edit.id not in ids])

    def _change(self, changed: Callable[[list[Edit]], list[Edit]]) -> None:
        def change(stored: StoredEdits) -> None:
            stored.version = stored.version if stored.edits else self.in_use.version
            stored.edits, stored.changed_at = changed(stored.edits), time.time()

        if self._state.create(self._stored):  # Each new draft clears the abandoned ones away.
            drafts = self._state.get_all(StoredEdits, self._stored.watch_id)
            abandoned = [d.key for d in drafts if time.time() - d.changed_at > DRAFT_SECONDS]
            self._state.delete(StoredEdits, abandoned)
        self._state.update(StoredEdits, self._stored.key, change)


def reject(state: State, watch: Watch, list_name: str, key: str) -> None:
    state.create(Rejection(key=f"{watch.watch_id}:{list_name}:{key}", watch_id=watch.watch_id))


def unrejected(
    state: State, watch: Watch, findings: Sequence[Finding], list_name: str = "topics"
) -> list[Finding]:
    by_key = {f"{watch.watch_id}:{list_name}:{finding.key}": finding for finding in findings}
    rejected = state.get_many(Rejection, list(by_key))
    return [finding for key, finding in by_key.items() if key not in rejected]
