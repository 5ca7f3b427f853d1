"""The editor of the Topics page. Edits wait in a draft, until Apply has shown what they change."""

from contextlib import suppress
from typing import Annotated, Literal

from fastapi import APIRouter, Form, Response, UploadFile

from attentionrank.errors import AttentionRankError
from attentionrank_indexer.corpus.examples import count_documents, unapplied_examples
from attentionrank_indexer.errors import Conflict
from attentionrank_worker.operations.list_edits import Action, Edit
from attentionrank_worker.teaching.applying import LastApply, apply, applying, topic_counts, undo
from attentionrank_worker.teaching.drafts import Rejection, reject
from attentionrank_worker.teaching.forecast import forecast
from attentionrank_worker.web.problems import EXPECTED, status_and_message
from attentionrank_worker.web.services import Shared
from attentionrank_worker.web.topics_view import TopicsView, View, WritableView
from attentionrank_worker.web.uploads import read_upload

_OF_ONE_TOPIC = ("rename", "move", "merge", "delete")

Field = Annotated[str, Form()]
Report = Literal["quality", "review"]
router = APIRouter(prefix="/topics", include_in_schema=False)


@router.get("/edit")
def forms(view: View, topic: str = "") -> Response:
    """The forms for one topic, or else those that add, upload and block."""
    return _forms_page(view, topic)


def _forms_page(view: TopicsView, label: str, status: int = 200, **values: object) -> Response:
    taxonomy = view.taxonomy
    labels = sorted((topic.label for topic in taxonomy.topics), key=str.casefold)
    return view.page("edit", status, topic=taxonomy.find(label), labels=labels, **values)


@router.post("/edit")
def add_edit(
    view: WritableView,
    action: Annotated[Action, Form()],
    facet: str = "",
    label: Field = "",
    to: Field = "",
    file: UploadFile | None = None,
    proposal: Field = "",
    back: Annotated[Report | None, Form()] = None,
    row: Annotated[int, Form()] = 0,
) -> Response:
    # Not the view's list, which is another one if the form's facet has been removed since.
    edit = Edit(action=action, list_name=facet or "topics", label=label, to=to, proposal=proposal)
    try:
        if action in ("upload", "upload_facets"):
            edit.label, edit.uploaded, edit.doubts = read_upload(file)
        view.draft.add(edit)
    except AttentionRankError as error:
        about = label if action in _OF_ONE_TOPIC else ""
        return _forms_page(view, about, 422, problem=str(error), typed=edit)
    if back:
        return view.redirect(f"/topics/{back}", f"#proposal-{row}")
    if action in ("add", *_OF_ONE_TOPIC):
        edited = edit.to if action in ("rename", "merge") else edit.label
        if action == "delete" and (deleted := view.taxonomy.find(label)):
            edited = next(iter(deleted.parents), "")  # Its own row is gone.
        return view.redirect("/topics", "#edited", edited=edited)
    is_whole_list = edit.uploaded or action == "remove_facet"
    return view.redirect("/topics/apply" if is_whole_list else "/topics/edit")


@router.post("/reject")
def reject_proposal(
    services: Shared,
    view: WritableView,
    proposal: Annotated[str, Form(max_length=64)],
    back: Annotated[Report, Form()],
    row: Annotated[int, Form()],
) -> Response:
    # A review is of no one list.
    name = view.list_name if back == "quality" else "topics"
    reject(services.state, view.watch, name, proposal)
    return view.redirect(f"/topics/{back}", f"#proposal-{row}")


@router.post("/unreject")
def take_back_rejections(
    services: Shared, view: WritableView, back: Annotated[Report, Form()]
) -> Response:
    services.state.delete(Rejection, view.rejections)
    return view.redirect(f"/topics/{back}")


@router.post("/discard")
def discard(view: WritableView, edit: Annotated[list[str], Form()]) -> Response:
    view.draft.drop(edit)
    return view.redirect("/topics/apply")


@router.get("/apply")
def before_apply(services: Shared, view: View, outdated: bool = False) -> Response:
    state, watch, changes = services.state, view.watch, view.draft.changes
    examples, counted = count_documents(unapplied_examples(state, watch)), None
    status, problem = 200, ""
    try:
        if changes or examples:
            with services.watch_extractor(watch):
                counted = forecast(state, watch, changes)
    except EXPECTED as error:  # The page still lists the edits, since one may be the cause.
        status, problem = status_and_message(error)
    values = {"examples": examples, "forecast": counted, "problem": problem, "outdated": outdated}
    return view.page("apply", status, **values)


@router.post("/apply")
def apply_draft(services: Shared, view: WritableView, seen: Field) -> Response:
    with suppress(Conflict), services.watch_extractor(view.watch):
        if seen == view.draft.fingerprint:
            apply(services.state, view.watch, view.draft.changes)
            view.draft.drop([edit.id for edit in view.draft.edits])
            return view.redirect("/topics/applied")
    return view.redirect("/topics/apply", outdated=1)


@router.get("/applied")
def after_apply(services: Shared, view: View, outdated: bool = False) -> Response:
    state, watch = services.state, view.watch
    last, work = state.get(LastApply, watch.watch_id), applying(state, services.coordination, watch)
    before, now = (last.counts, topic_counts(state, watch)) if last and not work else ({}, {})
    rows = (
        (label, before[key][1] if key in before else 0, count if key in now else 0)
        for key, (label, count) in (before | now).items()
    )
    return view.page(
        "applied",
        last=last,
        examples=count_documents(last.examples) if last else 0,
        work=work,
        changes=sorted((r for r in rows if r[1] != r[2]), key=lambda r: -abs(r[2] - r[1])),
        outdated=outdated,
    )


@router.post("/undo")
def undo_apply(services: Shared, view: WritableView, id: Field) -> Response:
    try:
        with services.watch_extractor(view.watch):
            undo(services.state, view.watch, id)
    except Conflict:
        return view.redirect("/topics/applied", outdated=1)
    return view.redirect("/topics/applied")
