"""The editor of the Topics page, and /api/topics, with a worker that retags."""

import json
import re
from collections import Counter
from itertools import chain

import pytest
from playwright.sync_api import expect

from attentionrank_indexer.watches.watch import find_watch
from attentionrank_worker.teaching import answers
from attentionrank_worker.teaching.drafts import StoredEdits
from harness.owner import eventually, sample
from tests.support import news
from tests.support.browsing import PHONE
from tests.support.site import MARKUP, serving
from tests.web.test_browser_looks import FAINT_TEXTS, SMALL_TARGETS

TOPICS = "keyphrases_topics"
LIST = "label,id\nFootball,1\nTennis,2\nMarkets,3\nHealth,4\nCooking,5\n"
FACETS = "label,match\nThing,words\nThing > Comet,\nThing > Rocket,\nThing > Bread,\n"


class Menu:
    """One watch's lists, as a program and the index's owner see them."""

    def __init__(self, web, cli, owner, index):
        self.web, self.cli, self.owner, self.index = web, cli, owner, index
        self.page = f"/topics?index={index}"

    def read(self):
        return self.web.get("/api/topics", params={"index": self.index}).json()

    def put(self, lists, **changes):
        return self.web.put("/api/topics", json=lists | changes)

    def values(self, field=TOPICS):
        return {id_: source[field] for id_, source in self.owner.sources(self.index).items()}

    def having(self, label):
        return {id_ for id_, labels in self.values().items() if label in labels}

    def teach(self, answers, **fields):
        examples = [{"id": id_, "topics": topics} for id_, topics in answers.items()]
        body = {"index": self.index, "examples": examples, **fields}
        self.web.post("/api/examples", json=body).raise_for_status()

    def examples(self):
        stored = self.web.get("/api/examples", params={"index": self.index}).json()["examples"]
        return {example["id"]: example["topics"] for example in stored}

    def settle(self):
        """Wait for the workers, without asking for anything."""
        address = f"/topics/applied?index={self.index}"
        eventually(lambda: 'id="running"' not in self.web.get(address).text)
        self.owner.call("POST", f"/{self.index}/_refresh")


@pytest.fixture
def menu(cli, owner, index, tmp_path):
    (tmp_path / "topics.csv").write_text(LIST)
    (tmp_path / "facets.csv").write_text(FACETS)
    owner.fill(index, news.sources(6))
    lists = ["--topics", tmp_path / "topics.csv", "--facet-list", tmp_path / "facets.csv"]
    cli("backfill", index, "--fields", "text", *lists, "--wait")
    with serving(**cli.settings) as web:
        yield Menu(web, cli, owner, index)


def follow(page, name, role="link"):
    """Press Enter on a link or a button, and wait for the page that it leads to."""
    with page.expect_navigation():
        page.get_by_role(role, name=name, exact=True).first.press("Enter")


def edit(page, label, action, to=None):
    follow(page, f"Edit {label}")
    if action == "Rename":
        page.get_by_label("Label").fill(to)
    elif to:
        page.get_by_label("Parent" if action == "Move" else "Merge into").select_option(to)
    follow(page, action, "button")


def add(page, label):
    follow(page, "Add, upload or block")
    page.get_by_label("New topic").fill(label)
    follow(page, "Add", "button")


def apply(page, button="Apply"):
    follow(page, button, "button")
    expect(page.locator("#done")).to_be_visible(timeout=90_000)


def forecast(page):
    rows = (row.split("\t") for row in page.locator("#forecast tr").all_inner_texts()[1:])
    return {label: (before, after) for label, before, after in rows}


def assert_fits_a_phone(page):
    assert page.evaluate(SMALL_TARGETS) == page.evaluate(FAINT_TEXTS) == []
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]


