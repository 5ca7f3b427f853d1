"""Races that a running worker meets by chance, played here step by step on a real cluster."""

import pytest

from attentionrank_indexer.errors import Unavailable
from attentionrank_indexer.operations.lifecycle import change_watch
from attentionrank_indexer.progress.batch import Withdrawn
from attentionrank_indexer.progress.ledger import Ledger
from harness.owner import BREAD, PUMP
from tests.support.steps import Steps, watch


@pytest.fixture
def steps(owner, state, index):
    owner.fill(index, {"1": {"text": PUMP}, "2": {"text": PUMP}})
    watch(state, index, backfill=True)
    return Steps(state, index)


def test_a_document_edited_or_deleted_meanwhile_is_left_alone(steps, owner, index):
    def meanwhile():
        owner.put(index, "1", {"text": BREAD})
        owner.call("DELETE", f"/{index}/_doc/2")

    steps.run(steps.cut(), meanwhile)
    assert owner.sources(index) == {"1": {"text": BREAD}}
    steps.run_all()
    assert owner.tags(index, "1") == ["tag"]


def test_a_deleted_index_is_not_created_again(steps, owner, index):
    with pytest.raises(Unavailable):
        steps.run(steps.cut(), lambda: owner.call("DELETE", f"/{index}"))
    assert not owner.client.indices.exists(index=index)


def test_a_stranger_with_the_same_sequence_number_is_not_written_to(steps, owner, index):
    def made_again():
        owner.call("DELETE", f"/{index}")
        owner.fill(index, {"1": {"text": BREAD}})

    with pytest.raises(Unavailable):
        steps.run(steps.cut(), made_again)
    assert owner.sources(index) == {"1": {"text": BREAD}}


@pytest.mark.parametrize("block", ["write", "read_only_allow_delete"])
def test_a_block_leaves_the_range_owed(steps, owner, index, block):
    with pytest.raises(Unavailable, match="block"):
        steps.run(
            steps.cut(),
            lambda: owner.call("PUT", f"/{index}/_settings", {f"index.blocks.{block}": True}),
        )
    steps.run_all()
    assert steps.ledger().done == []
    assert steps.cut() is None


def test_a_task_can_run_twice_and_our_own_writes_need_no_second_look(steps, owner, index):
    batch = steps.cut()
    steps.run(batch)
    steps.run(batch)
    assert owner.writes(index) == 4
    assert steps.ledger().done == [(0, 3)]


def test_a_late_task_cannot_undo_a_reset(steps, state, index):
    def retag():
        change_watch(state, index, lambda watch: watch.request_retag(skipped=True))
        steps.cut()

    steps.run(steps.cut(), retag)
    assert steps.ledger().done == []


def test_new_settings_withdraw_a_running_task(steps, idle, owner, index):
    with pytest.raises(Withdrawn):
        steps.run(steps.cut(), lambda: idle("watch", index, "--top", "3"))
    assert owner.writes(index) == 2


def test_a_new_primary_term_reopens_recent_ranges_without_the_model(steps, owner, index):
    steps.run_all()
    owner.call("POST", f"/{index}/_close")
    owner.call("POST", f"/{index}/_open")
    assert steps.ledger().done == []
    steps.run_all()
    assert (steps.ledger().done, steps.seen) == ([(0, 3)], 2)


def test_batches_are_cut_by_documents_not_by_width(steps, owner, index):
    steps.run_all()
    for id_ in "abcd":
        owner.client.bulk(body=[{"index": {"_index": index, "_id": id_}}, {"text": PUMP}] * 100)
    steps.run(steps.cut(most=3))
    assert [id_ for id_ in "abcd" if owner.tags(index, id_)] == ["a", "b", "c"]


def test_an_overlong_tag_cannot_fail_its_document(steps, owner, index):
    steps.tags = ["x" * 40_000, "fine"]
    steps.run_all()
    assert owner.tags(index, "1") == ["fine"]


def test_a_document_that_cannot_be_stamped_is_recorded_and_its_range_closes(
    steps, idle, owner, index
):
    lenient = {"type": "integer", "ignore_malformed": True}
    owner.call("PUT", f"/{index}/_mapping", {"properties": {"n": lenient}})
    owner.put(index, "odd", {"text": PUMP, "n": "seven"})
    owner.call(
        "PUT", f"/{index}/_mapping", {"properties": {"n": lenient | {"ignore_malformed": False}}}
    )
    steps.run_all()
    assert [failure["id"] for failure in idle("failures", index, "--json").lines] == ["odd"]
    assert sum(idle.status(index)["set_aside"].values()) == 1


def test_a_shard_that_does_not_exist_is_no_empty_shard(steps, state, index):
    with pytest.raises(Unavailable):
        state.engine.search(index, {}, shard=5)


def test_ledgers_of_deleted_indices_are_dropped(steps, state, owner, index):
    steps.run_all()
    owner.call("DELETE", f"/{index}")
    steps.cut()
    assert state.keys(Ledger) == []
