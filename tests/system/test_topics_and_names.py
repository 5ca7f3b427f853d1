"""The optional facet fields, from a watch's first document to their removal."""

import pytest

from attentionrank_indexer import Connection, Searcher
from attentionrank_indexer.cluster.client import Engine
from attentionrank_indexer.corpus import blobs
from attentionrank_indexer.corpus.publication import delete_unused
from attentionrank_indexer.ingest.definitions import Definitions
from attentionrank_indexer.watches.store import State
from attentionrank_indexer.watches.watch import find_watch
from harness.owner import BREAD, PUMP, eventually, own_fields, sample
from tests.support.site import serving

NEWS = "Angela Merkel met engineers of Siemens in Berlin. Merkel praised the new heat pump."
TAXONOMY = "label,synonyms,parent\nHome,,\nHeating,heat pump,Home\nBread,sourdough,\nFootball,,\n"
TOPICS, NAMES = "keyphrases_topics", "keyphrases_names"
FEW = {"pump": {"text": PUMP}, "bread": {"text": BREAD}, "news": {"text": NEWS}}


@pytest.fixture
def taxonomy(tmp_path):
    (tmp_path / "topics.csv").write_text(TAXONOMY)
    return tmp_path / "topics.csv"


def searcher(cli, index):
    return Searcher(Connection(cli.settings["search_url"]), index, cli.settings["state_index"])


def test_a_new_watch_finds_topics_once_it_has_enough_documents(cli, owner, index, tmp_path):
    owner.fill(index, sample(20))
    cli("backfill", index, "--fields", "title,text", "--wait")
    assert "wait for 100 documents in one language, and there are 20" in cli("status", index).out
    assert "no topics yet" in cli.refusal("topics", index)

    owner.fill(index, sample(130, start=20))
    cli("backfill", index, "--wait")
    assert cli.status(index)["topics"]["count"]
    # The sample may have been drawn amid those writes, and a renewal would then follow by itself.
    cli("topics", index, "--refit", "--wait")
    status, sources = cli.status(index), owner.sources(index)
    assert status["with_topics"] > 100
    assert sum(bool(sources[str(n)][TOPICS]) for n in range(20)) > 10
    listed = {row["label"]: row["count"] for row in cli("topics", index, "--json").lines}
    assert {label: n for label, n in listed.items() if n} == owner.facets(index, 1000, TOPICS)

    # The API, the ingest pipeline and a worker agree, whatever else is in the batch.
    owner.put(index, "7", own_fields(sources["7"]))  # A refit leaves an unchanged document's stamp.
    eventually(lambda: owner.tags(index, "7"))
    sources["7"] = owner.get(index, "7")["_source"]
    with serving(**cli.settings) as web:
        asked = {"index": index, "source": own_fields(sources["7"])}
        for top in ({}, {"top": 1}):
            reply = web.post("/api/extract", json=asked | top).json()
            assert asked["source"] | reply["fields"] == sources["7"]

    # The list is handed back without a topic, and df is not counted again.
    file = tmp_path / "topics.csv"
    cli("topics", index, "--output", file)
    *kept, last = file.read_text("utf-8-sig").splitlines()
    gone = last.split('"')[1]
    assert listed[gone]
    file.write_text("\n".join(kept))
    cli("backfill", index, "--topics", file, "--wait")
    now = cli.status(index)
    assert (now["df"]["snapshot"], now["outdated"]) == (status["df"]["snapshot"], 0)
    assert now["topics"]["origin"] == "given" and gone not in owner.facets(index, 1000, TOPICS)


@pytest.mark.needs("lang-painless")
def test_a_given_taxonomy_and_names_from_the_first_document_to_their_removal(
    cli, owner, index, taxonomy
):
    owner.fill(index, FEW)
    cli("backfill", index, "--fields", "text", "--topics", taxonomy, "--wait")
    assert owner.topics(index, "pump")[:2] == ["Home", "Heating"]
    assert "Bread" in owner.topics(index, "bread")
    names = owner.sources(index)["news"][NAMES]
    assert names == {"person": ["Angela Merkel"], "place": ["Berlin"], "organization": ["Siemens"]}
    found = searcher(cli, index).search(filters={"topic": ["Heating"], "place": ["Berlin"]})
    assert [hit.id for hit in found.hits] == ["news"]
    assert {facet.tag: facet.parents for facet in found.groups["topic"]}["Heating"] == ("Home",)

    # A writer that drops one of our fields gets it back.
    source = owner.sources(index)["pump"]
    owner.put(index, "pump", {name: value for name, value in source.items() if name != TOPICS})
    eventually(lambda: owner.topics(index, "pump") == source[TOPICS])

    cli("backfill", index, "--topics", "off", "--names", "place", "--wait")
    news = owner.sources(index)["news"]
    assert (news[TOPICS], news[NAMES]) == (
        [],
        {"person": [], "place": ["Berlin"], "organization": []},
    )
    assert list(searcher(cli, index).search().groups) == ["place"]

    cli("unwatch", index, "--remove-tags")
    assert owner.sources(index) == FEW


