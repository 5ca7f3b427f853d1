"""Documents and machines that make the model fail."""

import pytest

from harness.owner import eventually, sample


def test_poison_documents_are_narrowed_down_and_can_be_retried(idle, owner, index, tmp_path):
    poison = {word: {"text": f"This heat pump {word}."} for word in ("KILLS", "HANGS", "RAISES")}
    owner.fill(index, sample(10) | poison | sample(10, start=10))
    with idle.but(task_time_limit=5).worker(tmp_path, rigs="poison,brisk") as worker:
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


@pytest.mark.parametrize("poison", ["KILLS", "RAISES"])
def test_a_poison_document_does_not_stop_the_df_sample(idle, owner, index, tmp_path, poison):
    owner.fill(index, sample(110) | {"bad": {"text": f"It {poison}."}})
    with idle.worker(tmp_path, rigs="poison,brisk"):
        idle("watch", index, "--fields", "text")
        assert eventually(lambda: idle.status(index)["df"])["documents"] == 110


def test_a_broken_machine_costs_no_document_its_tags(idle, owner, index, tmp_path):
    owner.fill(index, sample(5))
    (tmp_path / "cured").touch()
    with idle.worker(tmp_path, rigs="broken", concurrency=1) as worker:
        idle("backfill", index, "--fields", "text", "--wait")
        before = owner.sources(index)
        (tmp_path / "cured").unlink()
        idle("backfill", index, "--top", "2", "--min-score", "0")
        eventually(lambda: "fails on a plain sentence (MemoryError" in idle.blocking(index))
        assert owner.sources(index) == before
        (tmp_path / "cured").touch()
        idle("backfill", index, "--wait")
    assert {len(source["keyphrases"]) for source in owner.sources(index).values()} == {2}
    assert "MemoryError" in worker.log.read_text()
