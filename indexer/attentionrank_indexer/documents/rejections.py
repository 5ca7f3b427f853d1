"""Why `write` left a document untouched, as a short reason and as sentences for a person."""

from dataclasses import dataclass
from typing import Literal

from attentionrank_indexer.cluster.privileges import WHOLE_WRITE

NOT_PLAIN_JSON = "source_is_not_plain_json"
NumberReason = Literal["number_needs_privilege", "number_behind_pipeline", "number_beside_vectors"]
"""Why a document whose number an update would change cannot be written whole either."""

_AS_STRING = "write the document again with that number as a string"
_NUMBER_CURES: dict[str, str] = {
    "number_needs_privilege": f"Grant {WHOLE_WRITE} on the index, or {_AS_STRING}.",
    "number_behind_pipeline": (
        "Writing the whole document would run the index's final pipeline or its inference "
        f"again, so {_AS_STRING}."
    ),
    "number_beside_vectors": (
        "The index keeps vectors out of `_source`, and with them loses a number's spelling, "
        f"so {_AS_STRING}."
    ),
}
_LONGEST_FIELD = 100


@dataclass(frozen=True)
class Failure:
    """A document that has failed, or was left untouched."""

    index: str
    id: str
    reason: str


def number_reason(reason: NumberReason, field: str) -> str:
    return f"{reason}:{field[:_LONGEST_FIELD]}"


def explain_rejection(reason: str) -> tuple[str, str]:
    """The cause and the cure. Any reason but our own is the type of the engine's error."""
    kind, _, field = reason.partition(":")
    if kind in _NUMBER_CURES:
        return f"An update would change a number in the field {field}.", _NUMBER_CURES[kind]
    if reason == NOT_PLAIN_JSON:
        return (
            "The document's `_source` has comments or invalid UTF-8, which an update would change.",
            "Write the document again as plain JSON.",
        )
    return (
        f"The cluster refused the write ({reason}).",
        "Check that the document still fits the index's mapping.",
    )
