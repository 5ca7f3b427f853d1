"""From all that a release had stored in the middle of a backfill, which record.py saved."""

import gzip
import json
from base64 import b64decode, b64encode
from pathlib import Path

import pytest
import redis

from attentionrank_indexer.corpus.blobs import Piece
from attentionrank_indexer.corpus.examples import stored_examples
from attentionrank_indexer.watches.watch import find_watch
from attentionrank_worker.tagging.recipes import stored_settings
from harness.owner import BREAD, eventually, own_fields
from tests.formats.record import INDEX, NEW_LABEL, STATE_INDEX, shard_identity


def restore(path, owner, broker, index, state_index):
    """Under this test's names, with every document at its old sequence number."""
    text = gzip.decompress(path.read_bytes()).decode()
    owner.create(index, **json.loads(text)["index"])
    old_names = [INDEX, STATE_INDEX, *json.loads(text)["identity"]]
    names = list(zip(old_names, [index, state_index, *shard_identity(owner, index)], strict=True))

    def renamed(text):
        for old, new in names:
            text = text.replace(old, new)
        return text

    stored = json.loads(renamed(text))
    by_number = {hit["_seq_no"]: hit for hit in stored["documents"]}
    lines = []
    for number in range(max(by_number) + 1):
        hit = by_number.get(number)
        filler = [{"delete": {"_id": f"gap-{number}"}}]
        lines += [{"index": {"_id": hit["_id"]}}, hit["_source"]] if hit else filler
    items = owner.client.bulk(body=lines, index=index, refresh=True)["items"]
    assert all(items[number]["index"]["_seq_no"] == number for number in by_number)

    owner.create(state_index, **stored["state_index"])
    owner.fill(state_index, {hit["_id"]: hit["_source"] for hit in stored["records"]})
    for key, envelopes in stored["queues"].items():
        for envelope in map(json.loads, envelopes):
            body = b64encode(renamed(b64decode(envelope["body"]).decode()).encode()).decode()
            broker.rpush(key, json.dumps(envelope | {"body": body}))
    # They never expire here, so their ranges stay owed unless a new worker runs these very tasks.
    broker.zadd(f"{state_index}:queued", dict.fromkeys(stored["queued"], "+inf"))
    return stored


@pytest.mark.parametrize(
    "path",
    sorted(Path(__file__).parent.glob("*/mid_backfill*")),
    ids=lambda path: f"{path.parent.name}/{path.name}",
)
def test_an_upgrade_in_the_middle_of_a_backfill_ends_fully_tagged(
    path, idle, owner, broker, state, index, tmp_path
):
    client = redis.Redis.from_url(broker.url)
    stored = restore(path, owner, client, index, state.index)
    before, status = owner.sources(index), idle.status(index)
    assert 0 < status["stamped"] < status["documents"] == 111
    assert status["waiting"]["backfill"] and status["df"]["in_use"] and len(stored["queues"]) == 2

    had_topics = "keyphrases_topics" in stored["index"]["mappings"]["properties"]
    topics = idle("topics", index, "--json").lines if had_topics else []

    records = [hit["_source"] for hit in stored["records"]]
    snapshot = next(record for record in records if record["kind"] == "watch")["snapshot"]
    stems = snapshot.get("summaries")
    with_stems = (*stems, snapshot["topics"]["model"]) if stems else ()

    # As the manual says: the workers, then `watch`, then `retag`.
    with idle.worker(tmp_path, concurrency=1) as worker:
        owner.put(index, "between", {"text": BREAD})
        # Those blobs of format 2 held each sampled document's words. No command is needed.
        eventually(lambda: not [key for key in state.keys(Piece) if key.startswith(with_stems)])
        idle("watch", index)
        idle("retag", index, "--wait")
        eventually(lambda: not client.exists(*stored["queues"], f"{state.index}:queued"))
        status = idle.status(index)

    assert (status["statuses"]["tagged"], status["documents"], status["outdated"]) == (112, 112, 0)
    assert (status["set_aside"], status["rate_limit"]) == ({}, 20)
    after = owner.sources(index)
    assert all(0 < len(source["keyphrases"]) <= 6 for source in after.values())
    assert "hp" in after["live"]["keyphrases"]
    assert all(own_fields(after[id_]) == own_fields(source) for id_, source in before.items())
    if "taught" not in path.name:
        tuned = json.loads((path.parent / "profile.json").read_text())
        profile = stored_settings(state, find_watch(state, index)).profile
        assert profile["weights"] == tuned["weights"]
    assert " ERROR " not in worker.log.read_text()
    had_paths = "keyphrases_paths" in stored["index"]["mappings"]["properties"]
    assert all(("keyphrases_paths" in source) == had_paths for source in after.values())
    if had_topics:
        now = {topic["label"]: topic for topic in idle("topics", index, "--json").lines}
        assert {topic["label"] for topic in topics if topic["count"]} <= now.keys()
        assert after["live"]["keyphrases_topics"] and all(
            s["keyphrases_names"] for s in after.values()
        )
    if examples := {r["id"]: r["topics"] for r in records if r["kind"] == "example"}:
        kept = stored_examples(state, find_watch(state, index))
        assert {example.id: example.topics for example in kept} == examples
        labels = {topic["id"]: topic["label"] for topic in now.values()}
        assert all(
            labels[ids[0]] in after[id_]["keyphrases_topics"] for id_, ids in examples.items()
        )
    if "found" in path.name:  # A flat list keeps its labels, and gains none.
        assert now.keys() == {topic["label"] for topic in topics}
        assert not find_watch(state, index).topics.may_grow
    if "renamed" in path.name:
        assert {t["id"]: t["label"] for t in topics} == {t["id"]: t["label"] for t in now.values()}
        assert now[NEW_LABEL]["count"]
        assert {label for s in after.values() for label in s["keyphrases_topics"]} <= now.keys()


@pytest.mark.needs("lang-painless")
def test_a_worker_that_meets_unknown_settings_says_so_and_waits(cli, owner, index):
    state_index = cli.settings["state_index"]

    def edit_recipe(script):
        key = f"recipe:{watch['watch_id']}:{watch['version']}"
        owner.call("POST", f"/{state_index}/_update/{key}", {"script": script})

    owner.create(index)
    cli("watch", index, "--fields", "text")
    watch = owner.get(state_index, f"watch:{index}")["_source"]
    edit_recipe("ctx._source.settings.rules.from_the_future = 1")
    owner.put(index, "1", {"text": BREAD})
    eventually(lambda: "newer attentionrank (from_the_future)" in cli.blocking(index))
    assert cli.status(index)["needs_person"] and owner.writes(index) == 1
    edit_recipe("ctx._source.settings.rules.remove('from_the_future')")
    assert eventually(lambda: owner.stamp(index, "1"))["status"] == "tagged"
