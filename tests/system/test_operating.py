import json
import sys
import time
from urllib.request import urlopen

import pytest
import redis

from attentionrank_worker.demo import servers
from attentionrank_worker.demo.process import free_port
from harness.owner import PUMP, eventually, sample
from harness.proxy import Proxy, error


def stamped(owner, index):
    return sum(map(bool, owner.stamps(index).values()))


def test_pause_returns_once_writes_have_drained(idle, owner, index, tmp_path):
    owner.fill(index, sample(99))
    with idle.worker(tmp_path, rigs="no-model,slow", concurrency=1):
        idle("backfill", index, "--fields", "text")
        eventually(lambda: stamped(owner, index))
        idle("pause", index)
        writes = owner.writes(index)
        owner.put(index, "0", {"text": PUMP})
        time.sleep(1.5)
        assert owner.writes(index) == writes + 1
        assert stamped(owner, index) < 98
        assert "Paused" in idle.blocking(index)
        idle("resume", index)
        eventually(lambda: stamped(owner, index) == 99)


def test_a_rate_limit_holds_across_workers_and_cancel_keeps_live_tagging(cli, owner, index):
    owner.fill(index, sample(99))
    started = time.monotonic()
    cli("backfill", index, "--fields", "text", "--rate", "6")
    eventually(lambda: stamped(owner, index) >= 15)
    assert stamped(owner, index) <= 6 * (time.monotonic() - started + 1)
    status = cli.status(index)
    assert 0 < status["waiting"]["backfill"] <= 84
    assert status["seconds_left"] > 0
    assert "98" in owner.stamps(index) and owner.stamp(index, "98") and not owner.stamp(index, "0")
    cli("backfill", index, "--cancel")
    owner.put(index, "98", {"text": PUMP})
    eventually(lambda: owner.tags(index, "98"))
    count = stamped(owner, index)
    time.sleep(1.5)
    assert stamped(owner, index) == count < 99
    assert "the cancelled backfill of" in " ".join(cli.status(index)["waits_for"])
    cli("backfill", index, "--rate", "0", "--wait")
    assert stamped(owner, index) == 99


def test_live_documents_and_small_watches_pass_a_large_backfill_or_mass_update(
    idle, owner, index, tmp_path
):
    large, small, mass = (f"{index}-{name}" for name in ("large", "small", "mass"))
    owner.fill(large, sample(2500))
    owner.fill(small, sample(10))
    owner.create(mass)
    with idle.worker(tmp_path, rigs="no-model,slow"):
        idle("backfill", large, "--fields", "text", "--sample-size", "100")
        idle("watch", mass, "--fields", "text", "--sample-size", "100")
        owner.fill(mass, sample(3500))
        eventually(lambda: owner.stamp(large, "2499"))
        owner.put(large, "live", {"text": PUMP})
        idle("backfill", small, "--fields", "text", "--wait")
        eventually(lambda: owner.tags(large, "live"))
        assert idle.status(large)["waiting"]["backfill"] > 1000
        assert idle.status(mass)["waiting"]["live"] > 2000


def test_new_settings_retag_on_request_and_only_what_is_stale(cli, owner, index, model_runs):
    owner.fill(index, sample(20))
    cli("backfill", index, "--fields", "title^2,text", "--wait")
    assert "retag" in cli("watch", index, "--top", "2", "--min-score", "0").out
    owner.fill(index, sample(5))
    eventually(lambda: stamped(owner, index) == 20)
    status, runs = cli.status(index), model_runs()
    assert (status["outdated"], status["fields"]) == (15, {"title": 2, "text": 1})
    cli("retag", index, "--wait")
    assert model_runs() - runs == 15
    assert {len(source["keyphrases"]) for source in owner.sources(index).values()} == {2}


@pytest.mark.needs("lang-painless")
def test_removing_tags_restores_every_source_even_during_a_backfill(no_model, owner, index):
    sources = {id_: s | {"deep": {"x": [1.5, None], "y": {}}} for id_, s in sample(1500).items()}
    owner.create(index, shards=2)
    owner.fill(index, sources)
    no_model("backfill", index, "--fields", "text", "--sample-size", "100")
    eventually(lambda: owner.facets(index))
    no_model("unwatch", index, "--remove-tags")
    time.sleep(1)
    assert owner.sources(index) == sources
    assert "keyphrases" in owner.call("GET", f"/{index}/_mapping")[index]["mappings"]["properties"]


