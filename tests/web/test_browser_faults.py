"""The pages when the reader errs, or when something is busy, gone or down."""

from contextlib import ExitStack, contextmanager

import psutil
import pytest
from playwright.sync_api import expect

from attentionrank_worker.presentation.units import percent, rate
from attentionrank_worker.web.services import MAX_EXTRACTIONS
from harness.owner import PUMP, sample
from harness.proxy import Proxy, error
from tests.support.browsing import expect_total, search_for


@contextmanager
def busy(web):
    """With every slot of the model taken."""
    with ExitStack() as slots:
        for _ in range(MAX_EXTRACTIONS):
            slots.enter_context(web.services.watch_extractor(None))
        yield


def test_documents_show_while_the_model_is_busy_and_are_explained_after(open_page, web, site):
    with busy(web):
        tabs = [open_page(web, None) for _ in range(3)]
        for number, tab in enumerate(tabs):
            assert tab.goto(f"/document?index={site.articles}&id={number}").ok
            expect(tab.locator("article .text")).not_to_be_empty()
            expect(tab.locator("#why")).to_contain_text("busy")
    for tab in tabs:
        expect(tab.locator(".why .chosen").first).to_be_visible()


def test_explain_keeps_the_form_and_the_text(web, open_page):
    page = open_page(web, "/explain")
    text, button = page.locator("textarea"), page.get_by_role("button", name="Explain")
    text.evaluate("box => box.value = ('é'.repeat(99) + ' ').repeat(4000)")
    button.click()
    expect(page.get_by_role("alert")).to_contain_text("the limit is 2,000,000")
    assert len(text.input_value()) == 400_000
    plain = open_page(web, "/explain", java_script_enabled=False)
    with busy(web):
        for reader in (page, plain):
            reader.locator("textarea").fill(PUMP)
            reader.get_by_role("button", name="Explain").click()
            expect(reader.locator("#why")).to_contain_text("busy")
            expect(reader.locator("textarea")).to_have_value(PUMP)
    expect(page.locator(".why .chosen").first).to_be_visible()


def test_another_index_keeps_the_query_and_back_shows_and_searches_the_first(page, site):
    page.get_by_role("combobox", name="Search").fill("img")
    page.get_by_label("Index").select_option(site.markup)
    expect_total(page, 1)
    expect(page.get_by_role("combobox", name="Search")).to_have_value("img")
    page.go_back()
    expect_total(page, 150)
    expect(page.get_by_label("Index")).to_have_value(site.articles)
    search_for(page, "water")
    assert f"index={site.articles}" in page.url


def test_a_bad_address_is_mended_and_keeps_the_query(tab, site):
    for given, notice in {
        "page=60": "There is no page 60, so this is the last.",
        "page=99999999999": "so this is the last.",
        "page=x": "There is no such page",
        "page=-1": "There is no such page",
        "order=x": "There is no such order",
        "query=" + "water+" * 200: "Only the first 500 characters",
    }.items():
        assert tab.goto(f"/?index={site.articles}&query=water&{given}").ok
        expect(tab.get_by_role("status")).to_contain_text(notice)
        expect(tab.locator(".hit").first).to_be_visible()
        assert tab.get_by_role("combobox", name="Search").input_value().startswith("water")
    tab.goto("/?index=nowhere&query=water")
    tab.get_by_role("link", name="Back to search").click()
    expect(tab.get_by_role("combobox", name="Search")).to_have_value("water")


def test_with_no_results_a_tag_can_be_dropped_and_the_words_stay(tab, site):
    tab.goto(f"/?index={site.articles}&query=sourdough&tag=heat+pump")
    tab.get_by_role("link", name="Search without “heat pump”").click()
    expect(tab.locator(".hit").first).to_contain_text("sourdough", ignore_case=True)
    expect(tab.get_by_role("combobox", name="Search")).to_have_value("sourdough")


def test_a_title_without_a_body_and_a_document_deleted_while_it_is_open(
    open_page, own_web, watched, owner, index
):
    watched({"1": {"title": "Heat pumps in winter"}})
    page = open_page(own_web)
    page.get_by_role("link", name="Heat pumps in winter").click()
    expect(page.locator("h1")).to_have_text("Heat pumps in winter")
    expect(page.locator(".why .chosen").first).to_be_visible()
    owner.call("DELETE", f"/{index}/_doc/1", refresh="true")
    page.get_by_role("button", name="Explain").click()
    expect(page.get_by_role("alert")).to_contain_text("may have been deleted")
    assert page.reload().status == 404
    page.get_by_role("link", name="Back to search").click()
    expect_total(page, 0)


