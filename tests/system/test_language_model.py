"""A language model as the labeller: a real server, and a stand-in for its faults."""

import json
import os
import signal
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import httpx2
import pytest

from attentionrank import read_topics
from attentionrank_worker.demo.process import Process, free_port
from attentionrank_worker.teaching import language_model
from tests.support import news
from tests.support.site import serving

KEY = "key-that-must-stay-secret"
SMALL_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


class StandIn(BaseHTTPRequestHandler):
    """It plays the server's `script`: a text is a reply, a number a status, and a function gives either."""

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.asked.append((self.headers["Authorization"], body["messages"][0]["content"]))
        step = self.server.script.pop(0)
        step = step() if callable(step) else step
        reply = {"choices": [{"message": {"role": "assistant", "content": step}}]}
        is_error = isinstance(step, int)
        self.send_response(step if is_error else 200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Retry-After-Ms", "1")
        self.end_headers()
        self.wfile.write(json.dumps({"error": {"message": KEY}} if is_error else reply).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), StandIn) as server:
        server.asked, server.handle_error = [], lambda *_: None
        server.flags = ["--llm", f"http://127.0.0.1:{server.server_port}/v1", "--llm-model", "tiny"]
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        yield server
        server.shutdown()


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
    characters = sum(len(prompt) for _, prompt in server.asked[1:])
    assert (
        f"4 documents to tiny at 127.0.0.1:{server.server_port}: {characters:,} characters" in said
    )
    assert "2 used, 2 unusable" in said and {key for key, _ in server.asked} == {f"Bearer {KEY}"}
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


def test_no_fault_loses_an_answer(cli, index, taught, server, monkeypatch):
    def interrupted():
        os.kill(os.getpid(), signal.SIGINT)
        time.sleep(0.1)
        return good

    good = '{"topics": ["Space"]}'
    monkeypatch.setattr(language_model, "SECONDS_TO_ANSWER", 2)
    monkeypatch.setattr(language_model, "RETRIES", 0)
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


def test_a_real_server_is_understood(cli, index, taught, tmp_path):
    """The model is too small to label well, so any reply will do."""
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
        flags = ["--llm", f"http://127.0.0.1:{port}/v1", "--llm-model", SMALL_MODEL]
        said = cli("teach", index, *flags, "--size", 1).out
    used = len(taught())
    assert f"Replies: {used} used, {1 - used} unusable. Calls that failed: 0." in said
