"""Steps that the browser tests share."""

import re
from contextlib import contextmanager

from playwright.sync_api import expect

expect.set_options(timeout=30_000)
PHONE = {"width": 360, "height": 720}


def expect_total(page, count):
    expect(page.locator("#total")).to_have_text(re.compile(rf"^{count} documents?$"))


def search_for(page, words):
    page.get_by_role("combobox", name="Search").fill(words)
    page.get_by_role("button", name="Search").click()
    page.wait_for_url(re.compile("query="))


@contextmanager
def held_back(page, pattern):
    """Requests wait until the block has ended and there is one. It gives the list of them."""
    held = []
    page.route(pattern, lambda route: held.append(route))
    yield held
    while not held:
        page.wait_for_timeout(10)
    for route in held:
        route.continue_()
    page.unroute(pattern)


def click(page, facet):
    """Returns its tag and its count, which the hits must then match."""
    tag, count = (facet.locator(part).inner_text() for part in (".name", ".count"))
    facet.click()
    expect(page.get_by_label(f"Remove {tag}", exact=True)).to_be_visible()
    expect_total(page, count)
    return tag, count
