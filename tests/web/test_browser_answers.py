"""The Teach page neither loses an answer nor invents one, and the pages that lead to it."""

import re

import pytest
from playwright.sync_api import expect

from attentionrank_worker.teaching import answers
from harness.owner import eventually
from tests.support.browsing import PHONE, held_back
from tests.web.test_browser_looks import FAINT_TEXTS, SMALL_TARGETS
from tests.web.test_browser_teach import press, shown, ticked


class Teaching:
    """The examples of the site's articles, as another editor sees and writes them."""

    def __init__(self, web, index):
        self.web, self.index, self.page = web, index, f"/teach?index={index}"

    def read(self, size=0):
        return self.web.get("/api/examples", params={"index": self.index, "size": size}).json()

    def examples(self):
        return {example["id"]: example["topics"] for example in self.read()["examples"]}

    def store(self, answers):
        examples = [{"id": id_, "topics": topics} for id_, topics in answers.items()]
        body = {"index": self.index, "examples": examples}
        self.web.post("/api/examples", json=body).raise_for_status()


@pytest.fixture
def teaching(web, site):
    teaching = Teaching(web, site.articles)
    yield teaching
    teaching.store(dict.fromkeys(teaching.examples()))


def test_a_document_that_was_asked_for_is_not_offered_again(teaching):
    def next_id(**fields):
        fields |= {"index": teaching.index, "editor": "asks-by-id"}
        return teaching.web.get("/teach/next", params=fields).json()["document"]["id"]

    best = teaching.read(size=1)["documents"][0]["id"]
    assert next_id(id=best) == best != next_id()


def test_a_double_tap_answers_one_document(open_page, web, teaching):
    page, answered = open_page(web, teaching.page), set()
    for button in ("#accept", "#none"):
        answered.add(shown(page))
        page.wait_for_load_state("networkidle")  # The next document is there at once.
        page.locator(button).evaluate(
            "async button => { button.click(); await new Promise(done => setTimeout(done, 150)); button.click() }"
        )
    shown(page)
    expect(page.locator("#quality")).to_contain_text("2 examples")
    assert teaching.examples().keys() == answered


def test_neither_undo_nor_an_answer_replaces_one_that_was_not_seen(open_page, web, teaching):
    page = open_page(web, teaching.page)
    label = teaching.read(size=1)["documents"][0]["further"][0]
    first = press(page, "n")
    eventually(lambda: teaching.examples() == {first: []})
    teaching.store({first: [label], shown(page): [label]})
    second = shown(page)
    for key, id_, outcome in [("u", first, "not undone"), ("n", second, "not stored")]:
        page.keyboard.press(key)
        expect(page.locator("#problem")).to_contain_text(f"{outcome}. This document has a newer")
        assert (shown(page), ticked(page)) == (id_, [label])
        assert teaching.examples() == {first: [label], second: [label]}
        press(page, "s" if key == "u" else "n")
        shown(page)
    eventually(lambda: teaching.examples() == {first: [label], second: []})


def test_an_answer_does_not_wait_behind_a_slow_proposal(open_page, web, teaching):
    page = open_page(web, teaching.page)
    page.on("dialog", lambda dialog: dialog.accept())
    first = shown(page)
    page.wait_for_load_state("networkidle")
    page.route("**/teach/next*", lambda route: None)  # No further proposal ever comes.
    press(page, "n")
    second = shown(page)
    page.keyboard.press("n")
    page.goto("/health")
    eventually(lambda: teaching.examples() == {first: [], second: []})


