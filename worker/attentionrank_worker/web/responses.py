"""HTML and JSON replies that carry any text safely, lone surrogates included."""

import json
from collections.abc import Iterator
from typing import Any
from urllib.parse import urlencode

from jinja2 import Environment, PackageLoader
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response

from attentionrank_indexer.search.snippets import Snippet
from attentionrank_worker.units import duration

_EXTRA_HEADERS = {
    401: {"www-authenticate": 'Basic realm="attentionrank"'},
    429: {"retry-after": "1"},
    503: {"retry-after": "5"},
}


class Json(JSONResponse):
    def render(self, content: Any) -> bytes:
        return json.dumps(content).encode()


def link(path: str, **query: object) -> str:
    given = urlencode(
        {name: value for name, value in query.items() if value}, doseq=True, errors="replace"
    )
    return f"{path}?{given}" if given else path


def _pieces(snippet: Snippet) -> Iterator[tuple[str, bool]]:
    position = 0
    for start, end in snippet.marks:
        yield snippet.text[position:start], False
        yield snippet.text[start:end], True
        position = end
    yield snippet.text[position:], False


_TEMPLATES = Environment(
    loader=PackageLoader(__package__), autoescape=True, trim_blocks=True, lstrip_blocks=True
)
_TEMPLATES.globals["link"] = link
_TEMPLATES.filters.update(
    pieces=_pieces,
    duration=duration,
    number="{:,.0f}".format,
    json=lambda value: json.dumps(value, indent=2, ensure_ascii=False),
)


def page(name: str, status_code: int = 200, **values: object) -> HTMLResponse:
    html = _TEMPLATES.get_template(f"{name}.html").render(page=name, **values)
    return HTMLResponse(html.encode(errors="replace"), status_code)


def problem(request: Request, status_code: int, message: str) -> Response:
    if request.scope["path"].startswith("/api/"):
        response: Response = Json({"detail": message}, status_code)
    else:
        response = page("problem", status_code, code=status_code, message=message)
    response.headers.update(_EXTRA_HEADERS.get(status_code, {}))
    return response
