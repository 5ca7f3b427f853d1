"""Elasticsearch with security."""

import pytest

from attentionrank_indexer.cluster.indices import read_metadata, resolve
from harness.owner import BREAD, PUMP
from tests.engines.roles import *  # noqa: F403 - its tests run on this module's engine
from tests.support.steps import Steps, watch


@pytest.fixture(scope="module")
def engine_name():
    return "elasticsearch-8"


def test_a_split_copy_of_a_tagged_index_is_tagged_on(owner, state, index):
    """Elasticsearch 8 forgets where a resized index came from."""
    owner.create(f"{index}-1")
    owner.fill(f"{index}-1", {"mine": {"text": PUMP, "n": 1}})
    watch(state, f"{index}-*", backfill=True)
    Steps(state, f"{index}-*").run_all()
    owner.resize("split", f"{index}-1", f"{index}-2", shards=2)
    owner.call("DELETE", f"/{index}-1")
    owner.fill(f"{index}-2", {"new": {"text": BREAD}})
    Steps(state, f"{index}-*").run_all()
    assert owner.tags(f"{index}-2", "new") == ["tag"]
    assert resolve(state.engine, f"{index}-2", read_metadata(state.engine, [f"{index}-2"]))[
        0
    ].is_resized
