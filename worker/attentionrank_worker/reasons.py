"""The sentences for a stamp's reason and for what blocks a watch, on the pages and in the terminal."""

from attentionrank.text.languages import NAMES

NO_WORKER = "No worker is running. Start one: attentionrank worker"
NO_SNAPSHOT_YET = "The backfill waits for the first df snapshot, which is being counted."

_CAUSES_AND_CURES = {
    "sampled": (
        "The text is very long, so parts from all over it were read.",
        "Split it to have all of it read.",
    ),
    "no_text": ("There is no text to read.", "Check that the right fields are named."),
    "no_phrases": ("No phrase of the text is worth a tag.", ""),
    "too_long": ("The text has over 10 million characters.", "Split it into parts."),
    "crashed": (
        "The text killed or hung a worker four times.",
        "Give the worker more memory, or raise ATTENTIONRANK_TASK_TIME_LIMIT.",
    ),
    "field_holds_other_data": (
        "The field for the tags holds data that is not ours.",
        "Remove that data, or choose another field with --target.",
    ),
    "newer_stamp_format": (
        "A newer attentionrank tagged the document.",
        "Upgrade this one.",
    ),
}


def cause(reason: str) -> str:
    return _cause_and_cure(reason)[0]


def cause_and_cure(reason: str) -> str:
    return " ".join(_cause_and_cure(reason)).strip()


def paused(index: str) -> str:
    return f"Paused. Go on with: attentionrank resume {index}"


def language_name(code: str) -> str:
    from babel import Locale

    return str(Locale("en").languages.get(code, f"the language “{code}”"))


def _cause_and_cure(reason: str) -> tuple[str, str]:
    if reason in _CAUSES_AND_CURES:
        return _CAUSES_AND_CURES[reason]
    if reason.startswith("language_"):
        return _about_language(reason.removeprefix("language_"))
    # The engine's errors are in lower case, and Python's are not.
    if reason.islower():
        return (
            f"The cluster refused the write ({reason}).",
            "Check that the document still fits the index's mapping.",
        )
    return (
        f"Tagging raised an error ({reason}).",
        "The worker's log says where; please report it.",
    )


def _about_language(code: str) -> tuple[str, str]:
    name = language_name(code)
    if code in NAMES:
        return (
            f"The text is in {name}, which is not turned on.",
            f"Use --languages auto, or add {code} to --languages.",
        )
    return (
        f"The text seems to be in {name}, which cannot be tagged.",
        "If it is really English, use --language en.",
    )
