import time

import pytest

from attentionrank_indexer.watches.watch import find_watch
from harness.owner import BREAD, PUMP, eventually, own_fields, sample


def test_a_pattern_finds_and_maps_new_indices_and_skips_unsafe_ones(cli, owner, index):
    owner.fill(f"{index}-1", {"1": {"text": PUMP}})
    cli("backfill", f"{index}-*", "--fields", "text", "--wait")
    owner.create(f"{index}-unsafe", mappings={"_source": {"excludes": ["secret"]}})
    owner.fill(f"{index}-unsafe", {"1": {"text": PUMP}})
    owner.fill(f"{index}-2", {"1": {"text": PUMP}})
    eventually(lambda: owner.facets(f"{index}-*").get("heat pump") == 2)
    eventually(lambda: "filters its `_source`" in cli.blocking(f"{index}-*"))
    assert owner.writes(f"{index}-unsafe") == 1


def test_a_pattern_never_includes_the_state_index(idle, owner, index, state):
    owner.fill(index, {"1": {"text": PUMP}})
    idle("watch", index, "--fields", "text")
    owner.call("PUT", f"/{state.index}/_settings", {"index.hidden": False})
    assert [member.index.name for member in state.members(f"{index}*")] == [index]


def test_rollover_writes_to_the_index_that_holds_the_document(cli, owner, index):
    owner.create(f"{index}-000001", aliases={index: {"is_write_index": True}})
    owner.fill(index, {"old": {"text": PUMP}})
    cli("watch", index, "--fields", "text")
    owner.call("POST", f"/{index}/_rollover")
    owner.put(index, "new", {"text": BREAD})
    cli("backfill", index, "--wait")
    assert {"heat pump", "sourdough starter"} <= owner.facets(index).keys()
    assert list(owner.sources(f"{index}-000002")) == ["new"]


@pytest.mark.needs("data-streams")
def test_a_data_stream_is_tagged_through_its_backing_indices(cli, owner, index):
    owner.call("PUT", f"/_index_template/{index}", {"index_patterns": [index], "data_stream": {}})
    try:
        owner.call("POST", f"/{index}/_doc", {"@timestamp": 1, "text": PUMP}, refresh="true")
        cli("backfill", index, "--fields", "text", "--wait")
        owner.call("POST", f"/{index}/_rollover")
        owner.call("POST", f"/{index}/_doc", {"@timestamp": 2, "text": PUMP})
        eventually(lambda: owner.facets(index).get("heat pump") == 2)
    finally:
        owner.call("DELETE", f"/_data_stream/{index}")
        owner.call("DELETE", f"/_index_template/{index}")


@pytest.mark.needs("lang-painless")
def test_nothing_outside_an_alias_filter_or_a_query_is_touched(cli, owner, index):
    alias = f"{index}-a"
    owner.create(index, shards=2, aliases={alias: {"filter": {"term": {"tenant": "a"}}}})
    documents = {f"{t}{n}": {"text": PUMP, "tenant": t, "n": n} for t in "ab" for n in (1, 2)}
    owner.fill(index, documents)
    cli("backfill", alias, "--fields", "text", "--query", '{"term": {"n": 1}}', "--wait")
    owner.fill(index, {f"live-{id_}": source for id_, source in documents.items()})
    cli("backfill", alias, "--wait")
    assert {id_ for id_, stamp in owner.stamps(index).items() if stamp} == {"a1", "live-a1"}
    assert cli.status(alias)["documents"] == 2
    owner.call("PUT", f"/{index}/_alias/{alias}", {"filter": {"term": {"tenant": "b"}}})
    eventually(lambda: owner.tags(index, "b1"))
    cli("unwatch", alias, "--remove-tags")
    assert not any(owner.stamps(index).values())
    assert owner.get(index, "b2")["_version"] == 1


def test_one_id_under_several_routings(cli, owner, index):
    owner.create(index, shards=4, mappings={"_routing": {"required": True}})
    shards = {
        owner.call("GET", f"/{index}/_search_shards", routing=r)["shards"][0][0]["shard"]: r
        for r in "abcdefgh"
    }
    first, second = list(shards.values())[:2]
    owner.put(index, "same", {"text": PUMP}, routing=first)
    owner.put(index, "same", {"text": BREAD}, routing=second, refresh="true")
    cli("backfill", index, "--fields", "text", "--wait")
    assert "heat pump" in owner.tags(index, "same", routing=first)
    assert "sourdough starter" in owner.tags(index, "same", routing=second)


@pytest.mark.needs("parent-join")
def test_join_and_nested_fields_under_a_strict_mapping(cli, owner, index):
    properties = {
        "link": {"type": "join", "relations": {"question": "answer"}},
        "notes": {"type": "nested", "properties": {"body": {"type": "text"}}},
    }
    owner.create(index, shards=2, mappings={"dynamic": "strict", "properties": properties})
    child = {
        "link": {"name": "answer", "parent": "q"},
        "notes": [{"body": BREAD}, {"body": "Gravel."}],
    }
    owner.put(index, "q", {"link": "question", "notes": [{"body": PUMP}]})
    owner.put(index, "a", child, routing="q")
    cli("backfill", index, "--fields", "notes.body", "--wait")
    assert own_fields(owner.sources(index)["a"]) == child
    query = {
        "has_child": {"type": "answer", "query": {"term": {"keyphrases": "sourdough starter"}}}
    }
    assert owner.call("POST", f"/{index}/_count", {"query": query})["count"] == 1
    assert [hit["id"] for hit in cli("search", index, "warms", "--json").json["hits"]] == ["q"]


