"""The reference lists the public surface: all of it, and nothing that is not there."""

import inspect
import json
import re
from importlib import import_module

import pytest
import typer.main

from attentionrank_indexer.documents.facet_fields import BUILT_IN_FIELDS, facet_mappings
from attentionrank_indexer.documents.stamp import field_mappings
from attentionrank_worker.cli import make_app
from attentionrank_worker.monitoring.metrics import _GAUGES
from attentionrank_worker.settings import Settings
from attentionrank_worker.web import ingest
from attentionrank_worker.web.app import ROUTERS
from harness.commands import ROOT

COMMANDS = typer.main.get_command(make_app()).commands
REFERENCE = (ROOT / "docs" / "reference.md").read_text("utf-8")
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def section(title):
    return re.search(rf"^#+ `?{title}`?\n(.*?)^#", REFERENCE + "#", re.M | re.S)[1]


def rows(title):
    table = [line for line in section(title).splitlines() if line.startswith("| ")]
    return [[cell.strip() for cell in line.split("|")[1:-1]] for line in table[1:]]


def quoted(text):
    return re.findall(r"`([^`]+)`", text)


@pytest.mark.parametrize("package", ["attentionrank", "attentionrank_indexer"])
def test_python_names_and_their_arguments(package):
    module, listed = import_module(package), set()
    for entry in (entry for row in rows(package) for entry in quoted(row[0])):
        name, member, arguments = re.fullmatch(r"(\w+)(?:\.(\w+))?(?:\((.*)\))?", entry).groups()
        listed.add(name)
        owner = getattr(module, name)
        if arguments is not None:
            parameters = inspect.signature(getattr(owner, member) if member else owner).parameters
            assert ", ".join(p for p in parameters if p != "self") == arguments
        elif member:
            assert hasattr(owner, member) or member in inspect.signature(owner).parameters
    assert listed == set(module.__all__)


def test_commands_and_their_flags():
    groups = {}
    for group, flags, *_ in rows("Flags"):
        groups.setdefault(group, set()).update(quoted(flags))
    listed = {
        quoted(usage)[0].split()[0]: set(quoted(flags)).union(*map(groups.get, shared.split(", ")))
        for usage, _, flags, shared in rows("Commands")
    }
    assert listed == {
        name: {flag for p in command.params for flag in p.opts if flag[:2] == "--" and not p.hidden}
        for name, command in COMMANDS.items()
    }


def test_settings():
    names = {
        f"ATTENTIONRANK_{n.upper()}" for n in (*Settings.model_fields, "env_file", "cache_dir")
    }
    assert {name for row in rows("Settings") for name in quoted(row[0])} == names
    for page in PAGES:
        assert set(re.findall(r"ATTENTIONRANK_\w+", page.read_text("utf-8"))) <= names


def test_routes():
    routes = {
        f"{m} {r.path}"
        for router in (*ROUTERS, ingest.router)
        for r in router.routes
        for m in r.methods
    }
    listed = {route for row in rows("Routes") for route in quoted(row[0])}
    for_our_pages = {"GET /explanation.css", *(r for r in routes if " /teach/" in r)}
    assert listed == routes - for_our_pages | {"GET /openapi.json"}


def test_metrics_and_the_mapping():
    listed = {name for row in rows("Metrics") for name in quoted(row[0])}
    assert listed == {f"attentionrank_{name}" for name in (*_GAUGES, "up", "processes")}
    mappings = field_mappings("keyphrases") | facet_mappings(
        "keyphrases", BUILT_IN_FIELDS, levels=3
    )
    assert json.loads(section("Document fields").split("```")[1][4:]) == mappings


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\(([^)#:]*)#?([\w-]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.is_file(), path
        if anchor:
            titles = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", t).replace(" ", "-").lower() for t in titles]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_flags_in_prose_exist(page):
    flags = {
        name: {flag for p in command.params for flag in (*p.opts, *p.secondary_opts)}
        for name, command in COMMANDS.items()
    }
    prose = re.sub(r"^```.*?^```", "", page.read_text("utf-8"), flags=re.M | re.S)
    for code in quoted(prose):
        first = code.removeprefix("attentionrank ").split()[0]
        if first in flags:
            assert set(re.findall(r"--[\w-]+", code)) <= flags[first], code
        elif first.startswith("--") and page.stem not in ("benchmarks", "speed"):
            assert first in set().union({"--help"}, *flags.values()), code
