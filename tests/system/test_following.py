"""Found topics follow the index."""

from harness.owner import eventually
from tests.support import news
from tests.support.site import serving

OTHERS = ("markets", "health", "cooking", "space")


def listed(cli, index):
    return {topic["id"]: topic for topic in cli("topics", index, "--json").lines}


def test_a_change_of_subject_brings_new_topics_and_drops_the_old(cli, owner, index):
    first = news.sources(30, *OTHERS)
    owner.fill(index, first | {f"blank-{n}": {"price": n} for n in range(200)})
    cli("backfill", index, "--fields", "text", "--sample-size", 200, "--wait")
    assert cli.status(index)["df"]["documents"] == len(first)
    roots = {
        id_: topic["label"] for id_, topic in listed(cli, index).items() if not topic["parents"]
    }
    gone = owner.topics(index, "cooking-0-2")[0]
    assert "sport" not in roots and gone in roots.values()

    owner.client.bulk(
        body=[{"delete": {"_id": id_}} for id_ in first if news.section_of(id_) == "cooking"],
        index=index,
    )
    owner.fill(index, news.sources(25, "football", "tennis"))
    # Nobody asks for it, and the documents that had no topic get the new ones too.
    eventually(lambda: owner.facets(index, 100, "keyphrases_topics").get("Sport", 0) >= 25)
    cli("topics", index, "--refit", "--wait")
    assert owner.facets(index, 100, "keyphrases_topics")["Sport"] >= 45
    now = listed(cli, index)
    assert {id_: now[id_]["label"] for id_ in roots if id_ in now} == {
        id_: label for id_, label in roots.items() if label != gone
    }
    assert cli.status(index)["share_without_topic"] < 0.1


def test_documents_that_come_with_their_tags_count_as_change(cli, owner, index):
    owner.fill(index, news.sources(26, *OTHERS))
    cli("backfill", index, "--fields", "text", "--wait")
    sport = news.sources(20, "football", "tennis")
    ids = list(news.sources(26, *OTHERS))[: len(sport)]
    with serving(**cli.settings) as web:
        replies = (
            web.post("/api/extract", json={"index": index, "source": s}) for s in sport.values()
        )
        tagged = [
            s | reply.json()["fields"] for s, reply in zip(sport.values(), replies, strict=True)
        ]
    owner.fill(index, dict(zip(ids, tagged, strict=True)))  # The count of documents stays the same.
    eventually(lambda: "sport" in listed(cli, index))


def test_a_new_filter_on_an_alias_drops_the_other_tenants_topics(cli, owner, index):
    def point_at(*sections):
        owner.call("PUT", f"/{index}/_alias/{alias}", {"filter": {"terms": {"section": sections}}})

    alias, documents = f"{index}-alias", news.sources(35)
    owner.fill(index, {id_: s | {"section": news.section_of(id_)} for id_, s in documents.items()})
    point_at("football", "markets", "health")
    cli("backfill", alias, "--fields", "text", "--wait")
    assert "football" in listed(cli, alias)
    point_at("space", "markets", "health")
    eventually(lambda: "football" not in listed(cli, alias))


def test_status_warns_when_ever_more_documents_get_no_topic(cli, owner, index, tmp_path):
    (tmp_path / "topics.txt").write_text("Football\nTennis\n")
    owner.fill(index, news.sources(50, "football", "tennis"))
    cli("backfill", index, "--fields", "text", "--topics", tmp_path / "topics.txt", "--wait")
    assert "without a topic has grown" not in cli("status", index).out
    cli("pause", index)  # So that no renewal samples only some of the new documents.
    owner.fill(index, news.sources(50, "cooking"))
    cli("resume", index)
    eventually(lambda: "without a topic has grown" in " ".join(cli.status(index)["advice"]))

    cli("backfill", index, "--topics", "auto", "--wait")
    before = listed(cli, index)
    cli("topics", index, "--reset", "--wait")
    assert listed(cli, index).keys() == before.keys() and not cli.status(index)["advice"]
