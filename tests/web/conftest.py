import json
from urllib.parse import quote

import pytest

from harness.commands import Commands
from harness.owner import sample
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
    site.cli, folder = Commands(**site.servers), tmp_path_factory.mktemp("site")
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
    with site.cli.worker(folder):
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
        site.cli("watch", site.alias, "--fields", "text")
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
