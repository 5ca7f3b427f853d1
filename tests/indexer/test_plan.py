"""What a batch does with a document, for each kind of stamp and of request."""

from types import SimpleNamespace

import pytest

from attentionrank_indexer.documents.stamp import DocumentResult
from attentionrank_indexer.progress.batch import _Pass
from attentionrank_indexer.progress.ledger import Ledger, Progress
from attentionrank_indexer.watches.hit import Hit
from attentionrank_indexer.watches.snapshot import Drift, FittedTopics, Snapshot
from attentionrank_indexer.watches.tagged_fields import tagged_fields
from attentionrank_indexer.watches.watch import Retag, Watch

TEXT = {"text": "The heat pump warms the house."}


def watch_with(version="now", snapshot=2, fit=2, fields=("topics",)):
    topics = FittedTopics(version="t", number=fit, model="m", languages=["en"])
    counted = Snapshot(
        number=snapshot,
        version="s",
        population=500,
        documents=500 * bool(snapshot),
        drift=Drift(),
        topics=topics,
    )
    versions = {"version": version, "sample_version": "s", "topics_version": "t"}
    earlier = {name: name for name in ("renamed", "listed", "listed elsewhere")}
    return Watch(
        key="i",
        watch_id="w",
        fields={"text": 1},
        further=list(fields),
        snapshot=counted,
        earlier=earlier,
        **versions,
    )


def tagged(status="tagged", **settings):
    watch = watch_with(**settings)
    result = DocumentResult(status, ["heat pump"], None, "en", {"topics": ["Home"]}, ["home"])
    return TEXT | tagged_fields(watch, result, watch.content(TEXT).digest)


def without(source, key):
    return {name: value for name, value in source.items() if name != key}


DECISIONS = [
    ("no stamp", TEXT, None, "extract"),
    ("current", tagged(), None, "skip"),
    ("another text", tagged() | {"text": "Bread rises."}, None, "extract"),
    ("its tags were dropped", without(tagged(), "keyphrases"), None, "extract"),
    ("its topics were dropped", without(tagged(), "keyphrases_topics"), None, "extract"),
    ("tagged before there were topics", tagged(fields=()), None, "extract"),
    ("tagged before there was df", tagged(snapshot=0), None, "extract"),
    ("an older df", tagged(snapshot=1), None, "skip"),
    ("an older df", tagged(snapshot=1), Retag(old_snapshot=True), "extract"),
    ("other settings", tagged(version="other"), None, "extract"),
    ("other settings", tagged(version="other"), Retag(old_version=True), "extract"),
    ("a topic was renamed", tagged(version="renamed"), Retag(old_version=True), "relabel"),
    ("a list names its words", tagged(version="listed"), Retag(old_version=True), "extract"),
    (
        "a list names other words",
        tagged(version="listed elsewhere"),
        Retag(old_version=True),
        "skip",
    ),
    ("an older topic model", tagged(fit=1), None, "skip"),
    ("an older topic model", tagged(fit=1), Retag(old_topics=True), "extract"),
    ("failed", tagged("failed"), None, "skip"),
    ("failed", tagged("failed"), Retag(statuses=["failed"]), "extract"),
    ("skipped", tagged("skipped"), None, "skip"),
    ("skipped", tagged("skipped"), Retag(statuses=["skipped"]), "extract"),
]


@pytest.mark.parametrize(("name", "source", "request_", "step"), DECISIONS)
def test_the_step_for_a_document(name, source, request_, step):
    watch, place = watch_with(), {"index": "i", "uuid": "u", "shard": 0, "history": "h"}
    ledger = Ledger(
        key="l", watch_id="w", term=1, scope={}, origin=9, retag=request_ or Retag(), **place
    )
    batch = SimpleNamespace(work="retag" if request_ else "backfill", crashes=0, oldest_first=False)
    extractor = SimpleNamespace(
        is_affected=lambda _, since: since != "listed elsewhere", contradicts_fit=lambda _: False
    )
    walk = _Pass(SimpleNamespace(engine=None), watch, ledger, batch, Progress((0, 9)))
    hit = Hit({"_index": "i", "_id": "1", "_seq_no": 1, "_source": source}, watch)
    is_due, since = walk._is_due(hit, extractor), walk._last_good_version(hit)
    assert step == ("skip" if not is_due else "relabel" if since == "renamed" else "extract"), name