def test_each_kind_of_edit_is_forecast_applied_and_undone(open_page, menu, model_runs):
    menu.teach({"space-0-5": ["Tennis"]}, apply=True)
    menu.settle()
    before, runs = menu.values(), model_runs()
    both = menu.having("Football") | menu.having("Tennis")
    things = menu.values("keyphrases_facets")
    page = open_page(menu.web, menu.page, viewport=PHONE)
    edit(page, "Tennis", "Merge", "Football")
    edit(page, "Football", "Rename", MARKUP)
    assert_fits_a_phone(page)
    page.get_by_label("List").select_option("thing")
    edit(page, "Comet", "Merge", "Rocket")
    edit(page, "Bread", "Rename", "Rocket")
    expect(page.locator("#problem")).to_contain_text("“Rocket” is repeated")
    assert_fits_a_phone(page)
    page.get_by_label("Label").fill("Loaf")
    follow(page, "Rename", "button")
    assert menu.values() == before
    follow(page, "Check and apply")
    assert forecast(page)[MARKUP][1] == str(len(both)) and forecast(page)["Tennis"][1] == "gone"
    expect(page.locator(".jump")).to_have_count(0)
    assert_fits_a_phone(page)
    apply(page)
    assert_fits_a_phone(page)
    expect(page.locator("#changes")).to_contain_text("Tennis")
    expect(page.locator("#changes")).not_to_contain_text("Loaf")  # A rename changes no count.
    assert menu.having(MARKUP) == both and menu.examples() == {"space-0-5": [MARKUP]}
    new_label = {"Comet": "Rocket", "Rocket": "Rocket", "Bread": "Loaf"}
    for id_, facets in menu.values("keyphrases_facets").items():
        assert set(facets["thing"]) == {new_label[value] for value in things[id_]["thing"]}
    apply(page, "Undo")
    assert (menu.values(), menu.values("keyphrases_facets")) == (before, things)
    assert menu.examples() == {"space-0-5": ["Tennis"]}

    page.goto(menu.page)
    add(page, "Gastronomy")
    edit(page, "Gastronomy", "Rename", "Astronomy")
    add(page, "Sport")
    edit(page, "Tennis", "Move", "Sport")
    edit(page, "Sport", "Move", "Tennis")
    expect(page.locator("#problem")).to_contain_text("“Tennis” lies within “Sport”")
    page.goto(menu.page)
    edit(page, "Health", "Delete")
    follow(page, "Add, upload or block")
    keyphrase = next(iter(menu.owner.facets(menu.index)))
    page.get_by_label("Keyphrase to block").fill(keyphrase)
    follow(page, "Block", "button")
    assert_fits_a_phone(page)
    follow(page, "Check and apply")
    told = forecast(page)
    assert model_runs() == runs
    apply(page)
    for label in ("Astronomy", "Sport", "Tennis", "Cooking"):
        assert told[label][1] == str(len(menu.having(label))) != "0"
    assert "space" in set(map(news.section_of, menu.having("Astronomy")))
    assert menu.read()["topics"][-2]["former_labels"] == []
    assert not menu.having("Health") and keyphrase not in menu.owner.facets(menu.index, 1000)
    assert menu.values("keyphrases_paths")["tennis-0-1"]["lvl1"] == ["Sport > Tennis"]
    mapped = menu.owner.call("GET", f"/{menu.index}/_mapping/field/keyphrases_paths.lvl1")
    assert mapped[menu.index]["mappings"] and "hacked" not in page.title()


def test_no_editor_overwrites_another_or_loses_an_edit(open_page, menu, tmp_path):
    first, second = (open_page(menu.web, menu.page) for _ in range(2))
    edit(first, "Health", "Rename", "Medicine")
    edit(second, "Health", "Rename", "Wellbeing")
    edit(second, "Markets", "Rename", "Money")
    follow(second, "Check and apply")
    follow(first, "Check and apply")
    follow(first, "Apply", "button")
    follow(second, "Apply", "button")
    expect(second.locator("#outdated")).to_contain_text("nothing was applied")
    expect(second.locator("#overtaken")).to_be_visible()
    expect(second.locator(".edits")).to_contain_text("“Health” has been renamed to “Medicine”")

    file = tmp_path / "topics.csv"
    file.write_text(LIST.replace("Health", "Medicine").replace("Cooking", "Food"))
    menu.cli("watch", menu.index, "--topics", file)
    follow(second, "Apply", "button")
    expect(second.locator("#outdated")).to_contain_text("nothing was applied")
    apply(second)
    labels = ["Football", "Tennis", "Money", "Medicine", "Food"]
    assert [topic["label"] for topic in menu.read()["topics"]] == labels
    assert all(map(menu.having, labels))

    # The file lacks the last edit. The command says so, and only a page that knows of it can undo.
    (tmp_path / "block.txt").write_text("match\n")
    assert "edited" not in menu.cli("watch", menu.index, "--block", tmp_path / "block.txt").err
    assert "last edited in the browser" in menu.cli("watch", menu.index, "--topics", file).err
    follow(second, "Undo", "button")
    expect(second.locator("#outdated")).to_contain_text("nothing was undone")
    follow(second, "Undo", "button")
    assert [topic["label"] for topic in menu.read()["topics"]] == labels


