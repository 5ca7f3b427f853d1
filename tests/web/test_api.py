import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from attentionrank import Extractor
from attentionrank_indexer import Connection, Searcher
from attentionrank_worker.demo.process import free_port
from harness.owner import BREAD, PUMP, SAMPLE, eventually
from tests.support.site import MARKUP


def found(web, index, **params):
    return web.get("/api/search", params={"index": index, **params}).raise_for_status().json()


def test_extract_gives_what_the_command_gives(web, offline):
    rows = [
        {"id": "a", "title": "Heating", "text": PUMP},
        {"id": "b", "text": BREAD},
        {"id": "c", "text": ""},
    ]
    lines = offline("extract", "--json", stdin="\n".join(map(json.dumps, rows)).encode()).lines
    assert web.post("/api/extract", json={"documents": rows}).json() == {"documents": lines}
    assert web.post("/api/extract", json=rows[0]).json() == lines[0]
    assert len(web.post("/api/extract", json={"text": PUMP, "top": 1}).json()["keyphrases"]) == 1


def test_an_application_can_tag_before_it_writes(web, site, owner):
    source = {key: SAMPLE[7][key] for key in ("title", "text")}
    reply = web.post("/api/extract", json={"index": site.articles, "source": source}).json()
    assert source | reply["fields"] == owner.get(site.articles, "7")["_source"]


def test_a_language_beside_a_batch_holds_for_the_documents_that_give_none(web):
    batch = {"language": "de", "documents": [{"text": PUMP}, {"text": PUMP, "language": "en"}]}
    replies = web.post("/api/extract", json=batch).json()["documents"]
    assert [reply["language"] for reply in replies] == ["de", "en"]


def test_top_cuts_the_keyphrases_and_leaves_the_names_as_the_fields_have_them(web, site):
    request = {"index": site.articles, "text": "She flew from Berlin to Paris, and on to Kenya."}
    reply = web.post("/api/extract", json=request | {"top": 1}).json()
    assert len(reply["keyphrases"]) == 1 and len(reply["names"]) == 3
    places = [name["label"] for name in reply["names"]]
    assert places == reply["fields"]["keyphrases_names"]["place"]


@pytest.mark.parametrize("order", ["common", "distinctive"])
def test_each_count_equals_the_hits_after_its_click(web, site, order):
    results = found(web, site.articles, query="water", order=order)
    assert len(results["facets"]) > 2
    for facet in results["facets"]:
        assert found(web, site.articles, query="water", tag=facet["tag"])["total"] == facet["count"]


def test_the_python_interface_the_command_and_the_shown_request_agree(web, site, owner):
    results = found(web, site.articles, query="heat")
    searcher = Searcher(
        Connection(site.servers["search_url"]), site.articles, site.servers["state_index"]
    )
    sent = owner.call("POST", f"/{site.articles}/_search", results["request"])["hits"]["hits"]
    ids = [hit["id"] for hit in results["hits"]]
    assert ids and ids == [hit.id for hit in searcher.search("heat").hits] == [
        hit["_id"] for hit in sent
    ]
    assert ids == [
        hit["id"] for hit in site.cli("search", site.articles, "heat", "--json").json["hits"]
    ]


def test_a_match_on_a_keyphrase_lifts_a_hit(site):
    searcher = Searcher(
        Connection(site.servers["search_url"]), site.articles, site.servers["state_index"]
    )
    plain = {hit.id: hit.score for hit in searcher.search("night", size=100, boost=0).hits}
    hits = searcher.search("night", size=100).hits
    lifted = {hit.id for hit in hits if hit.score > plain[hit.id] + 1e-4}
    assert lifted == {hit.id for hit in hits if "night" in " ".join(hit.tags).split()}
    assert 0 < len(lifted) < len(hits)


def test_a_filtered_alias_keeps_its_filter_everywhere(web, site, owner):
    assert "secret merger" in owner.tags(f"{site.alias}-all", "closed")
    replies = [
        web.get("/api/search", params={"index": site.alias}),
        web.get(
            "/api/search", params={"index": site.alias, "query": "heat", "order": "distinctive"}
        ),
        web.get("/api/complete", params={"index": site.alias, "query": "s"}),
        web.get("/document", params={"index": site.alias, "id": "open"}),
    ]
    assert all(reply.is_success and "merger" not in reply.text for reply in replies)
    assert web.get("/document", params={"index": site.alias, "id": "closed"}).status_code == 404


def test_only_watched_indices_are_read(web, site):
    for index in (
        site.unwatched,
        "*",
        f"{site.articles},{site.unwatched}",
        site.servers["state_index"],
    ):
        assert web.get("/api/search", params={"index": index}).status_code == 404