def test_status_follows_a_pause_and_a_dead_worker_and_leaves_the_reader_alone(
    open_page, own_web, idle, owner, index, tmp_path
):
    owner.fill(
        index,
        {
            "1": {"text": PUMP},
            "2": {"text": "Die Wärmepumpe heizt das Haus im Winter und spart viel Strom."},
        },
    )
    with idle.worker(tmp_path, concurrency=1) as worker:
        idle("backfill", index, "--fields", "text", "--languages", "en", "--wait")
        page = open_page(own_web, "/status", viewport={"width": 800, "height": 250})
        expect(page.locator(".health")).to_have_text("needs attention")
        expect(page.locator(".reasons")).to_contain_text(
            "in German, which is not turned on. Use --languages auto"
        )
        assert "language_de" not in page.locator("main").inner_text() + idle("status").out
        page.get_by_role("link", name="1 skipped").click()
        expect(page.locator(".hit")).to_contain_text(["Wärmepumpe"])

        owner.call("DELETE", f"/{index}/_doc/2", refresh="true")
        page.goto("/status")
        expect(page.locator(".health")).to_have_text("healthy")
        page.get_by_role("link", name=index).focus()
        page.evaluate(
            "getSelection().selectAllChildren(document.querySelector('.watch .note')); scrollTo(0, 0)"
        )
        seen = "[String(getSelection()), document.activeElement.textContent, scrollY]"
        before = page.evaluate(seen)
        idle("pause", index)
        expect(page.locator(".warning").first).to_contain_text(f"attentionrank resume {index}")
        expect(page.locator(".health")).to_have_text("needs attention")
        assert page.evaluate(seen) == before and all(before[:2])
        idle("resume", index)
        expect(page.locator(".health")).to_have_text("healthy")

        for process in [
            psutil.Process(worker.pid),
            *psutil.Process(worker.pid).children(recursive=True),
        ]:
            process.kill()
        expect(page.locator(".warning").first).to_contain_text("No worker is running")
        expect(page.locator(".health")).to_have_text("needs attention")


def test_status_says_that_df_needs_more_documents_only_where_it_does(
    own_web, watched, owner, index
):
    watched(sample(99))
    assert "they need 100 documents" in own_web.get("/status").text
    owner.fill(index, sample(1, start=99))
    assert "the first count is not finished" in own_web.get("/status").text


def test_the_explain_page_keeps_its_text_through_a_reload(open_page, web):
    page = open_page(web, "/explain")
    page.get_by_label("Text", exact=True).fill("A heat pump warms the house.")
    page.get_by_label("A phrase to ask about").fill("house")
    page.reload()
    expect(page.get_by_label("Text", exact=True)).to_have_value("A heat pump warms the house.")
    expect(page.locator("#why .why-box")).to_contain_text("house")
    page.get_by_role("link", name="Explain").click()
    expect(page.get_by_label("Text", exact=True)).to_be_empty()


def test_the_explain_page_says_how_to_turn_a_language_on(web, site):
    german = "Die Wärmepumpe heizt das Haus im Winter und spart viel Strom."
    shown = web.post("/explain", data={"text": german}).text
    assert "Choose the settings of an index" in shown and "INDEX --languages en,de" in shown
    shown = web.post("/explain", data={"text": german, "index": site.articles}).text
    assert f"attentionrank backfill {site.articles} --languages en,de" in shown
    shown = web.post("/explain", data={"text": "1 2 3"}).text
    assert "no text to read" in shown and "fields" not in shown


def test_figures_are_not_rounded_into_falsehoods():
    assert [percent(482, 500), percent(9999, 10_000), percent(0, 0)] == ["96.4%", "99.9%", "100.0%"]
    assert [rate(0), rate(0.034), rate(2.46), rate(1234.5)] == ["0", "0.034", "2.5", "1,234"]


def test_a_cluster_that_is_down_and_comes_back(open_page, serve, site):
    with Proxy(site.servers["search_url"]) as proxy, serve(search_url=proxy.url) as web:
        proxy.rule = lambda *_: error(503, "cluster_manager_not_discovered_exception")
        status, search = (
            open_page(web, "/status"),
            open_page(web, f"/?index={site.articles}&query=water"),
        )
        for page in (status, search):
            expect(page.locator("h1")).to_have_text("Not available right now")
        proxy.rule = None
        expect(status.get_by_text("150 of 150")).to_be_visible()
        search.get_by_role("link", name="Try again").click()
        expect(search.locator(".hit mark").first).to_have_text("water", ignore_case=True)
    expect(status.get_by_text("This server does not answer")).to_be_visible()


def test_signing_in_with_the_token(open_page, serve, site):
    with serve(token="s3cret") as web:
        page = open_page(web, http_credentials={"username": "me", "password": "wrong"})
        expect(page.locator("h1")).to_have_text("Please sign in")
        page = open_page(
            web,
            f"/?index={site.articles}",
            http_credentials={"username": "me", "password": "s3cret"},
        )
        page.get_by_role("combobox", name="Search").fill("heat p")
        page.locator("#completions li").first.click()
        page.get_by_role("link", name="Why these tags?").first.click()
        expect(page.locator(".why .chosen").first).to_be_visible()


@pytest.mark.needs("lang-painless")
def test_paging_while_tags_are_written_and_typing_a_tag_in_another_form(
    open_page, own_web, watched, owner, index
):
    watched({str(n): {"text": "The same words."} for n in range(30)})
    page, seen = open_page(own_web), []
    for number in (1, 2, 3):
        page.goto(f"/?page={number}")
        seen += page.locator(".hit h3").all_inner_texts()
        owner.fill(
            index,
            {
                id_: {"text": "The same words.", "keyphrases": ["neural network"]}
                for id_ in seen[-4:]
            },
        )
    assert sorted(map(int, seen)) == list(range(30))
    page.get_by_role("combobox", name="Search").fill("Neural-networks")
    expect(page.locator("#completions li")).to_have_text(["neural network12"])
    search_for(page, "Neural-networks")
    expect_total(page, 12)