def test_an_upload_shows_its_errors_and_a_flood_is_warned_of(open_page, menu, shared_state):
    def upload(name, text):
        file = {"name": name, "mimeType": "text/plain", "buffer": text.encode("utf-16")}
        page.get_by_label("Topics file").set_input_files(file)
        follow(page, "Upload", "button")

    watch_id = find_watch(shared_state, menu.index).watch_id
    shared_state.create(StoredEdits(key="abandoned", watch_id=watch_id))
    page = open_page(menu.web, f"/topics/edit?index={menu.index}")
    upload("list.csv", "label,parent\nA,B\nB,A\n")
    expect(page.locator("#problem")).to_have_text(re.compile(r"^list\.csv:\d: .*cycle"))
    upload("list.txt", "Cooking\n  Football\n  Tennis\n  Health\nMarkets\n")
    expect(page.locator(".jump")).to_have_text(re.compile("^Cooking floods: from"))
    follow(page, "Discard: Replace the list with list.txt", "button")
    expect(page.get_by_role("heading", name="Nothing waits")).to_be_visible()
    assert not shared_state.get(StoredEdits, "abandoned")

    # A facet's own file changes nothing, and facets can be added and removed.
    page.goto(f"/topics/edit?index={menu.index}&facet=thing")
    values = menu.web.get("/topics/topics.csv", params={"index": menu.index, "facet": "thing"})
    upload("topics.csv", values.text.removeprefix("\ufeff"))
    assert forecast(page)["Thing: Comet"][0] == forecast(page)["Thing: Comet"][1] != "0"
    page.goto(f"/topics/edit?index={menu.index}")
    page.get_by_label("What it replaces").select_option("upload_facets")
    upload("facets.csv", "label,match\nCraft,words\nCraft > Rocket,\n")
    assert forecast(page)["Thing: Comet"][1] != "gone"
    page.goto(f"/topics/edit?index={menu.index}&facet=thing")
    late = open_page(menu.web, f"/topics/edit?index={menu.index}&facet=thing")
    follow(page, "Remove the facet", "button")
    assert forecast(page)["Thing: Comet"][1] == "gone"
    page.get_by_role("button", name="Apply").dblclick(delay=50)
    expect(page.locator("#done")).to_be_visible(timeout=90_000)
    facets = menu.values("keyphrases_facets").values()
    assert any(f["craft"] == ["Rocket"] for f in facets) and not any(f.get("thing") for f in facets)
    # Another editor's form for the removed facet must not edit some other list.
    late.get_by_label("New topic").fill("Star")
    follow(late, "Add", "button")
    expect(late.locator("#problem")).to_contain_text("There is no list “thing”")


def test_examples_are_forecast_too_and_their_apply_can_be_undone(open_page, menu):
    before = menu.values()
    menu.teach({id_: ["Health"] for id_ in sorted(menu.having("Tennis"))[:5]})
    taught, page = menu.examples(), open_page(menu.web, f"/teach?index={menu.index}")
    follow(page, "Apply", "button")
    expect(page.locator(".jump", has_text="Tennis collapses")).to_be_visible()
    told = forecast(page)
    apply(page)
    assert told["Health"][1] == str(len(menu.having("Health"))) != told["Health"][0]
    apply(page, "Undo")
    assert (menu.values(), menu.examples()) == (before, {})
    follow(page, "Apply it again", "button")
    assert menu.examples() == taught


