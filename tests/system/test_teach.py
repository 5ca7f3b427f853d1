"""Examples from a file and through the API, from the first question to an upgrade of the index."""

import csv

import pytest

from harness.owner import eventually
from tests.support import news
from tests.support.site import serving

LIST = "Football\nTennis\nMarkets\nHealth\nCooking\nOpera\n"
"""Nothing says that the owner files space under Opera."""
TOPICS = "keyphrases_topics"


def right_topics(id_):
    return news.section_of(id_).replace("space", "Opera").capitalize()


def read_rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def write_rows(path, rows, encoding="utf-8", **dialect):
    with path.open("w", encoding=encoding, newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), **dialect)
        writer.writeheader()
        writer.writerows(rows)
    return path


@pytest.fixture
def watch(cli, tmp_path):
    (tmp_path / "topics.txt").write_text(LIST)
    flags = ["--fields", "text", "--topics", tmp_path / "topics.txt", "--wait"]
    return lambda name: cli("backfill", name, *flags)


@pytest.fixture
def exported(cli, tmp_path):
    def exported(name):
        cli("teach", name, "--export", tmp_path / "export.csv")
        return read_rows(tmp_path / "export.csv")

    return exported


def test_a_few_answers_lift_the_whole_index(cli, owner, index, watch, exported, tmp_path):
    owner.fill(index, news.sources(18))
    watch(index)
    before, file = owner.sources(index), tmp_path / "examples.csv"
    report = cli("topics", index, "--quality").out
    assert (
        "need 10 examples, and there are 0" in report and "without documents (1): Opera" in report
    )

    cli("teach", index, "--output", file, "--size", 24)
    rows = read_rows(file)
    assert (len(rows), list(rows[0])) == (24, ["id", "topics", "title", "text"])
    rows = [row | {"topics": right_topics(row["id"])} for row in rows]
    rows[-1]["topics"], rows[-2]["topics"] = "", "cooking | TENNIS"
    write_rows(file, rows, "utf-16", delimiter="\t")  # As Excel saves Unicode text.
    assert "Stored 24 examples" in cli("teach", index, "--examples", file, "--wait").out
    assert owner.facets(index, field=TOPICS)["Opera"] >= 15
    assert owner.topics(index, rows[-1]["id"]) == []
    assert sorted(owner.topics(index, rows[-2]["id"])) == ["Cooking", "Tennis"]
    report = cli("topics", index, "--quality", "--json").json
    assert report["examples"]["person"] == 24 and report["overall"]["f1"]["value"] > 70

    # An example outlasts a write that drops our fields, and goes with its document.
    owner.put(index, rows[-2]["id"], {"text": before[rows[-2]["id"]]["text"]})
    eventually(lambda: sorted(owner.topics(index, rows[-2]["id"])) == ["Cooking", "Tennis"])
    owner.call("DELETE", f"/{index}/_doc/{rows[0]['id']}", refresh="true")
    cli("topics", index, "--refit", "--wait")
    assert {row["id"] for row in exported(index)} == {row["id"] for row in rows[1:]}

    assert "Forgot 23 examples" in cli("teach", index, "--forget", "--wait").out
    assert "Opera" not in owner.facets(index, field=TOPICS) and not exported(index)


def test_a_file_with_a_mistake_stores_nothing(cli, owner, index, watch, exported, tmp_path):
    owner.fill(index, {"007": {"text": "Simmer the soup."}, "=1+1": {"text": "@Tennis is fun."}})
    watch(index)
    file = tmp_path / "examples.csv"
    file.write_text("id,topics\n007,Cooking\n=1+1,Tenis\nnobody,Health\n")
    message = cli.refusal("teach", index, "--examples", file)
    assert f"{file}:3: “Tenis” is no topic. The nearest is “Tennis”." in message
    assert f"{file}:4: {index} has no document “nobody”" in message and not exported(index)
    file.write_text("id,title\n007,Soup\n")
    assert "needs a header with the columns id and topics" in cli.refusal(
        "teach", index, "--examples", file
    )

    # A spreadsheet runs no cell of ours as a formula, and may drop an id's zeros.
    cli("teach", index, "--output", file)
    rows = read_rows(file)
    assert not any(cell.startswith(("=", "@")) for row in rows for cell in row.values())
    write_rows(file, [row | {"id": row["id"].lstrip("0")} for row in rows], "cp1252", delimiter=";")
    cli("teach", index, "--examples", file)
    assert sorted(row["id"].lstrip("'") for row in exported(index)) == ["007", "=1+1"]


