"""What all parts of the Topics page share: the watch, the list on show, and the editor's draft."""

from functools import partial
from typing import Annotated
from uuid import uuid4

from fastapi import Cookie, Depends, Response
from fastapi.responses import RedirectResponse

from attentionrank.taxonomy import Taxonomy
from attentionrank.topics.findings import Finding
from attentionrank_indexer.documents.facet_fields import facet_field
from attentionrank_indexer.watches.watch import Watch, find_watch
from attentionrank_worker.operations.topics import list_title
from attentionrank_worker.tagging.topic_list import field_of_list, list_name
from attentionrank_worker.teaching.answers import read_only_reason
from attentionrank_worker.teaching.drafts import DRAFT_SECONDS, EditorsDraft, Rejection
from attentionrank_worker.web.api import Index
from attentionrank_worker.web.links import link
from attentionrank_worker.web.responses import page
from attentionrank_worker.web.search_state import SearchState
from attentionrank_worker.web.services import Shared

_COOKIE = "attentionrank_editor"
Editor = Annotated[str, Cookie(alias=_COOKIE)]
"""The random name that tells one browser's edits from another's. It grants nothing."""


class TopicsView:
    def __init__(
        self, services: Shared, index: Index, facet: str = "", editor: Editor = ""
    ) -> None:
        self._state, self._editor = services.state, editor or uuid4().hex
        self.watch = watch = find_watch(services.state, index)
        self._names = ["topics"] * bool(watch.topics_field) + list(map(list_name, watch.facet_list))
        self.list_name = facet if facet in self._names else next(iter(self._names), "topics")
        self._facet = "" if self.list_name == "topics" else self.list_name
        self.draft = EditorsDraft(services.state, watch, self._editor)

    @property
    def taxonomy(self) -> Taxonomy:
        """The list on show, with the editor's edits."""
        return Taxonomy(self.draft.lists.by_name.get(self.list_name, ()))

    @property
    def rejections(self) -> list[str]:
        """The keys of the watch's rejected proposals."""
        return self._state.keys(Rejection, self.watch.watch_id)

    def page(self, name: str, status_code: int = 200, **values: object) -> Response:
        """Render a template that extends topics_base.html."""
        shared = {
            "indices": self._state.keys(Watch),
            "index": self.watch.name,
            "watch": self.watch,
            "facet": self._facet,
            "lists": {name: list_title(self.watch, name) for name in self._names},
            "search_for": partial(search_address, self.watch, self.list_name),
            "read_only": read_only_reason(self._state, self.watch),
            "draft": self.draft,
            "accepting": _edit_that_accepts,
        }
        return page(name, status_code, **shared | values)

    def redirect(self, path: str, fragment: str = "", **query: object) -> Response:
        """Lead on after a form, and have the browser remember whose draft is its own."""
        address = link(path, index=self.watch.name, facet=self._facet, **query)
        response = RedirectResponse(address + fragment, 303)
        response.set_cookie(_COOKIE, self._editor, DRAFT_SECONDS, path="/topics", httponly=True)
        return response


View = Annotated[TopicsView, Depends()]


def _writable(services: Shared, view: View) -> TopicsView:
    services.writable_watch(view.watch.name)
    return view


WritableView = Annotated[TopicsView, Depends(_writable)]


def group_of(name: str) -> str:
    """What a search calls the topics, or the facet with this NAME."""
    return str(facet_field(field_of_list(name)).group)


def search_address(watch: Watch, name: str, label: str) -> str:
    return SearchState(watch.name).toggled(group_of(name), label)


def _edit_that_accepts(finding: Finding) -> dict[str, str]:
    """The fields of the form for a proposal's edit."""
    about, into = finding.about, finding.into
    assert about, "Advice has nothing to accept."
    if about.group == "tag":
        action = "synonym" if into else "block"
        return {"action": action, "label": about.entry, "to": into.entry if into else ""}
    if into:
        action = "merge" if into.group == "topic" else "rename"
        return {"action": action, "label": about.value, "to": into.value}
    return {"action": "add" if finding.action == "add" else "delete", "label": about.value}
