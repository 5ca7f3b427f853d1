"""Why a text has no tags, or only some: the cause and the cure, in sentences."""

from attentionrank.frequencies import MIN_DOCUMENTS
from attentionrank.text.languages import NAMES

_CAUSES_AND_CURES = {
    "sampled": (
        "The text is very long, so only parts from all over it were read.",
        "Split it to have all of it read.",
    ),
    "no_text": ("There is no text to read.", "Check that the right fields are named."),
    "no_phrases": ("No phrase of the text is worth a tag.", ""),
    "too_long": ("The text has over 10 million characters.", "Split it into parts."),
}


def describe(reason: str) -> tuple[str, str] | None:
    """The cause and the cure. None for a reason that no extractor gives."""
    if not reason.startswith("language_"):
        return _CAUSES_AND_CURES.get(reason)
    code = reason.removeprefix("language_")
    if code in NAMES:
        return (
            f"The text is in {language_name(code)}, which is not turned on.",
            f"Use --languages auto, or add {code} to --languages.",
        )
    return (
        f"The text seems to be in {language_name(code)}, which cannot be tagged.",
        "If all your texts are English, use --language en.",
    )


def has_cure(reason: str) -> bool:
    return not reason.startswith("language_") or reason.removeprefix("language_") in NAMES


def language_name(code: str) -> str:
    from babel import Locale

    return str(Locale("en").languages.get(code, f"the language “{code}”"))


def too_few_documents(most: int) -> str:
    """Why there are no topics yet. `most` counts the documents in the commonest language."""
    return (
        f"Topics wait for {MIN_DOCUMENTS} documents in one language, and there are {most}. "
        "Your own list works at any size: --topics FILE."
    )
