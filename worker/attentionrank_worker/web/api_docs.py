"""What /docs says of each route. All of it is read from openapi.json."""

import json
import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from attentionrank_indexer.watches.watch import Watch
from attentionrank_worker.web.api_samples import request_about
from attentionrank_worker.web.links import link

Schema = dict[str, Any]
_LIMITS = {
    "minimum": "from {:,.0f}",
    "maximum": "to {:,.0f}",
    "maxLength": "up to {:,} characters",
    "maxItems": "up to {:,} values",
}


@dataclass(frozen=True)
class Parameter:
    name: str
    description: str
    default: str
    limits: str


@dataclass(frozen=True)
class Route:
    name: str
    description: str
    parameters: list[Parameter]
    curl: str | None
    reply: object
    errors: dict[str, str]


def routes(openapi: Schema, url: str, watch: Watch | None, has_token: bool) -> Iterator[Route]:
    """The examples ask `url` about `watch`, so that they work as they stand."""
    for path, methods in openapi["paths"].items():
        for method, route in methods.items():
            request, replies = route.get("x-example-request"), route["responses"]
            if request and watch:
                request = request_about(watch, request)
            yield Route(
                f"{method.upper()} {path}",
                route.get("description", ""),
                list(_parameters(route, openapi)),
                None if request is None else _curl(method, url + path, request, has_token),
                replies["200"].get("content", {}).get("application/json", {}).get("example"),
                {code: replies[code]["description"] for code in sorted(replies) if code != "200"},
            )


def _parameters(route: Schema, openapi: Schema) -> Iterator[Parameter]:
    for given in route.get("parameters", []):
        yield _parameter(given["name"], given["schema"], given["required"])
    sent = route.get("requestBody", {}).get("content", {}).get("application/json", {})
    if reference := sent.get("schema", {}).get("$ref"):
        body = openapi["components"]["schemas"][reference.rpartition("/")[2]]
        for name, schema in body["properties"].items():
            yield _parameter(name, schema, name in body.get("required", ()))


def _parameter(name: str, schema: Schema, is_required: bool) -> Parameter:
    rules = schema.get("anyOf", [schema])[0]
    limits = " ".join(words.format(rules[key]) for key, words in _LIMITS.items() if key in rules)
    default = "required" if is_required else str(schema.get("default", "")) or "none"
    return Parameter(
        name, schema.get("description", ""), default, limits or " or ".join(rules.get("enum", ()))
    )


def _curl(method: str, url: str, request: Schema, has_token: bool) -> str:
    lines = [f"curl {shlex.quote(link(url, **request) if method == 'get' else url)}"]
    if has_token:
        lines.append('-H "authorization: Bearer $ATTENTIONRANK_TOKEN"')
    if method != "get":
        lines += ["-H 'content-type: application/json'", f"-d {shlex.quote(json.dumps(request))}"]
    return " \\\n  ".join(lines)
