import re
from collections import Counter
from dataclasses import replace

import pytest
from scipy.special import logit

from attentionrank import Document, Extractor, Rules
from attentionrank.corpus_stats import CorpusStats
from attentionrank.explanation import explain
from attentionrank.frequencies import Frequencies
from attentionrank.taxonomy import Topic
from attentionrank.topics.assignment import Assignment
from harness.owner import PUMP, SAMPLE

TEXT = f"{PUMP} The pump needs a large radiator. Subscribe to the Zebra Gazette."


def test_the_parts_account_for_the_scores(extractor):
    explanation = extractor.explain(SAMPLE[0]["text"])
    first, second = explanation.result.keyphrases[:2]
    assert explanation.result.keyphrases == extractor.extract(SAMPLE[0]["text"])
    gap = sum(explanation.parts[0].values()) - sum(explanation.parts[1].values())
    assert gap == pytest.approx(logit(first.score) - logit(second.score), abs=1e-3)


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


@pytest.fixture(scope="module")
def explanations(extractor):
    return [extractor.explain(f"{row['title']}\n\n{row['text']}", top=5) for row in SAMPLE[:60]]


def test_a_duplicate_names_a_tag_on_the_list_and_a_runner_up_is_on_none(explanations):
    for explanation in explanations:
        tags = {keyphrase.tag for keyphrase in explanation.result.keyphrases}
        duplicates = {tag for tag, reason in explanation.dropped.items() if reason == "duplicate"}
        assert (
            duplicates == set(explanation.duplicates)
            and set(explanation.duplicates.values()) <= tags
        )
        assert not {phrase.tag for phrase in explanation.runners_up} & (tags | duplicates)
    assert any(shown.duplicates for shown in explanations) and any(
        shown.runners_up for shown in explanations
    )


def test_a_frequent_phrase_never_reads_as_losing_by_its_count(extractor, explanations):
    six_times = extractor.explain(
        " ".join(
            f"The heat pump warms the {room}."
            for room in ("house", "barn", "attic", "shed", "porch", "garage")
        )
    )
    assert "stands 6 times" in six_times.ask("heat pump")
    for explanation in (six_times, *explanations):
        for keyphrase, parts in zip(explanation.result.keyphrases, explanation.parts, strict=True):
            assert len(keyphrase.spans) < 3 or parts["count"] >= 0


def test_what_is_said_of_other_documents_is_true(extractor):
    def runners_up(word, documents):
        counts = Counter({"heat pump": 10, word: documents})
        stats = CorpusStats({"en": Frequencies(1000, counts)})
        return {p.tag: p.why for p in extractor.explain(TEXT, top=1, stats=stats).runners_up}

    word = next(tag for tag in runners_up("geyser", 1) if " " not in tag)
    rare, common = (runners_up(word, documents)[word].lower() for documents in (1, 300))
    assert "too many" not in rare
    assert "too many other documents" in common and "few documents" not in common


def test_any_phrase_can_be_asked_about():
    explanation = Extractor(rules=Rules(block=["large radiators"])).explain(TEXT, top=1)
    (best,), (second, *_) = explanation.result.keyphrases, explanation.runners_up
    for phrase, answer in {
        best.text.upper(): "is tag 1",
        second.tag: "missed the list",
        "Large Radiators": "on the block list",
        "warms the": "could not be a tag",
        "geyser": "does not stand in the text",
        "?": "does not stand in the text",
    }.items():
        assert answer in explanation.ask(phrase)


def test_each_topic_says_why_the_text_has_it(extractor):
    stats = extractor.corpus_stats(
        [PUMP], [Topic("Heat pumps", parents=("Devices",)), Topic("Devices"), Topic("Cooking")]
    )
    explanation = extractor.explain(PUMP, stats=stats)
    assert "names it once" in explanation.topics["Heat pumps"] in explanation.html()
    assert "broader topic of “Heat pumps”" in explanation.ask("devices")


def explained_with(extractor, text, topic):
    outcome = next(extractor.outcomes([text], 10, detail=True))
    return explain(replace(outcome, topics=[topic])).ask(topic.label)


def test_a_named_topic_shows_the_words_that_were_counted(extractor):
    title, body = "A tumor shrinks", "Doctors treat tumors with a new drug."
    cancer = Assignment(Topic("Cancer"), 0.9, times=2, in_title=True, name="tumor")
    named = "“Cancer” is a topic. The text names it twice, as “tumor” and “tumors”"
    assert explained_with(extractor, f"{title}. {body}", cancer) == f"{named}."
    titled = Document([title, body])
    assert explained_with(extractor, titled, cancer) == f"{named}, and does so in the title."
    assert "3 times, most often as" in explained_with(extractor, titled, replace(cancer, times=3))


@pytest.mark.parametrize(("by_examples", "cause"), [(False, "meaning"), (True, "your examples")])
def test_a_topic_that_is_not_named_shows_its_passage(extractor, by_examples, cause):
    passage = "The striker scored two goals in the second half."
    text = f"Shares fell on Monday. {passage} It rained all week."
    answer = explained_with(
        extractor, text, Assignment(Topic("Football"), 0.5, by_examples=by_examples)
    )
    assert cause in answer and answer.endswith(f"“{passage}”")


def test_a_name_is_explained_under_each_of_its_forms(extractor):
    explanation = extractor.explain(f"{PUMP} Ada Lovelace bought it. Lovelace likes it.", top=1)
    for phrase in ("ada lovelace", "Lovelace"):
        assert explanation.ask(phrase).startswith(
            "“Ada Lovelace” is a name. "
            "The model marks it twice as a person, written “Ada Lovelace” and “Lovelace”."
        )


def test_a_phrase_is_looked_for_as_a_reader_sees_the_text(extractor):
    explanation = extractor.explain(
        "<p>The pharmaceutical firm <b>doesn’t</b> sell <i>very</i> well. It won't pay for R&amp;D. "
        "It owns a solar inverter and a café.</p><script>var secret = 1;</script>"
    )
    for phrase, answer in {
        "doesn't sell very well": "does not read it as a noun phrase",
        "won’t pay": "does not read it as a noun phrase",
        "well. It": "across the end of a sentence",
        "solar": "only a part of “solar inverter”",
        "a cafe": "stands in the text",
        "secret": "only in a part that is not prose",
        "arm": "does not stand in the text",
        "firm " * 50: "Ask about a shorter phrase",
    }.items():
        assert answer in explanation.ask(phrase)
    assert "R&D" in "".join(word.text for word in explanation.words)


def test_a_text_that_was_sampled_or_skipped_says_so(extractor, monkeypatch):
    german = extractor.explain(
        "Die Wärmepumpe heizt das Haus im Winter und spart viel Strom."
    ).html()
    assert "in German, which is not turned on" in german and "language_de" not in german
    monkeypatch.setattr("attentionrank.text.prose.BUDGET_CHARACTERS", 5000)
    assert "only parts from all over it were read" in extractor.explain(f"{PUMP} " * 300).html()