def test_a_later_fit_changes_nothing_after_edits_of_a_list_with_examples(open_page, menu, tmp_path):
    tennis = sorted(menu.having("Tennis"))[:3]
    menu.teach({id_: ["Tennis"] for id_ in tennis} | {"space-0-5": ["Health"]})
    page = open_page(menu.web, menu.page)
    for edits in (
        [("Tennis", "Move", "Markets")],
        [("Tennis", "Move", "Football"), ("Health", "Merge", "Cooking")],
    ):
        for step in edits:
            edit(page, *step)
        follow(page, "Check and apply")
        told = forecast(page)
        apply(page)
        applied = menu.values()
        assert told["Markets"][1] == str(len(menu.having("Markets")))
        menu.cli("topics", menu.index, "--refit", "--wait")
        assert menu.values() == applied
        page.goto(menu.page)

    taught = menu.examples()
    edit(page, "Tennis", "Delete")
    follow(page, "Check and apply")
    apply(page)
    assert menu.examples()[tennis[0]] == ["Football"]
    apply(page, "Undo")
    assert (menu.examples(), menu.values()) == (taught, applied)

    # A file is previewed with the examples, and can be undone in the same way.
    file = tmp_path / "fewer.csv"
    file.write_text(LIST.replace("Tennis,2\n", ""))
    previewed = json.loads(menu.cli("preview", menu.index, "--topics", file, "--json").out)
    menu.cli("backfill", menu.index, "--topics", file, "--wait")
    assert previewed["further"]["topics"] == Counter(chain(*menu.values().values()))
    page.reload()
    apply(page, "Undo")
    assert menu.examples() == taught


def test_a_downloaded_list_changes_nothing_in_this_watch_or_the_next(menu, tmp_path):
    lists, file = menu.read(), tmp_path / "downloaded.csv"
    lists["topics"][3]["label"] = "Blue things"
    menu.put(lists, topics=lists["topics"][::-1]).raise_for_status()
    menu.settle()
    version, values = menu.cli.status(menu.index)["version"], menu.values()
    menu.cli("topics", menu.index, "--output", file)
    assert "last edited" not in menu.cli("watch", menu.index, "--topics", file).err
    last_apply = menu.web.get(f"/topics/applied?index={menu.index}").text
    lists = menu.read()
    facets = {"thing": lists["facets"]["thing"][::-1]}
    menu.put(lists, topics=lists["topics"][::-1], facets=facets).raise_for_status()
    menu.settle()
    assert menu.web.get(f"/topics/applied?index={menu.index}").text == last_apply
    assert menu.cli.status(menu.index)["version"] == version
    menu.cli("unwatch", menu.index)
    menu.cli("backfill", menu.index, "--fields", "text", "--topics", file, "--wait")
    assert menu.having("Blue things") and menu.values() == values


def test_an_edit_retags_the_topics_and_leaves_an_owed_retag_owed(menu, model_runs):
    menu.cli("watch", menu.index, "--top", 1)
    keyphrases, health, runs = menu.values("keyphrases"), menu.having("Health"), model_runs()
    lists = menu.read()
    lists["topics"][3]["label"] = "Medicine"
    menu.put(lists, topics=[*lists["topics"], {"label": "Astronomy"}]).raise_for_status()
    menu.settle()
    assert menu.having("Astronomy") and menu.having("Medicine") & health
    assert (menu.values("keyphrases"), model_runs()) == (keyphrases, runs)
    assert menu.cli.status(menu.index)["outdated"] == len(keyphrases)
    topics = menu.values()
    menu.cli("retag", menu.index, "--wait")
    assert max(map(len, menu.values("keyphrases").values())) == 1 and menu.values() == topics


