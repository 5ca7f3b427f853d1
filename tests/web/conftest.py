import json
import shutil
from unittest import mock
from urllib.parse import quote

import pytest
from playwright.sync_api import sync_playwright

from attentionrank_indexer import Connection, Searcher
from attentionrank_indexer.corpus.topics import load_lists
from harness.owner import sample
from tests.support import facets
from tests.support.commands import QuickCommands
from tests.support.site import MARKUP, Site, serving


@pytest.fixture(scope="session")
def site(search, broker, owner, run_name, tmp_path_factory):
    """Three watches: the sample on three shards, a filtered alias, and documents full of markup."""
    site = Site(*(f"{run_name}-{name}" for name in ("articles", "public", "markup", "unwatched")))
    site.servers = {
        "search_url": search.url,
        "broker_url": broker.url,
        "state_index": f"{run_name}-web.state",
    }
    site.cli, folder = QuickCommands(**site.servers), tmp_path_factory.mktemp("site")
    owner.create(site.articles, shards=3)
    owner.fill(site.articles, sample(150))
    mixed = {
        "open": {"text": "The heat pump warms the house.", "public": True},
        "closed": {"text": "The heat pump hides a secret merger.", "public": False},
    }
    owner.fill(f"{site.alias}-all", mixed)
    owner.fill(site.unwatched, mixed)
    odd = {"title": MARKUP, "text": f"A heat pump. {MARKUP} \ud800"}
    owner.put(site.markup, quote('a/"><i>', safe=""), json.dumps(odd))
    (folder / "synonyms.txt").write_text(f"heat pump => {MARKUP}\n")
    with site.cli.worker(folder, rigs="remember"):
        site.cli("backfill", site.articles, "--fields", "title,text")
        site.cli(
            "backfill",
            site.markup,
            "--fields",
            "title,text",
            "--language",
            "en",
            "--synonyms",
            folder / "synonyms.txt",
            "--wait",
        )
        # Documents outside the alias's filter have tags too, left by an earlier watch.
        site.cli("backfill", f"{site.alias}-all", "--fields", "text", "--wait")
        site.cli("unwatch", f"{site.alias}-all")
        owner.call(
            "PUT", f"/{site.alias}-all/_alias/{site.alias}", {"filter": {"term": {"public": True}}}
        )
        site.cli("watch", site.alias, "--fields", "text", "--topics", "off", "--names", "off")
        site.cli("backfill", site.articles, "--wait")
    return site


@pytest.fixture(scope="session")
def web(site):
    with serving(**site.servers) as client:
        yield client


@pytest.fixture
def serve(site):
    """A server with other settings."""
    return lambda **settings: serving(**site.servers | settings)


@pytest.fixture
def watched(idle, owner, index):
    """Watches this test's index, and then fills it with documents whose tags the test gives."""

    def watch(sources, fields="title,text", shards=1):
        owner.create(index, shards)
        idle("watch", index, "--fields", fields)
        owner.fill(index, sources)
        return Searcher(
            Connection(idle.settings["search_url"]), index, idle.settings["state_index"]
        )

    return watch


@pytest.fixture(scope="session")
def faceted(site, owner, run_name):
    """An index of three shards whose documents have topics and names."""
    index = f"{run_name}-faceted"
    owner.create(index, shards=3)
    site.cli("watch", index, "--fields", "title,text")
    owner.fill(index, facets.SOURCES)

    def with_taxonomy(state, watch):
        return {"topics": facets.TAXONOMY} if watch.name == index else load_lists(state, watch)

    with mock.patch("attentionrank_indexer.search.facets.load_lists", with_taxonomy):
        yield index


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def open_page(browser):
    """Opens a server's page. A script error, or a request to another host, fails the test."""
    problems = []

    def note(message):
        if message.type == "error" and "Failed to load resource" not in message.text:
            problems.append(message.text)

    def open_page(web, path="/", **options):
        context = browser.new_context(base_url=str(web.base_url), **options)
        context.on("weberror", lambda error: problems.append(error.error))
        context.on("console", note)
        context.on(
            "request", lambda r: r.url.startswith(str(web.base_url)) or problems.append(r.url)
        )
        context.on(
            "response",
            lambda r: r.ok or "/static/" not in r.url or r.status == 304 or problems.append(r.url),
        )
        page = context.new_page()
        if path:
            page.goto(path)
        return page

    yield open_page
    for context in browser.contexts:
        context.close()
    assert problems == []


@pytest.fixture
def page(open_page, web, site):
    return open_page(web, f"/?index={site.articles}")


@pytest.fixture
def tab(open_page, web):
    """An empty one, for a test that does not begin on the search page."""
    return open_page(web, None)


@pytest.fixture
def own_web(idle):
    """A server for this test's own watches."""
    with serving(**idle.settings) as client:
        yield client
