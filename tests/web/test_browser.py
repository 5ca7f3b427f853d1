"""Real Chromium against real OpenSearch."""

import json
import re

from playwright.sync_api import expect

from harness.owner import PUMP, SAMPLE
from tests.support.browsing import click, expect_total, held_back, search_for
from tests.support.site import MARKUP


def test_narrow_undo_and_go_back(page):
    expect_total(page, 150)
    first, count = click(page, page.locator(".facets a").first)
    second, fewer = click(page, page.locator(".facets a:not([aria-current])").first)
    assert int(fewer) < int(count) < 150
    page.reload()
    assert {*page.locator(".facets [aria-current] .name").all_inner_texts()} == {first, second}
    page.locator(".facets [aria-current]", has_text=second).click()
    expect_total(page, count)
    page.go_back()
    expect_total(page, fewer)


def test_search_snippets_distinctive_facets_and_the_request(page):
    search_for(page, "water")
    expect(page.locator(".hit mark").first).to_have_text(re.compile("water", re.IGNORECASE))
    page.get_by_role("link", name="Distinctive").click()
    page.wait_for_url(re.compile("query=water&order=distinctive"))
    expect(page.locator(".switch")).to_be_in_viewport()
    page.get_by_text("The request behind this page").click()
    assert "significant_terms" in json.loads(page.locator("#request").inner_text())["aggs"]["tags"]
    click(page, page.locator(".facets a").first)


def test_paging(page):
    first = page.locator(".hit h3").all_inner_texts()
    page.get_by_role("link", name="Next", exact=True).click()
    expect(page.locator(".paging span")).to_have_text("Page 2 of 15")
    assert not set(first) & set(page.locator(".hit h3").all_inner_texts())
    page.get_by_label("Page number").fill("14")
    page.keyboard.press("Enter")
    expect(page.locator(".paging span")).to_have_text("Page 14 of 15")


def test_completion_and_facets_by_keyboard(page):
    box = page.get_by_role("combobox", name="Search")
    page.get_by_label("Index").focus()
    for stop in (
        box,
        page.locator(".search button"),
        page.locator(".summary .skip"),
        page.locator(".hit h3 a").first,
    ):
        page.keyboard.press("Tab")
        expect(stop).to_be_focused()
    box.focus()
    page.keyboard.type("heat p")
    expect(page.locator("#completions li").first).to_contain_text("heat pump", ignore_case=True)
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    page.get_by_label("Remove heat pump").press("Enter")
    expect_total(page, 150)


def test_no_results_and_results_with_only_some_words(page):
    search_for(page, "“pump heat”")
    page.get_by_role("link", name="Search without the quotes").click()
    expect(page.locator(".hit").first).to_be_visible()
    expect(page.locator("#some-words")).to_have_count(0)
    search_for(page, "pump xylophonist")
    expect(page.locator("#some-words")).to_contain_text("at least half")
    search_for(page, "the xylophonist of zzqq")
    expect(page.get_by_text("No documents match.")).to_be_visible()
    page.get_by_role("link", name="Start over").click()
    expect_total(page, 150)


def test_why_these_tags_and_related_documents(page):
    search_for(page, "heat pump")
    page.get_by_role("link", name="Why these tags?").first.click()
    expect(page.locator(".why .chosen").first).to_be_visible()
    expect(page.locator("#why-title")).to_be_in_viewport()
    expect(page.locator(".why-winners th")).to_have_text(
        page.locator("article .tag-value").all_inner_texts()
    )
    expect(page.locator(".hit .tag.on").first).to_be_visible()


def test_pasted_text_is_explained_once_however_often_the_reader_clicks(open_page, web):
    page = open_page(web, "/explain")
    more = " ".join(row["text"] for row in SAMPLE[:4])
    text = f"{PUMP} Ada Lovelace leads R&amp;D in Berlin. {more} </textarea>{MARKUP}"
    page.get_by_label("Text", exact=True).fill(text)
    page.get_by_label("A phrase to ask about").fill("ada lovelace")
    requests = []
    page.on("request", lambda request: requests.append(request.method))
    with held_back(page, "**/explain"):
        page.get_by_role("button", name="Explain").click(click_count=3)
    expect(page.get_by_role("rowheader", name="heat pump")).to_be_visible()
    assert requests.count("POST") == 1
    expect(page.get_by_label("Text", exact=True)).to_have_value(text)
    expect(page.locator(".why-names")).to_contain_text("Ada Lovelace")
    expect(page.locator(".why-answer")).to_contain_text("“Ada Lovelace” is a name.")
    expect(page.locator(".why")).to_contain_text("leads R&D in Berlin")
    expect(page.get_by_role("heading", name="Runners-up")).to_be_visible()
    expect(page.locator(".why-others th")).to_have_count(5)


def test_the_reader_can_ask_about_any_phrase(open_page, web, site):
    page = open_page(web, f"/document?index={site.articles}&id=0")
    tag = page.locator("article .tag-value").first.inner_text()
    expect(page.get_by_label("The signals")).to_contain_text("How often it stands in the text.")
    for phrase, answer in ((tag, "is tag 1"), (MARKUP, f"“{MARKUP}” does not stand in the text.")):
        page.get_by_label("A phrase to ask about").fill(phrase)
        page.evaluate("document.activeElement.scrollIntoView({block: 'end'})")
        page.keyboard.press("Enter")
        expect(page.locator(".why-answer")).to_contain_text(answer)
        expect(page.locator(".why-answer")).to_be_in_viewport(ratio=1)
    shared = open_page(web, page.url)
    expect(shared.locator(".why-answer")).to_contain_text(answer)
    expect(shared.locator(".why-answer")).to_be_in_viewport(ratio=1)


def test_markup_in_documents_and_tags_stays_text(page, site):
    page.get_by_label("Index").select_option(site.markup)
    expect(page.locator(".hit h3")).to_have_text(MARKUP)
    page.get_by_role("combobox", name="Search").fill("<img")
    expect(page.locator("#completions li")).to_contain_text(MARKUP)
    expect(page.locator("main img, main i")).to_have_count(0)
    page.locator("#completions li").click()
    expect(page.locator(".summary .tag")).to_contain_text(MARKUP)
    page.get_by_role("link", name="Why these tags?").click()
    expect(page.locator(".why-list dt", has_text=MARKUP).first).to_be_visible()
    expect(page.locator("main img, main i")).to_have_count(0)


def test_the_status_page_refreshes_by_itself_and_says_when_it_cannot(tab, site):
    tab.clock.install()
    tab.goto("/status")
    expect(tab.get_by_text("150 of 150")).to_be_visible()
    health = tab.locator(f"#watch-{site.markup} .health")
    site.cli("pause", site.markup)
    with held_back(tab, "**/status"):
        tab.clock.run_for(9000)
        expect(health).to_have_text("unknown")
        expect(tab.get_by_text("may be out of date")).to_be_visible()
    expect(tab.get_by_text("Paused.")).to_be_visible()
    expect(health).to_have_text("needs attention")
    expect(tab.get_by_text("may be out of date")).to_have_count(0)
    site.cli("resume", site.markup)
