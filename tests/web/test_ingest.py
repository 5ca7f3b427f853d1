"""The route that an ingest pipeline calls, and its queue."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from attentionrank_indexer.ingest.protocol import MOST_WAITING, packed_fields, unescaped
from attentionrank_worker.web import ingest
from attentionrank_worker.web.ingest_queue import MOST_WAITING_BYTES, IngestQueue, Job
from harness.owner import PUMP, sample
from tests.support.site import serving

TRICKY = st.text('%245${}"\\a')


@pytest.fixture
def client(idle, owner, index):
    owner.create(index)
    idle("watch", index, "--fields", "title,text")
    with serving(**idle.settings) as client:
        yield client


def call(client, index, source, keys=("title", "text")):
    write = {"index": index, "keys": keys, "source": source}
    return client.post("/api/ingest", json={"plain": write})


def test_thirty_calls_at_once_each_get_their_own_fields(client, index):
    sources = list(sample(30).values())
    with ThreadPoolExecutor(30) as pool:
        replies = list(pool.map(lambda source: call(client, index, source), sources))
    batch = {"index": index, "documents": [{"source": source} for source in sources]}
    expected = client.post("/api/extract", json=batch).json()["documents"]
    assert [json.loads(r.json()["fields"]) for r in replies] == [e["fields"] for e in expected]


def test_what_cannot_be_served_is_named(client, index, monkeypatch):
    assert call(client, f"{index}-nope", {"text": PUMP}).status_code == 404
    assert call(client, index, {"text": PUMP}, keys=["text"]).status_code == 409
    assert client.post("/api/ingest", json={}).status_code == 422
    with monkeypatch.context() as patch:
        patch.setattr(ingest, "WAIT_SECONDS", 0)
        assert call(client, index, {"text": PUMP}).status_code == 503
    assert call(client, index, {"text": PUMP}).status_code == 200


def test_the_queue_is_bounded_and_batches_what_is_alike():
    busy, go, batches = threading.Event(), threading.Event(), []

    def tag(jobs):
        busy.set()
        go.wait()
        batches.append(jobs)
        for job in jobs:
            job.fields.set_result({})

    queue = IngestQueue(tag)
    assert not queue.offer(Job("a", [], {}, MOST_WAITING_BYTES + 1))
    assert queue.offer(Job("a", [], {}))
    busy.wait()
    jobs = [Job("ab"[n % 2], [], {}) for n in range(MOST_WAITING)]
    assert all(map(queue.offer, jobs))
    assert not queue.offer(Job("a", [], {}))
    go.set()
    assert all(job.fields.result() == {} for job in jobs)
    assert len(batches) < MOST_WAITING / 10
    assert all(len({job.index for job in batch}) == 1 for batch in batches)


@given(TRICKY)
def test_escapes_give_the_text_back(text):
    escaped = text.replace("%", "%25").replace("$", "%24")
    assert unescaped({escaped: [escaped]}) == {text: [text]}
    packed = packed_fields({"tags": {text: [text]}})
    assert "{{" not in packed
    assert json.loads(packed) == {"tags": {text: [text]}}
