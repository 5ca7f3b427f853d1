"""From all that a release had stored for a watch with topics, which record_topics.py saved."""

import gzip
import json
from pathlib import Path

import pytest

from attentionrank_indexer.corpus.blobs import Piece
from attentionrank_indexer.corpus.examples import Example
from harness.owner import own_fields
from tests.formats.record_topics import FILE
from tests.formats.test_formats import MODELS, assert_opens_whole, put_record


@pytest.fixture(params=sorted(Path(__file__).parent.glob(f"*/{FILE}")), ids=lambda p: p.parent.name)
def stored(request, owner, state, index):
    stored = json.loads(gzip.decompress(request.param.read_bytes()))
    owner.create(index, **stored["index"])
    owner.fill(index, stored["documents"])
    state.ensure()
    for record in stored["records"]:
        record["key"] = index if record["kind"] == "watch" else record["key"]
        put_record(owner, state.index, record)
    return stored


def test_its_records_open_whole(stored, state):
    for record in stored["records"]:
        model = (MODELS | {Piece.kind: Piece, Example.kind: Example})[record["kind"]]
        assert_opens_whole(state.get(model, record["key"]), record)


@pytest.mark.needs("lang-painless")
def test_its_fields_are_searched_and_removed(stored, idle, owner, index):
    status = idle.status(index)
    assert status["topics"]["count"] == len(idle("topics", index, "--json").lines)
    found = idle("search", index, "--topic", "Politics", "--place", "Berlin", "--json").json
    assert [hit["id"] for hit in found["hits"]] == ["news"]
    idle("unwatch", index, "--remove-tags")
    assert owner.sources(index) == {id_: own_fields(s) for id_, s in stored["documents"].items()}