@pytest.mark.parametrize(
    "typed", [".*", "(a+", "[", '"', "\\", "a|b", "<1-9>", "@", "~", "{", "\r\n", "😀"]
)
def test_what_users_type_stays_text(web, site, typed):
    expected = [MARKUP] if any(word.startswith(typed) for word in MARKUP.split()) else []
    completions = web.get("/api/complete", params={"index": site.markup, "query": typed}).json()
    assert [facet["tag"] for facet in completions] == expected
    assert found(web, site.markup, query=typed, tag=typed)["total"] == 0


def test_limits_and_bad_requests_are_named(web, site):
    def post(**options):
        reply = web.post("/api/extract", **options)
        return reply.status_code, reply.json()["detail"]

    assert post(json={"text": "x" * 2_000_001})[0] == 413
    assert post(content=iter([b"x" * 1_000_000] * 3))[0] == 413
    assert post(json={"documents": [{"text": "x"}] * 101}) == (
        413,
        "A batch may have 100 documents. Send fewer at a time.",
    )
    assert post(json={"txet": "x"})[0] == post(json={"text": 5})[0] == 422
    assert (
        web.get("/api/search", params={"index": site.articles, "offset": 10_000}).status_code == 400
    )


def test_long_extractions_turn_others_away_and_do_not_stall_search(web, site, monkeypatch):
    running, release, analyse = [], threading.Event(), Extractor.analyse

    def held(*arguments, **options):
        running.append(True)
        release.wait(60)
        return analyse(*arguments, **options)

    monkeypatch.setattr(Extractor, "analyse", held)
    with ThreadPoolExecutor(2) as pool:
        long = [pool.submit(web.post, "/api/extract", json={"text": PUMP}) for _ in range(2)]
        eventually(lambda: len(running) == 2)
        assert web.post("/api/extract", json={"text": PUMP}).status_code == 429
        assert found(web, site.articles)["total"] == 150
        release.set()
    assert all(reply.result().is_success for reply in long)


def test_explanations_leave_a_slot_to_other_callers(web, monkeypatch):
    running, release, explain = threading.Event(), threading.Event(), Extractor.explain

    def held(*arguments):
        running.set()
        release.wait(60)
        return explain(*arguments)

    monkeypatch.setattr(Extractor, "explain", held)
    with ThreadPoolExecutor(1) as pool:
        first = pool.submit(web.post, "/explain", data={"text": PUMP})
        running.wait(60)
        assert web.post("/explain", data={"text": PUMP}).status_code == 429
        assert web.post("/api/extract", json={"text": PUMP}).is_success
        release.set()
    assert first.result().is_success


def test_the_host_header_and_the_origin_are_checked(web, serve):
    assert web.get("/health", headers={"host": "tags.example"}).status_code == 400
    assert web.post("/explain", headers={"origin": "http://tags.example"}).status_code == 403
    with serve(allowed_hosts="tags.example") as named:
        assert named.get("/health", headers={"host": "tags.example:80"}).is_success


def test_a_token_guards_every_page_and_is_needed_beyond_loopback(serve, offline):
    assert "ATTENTIONRANK_TOKEN" in offline.refusal("serve", "--host", "0.0.0.0")
    with serve(token="s3cret") as web:
        for path in ("/", "/api/status", "/openapi.json"):
            assert web.get(path).status_code == web.get(path, auth=("", "wrong")).status_code == 401
            assert web.get(path, auth=("", "s3cret")).is_success
            assert web.get(path, headers={"authorization": "Bearer s3cret"}).is_success


def test_a_cluster_that_is_down_gives_a_clear_page_and_503(serve):
    with serve(search_url=f"http://me:s3cret@127.0.0.1:{free_port()}") as web:
        for path in ("/", "/status", "/api/search?index=a", "/api/status"):
            reply = web.get(path)
            assert reply.status_code == 503
            assert "Cannot reach the cluster" in reply.text and "s3cret" not in reply.text
        assert web.post("/api/extract", json={"text": PUMP}).is_success


def test_phrases_lists_the_commonest_with_their_df(site):
    rows = site.cli("phrases", site.articles, "--min-words", 2, "--json").lines
    pumps = sum("heat pump" in f"{row['title']} {row['text']}".lower() for row in SAMPLE)
    assert {row["phrase"]: row["df"] for row in rows}["heat pump"] == pumps
    assert [row["df"] for row in rows] == sorted((row["df"] for row in rows), reverse=True)
    assert "no df snapshot" in site.cli.refusal("phrases", site.markup)
