"""Topics and names on the search page."""

from playwright.sync_api import expect

from attentionrank_worker.web.links import link
from tests.support.browsing import PHONE, click
from tests.support.facets import SOURCES


def facet(page, group, name):
    return (
        page.get_by_role("region", name=group)
        .get_by_role("link")
        .filter(has=page.get_by_text(name, exact=True))
    )


def test_topics_lead_as_a_tree_and_every_group_narrows(tab, faceted):
    tab.goto(f"/?index={faceted}")
    expect(tab.locator("aside h2")).to_have_text(
        ["Topics", "People", "Places", "Organisations", "Keyphrases"]
    )
    expect(facet(tab, "Topics", "Heating")).to_be_hidden()
    tab.get_by_label("Topics within Energy").click()
    parent, child = (facet(tab, "Topics", name).bounding_box() for name in ("Energy", "Heating"))
    assert child["x"] > parent["x"] and child["y"] > parent["y"]
    click(tab, facet(tab, "Topics", "Heating"))
    click(tab, facet(tab, "Topics", "Heat pumps"))
    click(tab, facet(tab, "People", "Jordan"))
    expect(tab.get_by_role("region", name="Places").locator("[aria-current]")).to_have_count(0)
    click(tab, facet(tab, "Organisations", "AT&T"))
    click(tab, tab.locator(".tag-group .facets a").first)


def test_a_phone_shows_hits_first_and_the_facets_behind_one_button(open_page, web, faceted):
    page = open_page(web, f"/?index={faceted}&topic=Energy", viewport=PHONE)
    for part in ("#total", ".summary .tag", ".hit h3"):
        expect(page.locator(part).first).to_be_in_viewport(ratio=1)
    expect(page.locator("aside")).to_be_hidden()
    page.get_by_role("link", name="Next", exact=True).click()
    expect(page.get_by_text("Page 2", exact=True)).to_be_in_viewport()

    page.get_by_role("button", name="Filters").click()
    rest = page.locator(".place-group .rest")
    rest.get_by_text("2 more").click()
    expect(rest.get_by_role("link")).to_have_count(2)
    rest.get_by_text("Hide these 2").click()
    expect(rest.get_by_role("link")).to_have_count(0)
    scrolls = "parts => parts.filter(part => getComputedStyle(part).overflowY != 'visible').length"
    assert page.locator("aside *").evaluate_all(scrolls) == 0

    page.get_by_role("link", name="Distinctive").click()
    expect(page.locator(".switch [aria-current]")).to_have_text("Distinctive")
    expect(page.locator(".switch")).to_be_in_viewport()
    click(page, facet(page, "Topics", "Heating"))
    expect(page.locator("aside")).to_be_hidden()


def test_a_document_names_the_group_of_each_tag_and_leads_to_teaching(open_page, web, faceted):
    id_ = next(id_ for id_, source in SOURCES.items() if all(source["keyphrases_names"].values()))
    page = open_page(web, f"/document?index={faceted}&id={id_}", java_script_enabled=False)
    expect(page.locator(".tag-groups dt")).to_have_text(
        ["Topics", "People", "Places", "Organisations", "Keyphrases"]
    )
    expect(page.locator(".tag-groups dd").last.get_by_role("link")).to_have_text(
        SOURCES[id_]["keyphrases"]
    )
    expect(page.locator("h2")).to_have_text(["Related by shared tags", "Why these tags?"])
    expect(page.get_by_role("link", name="Correct these topics")).to_have_attribute(
        "href",
        link(
            "/teach",
            index=faceted,
            id=id_,
            member=faceted,
            back=link("/document", index=faceted, id=id_),
        ),
    )


def test_a_hit_shows_a_word_once_and_as_it_was_chosen(tab, faceted):
    tab.goto(f"/?index={faceted}&place=Jordan")
    hits = tab.locator(".hit").count()
    expect(tab.locator(".hit .place-value.on")).to_have_count(hits)
    expect(tab.locator(".hit .tag", has_text="Jordan")).to_have_count(hits)
    assert facet(tab, "People", "Jordan").count()


def test_a_watch_without_topics_and_names_shows_keyphrases_alone(tab, web, site):
    tab.goto(f"/?index={site.alias}")
    expect(tab.locator("aside h2")).to_have_text(["Keyphrases"])
    assert "Correct these topics" not in web.get(f"/document?index={site.alias}&id=open").text


def test_unfinished_tagging_is_said_above_the_facets(page, faceted):
    expect(page.locator("#unfinished")).to_have_count(0)
    page.goto(f"/?index={faceted}")
    expect(page.locator("#unfinished")).to_contain_text("not finished: 90 documents to go")
