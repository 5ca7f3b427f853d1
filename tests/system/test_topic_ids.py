"""A topic is its id: a list can be handed back, renamed and arranged, and no document moves."""

import csv
import json

import pytest

from attentionrank.topics.stems import word_stems
from attentionrank_indexer.corpus.blobs import Piece, load_blob
from attentionrank_indexer.corpus.tables import load_tables
from attentionrank_indexer.watches.watch import find_watch
from attentionrank_worker.tagging.loading import WatchExtractors
from harness.owner import eventually, own_fields
from tests.support import news
from tests.support.site import serving

TOPICS, PATHS = "keyphrases_topics", "keyphrases_paths"


def edit_table(path, change):
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(row | change(row) for row in rows)


def topics_by_id(owner, index):
    return {id_: source[TOPICS] for id_, source in owner.sources(index).items()}


def test_handing_back_and_renaming_run_no_model_and_write_only_what_changes(
    cli, owner, index, model_runs, tmp_path
):
    documents, file = news.sources(20), tmp_path / "topics.csv"
    documents["pinned"] = {"text": "Simmer the soup.", "pins": ["Sport", "Sprot"]}
    documents["excluded"] = {"text": news.SENTENCES["football"][0], "never": ["Sport"]}
    owner.fill(index, documents)
    editors = ["--pin-field", "pins", "--exclude-field", "never"]
    cli("backfill", index, "--fields", "text", *editors, "--wait")
    typo = "“Sprot” is pinned on 1 document, and is no topic of the list. The nearest is “Sport”."
    assert typo in cli("topics", index).err and typo in " ".join(cli.status(index)["advice"])
    before, runs, writes = topics_by_id(owner, index), model_runs(), owner.writes(index)
    assert "Sprot" in before["pinned"] and "Sport" not in before["excluded"]

    cli("topics", index, "--output", file)
    cli("backfill", index, "--topics", file, "--wait")
    assert (owner.writes(index), model_runs()) == (writes, runs)

    def renamed(text):
        return "Games people play" if text == "Sport" else text

    edit_table(file, lambda row: {"label": renamed(row["label"]), "parent": renamed(row["parent"])})
    cli("backfill", index, "--topics", file, "--wait")
    after = topics_by_id(owner, index)
    assert after == {id_: list(map(renamed, topics)) for id_, topics in before.items()}
    concerned = sum("Sport" in topics for topics in before.values())
    assert (owner.writes(index) - writes, model_runs()) == (concerned, runs) and concerned > 35
    assert owner.facets(index, field=f"{PATHS}.lvl1")["Games people play > Tennis"] >= 18

    # The owner's list goes on giving what the found one gave, under its new names.
    for id_ in ("football-0-0", "space-0-5", "excluded"):
        owner.put(index, f"again-{id_}", documents[id_])
        eventually(lambda id_=id_: owner.tags(index, f"again-{id_}"))
        assert owner.topics(index, f"again-{id_}") == after[id_]

    runs = model_runs()
    edit_table(file, lambda row: {"parent": ""} if row["label"] == "Tennis" else {})
    cli("backfill", index, "--topics", file, "--wait")
    assert owner.facets(index, 20, f"{PATHS}.lvl0")["Tennis"] >= 18 and model_runs() == runs


@pytest.mark.needs("lang-painless")
def test_paths_go_through_workers_and_the_api_and_are_removed(cli, owner, index, tmp_path):
    file = tmp_path / "topics.txt"
    file.write_text("Sport > Football\nSport > Tennis\nFood > Baking\n")
    documents = {"1": {"text": news.SENTENCES["football"][0]}}
    owner.fill(index, documents)
    cli("backfill", index, "--fields", "text", "--topics", file, "--max-topics", 1, "--wait")
    source = owner.sources(index)["1"]
    assert source[PATHS] == {"lvl0": ["Sport"], "lvl1": ["Sport > Football"]}
    with serving(**cli.settings) as web:
        reply = web.post("/api/extract", json={"index": index, "source": own_fields(source)})
    assert own_fields(source) | reply.json()["fields"] == source

    # A partial update keeps each key that it does not name, so an old level must be emptied.
    documents["1"]["text"] = "The comet's tail points away from the sun."
    owner.call("POST", f"/{index}/_update/1", {"doc": documents["1"]})
    eventually(lambda: owner.sources(index)["1"][PATHS] == {"lvl0": [], "lvl1": []})
    cli("unwatch", index, "--remove-tags")
    assert owner.sources(index) == documents


def test_a_label_that_the_owner_renames_leaves_the_other_documents_too(cli, owner, index):
    desks, documents = (
        {"football": "Desk 1", "cooking": "Desk 2"},
        news.sources(12, "football", "cooking"),
    )
    labelled = list(documents)[:16]
    for id_ in labelled:
        documents[id_]["desk"] = desks[news.section_of(id_)]
    owner.fill(index, documents)
    cli("backfill", index, "--fields", "text", "--topics-from", "desk", "--wait")
    assert owner.facets(index, field=TOPICS) == {"Desk 1": 12, "Desk 2": 12}
    for id_ in labelled[::2]:
        owner.call("POST", f"/{index}/_update/{id_}", {"doc": {"desk": "Desk 9"}})
    eventually(lambda: owner.facets(index, field=TOPICS) == {"Desk 9": 12, "Desk 2": 12})


def test_the_state_index_holds_no_rare_word(cli, shared_state, owner, index):
    documents, rare = news.sources(20), ["zanzibar", "quokka", "4711"]
    secret = "The door code of the Zanzibar office is 4711. Ask the quokka for the vaccine."
    owner.fill(index, documents | {"secret": {"text": secret, "desk": "Health"}})
    cli(
        "backfill", index, "--fields", "text", "--topics", "auto", "--topics-from", "desk", "--wait"
    )
    state, watch = shared_state, find_watch(shared_state, index)
    blobs = {key.rpartition(":")[0] for key in state.keys(Piece, watch.watch_id)}
    tables = [list(table.frequencies) for table in load_tables(state, watch).values()]
    records = owner.sources(state.index)
    stored = json.dumps([[load_blob(state, key) for key in blobs], tables]).lower()
    stored += json.dumps([r for r in records.values() if "packed" not in r]).lower()
    assert "vaccine" in stored and not any(
        f" {word}" in stored or f'"{word}' in stored for word in rare[:2]
    )
    assert not any(record["kind"] == "part" for record in records.values())
    model = WatchExtractors(state, "cpu", 1).get(watch).stats.topics
    known = set(model.by_language["en"].prior.vocabulary.stems.tolist())
    assert known >= set(word_stems("vaccine", "en"))
    stems = {stem for word in rare for stem in word_stems(word, "en")}
    assert known.isdisjoint(stems) and not any(str(stem) in stored for stem in stems)
