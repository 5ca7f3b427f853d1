"""One member of a pattern never holds up the others."""

from contextlib import ExitStack

import pytest

from attentionrank_worker.monitoring.metrics import StatusCollector
from attentionrank_worker.operations import waiting
from attentionrank_worker.settings import Settings
from harness.owner import BREAD, PUMP, eventually, sample

BLOCKS = ("write", "read_only", "read", "metadata")


@pytest.fixture(autouse=True)
def impatient(monkeypatch):
    monkeypatch.setattr(waiting, "STUCK_SECONDS", 0.5)


def alert(cli):
    settings = Settings(
        _env_file=None, **{k: v for k, v in cli.settings.items() if k != "env_file"}
    )
    gauges = {gauge.name: gauge for gauge in StatusCollector(settings).collect()}
    return gauges["attentionrank_blocked"].samples[0].value


def test_healthy_members_go_on_and_the_others_are_named(no_model, owner, index):
    pattern, healthy, unassigned = f"{index}-*", f"{index}-healthy", f"{index}-unassigned"
    owner.fill(healthy, sample(110))
    nowhere = {"index.routing.allocation.require._name": "nowhere"}
    owner.call("PUT", f"/{unassigned}", {"settings": nowhere}, wait_for_active_shards=0)
    with ExitStack() as blocks:
        for block in BLOCKS:
            owner.fill(f"{index}-{block}", sample(3))
            blocks.enter_context(owner.blocked(f"{index}-{block}", block))
        assert (
            no_model("preview", pattern, "--fields", "text", "--size", 5, "--json").json[
                "documents"
            ]
            == 116
        )
        outcome = no_model.attempt("backfill", pattern, "--fields", "text", "--wait")
        assert outcome.code == 1
        assert all(
            f"{index}-{name}:" in outcome.err.splitlines()[-1] for name in (*BLOCKS, "unassigned")
        )
        assert all(stamp["snapshot"] for stamp in owner.stamps(healthy).values())
        status = no_model.status(pattern)
        causes = dict(cause.split(": ", 1) for cause in status["blocking"])
        for block in ("write", "read_only", "read"):
            assert f"blocks.{block})" in causes[f"{index}-{block}"]
            assert "up to 3." in causes[f"{index}-{block}"]
        assert "not running" in causes[unassigned] and "not known" in causes[f"{index}-metadata"]
        assert (status["stamped"], alert(no_model)) == (110, 1)
        assert no_model("failures", pattern, "--json").lines == []
        owner.put(healthy, "live", {"text": BREAD})
        eventually(lambda: owner.tags(healthy, "live"))
    owner.call("DELETE", f"/{unassigned}")
    eventually(lambda: all(all(owner.stamps(f"{index}-{block}").values()) for block in BLOCKS))


def test_a_member_that_is_tagged_and_then_frozen_needs_nobody(cli, owner, index):
    pattern, old = f"{index}-*", f"{index}-old"
    owner.create(old, shards=2)
    owner.fill(old, sample(10))
    owner.fill(f"{index}-new", {"1": {"text": PUMP}})
    cli("backfill", pattern, "--fields", "text", "--wait")
    # As a lifecycle policy does it. The copy is a new history, all of which is owed a look.
    owner.resize("shrink", old, f"{index}-shrunk", shards=1, keep_block=True)
    owner.call("POST", f"/{old}/_close")
    cli("backfill", pattern, "--wait")
    status = cli.status(pattern)
    assert (status["coverage"], status["blocking"], alert(cli)) == (1, [], 0)
    assert f"{index}-shrunk has no documents waiting" in " ".join(status["advice"])
