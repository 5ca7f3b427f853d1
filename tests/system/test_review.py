from attentionrank.files.lists import read_phrases, read_synonyms
from attentionrank_worker.operations.review import Review
from attentionrank_worker.operations.review_files import write_lists
from attentionrank_worker.tagging.tag_settings import TagSettings
from harness.owner import sample


def test_a_review_accepted_unedited_removes_a_credit_and_a_duplicate(cli, owner, index, tmp_path):
    documents = sample(24)
    for id_ in list(documents)[:8]:
        documents[id_] = {"text": f"Our reporter (Zebra Press) writes: {documents[id_]['text']}"}
    for n, trade in enumerate(["steel", "wheat", "cotton", "timber", "copper", "coffee", "wool"]):
        country = "US" if n > 3 else "United States"
        documents[trade] = {
            "text": f"The {country} will tax {trade}. Much {trade} goes to the {country}."
        }
    documents["plain"] = {"text": "The plumber advised us to flush the boiler."}
    owner.fill(index, documents)
    (tmp_path / "old.txt").write_text("zeppelin\n")
    cli("watch", index, "--fields", "text", "--block", tmp_path / "old.txt", "--min-score", 0)
    assert "has tags yet" in cli.refusal("review", index)
    cli("backfill", index, "--wait")
    assert {"zebra press", "us"} <= {
        row["phrase"] for row in cli("phrases", index, "--in-use", "--json").lines
    }
    longer = cli("phrases", index, "--in-use", "--min-words", 2, "--json").lines
    assert longer and all(" " in row["phrase"] for row in longer)

    writes, lists = owner.writes(index), tmp_path / "lists"
    found = {row["phrase"]: row for row in cli("review", index, "--output", lists, "--json").lines}
    credit, twin = found["zebra press"], found["US"]
    assert (credit["action"], credit["reason"]) == ("block", "credit")
    assert (
        "(Zebra Press)" in credit["example"]
        and credit["count"] == owner.facets(index)["zebra press"]
    )
    words = {word for source in documents.values() for word in source["text"].split()}
    assert set(credit["example"].strip("…").split()) <= words
    assert (twin["into"], twin["reason"]) == ("united states", "acronym")
    assert owner.writes(index) == writes and "zeppelin" in read_phrases(lists / "block.txt")

    cli(
        "backfill",
        index,
        "--block",
        lists / "block.txt",
        "--synonyms",
        lists / "synonyms.txt",
        "--wait",
    )
    facets = owner.facets(index, 1000)
    assert (
        facets["united states"] == 7 and not {"us", "zebra press", "zebra", "press"} & facets.keys()
    )
    assert "Zebra Press" not in cli("review", index).out


def test_the_files_give_back_the_watchs_own_lists(tmp_path):
    block = ["response *", "US", "c#", "# not a comment", "salt, pepper", "1,000 days", "[x]"]
    for synonyms in ({}, {"a, b": "C #1", "K8s": "Kubernetes"}):
        write_lists(Review([], TagSettings(block=block, synonyms=synonyms), 0), tmp_path)
        assert read_phrases(tmp_path / "block.txt") == block
        assert read_synonyms(tmp_path / "synonyms.txt") == synonyms
