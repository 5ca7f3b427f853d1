"""No tag write changes a value of the owner's, or what a query on their fields finds."""

import json
import random

import pytest

from attentionrank_indexer.cluster.shards import started_shards
from attentionrank_indexer.documents.edits import removing
from attentionrank_indexer.documents.reads import ShardReader
from attentionrank_indexer.documents.writes import Update, write
from harness.owner import PUMP
from tests.support.raw import exact_sources, exactly, get_raw, put_raw, send
from tests.support.steps import Steps, watch

KEYWORD, DOUBLE = {"type": "keyword"}, {"type": "double", "ignore_malformed": True}
FIELDS = {
    "keyword": KEYWORD,
    "words": {"type": "text", "fielddata": True},
    "double": DOUBLE,
    "multi": DOUBLE | {"fields": {"raw": KEYWORD}},
    "copied": DOUBLE | {"copy_to": "copies"},
}
MAPPING = {
    "dynamic": False,
    "properties": FIELDS
    | {
        "text": {"type": "text"},
        "copies": KEYWORD,
        "object": {"properties": FIELDS},
        "nested": {"type": "nested", "include_in_root": True, "properties": FIELDS},
        "stored": {"enabled": False},
        "seconds": {"type": "date", "format": "epoch_second"},
        "place": {"type": "geo_point"},
    },
}
SEARCHABLE = ["copies"] + [
    prefix + name for prefix in ("", "object.", "nested.") for name in (*FIELDS, "multi.raw")
]
LONG = "12345678901.123456789012"
ODD = ["-0", "-0.0", "1.10", "1e3", "1.0E7", "1.5E-4", "0.0001", "5e-324", "1e400", "1e-400"]


class RandomJson(random.Random):
    """Texts of JSON. A document has few members, so that many hang on a single number."""

    def number(self):
        whole, fraction = (self.randrange(10 ** self.choice([1, 2, 8, 16, 24])) for _ in range(2))
        double = self.uniform(-1, 1) * 10 ** self.randint(-12, 15)
        spellings = [whole, f"-{whole}.{fraction}", f"{whole}.{fraction}0", self.choice(ODD)]
        spellings += [f"{whole % 10}.{fraction}E{self.randint(-30, 14)}", double, f"{double:.17g}"]
        return str(self.choice([*spellings, round(double, 2), f"{double:.2f}"]))

    def array(self, item):
        return f"[{', '.join(item() for _ in range(self.randrange(3)))}]"

    def object(self, members):
        keys = self.sample(sorted(members), self.randint(1, 2))
        return "{" + ", ".join(f'"{key}": {members[key]()}' for key in keys) + "}"

    def numbers(self):
        return self.number() if self.random() < 0.7 else self.array(self.numbers)

    def value(self):
        other = ["null", "true", "{}", '"1.10"', r'"\ud83d\n\u0000\/"', '"字😀"']
        return self.choice(
            [
                self.number,
                lambda: self.choice(other),
                lambda: self.array(self.value),
                lambda: self.object(dict.fromkeys(["a", "é.b"], self.value)),
            ]
        )()

    def document(self):
        leaves = dict.fromkeys(FIELDS, self.numbers)
        return self.object(
            leaves
            | {"object": lambda: self.object(leaves), "object.keyword": self.number}
            | {"nested": lambda: self.array(lambda: self.object(leaves))}
            | {"stored": self.value, "unmapped": self.value}
        )


def indexed(owner, index):
    """By id: the terms and values that queries find."""
    owner.call("POST", f"/{index}/_refresh")
    body = {"size": 1000, "_source": False, "docvalue_fields": SEARCHABLE}
    hits = owner.call("POST", f"/{index}/_search", body)["hits"]["hits"]
    return {hit["_id"]: json.dumps(hit.get("fields"), sort_keys=True) for hit in hits}


def write_all(state, index, body):
    """Returns the reasons of the documents that were left untouched, by id."""
    state.engine.refresh(index)
    hits = ShardReader(state.engine, index, 0).page({"match_all": {}}).hits
    (shard,) = started_shards(state.engine, [index])
    written = write(state.engine, shard, "keyphrases", [Update(hit, body) for hit in hits])
    assert not written.obstacle and len(written.seq_nos) + len(written.rejected) == len(hits)
    return {h["_id"]: written.rejected[n] for h in hits if (n := h["_seq_no"]) in written.rejected}


@pytest.fixture
def pipeline(owner, index):
    """One that leaves a trace when it runs."""
    steps = [{"set": {"field": "ran", "value": True}}]
    owner.call("PUT", f"/_ingest/pipeline/{index}", {"processors": steps})
    yield index
    owner.call("DELETE", f"/{index}")
    owner.call("DELETE", f"/_ingest/pipeline/{index}")


def set_pipeline(owner, index, kind, name):
    owner.call("PUT", f"/{index}/_settings", {f"index.{kind}_pipeline": name})


@pytest.mark.needs("lang-painless", "ingest-common")
@pytest.mark.parametrize("kind", ["default", "final"])
def test_any_json_keeps_its_values_and_its_terms(owner, state, index, pipeline, kind):
    draw = RandomJson(kind)
    texts = {str(n): draw.document() for n in range(600)}
    owner.create(index, mappings=MAPPING)
    put_raw(owner, index, texts)
    set_pipeline(owner, index, kind, pipeline)
    before = indexed(owner, index)
    for body in ({"doc": {"keyphrases": ["tag"]}}, removing([["keyphrases"]])):
        rejected = write_all(state, index, body)
        assert 100 < len(rejected) < 500 if kind == "final" else not rejected
        assert indexed(owner, index) == before
        for id_, source in exact_sources(owner, index).items():
            assert bool(source.pop("keyphrases", None)) == ("doc" in body and id_ not in rejected)
            assert source == exactly(texts[id_])