def test_preview_works_with_read_only_credentials(idle, owner, index, search):
    def read_only(request, forward):
        reads = request.path.startswith((f"/{index}/_search?", f"/{index}/_mget"))
        return forward() if reads else error(403, "security_exception")

    owner.fill(index, sample(150))
    with Proxy(search.url) as proxy:
        proxy.rule = read_only
        reader = idle.but(search_url=proxy.url)
        preview = reader("preview", index, "--fields", "title,text", "--json").json
        assert "One-off tags" in reader("preview", index, "--fields", "text", "--size", "5").out
        assert "privileges" in reader.refusal("watch", index, "--fields", "text")
    assert (preview["documents"], preview["outcomes"]) == (150, {"tagged": 150})
    assert "heat pump" in preview["facets"]
    assert 0.5 < preview["one_off_share"] < 1
    assert preview["core_seconds"] > 0 < preview["added_bytes"]
    assert owner.writes(index) == 150


def test_metrics_health_and_json_logs_hold_no_text(idle, owner, index, tmp_path, broker):
    port = free_port()
    owner.fill(index, sample(120))
    assert "No worker" in idle.refusal("health")
    assert "No worker" in idle("backfill", index, "--fields", "text").out
    with redis.Redis.from_url(broker.url).monitor() as monitor:
        with idle.worker(tmp_path, "--log-format=json", f"--metrics-port={port}") as worker:
            idle("backfill", index, "--wait")
            idle("health")
            metrics = urlopen(f"http://127.0.0.1:{port}/metrics").read().decode()
            status = idle("status", "--json").json
        redis.Redis.from_url(broker.url).echo("the end")
        commands = " ".join(iter(lambda: monitor.next_command()["command"], "ECHO the end"))
    assert (status["workers"], status["processes"], status["dispatcher"]) == (1, 2, True)
    assert f'attentionrank_stamped_documents{{index="{index}",status="tagged"}} 120.0' in metrics
    log = worker.log.read_text()
    assert all(json.loads(line)["level"] for line in log.splitlines())
    assert "stretch" in commands
    assert "pump" not in log + metrics + commands


@pytest.mark.needs("reindex")
def test_tags_survive_a_reindex_and_an_alias_swap(cli, owner, index, model_runs):
    old, new = f"{index}-1", f"{index}-2"
    owner.fill(old, sample(20))
    owner.call("PUT", f"/{old}/_alias/{index}")
    cli("backfill", index, "--fields", "title,text", "--wait")
    owner.create(new)
    cli("watch", new, "--fields", "title,text")
    cli("unwatch", new)
    runs = model_runs()
    owner.call("POST", "/_reindex", {"source": {"index": old}, "dest": {"index": new}})
    swap = [{"remove": {"index": old, "alias": index}}, {"add": {"index": new, "alias": index}}]
    owner.call("POST", "/_aliases", {"actions": swap})
    cli("backfill", index, "--wait")
    assert owner.sources(new) == owner.sources(old)
    assert (model_runs(), owner.writes(new)) == (runs, 20)
    owner.put(index, "later", {"text": PUMP})
    assert eventually(lambda: owner.tags(new, "later"))


def test_only_watch_says_that_old_tags_stay(idle, owner, state, index):
    owner.fill(index, {"1": {"text": PUMP}})
    idle("watch", index, "--fields", "text")
    assert "stay until you run" in idle("watch", index, "--top", "3").out
    said = idle("backfill", index, "--top", "4").out
    assert "are tagged again" in said and "stay until" not in said


def test_a_worker_imports_nothing_from_its_working_folder(
    idle, owner, index, tmp_path, monkeypatch
):
    """Each module that this process has loaded gets a namesake there."""
    for name in {name.partition(".")[0] for name in list(sys.modules)} | {"celeryconfig"}:
        (tmp_path / f"{name}.py").write_text(f"open('imported', 'a').write('{name} ')")
    owner.create(index)
    idle("watch", index, "--fields", "text")
    owner.put(index, "1", {"text": PUMP})
    monkeypatch.chdir(tmp_path)
    imported = tmp_path / "imported"
    with servers.worker(tmp_path / "worker.log", idle.env, "--concurrency=1"):
        eventually(lambda: imported.exists() or owner.tags(index, "1"))
    assert not imported.exists(), imported.read_text()
