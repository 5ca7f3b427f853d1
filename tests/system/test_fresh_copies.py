"""With real workers and the real model: what once left documents with stale topics."""

import csv

import pytest

from harness.owner import eventually, own_fields
from tests.support import news
from tests.support.site import serving

TOPICS, PATHS = "keyphrases_topics", "keyphrases_paths"
FIRST, LATER = ("cooking", "health"), ("football", "space")


def listed(cli, index):
    return {
        topic["id"]: (topic["label"], topic["parents"])
        for topic in cli("topics", index, "--json").lines
    }


def menu(source):
    return source[TOPICS], sorted(path for paths in source[PATHS].values() for path in paths)


def differing_from_fresh_copies(cli, owner, index):
    """The API tags a copy as a worker would, and writes nothing that could start a renewal."""
    sources, differing = list(owner.sources(index).items()), set()
    with serving(**cli.settings) as web:
        for start in range(0, len(sources), 100):
            some = sources[start : start + 100]
            documents = [{"source": own_fields(source)} for _, source in some]
            fresh = web.post("/api/extract", json={"index": index, "documents": documents}).json()[
                "documents"
            ]
            differing |= {
                i
                for (i, s), copy in zip(some, fresh, strict=True)
                if menu(s) != menu(copy["fields"])
            }
    return differing


def teach(cli, index, file, answers, *flags):
    with file.open("w", newline="") as opened:
        csv.writer(opened).writerows([["id", "topics"], *answers.items()])
    cli("teach", index, "--examples", file, *flags)


def test_the_tree_and_the_examples_outlast_growth_a_cancel_a_reload_and_a_new_watch(
    cli, owner, index, model_runs, tmp_path
):
    def settle(*flags):
        cli("backfill", index, *flags, "--wait")
        assert (status := cli.status(index))["health"] == "healthy", status

    owner.create(index)
    cli("watch", index, "--fields", "text")
    documents = news.sources(55, *FIRST)
    owner.fill(index, documents)
    settle()
    first_topics = listed(cli, index)
    documents |= news.sources(40, *LATER)
    owner.fill(index, news.sources(40, *LATER))
    settle()
    topics = listed(cli, index)
    assert first_topics.items() < topics.items() and not differing_from_fresh_copies(
        cli, owner, index
    )

    # A new model runs no encoder, and writes only the documents whose topics change.
    label, examples = owner.topics(index, "cooking-0-0")[0], {f"space-0-{n}" for n in (1, 3, 5)}
    before, runs, writes = owner.sources(index), model_runs(), owner.writes(index)
    cli("pause", index)
    teach(cli, index, tmp_path / "examples.csv", dict.fromkeys(examples, label))
    assert "the topics" in " ".join(cli.status(index)["waits_for"])
    cli("backfill", index, "--cancel")
    cli("resume", index)
    eventually(lambda: "The retag was cancelled" in cli.blocking(index))
    assert cli.status(index)["health"] != "healthy" and owner.writes(index) == writes
    settle()
    after = owner.sources(index)
    changed = {id_ for id_ in after if after[id_][TOPICS] != before[id_][TOPICS]}
    assert (model_runs(), owner.writes(index) - writes) == (
        runs,
        len(changed),
    ) and examples <= changed

    def assert_nothing_is_lost():
        assert listed(cli, index).items() >= topics.items()
        assert all(owner.topics(index, id_) == [label] for id_ in examples)
        assert differing_from_fresh_copies(cli, owner, index) <= examples

    owner.client.bulk(
        body=[{"delete": {"_id": id_}} for id_ in documents], index=index, refresh=True
    )
    settle()
    owner.fill(index, documents)
    settle("--query", '{"exists": {"field": "text"}}')
    assert_nothing_is_lost()

    assert "3 examples are kept" in cli("unwatch", index).out
    settle("--fields", "text")
    assert_nothing_is_lost()

    cli("unwatch", index)
    cli("unwatch", index, "--forget")
    assert "is not watched" in cli.refusal("unwatch", index, "--forget")
    settle("--fields", "text")
    assert not differing_from_fresh_copies(cli, owner, index)


def test_a_renewal_with_the_same_subjects_writes_no_old_document(cli, owner, index, tmp_path):
    (tmp_path / "topics.txt").write_text("Cooking\nHealth\n")
    owner.fill(index, news.sources(55, *FIRST))
    cli("backfill", index, "--fields", "text", "--topics", tmp_path / "topics.txt", "--wait")
    snapshot, writes = cli.status(index)["df"]["snapshot"], owner.writes(index)
    owner.fill(index, news.sources(10, *FIRST, seed=1))
    cli("backfill", index, "--wait")
    assert cli.status(index)["df"]["snapshot"] > snapshot
    assert owner.writes(index) - writes == 2 * 20
    fits = {
        label
        for stamp in owner.stamps(index).values()
        for label in stamp["labels"]
        if "_fit_" in label
    }
    assert len(fits) == 1


@pytest.fixture
def tennis(cli, owner, index, tmp_path):
    """A story on space, taught as Wimbledon."""
    (file := tmp_path / "topics.txt").write_text("Sport > Tennis > Wimbledon\nCooking\n")
    owner.fill(index, news.sources(3, "space", "cooking"))
    cli("backfill", index, "--fields", "text", "--topics", file, "--wait")
    teach(cli, index, tmp_path / "examples.csv", {"space-0-0": "Wimbledon"}, "--wait")
    assert owner.topics(index, "space-0-0") == ["Sport", "Tennis", "Wimbledon"]
    return file


def test_the_example_of_a_deleted_topic_keeps_its_ancestors(cli, owner, index, tennis):
    tennis.write_text("Sport > Tennis\nCooking\n")
    cli("backfill", index, "--topics", tennis, "--wait")
    assert owner.topics(index, "space-0-0") == ["Sport", "Tennis"]


def test_an_example_outlasts_an_edit_and_not_another_text(cli, owner, index, tennis):
    text = owner.get(index, "space-0-0")["_source"]["text"]
    for new, topics in [
        (
            text.replace("That was on", "It happened on") + " More soon.",
            ["Sport", "Tennis", "Wimbledon"],
        ),
        (" ".join(news.SENTENCES["cooking"]), ["Cooking"]),
    ]:
        owner.put(index, "space-0-0", {"text": new})
        cli("backfill", index, "--wait")
        assert owner.topics(index, "space-0-0") == topics


def test_a_new_synonym_reaches_a_pin_that_the_text_lacks(cli, owner, index, tmp_path):
    owner.fill(index, {"1": {"text": "Simmer the soup with garlic.", "pins": "k8s"}})
    cli("backfill", index, "--fields", "text", "--pin-field", "pins", "--wait")
    assert owner.tags(index, "1")[0] == "k8s"
    (tmp_path / "synonyms.txt").write_text("k8s => kubernetes\n")
    cli("watch", index, "--synonyms", tmp_path / "synonyms.txt")
    status = cli.status(index)
    assert status["health"] == "behind" and f"attentionrank retag {index}" in " ".join(
        status["waits_for"]
    )
    cli("retag", index, "--wait")
    assert owner.tags(index, "1")[0] == "kubernetes" and cli.status(index)["health"] == "healthy"
