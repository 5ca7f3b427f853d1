import pytest

from attentionrank_indexer.documents import writes
from attentionrank_indexer.watches.watch import find_watch
from harness.fault_run import fault_run, problems
from harness.owner import BREAD, PUMP
from tests.support.steps import Steps, watch


def test_nothing_is_lost_or_harmed_under_every_fault(idle, search, broker, index, tmp_path):
    wrong, tally = fault_run(idle, [search], broker, tmp_path, index, seed=1)
    assert wrong == []
    assert tally["faults"] >= 11


@pytest.mark.parametrize(("guard", "wrong"), [(True, []), (False, ["1 has a wrong stamp"])])
def test_that_check_fails_without_the_write_guard(
    owner, state, index, extractor, monkeypatch, guard, wrong
):
    """The owner edits the text after the worker has read it, and before it writes the tags."""
    if not guard:
        monkeypatch.setattr(writes, "guarded_address", writes.address)
    owner.fill(index, {"1": {"text": PUMP}})
    watch(state, index, backfill=True)
    steps, truth = Steps(state, index), {"1": {"text": BREAD}}
    steps.run(steps.cut(), meanwhile=lambda: owner.fill(index, truth))
    assert steps.seen == 1
    steps.tags = [keyphrase.tag for keyphrase in extractor.extract(BREAD)]
    steps.run_all()
    assert problems(owner.sources(index), truth, find_watch(state, index).version) == wrong
