"""Follow each page of the manual from top to bottom, and run each command's own example."""

import json
import re
import shlex
from datetime import date, timedelta
from importlib.util import find_spec
from pathlib import Path

import pytest
import typer.main

from attentionrank_indexer import Connection, Searcher
from attentionrank_indexer.cluster.client import Engine
from attentionrank_indexer.operations.lifecycle import end_watch
from attentionrank_indexer.watches.store import State
from attentionrank_indexer.watches.watch import all_watches
from attentionrank_worker.cli import make_app
from harness.commands import ROOT
from harness.model_memo import remembering_model_runs
from harness.owner import PUMP, SAMPLE, eventually
from tests.support.commands import QuickCommands
from tests.support.site import serving

COMMANDS = typer.main.get_command(make_app()).commands
PAGES = [
    page
    for page in (ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md")))
    if re.search("^```(sh|python|http)", page.read_text("utf-8"), re.M)
]
# They run until they are stopped, and other tests start them. Here their arguments are checked.
ENDLESS = ("worker", "serve", "demo")


class Reader:
    """Someone with a worker, an index "articles" and some files, who types what a page says."""

    def __init__(self, cli, owner, index, capsys):
        self.cli, self.owner, self.index, self.capsys = cli, owner, index, capsys
        self.names, self.printed = {}, None

    def follow(self, kind, name, block):
        block = re.sub(r"\barticles\b", self.index, block)
        block = block.replace("http://127.0.0.1:9200", self.cli.settings["search_url"])
        printed, self.printed = self.printed, None
        if name:
            Path(name).write_text(block)
        elif kind == "sh":
            for line in filter(None, block.splitlines()):
                self.type(shlex.split(line, comments=True))
        elif kind == "python":
            self.capsys.readouterr()
            exec(block, self.names)
            self.printed = self.capsys.readouterr().out
        elif kind == "http":
            self.send(*block.split(maxsplit=2))
        elif printed is not None:
            assert printed == block

    def type(self, words):
        program, *arguments = words
        if program == "attentionrank" and arguments[0] in ENDLESS:
            COMMANDS[arguments[0]].make_context(arguments[0], arguments[1:])
        elif program == "attentionrank":
            self.cli(*arguments)
        elif program == "python":
            assert find_spec(arguments[1])
        elif program.startswith("scripts/"):
            assert (ROOT / program).is_file()

    def send(self, method, path, body):
        if path.startswith("/api/"):
            with serving(**self.cli.settings) as web:
                assert web.request(method, path, json=json.loads(body)).json()["keyphrases"]
            return
        reply = self.owner.call(method, path, json.loads(body))
        assert not reply.get("failures")
        if path.endswith("_search"):
            assert reply["hits"]["total"]["value"]
            assert all(found["buckets"] for found in reply.get("aggregations", {}).values())


@pytest.fixture(scope="module")
def commands(search, broker, run_name, tmp_path_factory):
    """Every page tags the same texts, so the commands and their worker remember the model's runs."""
    commands = QuickCommands(
        search_url=search.url, broker_url=broker.url, state_index=f"{run_name}.manual"
    )
    worker = commands.worker(tmp_path_factory.mktemp("worker"), rigs="remember", concurrency=1)
    with remembering_model_runs(), worker:
        yield commands


@pytest.fixture
def cli(commands, search, index):
    yield commands
    state = State(Engine(Connection(search.url)), commands.settings["state_index"])
    for watch in all_watches(state):
        end_watch(state, watch, forget=True)


@pytest.fixture(scope="module")
def labelled(extractor, commands):
    """Model-labelled."""
    return [
        {**row, "keyphrases": [k.text for k in extractor.extract(row["text"], 3)]} for row in SAMPLE
    ]


def write_labelled(rows):
    Path("labelled.jsonl").write_text("\n".join(map(json.dumps, rows)))


@pytest.fixture
def reader(cli, owner, index, labelled, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(Searcher.__init__, "__defaults__", (cli.settings["state_index"],))
    Path("reports").mkdir()
    for name in ("report.md", "reports/a.txt"):
        Path(name).write_text(PUMP)
    Path("export.csv").write_text(f"id,summary\n1,{PUMP}\n")
    Path("news.jsonl").write_text(json.dumps({"text": PUMP}))
    write_labelled(labelled[:25])
    sources = (
        {
            "title": row["title"],
            "body": row["text"],
            "topics": row["keyphrases"],
            "published": str(date.today() - timedelta(days=2 * age)),
        }
        for age, row in enumerate(labelled)
    )
    owner.fill(index, dict(enumerate(sources)))
    return Reader(cli, owner, index, capsys)


def tag_articles(reader):
    reader.cli("backfill", reader.index, "--fields", "title,body", "--wait")
    eventually(lambda: reader.cli.status(reader.index)["df"]["in_use"])


@pytest.mark.needs("lang-painless", "reindex")
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_of_a_page(reader, page):
    if page.stem in ("search", "shaping-tags", "operations", "teaching"):
        tag_articles(reader)
    blocks = re.findall(r"^```(\w+) ?(\S*)\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)
    assert 2 * len(blocks) == page.read_text("utf-8").count("\n```")
    for block in blocks:
        reader.follow(*block)


@pytest.mark.needs("lang-painless")
def test_the_example_in_each_commands_help(reader, labelled):
    write_labelled(labelled[:5])  # Here only the paper's profile reads them, and it is slow.
    tag_articles(reader)
    for name, command in COMMANDS.items():
        (example,) = re.findall(rf"Example: (attentionrank {name}\b.*)", command.help)
        reader.follow("sh", "", example)
