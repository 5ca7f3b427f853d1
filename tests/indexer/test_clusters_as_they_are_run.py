"""Shrunk, blocked, restricted and oversized indices, step by step on a real cluster."""

import json
import random
from collections import Counter

import pytest

from attentionrank_indexer.cluster.client import Engine
from attentionrank_indexer.cluster.connection import Connection
from attentionrank_indexer.cluster.loading import load
from attentionrank_indexer.cluster.sizes import REQUEST_BYTES
from attentionrank_indexer.corpus import sample as sampling
from attentionrank_indexer.corpus.lookup import Lookup
from attentionrank_indexer.corpus.tables import FrequencyTable, pack, unpack
from attentionrank_indexer.documents.stamp import DocumentResult
from attentionrank_indexer.errors import Refused, Unavailable
from attentionrank_indexer.operations.lifecycle import end_watch
from attentionrank_indexer.progress.ledger import Ledger
from attentionrank_indexer.watches.store import State
from attentionrank_indexer.watches.vector_faults import semantic_text_warnings
from attentionrank_indexer.watches.watch import Recipe, Watch, find_watch
from harness.owner import BREAD, PUMP, own_fields
from harness.proxy import Proxy, error, no_index_in_the_body, rejected_updates
from tests.support.steps import Steps, watch


@pytest.fixture
def proxy(search):
    with Proxy(search.url) as running:
        yield running


@pytest.fixture
def proxied(proxy, state):
    """The same state index, through the proxy."""
    return State(Engine(Connection(proxy.url)), state.index)


def texts(count):
    return {str(n): {"text": f"Text {n}"} for n in range(count)}


@pytest.mark.parametrize(("count", "most"), [(4000, 999), (35, 2)])
@pytest.mark.needs("lang-painless")
def test_a_shrunk_index_is_tagged_and_cleaned_whole(idle, owner, state, index, count, most):
    owner.create(f"{index}-wide", shards=7)
    owner.fill(f"{index}-wide", texts(count))
    owner.resize("shrink", f"{index}-wide", index, shards=1)
    watch(state, index, backfill=True)
    steps = Steps(state, index)
    steps.run_all(most)
    assert (steps.seen, sum(map(bool, owner.stamps(index).values()))) == (count, count)
    idle("unwatch", index, "--remove-tags")
    assert owner.sources(index) == texts(count)


def test_every_rejected_document_is_counted_and_retried(idle, owner, state, index):
    def map_n(is_lenient):
        definition = {"type": "integer", "ignore_malformed": is_lenient}
        owner.call("PUT", f"/{index}/_mapping", {"properties": {"n": definition}})

    owner.create(index)
    map_n(is_lenient=True)
    owner.fill(index, {str(n): {"text": PUMP, "n": "x" if n % 5 else n} for n in range(2500)})
    map_n(is_lenient=False)
    watch(state, index, backfill=True)
    steps = Steps(state, index)
    steps.run_all()
    assert sum(idle.status(index)["set_aside"].values()) == 2000
    assert len(idle("failures", index, "--json", "--limit", 10_000).lines) == 2000
    map_n(is_lenient=True)
    idle("backfill", index, "--cancel")
    idle("retag", index, "--failed")
    steps.run_all()
    assert all(owner.stamps(index).values())
    assert idle.status(index)["set_aside"] == {}


@pytest.mark.parametrize(
    ("kind", "reason"),
    [
        ("illegal_argument_exception", "no updates here"),
        ("mapper_parsing_exception", "failed to parse field [keyphrases] of type [long]"),
    ],
)
def test_an_error_of_the_whole_index_is_no_verdict(owner, proxy, proxied, index, kind, reason):
    owner.fill(index, texts(3))
    watch(proxied, index, backfill=True)
    steps, proxy.rule = Steps(proxied, index), rejected_updates(400, kind, reason)
    with pytest.raises(Refused, match="rejects every update"):
        steps.run_all()
    assert (steps.ledger().done, steps.ledger().unstamped) == ([], {})


@pytest.mark.needs("lang-painless")
def test_old_tags_that_come_back_without_a_stamp_are_ours(idle, owner, state, index):
    owner.fill(index, {"1": {"text": PUMP}, "2": {"text": PUMP}})
    watch(state, index, backfill=True)
    steps = Steps(state, index)
    steps.run_all()
    owner.fill(index, {"1": {"text": BREAD, "keyphrases": ["tag"]}})
    watch(state, index, sample_size=200)
    steps.tags = ["fresh"]
    steps.run_all()
    assert owner.tags(index, "1") == ["fresh"]
    owner.fill(index, {"2": {"text": BREAD, "keyphrases": ["tag"]}})
    idle("unwatch", index, "--remove-tags")
    assert owner.sources(index) == {"1": {"text": BREAD}, "2": {"text": BREAD}}


