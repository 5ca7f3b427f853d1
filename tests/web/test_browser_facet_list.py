"""The facets of `--facet-list` in search, in the API and in teaching, on a watch without topics."""

import pytest
from playwright.sync_api import expect

from tests.support import news
from tests.support.site import serving

FACETS = "keyphrases_facets"
FACET_LIST = """label,synonyms,match
Desk,,
Desk > Sport,,
Desk > Sport > Tennis,,
Desk > Cooking,,
Desk > Knitting,,
Good mood,,
Good mood > Tense,,
Good mood > Cosy,,
Thing,,words
Thing > Egg: whole,eggs,
Thing > Comet,,
"""


@pytest.fixture
def web(cli, owner, index, tmp_path):
    (tmp_path / "facets.csv").write_text(FACET_LIST)
    owner.fill(index, news.sources(8, "tennis", "cooking", "space"))
    lists = ["--topics", "off", "--facet-list", tmp_path / "facets.csv"]
    cli("backfill", index, "--fields", "text", *lists, "--wait")
    with serving(**cli.settings) as web:
        yield web


def test_a_facet_narrows_a_search_everywhere(open_page, web, cli, owner, index):
    sources = owner.sources(index)
    eggs = {id_ for id_, source in sources.items() if "eggs" in source["text"]}
    found = cli("search", index, "--in", "thing=Egg: whole", "--json").json
    assert {hit["id"] for hit in found["hits"]} == eggs
    assert [(f["tag"], f["count"]) for f in found["groups"]["facets.thing"]] == [
        ("Egg: whole", len(eggs))
    ]
    assert "Use one of: desk, good_mood, thing" in cli.refusal("search", index, "--in", "x=y")
    asked = {"index": index, "in": "thing:Egg: whole"}
    assert web.get("/api/search", params=asked).json()["total"] == len(eggs)
    assert web.get("/api/search", params=asked | {"in": "thing"}).status_code == 422
    assert {"label": "Egg: whole", "count": len(eggs), "facet": "thing"}.items() <= next(
        line for line in cli("topics", index, "--json").lines if line["id"] == "egg: whole"
    ).items()
    assert cli.status(index)["facets"]["desk"]["documents"] >= 14

    id_ = min(eggs)
    text = {"index": index, "source": {"text": sources[id_]["text"]}}
    assert web.post("/api/extract", json=text).json()["fields"][FACETS] == sources[id_][FACETS]
    previewed = cli("preview", index, "--json").json["further"]
    assert previewed["facets.thing"]["Egg: whole"] == len(eggs)
    why = web.get("/document", params={"index": index, "id": id_, "why": 1}).text
    assert "<dt>Thing</dt>" in why and "Facet: thing" in why
    assert "Comet" in web.get("/topics", params={"index": index, "facet": "thing"}).text

    page = open_page(web, f"/?index={index}")
    page.get_by_role("combobox", name="Search").fill("eggs")
    page.get_by_role("option", name="Egg: whole").click()
    expect(page.locator("#total")).to_have_text(f"{len(eggs)} documents")
    page.get_by_role("region", name="Desk").get_by_role("link", name="Cooking").click()
    expect(page.get_by_role("link", name="Remove Cooking")).to_be_visible()
    assert "in=thing%3AEgg%3A+whole&in=desk%3ACooking" in page.url
