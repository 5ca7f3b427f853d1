"""The facets of `--facet-list` in a watch: each is fitted, edited and taught on its own."""

import csv

import pytest

from attentionrank_indexer.documents.stamp import DocumentResult
from attentionrank_indexer.watches.tagged_fields import tagged_fields
from attentionrank_indexer.watches.watch import find_watch
from attentionrank_worker.errors import WorkerError
from attentionrank_worker.teaching.watch_queue import open_queue
from harness.owner import eventually
from tests.support import news

FACETS = "keyphrases_facets"
SECTIONS = ("football", "tennis", "cooking", "space")
VALUES = [
    ("Desk", "", "", ""),
    ("Sport", "Desk", "", ""),
    ("Football", "Sport", "", ""),
    ("Tennis", "Sport", "", "tennis"),
    ("Cooking", "Desk", "", ""),
    ("Astronomy", "Desk", "", ""),
    ("Thing", "", "words", ""),
    ("Egg", "Thing", "", ""),
    ("Comet", "Thing", "", ""),
]


def facet_list(folder, rows=VALUES):
    path = folder / "facets.csv"
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([("label", "parent", "match", "id"), *rows])
    return path


def values(owner, index):
    """By id: every field of ours but the stamp, with each facet as a field of its own."""
    return {
        id_: {k: v for k, v in source.items() if k not in (FACETS, "keyphrases_meta")}
        | source[FACETS]
        for id_, source in owner.sources(index).items()
    }


def changes(before, after):
    """The ids of the documents that differ, by field."""
    found = {}
    for id_, fields in after.items():
        for name, now in fields.items():
            if now != before[id_].get(name):
                found.setdefault(name, set()).add(id_)
    return found


def models(state, index):
    return {field: fit.model for field, fit in find_watch(state, index).fits.items()}


def test_each_facet_is_edited_on_its_own(cli, owner, index, shared_state, model_runs, tmp_path):
    documents = news.sources(28, *SECTIONS)
    documents["pinned"] = {"text": "Simmer the soup.", "pins": ["comet", "Nonsense"]}
    documents["excluded"] = {"text": news.SENTENCES["cooking"][1], "never": ["eggs"]}
    owner.fill(index, documents)
    flags = ["--fields", "text", "--pin-field", "pins", "--exclude-field", "never"]
    cli("backfill", index, *flags, "--facet-list", facet_list(tmp_path), "--wait")
    first, fitted = values(owner, index), models(shared_state, index)
    assert fitted.keys() == {"topics", "facets.desk"}
    for id_ in news.sources(28, *SECTIONS):
        words = {"Comet": "comet", "Egg": "eggs"}
        assert first[id_]["thing"] == [v for v in words if words[v] in documents[id_]["text"]]
    assert sum(v["desk"] == ["Sport", "Tennis"] for v in first.values()) > 20
    assert (first["pinned"]["thing"], first["excluded"]["thing"]) == (["Comet"], [])
    assert "Nonsense" not in first["pinned"]["desk"]

    def edit(rows):
        before, runs, writes = values(owner, index), model_runs(), owner.writes(index)
        cli("backfill", index, "--facet-list", facet_list(tmp_path, rows), "--wait")
        changed = changes(before, values(owner, index))
        assert (model_runs(), owner.writes(index) - writes) == (runs, len(*changed.values()))
        return changed

    renamed = [("Rackets", *row[1:]) if row[0] == "Tennis" else row for row in VALUES]
    assert edit(renamed) == {"desk": {id_ for id_, v in first.items() if "Tennis" in v["desk"]}}
    with_garlic = [*renamed, ("Garlic", "Thing", "", "")]
    assert edit(with_garlic) == {
        "thing": {i for i, d in documents.items() if "garlic" in d["text"]}
    }
    assert models(shared_state, index) == fitted
    without_astronomy = [row for row in with_garlic if row[0] != "Astronomy"]
    assert edit(without_astronomy).keys() == {"desk"}
    assert models(shared_state, index)["topics"] == fitted["topics"]

    # A renewal with the same result keeps the facet's model, and fresh copies get the same values.
    before, fitted = values(owner, index), models(shared_state, index)
    drawn = find_watch(shared_state, index).snapshot.number
    copied = list(documents)[:16]
    owner.fill(index, {f"copy-{id_}": documents[id_] for id_ in copied})
    eventually(lambda: find_watch(shared_state, index).snapshot.number > drawn)
    cli("backfill", index, "--wait")
    after = values(owner, index)
    assert models(shared_state, index)["facets.desk"] == fitted["facets.desk"]
    for name in ("desk", "thing"):
        assert [after[f"copy-{id_}"][name] for id_ in copied] == [before[i][name] for i in copied]

    cli("backfill", index, "--facet-list", facet_list(tmp_path, without_astronomy[:5]), "--wait")
    assert changes(after, values(owner, index)).keys() == {"thing"}
    assert not any(v["thing"] for v in values(owner, index).values())


