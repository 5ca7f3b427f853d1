import shutil
import signal
import time

from attentionrank.model.source import locate
from harness.commands import children_of
from harness.owner import PUMP, eventually, sample
from harness.proxy import Proxy, full_write_queue


def test_an_outage_backs_off_and_never_becomes_a_failed_stamp(idle, owner, index, search, tmp_path):
    def bulks():
        return sum(request.body.startswith(b'{"update"') for request in proxy.requests)

    owner.fill(index, {"1": {"text": PUMP}})
    with (
        Proxy(search.url) as proxy,
        idle.but(search_url=proxy.url).worker(tmp_path, rigs="no-model"),
    ):
        proxy.rule = full_write_queue
        idle("backfill", index, "--fields", "text")
        eventually(bulks)
        started = time.monotonic()
        eventually(lambda: bulks() >= 4)
        assert time.monotonic() - started > 0.5 + 1
        assert "pushes back" in idle.blocking(index)
        proxy.rule = None
        assert eventually(lambda: owner.stamp(index, "1"))["status"] == "tagged"


def test_a_worker_without_the_watchs_model_says_so_and_writes_nothing(idle, owner, index, tmp_path):
    model = tmp_path / "model"
    shutil.copytree(locate("sentence-transformers/all-MiniLM-L6-v2").folder, model)
    owner.fill(index, {"1": {"text": PUMP}})
    idle("backfill", index, "--fields", "text", "--model", model)
    model.rename(tmp_path / "moved")
    with idle.worker(tmp_path, concurrency=1):
        eventually(lambda: "does not exist" in idle.blocking(index))
        shutil.copytree(tmp_path / "moved", tmp_path / "other")
        with (tmp_path / "other" / "model.safetensors").open("r+b") as weights:
            weights.seek(1_000_000)
            weights.write(bytes(2_000_000))
        (tmp_path / "other").rename(model)
        eventually(lambda: "differs from" in idle.blocking(index))
        assert owner.writes(index) == 1
        idle("watch", index)
        eventually(lambda: owner.stamp(index, "1"))


def test_sigterm_finishes_the_batch_in_hand(idle, owner, index, tmp_path):
    owner.fill(index, sample(99))
    trace = tmp_path / "model-runs"
    with idle.worker(tmp_path, rigs="no-model,slow,trace", concurrency=1) as worker:
        idle("backfill", index, "--fields", "text")
        eventually(trace.exists)
        worker.stop(signal.SIGTERM)
    assert (
        0 < sum(map(bool, owner.stamps(index).values())) == len(trace.read_text().splitlines()) < 99
    )


def test_a_lone_worker_replaces_a_hung_dispatcher(idle, owner, index, tmp_path):
    owner.create(index)
    idle("watch", index, "--fields", "text")
    with idle.worker(tmp_path, rigs="brisk,no-model", concurrency=1) as worker:
        owner.put(index, "1", {"text": PUMP})
        eventually(lambda: owner.tags(index, "1"))
        hung = children_of(worker)[0][0]
        hung.suspend()
        owner.put(index, "2", {"text": PUMP})
        eventually(lambda: owner.tags(index, "2"))
        assert not hung.is_running()
    assert "The dispatcher hangs" in worker.log.read_text()


def test_a_state_index_deleted_during_the_sample_can_be_started_again(
    idle, owner, state, index, tmp_path
):
    owner.fill(index, sample(130))
    with idle.worker(tmp_path, rigs="no-model,slow-count"):
        idle("backfill", index, "--fields", "text")
        eventually(lambda: owner.call("GET", f"/{state.index}/_count", q="kind:sampling")["count"])
        owner.call("DELETE", f"/{state.index}")
        (tmp_path / "cured").touch()
        assert "is not watched" in idle.refusal("backfill", index)
        assert "130 of 130" in idle("backfill", index, "--fields", "text", "--wait").out
