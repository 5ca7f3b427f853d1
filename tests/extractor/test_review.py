"""What a review proposes to merge and to block. The texts are model-written."""

import pytest

from attentionrank.corpus import Corpus
from attentionrank.topics.fitting import TopicRequest
from attentionrank.topics.phrases import shared_phrases
from attentionrank.topics.review import ReviewedText, review
from tests.support.forum import forum

TEXTS = [text for text, _ in forum()]


@pytest.fixture
def proposals(extractor):
    def proposals(texts, facets):
        sample = [s.summary for s in extractor.read_sample(texts, TopicRequest("auto")).sample]
        assert facets.keys() <= {phrase.tag for phrase in shared_phrases(sample)}, "not reviewed"
        read = [ReviewedText(str(n), texts[n], summary) for n, summary in enumerate(sample)]
        found = review(facets, {}, read, extractor.embedder)
        for finding in found:
            assert finding.about.value in finding.example.lower()
            assert finding.about.value in texts[int(finding.example_id)].lower()
        return {(f.about.value, f.into and f.into.value, f.reason) for f in found}

    return proposals


def test_synonyms_are_merged_and_templates_and_credits_blocked(proposals):
    facets = {"visa": 80, "example response": 54, "reuters": 54, "france": 16, "germany": 16}
    assert proposals(TEXTS, facets | {"fridge": 9, "refrigerator": 7}) == {
        ("example response", None, "template"),
        ("reuters", None, "credit"),
        ("refrigerator", "fridge", "meaning"),
    }


def test_a_word_is_vague_only_where_its_documents_are_not_about_it(proposals):
    texts = [f"The eruption of volcano {n} threw lava and ash." for n in "ABCD"]
    texts += [
        f"The difference between {n} flour and rye flour is gluten." for n in ("oat", "soy", "nut")
    ]
    assert proposals(texts, {"eruption": 4, "difference": 3}) == {
        ("difference", None, "no subject")
    }


@pytest.mark.parametrize(
    ("frame", "pair", "others"),
    [
        ("How does a {} treat {}?", ("token", "tokenizer"), ("spaces", "commas", "digits")),
        ("Is {} bad for {}?", ("ice", "ice cream"), ("dogs", "cats", "teeth")),
        ("Can my {} travel on my {}?", ("wife", "husband"), ("visa", "ticket", "passport")),
        ("What does my {} need for {}?", ("son", "daughter"), ("school", "camp", "college")),
    ],
)
def test_two_things_that_go_together_are_not_merged(proposals, frame, pair, others):
    texts = [frame.format(thing, other) for thing in pair for other in others]
    assert not [found for found in proposals(texts, dict.fromkeys(pair, 3)) if found[1]]


def test_a_subject_that_a_repeated_sentence_names_is_kept(proposals):
    texts = [
        f"Analysis of {name} text\n\nThis is one of the language analyzers. It stems {name} words."
        for name in ("Danish", "Greek", "Hindi", "Polish")
    ]
    assert not proposals(texts, {"language analyzer": 4})


def test_a_verb_that_fits_any_question_is_no_tag_however_many_use_it(extractor):
    texts = [
        f"I am wondering about {text[0].lower()}{text[1:]} I keep trying." for text in TEXTS[:40]
    ]
    with Corpus(extractor, texts + TEXTS) as corpus:
        tags = {
            phrase.tag for outcome in corpus.outcomes(30) for phrase in outcome.result.keyphrases
        }
    assert "consulate" in tags and not tags & {"wondering", "trying"}