def test_unwatch_removes_the_facets_and_keeps_their_list(idle, owner, index, state, tmp_path):
    owner.create(index)
    idle("watch", index, "--fields", "text", "--facet-list", facet_list(tmp_path))
    result = DocumentResult("tagged", ["egg"], None, "en", {"facets.thing": ["Egg"]})
    ours = tagged_fields(find_watch(state, index), result, digest="")
    owner.fill(index, {"1": {"text": "Two eggs."} | ours})
    assert ours[FACETS] == {"desk": [], "thing": ["Egg"]}

    # The facet that has left the list is still ours, so it is in nobody's way, and is removed too.
    renamed = [("Course", "", "", ""), ("Soup", "Course", "", ""), *VALUES[:6]]
    assert "without" not in idle("watch", index, "--facet-list", facet_list(tmp_path, renamed)).err
    assert "2 facets" in idle("unwatch", index, "--remove-tags").out
    assert owner.get(index, "1")["_source"] == {"text": "Two eggs."}
    idle("watch", index, "--fields", "text")
    assert list(find_watch(state, index).facet_list) == ["facets.course", "facets.desk"]


def test_a_long_facet_by_words_needs_no_topics_no_sample_and_no_vector(
    cli, owner, index, shared_state, model_runs, tmp_path
):
    owner.fill(
        index,
        {"1": {"text": "Order part zq29999 and two eggs."}, "2": {"text": "Simmer the soup."}},
    )
    cli("backfill", index, "--fields", "text", "--topics", "off", "--wait")
    parts, runs = [(f"ZQ{n}", "Thing", "", "") for n in range(30_000)], model_runs()
    cli("backfill", index, "--facet-list", facet_list(tmp_path, VALUES[6:] + parts), "--wait")
    assert {id_: v["thing"] for id_, v in values(owner, index).items()} == {
        "1": ["Egg", "ZQ29999"],
        "2": [],
    }
    watch = find_watch(shared_state, index)
    assert (model_runs(), watch.snapshot.sample, watch.fits) == (runs, None, {})
    assert len(watch.model_dump_json()) < 2000 and len(str(owner.stamp(index, "1"))) < 700


def test_the_owners_data_in_the_facets_object_is_left_alone(idle, owner, index, tmp_path):
    owner.fill(index, {"1": {"text": "Two eggs.", FACETS: {"colour": "red"}}})
    told = idle("watch", index, "--fields", "text", "--facet-list", facet_list(tmp_path)).err
    assert f"without {FACETS}.desk, {FACETS}.thing" in told


def test_a_kept_list_may_have_a_renamed_topic(idle, owner, index, state, tmp_path):
    owner.create(index)
    for label in ("Egg", "Eggs"):
        topics = facet_list(tmp_path, [(label, "", "words", "egg")])
        idle("watch", index, "--fields", "text", "--topics", topics)
    idle("unwatch", index)
    idle("watch", index, "--fields", "text")
    with pytest.raises(WorkerError, match="go by words, so examples would change nothing"):
        open_queue(state, find_watch(state, index))
