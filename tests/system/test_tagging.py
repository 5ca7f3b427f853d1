import sys
import time

import pytest

from attentionrank.evaluation.datasets import load_dataset
from attentionrank_worker.demo.process import Process
from harness.owner import BREAD, PUMP, eventually, own_fields, sample


def test_backfill_and_live_tagging_leave_the_owners_fields_alone(cli, owner, index):
    extra = {"price": 1.25, "big": 2**62, "none": None, "deep": {"list": [{"a": "é😀"}, {}]}}
    old = {id_: source | extra for id_, source in sample(120).items()}
    owner.create(index, shards=3)
    owner.fill(index, old)
    assert "120 of 120" in cli("backfill", index, "--fields", "title,text", "--wait").out
    new = sample(30, start=120)
    owner.fill(index, new)
    eventually(lambda: all(owner.stamps(index).values()))
    assert {id_: own_fields(s) for id_, s in owner.sources(index).items()} == old | new
    # Over several shards, only an aggregation with room for every tag counts exactly.
    count = owner.facets(index, size=5000)["heat pump"]
    assert count >= 5  # Not the texts that name it in passing.
    found = cli("search", index, "--tag", "heat pump", "--json").json
    assert found["total"] == count
    status = cli.status(index)
    assert (status["coverage"], status["statuses"]["tagged"], status["blocking"]) == (1, 150, [])


def test_public_data_sets_end_to_end(cli, owner, index, keyphrase_data):
    def sources(name, count):
        documents = load_dataset(keyphrase_data / f"{name}.jsonl.gz").documents[:count]
        return {f"{name}-{n}": {"text": d.text, "n": n} for n, d in enumerate(documents)}

    old, new = sources("inspec-test", 50) | sources("semeval2017", 50), sources("kdd", 80)
    owner.fill(index, old)
    cli("backfill", index, "--fields", "text", "--wait")
    owner.fill(index, new)
    eventually(lambda: all(owner.stamps(index).values()))
    assert {stamp["status"] for stamp in owner.stamps(index).values()} == {"tagged"}
    assert {id_: own_fields(s) for id_, s in owner.sources(index).items()} == old | new
    assert "data mining" in owner.facets(index)


def test_a_watch_alone_leaves_earlier_documents_untagged(cli, owner, index):
    owner.fill(index, {"old": {"text": PUMP}})
    cli("watch", index, "--fields", "text")
    owner.put(index, "new", {"text": BREAD})
    eventually(lambda: "sourdough starter" in owner.tags(index, "new"))
    assert not owner.stamp(index, "old")


@pytest.mark.needs("lang-painless", "reindex")
def test_every_kind_of_edit_gives_new_tags(cli, owner, index):
    ids = ["index", "update", "bulk", "query"]
    owner.fill(index, {id_: {"text": PUMP} for id_ in ids})
    cli("backfill", index, "--fields", "text", "--wait")
    script = {"source": "ctx._source.text = params.text", "params": {"text": BREAD}}
    owner.call(
        "POST",
        f"/{index}/_update_by_query",
        {"script": script, "query": {"ids": {"values": ["query"]}}},
    )
    owner.put(index, "index", {"text": BREAD})
    owner.call("POST", f"/{index}/_update/update", {"doc": {"text": BREAD}})
    owner.client.bulk(body=[{"update": {"_index": index, "_id": "bulk"}}, {"doc": {"text": BREAD}}])
    eventually(lambda: all("sourdough starter" in owner.tags(index, id_) for id_ in ids))
    assert "heat pump" not in owner.facets(index)


def test_other_edits_run_no_model_and_an_idle_system_writes_nothing(cli, owner, index, model_runs):
    owner.fill(index, {"1": {"text": PUMP}})
    cli("backfill", index, "--fields", "text", "--wait")
    runs, writes = model_runs(), owner.writes(index)
    owner.call("POST", f"/{index}/_update/1", {"doc": {"views": 7}})
    cli("backfill", index, "--wait")

    def refreshes():
        return owner.call("GET", f"/{index}/_stats/refresh")["_all"]["total"]["refresh"]["total"]

    before = refreshes()
    time.sleep(3)
    assert (model_runs(), owner.writes(index), refreshes()) == (runs, writes + 1, before)


def test_source_fields_of_every_shape(cli, owner, index):
    owner.create(index, mappings={"dynamic": False})
    texts = {
        "object": {"a": {"b": PUMP}},
        "dotted key": {"a.b": PUMP},
        "array": {"text": ["Nothing.", PUMP, None, 3]},
        "objects": {"a": [{"b": "Gravel."}, {"c": BREAD}, {"b": [PUMP]}]},
    }
    nothing = {
        str(n): {"text": v} for n, v in enumerate([None, "", " \n", [], 7, True, {"x": "y"}])
    }
    owner.fill(index, texts | nothing | {"missing": {}})
    cli("backfill", index, "--fields", "text,a.b", "--wait")
    for id_, source in owner.sources(index).items():
        assert source["keyphrases_meta"]["status"] == ("tagged" if id_ in texts else "empty")
        assert ("heat pump" in source["keyphrases"]) == (id_ in texts)
        assert "sourdough starter" not in source["keyphrases"]


