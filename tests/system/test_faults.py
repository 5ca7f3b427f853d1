import shutil
import signal
import time

from attentionrank.model.source import locate
from harness.fault_run import fault_run
from harness.owner import PUMP, eventually, sample
from harness.proxy import Proxy, full_write_queue


def test_nothing_is_lost_or_harmed_under_every_fault(idle, owner, search, broker, index, tmp_path):
    problems, tally = fault_run(idle, owner, search, broker, tmp_path, index, seed=1, rounds=1)
    assert problems == []
    assert tally["faults"] >= 11


def test_that_check_fails_without_the_write_guard(idle, owner, search, broker, index, tmp_path):
    problems, _ = fault_run(
        idle, owner, search, broker, tmp_path, index, seed=1, rounds=0, guard=False
    )
    assert any("wrong stamp" in problem for problem in problems)


def test_poison_documents_are_narrowed_down_and_can_be_retried(idle, owner, index, tmp_path):
    poison = {word: {"text": f"This heat pump {word}."} for word in ("KILLS", "HANGS", "RAISES")}
    owner.fill(index, sample(10) | poison | sample(10, start=10))
    with idle.but(task_time_limit=5).worker(tmp_path, rigs="poison") as worker:
        idle("backfill", index, "--fields", "text", "--wait")
        failed = {f["id"]: f["reason"] for f in idle("failures", index, "--json").lines}
        assert failed == {"KILLS": "crashed", "HANGS": "crashed", "RAISES": "KeyError"}
        status = idle.status(index)
        assert (status["statuses"]["tagged"], status["reasons"]) == (
            20,
            {"failed": {"crashed": 2, "KeyError": 1}},
        )
        (tmp_path / "cured").touch()
        idle("retag", index, "--failed", "--wait")
        assert idle.status(index)["statuses"]["tagged"] == 23
    assert "heat pump" not in worker.log.read_text()


def test_a_poison_document_does_not_stop_the_df_sample(idle, owner, index, tmp_path):
    owner.fill(index, sample(110) | {"bad": {"text": "It KILLS."}})
    with idle.worker(tmp_path, rigs="poison"):
        idle("watch", index, "--fields", "text")
        assert eventually(lambda: idle.status(index)["df"])["documents"] == 110


def test_an_outage_backs_off_and_never_becomes_a_failed_stamp(idle, owner, index, search, tmp_path):
    def bulks():
        return sum(request.body.startswith(b'{"update"') for request in proxy.requests)

    owner.fill(index, {"1": {"text": PUMP}})
    with Proxy(search.url) as proxy, idle.but(search_url=proxy.url).worker(tmp_path):
        proxy.rule = full_write_queue
        idle("backfill", index, "--fields", "text")
        eventually(bulks)
        started = time.monotonic()
        eventually(lambda: bulks() >= 5)
        assert time.monotonic() - started > 0.5 + 1 + 2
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
    with idle.worker(tmp_path, rigs="slow,trace", concurrency=1) as worker:
        idle("backfill", index, "--fields", "text")
        eventually(trace.exists)
        worker.stop(signal.SIGTERM)
    assert (
        0 < sum(map(bool, owner.stamps(index).values())) == len(trace.read_text().splitlines()) < 99
    )
