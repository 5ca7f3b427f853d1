"""One document's result as `extract --json` and the HTTP API give it."""

from collections.abc import Collection
from typing import Any

from attentionrank.results import NAME_KINDS, Keyphrase, Name, Result, TopicScore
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
    keyphrases = [_phrase(k, offset, tag=k.tag, score=round(k.score, 4)) for k in result.keyphrases]
    names = [
        _phrase(n, offset, label=n.label, type=n.type) for n in result.names if n.type in kinds
    ]
    return {
        "id": id_,
        "status": result.status,
        "reason": result.reason,
        "language": result.language,
        "keyphrases": keyphrases,
        "topics": list(map(_topic, result.topics)),
        "names": names,
        "facets": {name: list(map(_topic, values)) for name, values in result.facets.items()},
    }


def _topic(topic: TopicScore) -> dict[str, Any]:
    score = round(topic.score, 4)
    return {"id": topic.id, "label": topic.label, "score": score, "parents": topic.parents}


def _phrase(phrase: Keyphrase | Name, offset: int, **values: object) -> dict[str, Any]:
    spans = [(start - offset, end - offset) for start, end in phrase.spans if start >= offset]
    title_spans = [span for span in phrase.spans if span[0] < offset]
    return {"text": phrase.text, **values, "spans": spans, "title_spans": title_spans}
