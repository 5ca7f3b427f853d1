import math
import re

import pytest

from attentionrank import Extractor, Rules
from harness.owner import PUMP, SAMPLE

TEXT = f"{PUMP} The pump needs a large radiator. Subscribe to the Zebra Gazette."


def test_the_parts_account_for_the_scores(extractor):
    explanation = extractor.explain(SAMPLE[0]["text"])
    first, second = explanation.result.keyphrases[:2]
    assert explanation.result.keyphrases == extractor.extract(SAMPLE[0]["text"])
    gap = sum(explanation.parts[0].values()) - sum(explanation.parts[1].values())
    assert gap == pytest.approx(math.log(first.score / second.score), abs=1e-3)


def test_dropped_candidates_have_their_reason(extractor):
    stats = extractor.corpus_stats([f"The Zebra Gazette has page {n}." for n in range(100)])
    dropped = Extractor(rules=Rules(block=["large radiators"])).explain(TEXT, stats=stats).dropped
    expected = {"large radiator": "block list", "zebra gazette": "df", "pump": "duplicate"}
    assert expected.items() <= dropped.items()


def test_explain_writes_one_file_that_needs_no_other(offline, tmp_path):
    (tmp_path / "a.txt").write_text(f"{PUMP} So 1 < 2 & &lt;script&gt;alert(1)&lt;/script&gt;")
    offline("explain", tmp_path / "a.txt", "-o", tmp_path / "why.html")
    page = (tmp_path / "why.html").read_text()
    assert 'chosen" title="heat pump">heat<' in page
    assert "<style>" in page
    assert not re.search(r"<script|<link|src=|https?:", page)
    assert "overwrite" in offline.refusal("explain", tmp_path / "a.txt", "-o", tmp_path / "a.txt")


@pytest.mark.parametrize("text", [PUMP, "", "the of and", "\ud800 heat pump"])
def test_it_shows_itself_in_a_notebook(extractor, text):
    shown = extractor.explain(text)._repr_html_()
    assert "<html" not in shown
    assert ("heat pump" if "pump" in text else "gets no tags") in shown.encode().decode()
