"""Spellings and inflections of one term share a tag across a corpus. The texts are model-written."""

from collections import Counter

import pytest

from attentionrank import CorpusStats, Extractor, Profile, Rules
from attentionrank.candidates.candidate import Candidate
from attentionrank.candidates.list_change import ListChange
from attentionrank.frequencies import Frequencies
from attentionrank.ranking.selection import choose

VARIANTS = [
    ("buildtool", "buildtools"),
    ("failed test", "test failure"),
    ("compression of images", "image compression"),
    ("data base", "database"),
    ("colour printer", "color printer"),
    ("sourdough", "sour dough"),
]


def tags(extractor, phrase, counts):
    stats = CorpusStats({"en": Frequencies(1000, Counter(counts))})
    text = f"We wrote about the {phrase} in spring. The {phrase} matters."
    return [keyphrase.tag for keyphrase in extractor.extract(text, stats=stats)]


@pytest.mark.parametrize(("written", "usual"), VARIANTS)
def test_a_variant_gets_the_tag_that_most_documents_have(extractor, written, usual):
    assert usual in tags(extractor, written, {usual: 20, written: 4})
    assert usual not in tags(extractor, written, {})


@pytest.mark.parametrize(
    ("written", "other"),
    [
        ("window", "windows"),
        ("glasses", "glass"),
        ("https", "http"),
        ("chocolate milk", "milk chocolate"),
        ("glass of wine", "wine glass"),
        ("news feed", "new feed"),
        ("baked potato", "baking potato"),
        ("limited liability", "limitation of liability"),
        ("distilled water", "water distillation"),
        ("data distribution", "distributed data"),
        ("window installer", "windows installer"),
    ],
)
def test_another_term_keeps_its_own_tag(extractor, written, other):
    assert other not in tags(extractor, written, {other: 20})


@pytest.mark.parametrize(
    "name", ["Philips", "Walgreens", "PricewaterhouseCoopers", "Lehman Brothers"]
)
def test_a_name_keeps_its_last_letter(extractor, name):
    stats = CorpusStats({"en": Frequencies(1000, Counter({name.lower()[:-1]: 20}))})
    text = f"Shares of {name} fell on Monday. A spokesman for {name} blamed weak demand."
    assert name.lower() in [keyphrase.tag for keyphrase in extractor.extract(text, stats=stats)]


@pytest.mark.parametrize("scores", [[0.4, 0.3, 0.2], [0.9, 0.3, 0.2]])
def test_a_text_keeps_its_next_tag_if_the_best_is_blocked_in_its_shared_spelling(scores):
    candidates = [
        Candidate(tag, [(n, n + 1)], []) for n, tag in enumerate(["colour", "ink", "tray"])
    ]

    def tag_of(candidate):
        return None if candidate.tag == "colour" else candidate.tag

    rules, profile = Rules(min_score="auto"), Profile.load("fast")
    assert choose(candidates, scores, 10, rules, None, profile, tag_of).tags == {1: "ink"}


def test_the_owners_lists_apply_to_the_shared_tag():
    def with_rules(**rules):
        return tags(Extractor(rules=Rules(**rules)), "failed test", {"test failure": 20})

    assert not {"failed test", "test failure"} & {*with_rules(block=["test failure"])}
    assert "red build" in with_rules(synonyms={"test failure": "red build"})
    assert "failed test" in with_rules(vocabulary=["failed test"], vocabulary_mode="prefer")


@pytest.mark.parametrize(("written", "usual"), VARIANTS)
def test_an_edit_of_a_list_affects_the_texts_with_a_variant(written, usual):
    change = ListChange(Rules(), Rules(block=[usual]), "en")
    assert change.affects(f"The {written} is new".split())