def test_offline_nothing_false_is_said_and_the_answer_is_kept(open_page, web, teaching):
    page = open_page(web, teaching.page)
    first = shown(page)
    page.wait_for_load_state("networkidle")
    page.context.set_offline(True)
    page.get_by_role("combobox", name="Another topic").fill("a")
    expect(page.locator("#completions")).to_contain_text("The server does not answer")
    page.keyboard.press("Escape")
    page.locator("#topics input:not(:checked)").first.click()
    answer = ticked(page)
    with page.expect_event("requestfailed", lambda request: "/teach/next" in request.url):
        page.keyboard.press("Enter")
    assert (shown(page), ticked(page)) == (first, answer)
    expect(page.locator("#problem")).to_contain_text("That answer was not stored.")
    page.context.set_offline(False)
    press(page, "Enter")
    eventually(lambda: sorted(teaching.examples().get(first, [])) == sorted(answer))
    expect(page.locator("#problem")).to_be_hidden()


def test_on_a_phone_ticks_name_their_parents_and_nothing_is_covered(open_page, web, teaching):
    found = web.get("/teach/topics", params={"index": teaching.index, "query": ""}).json()
    child = next(topic for topic in found if topic["ancestors"])
    page = open_page(web, teaching.page, viewport=PHONE, has_touch=True)
    shown(page)
    other = page.get_by_role("combobox", name="Another topic")
    other.fill(child["label"])
    option = page.get_by_role("option").filter(has_text=child["label"]).first
    expect(option).to_be_visible()
    box = other.bounding_box()
    assert 0 <= page.locator("#completions").bounding_box()["y"] - box["y"] - box["height"] < 10
    option.tap()
    name = f"{child['label']} in {' › '.join(child['ancestors'])}"
    expect(page.get_by_role("checkbox", name=name)).to_be_checked()
    page.evaluate("scrollTo(0, 0)")
    ticks = page.locator("#controls").bounding_box()
    assert page.locator("#accept").bounding_box()["y"] >= ticks["y"] + ticks["height"]


def test_a_bad_topic_leads_to_its_doubts_and_examples_can_be_removed(open_page, web, teaching):
    documents = teaching.read(size=12)["documents"]
    bad = next(document["topics"][0] for document in documents if document["topics"])
    teaching.store({d["id"]: [] if bad in d["topics"] else [bad] for d in documents[:4]})
    page = open_page(web, f"/topics/quality?index={teaching.index}", viewport=PHONE)
    page.locator("#worst").get_by_role("link", name=bad, exact=True).click()
    expect(page.locator("#given")).to_contain_text("Now:")
    expect(page.locator("#missed li").first).to_contain_text(f"An example of: {bad}")
    expect(page.locator("#stored")).to_be_hidden()
    assert page.evaluate(SMALL_TARGETS) == page.evaluate(FAINT_TEXTS) == []
    page.locator("#given li", has_text="Now:").get_by_role("link").first.click()
    corrected = shown(page)
    with held_back(page, "**/teach/answer"):
        page.keyboard.press("n")
        expect(page.locator("#source")).to_have_text("Storing your answer…")
    page.wait_for_url(re.compile("/topics/doubts"))
    expect(page.locator("#stored")).to_be_visible()
    assert teaching.examples()[corrected] == []

    page.goto(f"/topics/examples?index={teaching.index}")
    expect(page.locator("#total")).to_have_text("5 examples")
    assert page.evaluate(SMALL_TARGETS) == page.evaluate(FAINT_TEXTS) == []
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    page.get_by_role("button", name="Remove").first.click()
    expect(page.locator("#total")).to_have_text("4 examples")
    assert corrected not in teaching.examples()


def test_an_answer_that_another_server_stores_after_the_check_stays(teaching, monkeypatch):
    asked = {"index": teaching.index, "editor": "overtaken"}
    document = teaching.web.get("/teach/next", params=asked).json()["document"]
    id_, label = document["id"], document["further"][0]
    monkeypatch.setattr(answers, "_is_answered_since", lambda *_: teaching.store({id_: [label]}))
    body = {"index": teaching.index, "examples": [{"id": id_, "topics": []}]}
    reply = teaching.web.post("/teach/answer", json=body | {"seen": document["seen"]})
    assert reply.status_code == 409 and teaching.examples() == {id_: [label]}
