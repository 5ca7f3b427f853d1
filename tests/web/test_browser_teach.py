"""The Teach page, and the report on quality."""

import pytest
from playwright.sync_api import expect

from attentionrank_worker.teaching import answers
from harness.owner import eventually
from tests.support import news
from tests.support.browsing import PHONE, held_back
from tests.support.site import MARKUP, serving
from tests.web.test_browser_looks import FAINT_TEXTS, SMALL_TARGETS

LISTED = [
    "Football",
    "Tennis",
    "Markets",
    "Health",
    "Cooking",
    "Opera",
    "Gardens",
    "Knitting",
    MARKUP,
]


@pytest.fixture
def taught(cli, owner, index, tmp_path):
    """A server for a watch whose list does not say that the owner files space under Knitting."""
    quoted = (label.replace('"', '""') for label in LISTED)
    (tmp_path / "topics.csv").write_text("label\n" + "".join(f'"{label}"\n' for label in quoted))
    owner.fill(index, news.sources(6) | {"odd": {"text": f"Simmer the soup. {MARKUP}"}})
    cli("backfill", index, "--fields", "text", "--topics", tmp_path / "topics.csv", "--wait")
    with serving(**cli.settings) as web:
        web.examples = lambda: {
            example["id"]: example["topics"]
            for example in web.get("/api/examples", params={"index": index}).json()["examples"]
        }
        yield web


def shown(page):
    expect(page.locator("#skip")).to_be_enabled()
    return page.locator("#source").inner_text().partition(",")[0]


def ticked(page):
    return [box.input_value() for box in page.locator("#topics input:checked").all()]


def press(page, key):
    """Returns the id of the document that it was pressed on."""
    id_ = shown(page)
    page.keyboard.press(key)
    expect(page.locator("#source")).not_to_have_text(id_)
    return id_


def tick_only(page, label):
    for box in page.locator("#topics input:checked").all()[::-1]:
        box.uncheck()
    page.keyboard.press("/")
    page.keyboard.type(label[:4].lower())
    page.keyboard.press("Enter")
    expect(page.get_by_role("checkbox", name=label)).to_be_checked()


def test_each_answer_takes_one_key_and_can_be_undone(open_page, taught, index):
    page = open_page(taught, f"/teach?index={index}")
    shown(page)
    proposed = ticked(page)
    assert page.locator("#topics input").count() > len(proposed)
    page.wait_for_load_state("networkidle")
    with held_back(page, "**/teach/answer"):  # The next document does not wait for the server.
        first = press(page, "Enter")
    skipped, empty = press(page, "s"), press(page, "n")
    eventually(lambda: taught.examples() == {first: proposed, empty: []})
    press(page, "u")
    assert shown(page) == empty != skipped
    eventually(lambda: taught.examples() == {first: proposed})

    page.route("**/teach/answer", lambda route: route.abort())
    page.keyboard.press("Enter")
    expect(page.locator("#problem")).to_contain_text("That answer was not stored.")
    assert shown(page) == empty


def test_answers_move_the_estimate_and_apply_retags(open_page, taught, cli, owner, index):
    page = open_page(taught, f"/teach?index={index}")
    for _ in range(18):
        section = news.section_of(shown(page))
        tick_only(page, {"space": "Knitting", "odd": "Cooking"}.get(section, section.capitalize()))
        press(page, "Enter")
    expect(page.locator("#quality")).to_contain_text("with them")
    before = owner.facets(index, field="keyphrases_topics").get("Knitting", 0)
    cli("pause", index)
    teach_page, page = page, open_page(taught, f"/topics/apply?index={index}")
    page.get_by_role("button", name="Apply").click()
    expect(page.locator("#blocking")).to_contain_text(f"attentionrank resume {index}")
    expect(page.get_by_role("progressbar")).to_be_visible()
    cli("resume", index)
    expect(page.locator("#changes")).to_be_visible(timeout=90_000)
    now = owner.facets(index, field="keyphrases_topics")["Knitting"]
    assert now >= 5
    expect(page.locator("#changes tr", has_text="Knitting").locator("td")).to_have_text(
        ["Knitting", str(before), str(now)]
    )
    page = teach_page
    press(page, "u")
    expect(page.locator("#pending")).to_contain_text("Not applied yet: 1.")
    press(page, "Enter")
    expect(page.locator("#pending")).to_have_text("Nothing waits to be applied.")
    page.get_by_role("link", name="Quality by topic").click()
    expect(page.locator("#overall")).to_contain_text("18 labelled by people")
    expect(page.locator("#unused")).to_contain_text("Opera")


def test_two_editors_get_other_documents_and_one_corrects_from_a_phone(open_page, taught, index):
    pages = [open_page(taught, f"/teach?index={index}") for _ in range(2)]
    answered = [press(page, "Enter") for _ in range(3) for page in pages]
    assert len(set(answered)) == 6
    eventually(lambda: taught.examples().keys() == set(answered))

    phone = open_page(taught, f"/?index={index}&query=hacked", viewport=PHONE, has_touch=True)
    phone.locator(".hit a").first.click()
    phone.get_by_role("link", name="Correct these topics").tap()
    assert shown(phone) == "odd"
    expect(phone.locator("#text")).to_contain_text(MARKUP)
    tick_only(phone, MARKUP)
    assert phone.evaluate(SMALL_TARGETS) == phone.evaluate(FAINT_TEXTS) == []
    assert phone.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    phone.get_by_role("button", name="Accept").tap()
    eventually(lambda: taught.examples().get("odd") == [MARKUP])
    assert "hacked" not in phone.title()


def test_the_page_of_a_reader_is_read_only_and_says_why(open_page, web, site, monkeypatch):
    monkeypatch.setattr(answers, "may_write_state", lambda _: False)
    page = open_page(web, f"/teach?index={site.articles}")
    expect(page.locator("#read-only")).to_contain_text("--for teacher")
    shown(page)
    assert ticked(page), "Found topics are proposed too."
    for name in ("Accept", "No topic", "Apply"):
        expect(page.get_by_role("button", name=name)).to_be_disabled()
    assert web.post("/api/examples", json={"index": site.articles}).status_code == 403
