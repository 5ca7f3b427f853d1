import csv
import json

import pytest

from attentionrank import Extractor
from attentionrank.corpus import Corpus
from attentionrank.evaluation.datasets import load_dataset
from attentionrank.evaluation.report import evaluate_corpus
from attentionrank.evaluation.scoring import Protocol
from harness.owner import BREAD, PUMP, SAMPLE

LABELLED = [(PUMP, ["heat pumps", "boilers"]), (BREAD, ["sourdough starter"])]


def write_lines(path, rows):
    path.write_text(
        "".join(json.dumps({"text": text, "keyphrases": keys}) + "\n" for text, keys in rows)
    )
    return path


def test_both_protocols_on_a_worked_example():
    predictions = [["Heat Pumps", "heat pump", "house"], ["rye", "wheat", "oats", "Bread"]]
    gold = [["heat-pump", "heat pumps", "boiler"], ["bread"]]
    standard, paper = Protocol(), Protocol("paper")
    assert standard.counts(predictions, gold, 5).tolist() == [[1, 2, 2], [1, 4, 1]]
    assert standard.score(standard.counts(predictions, gold, 5)).f1 == pytest.approx(100 * 4 / 9)
    score = paper.score(paper.counts(predictions, gold, 5))
    assert (score.precision, score.recall) == pytest.approx(
        (100 * (1 / 3 + 1 / 4) / 2, 100 * (1 / 3 + 1) / 2)
    )


def test_all_three_layouts_give_the_same_report(offline, tmp_path):
    with (tmp_path / "a.csv").open("w", newline="") as file:
        csv.writer(file).writerows(
            [("Text", "Keyphrases"), *((text, "; ".join(keys)) for text, keys in LABELLED)]
        )
    for folder, suffix, column in (("docsutf8", "txt", 0), ("keys", "key", 1)):
        (tmp_path / "set" / folder).mkdir(parents=True)
        for n, (text, keys) in enumerate(LABELLED):
            (tmp_path / "set" / folder / f"{n}.{suffix}").write_text(
                (text, "\n".join(keys))[column]
            )
    paths = [write_lines(tmp_path / "a.jsonl", LABELLED), tmp_path / "a.csv", tmp_path / "set"]
    first, *others = (offline("evaluate", path, "--json").json for path in paths)
    assert others == [first, first]
    assert first["scores"]["5"]["recall"] == first["recall_ceiling"] == pytest.approx(200 / 3)
    low, high = first["scores"]["5"]["f1_interval"]
    assert low <= first["scores"]["5"]["f1"] <= high


def test_it_refuses_to_report_on_nothing_and_names_missing_keys(offline, tmp_path):
    assert "no documents" in offline.refusal("evaluate", write_lines(tmp_path / "none.jsonl", []))
    assert "No document has gold keys" in offline.refusal(
        "evaluate", write_lines(tmp_path / "b.jsonl", [(PUMP, [])])
    )
    outcome = offline("evaluate", write_lines(tmp_path / "c.jsonl", [*LABELLED, (PUMP, None)]))
    assert "Left out 1 documents" in outcome.err
    assert "2 documents" in outcome.out


@pytest.mark.slow
def test_plots_of_precision_d_and_theta(offline, tmp_path):
    data = write_lines(tmp_path / "a.jsonl", LABELLED)
    flags = ("--profile", "unfitted", "--relevance", "cross-attention", "--json")
    report = offline("evaluate", data, "--plot", tmp_path / "curves.png", *flags).json
    assert (len(report["curve"]), len(report["f1_by_d"]), list(report["f1_by_theta"])) == (
        60,
        11,
        ["1", "2"],
    )
    assert (tmp_path / "curves.png").read_bytes().startswith(b"\x89PNG")


def taste_for_single_words(extractor):
    """Model-labelled: each document's keys are its phrases of one word."""
    return [
        (row["text"], [k.text for k in extractor.extract(row["text"], 50) if " " not in k.tag])
        for row in SAMPLE
    ]


@pytest.mark.slow
def test_tune_learns_a_taste_and_says_when_there_is_none_to_learn(offline, extractor, tmp_path):
    data, profile = (
        write_lines(tmp_path / "a.jsonl", taste_for_single_words(extractor)),
        tmp_path / "ours.json",
    )
    tuned = offline("tune", data, "-o", profile, "--top", 3, "--json").json
    assert tuned["has_gain"] and tuned["after"] > tuned["before"] + 20
    assert " " not in Extractor(profile).extract(PUMP)[0].tag
    assert profile.stat().st_size < 20_000
    own_taste = [
        (row["text"], [k.text for k in extractor.extract(row["text"], 3)]) for row in SAMPLE[:60]
    ]
    assert "no gain" in offline("tune", write_lines(data, own_taste), "-o", profile, "--top", 3).out
    assert (
        "Tuning needs 20" in offline.attempt("tune", write_lines(data, LABELLED), "-o", profile).err
    )


def test_tune_on_an_index_and_watch_with_the_result(cli, owner, index, extractor, tmp_path):
    labelled = taste_for_single_words(extractor)[:80]
    owner.fill(
        index, {str(n): {"body": text, "topics": keys} for n, (text, keys) in enumerate(labelled)}
    )
    profile = tmp_path / "ours.json"
    assert cli(
        "tune",
        index,
        "--fields",
        "body",
        "--keys-field",
        "topics",
        "-o",
        profile,
        "--top",
        3,
        "--json",
    ).json["has_gain"]
    expected = [k.tag for k in Extractor(profile).extract(labelled[0][0])]
    cli("watch", index, "--fields", "body", "--profile", profile)
    profile.unlink()
    cli("backfill", index, "--wait")
    assert owner.tags(index, "0") == expected


def test_a_watch_can_use_the_paper_profile(cli, owner, index):
    owner.fill(index, {"1": {"text": PUMP}})
    cli("backfill", index, "--fields", "text", "--profile", "paper", "--theta", "0.05", "--wait")
    assert owner.tags(index, "1") == [k.tag for k in Extractor("paper").extract(PUMP)]


def f1_at_10(extractor, path):
    dataset = load_dataset(path)
    with Corpus(extractor, dataset.documents) as corpus:
        return evaluate_corpus(corpus, dataset, Protocol()).scores[10].f1


@pytest.mark.parametrize(
    ("name", "floor"), [("inspec-test", 43), ("semeval2017", 37), ("kdd", 17.5)]
)
def test_quality_floor(extractor, keyphrase_data, name, floor):
    assert f1_at_10(extractor, keyphrase_data / f"{name}.jsonl.gz") >= floor


def test_quality_floor_of_turbo(keyphrase_data):
    assert f1_at_10(Extractor("turbo"), keyphrase_data / "inspec-test.jsonl.gz") >= 43
