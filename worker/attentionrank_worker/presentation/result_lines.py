"""One document's result as `extract --json` and the HTTP API give it."""

from collections.abc import Collection, Sequence
from typing import Any

from attentionrank.results import NAME_KINDS, Keyphrase, Result, TopicScore
from attentionrank.text.document import Document


def result_line(
    id_: object,
    result: Result,
    document: Document,
    has_fields: bool = False,
    kinds: Collection[str] = NAME_KINDS,
) -> dict[str, Any]:
    """One document's result as JSON.

    Spans point into the text, or the title; or, with `has_fields`, into all of them joined.
    """
    offset = 0 if has_fields else max(document.offsets())
    keyphrases = [_keyphrase(keyphrase, offset) for keyphrase in result.keyphrases]
    return {
        "id": id_,
        "status": result.status,
        "reason": result.reason,
        "language": result.language,
        "keyphrases": keyphrases,
        "topics": list(map(_topic, result.topics)),
        "names": [
            {
                "text": name.text,
                "label": name.label,
                "type": name.type,
                **_spans(name.spans, offset),
            }
            for name in result.names
            if name.type in kinds
        ],
        "facets": {name: list(map(_topic, values)) for name, values in result.facets.items()},
    }


def _topic(topic: TopicScore) -> dict[str, Any]:
    score = round(topic.score, 4)
    return {"id": topic.id, "label": topic.label, "score": score, "parents": topic.parents}


def _keyphrase(keyphrase: Keyphrase, offset: int) -> dict[str, Any]:
    return {
        "text": keyphrase.text,
        "tag": keyphrase.tag,
        "score": round(keyphrase.score, 4),
        **_spans(keyphrase.spans, offset),
    }


def _spans(spans: Sequence[tuple[int, int]], offset: int) -> dict[str, Any]:
    return {
        "spans": [(start - offset, end - offset) for start, end in spans if start >= offset],
        "title_spans": [span for span in spans if span[0] < offset],
    }
