"""Every page on a phone, in light and dark."""

from tests.support.browsing import PHONE

# A link within a sentence is as tall as its line, and a checkbox is as large as its label.
SMALL_TARGETS = """() => [...document.querySelectorAll("a, button, input, select, summary")]
    .filter(e => e.checkVisibility() && !e.matches("p a, .skip"))
    .map(e => e.type === "checkbox" ? e.closest("label") : e)
    .filter(e => Math.min(e.getBoundingClientRect().width, e.getBoundingClientRect().height) < 43.9)
    .map(e => e.outerHTML)"""
FAINT_TEXTS = """() => {
    const parse = colour => [...colour.match(/[\\d.]+/g).map(Number), 1].slice(0, 4);
    const over = ([r, g, b, alpha], below) => [r, g, b].map((value, n) => value * alpha + below[n] * (1 - alpha));
    const behind = e => e ? over(parse(getComputedStyle(e).backgroundColor), behind(e.parentElement)) : [255, 255, 255];
    const opacity = e => e ? getComputedStyle(e).opacity * opacity(e.parentElement) : 1;
    const light = colour => colour.map(v => v / 255).map(v => v <= 0.04045 ? v / 12.92 : ((v + 0.055) / 1.055) ** 2.4)
        .reduce((sum, v, n) => sum + v * [0.2126, 0.7152, 0.0722][n], 0.05);
    return [...document.querySelectorAll("body *")]
        .filter(e => e.checkVisibility() && !e.closest(":disabled") && [...e.childNodes].some(node => node.data?.trim()))
        .filter(e => {
            const text = over([...parse(getComputedStyle(e).color).slice(0, 3), opacity(e)], behind(e));
            const ratio = light(text) / light(behind(e));
            return Math.max(ratio, 1 / ratio) < 4.5;
        }).map(e => e.outerHTML);
}"""


def test_every_page_fits_a_finger_and_can_be_read(open_page, web, site, faceted):
    page = open_page(web, None, viewport=PHONE)
    for path in (
        f"/?index={site.articles}&query=water",
        f"/?index={faceted}&topic=Heating&person=Jordan",
        f"/?index={faceted}&query=xylophonist&tag=roof",
        f"/document?index={site.articles}&id=0&why=1",
        f"/topics?index={site.articles}",
        f"/topics/review?index={site.articles}",
        "/explain",
        "/status",
        "/nowhere",
    ):
        page.goto(path)
        if "topic=" in path:
            page.get_by_role("button", name="Filters").click()
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"], path
        assert page.evaluate(SMALL_TARGETS) == [], path
        for scheme, colour in {"light": "rgb(246, 247, 251)", "dark": "rgb(18, 20, 28)"}.items():
            page.emulate_media(color_scheme=scheme)
            assert page.evaluate("getComputedStyle(document.body).backgroundColor") == colour
            assert page.evaluate(FAINT_TEXTS) == [], (path, scheme)


def test_a_tag_stays_beside_its_scores(open_page, web, site):
    page = open_page(web, f"/document?index={site.articles}&id=0&why=1", viewport=PHONE)
    scores = page.get_by_role("region", name="Scores")
    scores.scroll_into_view_if_needed()
    assert scores.evaluate("box => (box.scrollLeft = 9999, box.scrollLeft)") > 0
    assert scores.get_by_role("rowheader").first.bounding_box()["x"] >= 0
