"""The Topics page."""

import threading

from playwright.sync_api import expect

from attentionrank.files.lists import read_phrases, read_synonyms
from attentionrank.files.topics import read_topics
from attentionrank.taxonomy import Taxonomy
from attentionrank_worker.web import services, topic_pages
from harness.owner import BREAD, PUMP, sample
from tests.support.browsing import expect_total
from tests.support.site import MARKUP, serving
from tests.web.test_browser_looks import FAINT_TEXTS, PHONE, SMALL_TARGETS


def downloaded(page, name, folder):
    with page.expect_download() as download:
        page.get_by_role("link", name=name).click()
    assert download.value.suggested_filename == name
    download.value.save_as(folder / name)
    return folder / name


def test_found_topics_are_paged_and_lead_to_their_documents(page, site, tmp_path, monkeypatch):
    monkeypatch.setattr(topic_pages, "_PAGE_SIZE", 10)  # The tree's size depends on the CPU.
    listed = {
        topic["label"]: topic["count"]
        for topic in site.cli("topics", site.articles, "--json").lines
    }
    page.get_by_role("navigation", name="Pages").get_by_role("link", name="Topics").click()
    expect(page.locator("#total")).to_have_text(f"{len(listed)} topics, found in the documents")
    shown = page.locator(".rows .name").all_inner_texts()
    while (following := page.get_by_role("link", name="Next", exact=True)).count():
        page.goto(following.get_attribute("href"))
        shown += page.locator(".rows .name").all_inner_texts()
    assert sorted(shown) == sorted(listed) and "page=" in page.url
    topics = read_topics(downloaded(page, "topics.csv", tmp_path))
    assert [topic.label for _, topic in Taxonomy(topics).as_tree(topics)] == shown
    assert any(topic.parents for topic in topics)

    page.get_by_label("Find a topic").fill(shown[0].upper())
    page.keyboard.press("Enter")
    expect(page.locator("#total")).to_contain_text(f" of {len(listed)} topics")
    first = page.locator(".rows > li").first
    expect(first.locator(".count")).to_have_text(f"{listed[shown[0]]} documents")
    first.locator(".examples a").first.click()
    expect(page.locator("article .topic-value", has_text=shown[0]).first).to_be_visible()
    page.go_back()
    first.locator(".name").click()
    expect_total(page, listed[shown[0]])


def test_another_index_a_watch_without_topics_and_a_bad_page(page, site):
    page.goto(f"/topics?index={site.articles}&page=x&query=xylophonist")
    expect(page.get_by_text("No topic has such a label")).to_be_visible()
    page.get_by_label("Index").select_option(site.alias)
    expect(page.locator("#problem")).to_contain_text(f"backfill {site.alias} --topics auto")
    page.go_back()
    expect(page.get_by_label("Index")).to_have_value(site.articles)
    page.goto(f"/topics?index={site.articles}&page=999")
    expect(page.locator(".rows .name").first).to_be_visible()
    assert page.goto(f"/topics?index={site.unwatched}").status == 404