def test_an_example_whose_topics_have_left_the_list_is_not_exported_as_having_none(
    cli, owner, index, watch, exported, tmp_path
):
    owner.fill(index, {id_: {"text": f"Simmer the {id_}."} for id_ in ("soup", "stew", "rice")})
    watch(index)
    (file := tmp_path / "file.csv").write_text("id,topics\nsoup,Opera\nstew,Opera|Health\nrice,\n")
    cli("teach", index, "--examples", file)
    file.write_text(LIST.replace("Opera", ""))
    cli("backfill", index, "--topics", file, "--wait")
    assert {row["id"]: row["topics"] for row in exported(index)} == {"stew": "Health", "rice": ""}


def test_ids_that_repeat_are_told_apart(cli, owner, index, watch, tmp_path):
    pattern, file = f"{index}-*", tmp_path / "examples.csv"
    owner.create(f"{index}-b", shards=8)
    places = [
        (f"{index}-a", {}),
        (f"{index}-b", {"routing": "x"}),
        (f"{index}-b", {"routing": "y"}),
    ]
    for number, (member, routing) in enumerate(places):
        owner.put(
            member, "1", {"text": f"Simmer the soup {number} times."}, refresh="true", **routing
        )
    watch(pattern)
    file.write_text("id,topics\n1,Health\n")
    assert "3 documents have the id “1”" in cli.refusal("teach", pattern, "--examples", file)
    cli("teach", pattern, "--output", file)
    meant = {"": "Health", "x": "Tennis", "y": "Markets"}
    write_rows(file, [row | {"topics": meant[row["routing"]]} for row in read_rows(file)])
    cli("teach", pattern, "--examples", file, "--wait")
    found = [owner.get(member, "1", **routing)["_source"][TOPICS] for member, routing in places]
    assert found == [["Health"], ["Tennis"], ["Markets"]]


def test_examples_outlast_a_rename_and_a_reindex(cli, owner, index, watch, exported, tmp_path):
    alias, old, new, file = f"{index}-alias", f"{index}-1", f"{index}-2", tmp_path / "file.csv"
    owner.create(old, aliases={alias: {}})
    owner.fill(old, documents := news.sources(2))
    watch(alias)
    file.write_text("id,topics\nspace-0-5,Opera\n")
    cli("teach", alias, "--examples", file, "--wait")
    file.write_text(
        "id,label\n"
        + "".join(f"{n.lower()},{n.replace('Opera', 'Sky')}\n" for n in LIST.splitlines())
    )
    cli("backfill", alias, "--topics", file, "--wait")
    assert owner.topics(old, "space-0-5") == ["Sky"]

    owner.fill(new, documents)
    swap = [{"add": {"index": new, "alias": alias}}, {"remove_index": {"index": old}}]
    owner.call("POST", "/_aliases", {"actions": swap})
    eventually(lambda: owner.topics(new, "space-0-5") == ["Sky"])
    cli("topics", alias, "--refit", "--wait")
    assert [(row["id"], row["topics"]) for row in exported(alias)] == [("space-0-5", "Sky")]


def test_the_api_keeps_tenants_apart_and_refuses_other_origins(cli, owner, index, watch):
    a, b = f"{index}-a", f"{index}-b"
    owner.create(index, aliases={n: {"filter": {"term": {"tenant": n[-1]}}} for n in (a, b)})
    owner.fill(index, {n: {"text": "The rocket left for the moon.", "tenant": n} for n in "ab"})
    watch(a)
    watch(b)
    given = {"index": a, "examples": [{"id": "a", "topics": ["Opera"]}], "apply": True}
    with serving(**cli.settings) as web:

        def stored(name):
            return web.get("/api/examples", params={"index": name}).json()["examples"]

        foreign = web.post("/api/examples", json=given, headers={"Origin": "http://other.example"})
        assert foreign.status_code == 403 and not stored(a)
        assert (
            "no document “a”"
            in web.post("/api/examples", json=given | {"index": b}).json()["detail"]
        )
        assert web.post("/api/examples", json=given).json() == {"stored": 1}
        assert [(e["id"], e["topics"], e["by"]) for e in stored(a)] == [("a", ["Opera"], "person")]
        assert not stored(b)
        proposed = web.get("/api/examples", params={"index": b, "size": 5}).json()["documents"]
        assert [document["id"] for document in proposed] == ["b"]
    eventually(lambda: owner.topics(index, "a") == ["Opera"])
    assert "Opera" not in owner.topics(index, "b")
