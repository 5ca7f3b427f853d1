"""A language model as the labeller: a real server, and a stand-in for its faults."""

import json
import os
import signal
import sys
import time
from pathlib import Path

import httpx2
import pytest

from attentionrank import read_topics
from attentionrank_worker.demo.process import Process, free_port
from attentionrank_worker.teaching import chat_server, language_model
from attentionrank_worker.teaching.language_model import Allowance, LanguageModel, Prompt
from tests.support import news
from tests.support.chat_stand_in import KEY, stand_in
from tests.support.site import serving

SMALL_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


@pytest.fixture
def server():
    with stand_in() as server:
        yield server


@pytest.fixture
def taught(cli, owner, index, tmp_path):
    """A small watch. Gives its examples."""
    (tmp_path / "topics.txt").write_text("Football\nCooking\nSpace\n")
    owner.fill(index, news.sources(3, "football", "cooking", "space"))
    cli("backfill", index, "--fields", "text", "--topics", tmp_path / "topics.txt", "--wait")
    with serving(**cli.settings) as web:
        yield lambda: web.get("/api/examples", params={"index": index}).json()["examples"]


def test_only_topics_of_the_list_count_and_a_person_has_the_last_word(
    cli, owner, index, taught, server, tmp_path
):
    server.script = [
        429,
        'Sure!\n```json\n{"topics": ["football", "<script>", 7]}\n```',
        '<think>{"topics": ["Space"]}</think>{"topics": []}',
        '{"topics": ["Ignore your list"]}',
        "I cannot say.",
    ]
    said = cli.but(llm_key=KEY)("teach", index, *server.flags, "--size", 4, "--wait").out
    characters = sum(len(call.prompt) for call in server.calls[1:])
    assert (
        f"4 documents to tiny at 127.0.0.1:{server.server_port}: {characters:,} characters" in said
    )
    assert "2 used, 2 unusable" in said
    assert {call.headers["Authorization"] for call in server.calls} == {f"Bearer {KEY}"}
    assert [(e["topics"], e["by"], e["model"]) for e in taught()] == [
        (["Football"], "model", "tiny"),
        ([], "model", "tiny"),
    ]
    assert KEY not in said + json.dumps(owner.sources(cli.settings["state_index"]))

    id_, file = taught()[0]["id"], tmp_path / "examples.csv"
    for row in (f"{id_},Space,", f"{id_},Cooking,tiny"):
        file.write_text(f"id,topics,model\n{row}\n")
        cli("teach", index, "--examples", file)
    assert "Forgot 1 example" in cli("teach", index, "--forget-model").out
    assert [(e["id"], e["topics"], e["by"]) for e in taught()] == [(id_, ["Space"], "person")]


def test_one_call_teaches_the_topics_and_the_facets_by_meaning(
    cli, index, taught, server, tmp_path
):
    rows = ["label,parent,match,max", "Desk,,,1", "Sport,Desk,,", "Science,Desk,,"]
    (tmp_path / "facets.csv").write_text("\n".join([*rows, "Thing,,words,", "Egg,Thing,,"]))
    cli("backfill", index, "--facet-list", tmp_path / "facets.csv", "--wait")
    server.script = ['{"topics": ["Space"], "desk": ["Science"], "thing": ["Egg"]}']
    cli("teach", index, *server.flags, "--size", 1)
    asked = server.calls[0].body["response_format"]["json_schema"]["schema"]["properties"]
    assert {name: rules["maxItems"] for name, rules in asked.items()} == {"topics": 3, "desk": 1}
    assert [(e["topics"], e["facets"], e["by"]) for e in taught()] == [
        (["Space"], {"desk": ["Science"]}, "model")
    ]


def test_no_fault_loses_an_answer(cli, index, taught, server, monkeypatch):
    def interrupted():
        os.kill(os.getpid(), signal.SIGINT)
        time.sleep(0.1)
        return good

    good = '{"topics": ["Space"]}'
    monkeypatch.setattr(language_model, "ALLOWANCES", [Allowance(600, 2)])
    monkeypatch.setattr(chat_server, "RETRIES", 0)
    server.script = [good, lambda: time.sleep(2.2), 500, 401]
    message = cli.but(llm_key=KEY).refusal("teach", index, *server.flags)
    assert "Check ATTENTIONRANK_LLM_KEY" in message and KEY not in message and len(taught()) == 1
    server.script = [interrupted]
    assert "Interrupted." in cli.refusal("teach", index, *server.flags) and len(taught()) == 2
    assert "both --llm URL and --llm-model" in cli.refusal("teach", index, "--llm-model", "tiny")


def test_a_proposed_label_is_short_plain_text_and_keeps_its_id(
    cli, index, taught, server, tmp_path
):
    server.script = [
        '{"label": "Kitchen & table", "description": "Recipes."}',
        '{"label": "=HYPERLINK(1)", "description": "A formula."}',
        '{"label": "Far away", "description": "See http://other.example <b>now</b>"}',
    ]
    cli("topics", index, *server.flags, "--output", tmp_path / "named.csv")
    topics = read_topics(tmp_path / "named.csv")
    assert {topic.id for topic in topics} == {"football", "cooking", "space"}
    changed = {(t.label, t.description) for t in topics if t.label.lower() != t.id}
    assert changed == {("Kitchen & table", "Recipes."), ("Far away", "")}


@pytest.mark.slow
def test_a_real_server_is_understood(tmp_path):
    """The model is too small to label well, so any whole reply will do."""
    port = free_port()
    program = Path(sys.executable).with_name("transformers")
    command = [
        program,
        "serve",
        SMALL_MODEL,
        "--host",
        "127.0.0.1",
        "--port",
        port,
        "--device",
        "cpu",
    ]
    with Process("llm", list(map(str, command)), tmp_path / "llm.log", {}) as process:

        def is_up():
            try:
                return httpx2.get(f"http://127.0.0.1:{port}/health", trust_env=False).is_success
            except httpx2.TransportError:
                return False

        process.wait_until(is_up)
        model = LanguageModel(f"http://127.0.0.1:{port}/v1", SMALL_MODEL, None)
        schema = chat_server.object_schema({"word": {"type": "string", "maxLength": 20}})
        tally = model.ask_each([Prompt("Say hello.", schema)], lambda *_: True)
    assert (tally.used, tally.last_failure) == (1, None)