@pytest.mark.needs("lang-painless")
def test_the_owners_data_that_the_preflight_cannot_see_is_kept(idle, owner, state, index):
    mine = {"text": PUMP, "keyphrases": ["mine"]}
    owner.create(index, mappings={"dynamic": False})
    owner.fill(index, {"mine": mine} | texts(250))
    watch(state, index, backfill=True)
    steps = Steps(state, index)
    steps.run_all()
    owner.fill(index, {"mine": mine})
    steps.run_all()
    assert idle("failures", index, "--json").lines == [
        {"index": index, "id": "mine", "reason": "field_holds_other_data"}
    ]
    idle("unwatch", index, "--remove-tags")
    assert owner.sources(index) == {"mine": mine} | texts(250)


def test_the_owners_data_is_also_kept_in_a_copy_of_the_index(owner, state, index):
    mine, pattern = {"text": PUMP, "keyphrases": ["mine"]}, f"{index}-*"
    owner.create(f"{index}-1", mappings={"dynamic": False})
    owner.fill(f"{index}-1", {"mine": mine} | texts(250))
    watch(state, pattern, backfill=True)
    Steps(state, pattern).run_all()
    owner.resize("split", f"{index}-1", f"{index}-2", shards=2)
    owner.call("DELETE", f"/{index}-1")
    owner.fill(f"{index}-2", {"new": {"text": PUMP}})
    Steps(state, pattern).run_all()
    assert (owner.tags(f"{index}-2", "new"), owner.sources(pattern)["mine"]) == (["tag"], mine)


def test_what_the_first_release_missed_in_a_shrunk_index_is_owed_again(owner, state, index):
    def as_the_first_release_left_it(ledger):
        ledger.done, ledger.is_resized = [(0, ledger.origin)], False

    owner.create(f"{index}-wide", shards=2)
    owner.fill(f"{index}-wide", texts(6))
    owner.resize("shrink", f"{index}-wide", index, shards=1)
    watch(state, index, backfill=True)
    state.update(Ledger, state.keys(Ledger)[0], as_the_first_release_left_it)
    Steps(state, index).run_all()
    assert all(owner.stamps(index).values())


def test_a_wider_query_takes_over_none_of_the_owners_data(owner, state, index):
    owner.fill(index, {"1": {"text": PUMP, "n": 1}})
    watch(state, index, query={"term": {"n": 1}})
    owner.fill(index, {"2": {"text": PUMP, "n": 2, "keyphrases": ["mine"]}})
    with pytest.raises(Refused, match="not ours"):
        watch(state, index, query=None)


def test_a_failure_keeps_the_tags_that_a_document_has(idle, owner, state, index):
    owner.fill(index, {"1": {"text": PUMP}})
    watch(state, index, backfill=True)
    steps = Steps(state, index)
    steps.run_all()
    owner.call("POST", f"/{index}/_update/1", {"doc": {"text": BREAD}})
    steps.extract = lambda _: [DocumentResult("failed", reason="MemoryError")]
    steps.run_all()
    assert (owner.tags(index, "1"), owner.stamp(index, "1")["status"]) == (["tag"], "failed")


def test_a_deleted_state_index_is_not_made_again_by_a_write(owner, state, index):
    owner.fill(index, texts(1))
    watch(state, index)
    owner.call("DELETE", f"/{state.index}")
    for write in (state.put, state.create):
        with pytest.raises(Unavailable, match="was deleted"):
            write(Recipe(key="k", watch_id="w", settings={}))
    assert state.update(Watch, index, lambda stored: setattr(stored, "paused", True)) is None
    assert not owner.client.indices.exists(index=state.index)


@pytest.mark.parametrize("records", [[], ["part"]])
def test_a_state_index_that_a_late_write_made_is_repaired(idle, owner, state, index, records):
    owner.fill(index, texts(1))
    owner.create(state.index)
    for kind in records:
        owner.put(state.index, "1", {"format": 1, "kind": kind, "key": "k", "watch_id": "w"})
    assert idle("status", "--json").json["watches"] == []
    watch(state, index)
    assert state.keys(Watch) == [index]
    settings = owner.call("GET", f"/{state.index}/_settings")[state.index]["settings"]["index"]
    assert (settings["hidden"], settings["auto_expand_replicas"]) == ("true", "0-5")


@pytest.mark.parametrize(
    "source", [{"text": PUMP}, {"format": 1, "kind": "watch", "key": "k", "watch_id": "w"}]
)
def test_any_other_index_of_that_name_is_named_and_kept(idle, owner, state, index, source):
    owner.fill(index, texts(1))
    owner.fill(state.index, {"1": source})
    for command in (["status"], ["backfill", index], ["watch", index, "--fields", "text"]):
        assert "does not have our mapping" in idle.refusal(*command)
    assert owner.sources(state.index) == {"1": source}


def test_an_alias_keeps_its_filter_when_a_member_hides_its_metadata(owner, state, index):
    for name in ("a", "b"):
        owner.create(f"{index}-{name}", aliases={index: {"filter": {"term": {"n": 1}}}})
        owner.fill(f"{index}-{name}", {str(n): {"text": PUMP, "n": n} for n in (1, 2)})
    with owner.blocked(f"{index}-b", "metadata"):
        assert "index.blocks.metadata" in watch(state, index, backfill=True)[0]
        Steps(state, index).run_all()
    assert [id_ for id_, stamp in owner.stamps(f"{index}-a").items() if stamp] == ["1"]


