"""One document's result as `extract --json` and the HTTP API give it."""

from typing import Any

from attentionrank.results import Keyphrase, Result
from attentionrank.text.document import Document


def result_line(
    id_: object, result: Result, document: Document, has_fields: bool = False
) -> dict[str, Any]:
    """Spans point into the text, or the title; or, with `has_fields`, into all of them joined."""
    offset = 0 if has_fields else max(document.offsets())
    keyphrases = [_keyphrase(keyphrase, offset) for keyphrase in result.keyphrases]
    return {
        "id": id_,
        "status": result.status,
        "reason": result.reason,
        "language": result.language,
        "keyphrases": keyphrases,
    }


def _keyphrase(keyphrase: Keyphrase, offset: int) -> dict[str, Any]:
    return {
        "text": keyphrase.text,
        "tag": keyphrase.tag,
        "score": round(keyphrase.score, 4),
        "spans": [
            (start - offset, end - offset) for start, end in keyphrase.spans if start >= offset
        ],
        "title_spans": [span for span in keyphrase.spans if span[0] < offset],
    }
