import pytest
from hypothesis import given
from hypothesis import strategies as st

from attentionrank_indexer.cluster.client import judge
from attentionrank_indexer.cluster.dialect import Dialect
from attentionrank_indexer.cluster.indices import Index
from attentionrank_indexer.corpus.renewal import is_due
from attentionrank_indexer.errors import Blocked, Forbidden, Refused, Unavailable
from attentionrank_indexer.ingest.logstash import logstash_filter
from attentionrank_indexer.progress.seq_ranges import coarsened, merged, width, within, without
from attentionrank_indexer.watches.index_modes import refuse_mode
from attentionrank_indexer.watches.snapshot import Drift, Snapshot
from attentionrank_indexer.watches.vector_faults import vector_warnings
from attentionrank_indexer.watches.watch import Watch

ranges = st.lists(st.tuples(st.integers(0, 40), st.integers(0, 40)), max_size=8)


def numbers(runs):
    return {number for low, high in runs for number in range(low, high + 1)}


@given(ranges, ranges)
def test_ranges_behave_as_sets(first, second):
    left = without(first, second)
    assert numbers(merged(first)) == numbers(first)
    assert numbers(left) == numbers(first) - numbers(second)
    assert left == merged((number, number) for number in numbers(left))
    assert width(left) == len(numbers(left))
    assert numbers(within(first, (10, 20))) == numbers(first) & set(range(10, 21))
    assert numbers(coarsened(left, 2)) >= numbers(left) and len(coarsened(left, 2)) <= 2


@pytest.mark.parametrize(
    ("documents", "new", "edited", "due"),
    [
        (1000, 0, 0, False),
        (1099, 99, 0, False),
        (1100, 100, 0, True),
        (900, 0, 0, True),
        (1000, 0, 100, True),
        (1000, 50, 0, True),
        (1000, 30, 30, False),
    ],
)
def test_a_snapshot_is_renewed_when_a_tenth_is_new_gone_or_edited(documents, new, edited, due):
    snapshot = Snapshot(number=1, version="v", population=1000, drift=Drift())
    watch = Watch(
        key="i", watch_id="w", fields={}, version="v", sample_version="v", snapshot=snapshot
    )
    assert is_due(watch, documents, Drift(new=new, edited=edited)) == due


@pytest.mark.parametrize(
    ("status", "kind", "result"),
    [
        (403, "cluster_block_exception", Blocked),
        (429, "cluster_block_exception", Blocked),
        (400, "index_closed_exception", Blocked),
        (429, "circuit_breaking_exception", Unavailable),
        (503, "unavailable_shards_exception", Unavailable),
        (403, "security_exception", Forbidden),
        (400, "mapper_parsing_exception", Refused),
    ],
)
def test_errors_are_judged_and_quote_no_document(status, kind, result):
    error = judge(status, {"type": kind, "reason": "Preview of value: 'private'"}, "a write")
    assert type(error) is result
    assert "private" not in str(error)


@pytest.mark.parametrize("number", ["7.10.2", "8.19.0", "9.4.0"])
def test_opensearch_may_report_a_version_of_elasticsearch(number):
    assert not Dialect.of({"version": {"number": number}}).is_opensearch
    posing = {"version": {"number": number}, "tagline": "The OpenSearch Project"}
    assert Dialect.of(posing).is_opensearch


@pytest.mark.parametrize(
    "setting",
    [
        "disable_sequence_numbers=true",
        "append_only.enabled=true",
        "mode=logsdb",
        "mode=columnar",
        "mode=logsdb_columnar",
        "xpack.ccr.following_index=true",
        "mode=time_series",
        "mapping.source.mode=SYNTHETIC",
        "derived_source.enabled=true",
    ],
)
def test_index_modes_that_cannot_be_followed_or_updated(setting):
    name, value = setting.split("=")
    with pytest.raises(Refused):
        check_mode({f"index.{name}": value})
    check_mode({f"index.{name}": "standard"})


def check_mode(settings):
    refuse_mode(Watch(key="a", watch_id="a", version="a"), Index("a", settings, True, None, {}), {})


def test_an_opensearch_follower_is_refused_by_name():
    with pytest.raises(Refused, match="follower"):
        check_mode({"index.plugins.replication.follower.leader_index": "remote:articles"})


@pytest.mark.parametrize(
    ("version", "faults"),
    [
        ("2.19.1", []),
        ("3.0.0", ["nested vectors", "dynamic template"]),
        ("3.1.0", ["dynamic template"]),
        ("3.5.0-SNAPSHOT", ["dynamic template"]),
        ("3.6.0", ["capitals"]),
        ("3.10.0", []),
    ],
)
def test_each_fault_with_vectors_is_warned_of_on_its_versions(version, faults):
    dialect = Dialect.of({"version": {"number": version, "distribution": "opensearch"}})
    vector, derived = {"type": "knn_vector"}, {"index.knn": "true"}
    at_risk = {
        "dynamic_templates": [{"vectors": {"mapping": vector}}],
        "properties": {"myChunks": {"type": "nested", "properties": {"vector": vector}}},
    }
    warnings = vector_warnings(dialect, "i", derived, at_risk)
    assert all(fault in warning for fault, warning in zip(faults, warnings, strict=True))
    stored = derived | {"index.knn.derived_source.enabled": "false"}
    assert not vector_warnings(dialect, "i", stored, at_risk)
    assert not vector_warnings(dialect, "i", derived, {"properties": {"vector": vector}})


def test_a_failure_in_logstash_leaves_the_events_tags_alone():
    text = logstash_filter(Watch(key="a", watch_id="a", version="a"), "http://tagger")
    for option in ("tag_on_request_failure", "tag_on_json_failure", "tag_on_failure"):
        assert f"{option} => []" in text


def test_a_reason_is_shown_only_where_it_cannot_quote_a_document():
    error = {"type": "illegal_argument_exception", "reason": "the\nreason"}
    for status in (400, 403, 409, 500):
        assert "the reason" in str(judge(status, error, "POST /_plugins/_ml/models/_register"))
        assert "reason" not in str(judge(status, error, "POST /articles/_bulk"))