def test_a_watch_gains_its_fields_only_when_asked(cli, owner, index, taxonomy):
    owner.fill(index, FEW)
    cli("backfill", index, "--fields", "text", "--topics", "off", "--names", "off", "--wait")
    cli("backfill", index, "--top", 5, "--wait")
    mapped = owner.call("GET", f"/{index}/_mapping")[index]["mappings"]["properties"]
    assert (
        mapped.keys()
        == owner.sources(index)["news"].keys()
        == {"text", "keyphrases", "keyphrases_meta"}
    )

    with owner.blocked(index, "read_only"):  # So the dispatcher must map them later.
        cli("watch", index, "--topics", taxonomy, "--drop-names", "person", "--names", "all")
    cli("retag", index, "--wait")
    assert "Heating" in owner.facets(index, field=TOPICS)
    assert owner.facets(index, field=f"{NAMES}.place") == {"Berlin": 1}
    assert "merkel" not in str({**owner.sources(index)["news"], "text": ""}).lower()


@pytest.mark.parametrize(
    ("definition", "owners", "lost"),
    [
        ({}, {TOPICS: "Mine"}, TOPICS),
        ({"mappings": {"properties": {TOPICS: {"type": "keyword"}}}}, {TOPICS: ["Mine"]}, TOPICS),
        ({"mappings": {"dynamic": False}}, {NAMES: "Mine"}, NAMES),
        ({}, {NAMES: {"brand": "Mine"}}, NAMES),
        ({"settings": {"mapping.total_fields.limit": 7}}, {}, NAMES),
    ],
)
@pytest.mark.needs("lang-painless")
def test_a_field_that_cannot_be_ours_is_left_out(
    cli, owner, index, taxonomy, definition, owners, lost
):
    owner.create(index, **definition)
    documents = FEW | {"own": {"text": NEWS, **owners}}
    owner.fill(index, documents)
    warned = cli("backfill", index, "--fields", "text", "--topics", taxonomy, "--wait").err
    assert f"goes on without {lost}" in warned and f"without {lost}" in cli("status", index).out
    sources = owner.sources(index)
    assert lost not in sources["news"] and sources["own"].get(lost) == owners.get(lost)
    assert sources["news"]["keyphrases"] and sources["news"][TOPICS if lost == NAMES else NAMES]
    assert searcher(cli, index).search().total == 4
    cli("unwatch", index, "--remove-tags")
    assert owner.sources(index) == documents


def test_a_later_index_with_the_owners_own_field_is_tagged_without_it(cli, owner, index, taxonomy):
    owner.fill(f"{index}-1", FEW)
    cli("backfill", f"{index}-*", "--fields", "text", "--topics", taxonomy, "--wait")
    owner.fill(f"{index}-2", {"own": {"text": PUMP, TOPICS: "Mine"}})
    eventually(lambda: owner.tags(f"{index}-2", "own"))
    assert owner.topics(f"{index}-2", "own") == "Mine"
    assert f"without {TOPICS}: in {index}-2" in cli("status", f"{index}-*").out
    assert searcher(cli, f"{index}-*").search().total == 4


