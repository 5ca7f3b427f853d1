"""What a batch does with a document, for each kind of stamp and of target."""

import pytest

from attentionrank_indexer.documents.stamp import DocumentResult
from attentionrank_indexer.watches.hit import Hit
from attentionrank_indexer.watches.snapshot import Drift, FittedTopics, Snapshot
from attentionrank_indexer.watches.tagged_fields import tagged_fields
from attentionrank_indexer.watches.target import Observed, Requests, plan
from attentionrank_indexer.watches.watch import Watch

TEXT = {"text": "The heat pump warms the house."}


def watch_with(version="now", base="base", snapshot=2, model="new", fields=("topics",)):
    return Watch(
        key="i",
        watch_id="w",
        fields={"text": 1},
        version=version,
        base_version=base,
        topics_version="t",
        scoring_version="s",
        facet_fields=list(fields),
        older_wait=False,
        snapshot=Snapshot(
            number=snapshot,
            version="",
            population=500,
            documents=500 * bool(snapshot),
            drift=Drift(),
        ),
        fitted=FittedTopics(version="t", model=model, languages=["en"]) if model else None,
    )


def tagged(status="tagged", vector="numbers", is_example=False, **settings):
    watch = watch_with(**settings)
    result = DocumentResult(
        status, ["heat pump"], None, "en", {"topics": ["Home"]}, ["home"], vector, is_example
    )
    return TEXT | tagged_fields(watch, result, watch.content(TEXT).digest)


def without(source, key):
    return {name: value for name, value in source.items() if name != key}


def asked(**counters):
    return {"requests": Requests(**counters)}


WAITING = {"older_wait": True}
DECISIONS = [
    ("no stamp", TEXT, {}, "extract"),
    ("current", tagged(), {}, "skip"),
    ("another text", tagged() | {"text": "Bread rises."}, {}, "extract"),
    ("its tags were dropped", without(tagged(), "keyphrases"), {}, "extract"),
    ("its topics were dropped", without(tagged(), "keyphrases_topics"), {}, "score"),
    ("tagged before there were topics", tagged(fields=()), {}, "extract"),
    ("tagged before the first fit", tagged(model=None), {}, "score"),
    ("tagged before there was df", tagged(snapshot=0), {}, "extract"),
    ("an older df", tagged(snapshot=1), {}, "skip"),
    ("an older df, on request", tagged(snapshot=1), asked(old_df=2), "extract"),
    ("other settings", tagged(version="other", base="other"), {}, "extract"),
    (
        "other settings, no retag yet",
        tagged(version="other", base="other", model="old"),
        WAITING,
        "skip",
    ),
    ("a topic was renamed", tagged(version="renamed"), {}, "relabel"),
    ("a list names its words", tagged(version="listed"), {}, "extract"),
    (
        "a list names other words, and an older model",
        tagged(version="elsewhere", model="old"),
        {},
        "score",
    ),
    ("an older topic model", tagged(model="old"), {}, "score"),
    ("an older topic model, no retag yet", tagged(model="old"), WAITING, "score"),
    ("an older topic model, and no vector", tagged(model="old", vector=None), {}, "extract"),
    ("an example, from the pipeline", tagged() | {"is_example": True}, {}, "score"),
    ("the copy of an example", tagged(is_example=True), {}, "score"),
    ("another tenant's", tagged(), {"tenants": [watch_with().mark]}, "extract"),
    ("failed", tagged("failed", model="old"), {}, "skip"),
    ("failed, on request", tagged("failed"), asked(failed=1), "extract"),
    (
        "failed under other settings, on request",
        tagged("failed", version="other"),
        asked(failed=1) | WAITING,
        "extract",
    ),
    ("skipped", tagged("skipped"), asked(failed=1), "skip"),
    ("skipped, on request", tagged("skipped"), asked(skipped=1), "extract"),
]


@pytest.mark.parametrize(
    ("name", "source", "target", "step"), DECISIONS, ids=[row[0] for row in DECISIONS]
)
def test_the_step_for_a_document(name, source, target, step):
    watch = watch_with()
    hit = Hit({"_index": "i", "_id": "1", "_source": source}, watch)
    content = Observed(
        hit.digest, hit.missing, "is_example" in source, lambda since: since == "listed"
    )
    assert plan(hit.stamp, content, watch.wanted.model_copy(update=target)) == step
