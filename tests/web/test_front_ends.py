"""The manual's two ways to drill down the topic tree in a front end of one's own."""

import json
import os
import re
import shutil
import subprocess

import httpx2
import pytest
from playwright.sync_api import expect

from attentionrank_worker.demo.process import Process, free_port
from harness.commands import ROOT
from tests.support.site import MARKUP

PATHS = {
    "A final": ["Sport > Football > Champions League"],
    "A transfer": ["Sport > Football", "Business > Takeovers"],
    "A tie break": ["Sport > Tennis"],
    MARKUP: ["Business > Markets"],
}


def levels(paths):
    found = {}
    for labels in (path.split(" > ") for path in paths):
        for depth in range(len(labels)):
            found.setdefault(f"lvl{depth}", []).append(" > ".join(labels[: depth + 1]))
    return found


@pytest.fixture
def articles(owner, index):
    properties = {f"lvl{depth}": {"type": "keyword"} for depth in range(3)}
    owner.create(index, mappings={"properties": {"keyphrases_paths": {"properties": properties}}})
    sources = [{"title": title, "keyphrases_paths": levels(PATHS[title])} for title in PATHS]
    owner.fill(index, dict(enumerate(sources)))
    return index


def test_the_drill_down_with_plain_aggregations(owner, articles):
    manual = (ROOT / "docs" / "search.md").read_text("utf-8")
    recipe = manual.partition("## Drill down the topic tree")[2].partition("\n## ")[0]
    bodies = map(json.loads, re.findall(r"^\{.*?(?=^```)", recipe, re.M | re.S))
    replies = [owner.call("POST", f"/{articles}/_search", body) for body in bodies]
    assert [
        {bucket["key"]: bucket["doc_count"] for bucket in reply["aggregations"]["menu"]["buckets"]}
        for reply in replies
    ] == [{"Sport": 3, "Business": 2}, {"Sport > Football": 2, "Sport > Tennis": 1}]
    assert replies[1]["hits"]["total"]["value"] == 3


@pytest.mark.skipif(not (shutil.which("npm") or os.environ.get("CI")), reason="it needs Node")
def test_instantsearchs_hierarchical_menu_through_searchkit(open_page, search, articles, tmp_path):
    folder, port = shutil.copytree(ROOT / "docs" / "instantsearch", tmp_path / "page"), free_port()
    install = "npm install --prefer-offline --ignore-scripts --no-audit --no-fund"
    subprocess.run(install.split(), cwd=folder, check=True)
    env = {"SEARCH_URL": search.url, "INDEX": articles, "PORT": str(port)}
    with Process("node", ["node", "server.mjs"], tmp_path / "log", env, cwd=folder) as server:
        server.wait_until(lambda: "Open" in server.log.read_text())
        page = open_page(httpx2.Client(base_url=f"http://127.0.0.1:{port}"))
        menu, hits = page.locator("#topics a"), page.locator("#hits li")
        expect(menu).to_have_text(["Sport3", "Business2"])
        expect(hits).to_have_text(list(PATHS))
        menu.get_by_text("Sport").click()
        expect(menu).to_have_text(["Sport3", "Football2", "Tennis1", "Business2"])
        menu.get_by_text("Football").click()
        expect(hits).to_have_text(["A final", "A transfer"])
        menu.get_by_text("Champions League").click()
        expect(hits).to_have_text(["A final"])
        menu.get_by_text("Business").click()
        page.get_by_role("searchbox").fill("transfer")
        expect(hits).to_have_text(["A transfer"])