def test_topics_are_learnt_from_the_labelled_documents(cli, owner, index):
    oven = "The {} loaf rose overnight, and was baked in a hot oven."
    pump = "The {} heat pump keeps the house warm in winter."
    words = [
        "big",
        "new",
        "old",
        "small",
        "first",
        "second",
        "best",
        "usual",
        "cheap",
        "next",
        "last",
    ]
    labelled = {f"a{w}": {"text": oven.format(w), "desk": ["Desk 1"]} for w in words}
    labelled |= {f"b{w}": {"text": pump.format(w), "desk": "Desk 2"} for w in words}
    labelled["odd"] = {"text": pump.format("odd"), "desk": "Curios; desk 1"}
    owner.fill(
        index,
        labelled | {"pump": {"text": PUMP}} | {str(n): {"text": f"Note {n}."} for n in range(200)},
    )
    cli(
        "backfill",
        index,
        "--fields",
        "text",
        "--topics-from",
        "desk",
        "--sample-size",
        100,
        "--wait",
    )
    assert owner.topics(index, "pump") == ["Desk 2"]
    assert owner.topics(index, "odd") == ["Curios", "Desk 1"]
    assert (
        "too few examples, so label at least 5 documents with each: Curios."
        in cli("status", index).out
    )
    assert owner.sources(index)["odd"]["desk"] == "Curios; desk 1"

    owner.call("POST", f"/{index}/_update/pump", {"doc": {"desk": "Curios"}})
    eventually(lambda: owner.topics(index, "pump") == ["Curios"])


def test_preview_shows_topics_names_and_what_max_df_removes(idle, owner, index, taxonomy):
    owner.fill(
        index, {str(n): {"text": f"{NEWS if n % 2 else PUMP[:-1]} {n} times."} for n in range(100)}
    )
    flags = ["--fields", "text", "--topics", taxonomy]
    found = idle("preview", index, *flags, "--json").json
    assert found["further"]["topics"]["Home"] >= 50 and "heat pump" in found["too_common"]
    assert owner.writes(index) == 100
    shown = idle("preview", index, *flags, "--size", 10).out
    assert "Heating" in shown and "Berlin" in shown


def test_a_blob_larger_than_a_request_is_stored_in_pieces(idle, owner, state, index, monkeypatch):
    owner.create(index)
    idle("watch", index, "--fields", "text")
    watch, value = find_watch(state, index), list(range(2000))
    monkeypatch.setattr(blobs, "REQUEST_BYTES", 1000)
    key = blobs.store_blob(state, watch, value)
    assert blobs.load_blob(state, key) == value
    owner.call("POST", f"/{state.index}/_refresh")
    assert len(state.keys(blobs.Piece)) > 3
    delete_unused(state, index, watch.watch_id)
    assert not state.keys(blobs.Piece)


def test_the_first_tags_come_before_the_sample_is_counted(idle, owner, index, tmp_path):
    owner.fill(index, {str(n): {"text": f"The gadget{n} is sold out."} for n in range(500)})
    with idle.worker(tmp_path, rigs="no-model,slow-count", concurrency=1):
        idle("backfill", index, "--fields", "text", "--topics", "off")
        eventually(lambda: idle.status(index)["stamped"])
        assert idle.status(index)["df"] is None
        (tmp_path / "cured").touch()
        idle("backfill", index, "--wait")
    assert all(stamp["snapshot"] for stamp in owner.stamps(index).values())


def test_topics_that_cannot_be_fitted_hold_up_nothing_else(idle, owner, index, taxonomy, tmp_path):
    owner.fill(index, FEW)
    with idle.worker(tmp_path, rigs="unfit", concurrency=1):
        idle("backfill", index, "--fields", "text", "--topics", taxonomy, "--wait")
        assert "heat pump" in owner.tags(index, "pump")
        assert "topics could not be prepared" in idle.blocking(index)
        assert idle.status(index)["health"] == "needs attention"
        (tmp_path / "cured").touch()
        idle("watch", index)
        idle("backfill", index, "--wait")
    assert idle.status(index)["topics"]["count"] == 4 and not idle.status(index)["advice"]
    assert "ar_awaits_topics" not in owner.stamp(index, "pump")["labels"]


@pytest.mark.needs("lang-painless", "ingest-common")
def test_the_pipeline_removes_an_optional_field_only_where_it_is_ours(cli, owner, index, taxonomy):
    owner.fill(index, FEW)
    cli("backfill", index, "--fields", "text", "--topics", taxonomy, "--wait")
    state = State(Engine(Connection(cli.settings["search_url"])), cli.settings["state_index"])
    first, *_, last = Definitions("name", find_watch(state, index), "url").processors("model")
    sources = [owner.sources(index)["news"], {"text": PUMP, TOPICS: "Mine"}]
    body = {"pipeline": {"processors": [first, last]}, "docs": [{"_source": s} for s in sources]}
    reply = owner.call("POST", "/_ingest/pipeline/_simulate", body)
    assert [simulated["doc"]["_source"] for simulated in reply["docs"]] == [FEW["news"], sources[1]]
