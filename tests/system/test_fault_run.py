import copy

import pytest

from attentionrank_indexer.documents import writes
from attentionrank_indexer.watches.watch import find_watch
from harness.archive import Archive
from harness.fault_check import Check
from harness.fault_run import fault_run
from harness.owner import BREAD, PUMP, own_fields
from tests.support.steps import Steps, is_current, watch


def test_nothing_is_lost_or_harmed_under_every_fault(
    idle, search, broker, owner, state, index, tmp_path
):
    wrong, tally = fault_run(idle, [search], broker, tmp_path, index, seed=1)
    assert wrong == []
    assert tally["faults"] >= 11 and min(tally[n] for n in ("examples", "snapshots", "fits")) >= 2
    assert_that_the_check_can_fail(owner.sources(index), state, index, Archive(tmp_path))


def assert_that_the_check_can_fail(found, state, index, archive):
    check, truth = Check(state, index, archive), {i: own_fields(s) for i, s in found.items()}
    id_ = next(i for i, s in found.items() if s["keyphrases_topics"] and i not in check.examples)
    right, topic = found[id_], found[id_]["keyphrases_meta"]["topics"][0]

    def said(source, examples=(), labels=()):
        return " ".join(
            check.problems({id_: source}, {id_: truth[id_]}, dict(examples), dict(labels))
        )

    assert not said(right)
    assert "is harmed" in said(right | {"n": -1})
    assert "wrong keyphrases" in said(right | {"keyphrases": right["keyphrases"][1:]})
    assert "wrong names" in said(right | {"keyphrases_names": {"place": ["Atlantis"]}})
    assert "wrong topics" in said(right | {"keyphrases_topics": []})
    assert "wrong paths" in said(right | {"keyphrases_paths": {"lvl0": []}})
    assert "wrong stamp" in said(
        right | {"keyphrases_meta": right["keyphrases_meta"] | {"digest": ""}}
    )
    assert "lost its example" in said(right, {id_: []}) and "wrong topics" in said(right, {id_: []})
    assert "lost its label" in said(right, labels={topic: "Another"})
    assert check.problems({id_: right}, {}, {}, {}) == [f"{id_} is back"]

    # Stamps that name the last snapshot, whichever gave the keyphrases.
    misdated = copy.deepcopy(found)
    for source in misdated.values():
        source["keyphrases_meta"]["snapshot"] = archive.numbers("snapshot")[-1]
    problems = " ".join(check.problems(misdated, truth, check.examples, {}))
    assert "wrong keyphrases" in problems


@pytest.mark.parametrize("guard", [True, False])
def test_a_stamp_is_wrong_without_the_write_guard(owner, state, index, monkeypatch, guard):
    """The owner edits the text after the worker has read it, and before it writes the tags."""
    if not guard:
        monkeypatch.setattr(writes, "guarded_address", writes.address)
    owner.fill(index, {"1": {"text": PUMP}})
    watch(state, index, backfill=True)
    steps = Steps(state, index)
    with monkeypatch.context() as patch:  # That check is the last step before the bulk.
        patch.setattr(
            writes, "_check_shard_unchanged", lambda *_: owner.fill(index, {"1": {"text": BREAD}})
        )
        steps.run(steps.cut())
    assert steps.seen == 1
    steps.run_all()
    assert is_current(find_watch(state, index), owner.get(index, "1")["_source"]) == guard
