"""The search box: what it offers, and what the keys do while replies are on their way."""

import pytest
from playwright.sync_api import expect

from tests.support.browsing import PHONE, expect_total, held_back


@pytest.fixture
def page(open_page, web, faceted):
    return open_page(web, f"/?index={faceted}")


@pytest.fixture
def box(page):
    return page.get_by_role("combobox", name="Search")


def test_synonyms_and_accents_are_completed_and_each_group_filters(page, box):
    offered = page.locator("#completions li > :first-child")
    for typed, values in {"photovolt": ["Solar power"], "kyōt": ["Kyoto"]}.items():
        box.fill(typed)
        expect(offered).to_have_text(values)
    box.fill("jord")
    expect(page.locator("#completions small")).to_have_text(["person", "place"])
    place = page.locator("#completions li").last
    count = place.locator(".count").inner_text()
    place.click()
    page.wait_for_url("**place=Jordan")
    expect_total(page, count)


def test_the_keys_mean_what_the_reader_sees(page, box):
    highlighted = page.locator("#completions [aria-selected=true]")
    box.fill("he")
    expect(page.locator("#completions")).to_contain_text("Héloïse")
    box.press("Escape")
    expect(page.locator("#completions")).to_be_hidden()
    box.press("ArrowDown")
    expect(highlighted).to_contain_text("Heating")

    with held_back(page, "**/api/complete*"):
        box.press("a")
        box.press("ArrowDown")
    expect(page.locator("#completions")).not_to_contain_text("Héloïse")
    expect(highlighted).to_contain_text("Heating")

    page.route("**/api/complete*", lambda _: None)
    page.keyboard.type("t wave")
    box.press("Enter")
    page.wait_for_url("**query=heat+wave")


def test_a_phone_gives_the_suggestions_its_whole_width(page, box):
    page.set_viewport_size(PHONE)
    box.fill("jord")
    expect(page.locator("#completions")).to_be_visible()
    suggestions, form = (page.locator(part).bounding_box() for part in ("#completions", ".search"))
    assert suggestions["width"] == form["width"]


def test_a_long_paste_is_cut_with_a_word(page, box):
    box.fill("water " * 200)
    expect(page.get_by_role("status")).to_have_text("Only the first 500 characters were kept.")
    assert len(box.input_value()) == 500