def test_each_tenant_sees_its_own_topics_and_proposals(cli, owner, index, open_page, tmp_path):
    a, b = f"{index}-a", f"{index}-b"
    owner.create(index, aliases={n: {"filter": {"term": {"tenant": n[-1]}}} for n in (a, b)})
    documents = {"both": {"text": PUMP, "tenant": ["a", "b"]}, "b": {"text": BREAD, "tenant": "b"}}
    for n, source in enumerate(sample(16).values()):
        tenant, credit = [("a", "Zebra Press"), ("b", "Okapi News")][n % 2]
        documents[str(n)] = {
            "text": f"Our reporter ({credit}) writes: {source['text']}",
            "tenant": tenant,
        }
    owner.fill(index, documents)
    quoted = MARKUP.replace('"', '""')
    taxonomies = {a: "Zebra heating,heat pump,\n", b: f'Food,,\nBaking,"{quoted}|bread",Food\n'}
    for name, rows in taxonomies.items():
        topics, synonyms = tmp_path / f"{name}.csv", tmp_path / f"{name}.txt"
        topics.write_text(f"label,synonyms,parent\n{rows}")
        synonyms.write_text("heat pump => zebra pump" if name == a else "loaf => bread")
        lists = ["--topics", topics, "--synonyms", synonyms, "--min-score", 0]
        cli("backfill", name, "--fields", "text", *lists, "--wait")
    assert owner.topics(index, "both") == ["Zebra heating"]
    writes = owner.writes(index)

    with serving(**cli.settings) as web:
        page = open_page(web, f"/topics/review?index={a}", viewport=PHONE)
        page.get_by_role("button", name="Start a review").click()
        expect(page.get_by_role("heading", name="Block zebra press")).to_be_visible()
        assert page.evaluate(SMALL_TARGETS) == page.evaluate(FAINT_TEXTS) == []
        assert web.get("/topics/block.txt", params={"index": b}).status_code == 404

        page.goto(f"/topics?index={b}")
        baking = page.locator(".rows > li", has_text="Baking")
        for text in ("Under: Food", f"Synonyms: {MARKUP}, bread", BREAD):
            expect(baking).to_contain_text(text)
        seen = [page.content(), downloaded(page, "topics.csv", tmp_path).read_text()]
        page.get_by_role("link", name="Proposals").click()
        page.get_by_role("button", name="Start a review").click()
        expect(page.get_by_role("heading", name="Block okapi news")).to_be_visible()
        block, synonyms = (downloaded(page, n, tmp_path) for n in ("block.txt", "synonyms.txt"))
        seen += [page.content(), block.read_text(), synonyms.read_text()]
        assert "zebra" not in "".join(seen).lower()
        assert "okapi news" in read_phrases(block) and read_synonyms(synonyms)["loaf"] == "bread"
        assert owner.writes(index) == writes

        # A proposal that one tenant accepts or rejects is none of the other's business.
        page.locator("li", has_text="Block okapi news").get_by_role("button", name="Reject").click()
        expect(page.get_by_role("heading", name="Block okapi news")).to_be_hidden()
        assert "okapi news" not in web.get("/topics/block.txt", params={"index": b}).text
        page.goto(f"/topics/review?index={a}")
        page.locator("li", has_text="Block zebra press").get_by_role(
            "button", name="Accept"
        ).click()
        expect(page.locator("#waiting")).to_contain_text("Block the keyphrase “zebra press”")
        page.get_by_role("link", name="Check and apply").click()
        expect(page.locator("#forecast h2")).to_contain_text("a sample of 9")
        page.goto(f"/topics/review?index={b}")
        assert "zebra" not in page.content().lower()

        # The old review's files would undo a later edit of the lists.
        cli("backfill", b, "--block", block, "--synonyms", synonyms, "--wait")
        page.reload()
        expect(page.get_by_role("button", name="Start a review")).to_be_visible()
        assert web.get("/topics/block.txt", params={"index": b}).status_code == 404


def test_one_review_runs_at_a_time_and_a_failure_is_shown(open_page, serve, site, monkeypatch):
    go = threading.Event()

    def failing(*_, **__):
        go.wait(60)
        raise ValueError("a secret merger")

    monkeypatch.setattr(services, "review_watch", failing)
    with serve() as web:
        first, second = (
            open_page(web, f"/topics/review?index={name}") for name in (site.articles, site.alias)
        )
        first.get_by_role("button", name="Start a review").click()
        expect(first.locator("#running")).to_be_visible()
        second.get_by_role("button", name="Start a review").click()
        expect(second.locator("#problem")).to_contain_text("Another review is running")
        go.set()
        expect(first.locator("#problem")).to_contain_text("ValueError")
        assert "secret" not in first.content()
        expect(first.get_by_role("button", name="Start a review")).to_be_visible()
