from harness.fault_run import fault_run


def test_nothing_is_lost_or_harmed_under_every_fault(idle, search, broker, index, tmp_path):
    problems, tally = fault_run(idle, [search], broker, tmp_path, index, seed=1)
    assert problems == []
    assert tally["faults"] >= 11


def test_that_check_fails_without_the_write_guard(idle, search, broker, index, tmp_path):
    """It takes a race, so it gets a few tries."""
    runs = (
        fault_run(idle, [search], broker, tmp_path, f"{index}-{n}", seed=n, count=0, guard=False)
        for n in range(1, 5)
    )
    assert any("wrong stamp" in problem for problems, _ in runs for problem in problems)
