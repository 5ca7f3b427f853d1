"""HTML and JSON replies that carry any text safely, lone surrogates included."""

import json
from collections.abc import Collection, Iterator
from typing import Any

from jinja2 import Environment, PackageLoader
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response

from attentionrank_indexer.search.results import SearchHit
from attentionrank_indexer.search.searcher import Pairs
from attentionrank_indexer.search.snippets import Snippet
from attentionrank_worker.presentation.reasons import cause, cause_and_cure
from attentionrank_worker.presentation.units import counted, duration, percent, rate
from attentionrank_worker.web.links import link
from attentionrank_worker.web.search_state import SearchState

_EXTRA_HEADERS = {
    401: {"www-authenticate": 'Basic realm="attentionrank"'},
    429: {"retry-after": "1"},
    503: {"retry-after": "5"},
}


class Json(JSONResponse):
    def render(self, content: Any) -> bytes:
        return json.dumps(content).encode()


def _pieces(snippet: Snippet) -> Iterator[tuple[str, bool]]:
    position = 0
    for start, end in snippet.marks:
        yield snippet.text[position:start], False
        yield snippet.text[start:end], True
        position = end
    yield snippet.text[position:], False


def _pairs(hit: SearchHit) -> Pairs:
    groups = {**hit.groups, "tag": hit.tags}
    return [(group, value) for group, values in groups.items() for value in values]


def _each_once(pairs: Pairs, marked: Collection[tuple[str, str]]) -> Pairs:
    """Keep each value once: the first that is marked, or else the first.

    Japan may be a topic, a place and a keyphrase.
    """
    kept: dict[str, tuple[str, str]] = {}
    for group, value in sorted(pairs, key=lambda pair: pair not in marked):
        kept.setdefault(value.casefold(), (group, value))
    return [pair for pair in pairs if pair in kept.values()]


_TEMPLATES = Environment(
    loader=PackageLoader(__package__), autoescape=True, trim_blocks=True, lstrip_blocks=True
)
_TEMPLATES.globals.update(link=link)
_TEMPLATES.filters.update(
    pieces=_pieces,
    pairs=_pairs,
    each_once=_each_once,
    cause=cause,
    cause_and_cure=cause_and_cure,
    counted=counted,
    percent=percent,
    rate=rate,
    duration=duration,
    number="{:,.0f}".format,
    json=lambda value: json.dumps(value, indent=2, ensure_ascii=False),
)


def page(name: str, status_code: int = 200, **values: object) -> HTMLResponse:
    html = _TEMPLATES.get_template(f"{name}.html").render(page=name, **values)
    return HTMLResponse(html.encode(errors="replace"), status_code)


def download(name: str, text: str, media_type: str = "text/plain") -> Response:
    headers = {"content-disposition": f'attachment; filename="{name}"'}
    return Response(text.encode(errors="replace"), media_type=media_type, headers=headers)


def problem(request: Request, status_code: int, message: str) -> Response:
    if request.scope["path"].startswith(("/api/", "/teach/")):
        response: Response = Json({"detail": message}, status_code)
    else:
        path, back = request.scope["path"], _way_back(request, status_code)
        response = page(
            "problem", status_code, code=status_code, message=message, path=path, back=back
        )
    response.headers.update(_EXTRA_HEADERS.get(status_code, {}))
    return response


def _way_back(request: Request, status_code: int) -> str:
    """The address of the same search, without the part that may be at fault."""
    state = SearchState.of(request.query_params)
    if request.scope["path"] != "/" or status_code not in (400, 404):
        return state.address()
    return link("/", index=state.index if status_code == 400 else None, query=state.query)
