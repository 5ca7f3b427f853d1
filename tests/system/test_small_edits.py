"""An edit of a list costs little, and editors have the last word."""

from harness.owner import BREAD, PUMP, eventually, sample

FIELDS = ("keyphrases", "keyphrases_topics", "keyphrases_names")


def values(owner, index):
    return {id_: [s[name] for name in FIELDS] for id_, s in owner.sources(index).items()}


def test_a_small_edit_reads_and_writes_little_and_ends_as_a_full_retag(
    cli, owner, index, model_runs, tmp_path
):
    block, synonyms, topics = (tmp_path / name for name in ("b.txt", "s.txt", "t.txt"))
    documents = sample(100) | {f"z{n}": {"text": f"{n} zeppelin hangars. {PUMP}"} for n in range(3)}
    owner.fill(index, documents)
    cli("backfill", index, "--fields", "title,text", "--wait")
    snapshot = cli.status(index)["df"]["snapshot"]

    def edit(*flags):
        """How many texts the model read."""
        before, runs, writes = values(owner, index), model_runs(), owner.writes(index)
        cli("watch", index, *flags)
        assert cli.status(index)["outdated"] == len(documents)
        cli("retag", index, "--wait")
        after, status = values(owner, index), cli.status(index)
        assert (status["df"]["snapshot"], status["outdated"]) == (snapshot, 0)
        assert 0 < owner.writes(index) - writes == sum(before[id_] != after[id_] for id_ in after)
        return model_runs() - runs

    block.write_text("zeppelin hangar\n")
    changes = cli("preview", index, "--block", block, "--json").json["changes"]["tags"]
    assert {"value": "zeppelin hangar", "before": 3, "after": 0} in changes
    assert edit("--block", block) == 3
    assert "zeppelin" not in str(values(owner, index))

    # A found topic is also on documents that do not name it.
    first, second = list(owner.facets(index, 2, "keyphrases_topics"))
    synonyms.write_text(f"{first} => {second}\n")
    block.write_text("zepp*\n")
    assert edit("--block", block, "--synonyms", synonyms) < len(documents) / 2
    assert first not in owner.facets(index, 1000, "keyphrases_topics")
    assert first in cli("topics", index, "--json").lines[0]["synonyms"]

    # Once a retag has seen every document under new topics, the next edit is cheap again.
    topics.write_text("Heating\nBaking\n")
    edit("--topics", topics)
    block.write_text("")
    assert edit("--block", block) == 3

    cheap = values(owner, index)
    cli("backfill", index, "--max-df", 0.401, "--wait")  # No small edit, though it changes nothing.
    assert len({stamp["version"] for stamp in owner.stamps(index).values()}) == 1
    assert values(owner, index) == cheap


def test_an_old_copy_that_the_owner_writes_back_is_tagged_again(cli, owner, index, tmp_path):
    owner.fill(index, {"1": {"text": PUMP}})
    cli("backfill", index, "--fields", "text", "--wait")
    old = owner.sources(index)["1"]
    for entries in ("heat pump", "heat pump\nzeppelin"):
        (tmp_path / "block.txt").write_text(entries)
        cli("backfill", index, "--block", tmp_path / "block.txt", "--wait")
    owner.put(index, "1", old)
    eventually(lambda: "heat pump" not in owner.tags(index, "1"))


def test_pins_and_exclusions_outlast_an_edit_of_the_text(cli, owner, index, tmp_path):
    (tmp_path / "topics.csv").write_text("label,parent\nHome,\nHeating,\nKitchen,Home\n")
    edited = {"pins": ["kitchen", "Editors' choice"], "never": "Heat-Pumps; heating"}
    owner.fill(index, {"1": {"text": PUMP, **edited}, "2": {"text": PUMP}})
    flags = ["--pin-field", "pins", "--exclude-field", "never", "--topics", tmp_path / "topics.csv"]
    cli("backfill", index, "--fields", "text", *flags, "--wait")
    assert owner.tags(index, "1")[:2] == ["kitchen", "editors' choice"]
    assert owner.topics(index, "1") == ["Home", "Kitchen", "Editors' choice"]
    assert "heat pump" in set(owner.tags(index, "2")) - set(owner.tags(index, "1"))

    owner.call("POST", f"/{index}/_update/1", {"doc": {"text": f"{BREAD} {PUMP}"}})
    owner.call("POST", f"/{index}/_update/2", {"doc": {"never": ["heat pump"]}})
    eventually(lambda: "sourdough starter" in owner.tags(index, "1"))
    eventually(lambda: "heat pump" not in owner.tags(index, "2"))
    assert "kitchen" in owner.tags(index, "1") and "heat pump" not in owner.tags(index, "1")
    assert owner.sources(index)["1"].items() >= edited.items()
    assert "cannot be a source" in cli.refusal("watch", index, "--pin-field", "keyphrases_topics")
    assert "pinz yet" in cli("watch", index, "--pin-field", "pinz").err
