"""Turn an error into its HTTP status and a sentence that names the cause."""

from collections.abc import Iterable, Mapping, Sequence
from difflib import get_close_matches
from typing import Any

from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from attentionrank.errors import AttentionRankError, ModelError
from attentionrank_indexer.errors import Conflict, Forbidden, IndexerError, Missing, Unavailable
from attentionrank_worker.errors import WorkerError

EXPECTED = (AttentionRankError, IndexerError, WorkerError, HTTPException, RequestValidationError)
_PLAINER = {
    "Not Found": "There is nothing at this address. Check it.",
    "Method Not Allowed": "This address does not take that method. See /docs.",
}


def status_and_message(error: Exception) -> tuple[int, str]:
    if isinstance(error, HTTPException):
        return error.status_code, _PLAINER.get(error.detail, error.detail)
    if isinstance(error, RequestValidationError):
        return 422, _invalid(error.errors()[0])
    if isinstance(error, Conflict):
        return 409, str(error)
    is_down = isinstance(error, Unavailable | Forbidden | ModelError | WorkerError)
    return 503 if is_down else 404 if isinstance(error, Missing) else 400, str(error)


def unknown_parameters(given: Iterable[str], known: Sequence[str]) -> list[str]:
    """A sentence for each of the `given` names that is not `known`, with the nearest that is."""
    return [
        f"There is no parameter `{name[:40]}`. "
        + (f"The nearest is `{nearest[0]}`." if nearest else "This address takes none.")
        for name in given
        if name not in known
        for nearest in [get_close_matches(name[:40].lower(), known, n=1, cutoff=0)]
    ]


def place_in_batch(position: int) -> str:
    return f"Item {position + 1} of the batch (documents[{position}])"


def _invalid(error: Mapping[str, Any]) -> str:
    """A sentence for an error of pydantic, whose place is like ("body", "documents", 2, "text")."""
    _, *place = error["loc"]
    if error["type"] == "json_invalid" or not (place or error["type"] == "value_error"):
        return "The body is not a JSON object. Send one, with content-type: application/json."
    subject = ""
    if len(place) > 1 and place[0] == "documents":
        subject, place = f"{place_in_batch(place[1])}: ", place[2:]
    if error["type"] == "value_error":  # From a check of ours.
        return f"{subject}{error['ctx']['error']}"
    name = f"`{place[0]}`" if place else "It"
    if error["type"] in ("extra_forbidden", "unexpected_keyword_argument"):
        return f"{subject}There is no key `{str(place[-1])[:40]}`. See /docs."
    if error["type"] == "missing":
        return f"{subject}{name} is missing. Add it."
    if error["type"] in ("model_type", "model_attributes_type", "dict_type"):
        return f"{subject}{name} should be an object."
    _, should, rule = error["msg"].partition(" should ")
    return f"{subject}{name} should {rule}." if should else f"{subject}{name}: {error['msg']}."