@pytest.mark.needs("ingest-common")
def test_only_a_number_at_risk_keeps_a_document_from_its_update(owner, state, index, pipeline):
    ordinary = [
        '"double": [19.90, 0.30000000000000004, -0.0, 1e3, 6.02e23, 1E-7]',
        '"keyword": [1.1, 7, -0.0, 100.0, 1.0E7, 1.25E-4, "1.10"]',
        f'"unmapped": [19.90, {10**30}], "stored": {{"keyword": 1.10}}',
        '"place": {"lat": 52.50, "lon": 13.40}',
    ]
    at_risk = {
        f'"double": {LONG}': "double",
        '"keyword": [1, 1.10]': "keyword",
        '"keyword": -0': "keyword",
        '"words": 1e3': "words",
        '"multi": 19.90': "multi",
        '"copied": 19.90': "copied",
        '"seconds": 1700000000.5': "seconds",
        '"nested": [{"double": 1.10}, {"keyword": 1.10}]': "nested.keyword",
        '"object.keyword": 0.0001': "object.keyword",
        '"object": {"other": {"a": 1e400}}': "object.other",
        f'"stored": {{"a name": [[{LONG}]]}}': "stored",
        '"unmapped": 1e-400': "unmapped",
    }
    owner.create(index, mappings=MAPPING)
    put_raw(owner, index, {members: f"{{{members}}}" for members in (*ordinary, *at_risk)})
    set_pipeline(owner, index, "final", pipeline)
    assert write_all(state, index, {"doc": {"keyphrases": ["tag"]}}) == {
        members: f"number_behind_pipeline:{name}" for members, name in at_risk.items()
    }


@pytest.mark.needs("lang-painless", "ingest-common")
def test_a_backfill_and_a_removal_keep_numbers_or_name_the_field(
    idle, owner, state, index, pipeline
):
    text = f'{{"text":"{PUMP}","amount":{LONG},"release":1.10}}'
    owner.create(index, shards=2, mappings={"properties": {"release": KEYWORD}})
    put_raw(owner, index, {"exact": text}, routing="r")
    put_raw(owner, index, {"plain": f'{{"text": "{PUMP}", "price": 19.90}}'})
    set_pipeline(owner, index, "final", pipeline)
    watch(state, index, backfill=True)
    Steps(state, index).run_all()
    assert get_raw(owner, index, "exact", routing="r") == text
    assert owner.tags(index, "plain") == ["tag"]
    said = " ".join(idle("failures", index).out.split())
    assert "exact" in said and "field amount" in said and "as a string" in said

    set_pipeline(owner, index, "final", None)
    idle("retag", index, "--failed")
    Steps(state, index).run_all()
    assert get_raw(owner, index, "exact", routing="r").startswith(
        f'{text[:-1]},"keyphrases":["tag"]'
    )
    assert not idle.status(index)["set_aside"]
    assert owner.call("GET", f"/{index}/_count", q="release:1.10 AND keyphrases:tag")["count"] == 1

    set_pipeline(owner, index, "final", pipeline)
    said = idle.attempt("unwatch", index, "--remove-tags").err
    assert "keep their tags: 1, such as exact" in said and "field amount" in said
    assert owner.get(index, "plain")["_source"] == {"text": PUMP, "price": 19.9}
    set_pipeline(owner, index, "final", None)
    idle("unwatch", index, "--remove-tags")
    assert get_raw(owner, index, "exact", routing="r") == text


@pytest.mark.parametrize("change", ["edit", "delete"])
def test_a_whole_write_never_undoes_the_owners(owner, state, index, monkeypatch, change):
    put_raw(owner, index, {"1": f'{{"amount": {LONG}}}'})
    (hit,) = ShardReader(state.engine, index, 0).page({"match_all": {}}).hits
    (shard,) = started_shards(state.engine, [index])
    read = state.engine.mget_text

    def read_just_before_the_change(*arguments):
        reply = read(*arguments)
        owner.call("PUT" if change == "edit" else "DELETE", f"/{index}/_doc/1", *edited.values())
        return reply

    edited = {"1": {"amount": 2}} if change == "edit" else {}
    monkeypatch.setattr(state.engine, "mget_text", read_just_before_the_change)
    written = write(state.engine, shard, "keyphrases", [Update(hit, {"doc": {"keyphrases": []}})])
    assert not (written.seq_nos or written.rejected or written.obstacle)
    assert owner.sources(index) == edited


def test_a_source_that_is_not_plain_json_holds_up_no_other(owner, state, index):
    put_raw(owner, index, {str(n): '{"n": 1}' for n in range(4)})
    send(owner, "PUT", f"/{index}/_doc/comment", b'{"n": 1 /* checked */}')
    send(owner, "PUT", f"/{index}/_doc/overlong", b'{"text": "a\xc0\x80"}')
    put_raw(owner, index, {"last": '{"n": 1}'})
    rejected = write_all(state, index, {"doc": {"keyphrases": ["tag"]}})
    assert rejected == dict.fromkeys(["comment", "overlong"], "source_is_not_plain_json")
