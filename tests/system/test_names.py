"""Names through a watch. The texts are model-written."""

from attentionrank_indexer.corpus.tables import load_tables
from attentionrank_indexer.watches.watch import find_watch
from tests.support.site import serving

NAMES = "keyphrases_names"


def texts(prefix, frame, count):
    return {f"{prefix}{n}": {"text": frame.format(n + 2)} for n in range(count)}


def test_the_sample_gives_a_name_one_value_and_one_kind(cli, owner, shared_state, index):
    documents = {
        **texts("firm", "The airline Qantas cut {} jobs.", 20),
        **texts("long", "The World Health Organization (WHO) sent {} doctors.", 20),
        **texts("plain", "I sent an email {} times.", 30),
        **texts("filler", "The pump ran for {} hours.", 30),
        **texts("rare", "The Coastal Rescue League (CRL) has {} boats.", 2),
        "kind": {"text": "Mr Qantas smiled and thanked his wife."},
        "short": {"text": "She works at the WHO."},
        "word": {"text": "He resigned as chairman of Email last week."},
        "unshared": {"text": "She is the chairman of the CRL."},
    }
    for written in ("US", "U.S.", "USA", "United States"):
        documents[f"in {written}"] = {"text": f"We moved to the {written} last year."}
    owner.fill(index, documents)
    cli("backfill", index, "--fields", "text", "--topics", "off", "--wait")
    cli("retag", index, "--old-df", "--wait")

    sources = owner.sources(index)
    assert owner.facets(index, field=f"{NAMES}.place") == {"United States": 4}
    assert owner.facets(index, field=f"{NAMES}.person") == {}
    assert owner.facets(index, field=f"{NAMES}.organization") == {
        "Qantas": 21,
        "World Health Organization": 21,
        "Coastal Rescue League": 2,
        "CRL": 1,
    }
    assert sources["short"][NAMES]["organization"] == ["World Health Organization"]
    stored = load_tables(shared_state, find_watch(shared_state, index))["en"].frequencies
    assert "rescue" not in " ".join(stored).lower()


def test_a_watch_writes_german_names_and_top_does_not_cut_them(cli, owner, index):
    text = "Angela Merkel besuchte gestern die Firma Siemens in München und flog dann nach Wien."
    owner.fill(index, {"1": {"text": text}})
    cli("backfill", index, "--fields", "text", "--languages", "en,de", "--wait")
    written = {kind: sorted(names) for kind, names in owner.sources(index)["1"][NAMES].items()}
    assert written == {
        "person": ["Angela Merkel"],
        "place": ["München", "Wien"],
        "organization": ["Siemens"],
    }
    assert "no names" not in cli("status", index).out

    with serving(**cli.settings) as web:
        asked = {"index": index, "source": {"text": text}, "top": 1}
        reply = web.post("/api/extract", json=asked).json()
    assert len(reply["keyphrases"]) == 1 and len(reply["names"]) == 4
    assert reply["fields"][NAMES] == {
        kind: [name["label"] for name in reply["names"] if name["type"] == kind] for kind in written
    }


def test_a_pattern_in_the_block_list_removes_a_found_topic(cli, owner, index, tmp_path):
    subjects = ["account number XXXX", "credit report", "car loan", "ATM fee", "debit card"]
    frame = "My {0} is wrong. I wrote about the {0} {1} times, and the {0} is still wrong."
    documents = {str(n): {"text": frame.format(subjects[n % 5], n)} for n in range(110)}
    owner.fill(index, documents)
    cli("backfill", index, "--fields", "text", "--wait")
    before = set(owner.facets(index, 100, "keyphrases_topics"))
    assert "Bank fees" in before and "XXXX" not in " ".join(before)

    (tmp_path / "block.txt").write_text("*XXXX*\n*fee*\n")
    cli("backfill", index, "--block", tmp_path / "block.txt", "--wait")
    assert set(owner.facets(index, 100, "keyphrases_topics")) == before - {"Bank fees"}
    assert "xxxx" not in " ".join(owner.facets(index, 100))


def test_status_says_that_a_profile_finds_no_names(idle, owner, index):
    owner.fill(index, {"1": {"text": "Angela Merkel flew to Paris."}})
    idle("watch", index, "--fields", "text", "--profile", "paper")
    assert "English documents get no names" in idle("status", index).out
    idle("watch", index, "--names", "off")
    assert "no names" not in idle("status", index).out