def test_an_index_deleted_and_made_again_starts_at_zero(cli, owner, index):
    owner.fill(index, sample(10))
    cli("backfill", index, "--fields", "text", "--wait")
    owner.call("DELETE", f"/{index}")
    eventually(lambda: "No index has this name" in cli.blocking(index))
    owner.fill(index, {"1": {"text": BREAD}})
    eventually(lambda: "sourdough starter" in owner.facets(index))


def test_an_index_restored_from_a_snapshot_is_tagged_again(cli, owner, index):
    nodes = owner.call("GET", "/_nodes/settings")["nodes"].values()
    if not all("repo" in node["settings"]["path"] for node in nodes):
        pytest.skip("the cluster has no folder for snapshots (path.repo)")
    owner.fill(index, sample(10))
    owner.call("PUT", f"/_snapshot/{index}", {"type": "fs", "settings": {"location": index}})
    owner.call("PUT", f"/_snapshot/{index}/1", {"indices": index}, wait_for_completion="true")
    cli("backfill", index, "--fields", "text", "--wait")
    owner.call("POST", f"/{index}/_close")
    owner.call("POST", f"/_snapshot/{index}/1/_restore", wait_for_completion="true")
    eventually(lambda: all(owner.stamps(index).values()))
    assert owner.facets(index)


@pytest.mark.needs("ingest-common", "lang-painless")
def test_ingest_pipelines_do_not_run_again(cli, owner, index):
    script = {"script": {"source": "ctx.runs = (ctx.runs ?: 0) + 1"}}
    owner.call("PUT", f"/_ingest/pipeline/{index}", {"processors": [script]})
    owner.create(index, settings={"default_pipeline": index, "final_pipeline": index})
    owner.fill(index, {"1": {"text": PUMP}})
    cli("backfill", index, "--fields", "text", "--wait")
    assert own_fields(owner.sources(index)["1"]) == {"text": PUMP, "runs": 2}
    cli("unwatch", index, "--remove-tags")
    assert owner.sources(index)["1"] == {"text": PUMP, "runs": 2}


def test_an_asynchronous_translog_is_late_but_right(cli, owner, index):
    owner.create(index, settings={"translog.durability": "async", "translog.sync_interval": "1s"})
    cli("watch", index, "--fields", "text")
    owner.put(index, "1", {"text": PUMP})
    # Further writes move the checkpoint on. Without them the engine does so every 30 seconds.
    eventually(lambda: owner.put(index, "other", {}) and owner.tags(index, "1"))


def test_the_refresh_interval_is_respected(cli, owner, index):
    owner.create(index, settings={"refresh_interval": "-1"})
    cli("watch", index, "--fields", "text")
    owner.put(index, "1", {"text": PUMP})
    assert "Refresh is turned off" in cli.blocking(index)
    time.sleep(1.5)
    assert owner.call("GET", f"/{index}/_count")["count"] == 0
    owner.call("PUT", f"/{index}/_settings", {"refresh_interval": "1h"})
    eventually(lambda: owner.tags(index, "1"))
    owner.put(index, "2", {"text": PUMP})
    eventually(lambda: cli.status(index)["lag_seconds"] > 2)
    assert owner.call("GET", f"/{index}/_count")["count"] == 1


def test_external_versions_that_begin_later_stop_our_writes(cli, owner, index):
    owner.create(index)
    cli("watch", index, "--fields", "text")
    owner.put(index, "1", {"text": PUMP}, version=500, version_type="external")
    eventually(lambda: "externally versioned" in cli.blocking(index))
    owner.put(index, "1", {"text": BREAD}, version=501, version_type="external")


def test_a_query_a_language_field_and_external_versions_can_be_cleared(idle, owner, state, index):
    def stored():
        watch = find_watch(state, index)
        return watch.query, watch.language_field, watch.allow_external_versions

    owner.fill(index, {"1": {"text": PUMP, "lang": "en"}})
    flags = [
        "--query",
        '{"match_all": {}}',
        "--language-field",
        "lang",
        "--allow-external-versions",
    ]
    idle("watch", index, "--fields", "text", *flags)
    idle("watch", index, "--top", "3")
    assert stored() == ({"match_all": {}}, "lang", True)
    idle("watch", index, "--query", "", "--language-field", "", "--no-allow-external-versions")
    assert stored() == (None, None, False)


@pytest.mark.needs("lang-painless", "reindex")
def test_we_stand_aside_for_a_by_query_job(cli, owner, index):
    owner.create(index, aliases={f"{index}-alias": {}})
    owner.fill(index, sample(20))
    cli("watch", index, "--fields", "text")
    body = {"script": {"source": "ctx._source.seen = true"}}
    params = {"scroll_size": 2, "requests_per_second": 3, "wait_for_completion": "false"}
    task = owner.call("POST", f"/{index}-alias/_update_by_query", body, **params)["task"]
    cli("backfill", index)
    eventually(lambda: "by-query job" in cli.blocking(index))
    cli("backfill", index, "--wait")
    outcome = owner.call("GET", f"/_tasks/{task}", wait_for_completion="true")["response"]
    assert (outcome["updated"], outcome["version_conflicts"]) == (20, 0)
    assert all(owner.stamps(index).values())