def test_the_api_compares_and_sets_and_only_a_teacher_of_this_site_writes(menu, monkeypatch):
    lists, before = menu.read(), menu.values()
    fewer = {"topics": lists["topics"][1:]}
    counts = menu.put(lists, **fewer, dry_run=True).json()["counts"]
    football = next(count for count in counts if count["label"] == "Football")
    assert (football["before"], football["after"]) == (len(menu.having("Football")), 0)
    for changes, status, message in [
        ({"dryrun": True}, 422, "no key `dryrun`"),
        ({"version": "old"}, 409, "Someone else"),
        ({"topics": []}, 400, "at least one topic"),
        ({"topics": [{"label": "A", "parents": ["B"]}]}, 400, "is not a topic"),
        ({"facets": {"mood": []}}, 400, "Use one of: topics, thing"),
    ]:
        refusal = menu.put(lists | fewer, **changes)
        assert refusal.status_code == status and message in refusal.json()["detail"]
    foreign = {"origin": "https://elsewhere.example"}
    assert menu.web.put("/api/topics", json=lists | fewer, headers=foreign).status_code == 403
    form = {"action": "delete", "label": "Tennis", "seen": "x", "id": "x"}
    address = f"/topics/edit?index={menu.index}"
    assert menu.web.post(address, data=form, headers=foreign).status_code == 403
    with monkeypatch.context() as patch:
        patch.setattr(answers, "may_write_state", lambda _: False)
        assert menu.put(lists, **fewer).status_code == 403
        for path in ("edit", "apply", "undo", "unreject"):
            assert menu.web.post(address.replace("edit", path), data=form).status_code == 403
        shown = menu.web.get(menu.page).text
        assert "This page is read-only" in shown and "/topics/edit" not in shown
    assert (menu.read(), menu.values()) == (lists, before)
    assert menu.put(lists, **fewer).json()["version"] == menu.read()["version"] != lists["version"]
    assert menu.put(lists).status_code == 409


def test_a_watch_without_topics_gets_its_first_list(cli, owner, index):
    owner.fill(index, news.sources(3, "tennis", "cooking"))
    cli("backfill", index, "--fields", "text", "--topics", "off", "--wait")
    with serving(**cli.settings) as web:
        menu = Menu(web, cli, owner, index)
        assert web.get(menu.page).status_code == 200
        lists = menu.read() | {"topics": [{"label": "Tennis"}, {"label": "Cooking"}]}
        counts = menu.put(lists, dry_run=True).json()["counts"]
        menu.put(lists).raise_for_status()
        menu.settle()
        assert [count["after"] for count in counts] == [3, 3]
        assert {news.section_of(id_) for id_ in menu.having("Tennis")} == {"tennis"}


def test_a_found_tree_keeps_its_documents_once_edited(open_page, cli, owner, index):
    owner.fill(index, sample(130))
    cli("backfill", index, "--fields", "title,text", "--wait")
    with serving(**cli.settings) as web:
        menu = Menu(web, cli, owner, index)
        before, topics = menu.values(), menu.read()["topics"]
        parents = {parent for topic in topics for parent in topic["parents"]}
        leaves = [t["label"] for t in topics if t["label"] not in parents and not t["parents"]]
        gone = max(leaves, key=lambda label: len(menu.having(label)))
        page = open_page(web, f"{menu.page}&query={gone}")
        edit(page, gone, "Delete")
        follow(page, "Check and apply")
        expect(page.get_by_text("The topics become your own list")).to_be_visible()
        apply(page)
        assert cli.status(index)["topics"]["origin"] == "given"
        after = menu.values()
        assert [id_ for id_, old in before.items() if gone not in old and after[id_] != old] == []
        cli("unwatch", index)
        cli("backfill", index, "--fields", "title,text", "--wait")
        assert menu.values() == after

        page.goto(f"/topics/quality?index={index}")
        proposals = page.locator("#findings h3", has_text="Add")
        rejected, accepted = proposals.all_inner_texts()[:2]
        with page.expect_navigation():
            page.locator("li", has_text=rejected).get_by_role("button", name="Reject").click()
        with page.expect_navigation():
            page.locator("li", has_text=accepted).get_by_role("button", name="Accept").click()
        follow(page, "Check and apply")
        apply(page)
        assert menu.read()["topics"][-1]["label"] == accepted.removeprefix("Add ")
    with serving(**cli.settings) as web:
        page = open_page(web, f"/topics/quality?index={index}")
        assert rejected not in page.locator("#findings h3").all_inner_texts()
        follow(page, "Take back 1 rejection", "button")
        assert rejected in page.locator("#findings h3").all_inner_texts()
    assert f"backfill {index} --topics auto" in cli("topics", index, "--reset").err
