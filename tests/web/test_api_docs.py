"""/docs and openapi.json say what the server does."""

import pytest
from jsonschema import Draft202012Validator
from playwright.sync_api import expect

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


def test_the_api_page_works_offline_under_our_policy_and_with_a_token(open_page, serve, openapi):
    with serve(token="s3cret") as web:
        page = open_page(web, "/docs", http_credentials={"username": "me", "password": "s3cret"})
        expect(page.locator(".opblock")).to_have_count(sum(map(len, openapi["paths"].values())))
        page.locator(".opblock-summary-path", has_text="/api/extract").click()
        page.get_by_role("button", name="Try it out").click()
        page.get_by_role("button", name="Execute").click()
        expect(page.locator(".live-responses-table")).to_contain_text('"tag": "heat pump"')


def test_an_unknown_parameter_is_named_with_the_nearest(web, site):
    for path, name, nearest in [
        ("/api/search", "q", "query"),
        ("/api/search", "tags", "tag"),
        ("/api/complete", "Query", "query"),
        ("/api/status", "idx", "index"),
    ]:
        reply = web.get(path, params={"index": site.articles, name: "water"})
        assert reply.status_code == 422
        assert (
            reply.json()["detail"] == f"There is no parameter `{name}`. The nearest is `{nearest}`."
        )
    reply = web.post("/api/extract", params={"top": 3}, json={"text": PUMP})
    assert reply.json()["detail"] == "There is no parameter `top`. This address takes none."
    assert "The nearest is `query`." in web.get("/", params={"q": "water"}).text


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
