"""The facets of `--facet-list` in search, in the API and in teaching, on a watch without topics."""

import csv

import pytest
from playwright.sync_api import expect

from attentionrank_indexer.watches.watch import find_watch
from harness.owner import eventually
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


def test_one_answer_teaches_all_facets_and_one_left_out_stays(
    open_page, web, cli, owner, index, shared_state, tmp_path
):
    def examples():
        stored = web.get("/api/examples", params={"index": index}).json()["examples"]
        return {example["id"]: example["facets"] for example in stored}

    def offered(query):
        found = web.get("/teach/topics", params={"index": index, "query": query}).json()
        return [topic["label"] for topic in found]

    assert offered("co") == ["Cooking", "Cosy"], "An example cannot give Comet: it goes by words."
    page = open_page(web, f"/teach?index={index}&id=space-0-2")
    expect(page.locator("#topics h3")).to_have_text(["Desk", "Good mood"])
    for box in page.locator("#topics input:checked").all()[::-1]:
        box.uncheck()
    page.keyboard.press("/")
    page.keyboard.type("cosy")
    page.keyboard.press("Enter")
    expect(page.get_by_role("checkbox", name="Cosy")).to_be_checked()
    expect(page.locator("#accept")).to_be_enabled()
    page.keyboard.press("Enter")
    eventually(lambda: examples() == {"space-0-2": {"desk": [], "good_mood": ["Cosy"]}})
    # Undo forgets the lists that the page showed, and leaves what another list was taught.
    other = {"id": "space-0-2", "facets": {"thing": []}}
    web.post("/api/examples", json={"index": index, "examples": [other]}).raise_for_status()
    page.get_by_role("button", name="Undo").click()
    eventually(lambda: examples() == {"space-0-2": {"thing": []}})
    page.get_by_role("button", name="Accept").click()
    eventually(lambda: examples()["space-0-2"].get("good_mood") == ["Cosy"])
    other["facets"]["thing"] = None
    web.post("/api/examples", json={"index": index, "examples": [other], "apply": True})
    cli("backfill", index, "--wait")
    before = {id_: source[FACETS] for id_, source in owner.sources(index).items()}
    mood = find_watch(shared_state, index).fits["facets.good_mood"].model
    assert before["space-0-2"]["good_mood"] == ["Cosy"]

    file = tmp_path / "examples.csv"
    cli("teach", index, "--output", file)
    with file.open(encoding="utf-8-sig") as lines:
        assert next(csv.reader(lines)) == ["id", "desk", "good_mood", "title", "text"]
    file.write_text("id,Desk\nspace-0-2,Cosy\n")
    assert "“Cosy” is no value of desk" in cli.refusal("teach", index, "--examples", file)
    taught = [f"space-0-{number}" for number in (2, 5, 8, 11)]
    file.write_text("id,Desk\n" + "".join(f"{id_},Knitting\n" for id_ in taught))
    cli("teach", index, "--examples", file, "--wait")
    after = {id_: source[FACETS] for id_, source in owner.sources(index).items()}
    assert sum(values["desk"] == ["Knitting"] for values in after.values()) > len(taught)
    assert all(after[id_] | {"desk": 0} == before[id_] | {"desk": 0} for id_ in before)
    assert find_watch(shared_state, index).fits["facets.good_mood"].model == mood

    stored = examples()
    assert stored["space-0-2"] == {"desk": ["Knitting"], "good_mood": ["Cosy"]}
    reports = cli("topics", index, "--quality", "--json").json["facets"]
    assert {name: r["examples"]["person"] for name, r in reports.items()} == {
        "desk": 4,
        "good_mood": 1,
    }
    cli("teach", index, "--export", file, "--forget")
    assert examples() == {}
    cli("teach", index, "--examples", file)
    assert examples() == stored
