"""Topics and names on the search page."""

from playwright.sync_api import expect

from tests.support.browsing import click, expect_total


def facet(page, group, name):
    return (
        page.get_by_role("region", name=group)
        .get_by_role("link")
        .filter(has=page.get_by_text(name, exact=True))
    )


def test_topics_lead_as_a_tree_and_every_group_narrows(page, faceted):
    page.goto(f"/?index={faceted}")
    expect(page.locator("aside h2")).to_have_text(
        ["Topics", "People", "Places", "Organisations", "Keyphrases"]
    )
    expect(facet(page, "Topics", "Heating")).to_be_hidden()
    page.get_by_label("Topics within Energy").click()
    click(page, facet(page, "Topics", "Heating"))
    click(page, facet(page, "Topics", "Heat pumps"))
    click(page, facet(page, "People", "Jordan"))
    expect(page.get_by_role("region", name="Places").locator("[aria-current]")).to_have_count(0)
    click(page, facet(page, "Organisations", "AT&T"))
    click(page, page.locator(".tag-group .facets a").first)


def test_completion_names_each_group_and_filters_by_it(page, faceted):
    page.goto(f"/?index={faceted}")
    page.get_by_role("combobox", name="Search").fill("jord")
    expect(page.locator("#completions small")).to_have_text(["person", "place"])
    place = page.locator("#completions li").last
    count = place.locator(".count").inner_text()
    place.click()
    page.wait_for_url("**place=Jordan")
    expect_total(page, count)


def test_a_hit_shows_a_word_once_and_as_it_was_chosen(page, faceted):
    page.goto(f"/?index={faceted}&place=Jordan")
    hits = page.locator(".hit").count()
    expect(page.locator(".hit .place-value.on")).to_have_count(hits)
    expect(page.locator(".hit .tag", has_text="Jordan")).to_have_count(hits)
    assert facet(page, "People", "Jordan").count()


def test_a_watch_without_topics_and_names_shows_keyphrases_alone(page, site):
    page.goto(f"/?index={site.alias}")
    expect(page.locator("aside h2")).to_have_text(["Keyphrases"])


def test_unfinished_tagging_is_said_above_the_facets(page, faceted):
    expect(page.locator("#unfinished")).to_have_count(0)
    page.goto(f"/?index={faceted}")
    expect(page.locator("aside > :first-child")).to_contain_text("not finished: 90 documents to go")