def test_a_cluster_that_refuses_the_primary_preference(owner, proxy, proxied, index):
    def before_2_8(request, forward):
        is_refused = "_primary" in request.path.partition("preference=")[2]
        return error(400, "illegal_argument_exception") if is_refused else forward()

    owner.fill(index, texts(3))
    proxy.rule = before_2_8
    watch(proxied, index, backfill=True)
    Steps(proxied, index).run_all()
    assert all(owner.stamps(index).values())
    asked = ["_primary" in request.path.partition("preference=")[2] for request in proxy.requests]
    assert sum(asked) == 1


def test_the_state_index_is_listed_from_its_primary(owner, proxy, proxied, index):
    def with_lagging_replica(request, forward):
        status, reply = forward()
        if f"{proxied.index}/_search" in request.path and "=_primary" not in request.path:
            reply["hits"]["hits"] = []
        return status, reply

    if not proxied.engine.dialect.is_opensearch:
        pytest.skip("only OpenSearch has segment replication")
    owner.create(index)
    watch(proxied, index)
    proxy.rule = with_lagging_replica
    assert proxied.keys(Watch) == [index]


def test_no_request_names_an_index_in_its_body(owner, proxy, proxied, index):
    proxy.rule = no_index_in_the_body
    assert [problem for _, problem in load(proxied.engine, index, texts(3).items(), False)] == [
        None
    ] * 3
    watch(proxied, index, backfill=True)
    Steps(proxied, index).run_all()
    assert all(owner.stamps(index).values())
    drawn = sampling.draw(proxied.engine, index, None, 3, seed=0)
    assert all(found["found"] for found in sampling.fetch(proxied.engine, drawn, ["text"]))
    end_watch(proxied, find_watch(proxied, index))
    assert owner.sources(proxied.index) == {}


def test_large_documents_are_read_and_written_a_few_at_a_time(owner, proxy, proxied, index):
    replies = []

    def measure(request, forward):
        status, reply = forward()
        replies.append(len(json.dumps(reply)))
        return status, reply

    large = {str(n): {"text": "é" * 250_000} for n in range(12)}  # 1.5 MB each as ASCII JSON.
    owner.create(index, mappings={"dynamic": False})
    proxy.rule = measure
    assert not any(problem for _, problem in load(proxied.engine, index, large.items(), False))
    owner.call("POST", f"/{index}/_refresh")
    watch(proxied, index, backfill=True)
    Steps(proxied, index).run_all()
    updates = [r.body.count(b'{"update"') for r in proxy.requests if "_bulk" in r.path]
    assert max(updates) == 2
    assert max(*replies, *(len(request.body) for request in proxy.requests)) < REQUEST_BYTES
    assert {id_: own_fields(s) for id_, s in owner.sources(index).items()} == large
    assert all(owner.stamps(index).values())

    drawn = sampling.draw(proxied.engine, index, None, 12, seed=0)
    replies.clear()
    next(sampling.fetch(proxied.engine, drawn, ["text"]))
    assert sum(replies) < 1_600_000


def test_a_df_table_is_stored_within_one_request():
    rng = random.Random(0)
    counts = Counter({rng.randbytes(100).hex(): 2 for _ in range(40_000)}, common=9)
    packed = pack({"en": FrequencyTable(9, counts)})
    assert REQUEST_BYTES / 4 < len(packed) <= REQUEST_BYTES
    assert unpack(packed)["en"].frequencies["common"] == 9


def test_semantic_text_is_mentioned_before_the_first_write():
    def warnings(properties):
        return semantic_text_warnings("i", {"properties": properties})

    plain = {"body": {"type": "text"}, "about": {"properties": {"x": {"type": "semantic_text"}}}}
    assert warnings({"body": plain["body"]}) == []
    assert ["--remove-tags" in line for line in warnings(plain)] == [True]
    multi_field = {"body": {"type": "text", "fields": {"meaning": {"type": "semantic_text"}}}}
    assert warnings(multi_field) == warnings(plain)
    copying = plain | {"body": {"type": "text", "copy_to": ["about.x"]}}
    assert "every tag write" in warnings(copying)[1]


def test_a_lookup_leaves_out_a_state_index_that_its_pattern_matches(owner, state, index):
    # A pattern that begins with a dot matches hidden indices too.
    hidden = State(state.engine, f".{index}-state")
    names = hidden.index, f".{index}-open", f".{index}-blocked"
    try:
        hidden.ensure()
        for name in names[1:]:
            owner.fill(name, texts(2))
        with owner.blocked(names[2], "read"):
            lookup = Lookup(hidden, Watch(key=f".{index}-*", watch_id="w", version="v"))
        assert ([part.indices for part in lookup.parts], lookup.counts) == ([names[1]], [2])
    finally:
        owner.call("DELETE", f"/{','.join(names)}", ignore_unavailable="true")