def test_an_emptied_text_loses_its_tags_and_a_stamp_keeps_no_old_key(cli, owner, index):
    owner.fill(index, {"1": {"text": PUMP}})
    cli("backfill", index, "--fields", "text", "--wait")
    for text, status, reason in (("", "empty", "no_text"), (BREAD, "tagged", None)):
        owner.call("POST", f"/{index}/_update/1", {"doc": {"text": text}})
        cli("backfill", index, "--wait")
        stamp = owner.stamp(index, "1")
        assert (stamp["status"], stamp["reason"], bool(owner.tags(index, "1"))) == (
            status,
            reason,
            bool(text),
        )


def test_a_search_of_all_fields_does_not_find_the_stamp(cli, owner, index):
    owner.fill(index, {"1": {"text": PUMP}, "2": {"text": ""}})
    cli("backfill", index, "--fields", "text", "--wait")
    stamp = owner.stamp(index, "1")
    for word in ("tagged", "empty", "en", "1", "0", "tag*", stamp["version"], stamp["digest"]):
        assert owner.call("GET", f"/{index}/_count", q=word)["count"] == 0, word


def test_df_follows_the_index(cli, owner, index):
    footer = " Subscribe to the Zebra Gazette for weekly crossword puzzles."
    owner.fill(index, sample(100))
    flags = ("--topics", "off", "--names", "off", "--min-score", "0")
    cli("backfill", index, "--fields", "text", *flags, "--wait")

    def tags_once_the_snapshot_has(documents):
        eventually(lambda: cli.status(index)["df"]["documents"] in range(documents, documents + 5))
        owner.put(index, "probe", {"text": PUMP + footer})
        return " ".join(eventually(lambda: owner.tags(index, "probe")))

    assert "crossword" in tags_once_the_snapshot_has(100)
    carriers = {id_: {"text": s["text"] + footer} for id_, s in sample(200, start=100).items()}
    owner.fill(index, carriers)
    tags = tags_once_the_snapshot_has(300)
    assert "heat pump" in tags
    assert not any(word in tags for word in ("crossword", "zebra", "gazette", "puzzle"))
    owner.client.bulk(
        body=[{"delete": {"_index": index, "_id": id_}} for id_ in carriers], refresh=True
    )
    assert "crossword" in tags_once_the_snapshot_has(100)


def test_documents_tagged_without_df_are_tagged_again_once(no_model, owner, index):
    owner.fill(index, sample(20))
    no_model("backfill", index, "--fields", "text", "--wait")
    assert {stamp["snapshot"] for stamp in owner.stamps(index).values()} == {0}
    owner.fill(index, sample(100, start=20))
    eventually(lambda: all(stamp.get("snapshot") for stamp in owner.stamps(index).values()))
    first, early = no_model.status(index)["df"]["snapshot"], owner.get(index, "0")
    owner.fill(index, sample(40, start=120))
    eventually(lambda: no_model.status(index)["df"]["documents"] == 160)
    no_model("backfill", index, "--wait")
    assert owner.get(index, "0") == early
    no_model("retag", index, "--old-df", "--wait")
    assert min(stamp["snapshot"] for stamp in owner.stamps(index).values()) > first


def test_plain_celery_works(idle, owner, index, tmp_path):
    owner.fill(index, {"1": {"text": PUMP}})
    command = [sys.executable, "-m", "celery", "-A", "attentionrank_worker", "worker", "-c", "1"]
    with Process("celery", command, tmp_path / "log", idle.env):
        idle("backfill", index, "--fields", "text")
        eventually(lambda: "heat pump" in owner.tags(index, "1"))


def test_load_keeps_documents_that_exist_unless_told_to_replace(idle, owner, index, tmp_path):
    file = tmp_path / "a.jsonl"
    file.write_text('{"id": 1, "text": "First", "keyphrases": ["gold"], "year": 2020}\n{broken\n')
    outcome = idle.attempt("load", index, file, "--keep", "year")
    assert outcome.code == 1
    assert "a.jsonl:2" in outcome.err
    file.write_text('{"id": 1, "text": "Second"}\n')
    assert "--replace" in idle("load", index, file).out
    assert owner.sources(index) == {"1": {"title": "", "text": "First", "year": 2020}}
    idle("load", index, file, "--replace")
    assert owner.sources(index)["1"]["text"] == "Second"


def test_a_watch_writes_the_likely_tags_until_it_is_given_a_minimum(cli, owner, index):
    owner.fill(index, {"1": {"text": f"{PUMP} My neighbour had a quick look, with no luck."}})

    def tags_with(*flags):
        cli("backfill", index, "--fields", "text", "--topics", "off", *flags, "--wait")
        return owner.tags(index, "1")

    likely = tags_with()
    assert "heat pump" in likely and "luck" not in likely
    assert "luck" in tags_with("--min-score", "0")
    assert "luck" in tags_with("--top", "9")
    assert tags_with("--min-score", "auto") == likely
    assert "from 0 to 1" in cli.refusal("watch", index, "--min-score", "high")
