"""Steps that the browser tests share."""

import re

from playwright.sync_api import expect

expect.set_options(timeout=30_000)


def expect_total(page, count):
    expect(page.locator("#total")).to_have_text(re.compile(rf"^{count} documents?$"))


def search_for(page, words):
    page.get_by_role("combobox", name="Search").fill(words)
    page.get_by_role("button", name="Search").click()
    page.wait_for_url(re.compile("query="))


def click(page, facet):
    """Returns its tag and its count, which the hits must then match."""
    tag, count = (facet.locator(part).inner_text() for part in (".name", ".count"))
    facet.click()
    expect(page.get_by_label(f"Remove {tag}", exact=True)).to_be_visible()
    expect_total(page, count)
    return tag, count
