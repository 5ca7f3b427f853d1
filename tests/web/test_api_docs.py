"""/docs and openapi.json say what the server does."""

import html
import json
import os
import re
import subprocess

import pytest
from jsonschema import Draft202012Validator

from harness.owner import PUMP


def closed(schema):
    """A key that the schema does not list is then an error."""
    if isinstance(schema, dict):
        inner = {key: closed(value) for key, value in schema.items()}
        return (
            inner | {"additionalProperties": False}
            if inner.get("type") == "object" and "properties" in inner
            else inner
        )
    return list(map(closed, schema)) if isinstance(schema, list) else schema


@pytest.fixture(scope="module")
def openapi(web):
    return web.get("/openapi.json").json()


def check(openapi, method, path, status, reply):
    schema = openapi["paths"][path][method.lower()]["responses"][str(status)]["content"][
        "application/json"
    ]["schema"]
    Draft202012Validator(closed(schema | {"components": openapi["components"]})).validate(reply)


def test_every_reply_and_error_fits_its_type(web, site, faceted, openapi):
    batch = {
        "index": site.articles,
        "documents": [{"id": 1, "title": "Berlin", "text": PUMP}, {"text": ""}],
    }
    write = {"index": site.articles, "keys": ["title", "text"], "source": {"text": PUMP}}
    replies = [
        web.post("/api/extract", json={"text": PUMP}),
        web.post("/api/extract", json=batch),
        web.get("/api/search", params={"index": faceted, "query": "heat"}),
        web.get("/api/complete", params={"index": faceted, "query": "h"}),
        web.get("/api/status"),
        web.post("/api/ingest", json={"plain": write}),
        web.get("/api/search", params={"index": faceted, "offset": 10_000}),
        web.post("/api/extract", json={}, headers={"origin": "http://tags.example"}),
        web.get("/api/status", params={"index": "nowhere"}),
        web.post("/api/ingest", json={"plain": write | {"keys": []}}),
        web.post("/api/extract", json={"documents": [{}] * 101}),
        web.get("/api/complete"),
    ]
    assert [reply.status_code for reply in replies] == [*[200] * 6, 400, 403, 404, 409, 413, 422]
    for reply in replies:
        check(openapi, reply.request.method, reply.url.path, reply.status_code, reply.json())


def test_each_curl_example_works_and_each_sample_fits_its_type(serve, openapi):
    with serve(token="s3cret") as web:
        sections = html.unescape(web.get("/docs", auth=("", "s3cret")).text).split(
            'class="card route"'
        )[1:]
        assert len(sections) == sum(map(len, openapi["paths"].values()))
        for section in sections:
            method, path = re.search(r"<h2><code>(\w+) (\S+)</code>", section).groups()
            curl, sample = re.findall(r"<pre [^>]*>(.*?)</pre>", section, re.S)
            env = {"PATH": os.environ["PATH"], "ATTENTIONRANK_TOKEN": "s3cret"}
            sent = subprocess.run(
                f"{curl} --fail-with-body", shell=True, env=env, capture_output=True, check=True
            )
            check(openapi, method, path, 200, json.loads(sent.stdout))
            check(openapi, method, path, 200, json.loads(sample))
    assert '"topics": [' in sections[0] and '"names": [' in sections[0]
    assert "<td>10</td><td>from 0 to 100</td>" in "".join(sections)


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        ({"text": 5}, "`text` should be a valid string."),
        ("text", "It should be an object."),
        ({"txet": "x"}, "There is no text."),
    ],
)
def test_a_bad_item_of_a_batch_is_named_by_its_place(web, bad, cause):
    reply = web.post("/api/extract", json={"documents": [{"text": PUMP}, {"text": PUMP}, bad]})
    assert reply.status_code == 422
    assert reply.json()["detail"].startswith(f"Item 3 of the batch (documents[2]): {cause}")
