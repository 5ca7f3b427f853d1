"""A title and a short excerpt for a hit, as plain text."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from attentionrank_indexer.cluster.client import Json
from attentionrank_indexer.documents.content import strings_at
from attentionrank_indexer.search.typed_text import marking_pattern

_TITLE_NAMES = {"title", "headline", "subject"}
_TITLE_LENGTH = 200
_SNIPPET_LENGTH = 260
_LEAD_IN = 70
_SEARCHED_LENGTH = 200_000


@dataclass(frozen=True)
class Snippet:
    text: str
    marks: list[tuple[int, int]]
    """Where the query's words and the chosen tags stand in `text`."""


def title_and_body(source: Json, fields: Sequence[str]) -> tuple[str, str]:
    """Split the texts into a title, which may be "", and a body.

    The title is in a field named so, or is a short text that comes first.
    """
    texts = [(name, text) for name in fields for text in strings_at(source, name)]
    named = [n for n, (name, _) in enumerate(texts) if _TITLE_NAMES & {*name.lower().split(".")}]
    title = ""
    if named and len(texts[named[0]][1]) > _TITLE_LENGTH:  # It stays in the body, to be read whole.
        title = texts[named[0]][1][:_TITLE_LENGTH] + "…"
    elif named:
        _, title = texts.pop(named[0])
    elif texts and len(texts[0][1]) <= _TITLE_LENGTH:
        is_first_of_several = len(texts) > 1 or (len(fields) > 1 and texts[0][0] == fields[0])
        title = texts.pop(0)[1] if is_first_of_several else ""
    return title, "\n\n".join(text for _, text in texts)


def snippet(text: str, phrases: Sequence[str]) -> Snippet:
    text = " ".join(text[:_SEARCHED_LENGTH].split())
    spelled = filter(None, map(marking_pattern, sorted(phrases, key=len, reverse=True)))
    pattern = re.compile(rf"(?<!\w)(?:{'|'.join(spelled) or '(?!)'})(?!\w)", re.IGNORECASE)
    first = pattern.search(text)
    start = 0
    if first and first.end() > _SNIPPET_LENGTH - _LEAD_IN:
        start = text.find(" ", max(0, first.start() - _LEAD_IN), first.start()) + 1 or first.start()
    end = start + _SNIPPET_LENGTH
    if end < len(text) and " " in text[end - 30 : end]:
        end = text.rindex(" ", start, end)
    excerpt = "… " * (start > 0) + text[start:end] + " …" * (end < len(text))
    return Snippet(excerpt, [match.span() for match in pattern.finditer(excerpt)])
