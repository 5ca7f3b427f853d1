"""Topics that are found, given and learnt. The texts are model-written."""

import json

import pytest
from attentionrank.topics.index import TopicIndex

from attentionrank import AttentionRankError, CorpusStats, Extractor, Rules, Topic
from attentionrank.corpus import Corpus
from attentionrank.topics import labels
from attentionrank.topics.fitting import TopicRequest
from attentionrank.topics.review import review
from attentionrank.topics.summary import Summary
from tests.support.forum import forum

POSTS = forum()
TEXTS = [text for text, _ in POSTS]
MATCH = "The striker scored twice in the second half, and the goalkeeper saved a late penalty in the cup final."
SUBJECTS = [
    Topic("Sport"),
    Topic("Football", ("soccer",), parents=("Sport",)),
    Topic("Tennis", parents=("Sport",)),
    Topic("cooking & BAKING"),
    Topic("Project Heron", description="Our new payroll software for salaries and tax."),
]


def topics_of(extractor, text, stats):
    return [topic.label for topic in next(extractor.results([text], stats=stats)).topics]


@pytest.fixture(scope="module")
def corpus(extractor):
    with Corpus(extractor, TEXTS, TopicRequest("auto")) as read:
        yield read


def test_found_topics_are_the_subjects_once_each(corpus):
    found = {topic.label: topic for topic in corpus.stats.topics.topics}
    assert {"Visa", "France", "Germany", "Luggage"} <= set(found)
    assert found["Schengen visa"].parents == ("Visa",)
    (cooler,) = {"Fridge", "Refrigerator"} & set(found)
    assert {cooler, *found[cooler].synonyms} == {"Fridge", "Refrigerator"}
    assert not [label for label in found if "response" in label.lower() or "Reuters" in label]


def test_the_main_subject_is_a_topic_though_it_is_in_half_of_the_documents(corpus):
    results = [outcome.result for outcome in corpus.outcomes(10)]
    with_visa = ["Visa" in [topic.label for topic in result.topics] for result in results]
    assert with_visa == [subject == "visa" for _, subject in POSTS]


def test_a_narrow_topic_is_only_on_texts_that_name_it(corpus):
    for outcome in corpus.outcomes(10):
        labels = [topic.label for topic in outcome.result.topics]
        assert ("Schengen visa" in labels) == ("Schengen" in outcome.document.text)


def test_a_found_name_is_only_on_texts_that_name_it(extractor, corpus):
    paris = "What should I see in Paris? We tour the French Riviera and Normandy by car."
    assert "France" not in topics_of(extractor, paris, corpus.stats)
    assert "Luggage" in topics_of(extractor, "The airline lost my suitcase and bags.", corpus.stats)


def test_a_word_is_vague_only_where_its_documents_are_not_about_it(extractor):
    texts = [
        *(f"The eruption of volcano {n} threw lava and ash." for n in "ABCD"),
        *(
            f"The difference between {n} flour and rye flour is gluten."
            for n in ("oat", "soy", "nut")
        ),
    ]
    with Corpus(extractor, texts, TopicRequest("auto")) as read:
        proposals = review(
            {"eruption": 4, "difference": 3}, read.summaries, extractor.pipeline.meanings
        )
    assert [(own.phrase, own.reason) for own in proposals] == [("difference", "no subject")]


def test_review_keeps_a_tool_apart_from_its_product(extractor):
    texts = [
        f"How does a {thing} treat {what}?"
        for thing in ("token", "tokenizer")
        for what in ("spaces", "commas", "digits")
    ]
    with Corpus(extractor, texts, TopicRequest("auto")) as read:
        assert not review({"token": 3, "tokenizer": 3}, read.summaries, extractor.pipeline.meanings)


def test_review_keeps_a_subject_that_a_repeated_sentence_names(extractor):
    texts = [
        f"Analysis of {name} text\n\nThis is one of the language analyzers. It stems {name} words."
        for name in ("Danish", "Greek", "Hindi", "Polish")
    ]
    with Corpus(extractor, texts, TopicRequest("auto")) as read:
        assert not review({"language analyzer": 4}, read.summaries, extractor.pipeline.meanings)


def test_a_verb_that_fits_any_question_is_no_tag_however_many_use_it(extractor):
    texts = [
        f"I am wondering about {text[0].lower()}{text[1:]} I keep trying." for text in TEXTS[:40]
    ]
    with Corpus(extractor, texts + TEXTS) as read:
        tags = {own.tag for outcome in read.outcomes(30) for own in outcome.result.keyphrases}
    assert "consulate" in tags and not tags & {"wondering", "trying"}


def test_a_word_that_begins_with_a_phrases_initials_is_no_acronym(extractor):
    texts = [
        f"Is {food} bad for {whom}?"
        for food in ("ice", "ice cream")
        for whom in ("dogs", "cats", "teeth")
    ]
    with Corpus(extractor, texts, TopicRequest("auto")) as read:
        assert not review({"ice": 3, "ice cream": 3}, read.summaries, extractor.pipeline.meanings)


def test_topics_depend_on_the_text_and_the_stored_index_alone(extractor, corpus):
    stored = TopicIndex.from_json(json.loads(json.dumps(corpus.stats.topics.as_json())))
    stats = CorpusStats(corpus.stats.by_language, stored)
    first = [outcome.result for outcome, _ in zip(corpus.outcomes(10), range(8), strict=False)]
    assert list(extractor.results(TEXTS[7::-1], stats=stats)) == first[::-1]


