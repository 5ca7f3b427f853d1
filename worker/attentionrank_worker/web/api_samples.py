"""A sample request and reply for each route. They are shown in /docs and in openapi.json."""

from typing import Any

from attentionrank_indexer.ingest.protocol import source_keys
from attentionrank_indexer.watches.watch import Watch

_TEXT = "A heat pump warms the house."
_INDEX = "articles"


_EXTRACT = (
    {"text": "A heat pump warms a house in Oslo."},
    {
        "id": None,
        "status": "tagged",
        "reason": None,
        "language": "en",
        "keyphrases": [
            {
                "text": "heat pump",
                "tag": "heat pump",
                "score": 1.0,
                "spans": [[2, 11]],
                "title_spans": [],
            }
        ],
        "topics": [
            {"id": "energy", "label": "Energy", "score": 0.8, "parents": []},
            {"id": "heating", "label": "Heating", "score": 0.8, "parents": ["Energy"]},
        ],
        "names": [
            {
                "text": "Oslo",
                "label": "Oslo",
                "type": "place",
                "spans": [[29, 33]],
                "title_spans": [],
            }
        ],
        "fields": {
            "keyphrases": ["heat pump"],
            "keyphrases_topics": ["Energy", "Heating"],
            "keyphrases_paths": {"lvl0": ["Energy"], "lvl1": ["Energy > Heating"]},
            "keyphrases_names": {"place": ["Oslo"]},
            "keyphrases_meta": "…",
        },
    },
)
_INGEST = (
    {"plain": {"index": _INDEX, "keys": ["body", "title"], "source": {"body": _TEXT}}},
    {"fields": '{"keyphrases": ["heat pump", "house"], "keyphrases_meta": {…}}'},
)
_SEARCH = (
    {"index": _INDEX, "query": "heat pump", "size": 1, "facets": 1},
    {
        "total": 12,
        "hits": [
            {
                "index": _INDEX,
                "id": "7",
                "routing": None,
                "score": 103.2,
                "title": "Heating",
                "snippet": {"text": _TEXT, "marks": [[2, 11]]},
                "tags": ["heat pump", "house"],
                "groups": {"topic": ["Energy"]},
            }
        ],
        "facets": [{"tag": "heat pump", "count": 9, "group": "tag", "parents": []}],
        "request": {"query": "…", "aggs": "…"},
        "groups": {"topic": [{"tag": "Energy", "count": 11, "group": "topic", "parents": []}]},
        "has_all_words": True,
    },
)
_COMPLETE = (
    {"index": _INDEX, "query": "hea"},
    [
        {"tag": "Health", "count": 20, "group": "topic", "parents": []},
        {"tag": "heat pump", "count": 9, "group": "tag", "parents": []},
    ],
)
_STATUS: tuple[dict[str, Any], object] = (
    {},
    {
        "workers": 1,
        "processes": 2,
        "dispatcher": True,
        "watches": [
            {
                "index": _INDEX,
                "fields": {"title": 2.0, "body": 1.0},
                "target": "keyphrases",
                "version": "3f9a1c07be52",
                "documents": 500,
                "stamped": 500,
                "coverage": 1.0,
                "outdated": 0,
                "shared": 0,
                "with_topics": 470,
                "without_topics": 30,
                "share_without_topic": 0.06,
                "topics_have_slipped": False,
                "statuses": {"tagged": 499, "empty": 1, "skipped": 0, "failed": 0},
                "reasons": {"empty": {"no_text": 1}},
                "languages": {"en": 499},
                "set_aside": {},
                "paused": False,
                "write_back": True,
                "backfill": True,
                "waiting": {"live": 0, "backfill": 0, "retag": 0},
                "lag_seconds": 0,
                "rate": 0,
                "rate_limit": None,
                "seconds_left": 0,
                "df": {
                    "snapshot": 1760000000,
                    "documents": 500,
                    "age_seconds": 90,
                    "in_use": True,
                    "is_outdated": False,
                },
                "topics": {"field": "keyphrases_topics", "origin": "found", "count": 24},
                "facets": {},
                "name_fields": {"place": "keyphrases_names.place"},
                "blocking": [],
                "needs_person": False,
                "advice": [],
            }
        ],
    },
)
_TAUGHT = {"topics": ["Heating"], "facets": {"season": ["Winter"]}}
_LABELLED = {"id": "7", "member": _INDEX, "routing": "", **_TAUGHT, "model": None}
_TO_LABEL = _LABELLED | {"id": "9", "by": None, "further": ["Energy"], "title": "", "text": _TEXT}
_EXAMPLES = (
    {"index": _INDEX, "size": 1},
    {"examples": [_LABELLED | {"by": "person"}], "documents": [_TO_LABEL]},
)
_STORE = ({"index": _INDEX, "examples": [], "apply": False}, {"stored": 0})
_BY_ROUTE: dict[str, tuple[Any, object]] = {
    "get /api/examples": _EXAMPLES,
    "post /api/examples": _STORE,
    "post /api/extract": _EXTRACT,
    "post /api/ingest": _INGEST,
    "get /api/search": _SEARCH,
    "get /api/complete": _COMPLETE,
    "get /api/status": _STATUS,
}


def request_about(watch: Watch, request: dict[str, Any]) -> dict[str, Any]:
    """A sample request, made to work on this watch."""
    if "plain" in request:
        source = {list(watch.fields)[-1]: _TEXT}
        return {"plain": {"index": watch.name, "keys": source_keys(watch), "source": source}}
    return request | {"index": watch.name} if request else request


def add_samples(openapi: dict[str, Any]) -> None:
    """To the finished schema, since FastAPI would drop their nulls."""
    for path, methods in openapi["paths"].items():
        for method, route in methods.items():
            request, reply = _BY_ROUTE[f"{method} {path}"]
            route["x-example-request"] = request
            route["responses"]["200"]["content"]["application/json"]["example"] = reply
