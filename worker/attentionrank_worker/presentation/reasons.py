"""The sentences for a stamp's reason, on the pages and in the terminal."""

from attentionrank.reasons import describe
from attentionrank_indexer.documents.rejections import explain_rejection

_CAUSES_AND_CURES = {
    "crashed": (
        "The text killed or hung a worker four times.",
        "Give the worker more memory, or raise ATTENTIONRANK_TASK_TIME_LIMIT.",
    ),
    "field_holds_other_data": (
        "The field for the tags holds data that is not ours.",
        "Remove that data, or choose another field with --target.",
    ),
    "writer_forbidden": (
        "The user who wrote the document may not call the ingest pipeline's model.",
        "Grant them cluster:admin/opensearch/ml/predict, as `attentionrank privileges INDEX --for "
        "writer` prints it, and access to the model's group. Then write the document again.",
    ),
    "newer_stamp_format": ("A newer attentionrank tagged the document.", "Upgrade this one."),
}


def cause(reason: str) -> str:
    return _cause_and_cure(reason)[0]


def cause_and_cure(reason: str) -> str:
    return " ".join(_cause_and_cure(reason)).strip()


def _cause_and_cure(reason: str) -> tuple[str, str]:
    if known := describe(reason) or _CAUSES_AND_CURES.get(reason):
        return known
    # The reasons of a write are in lower case up to a field's name, and Python's errors are not.
    if reason.partition(":")[0].islower():
        return explain_rejection(reason)
    return (
        f"Tagging raised an error ({reason}).",
        "The worker's log says where; please report it.",
    )
