"""A score is the probability that a tag is worth showing. The texts are model-written."""

import json
from collections import Counter
from dataclasses import replace
from pathlib import Path

import pytest

from attentionrank import CorpusStats, Document, Extractor, Passage, Profile, Rules
from attentionrank.frequencies import Frequencies, prominence_keys

TITLE = "Why does my dishwasher leak?"
TEXT = (
    "Since a hundred years ago, or so it feels, the dishwasher has left a puddle. The door seal "
    "looks fine. My neighbour had a quick look on his way to the shop, with no luck."
)
POST = Document([TITLE, TEXT])
WEAK = "He had a quick look on his way to the shop."


def scores(text=POST, profile="fast", **rules):
    return {k.tag: k.score for k in Extractor(profile, rules=Rules(**rules)).extract(text, 30)}


def odds(probability):
    return probability / (1 - probability)


@pytest.mark.parametrize("profile", ["fast", "turbo"])
def test_the_default_threshold_keeps_the_subject_and_drops_passing_words(profile):
    every, written = scores(profile=profile), scores(profile=profile, min_score="auto")
    assert written == {tag: score for tag, score in every.items() if score >= 0.5}
    assert "dishwasher" in written
    assert {"neighbour", "shop", "luck"} <= every.keys() - written.keys()


def test_a_text_keeps_its_best_tag_unless_the_owner_set_a_minimum():
    every = scores(f"So it goes. {WEAK}")
    assert max(every.values()) < 0.5
    assert list(scores(f"So it goes. {WEAK}", min_score="auto")) == list(every)[:1]
    assert scores(f"So it goes. {WEAK}", min_score=0.5) == {}


def test_a_passages_weight_multiplies_the_odds():
    plain, weighted = scores(), scores(Document([Passage(TITLE, weight=3), TEXT]))
    assert odds(weighted["dishwasher"]) == pytest.approx(3 * odds(plain["dishwasher"]), rel=1e-3)
    assert weighted["door seal"] == pytest.approx(plain["door seal"])


def test_preference_and_diversity_change_only_the_order():
    text = "Solar panels, solar roofs and solar farms need solar inverters. They also need cables."
    plain = scores(text)
    for changed in (
        scores(text, diversity=1),
        scores(text, vocabulary=[list(plain)[2]], vocabulary_mode="prefer"),
    ):
        assert changed == pytest.approx(plain) and list(changed) != list(plain)


def test_a_listed_term_passes_only_the_default_threshold():
    listed = {"vocabulary": ["luck"], "vocabulary_mode": "prefer"}
    assert scores(min_score="auto", **listed)["luck"] < 0.5
    assert "luck" not in scores(min_score=0.5, **listed)


@pytest.mark.parametrize(
    "profile", ["unfitted", *sorted(Path(__file__).parents[1].glob("formats/*/profile.json"))]
)
def test_other_profiles_keep_their_relative_scores(profile):
    written = scores(profile=profile, min_score="auto")
    assert max(written.values()) == 1 and written == scores(profile=profile)


def test_a_saved_profile_opens_as_it_was():
    profile = Profile.load("fast")
    assert Profile.parse(json.loads(json.dumps(profile.as_json()))) == profile
    with pytest.raises(ValueError, match="does not have"):
        Extractor(replace(profile, acceptance="later"))


@pytest.mark.parametrize(("synonyms", "tag"), [({}, "regex"), ({"regex": "pattern"}, "pattern")])
def test_a_widely_used_word_is_a_tag_inside_a_longer_phrase(synonyms, tag):
    post = Document(["Regex refactoring", "This splits the parser into smaller files."])
    counts = Counter(["regex"] * 30 + prominence_keys(["regex"] * 24))
    watch = Extractor(rules=Rules(min_score="auto", synonyms=synonyms))
    found = watch.extract(post, stats=CorpusStats({"en": Frequencies(1000, counts)}))
    assert tag in [keyphrase.tag for keyphrase in found]