def test_stored_summaries_give_the_same_topics(extractor, corpus):
    stored = [Summary.from_json(json.loads(json.dumps(own.as_json()))) for own in corpus.summaries]
    assert extractor.fit_topics(TopicRequest("auto"), stored).topics == corpus.stats.topics.topics


def test_a_renewal_keeps_the_labels_in_use(extractor, corpus):
    few = extractor.fit_topics(TopicRequest("auto", 3), corpus.summaries)
    without_visas = corpus.summaries[::2] * 2
    renewed = extractor.fit_topics(TopicRequest("auto", 5, few), without_visas)
    assert len(few.topics) == 3 and len(renewed.topics) == 5
    assert [own.label for own in renewed.topics[:3]] == [own.label for own in few.topics]


def test_lists_block_and_merge_found_topics(corpus):
    listed = Extractor(rules=Rules(block=["luggage"], synonyms={"germany": "france"}))
    assert "Luggage" not in topics_of(
        listed, "Where is my luggage? I lost my luggage.", corpus.stats
    )
    merged = topics_of(listed, "What should I see in Germany?", corpus.stats)
    assert "France" in merged and "Germany" not in merged


def test_auto_waits_for_a_hundred_documents(extractor):
    assert extractor.corpus_stats(TEXTS[:99], "auto").topics.topics == []


@pytest.mark.parametrize("sample", [[], TEXTS[:5], TEXTS], ids=["no sample", "small", "large"])
def test_a_taxonomy_is_assigned_by_meaning(extractor, sample):
    stats = extractor.corpus_stats(sample, SUBJECTS)
    assert topics_of(extractor, MATCH, stats) == ["Sport", "Football"]
    assert topics_of(extractor, "Knead the dough and bake the loaf in a hot oven.", stats) == [
        "cooking & BAKING"
    ]
    assert topics_of(extractor, "The payroll software got the tax on my salary wrong.", stats) == [
        "Project Heron"
    ]
    assert topics_of(extractor, "The comet's tail points away from the sun.", stats) == []


def test_the_sample_shows_which_words_go_with_a_label(extractor, corpus):
    scorer = (
        extractor.fit_topics(TopicRequest(["Visa", "Luggage"]), corpus.summaries)
        .by_language["en"]
        .scorer
    )
    texts = ["The consulate and the embassy refused me.", "The airline lost my big suitcase."]
    with Corpus(extractor, texts, TopicRequest(["Visa"])) as unnamed:
        likeness = [scorer.learnt[1].word_likeness(own, [0, 1]) for own in unnamed.summaries]
    assert likeness[0][0] > likeness[1][0] and likeness[1][1] > 0 > likeness[0][1]


def test_the_owners_labels_are_learnt(extractor):
    """No label here says what it means."""
    codes = {"visa": "K1", "train": "K2", "luggage": "K2"}
    given = [[codes.get(subject, "K3")] if n < 110 else [] for n, (_, subject) in enumerate(POSTS)]
    given[0] = ["K3", "Rare"]
    stats = extractor.corpus_stats(TEXTS, labels=given)
    found = [topics_of(extractor, text, stats) for text in TEXTS[110:]]
    assert found == [[codes.get(subject, "K3")] for _, subject in POSTS[110:]]
    assert stats.topics.too_few_examples == ["Rare"]


def test_a_large_taxonomy_is_embedded_once(extractor, monkeypatch, tmp_path):
    meanings = extractor.pipeline.meanings
    monkeypatch.setenv("ATTENTIONRANK_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(labels, "_CACHED_FROM", 3)
    first = labels.embed_topics(SUBJECTS, meanings, "en")
    monkeypatch.setattr(meanings, "of_label", lambda _: pytest.fail("It was embedded again."))
    assert (labels.embed_topics(SUBJECTS, meanings, "en") == first).all()


@pytest.mark.parametrize(
    ("topics", "message"),
    [("all", "must be"), (["a", "A"], "repeated"), ([Topic("a", parents=("b",))], "not a topic")],
)
def test_bad_topics_are_refused_before_any_text_is_read(extractor, topics, message):
    with pytest.raises(AttentionRankError, match=message):
        extractor.corpus_stats(map(pytest.fail, ["A text was read."]), topics)


def test_review_merges_synonyms_and_blocks_templates_and_credits(extractor, corpus):
    facets = {
        "visa": 80,
        "example response": 54,
        "reuters": 54,
        "france": 16,
        "germany": 16,
        "fridge": 9,
        "refrigerator": 7,
    }
    proposals = review(facets, corpus.summaries, extractor.pipeline.meanings)
    assert {(own.phrase, own.into, own.reason) for own in proposals} == {
        ("example response", None, "template"),
        ("reuters", None, "credit"),
        ("refrigerator", "fridge", "meaning"),
    }
    assert all(own.phrase in TEXTS[own.example].lower() for own in proposals)


def test_extract_and_evaluate_take_topics(offline, tmp_path):
    posts, listed = tmp_path / "posts.jsonl", tmp_path / "topics.txt"
    posts.write_text(
        "".join(json.dumps({"text": text, "keyphrases": [key]}) + "\n" for text, key in POSTS[:30])
    )
    listed.write_text("Visa\nTrain\nLuggage\nFrance\nGermany\nFridge\n")
    lines = offline("extract", posts, "--json", "--topics", listed).lines
    assert lines[1]["topics"][0]["label"] == "Visa"
    assert "wait for 100 documents" in offline("extract", posts, "--topics", "auto").err
    for flags in (("--topics", listed), ("--topics-from", "keyphrases")):
        clicks = json.loads(offline("evaluate", posts, "--json", *flags).out)["clicks"]
        assert clicks["topics"]["f1"] > 85 and clicks["word_match"]["precision"] == 100
