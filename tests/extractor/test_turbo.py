"""The profile `turbo`, with the student encoder that comes with the package."""

import json
import os
import subprocess
import sys

import pytest

from attentionrank import Extractor
from attentionrank.model.source import STUDENT, locate
from attentionrank.topics.weights import is_fitted_for
from harness.commands import ROOT
from harness.owner import PUMP
from tests.support import news

NEWS = "Angela Merkel saw the new heat pump in Berlin. The heat pump warms a school in winter."


@pytest.fixture(scope="module")
def turbo():
    return Extractor("turbo")


def test_it_needs_no_download(tmp_path):
    (tmp_path / "topics.txt").write_text("Heating\nFootball\n")
    flags = ["--profile", "turbo", "--topics", tmp_path / "topics.txt", "--json"]
    done = subprocess.run(
        [sys.executable, "-m", "attentionrank_worker", "extract", *flags],
        input=NEWS.encode(),
        env=os.environ | {"HF_HOME": str(tmp_path / "empty"), "HF_HUB_OFFLINE": "1"},
        capture_output=True,
        check=True,
    )
    line = json.loads(done.stdout)
    assert "heat pump" in [keyphrase["tag"] for keyphrase in line["keyphrases"]]
    assert [topic["label"] for topic in line["topics"]] == ["Heating"]
    names = {name["label"]: name["type"] for name in line["names"]}
    assert names == {"Angela Merkel": "person", "Berlin": "place"}


def test_all_its_weights_belong_to_the_student_and_stay_under_15_mb(turbo):
    student, pipeline = locate(STUDENT), turbo.pipeline
    assert pipeline.profile.weights and pipeline.profile.fitted_for == student.fingerprint
    assert is_fitted_for(student.fingerprint)
    files = [*student.folder.iterdir(), student.folder.parent / "tagger-english-student.npz"]
    assert sum(file.stat().st_size for file in files) < 15_000_000


def test_it_gives_topics_that_the_texts_do_not_name(turbo):
    stories = news.stories(20, "football", "markets", "health", "cooking", "space")
    labels = {
        "football": "Sport",
        "markets": "Finance",
        "health": "Medicine",
        "cooking": "Food",
        "space": "Astronomy",
    }
    texts = [text for text, _ in stories]
    results = turbo.results(texts, stats=turbo.corpus_stats(texts, list(labels.values())))
    pairs = zip(results, stories, strict=True)
    right = [[t.label for t in r.topics][:1] == [labels[section]] for r, (_, section) in pairs]
    assert sum(right) >= 0.9 * len(right)


def test_a_profile_that_was_tuned_from_the_released_turbo_keeps_its_encoder(extractor):
    tuned = Extractor(ROOT / "tests" / "formats" / "2" / "profile_turbo.json")
    assert tuned.pipeline.profile.weights and tuned.encoders == extractor.encoders
    assert tuned.extract(PUMP)[0].tag == extractor.extract(PUMP)[0].tag
