"""OpenSearch with its k-NN plugin, which derives the vectors of `_source` from the vector index."""

import random

import pytest

from attentionrank_indexer.operations.status import failures
from attentionrank_indexer.watches.watch import find_watch
from harness.owner import PUMP, own_fields
from tests.support.raw import get_raw, put_raw
from tests.support.steps import Steps, watch

# The first run also fetches the plugin.
pytestmark = [pytest.mark.slow, pytest.mark.timeout(900)]
VECTOR = {"type": "knn_vector", "dimension": 4, "method": {"name": "hnsw", "engine": "lucene"}}


@pytest.fixture(scope="module")
def engine_name():
    return "opensearch-knn"


def nearest(owner, index, field):
    query = {"knn": {field: {"vector": [0.5] * 4, "k": 10}}}
    if field.startswith("chunks."):
        query = {"nested": {"path": "chunks", "query": query}}
    owner.call("POST", f"/{index}/_refresh")
    reply = owner.call("POST", f"/{index}/_search", {"query": query})
    assert not reply["_shards"]["failed"]
    return {hit["_id"]: hit["_score"] for hit in reply["hits"]["hits"]}


def test_a_backfill_leaves_vectors_and_their_search_results_as_they_were(owner, state, index):
    draw = random.Random(1)

    def vector():
        # The engine gives back 32-bit floats, in which three decimals read the same.
        return [draw.randrange(1, 1000) / 1000 for _ in range(4)]

    properties = {
        "vector": VECTOR,
        "byCosine": VECTOR | {"space_type": "cosinesimil"},
        "chunks": {"type": "nested", "properties": {"vector": VECTOR}},
    }
    sources = {"no-vector": {"text": PUMP}} | {
        str(n): {
            "text": PUMP,
            "vector": vector(),
            "byCosine": vector(),
            "chunks": [{"vector": vector(), "n": 1}, {"n": 2}, {"vector": vector(), "n": 3}],
        }
        for n in range(40)
    }
    owner.create(index, shards=2, settings={"knn": True}, mappings={"properties": properties})
    owner.fill(index, sources)
    assert state.members(index)[0].index.settings["index.knn.derived_source.enabled"] == "true"

    def results():
        return [nearest(owner, index, field) for field in ("vector", "byCosine", "chunks.vector")]

    before = results()
    assert [len(hits) for hits in before] == [10] * 3
    assert watch(state, index, backfill=True) == []
    Steps(state, index).run_all(most=20)
    for _ in ("as written", "merged"):
        tagged = owner.sources(index)
        assert all(source["keyphrases"] == ["tag"] for source in tagged.values())
        assert {id_: own_fields(source) for id_, source in tagged.items()} == sources
        assert results() == before
        owner.call("POST", f"/{index}/_forcemerge", max_num_segments=1)


def test_a_spelling_that_the_source_has_lost_stays_searchable(owner, state, index):
    properties = {"vector": VECTOR, "release": {"type": "keyword"}}
    owner.create(index, settings={"knn": True}, mappings={"properties": properties})
    start = f'{{"text": "{PUMP}", "vector": [0.10000000000000001, 2, -0, 4e0]'
    put_raw(owner, index, {"1": f'{start}, "release": 1.10}}', "2": f'{start}, "price": 19.90}}'})
    assert "1.10" not in get_raw(owner, index, "1")
    watch(state, index, backfill=True)
    Steps(state, index).run_all()
    (failure,) = failures(state, find_watch(state, index), 10)
    assert (failure.id, failure.reason) == ("1", "number_beside_vectors:release")
    assert owner.call("GET", f"/{index}/_count", q="release:1.10")["count"] == 1
    assert owner.tags(index, "2") == ["tag"]


def test_a_vector_that_the_engine_misreads_is_warned_of_and_kept(owner, state, index):
    template = {"vectors": {"path_match": "by.*.vector", "mapping": VECTOR}}
    owner.create(index, settings={"knn": True}, mappings={"dynamic_templates": [template]})
    vector = {"vector": [1.0, 2.0, 3.0, 4.0]}
    owner.fill(index, {name: {"text": PUMP, "by": {name: vector}} for name in "abcdef"})
    misread = {id_ for id_, s in owner.sources(index).items() if s["by"][id_] == {"vector": 1}}
    assert misread

    (warning,) = watch(state, index, backfill=True)
    assert "dynamic template" in warning and "3.6" in warning
    Steps(state, index).run_all()
    assert {failure.id for failure in failures(state, find_watch(state, index), 10)} == misread
    for id_ in "abcdef":
        assert list(nearest(owner, index, f"by.{id_}.vector")) == [id_]
