"""A title and a short excerpt for a hit, as plain text."""

import re
from dataclasses import dataclass

_TITLE_LENGTH = 200
_SNIPPET_LENGTH = 260
_LEAD_IN = 70
_SEARCHED_LENGTH = 200_000


@dataclass(frozen=True)
class Snippet:
    text: str
    marks: list[tuple[int, int]]
    """Where the query's words and the chosen tags stand in `text`."""


def title_of(texts: list[str]) -> tuple[str, str]:
    """A short first text before others is the title. Returns it, or "", and the rest."""
    has_title = len(texts) > 1 and len(texts[0]) <= _TITLE_LENGTH
    return texts[0] if has_title else "", " ".join(texts[has_title:])


def snippet(text: str, phrases: list[str]) -> Snippet:
    text = " ".join(text[:_SEARCHED_LENGTH].split())
    spelled = (
        r"[\s-]".join(map(re.escape, phrase.split()))
        for phrase in sorted(phrases, key=len, reverse=True)
    )
    pattern = re.compile(
        rf"(?<!\w)(?:{'|'.join(filter(None, spelled)) or '(?!)'})(?:e?s)?(?!\w)", re.IGNORECASE
    )
    first = pattern.search(text)
    start = 0
    if first and first.end() > _SNIPPET_LENGTH - _LEAD_IN:
        start = text.find(" ", max(0, first.start() - _LEAD_IN), first.start()) + 1 or first.start()
    end = start + _SNIPPET_LENGTH
    if end < len(text) and " " in text[end - 30 : end]:
        end = text.rindex(" ", start, end)
    excerpt = "… " * (start > 0) + text[start:end] + " …" * (end < len(text))
    return Snippet(excerpt, [match.span() for match in pattern.finditer(excerpt)])
