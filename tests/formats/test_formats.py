"""Each numbered folder holds what a release stored, and is never edited."""

import copy
import json
from pathlib import Path
from urllib.parse import quote

import pytest

from attentionrank import Extractor
from attentionrank_indexer.corpus.sample import Part, Sampling
from attentionrank_indexer.corpus.tables import StoredTables
from attentionrank_indexer.progress.ledger import Ledger
from attentionrank_indexer.watches.field_ownership import FieldOwner
from attentionrank_indexer.watches.watch import Recipe, Watch
from attentionrank_worker.errors import WorkerError
from attentionrank_worker.queue.messages import Message
from harness.owner import PUMP, own_fields

MODELS = {m.kind: m for m in (Watch, Recipe, FieldOwner, Ledger, StoredTables, Sampling, Part)}
NEWER = {"format": 1000}
REPLACED = {"kind", "format", "earlier", "base_version", "retag", "last_retag", "set_aside"}
REPLACED |= {"topics_version", "index_uuid"}
"""The keys whose work the target and the fingerprints now do."""


@pytest.fixture(
    params=sorted(p.parent for p in Path(__file__).parent.glob("*/state.jsonl")),
    ids=lambda path: path.name,
)
def stored(request):
    return request.param


def lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def holds(opened, stored):
    """A later release may add keys, at any depth."""
    if isinstance(stored, dict):
        return all(name in opened and holds(opened[name], value) for name, value in stored.items())
    return opened == stored


def assert_opens_whole(opened, stored):
    """Each stored value is there, in its old place or in the one that the migration gives it."""
    opened, stored = opened.model_dump(mode="json"), copy.deepcopy(stored)
    if stored["kind"] == "watch":
        retags = stored.pop("retags").values()
        assert opened["older_wait"] == (stored.pop("retagged_version") != stored["version"])
        assert bool(opened["requests"]["failed"]) == any("failed" in r["statuses"] for r in retags)
        if topics := stored["snapshot"].pop("topics", None):
            # The next fit needs only the list. What else goes is derived from records that stay.
            lasting = topics.keys() - {"grown_at", "began", "model", "examples"}
            assert holds(opened["fitted"], {name: topics[name] for name in lasting})
        stored["snapshot"].pop("summaries", None)  # Word stems, which must not stay.
    assert holds(opened, {name: stored[name] for name in stored.keys() - REPLACED})


def put_record(owner, state_index, record):
    id_ = quote(f"{record['kind']}:{record['key']}", safe="")
    owner.put(state_index, id_, record, refresh="true")


def restore(stored, owner, index, state_index):
    """The stored documents in `index`, and their watch under that name. Returns the documents."""
    saved = json.loads((stored / "index.json").read_text("utf-8"))
    owner.create(index, mappings=saved["mappings"])
    owner.fill(index, saved["documents"])
    records = {record["kind"]: record for record in lines(stored / "state.jsonl")}
    for record in (records["recipe"], records["tables"], records["watch"] | {"key": index}):
        put_record(owner, state_index, record)
    return saved["documents"]


def test_every_record_of_the_state_index_opens_whole(stored, owner, state):
    state.ensure()
    records = lines(stored / "state.jsonl")
    assert {record["kind"] for record in records} == MODELS.keys()
    for record in records:
        put_record(owner, state.index, record)
        assert_opens_whole(state.get(MODELS[record["kind"]], record["key"]), record)


@pytest.mark.needs("lang-painless")
def test_a_stored_watch_and_its_stamps_go_on_working(stored, idle, owner, state, index, tmp_path):
    state.ensure()
    documents = restore(stored, owner, index, state.index)
    status = idle.status(index)
    assert status["statuses"] == {"tagged": 1, "empty": 1, "skipped": 1, "failed": 0}
    assert (status["outdated"], status["reasons"]["skipped"]) == (0, {"language_de": 1})
    assert idle("search", index, "--tag", "hp", "--json").json["total"] == 1
    assert idle("phrases", index, "--json").lines[0]["df"] > 5

    idle("watch", index)  # The manual's upgrade step.
    owner.put(index, "new", {"text": PUMP})
    with idle.worker(tmp_path, concurrency=1):
        idle("backfill", index, "--wait")
    assert "hp" in owner.tags(index, "new") and "winter" not in owner.tags(index, "new")
    assert not idle.status(index)["set_aside"]
    idle("unwatch", index, "--remove-tags")
    expected = {id_: own_fields(source) for id_, source in documents.items()}
    assert owner.sources(index) == expected | {"new": {"text": PUMP}}


def test_a_queued_retag_and_documents_that_were_set_aside_stay_owed(stored, owner, state):
    state.ensure()
    records = {record["kind"]: record for record in lines(stored / "state.jsonl")}
    retag = {
        "old_version": False,
        "old_snapshot": False,
        "no_snapshot": False,
        "statuses": ["skipped"],
    }
    answered = {"2": retag | {"statuses": ["failed"]}}
    put_record(owner, state.index, records["watch"] | {"retags": answered | {"3": retag}})
    put_record(
        owner,
        state.index,
        records["ledger"] | {"retag": retag, "last_retag": 3, "set_aside": {"7": "crashed"}},
    )
    watch, ledger = (state.get(model, records[model.kind]["key"]) for model in (Watch, Ledger))
    owed = watch.wanted.after(ledger.reached).requests
    assert (bool(owed.skipped), owed.failed, owed.old_df) == (True, 0, 0)
    assert ledger.unstamped == {"crashed": [(7, 7)]}


def test_queued_tasks_open_whole(stored):
    for message in lines(stored / "tasks.jsonl"):
        task = Message.parse(json.dumps(message)).task.model_dump(mode="json")
        assert {name: task[name] for name in message["task"]} == message["task"]
        with pytest.raises(WorkerError, match="newer attentionrank"):
            Message.parse(json.dumps(message | NEWER))


def test_a_tuned_profile_keeps_its_taste(stored, extractor, offline, tmp_path):
    """It was tuned to prefer single words."""
    assert " " in extractor.extract(PUMP)[0].tag
    assert " " not in Extractor(stored / "profile.json").extract(PUMP)[0].tag
    newer = tmp_path / "newer.json"
    newer.write_text(json.dumps(json.loads((stored / "profile.json").read_text()) | NEWER))
    assert "newer attentionrank" in offline.refusal("extract", "--profile", newer, stdin=b"Pumps")


def test_a_newer_state_index_is_refused_and_left_alone(stored, idle, owner, state, index):
    state.ensure()
    restore(stored, owner, index, state.index)
    watch = owner.get(state.index, f"watch:{index}")["_source"] | NEWER
    put_record(owner, state.index, watch)
    for command in ("status", "watch", "pause", "unwatch"):
        assert "newer attentionrank" in idle.refusal(command, index)
    assert owner.get(state.index, f"watch:{index}")["_source"] == watch


def test_a_newer_stamp_is_not_overwritten(stored, cli, owner, index):
    source = json.loads((stored / "index.json").read_text("utf-8"))["documents"]["pump"]
    source["keyphrases_meta"] |= NEWER
    owner.create(index)
    cli("watch", index, "--fields", "text")
    owner.put(index, "1", source)
    cli("backfill", index, "--wait")
    assert cli("failures", index, "--json").json["reason"] == "newer_stamp_format"
    assert owner.sources(index) == {"1": source}
